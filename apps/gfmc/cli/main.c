/* adlb-gfmc: variational and Green's function Monte Carlo for light nuclei. */
#include "cli/app.h"
#include "cli/signals.h"
#include "gfmc/cli/potential_table.h"

static void calculate(const command_line *asked)
{
    static adlb_status (*const calls[ADLB_GFMC_CALLS])(adlb_context *, const adlb_gfmc_options *,
                                                       adlb_result **) = {
        [ADLB_GFMC_VMC] = adlb_gfmc_vmc,
        [ADLB_GFMC_GFMC] = adlb_gfmc_gfmc,
        [ADLB_GFMC_OPTIMISE] = adlb_gfmc_optimise,
        [ADLB_GFMC_DEUTERON] = adlb_gfmc_deuteron,
        [ADLB_GFMC_TRANSITION] = adlb_gfmc_transition,
    };
    if (adlb_gfmc_takes(asked->call, "checkpoint") && !asked->options.estimate)
        signals_defer();
    adlb_result *result = NULL;
    const adlb_status status = calls[asked->call](app_library_context(), &asked->options, &result);
    app_print_result(result);
    adlb_result_free(result);
    app_call(status);
    if (status == ADLB_STOPPED)
        app_warn("%s", adlb_context_message(app.context));
}

int main(int argc, char **argv)
{
    const command_line asked = command_line_read(argc, argv);
    if (asked.call == ADLB_GFMC_POTENTIAL)
        print_potential(&asked);
    else
        calculate(&asked);
    return app_finish(NULL);
}
