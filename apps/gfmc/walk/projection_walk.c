/* A generation of GFMC, a packet at a time. A walker's state is scaled so that its importance is 1;
 * the rest is its weight. */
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

static void step_packet(const walk *self, const workspace *work, mc_unit *part)
{
    const stretch plan = {STRETCH_STEP, part->stride, self->likeness};
    stretch_end end;
    if (stretch_packet(self, work, &plan, part, part, &part->random, &end))
        reweigh(part, &end, end.factor);
}

/* The release steps are taken by a copy, which is measured and dropped. */
static void release_and_measure(const walk *self, const workspace *work, mc_unit *part)
{
    stretch plan = {STRETCH_RELEASE, part->stride, self->likeness};
    stretch_end end;
    plan.stride.steps = self->release_steps * (part->purpose == MC_CHECK ? CHECKED_RELEASES : 1);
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
