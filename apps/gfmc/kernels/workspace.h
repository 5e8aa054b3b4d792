/* The states that one thread's kernels work in. */
#ifndef GFMC_WORKSPACE_H
#define GFMC_WORKSPACE_H

#include "base/context.h"
#include "gfmc/kernels/lone_state.h"
#include "gfmc/kernels/one_body.h"
#include "gfmc/kernels/packet_states.h"
#include "gfmc/kernels/pair_structures.h"
#include "gfmc/kernels/workplace.h"

/* All that the pieces of a packet's energy need. */
typedef struct {
    pair_order order;
    vector3 positions[MOST_NUCLEONS];
    simd_real draw;     /* from 0 to 1; it chooses the sampled pairs */
    amplitude states[]; /* the bra, then the trial function at `order` */
} packet;

/* Only states.h may touch the amplitudes, which may be in a GPU's memory. On the CPU
 * `bra` and `guest_bra` are the packets' own states. */
typedef struct {
    const problem *nuclear;
    const basis *space;
    int size;
    state_store store;
    packet *own, *guest; /* the second is another rank's */
    partition_orbitals *orbitals;
    amplitude *bra, *trial, *guest_bra;
    amplitude *forward, *backward; /* for wave_function.c */
    amplitude *derivatives;        /* DERIVATIVE_STATES, for hamiltonian.c */
} workspace;

static inline size_t state_bytes(const basis *space)
{
    return (size_t)space->size * sizeof(amplitude);
}

static inline size_t packet_bytes(const basis *space)
{
    return sizeof(packet) + 2 * state_bytes(space);
}

/* The two packets' states, and all the others. */
static inline int workspace_states(const basis *space)
{
    return 4 + 2 + DERIVATIVE_STATES + space->nucleons;
}

static inline size_t workspace_bytes(const problem *nuclear)
{
    return 2 * sizeof(packet) +
           (size_t)nuclear->shell->partition_count * sizeof(partition_orbitals) +
           (size_t)workspace_states(nuclear->space) * state_bytes(nuclear->space);
}

static inline workspace workspace_in(const workplace *where)
{
    const problem *nuclear = where->nuclear;
    const basis *space = nuclear->space;
    const size_t size = (size_t)space->size;
    workspace self = {nuclear,
                      space,
                      space->size,
                      {where->backend ? where->backend : &packet_backend, where->context, space,
                       nuclear->shell, space->size, where->threads, .device = where->device},
                      (packet *)where->memory,
                      .guest = (packet *)(where->memory + packet_bytes(space))};
    self.orbitals = (partition_orbitals *)(where->memory + 2 * packet_bytes(space));
    if (self.store.backend->first) {
        self.bra = self.store.backend->first(&self.store);
        self.guest_bra = self.bra + 2 * size;
        self.forward = self.guest_bra + 2 * size;
    } else {
        self.bra = self.own->states;
        self.guest_bra = self.guest->states;
        self.forward = (amplitude *)(self.orbitals + nuclear->shell->partition_count);
    }
    self.trial = self.bra + size;
    self.backward = self.forward + size;
    self.derivatives = self.backward + size;
    self.store.absorbed = self.derivatives + DERIVATIVE_STATES * size;
    return self;
}

/* For one walker of any rank's packet, on the CPU. It leaves whole->own alone. */
static inline workspace workspace_of_lane(const workspace *whole, int lane)
{
    workspace self = *whole;
    self.store.backend = &lone_backend;
    self.store.lane = lane;
    self.store.scratch = whole->derivatives;
    self.store.size = self.size /= SIMD_LANES;
    self.own = whole->guest;
    self.bra = self.own->states;
    self.trial = self.bra + self.size;
    return self;
}

/* Once the call has failed or is cancelled, kernels skip their work and leave nonsense in the
 * states. A look at the clock would show in the smallest nuclei, which are asked between packets.
 */
static inline bool workspace_goes_on(const workspace *self)
{
    enum { LEAST_POLLED_AMPLITUDES = 100 };
    return self->space->size < LEAST_POLLED_AMPLITUDES ? context_ok(self->store.context)
                                                       : context_goes_on(self->store.context);
}

#endif
