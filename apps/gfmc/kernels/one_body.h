/* The one-body part of a trial function, from each partition's orbitals. */
#ifndef GFMC_ONE_BODY_H
#define GFMC_ONE_BODY_H

#include "gfmc/kernels/backend.h"
#include "gfmc/kernels/lanes.h"

typedef struct {
    simd_real scale;
    vector3 p[MOST_P_NUCLEONS]; /* the three p waves of each nucleon outside the core */
} partition_orbitals;

/* A table of minors has AXES values, `stride` apart, for each subset of the p nucleons. A minor is
 * expanded along its last nucleon. */
ALWAYS_INLINE void find_minors(const vector3 *p, int p_nucleons, simd_real *minors, int stride)
{
    minors[0] = simd_splat(1);
    for (int i = 0; i < p_nucleons; i++)
        for (int earlier = 0; earlier < 1 << i; earlier++) {
            const simd_real *x = minors + earlier * AXES * stride, *y = x + stride, *z = y + stride;
            simd_real *next = minors + (earlier | 1 << i) * AXES * stride;
            const int count = __builtin_popcount((unsigned)earlier);
            if (count == 0) {
                next[0] = p[i].x;
                next[stride] = p[i].y;
                next[2 * stride] = p[i].z;
            } else if (count == 1) {
                next[0] = *x * p[i].y - *y * p[i].x;
                next[stride] = *x * p[i].z - *z * p[i].x;
                next[2 * stride] = *y * p[i].z - *z * p[i].y;
            } else if (count == 2) {
                next[0] = *x * p[i].z - *y * p[i].y + *z * p[i].x;
            }
        }
}

#ifndef __cplusplus /* the CPU's alone */
#define one_body_sum KERNEL(one_body_sum)
#define lone_one_body_sum KERNEL(lone_one_body_sum)

/* Both work in the store's absorbed states. */
void one_body_sum(const state_store *store, const shell_mixture *mixture, const void *orbitals,
                  void *phi);

/* For the store's lane of a packet's orbitals, into a lone state of the p shell. */
void lone_one_body_sum(const state_store *store, const shell_mixture *mixture, const void *orbitals,
                       void *phi);
#endif

#endif
