/* Steps in imaginary time. */
#ifndef GFMC_PROPAGATOR_H
#define GFMC_PROPAGATOR_H

#include "gfmc/kernels/workspace.h"
#include "gfmc/trial/guide.h"

#define propagate_packet KERNEL(propagate_packet)

/* Moves work->own's positions and bra by an even count of steps. The bra is left to be multiplied
 * by the factor that is returned. */
simd_real propagate_packet(const workspace *work, int steps, double reference_mev,
                           const guide *likeness, random_stream *random);

#endif
