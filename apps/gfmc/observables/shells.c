#include "gfmc/observables/shells.h"

#include <math.h>

static double middle_fm(int shell)
{
    return (shell + 0.5) * SHELL_WIDTH_FM;
}

static double reach_fm(const nucleus *species)
{
    return species->nucleons == 4 ? 4 : 6;
}

/* The innermost shell is so small that it holds only noise. */
const curve_axis shell_axis = {
    "density", "r", "fm", SHELLS, middle_fm, .first_plotted = 1, .plotted_reach = reach_fm};

void shell_densities(int parts, const double *counts, double *densities)
{
    for (int k = 0; k < parts * SHELLS; k++) {
        const int shell = k % SHELLS;
        const double volume = 4 * M_PI / 3 * (3 * shell * (shell + 1) + 1) * pow(SHELL_WIDTH_FM, 3);
        densities[k] = counts[k] / volume;
    }
}
