#include "gfmc/methods/calculation.h"

#include "base/memory.h"
#include "base/progress.h"
#include "montecarlo/projection.h"
#include "montecarlo/sampling.h"

#include <math.h>

#define FIRST_STEP_FM 0.4
#define ACCEPTANCE 0.35

mc_status warm_up_positions(const walk *walkers, const request *asked, const mc_model *model,
                            mc_population **population)
{
    mc_session *session = walkers->session;
    const mc_stride stride = {
        asked->metropolis_steps,
        FIRST_STEP_FM * sqrt(fmin(1, (double)CORE_PLACES / asked->species.nucleons)), 0};
    double *done = mc_session_keep(session, "warm-up", 1);
    SCOPED double *sums = memory_allocate(walkers->context, model->sum_count, sizeof *sums);
    progress bar = progress_begin(walkers->context, "warming up");
    mc_status status = MC_OK;
    *population = mc_population_create(session, "positions", model, asked->layout, stride);
    if (!done || !sums || !*population)
        return MC_FAILED;
    while (status == MC_OK && *done < asked->warm_up_generations) {
        status = mc_population_advance(*population, false, sums);
        if (status != MC_OK)
            break;
        mc_tune_step(mc_population_stride(*population), sums, ACCEPTANCE);
        progress_show(&bar, ++*done / asked->warm_up_generations, "%.0f%% accepted",
                      100 * sums[MC_ACCEPTED] / sums[MC_PROPOSED]);
        status = mc_session_pause(session);
    }
    progress_end(&bar);
    return status;
}

static void find_means(const request *asked, const mc_result *sums, mc_estimate *means)
{
    const mc_function function = measured_means(&asked->species);
    mc_result_function(sums, &function, means);
}

static void perturbation(void *context, const double *sums, double *values)
{
    (void)context;
    values[0] = sums[SUM_TERMS + TERM_PERTURBATION] / sums[MC_NORM];
}

/* <H'> is mixed and <H - H'> is extrapolated. `context` is the variational <H - H'>. */
static void corrected_energy(void *context, const double *sums, double *values)
{
    values[0] = sums[SUM_CORRECTED] / sums[MC_NORM] - ((const mc_estimate *)context)->value;
}

static uint64_t passes_for(long steps, int steps_a_pass)
{
    return (uint64_t)((steps + steps_a_pass - 1) / steps_a_pass);
}

static int projection_steps(const request *asked)
{
    return asked->generations * asked->generation_steps;
}

/* Before GFMC, VMC need only give the perturbation well enough. Its error goes into the energy's,
 * so with --steps it is measured `passes_a_path` times for each pass of GFMC. */
static mc_status sample(mc_session *session, const request *asked, mc_population *positions,
                        int passes_a_path, outcome *result)
{
    const bool projects = asked->action == ADLB_GFMC_GFMC;
    const int steps_a_pass = projects ? projection_steps(asked) : asked->metropolis_steps;
    mc_projection_goal goal = {.passes = passes_for(asked->engine.steps, steps_a_pass),
                               .target_error = asked->engine.target_error};
    if (projects && asked->hamiltonian.pair->propagated) {
        goal.function = (mc_function){perturbation, NULL, 1};
        goal.name = "<H - H'>";
        goal.target_error *= PERTURBATION_SHARE;
        goal.passes *= (uint64_t)passes_a_path;
    }
    const mc_projection_plan plan = {.name = "VMC", .population = positions, .points = 1};
    mc_projection *passes = mc_projection_open(session, &plan);
    const mc_status status = passes ? mc_projection_run(passes, &goal) : MC_FAILED;
    if (status == MC_FAILED)
        return status;
    const mc_result *sums = result->variational_sums = mc_projection_result(passes);
    result->variational_sets = mc_result_sets(sums);
    find_means(asked, sums, result->variational);
    if (projects)
        return status;
    for (size_t k = 0; k < result->sum_count; k++)
        result->best[k] = result->variational[k];
    result->energy = result->variational[MC_ENERGY];
    result->samples = mc_result_summary(sums).measured_generations * asked->layout.walkers;
    return status;
}

static mc_estimate difference(mc_estimate a, mc_estimate b)
{
    return (mc_estimate){a.value - b.value, hypot(a.error, b.error), a.reliable && b.reliable};
}

static bool record_history(adlb_context *context, const request *asked, const mc_result *sums,
                           outcome *result)
{
    const size_t count = result->history_count = (size_t)asked->generations + 1;
    result->tau_per_mev = memory_allocate(context, 3 * count, sizeof(double));
    if (!result->tau_per_mev)
        return false;
    result->history_mev = result->tau_per_mev + count;
    result->history_error_mev = result->history_mev + count;
    for (size_t k = 0; k < count; k++) {
        const mc_estimate energy =
            k == 0 ? result->variational[MC_ENERGY]
                   : difference(mc_result_ratio_at(sums, k - 1, SUM_CORRECTED, MC_NORM),
                                result->variational[SUM_TERMS + TERM_PERTURBATION]);
        const double steps = (double)k * asked->generation_steps + (k ? asked->release_steps : 0);
        result->tau_per_mev[k] = steps * asked->engine.time_step;
        result->history_mev[k] = energy.value;
        result->history_error_mev[k] = energy.error;
    }
    return true;
}

/* With many excited states E(tau) settles about as 1 / tau, too slowly to notice in the averaged
 * points alone. So that is fitted, from a third of the way to them. */
static mc_estimate find_drift(adlb_context *context, const request *asked, const mc_result *sums,
                              const double *tau_per_mev)
{
    const int first = asked->first_averaged / 3, end = asked->generations;
    double fitted_mean = 0, averaged_mean = 0, squares = 0;
    for (int k = first; k < end; k++)
        fitted_mean += 1 / tau_per_mev[k] / (end - first);
    for (int k = asked->first_averaged; k < end; k++)
        averaged_mean += 1 / tau_per_mev[k] / (end - asked->first_averaged);
    for (int k = first; k < end; k++)
        squares += pow(1 / tau_per_mev[k] - fitted_mean, 2);
    SCOPED double *factors = memory_allocate(context, (size_t)end, sizeof *factors);
    if (!factors)
        return (mc_estimate){NAN, NAN, false};
    for (int k = first; k < end; k++)
        factors[k] = -averaged_mean * (1 / tau_per_mev[k] - fitted_mean) / squares;
    return mc_result_contrast(sums, SUM_CORRECTED, MC_NORM, factors);
}

typedef struct {
    mc_population *population;
    mc_projection *passes;
} paths;

/* They are one replica, so that they branch as a whole. */
static paths open_paths(mc_session *session, const request *asked, walk *walkers,
                        mc_population *positions)
{
    walkers->thins_early_points = asked->thins_early_points;
    const mc_model model = walk_projection_model(walkers);
    const mc_layout layout = {asked->layout.walkers, asked->layout.unit_walkers, 1};
    const mc_stride stride = {.time_step = asked->engine.time_step};
    const mc_projection_plan plan = {
        .name = "GFMC",
        .population = mc_population_create(session, "paths", &model, layout, stride),
        .points = asked->generations,
        .first_averaged = asked->first_averaged,
        .source = positions,
        .point_steps = asked->generation_steps,
        .branching_steps = asked->branching_steps,
        .is_checked = asked->checks_release};
    return (paths){plan.population, plan.population ? mc_projection_open(session, &plan) : NULL};
}

/* Once, from the warmed-up positions. */
static mc_status fit_guide(walk *walkers, mc_population *positions)
{
    double *is_fitted = mc_session_keep(walkers->session, "guide", 1 + GUIDE_FEATURES);
    SCOPED double *sums = memory_allocate(walkers->context, walkers->sum_count, sizeof *sums);
    if (!is_fitted)
        return MC_FAILED;
    guide *kept = (guide *)(is_fitted + 1);
    if (*is_fitted == 0) {
        walkers->fits_guide = true;
        const mc_status status = mc_population_advance(positions, true, sums);
        walkers->fits_guide = false;
        if (status != MC_OK)
            return status;
        *kept = guide_fit(sums + SUM_OBSERVED);
        *is_fitted = 1;
    }
    walkers->likeness = *kept;
    return MC_OK;
}

static mc_status project(adlb_context *context, const request *asked, paths walked, outcome *result)
{
    mc_estimate variational = result->variational[SUM_TERMS + TERM_PERTURBATION];
    const double target = asked->engine.target_error;
    const mc_projection_goal goal = {
        .passes = passes_for(asked->engine.steps, projection_steps(asked)),
        .target_error =
            sqrt(fmax(target * target - pow(variational.error, 2), target * target / 4)),
        .function = {corrected_energy, &variational, 1}};
    mc_population_stride(walked.population)->reference_energy =
        result->variational[MC_ENERGY].value - variational.value;
    const mc_status status = mc_projection_run(walked.passes, &goal);
    if (status == MC_FAILED)
        return status;
    const mc_result *sums = result->mixed_sums = mc_projection_result(walked.passes);

    find_means(asked, sums, result->mixed);
    for (size_t k = 0; k < result->sum_count; k++) {
        const mc_estimate mixed = result->mixed[k];
        result->best[k] =
            difference((mc_estimate){2 * mixed.value, 2 * mixed.error, mixed.reliable},
                       result->variational[k]);
    }
    result->energy = difference(result->mixed[SUM_CORRECTED], variational);
    result->samples = mc_result_summary(sums).measured_generations * asked->layout.walkers;
    result->families = mc_result_sets(sums);
    result->release_change = mc_projection_check(walked.passes, SUM_CORRECTED, MC_NORM);
    if (record_history(context, asked, sums, result))
        result->drift = find_drift(context, asked, sums, result->tau_per_mev + 1);
    return status;
}

bool outcome_begin(adlb_context *context, const request *asked, outcome *result)
{
    const mc_estimate unknown = {NAN, NAN, false};
    *result = (outcome){unknown, .release_change = unknown,
                        .sum_count = measured_means(&asked->species).count};
    result->variational = memory_allocate(context, 3 * result->sum_count, sizeof unknown);
    if (!result->variational)
        return false;
    result->mixed = result->variational + result->sum_count;
    result->best = result->mixed + result->sum_count;
    for (size_t k = 0; k < result->sum_count; k++)
        result->variational[k] = result->mixed[k] = result->best[k] = unknown;
    return true;
}

mc_status calculate_nucleus(walk *walkers, const request *asked, outcome *result)
{
    mc_session *session = walkers->session;
    const mc_model model = walk_variational_model(walkers);
    mc_population *positions;
    if (!outcome_begin(walkers->context, asked, result))
        return MC_FAILED;
    mc_status status = warm_up_positions(walkers, asked, &model, &positions);
    if (status != MC_OK)
        return status;
    if (asked->action != ADLB_GFMC_GFMC)
        return sample(session, asked, positions, 1, result);

    /* A run that resumes with a further goal is back in VMC, whose checkpoints must keep these. */
    const paths walked = open_paths(session, asked, walkers, positions);
    if (!walked.passes)
        return MC_FAILED;
    result->branched_in_units =
        mc_result_summary(mc_projection_result(walked.passes)).branched_in_units;

    /* In the p shell a path is so much noisier than a sample of VMC that one of those will do. */
    const int passes_a_path = result->branched_in_units || asked->species.nucleons > CORE_PLACES
                                  ? 1
                                  : (asked->generations - asked->first_averaged + 1) / 2;
    status = fit_guide(walkers, positions);
    if (status == MC_OK)
        status = sample(session, asked, positions, passes_a_path, result);
    if (status == MC_OK)
        status = project(walkers->context, asked, walked, result);
    return status;
}

void outcome_destroy(outcome *self)
{
    free(self->variational);
    free(self->tau_per_mev);
}
