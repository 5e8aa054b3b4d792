/* L^2 and (L.S)^2 cost five wave functions a pair, and matter only in close pairs. So each walker
 * takes a systematic sample of its pairs, with chances in proportion to the strength of those
 * terms. */
#ifndef GFMC_PAIR_SAMPLE_H
#define GFMC_PAIR_SAMPLE_H

#include "gfmc/kernels/workspace.h"

#define sample_pair KERNEL(sample_pair)

typedef struct {
    int pair[SIMD_LANES];
    simd_real weight; /* one over the pair's chance of being in the sample */
} sampled_pair;

/* Member `index` of the sample that `draw` chooses. */
sampled_pair sample_pair(const problem *nuclear, const separation *pairs, simd_real draw,
                         int index);

#endif
