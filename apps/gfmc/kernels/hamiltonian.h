/* The Hamiltonian between a bra and the trial function, in pieces that any rank can compute. */
#ifndef GFMC_HAMILTONIAN_H
#define GFMC_HAMILTONIAN_H

#include "gfmc/kernels/wave_function.h"

/* Real parts of matrix elements. */
typedef struct {
    simd_real terms[TERM_COUNT];
    simd_real triples;                                /* the shape of the three-nucleon repulsion */
    simd_real channels[MOST_NUCLEONS][PAIR_CHANNELS]; /* the projectors of a nucleon's pairs */
} piece_result;

/* The part of the overlap in which a pair is in that channel. */
static inline simd_real pair_channel_overlap(const basis *space, const piece_result *pieces,
                                             int pair, pair_channel channel)
{
    return pieces[space->pairs[pair].first].channels[space->pairs[pair].second][channel];
}

#define hamiltonian_piece KERNEL(hamiltonian_piece)

/* The first pieces are the nucleons', with their kinetic energy and half of their pairs' potential.
 * Then come the sampled pairs, and last the three-nucleon force. Unless `applied` is NULL, it gains
 * the piece times the trial function, with the charge dependence averaged. */
void hamiltonian_piece(const workspace *work, const trial_function *trial, const packet *sample,
                       int piece, piece_result *result, amplitude *applied);

#endif
