/* Orthogonal trial functions for the states of one J and T. */
#ifndef GFMC_STATE_MIXTURES_H
#define GFMC_STATE_MIXTURES_H

#include "gfmc/methods/calculation.h"

/* Measures the Hamiltonian and the overlaps between the correlated p-shell components, in the
 * request's iterations, and gives their eigenvectors from the lowest, padded with zeros. `walkers`
 * must not split samples. */
mc_status find_state_mixtures(walk *walkers, const request *asked,
                              double mixtures[MOST_COMPONENTS][MOST_COMPONENTS]);

#endif
