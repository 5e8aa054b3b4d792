#include "gfmc/reports/heading.h"
#include "gfmc/reports/text_result.h"

typedef struct {
    const request *asked;
    const problem *nuclear;
    const optimum *best; /* NULL if the run was stopped */
} subject;

static void print_optimum(const void *printed, FILE *stream)
{
    const subject *self = printed;
    if (self->best)
        request_print_parameters(self->asked, self->nuclear, &self->best->parameters,
                                 self->best->energy_mev, stream);
}

adlb_result *report_optimum(adlb_context *context, const request *asked, const problem *nuclear,
                            run_record run, const optimum *best)
{
    json_t *object = heading_as_json(asked, run.seconds);
    set_member(context, object, "device", json_string(run.devices));
    set_member(context, object, "finished", json_boolean(run.finished));
    if (run.finished) {
        json_t *values = json_object();
        for (int k = 0; k < PARAMETER_COUNT; k++)
            set_member(context, values, parameter_descriptions[k].name,
                       finite_number(best->parameters.value[k]));
        set_member(context, object, "energy", finite_number(best->energy_mev));
        set_member(context, object, "parameters", values);
    }
    return text_result(context, object, print_optimum,
                       &(subject){asked, nuclear, run.finished ? best : NULL}, run.finished);
}
