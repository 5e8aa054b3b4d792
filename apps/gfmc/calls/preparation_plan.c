/* Effort is counted in VMC samples. It is worked out from the flags and never timed, so that one
 * seed gives one result on any machine. */
#include "gfmc/calls/preparation_plan.h"

#include "base/memory.h"
#include "gfmc/calls/resumption.h"

#include <math.h>

enum { UNIT_WALKERS = 8, REPLICAS = 8, LEAST_WALKERS = UNIT_WALKERS * REPLICAS };
enum { LEAST_ITERATIONS = 24, MOST_ITERATIONS = 120 };

#define SHARE_OF_RUN 0.5
#define TUNING_SAMPLE_EFFORT 2.5
#define WARM_UP_EFFORT 0.3           /* of a generation */
#define TIME_STEP_EFFORT 0.02        /* of a step in imaginary time */
#define SPREAD_A_PAIR_MEV 0.85       /* the scatter of a sample's energy, over the count of pairs */
#define P_SHELL_PATHS_A_SAMPLE 5     /* that give the same error; in the s shell about one */
#define TABLES_PAIR_AMPLITUDES 3.5e5 /* an iteration's radial tables cost a sample of this size */

static double pair_count(const request *self)
{
    return self->species.nucleons * (self->species.nucleons - 1) / 2.0;
}

static double run_effort(const request *self)
{
    const bool projects = self->action == ADLB_GFMC_GFMC;
    const double walkers = (double)self->layout.walkers;
    const double steps = projects ? self->generations * self->generation_steps : 0;
    const double of_steps =
        walkers * ceil((double)self->engine.steps / (projects ? steps : self->metropolis_steps));
    const double paths =
        projects && nucleus_p_nucleons(&self->species) ? P_SHELL_PATHS_A_SAMPLE : 1;
    const double target = self->engine.target_error;
    const double of_target =
        target > 0 ? paths * pow(SPREAD_A_PAIR_MEV * pair_count(self) / target, 2) : INFINITY;
    const double samples = fmax(walkers, of_steps > 0 ? fmin(of_steps, of_target) : of_target);
    const double each = 1 + self->generations + TIME_STEP_EFFORT * steps;
    return self->states * (walkers * self->warm_up_generations * WARM_UP_EFFORT + samples * each);
}

/* The tables matter in the s shell alone, where a state has about 16 amplitudes. */
static double iteration_effort(const request *self, double walkers)
{
    const double tables =
        nucleus_p_nucleons(&self->species) ? 0 : TABLES_PAIR_AMPLITUDES / (16 * pair_count(self));
    return TUNING_SAMPLE_EFFORT * walkers + tables;
}

/* Parameters that the caller chose are left alone, and so are those of a brief run. */
static bool needs_tuning(const adlb_gfmc_options *options, const request *self, double budget)
{
    const bool is_chosen = options->parameters || options->untuned || self->species.nucleons == 2;
    const bool is_own = self->origin.optimised_for[0] && !self->origin.borrowed;
    if (options->iterations > 0 && self->states == 1)
        return true;
    return !is_chosen && !is_own &&
           (self->engine.steps == 0 ||
            budget >= LEAST_ITERATIONS * iteration_effort(self, LEAST_WALKERS));
}

/* More effort goes first into iterations, and then into walkers, up to as many as the run has. */
static void share_effort(long iterations, double budget, const char *resumed, request *self)
{
    const double affordable = budget / iteration_effort(self, LEAST_WALKERS);
    self->iterations = (int)resumed_number(
        resumed, "iterations", fmax(LEAST_ITERATIONS, fmin(affordable, MOST_ITERATIONS)));
    if (iterations > 0)
        self->iterations = (int)iterations;
    const double room = budget / self->iterations - iteration_effort(self, 0);
    const double walkers =
        resumed_number(resumed, "preparation_walkers",
                       fmin(room / TUNING_SAMPLE_EFFORT, (double)self->layout.walkers));
    const size_t multiple = (size_t)fmax(1, fmin(walkers, INT_MAX) / LEAST_WALKERS);
    self->preparation = (mc_layout){multiple * LEAST_WALKERS, UNIT_WALKERS, REPLICAS};
}

bool plan_preparation(mc_call *call, const adlb_gfmc_options *options, request *self)
{
    if (self->action == ADLB_GFMC_OPTIMISE)
        return true;
    SCOPED char *resumed = resumed_inputs(call, options, self->action, self->prefix);
    if (call->has_failed)
        return false;
    const double stored_states = fmin(resumed_number(resumed, "states", 1), MOST_STATES);
    self->states = options->states ? (int)options->states : (int)fmax(1, stored_states);
    const double budget = SHARE_OF_RUN * run_effort(self);
    if (options->tuning != ADLB_GFMC_AUTO)
        self->tunes = options->tuning == ADLB_GFMC_ON;
    else
        self->tunes =
            resumed ? resumed_number(resumed, "tune", 0) != 0 : needs_tuning(options, self, budget);
    if (self->tunes && self->species.nucleons == 2)
        return context_fail(call->context,
                            "the deuteron's trial function is exact, so there is nothing to tune");
    if (!request_prepares(self))
        return options->iterations == 0 ||
               context_fail(call->context, "--iterations needs a run that tunes, or --states");
    share_effort(options->iterations, budget, resumed, self);
    return true;
}

void forecast_preparation(forecast *expected)
{
    const request *asked = expected->asked;
    const double components = expected->nuclear->shell->components;
    const double effort =
        asked->tunes * TUNING_SAMPLE_EFFORT + (asked->states > 1 ? components : 0);
    const double packet_seconds =
        expected->energy_seconds +
        stretch_seconds(&expected->phases[PHASE_VMC], expected->costs.packet);
    const double unit_seconds =
        asked->iterations * effort * packet_seconds * UNIT_WALKERS / expected->sizes.lanes;
    const double units = (double)asked->preparation.walkers / UNIT_WALKERS;
    expected->core_seconds = asked->states * expected->core_seconds + units * unit_seconds;
    expected->wall_seconds = asked->states * expected->wall_seconds +
                             ceil(units / expected->usable_cores) * unit_seconds;
}
