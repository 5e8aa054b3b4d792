/* The one-body part of a trial function, antisymmetrised without a sum over permutations.
 *
 * It is a sum over partitions: the choices of the nucleons that form the core. A filling gives each
 * of the other nucleons a kind. A determinant then splits into one minor of at most 3 x 3 for each
 * kind, and the filling's amplitude goes to a listed few places in the state. */
#ifndef GFMC_SHELL_MODEL_H
#define GFMC_SHELL_MODEL_H

#include "gfmc/basis/basis.h"
#include "gfmc/basis/p_shell.h"

enum { MOST_P_NUCLEONS = MOST_NUCLEONS - CORE_PLACES, CENSUSES = 256, CORE_ORDERS = 24 };

/* A census is the count of each kind, two bits each. */
typedef struct {
    uint8_t members[KINDS]; /* bits among the p nucleons */
    int census;
} shell_filling;

/* The spins of a filling's nucleons, and the sign of putting their kinds in order. */
typedef struct {
    uint8_t spins;
    bool is_odd;
} filling_spins;

/* A way to fill the core, which with a filling's charges makes a pivot. */
typedef struct {
    int16_t spins, pivot, sign;
} core_filling;

typedef struct {
    int components;
    p_shell_state component[MOST_COMPONENTS];
    bool times_i; /* the phase that time reversal needs */

    int p_nucleons, partition_count, filling_count;
    unsigned *cores; /* the bits of each partition's core */
    int16_t partition_of[1 << MOST_NUCLEONS];
    bool core_is_odd; /* the order of its kinds */

    /* The rest is for a GPU, and for a nucleus without p nucleons; otherwise it is empty. */
    shell_filling *fillings;
    filling_spins *spins; /* by filling */

    /* Fillings are listed in runs that give the same nucleons the same charges. */
    int run_count, run_start[(1 << MOST_P_NUCLEONS) + 1];

    int *core_start; /* by partition and run */
    core_filling *core_fillings;

    /* By partition and filling: indices spins * isospin_states + pivot, complemented for a minus.
     */
    int *target_start, *targets;
} shell_model;

/* Fails, with NULL, if the p shell has no state with the nucleus's J and T. M is 0 in a
 * time-reversed basis, and otherwise J. A GPU needs the targets, which take 50 MB in 12C. */
shell_model *shell_model_create(adlb_context *context, const nucleus *species, const basis *space,
                                bool with_targets);
void shell_model_destroy(shell_model *self);

/* For each pattern of bits among the p nucleons of a partition, those bits among all nucleons. */
static inline void shell_model_spread(const shell_model *self, int partition,
                                      int spread[1 << MOST_P_NUCLEONS])
{
    spread[0] = 0;
    for (int i = 0, count = 1; count < 1 << self->p_nucleons; i++) {
        if (self->cores[partition] >> i & 1)
            continue;
        for (int earlier = 0; earlier < count; earlier++)
            spread[count + earlier] = spread[earlier] | 1 << i;
        count *= 2;
    }
}

/* One determinant of a mixture of the components. */
typedef struct {
    uint8_t minor[KINDS]; /* its axes: x, y, z for one nucleon; xy, xz, yz for two; else 0 */
    double re, im;
} shell_term;

enum { MOST_SHELL_TERMS = 400 }; /* the determinants of 3 protons and 3 neutrons */

typedef struct {
    int census_start[CENSUSES + 1];
    shell_term term[MOST_SHELL_TERMS];
} shell_mixture;

void shell_model_mix(const shell_model *self, const double *weights, shell_mixture *mixture);

#endif
