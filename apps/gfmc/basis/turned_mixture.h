/* The angular momentum operator on the one-body part of a trial function. The correlations are
 * scalars, so it passes through them. */
#ifndef GFMC_TURNED_MIXTURE_H
#define GFMC_TURNED_MIXTURE_H

#include "gfmc/basis/shell_model.h"

/* -i J_y times a mixture: its rate of change as it turns about y. That is even under time reversal,
 * like a state with M = 0. */
void mixture_turn_about_y(const shell_mixture *mixture, int p_nucleons, shell_mixture *turned);

/* -i J_z times a mixture with this M. */
void mixture_turn_about_z(const shell_mixture *mixture, double m, shell_mixture *turned);

#endif
