/* A generation of GFMC, a packet at a time. A walker's state is scaled so that its importance is 1;
 * the rest is its weight. */
#include "base/memory.h"
#include "gfmc/walk/measurement.h"
#include "gfmc/walk/packet_walkers.h"
#include "gfmc/walk/stretch.h"

/* Moves `factor` and the importance into the weights. */
static void reweigh(mc_unit *part, const stretch_end *end, simd_real factor)
{
    const simd_real weights = lane_weights(part) * factor * end->importance;
    for (size_t lane = 0; lane < SIMD_LANES && lane < part->count; lane++) {
        part->weights[lane] = weights[lane];
        mc_tag_of(part, lane)->overlap = end->overlap[lane] / end->importance[lane];
    }
}

void KERNEL(start_projection)(const walk *self, const workplace *where, mc_unit *unit,
                              const double *sources)
{
    const workspace work = workspace_in(where);
    mc_unit positions = *unit;
    positions.walkers = (void *)sources;
    positions.walker_bytes = 3 * (size_t)work.space->nucleons * sizeof *sources;
    for (size_t first = 0; first < unit->count; first += SIMD_LANES) {
        mc_unit from = part_of(&positions, first), to = part_of(unit, first);
        stretch_end end;
        if (stretch_packet(self, &work, &(stretch){.kind = STRETCH_START}, &from, &to,
                           &unit->random, &end))
            reweigh(&to, &end, 1 / end.density);
    }
}

/* To be released by freeing its weights, which are NULL if the call fails. */
static mc_unit copy_of(const walk *self, const mc_unit *part)
{
    mc_unit copy = *part;
    copy.weights = NULL;
    if (!memory_resize(self->context, &copy.weights, part->count,
                       sizeof(double) + part->walker_bytes))
        return copy;
    copy.walkers = copy.weights + part->count;
    memcpy(copy.weights, part->weights, part->count * sizeof(double));
    memcpy(copy.walkers, part->walkers, part->count * part->walker_bytes);
    return copy;
}

/* Each walker of a packet tries several paths, in mirrored pairs, and keeps one by its weight. It
 * gets their mean weight, so only the noise changes. */
static void choose_paths(const walk *self, const workspace *work, int steps, mc_unit *part)
{
    mc_unit start = copy_of(self, part), tried = copy_of(self, part);
    stretch plan = {.kind = STRETCH_STEP, .stride = part->stride};
    plan.stride.steps = steps;
    memset(part->weights, 0, part->count * sizeof(double));
    for (int path = 0; start.weights && tried.weights && path < self->tried_paths; path++) {
        plan.mirrored = path % 2;
        plan.replayed = plan.mirrored ? plan.replayed : part->random;
        stretch_end end;
        if (!stretch_packet(self, work, &plan, &start, &tried, &part->random, &end))
            break;
        memcpy(tried.weights, start.weights, part->count * sizeof(double));
        reweigh(&tried, &end, end.factor / (double)self->tried_paths);
        for (size_t i = 0, bytes = part->walker_bytes; i < part->count; i++) {
            part->weights[i] += tried.weights[i];
            if (random_uniform(&part->random) * part->weights[i] < tried.weights[i])
                memcpy((char *)part->walkers + i * bytes, (char *)tried.walkers + i * bytes, bytes);
        }
    }
    free(start.weights);
    free(tried.weights);
}

static void step_packet(const walk *self, const workspace *work, mc_unit *part)
{
    if (self->tried_paths > 1) {
        choose_paths(self, work, part->stride.steps, part);
        return;
    }
    const stretch plan = {.kind = STRETCH_STEP, .stride = part->stride};
    stretch_end end;
    if (stretch_packet(self, work, &plan, part, part, &part->random, &end))
        reweigh(part, &end, end.factor);
}

/* The release steps are taken by a copy, which is measured and dropped. */
static void release_and_measure(const walk *self, const workspace *work, mc_unit *part)
{
    const int steps = self->release_steps * (part->purpose == MC_CHECK ? CHECKED_RELEASES : 1);
    stretch_end end;
    if (self->tried_paths > 1 && steps > 0) {
        mc_unit copy = copy_of(self, part);
        if (!copy.weights)
            return;
        choose_paths(self, work, steps, &copy);
        if (stretch_packet(self, work, &(stretch){.kind = STRETCH_KET}, &copy, NULL, &copy.random,
                           &end))
            measure_packet(self, work, lane_weights(&copy), &copy);
        part->random = copy.random;
        free(copy.weights);
        return;
    }
    stretch plan = {.kind = STRETCH_RELEASE, .stride = part->stride};
    plan.stride.steps = steps;
    if (stretch_packet(self, work, &plan, part, NULL, &part->random, &end))
        measure_packet(self, work, end.factor * lane_weights(part), part);
}

void KERNEL(walk_in_time)(const walk *self, const workplace *where, mc_unit *unit)
{
    const workspace work = workspace_in(where);
    for (size_t first = 0; first < unit->count; first += SIMD_LANES) {
        if (unit->measuring && unit->purpose == MC_EARLY && self->thins_early_points &&
            (unit->first_walker + first) / MOST_LANES % EARLY_THINNING != 0)
            continue;
        mc_unit part = part_of(unit, first);
        (unit->measuring ? release_and_measure : step_packet)(self, &work, &part);
        unit->random = part.random;
    }
}
