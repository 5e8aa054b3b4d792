/* The kernels as seen from one lane, on plain arrays of a state's stored amplitudes. */
#ifndef TESTS_GFMC_PROBE_H
#define TESTS_GFMC_PROBE_H

#include "gfmc/walk/walk.h"

#include <complex.h>

typedef struct {
    double at[MOST_NUCLEONS][3];
} configuration;

/* Six for each pair: singlet, transverse and axial, for isospin 0 and 1. The two-pion force takes
 * the first two as Y and T. */
typedef struct {
    double of[MOST_PAIRS][6];
} pair_numbers;

KERNEL_DECLARE(void, probe_wave_function,
               (const problem *nuclear, const pair_order *order, const configuration *where,
                double complex *psi));
KERNEL_DECLARE(void, probe_pair_product,
               (const problem *nuclear, const pair_order *order, bool reversed,
                const configuration *where, const pair_numbers *numbers, double complex *state));
KERNEL_DECLARE(void, probe_two_pion,
               (const problem *nuclear, const configuration *where, const pair_numbers *numbers,
                double complex *state));

/* Re <bra| term |psi> for each energy_term; `bra` becomes H psi. */
KERNEL_DECLARE(void, probe_hamiltonian,
               (const problem *nuclear, const pair_order *order, const configuration *where,
                double complex *bra, double *terms));

/* Each pair's mean weight in the samples of the quadratic terms, over evenly spread draws. */
KERNEL_DECLARE(void, probe_pair_weights,
               (const problem *nuclear, const configuration *where, int draws, double *weights));

/* Replaces the positions by those after one guided move, and returns its factor. */
KERNEL_DECLARE(double, probe_move,
               (const problem *nuclear, const guide *likeness, configuration *where,
                random_stream *random));

/* The three-nucleon force times a state, whole or as its folded part and the rest. */
KERNEL_DECLARE(void, probe_triples,
               (const problem *nuclear, const configuration *where, bool in_parts,
                double complex *state));

#endif
