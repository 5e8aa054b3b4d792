/* LS-coupled states of the nucleons in the p shell, as sums of Slater determinants.
 *
 * A determinant is a set of bits: bit 3 * kind + axis. The three orbitals point along x, iy and z,
 * which makes every coefficient real. */
#ifndef GFMC_P_SHELL_H
#define GFMC_P_SHELL_H

#include "gfmc/basis/nucleus.h"

#include <adlb/context.h>

enum { AXES = 3, P_ORBITALS = AXES * KINDS, DETERMINANTS = 1 << P_ORBITALS };

/* No J and T has more states in the p shell. */
enum { MOST_COMPONENTS = 14 };

typedef struct {
    char label[16]; /* such as 3D[42]: 2S + 1, L and the spatial symmetry */
    double coefficient[DETERMINANTS];
    int l, twice_s;
    int exchange;                       /* the sum over pairs of the exchange of positions */
    double spin_orbit[MOST_COMPONENTS]; /* the sum over nucleons of l.s, with each of the states */
} p_shell_state;

/* Orthonormal states with the nucleus's J and T and with M = twice_m / 2: all that there are, by
 * spatial symmetry, then L, then S. Returns how many, which is 0 if the shell has no such state or
 * the call fails. An empty shell has one. A mixture of them is the same state for any M, and in the
 * mirror nucleus. */
int p_shell_states(adlb_context *context, const nucleus *species, int twice_m,
                   p_shell_state states[MOST_COMPONENTS]);

#endif
