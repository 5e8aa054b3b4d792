#include "gfmc/methods/rehearsal.h"

#include "base/memory.h"
#include "gfmc/trial/tuning.h"
#include "gfmc/walk/walk_device.h"
#include "montecarlo/reblocking.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { SPREAD_PACKETS = 40, TIMED_STEPS = 10 };
#define LEAST_TIMED_SECONDS 0.05

typedef struct {
    walk walkers;
    mc_model model;
    mc_unit unit;
    bool on_gpu;
} probe;

/* It is to be closed even if this fails. */
static bool probe_open(adlb_context *context, probe *self, const request *asked,
                       const problem *nuclear)
{
    const size_t count = (size_t)KERNEL_BEST(sizes_of_packet)(nuclear).lanes;
    *self = (probe){.walkers = walk_create(context, nuclear)};
    self->walkers.sharing_threads = 1;
    self->walkers.measures_momenta = asked->momenta;
    self->model = walk_variational_model(&self->walkers);
    self->unit = (mc_unit){memory_allocate(context, count, self->model.walker_bytes),
                           memory_allocate(context, count, sizeof(double)),
                           count,
                           self->model.walker_bytes,
                           memory_allocate(context, self->model.sum_count, sizeof(double)),
                           {1, 1 / sqrt(2.0 * nuclear->species.nucleons), 0},
                           .random = random_stream_open(context, (uint64_t)asked->engine.seed, 0)};
    if (!context_ok(context))
        return false;
    for (size_t i = 0; i < count; i++)
        self->unit.weights[i] = 1;
    self->model.start(&self->walkers, &self->unit, NULL);
    return true;
}

static void probe_close(probe *self)
{
    free(self->unit.walkers);
    free(self->unit.weights);
    free(self->unit.sums);
    walk_destroy(&self->walkers);
}

static spreads sample_spreads(adlb_context *context, const request *asked, const problem *nuclear,
                              double scale)
{
    static const int measured[2] = {MC_ENERGY, SUM_TERMS + TERM_PERTURBATION};
    const int packets = SPREAD_PACKETS * (nuclear->species.nucleons > CORE_PLACES ? 1 : 20);
    SCOPED double *means = memory_allocate(context, 2 * (size_t)packets, sizeof *means);
    spreads result = {0};
    probe self;
    probe_open(context, &self, asked, nuclear);
    self.unit.stride.steps = asked->metropolis_steps;
    for (int k = -asked->warm_up_generations; k < packets && context_ok(context); k++) {
        self.unit.measuring = k >= 0;
        memset(self.unit.sums, 0, self.model.sum_count * sizeof(double));
        self.model.propagate(&self.walkers, &self.unit);
        for (int m = 0; k >= 0 && m < 2; m++)
            means[m * packets + k] = self.unit.sums[measured[m]] / self.unit.sums[MC_NORM];
    }
    scale *= sqrt(packets * (double)self.unit.count);
    if (context_ok(context))
        result = (spreads){scale * mc_error_of_independent(means, (size_t)packets),
                           scale * mc_error_of_independent(means + packets, (size_t)packets)};
    probe_close(&self);
    return result;
}

spreads find_spreads(adlb_context *context, const request *asked, const problem *nuclear)
{
    if (nuclear->species.nucleons <= MOST_SAMPLED_NUCLEONS)
        return sample_spreads(context, asked, nuclear, 1);
    const nucleus *lighter = nucleus_from_name("8Be");
    const trial_parameters parameters = parameters_shipped(context, lighter, &asked->hamiltonian);
    problem *smaller = problem_create(context, lighter, &asked->hamiltonian, &parameters, true);
    if (!smaller)
        return (spreads){0};
    const spreads result = sample_spreads(context, asked, smaller,
                                          (double)nuclear->species.nucleons / lighter->nucleons);
    problem_destroy(smaller);
    return result;
}

/* A core's own time where that does the work, since a login node is often busy. */
static double seconds_of(const probe *self)
{
    struct timespec used;
    if (self->on_gpu || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) != 0)
        return clock_seconds();
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static double time_step(probe *self, const mc_model *model, mc_unit *unit)
{
    const double began = seconds_of(self);
    int repeats = 0;
    for (; seconds_of(self) - began < LEAST_TIMED_SECONDS && context_ok(self->walkers.context);
         repeats++)
        model->propagate(&self->walkers, unit);
    return (seconds_of(self) - began) / repeats;
}

/* Of the first `count` walkers. */
static step_seconds time_steps(probe *self, size_t count, int metropolis_steps)
{
    const mc_model projection = walk_projection_model(&self->walkers);
    mc_unit positions = self->unit;
    positions.count = count;
    positions.stride.steps = metropolis_steps;
    mc_unit paths = positions;
    paths.walker_bytes = projection.walker_bytes;
    SCOPED void *walkers = paths.walkers =
        memory_allocate(self->walkers.context, count, paths.walker_bytes);
    SCOPED double *weights = paths.weights =
        memory_allocate(self->walkers.context, count, sizeof *weights);
    if (!walkers || !weights)
        return (step_seconds){0};
    paths.stride = (mc_stride){TIMED_STEPS, self->walkers.nuclear->time_step_per_mev, 0};
    for (size_t i = 0; i < count; i++)
        weights[i] = 1;
    projection.start(&self->walkers, &paths, positions.walkers);
    step_seconds seconds;
    seconds.metropolis = time_step(self, &self->model, &positions) / (metropolis_steps + 1);
    seconds.imaginary_time = time_step(self, &projection, &paths) / TIMED_STEPS;
    return seconds;
}

static double time_piece(const probe *self, const void *packet, int piece)
{
    SCOPED void *answer = memory_allocate(
        self->walkers.context, 1, KERNEL_BEST(sizes_of_packet)(self->walkers.nuclear).answer_bytes);
    const double began = seconds_of(self);
    int repeats = 0;
    for (; seconds_of(self) - began < LEAST_TIMED_SECONDS && context_ok(self->walkers.context);
         repeats++)
        walk_answer_piece(&self->walkers, packet, piece, answer);
    return (seconds_of(self) - began) / repeats;
}

packet_costs find_costs(adlb_context *context, const request *asked, const problem *nuclear)
{
    probe self;
    packet_costs costs = {0};
    workplace where;
    if (!probe_open(context, &self, asked, nuclear) || !walk_device_choose(&self.walkers, &where)) {
        probe_close(&self);
        return costs;
    }
    costs.on_gpu = self.on_gpu = where.device;
    costs.packet = time_steps(&self, self.unit.count, 3);
    const int nucleons = nuclear->species.nucleons, pairs = nuclear->sampled_pairs;
    costs.piece = (nucleons * time_piece(&self, where.memory, nucleons / 2) +
                   (pairs ? pairs * time_piece(&self, where.memory, nucleons) : 0)) /
                  (nucleons + pairs);
    costs.triples_piece = time_piece(&self, where.memory, nucleons + pairs);

    /* The strand of a single walker needs no pool. */
    self.walkers.splits_stretches = KERNEL_BEST(sizes_of_packet)(nuclear).has_lone_states;
    if (self.walkers.splits_stretches && !costs.on_gpu)
        costs.strand = time_steps(&self, 1, 15);
    probe_close(&self);
    return costs;
}
