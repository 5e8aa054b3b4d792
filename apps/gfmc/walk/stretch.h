/* A stretch is what a packet goes through in a generation before any energy is measured. Its steps
 * follow one another, but its walkers do not depend on each other. */
#ifndef GFMC_STRETCH_H
#define GFMC_STRETCH_H

#include "gfmc/kernels/workspace.h"
#include "gfmc/walk/walk.h"

#define draw_ket KERNEL(draw_ket)
#define stretch_run KERNEL(stretch_run)
#define stretch_packet KERNEL(stretch_packet)

typedef enum {
    STRETCH_SAMPLE, /* Metropolis steps */
    STRETCH_DRAW,   /* those, then a bra and a ket to measure between */
    STRETCH_START,  /* a bra, scaled by its importance */
    STRETCH_STEP,   /* steps in imaginary time, then the same scaling */
    STRETCH_RELEASE /* steps in imaginary time, then a ket to measure with */
} stretch_kind;

typedef struct {
    stretch_kind kind;
    mc_stride stride;
    guide likeness; /* for steps in imaginary time */
} stretch;

/* Each kind sets those that it finds. */
typedef struct {
    simd_real density, accepted;   /* of the likeness at the last positions; Metropolis moves */
    simd_real factor;              /* by which the steps multiply the weight */
    simd_real overlap, importance; /* of the bra before it was scaled */
} stretch_end;

static inline bool stretch_is_measured(stretch_kind kind)
{
    return kind == STRETCH_DRAW || kind == STRETCH_RELEASE;
}

/* Sets the packet's ket, at a new order. */
void draw_ket(const workspace *work, const trial_function *trial, random_stream *random);

/* On what the workspace holds: a packet, or one walker of it. */
stretch_end stretch_run(const workspace *work, const stretch *plan, random_stream *random);

/* Takes the walkers of `from` to `to`, which may be the same or NULL, here or each on another rank.
 * Afterwards work->own has their positions, and if the kind is measured its two states. False if
 * the call has failed. */
bool stretch_packet(const walk *self, const workspace *work, const stretch *plan,
                    const mc_unit *from, mc_unit *to, random_stream *random, stretch_end *end);

#endif
