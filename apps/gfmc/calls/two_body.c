/* The calls that need no Monte Carlo. */
#include "base/call.h"
#include "gfmc/calls/options.h"
#include "gfmc/forces/argonne.h"
#include "gfmc/forces/catalogue.h"
#include "gfmc/forces/deuteron.h"
#include "gfmc/forces/radial_equation.h"
#include "gfmc/reports/text_result.h"
#include "team/team.h"

#include <assert.h>
#include <math.h>

#define FARTHEST_FM 1e4
enum { POLLED_DISTANCES = 1024 };

static_assert(+ADLB_GFMC_OPERATORS == ARGONNE_OPERATORS &&
                  +ADLB_GFMC_ELECTROMAGNETIC_TERMS == EM_TERM_COUNT,
              "callers size their arrays by these");

const char *adlb_gfmc_potential_column(bool electromagnetic, size_t index)
{
    static const char *const operators[ARGONNE_OPERATORS] = {
        "v1",  "v2",  "v3",  "v4",  "v5",  "v6",  "v7",  "v8",  "v9",
        "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18"};
    static const char *const terms[EM_TERM_COUNT] = {"c1_pp", "df_pp", "c2_pp", "vp_pp", "c1_np",
                                                     "ss_pp", "ss_nn", "ss_np", "t_pp",  "t_nn",
                                                     "t_np",  "ls_pp", "ls_nn", "ls_np"};
    if (electromagnetic)
        return index < EM_TERM_COUNT ? terms[index] : NULL;
    return index < ARGONNE_OPERATORS ? operators[index] : NULL;
}

static bool tabulate(adlb_context *context, const pair_force *pair, bool electromagnetic,
                     const double *r_fm, size_t count, double *row)
{
    const int columns = electromagnetic ? EM_TERM_COUNT : ARGONNE_OPERATORS;
    if (count > 0 && (!r_fm || !row))
        return context_fail(context, "the distances or the values are NULL");
    if (electromagnetic && pair->electromagnetic != argonne_electromagnetic)
        return context_fail(context, "--electromagnetic needs --potential av18 or nv2-ia");
    for (size_t k = 0; k < count && (k % POLLED_DISTANCES || context_goes_on(context));
         k++, row += columns) {
        if (!(r_fm[k] >= 0 && r_fm[k] <= FARTHEST_FM))
            return context_fail(context, "--r must be a number from 0 to %g, not '%.15g'",
                                FARTHEST_FM, r_fm[k]);
        if (r_fm[k] == 0 && (electromagnetic || pair->is_infinite_at_origin))
            return context_fail(context, "this potential is infinite at r = 0");
        const double r = fmax(r_fm[k], radial_grid_fm(0, 1));
        double v_mev[OPERATOR_COUNT];
        if (electromagnetic)
            pair->electromagnetic(r, v_mev);
        else
            force_operators(pair, r, v_mev);
        for (int column = 0; column < columns; column++)
            row[column] = v_mev[column] + 0.0; /* no minus zero */
    }
    return context_ok(context);
}

adlb_status adlb_gfmc_potential(adlb_context *context, const adlb_gfmc_options *options,
                                const double *r_fm, size_t count, double *values_mev)
{
    force hamiltonian = {0};
    if (call_begin(context) &&
        options_suit_call(context, options, ADLB_GFMC_POTENTIAL, &hamiltonian))
        tabulate(context, hamiltonian.pair, options->electromagnetic, r_fm, count, values_mev);
    force_release(&hamiltonian);
    return call_end(context);
}

static void print_deuteron(const void *printed, FILE *stream)
{
    const deuteron *found = printed;
    fprintf(stream, "energy   %.6f MeV\nD state  %.2f%%\nradius   %.3f fm\n", found->energy_mev,
            100 * found->d_state_probability, found->radius_fm);
}

static adlb_result *solve_deuteron(adlb_context *context, const force *hamiltonian)
{
    char name[FORCE_NAME_BYTES];
    deuteron found;
    if (!deuteron_solve(context, hamiltonian, &found)) {
        context_fail(context, "the deuteron's equations have no solution");
        return NULL;
    }
    json_t *values = json_pack("{ss sf sf sf}", "potential", force_name(hamiltonian, name),
                               "energy", found.energy_mev, "d_state_probability",
                               found.d_state_probability, "radius", found.radius_fm);
    return text_result(context, values, print_deuteron, &found, false);
}

adlb_status adlb_gfmc_deuteron(adlb_context *context, const adlb_gfmc_options *options,
                               adlb_result **result)
{
    force hamiltonian = {0};
    if (result)
        *result = NULL;
    if (!context)
        return ADLB_FAILED;
    if (call_begin(context) &&
        options_suit_call(context, options, ADLB_GFMC_DEUTERON, &hamiltonian) &&
        context->rank == 0 && result)
        *result = solve_deuteron(context, &hamiltonian);
    team_agree(context);
    force_release(&hamiltonian);
    return call_end(context);
}
