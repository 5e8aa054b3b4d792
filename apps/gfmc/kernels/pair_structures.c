#include "gfmc/kernels/pair_structures.h"

ALWAYS_INLINE void find_images(int points, const basis *space, const pair_states *states,
                               const pair_frame *frame, const quartet_place *at, int t,
                               structure_images *images)
{
    const amplitude *displaced = states->displaced, *ket = states->ket;
    spin_part re[PENTAGON], im[PENTAGON];
    for (int p = 0; p < points; p++) {
        const quartet q = quartet_load(at, displaced + p * space->size + t);
        re[p] = q.re;
        im[p] = q.im;
    }
    const quartet psi = quartet_load(at, ket + t);
    apply_structures(points, frame, psi.re, re, images->re);
    apply_structures(points, frame, psi.im, im, images->im);
}

ALWAYS_INLINE void sweep(int points, const basis *space, const pair_states *states,
                         const pair_frame *frame, simd_real *restrict overlaps)
{
    const nucleon_pair *pair = &space->pairs[states->pair];
    const amplitude *whole_bra = states->bra;
    amplitude *applied = states->applied;
    const int count = space->isospin_states;
    const int spins = free_spins(space, nucleons_of(pair));
    quartet bra[count], direct[count], exchange[count];
    int subset = 0;
    do {
        const quartet_place at = quartet_at(space, pair, subset);
        for (int t = 0; t < count; t++)
            bra[t] = quartet_load(&at, whole_bra + t);
        for (int t = 0; t < count; t++) {
            structure_images images;
            find_images(points, space, states, frame, &at, t, &images);
            add_overlaps(points, space, pair, bra, t, &images, overlaps);
            if (applied) {
                direct[t] = combine_images(points, &images, frame->factors[0]);
                exchange[t] = combine_images(points, &images, frame->factors[1]);
            }
        }
        for (int t = 0; applied && t < count; t++)
            quartet_store(&at, applied + t, quartet_mix(direct[t], &pair->exchange, t, exchange),
                          true);
    } while ((subset = next_subset(subset, spins)));
}

void find_pair_structures(const basis *space, const pair_states *states, const pair_frame *frame,
                          simd_real overlaps[POTENTIAL_COLUMNS])
{
    if (states->points == PENTAGON)
        sweep(PENTAGON, space, states, frame, overlaps);
    else
        sweep(TETRAHEDRON, space, states, frame, overlaps);
}
