/* Mixtures of the p-shell components that cost no sampling. */
#ifndef GFMC_SCHEMATIC_MIXTURE_H
#define GFMC_SCHEMATIC_MIXTURE_H

#include "gfmc/basis/p_shell.h"

/* The eigenvectors of a schematic shell-model Hamiltonian, from the lowest, padded with zeros.
 * Returns how many there are, which is 0 if the shell has no such state or the call fails. */
int schematic_mixtures(adlb_context *context, const nucleus *species,
                       double mixtures[MOST_COMPONENTS][MOST_COMPONENTS]);

/* Gives `weights` a length of 1. */
void mixture_normalise(double weights[MOST_COMPONENTS]);

/* Also gives the largest a plus sign, and keeps four decimals. */
void mixture_round(double weights[MOST_COMPONENTS]);

#endif
