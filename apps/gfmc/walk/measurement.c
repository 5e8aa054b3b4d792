#include "gfmc/walk/measurement.h"

#include "gfmc/kernels/states.h"
#include "gfmc/walk/packet_walkers.h"
#include "gfmc/walk/split.h"

lane_sums sums_of_part(const walk *self, const mc_unit *part)
{
    lane_sums sums;
    for (int lane = 0; lane < SIMD_LANES; lane++)
        sums.of_lane[lane] =
            part->family_sums
                ? part->family_sums +
                      self->sum_count * mc_tag_of(part, walker_in_lane(part, lane))->family
                : part->sums;
    return sums;
}

void measure_packet(const walk *self, const workspace *work, simd_real weight, mc_unit *part)
{
    piece_result pieces[MOST_PIECES];
    const bool splits = self->pool && (!work->store.device || self->splits_from_gpu);
    random_uniforms(&part->random, (double *)&work->own->draw, SIMD_LANES);
    if (splits) {
        states_to_own_packet(work, 2);
        split_energy(self, work->own, pieces);
    }
    for (int piece = 0; !splits && piece < problem_pieces(work->nuclear); piece++)
        hamiltonian_piece(work, &work->nuclear->trial, work->own, piece, &pieces[piece], NULL);
    if (!context_ok(self->context))
        return;
    const lane_sums sums = sums_of_part(self, part);
    const simd_real norm = add_energy(work, pieces, weight, &sums);
    measured_packet sample = {work, pieces,        weight,
                              norm, &part->random, .with_momenta = self->measures_momenta};
    sample.is_mixed = part->family_sums != NULL;
    if (self->measure_instead)
        self->measure_instead(self->subject, &sample, &sums);
    else
        add_observables(&sample, sums);
    if (part->family_sums)
        add_to_sum(&sums, MC_UNSIGNED_NORM, lanes_abs(norm));
}
