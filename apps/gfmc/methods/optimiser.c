/* Stochastic reconfiguration with momentum: a step of imaginary time, projected on the changes that
 * the parameters can make. */
#include "gfmc/methods/optimiser.h"

#include "base/memory.h"
#include "base/progress.h"
#include "gfmc/trial/schematic_mixture.h"
#include "montecarlo/checkpoint.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#define TIME_STEP_PER_MEV 0.0015
#define MOMENTUM 0.7
#define RADIUS_RATE 0.03     /* the share of the way to the limit that one step may go */
#define PROBE 0.01           /* in strides: the finite difference */
#define LEAST_STIFFNESS 3e-6 /* added to the metric, for parameters that hardly matter */
#define LONGEST_STEP 0.3     /* in strides */

/* Other mixtures of the p-shell components lie only a few MeV up, and would settle slowly. */
#define MIXTURE_HASTE 2.5

enum { MOST_VARIANTS = PARAMETER_COUNT + 1 };

/* All doubles, so that checkpoints can keep it. The totals are over the later half. */
typedef struct {
    double iteration, averaged;
    trial_parameters current, velocity, total;
    double energy, perturbation, triples;
} optimiser_state;

typedef struct {
    const request *asked;
    problem *nuclear;
    walk *walkers;
    optimiser_state *state;
    int varied[PARAMETER_COUNT], varied_count;
    trial_function variants[MOST_VARIANTS];
    double *sums;
} optimiser;

static void make_trial(const optimiser *self, const trial_parameters *parameters,
                       trial_function *trial)
{
    trial_function_destroy(trial);
    if (context_goes_on(self->walkers->context) &&
        !trial_function_create(self->walkers->context, trial, &self->nuclear->species,
                               &self->nuclear->hamiltonian, self->nuclear->shell, parameters))
        context_fail(
            self->walkers->context,
            "the optimiser reached parameters that give no trial function; use more --walkers");
}

static void make_variants(optimiser *self)
{
    const int count = self->varied_count + 1;
    make_trial(self, &self->state->current, &self->nuclear->trial);
#pragma omp parallel for schedule(dynamic) num_threads(self->walkers->context->threads)
    for (int k = 0; k < count; k++) {
        trial_parameters variant = self->state->current;
        if (k > 0)
            variant.value[self->varied[k - 1]] +=
                PROBE * parameter_descriptions[self->varied[k - 1]].stride;
        make_trial(self, &variant, &self->variants[k]);
    }
    self->walkers->variants = self->variants;
    self->walkers->variant_count = count;
    self->walkers->kets = 1;
}

static double matrix_sum(const optimiser *self, int row, int column)
{
    return self->sums[SUM_MATRICES + row * self->walkers->variant_count + column];
}

enum { ENERGY, SQUARED_RADIUS, OBSERVABLES };

static double mean_of(const optimiser *self, int observable)
{
    const int overlaps = self->walkers->variant_count;
    return matrix_sum(self, overlaps + (1 + observable) * self->walkers->kets, 0) /
           matrix_sum(self, overlaps, 0);
}

/* Half the derivative by a parameter, per stride. */
static double slope_of(const optimiser *self, int observable, int k)
{
    const int overlaps = self->varied_count + 1;
    return (matrix_sum(self, overlaps + 1 + observable, k + 1) -
            mean_of(self, observable) * matrix_sum(self, overlaps, k + 1)) /
           (matrix_sum(self, overlaps, 0) * PROBE);
}

/* The direction, in strides. False if it is too long, or the metric is singular.
 *
 * A p-shell trial function has a higher energy than its fragments, so left to itself it would come
 * apart. As much of the radius's own direction is taken off as keeps the radius within its limit.
 */
static bool find_direction(const optimiser *self, double stiffness, double *direction)
{
    const int count = self->varied_count;
    const double gram = matrix_sum(self, 0, 0);
    double metric[PARAMETER_COUNT * PARAMETER_COUNT], uphill[OBSERVABLES][PARAMETER_COUNT];
    for (int k = 0; k < count; k++) {
        /* The part of each variant that is orthogonal to the first is PROBE times a derivative. */
        for (int l = 0; l <= k; l++)
            metric[l * count + k] =
                (matrix_sum(self, k + 1, l + 1) -
                 matrix_sum(self, k + 1, 0) * matrix_sum(self, l + 1, 0) / gram) /
                    (gram * PROBE * PROBE) +
                (k == l) * stiffness;
        for (int observable = 0; observable < OBSERVABLES; observable++)
            uphill[observable][k] = slope_of(self, observable, k);
    }
    if (LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', count, OBSERVABLES, metric, count, uphill[0],
                      PARAMETER_COUNT) != 0)
        return false;

    double growth = 0, response = 0;
    for (int k = 0; k < count; k++) {
        growth -= 2 * slope_of(self, SQUARED_RADIUS, k) * TIME_STEP_PER_MEV * uphill[ENERGY][k];
        response += 2 * slope_of(self, SQUARED_RADIUS, k) * uphill[SQUARED_RADIUS][k];
    }
    const double room = pow(self->nuclear->species.radius_fm, 2) - mean_of(self, SQUARED_RADIUS);
    const double pressure = fmax(0, (growth - RADIUS_RATE * room) / response);
    bool is_short = true;
    for (int k = 0; k < count; k++) {
        direction[k] =
            -TIME_STEP_PER_MEV * uphill[ENERGY][k] - pressure * uphill[SQUARED_RADIUS][k];
        is_short = is_short && fabs(direction[k]) <= LONGEST_STEP;
        direction[k] *= self->varied[k] < PARAMETER_MIX ? 1 : MIXTURE_HASTE;
    }
    return is_short;
}

static void step_parameters(const optimiser *self)
{
    optimiser_state *state = self->state;
    double direction[PARAMETER_COUNT], stiffness = LEAST_STIFFNESS;
    while (!find_direction(self, stiffness, direction))
        if ((stiffness *= 2) > 1e6)
            return;
    for (int k = 0; k < self->varied_count; k++) {
        const parameter_description *known = &parameter_descriptions[self->varied[k]];
        double *velocity = &state->velocity.value[self->varied[k]];
        double *value = &state->current.value[self->varied[k]];
        *velocity = MOMENTUM * *velocity + direction[k];
        *value = fmax(known->least, fmin(*value + *velocity * known->stride, known->most));
    }
    mixture_normalise(&state->current.value[PARAMETER_MIX]);
}

static void add_to_totals(const optimiser *self)
{
    optimiser_state *state = self->state;
    for (int k = 0; k < PARAMETER_COUNT; k++)
        state->total.value[k] += state->current.value[k];
    state->energy += self->sums[MC_ENERGY] / self->sums[MC_NORM];
    state->perturbation += self->sums[SUM_TERMS + TERM_PERTURBATION] / self->sums[MC_NORM];
    state->triples += self->sums[SUM_TRIPLES] / self->sums[MC_NORM];
    state->averaged++;
}

static mc_status iterate(optimiser *self, mc_population *positions)
{
    make_variants(self);
    if (!context_ok(self->walkers->context) ||
        mc_population_advance(positions, true, self->sums) != MC_OK)
        return MC_FAILED;
    if (2 * ++self->state->iteration > self->asked->iterations)
        add_to_totals(self);
    step_parameters(self);
    return MC_OK;
}

/* The repulsion that is added in the propagator makes <H - H'> vanish. */
static optimum conclude(const optimiser *self)
{
    const optimiser_state *state = self->state;
    const parameter_description *repulsion = &parameter_descriptions[PROPAGATOR_REPULSION];
    optimum result = {state->current, state->energy / state->averaged};
    for (int k = 0; k < self->varied_count; k++)
        result.parameters.value[self->varied[k]] =
            state->total.value[self->varied[k]] / state->averaged;
    mixture_normalise(&result.parameters.value[PARAMETER_MIX]);
    const double balanced =
        problem_added_repulsion_mev(self->nuclear) + state->perturbation / state->triples;
    if (self->nuclear->hamiltonian.pair->propagated)
        result.parameters.value[PROPAGATOR_REPULSION] =
            fmax(repulsion->least, fmin(balanced, repulsion->most));
    return result;
}

static mc_status run_iterations(optimiser *self, const mc_model *model)
{
    const int iterations = self->asked->iterations;
    mc_population *positions;
    mc_status status = warm_up_positions(self->walkers, self->asked, model, &positions);
    progress bar = progress_begin(self->walkers->context, "optimising");
    while (status == MC_OK && self->state->iteration < iterations) {
        status = iterate(self, positions);
        if (status != MC_OK)
            break;
        progress_show(&bar, self->state->iteration / iterations, "E = %.2f, r = %.2f",
                      mean_of(self, ENERGY), sqrt(mean_of(self, SQUARED_RADIUS)));
        status = mc_session_pause(self->walkers->session);
    }
    progress_end(&bar);
    return status;
}

/* A checkpoint from when there were at most eight components, mixed by their matrices. */
static void adopt_first_state(const optimiser *self)
{
    enum { FIRST_SQUARE = 64 };
    typedef struct {
        double iteration, averaged;
        double current[FIRST_PARAMETER_COUNT], velocity[FIRST_PARAMETER_COUNT];
        double total[FIRST_PARAMETER_COUNT];
        double energy, perturbation, triples;
        double overlap[FIRST_SQUARE], hamiltonian[FIRST_SQUARE];
    } first_state;
    SCOPED first_state *first = (first_state *)mc_checkpoint_read_kept(
        self->walkers->session, "program", "optimiser", sizeof *first / sizeof(double));
    if (!first || first->iteration == 0)
        return;
    optimiser_state *state = self->state;
    *state = (optimiser_state){first->iteration, first->averaged, .energy = first->energy,
                               .perturbation = first->perturbation, .triples = first->triples};
    memcpy(&state->current, first->current, sizeof first->current);
    memcpy(&state->velocity, first->velocity, sizeof first->velocity);
    memcpy(&state->total, first->total, sizeof first->total);
}

mc_status optimise_trial(walk *walkers, const request *asked, problem *nuclear, optimum *result)
{
    const mc_model model = walk_optimiser_model(walkers, (MOST_VARIANTS + 3) * MOST_VARIANTS);
    SCOPED optimiser *self = memory_allocate(walkers->context, 1, sizeof *self);
    SCOPED double *sums = memory_allocate(walkers->context, model.sum_count, sizeof *sums);
    optimiser_state *state = (optimiser_state *)mc_session_keep(walkers->session, "optimisation",
                                                                sizeof *state / sizeof(double));
    if (!self || !sums || !state)
        return MC_FAILED;
    self->asked = asked;
    self->nuclear = nuclear;
    self->walkers = walkers;
    self->state = state;
    self->sums = sums;
    if (asked->engine.resume)
        adopt_first_state(self);
    if (state->iteration == 0)
        state->current = asked->parameters;
    const int components = nuclear->shell->components;
    for (int k = 0; k < PARAMETER_COUNT; k++)
        if (parameter_is_varied(k, &nuclear->species, &nuclear->hamiltonian) ||
            (components > 1 && k >= PARAMETER_MIX && k < PARAMETER_MIX + components))
            self->varied[self->varied_count++] = k;

    const mc_status status = run_iterations(self, &model);
    if (status == MC_OK)
        *result = conclude(self);
    walkers->variants = NULL;
    for (int k = 0; k < MOST_VARIANTS; k++)
        trial_function_destroy(&self->variants[k]);
    return status;
}
