#include "gfmc/methods/state_mixtures.h"

#include "base/memory.h"
#include "base/progress.h"
#include "gfmc/trial/schematic_mixture.h"

#include <lapacke.h>
#include <string.h>

/* All doubles, so that checkpoints can keep it. */
typedef struct {
    double generations;
    double overlap[MOST_COMPONENTS][MOST_COMPONENTS], hamiltonian[MOST_COMPONENTS][MOST_COMPONENTS];
} matrices;

static void make_components(const walk *walkers, trial_function *components)
{
    const problem *nuclear = walkers->nuclear;
    trial_parameters alone = nuclear->trial.parameters;
    for (int k = 0; k < nuclear->shell->components; k++) {
        for (int c = 0; c < MOST_COMPONENTS; c++)
            alone.value[PARAMETER_MIX + c] = c == k;
        if (!trial_function_create(walkers->context, &components[k], &nuclear->species,
                                   &nuclear->hamiltonian, nuclear->shell, &alone))
            context_fail(walkers->context, "a p-shell component gives no trial function");
    }
}

static void add_generation(int count, const double *sums, matrices *totals)
{
    const double *overlap = sums + SUM_MATRICES + (ptrdiff_t)count * count;
    const double *hamiltonian = overlap + (ptrdiff_t)count * count;
    for (int k = 0; k < count; k++)
        for (int l = 0; l < count; l++) {
            totals->overlap[k][l] += overlap[k * count + l] + overlap[l * count + k];
            totals->hamiltonian[k][l] += hamiltonian[k * count + l] + hamiltonian[l * count + k];
        }
    totals->generations++;
}

static mc_status measure(walk *walkers, const request *asked, matrices *totals)
{
    const int count = walkers->variant_count;
    const mc_model model = walk_optimiser_model(walkers, (size_t)(3 * count + 1) * (size_t)count);
    SCOPED double *sums = memory_allocate(walkers->context, model.sum_count, sizeof *sums);
    mc_population *positions = NULL;
    mc_status status = sums ? warm_up_positions(walkers, asked, &model, &positions) : MC_FAILED;
    progress bar = progress_begin(walkers->context, "parting states");
    while (status == MC_OK && totals->generations < asked->iterations) {
        status = mc_population_advance(positions, true, sums);
        if (status != MC_OK)
            break;
        add_generation(count, sums, totals);
        progress_show(&bar, totals->generations / asked->iterations, "%d components", count);
        status = mc_session_pause(walkers->session);
    }
    progress_end(&bar);
    return status;
}

static bool solve(adlb_context *context, int count, matrices totals,
                  double mixtures[MOST_COMPONENTS][MOST_COMPONENTS])
{
    double energies_mev[MOST_COMPONENTS];
    memcpy(mixtures, totals.hamiltonian, sizeof totals.hamiltonian);
    if (LAPACKE_dsygv(LAPACK_COL_MAJOR, 1, 'V', 'L', count, mixtures[0], MOST_COMPONENTS,
                      totals.overlap[0], MOST_COMPONENTS, energies_mev) != 0)
        return context_fail(context, "too few samples to part the states; use more --iterations");
    for (int k = 0; k < count; k++)
        mixture_round(mixtures[k]);
    return true;
}

mc_status find_state_mixtures(walk *walkers, const request *asked,
                              double mixtures[MOST_COMPONENTS][MOST_COMPONENTS])
{
    const int count = walkers->nuclear->shell->components;
    SCOPED trial_function *components =
        memory_allocate(walkers->context, (size_t)count, sizeof *components);
    matrices *totals =
        (matrices *)mc_session_keep(walkers->session, "matrices", sizeof *totals / sizeof(double));
    if (!components || !totals)
        return MC_FAILED;
    make_components(walkers, components);
    walkers->variants = components;
    walkers->variant_count = walkers->kets = count;
    const mc_status status =
        context_ok(walkers->context) ? measure(walkers, asked, totals) : MC_FAILED;
    walkers->variants = NULL;
    for (int k = 0; k < count; k++)
        trial_function_destroy(&components[k]);
    if (status == MC_OK && !solve(walkers->context, count, *totals, mixtures))
        return MC_FAILED;
    return status;
}
