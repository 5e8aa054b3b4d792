#include "gfmc/walk/walk.h"

#include "base/memory.h"
#include "gfmc/walk/walk_device.h"

#include <math.h>
#include <omp.h>
#include <string.h>

walk walk_create(adlb_context *context, const problem *nuclear)
{
    walk self = {context, nuclear, context->threads, .sum_count = measured_sum_count(),
                 .callers_level = omp_get_level()};
    self.threads = memory_allocate(context, (size_t)context->threads, sizeof *self.threads);
    return self;
}

void walk_destroy(walk *self)
{
    for (int thread = 0; self->threads && thread < self->context->threads; thread++)
        walk_thread_close(&self->threads[thread]);
    free(self->threads);
}

bool walk_threads_share(const problem *nuclear)
{
    return basis_is_large(nuclear->space);
}

static const char *scatter_nucleons(void *walkers, mc_unit *unit, const void *sources)
{
    const size_t count = unit->count * unit->walker_bytes / sizeof(double);
    const double spread_fm = 0.6 * cbrt(((const walk *)walkers)->nuclear->species.nucleons);
    double *coordinates = unit->walkers;
    (void)sources;
    random_normals(&unit->random, coordinates, count);
    for (size_t k = 0; k < count; k++)
        coordinates[k] *= spread_fm;
    return NULL;
}

bool walk_answer_piece(const walk *self, const void *common, int piece, void *answer)
{
    workplace where;
    while (walk_device_choose(self, &where)) {
        KERNEL_BEST(answer_piece)(&where, common, piece, answer);
        if (walk_device_succeeded(self, &where))
            break;
    }
    return context_ok(self->context);
}

typedef enum { TO_SAMPLE, TO_START, TO_PROJECT } unit_task;

static void perform(const walk *self, const workplace *where, unit_task task, mc_unit *unit,
                    const void *sources)
{
    if (task == TO_SAMPLE)
        KERNEL_BEST(walk_variationally)(self, where, unit);
    else if (task == TO_START)
        KERNEL_BEST(start_projection)(self, where, unit, sources);
    else
        KERNEL_BEST(walk_in_time)(self, where, unit);
}

static void copy_unit(const mc_unit *from, size_t sum_count, mc_unit *to)
{
    memcpy(to->walkers, from->walkers, from->count * from->walker_bytes);
    memcpy(to->weights, from->weights, from->count * sizeof *from->weights);
    memcpy(to->sums, from->sums, sum_count * sizeof *from->sums);
    to->random = from->random;
}

/* A GPU that fails spoils the unit, which is then put back for the CPU. */
static bool try_on_gpu(const walk *self, const workplace *where, unit_task task, mc_unit *unit,
                       const void *sources)
{
    SCOPED void *walkers = memory_allocate(self->context, unit->count, unit->walker_bytes);
    SCOPED double *weights = memory_allocate(self->context, unit->count, sizeof *weights);
    SCOPED double *sums = memory_allocate(self->context, self->sum_count, sizeof *sums);
    if (!walkers || !weights || !sums)
        return false;
    mc_unit kept = {walkers, weights, unit->count, unit->walker_bytes, .sums = sums};
    copy_unit(unit, self->sum_count, &kept);
    perform(self, where, task, unit, sources);
    if (walk_device_succeeded(self, where))
        return true;
    copy_unit(&kept, self->sum_count, unit);
    if (unit->family_sums)
        memset(unit->family_sums, 0, MC_FAMILIES * self->sum_count * sizeof(double));
    return false;
}

/* Failures go to the context. */
static const char *work_on(const walk *self, unit_task task, mc_unit *unit, const void *sources)
{
    workplace where;
    if (!walk_device_choose(self, &where) ||
        (where.device && try_on_gpu(self, &where, task, unit, sources)))
        return NULL;
    where = walk_cpu(self);
    perform(self, &where, task, unit, sources);
    walk_device_succeeded(self, &where);
    return NULL;
}

static const char *sample(void *walkers, mc_unit *unit)
{
    return work_on(walkers, TO_SAMPLE, unit, NULL);
}

static const char *start_from_samples(void *walkers, mc_unit *unit, const void *sources)
{
    return work_on(walkers, TO_START, unit, sources);
}

static const char *project(void *walkers, mc_unit *unit)
{
    return work_on(walkers, TO_PROJECT, unit, NULL);
}

mc_model walk_variational_model(walk *self)
{
    return (mc_model){.walker_bytes = 3 * (size_t)self->nuclear->species.nucleons * sizeof(double),
                      .sum_count = self->sum_count,
                      .context = self,
                      .start = scatter_nucleons,
                      .propagate = sample,
                      .owns_threads = self->splits_energies || walk_threads_share(self->nuclear)};
}

mc_model walk_optimiser_model(walk *self, size_t most_sums)
{
    self->sum_count = SUM_MATRICES + most_sums;
    return walk_variational_model(self);
}

mc_model walk_projection_model(walk *self)
{
    mc_model model = walk_variational_model(self);
    model.walker_bytes += 2 * (size_t)self->nuclear->space->size * sizeof(double) + sizeof(mc_tag);
    model.has_families = true;
    model.constrained = self->constrained;
    model.start = start_from_samples;
    model.propagate = project;
    return model;
}
