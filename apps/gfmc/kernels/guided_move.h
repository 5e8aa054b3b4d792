/* The diffusion of a GFMC step. A wave function costs as much as hundreds of scalar functions of
 * the positions, so a walker draws several moves, in opposite pairs, and takes one by the guide. */
#ifndef GFMC_GUIDED_MOVE_H
#define GFMC_GUIDED_MOVE_H

#include "gfmc/kernels/workspace.h"
#include "gfmc/trial/guide.h"

#define guided_move KERNEL(guided_move)
#define add_guide_sums KERNEL(add_guide_sums)

/* Moves work->own's positions. Returns the factor that makes the move a free Gaussian again. */
simd_real guided_move(const workspace *work, const guide *likeness, random_stream *random);

/* Compares the features with the trial function over a few moves from work->own's positions. */
void add_guide_sums(const workspace *work, simd_real counted, random_stream *random,
                    double sums[GUIDE_SUMS]);

#endif
