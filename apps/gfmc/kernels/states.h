/* All that is done to a workspace's states, by whichever back end has them. backend.h says what
 * each does. */
#ifndef GFMC_STATES_H
#define GFMC_STATES_H

#include "gfmc/kernels/operators.h"
#include "gfmc/kernels/workspace.h"

/* Between a packet's first `count` states and the workspace's; on the CPU they are the same. */
static inline void states_from_packet(const workspace *work, const packet *from, int count)
{
    if (work->store.backend->write)
        work->store.backend->write(&work->store, from == work->own ? work->bra : work->guest_bra,
                                   from->states, count);
}

static inline void states_to_own_packet(const workspace *work, int count)
{
    if (work->store.backend->read)
        work->store.backend->read(&work->store, work->own->states, work->bra, count);
}

static inline void state_clear(const workspace *work, amplitude *state)
{
    work->store.backend->clear(&work->store, state);
}

static inline void state_scale(const workspace *work, simd_real factor, const amplitude *in,
                               amplitude *out)
{
    work->store.backend->combine(&work->store, NULL, (const double *)&factor, in, out);
}

static inline void state_copy(const workspace *work, const amplitude *in, amplitude *out)
{
    state_scale(work, simd_splat(1), in, out);
}

static inline void state_add(const workspace *work, simd_real factor, const amplitude *in,
                             amplitude *sum)
{
    work->store.backend->combine(&work->store, sum, (const double *)&factor, in, sum);
}

static inline simd_real state_proton_overlap(const workspace *work, const amplitude *bra,
                                             int nucleon, const amplitude *ket)
{
    simd_real sum;
    work->store.backend->overlap(&work->store, bra, nucleon, ket, (double *)&sum);
    return sum;
}

static inline simd_real state_overlap(const workspace *work, const amplitude *bra,
                                      const amplitude *ket)
{
    return state_proton_overlap(work, bra, NO_NUCLEON, ket);
}

/* From work->orbitals. */
static inline void state_set_one_body(const workspace *work, const shell_mixture *mixture,
                                      amplitude *phi)
{
    work->store.backend->one_body(&work->store, mixture, work->orbitals, phi);
}

static inline void state_multiply(const workspace *work, const pair_order *order,
                                  const pair_operator *factors, amplitude *forward,
                                  amplitude *backward)
{
    if (workspace_goes_on(work))
        work->store.backend->multiply(&work->store, order, factors, forward, backward);
}

static inline void state_add_two_pion(const workspace *work, const pion_matrices *matrices,
                                      double strength, const amplitude *in, amplitude *out)
{
    if (workspace_goes_on(work))
        work->store.backend->two_pion(&work->store, matrices, strength, in, out);
}

static inline void state_pair_structures(const workspace *work, const pair_states *states,
                                         const pair_frame *frame,
                                         simd_real overlaps[POTENTIAL_COLUMNS])
{
    if (workspace_goes_on(work))
        work->store.backend->pair_structures(&work->store, states, frame, (double *)overlaps);
}

#endif
