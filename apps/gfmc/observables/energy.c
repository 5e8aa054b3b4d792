/* The energy by term. Every method needs it, so it is no row of the catalogue. */
#include "gfmc/kernels/states.h"
#include "gfmc/observables/measured_packet.h"

simd_real add_energy(const workspace *work, const piece_result *pieces, simd_real weight,
                     const lane_sums *sums)
{
    const simd_real norm = weight * state_overlap(work, work->bra, work->trial);
    const int count = problem_pieces(work->nuclear);
    add_to_sum(sums, MC_NORM, norm);
    add_to_sum(sums, SUM_TRIPLES, weight * pieces[count - 1].triples);
    for (int term = 0; term < TERM_COUNT; term++) {
        simd_real total = {0};
        for (int piece = 0; piece < count; piece++)
            total += pieces[piece].terms[term];
        add_to_sum(sums, SUM_TERMS + term, weight * total);
        add_to_sum(sums, SUM_CORRECTED, weight * total);
        if (term != TERM_PERTURBATION)
            add_to_sum(sums, MC_ENERGY, weight * total);
    }
    return norm;
}
