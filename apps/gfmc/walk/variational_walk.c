/* A generation of VMC or of the optimiser, a packet at a time.
 *
 * Positions are sampled from the norm of the trial function's cheap likeness. A measurement draws
 * one order of the pairs for the bra and one for the ket, and is weighted by their overlap over
 * that norm. */
#include "base/memory.h"
#include "gfmc/kernels/guided_move.h"
#include "gfmc/kernels/states.h"
#include "gfmc/walk/measurement.h"
#include "gfmc/walk/packet_walkers.h"
#include "gfmc/walk/stretch.h"

static void add_matrix_row(const walk *self, const workspace *work, const amplitude *bras,
                           const amplitude *ket, simd_real weight, int row, double *sums)
{
    const int count = row < self->variant_count ? row + 1 : self->variant_count;
    for (int k = 0; k < count; k++)
        sums[SUM_MATRICES + row * self->variant_count + k] +=
            simd_sum(weight * state_overlap(work, bras + (size_t)k * (size_t)work->size, ket));
}

/* `bras` has room for a state a variant, and one more. Of the first rows, half is summed. */
static void measure_variants(const walk *self, const workspace *work, simd_real weight,
                             amplitude *bras, mc_unit *part)
{
    const int count = self->variant_count;
    const pair_order order = pair_order_random(work->space, &part->random);
    amplitude *next = bras;
    piece_result pieces[MOST_PIECES];
    for (int k = 0; k < count && context_ok(self->context); k++, next += work->size) {
        wave_function(work, &self->variants[k], &order, work->own->positions, next);
        add_matrix_row(self, work, bras, next, weight, k, part->sums);
    }
    state_copy(work, bras, work->bra);
    random_uniforms(&part->random, (double *)&work->own->draw, SIMD_LANES);
    for (int k = 0; k < self->kets && context_ok(self->context); k++) {
        draw_ket(work, &self->variants[k], &part->random);
        state_clear(work, next);
        for (int piece = 0; piece < problem_pieces(work->nuclear); piece++)
            hamiltonian_piece(work, &self->variants[k], work->own, piece, &pieces[piece], next);
        add_matrix_row(self, work, bras, work->trial, weight, count + k, part->sums);
        add_matrix_row(self, work, bras, next, weight, count + self->kets + k, part->sums);
        if (k > 0)
            continue;
        simd_real square = {0};
        for (int i = 0; i < work->space->nucleons; i++)
            square += vector_dot(work->own->positions[i], work->own->positions[i]);
        add_matrix_row(self, work, bras, work->trial,
                       weight * square / (double)work->space->nucleons, count + 2 * self->kets,
                       part->sums);
        const lane_sums sums = sums_of_part(self, part);
        add_energy(work, pieces, weight, &sums);
    }
}

void KERNEL(walk_variationally)(const walk *self, const workplace *where, mc_unit *unit)
{
    const workspace work = workspace_in(where);
    const bool with_variants = self->variants && unit->measuring;
    SCOPED amplitude *allocated =
        with_variants && !where->device
            ? memory_allocate(self->context, (size_t)self->variant_count + 1,
                              state_bytes(work.space))
            : NULL;
    amplitude *bras =
        where->device ? work.bra + workspace_states(work.space) * work.size : allocated;
    const stretch plan = {.kind = unit->measuring && !with_variants ? STRETCH_DRAW : STRETCH_SAMPLE,
                          .stride = unit->stride};
    for (size_t first = 0; first < unit->count; first += SIMD_LANES) {
        mc_unit part = part_of(unit, first);
        const simd_real counted = lane_weights(&part);
        if (self->fits_guide) {
            load_walkers(&work, &part);
            add_guide_sums(&work, counted, &unit->random, unit->sums + SUM_OBSERVED);
            continue;
        }
        stretch_end end;
        if (!stretch_packet(self, &work, &plan, &part, &part, &part.random, &end))
            return;
        unit->sums[MC_ACCEPTED] += simd_sum(counted * end.accepted);
        unit->sums[MC_PROPOSED] += simd_sum(counted) * unit->stride.steps;
        if (with_variants)
            measure_variants(self, &work, counted / end.density, bras, &part);
        else if (unit->measuring)
            measure_packet(self, &work, counted / end.density, &part);
        unit->random = part.random;
    }
}
