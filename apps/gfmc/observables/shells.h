/* Densities, as counts in spherical shells. */
#ifndef GFMC_SHELLS_H
#define GFMC_SHELLS_H

#include "gfmc/observables/measured_packet.h"

#define shell_axis KERNEL(shell_axis)
#define shell_densities KERNEL(shell_densities)

enum { SHELLS = 80 };
#define SHELL_WIDTH_FM 0.1

extern const curve_axis shell_axis;

/* Per fm^3. Each part has SHELLS counts. */
void shell_densities(int parts, const double *counts, double *densities);

static inline void add_to_shell(const lane_sums *sums, int part, simd_real r_fm, simd_real value)
{
    for (int lane = 0; lane < SIMD_LANES; lane++)
        if (r_fm[lane] < SHELLS * SHELL_WIDTH_FM * (1 - 1e-12))
            sums->of_lane[lane][part * SHELLS + (int)(r_fm[lane] / SHELL_WIDTH_FM)] += value[lane];
}

#endif
