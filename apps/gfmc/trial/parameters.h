/* The numbers that shape a trial function. */
#ifndef GFMC_PARAMETERS_H
#define GFMC_PARAMETERS_H

#include "gfmc/basis/p_shell.h"
#include "gfmc/forces/force.h"

/* Each pair channel has these, in this order. */
enum { SEPARATION, WELL_RADIUS, WELL_EDGE, TAIL_ONSET, CHANNEL_SCALE, CHANNEL_PARAMETERS };

/* Each spin-triplet channel has these too. */
enum { TENSOR_SCALE, TENSOR_SCREENING, TENSOR_RADIUS, TENSOR_PARAMETERS };

/* Pairs with one and with two nucleons in the p shell have these. */
enum { RELEASE_RANGE, RELEASE_POWER, RELEASE_SHARE, RELEASE_PARAMETERS };

/* Digits are the pair's spin and isospin. */
enum {
    PARAMETER_00 = 0,
    PARAMETER_01 = PARAMETER_00 + CHANNEL_PARAMETERS,
    PARAMETER_10 = PARAMETER_01 + CHANNEL_PARAMETERS,
    PARAMETER_11 = PARAMETER_10 + CHANNEL_PARAMETERS,
    PARAMETER_TENSOR_10 = PARAMETER_11 + CHANNEL_PARAMETERS,
    PARAMETER_TENSOR_11 = PARAMETER_TENSOR_10 + TENSOR_PARAMETERS,
    QUENCH_DECAY = PARAMETER_TENSOR_11 + TENSOR_PARAMETERS,
    QUENCH_CONSTANT,
    QUENCH_LINEAR,
    QUENCH_QUADRATIC,
    QUENCH_CONTACT,
    QUENCH_CONTACT_RADIUS,
    TRIANGLE_DECAY,
    TRIANGLE_CONSTANT,
    TRIANGLE_SHAPE,
    TWO_PION_STRENGTH,
    TWO_PION_SCALE,
    REPULSION_STRENGTH,
    REPULSION_SCALE,
    PROPAGATOR_REPULSION, /* not variational: added to Urbana's U in the propagator */
    OPERATOR_RANGE,
    ORBITAL_SEPARATION,
    ORBITAL_RADIUS,
    ORBITAL_EDGE,
    PARAMETER_SP,
    PARAMETER_PP = PARAMETER_SP + RELEASE_PARAMETERS,
    PARAMETER_MIX = PARAMETER_PP + RELEASE_PARAMETERS, /* the weight of each p-shell component */
    PARAMETER_COUNT = PARAMETER_MIX + MOST_COMPONENTS,
    FIRST_PARAMETER_COUNT = PARAMETER_MIX + 8 /* those that the first files had */
};

typedef struct {
    double value[PARAMETER_COUNT];
} trial_parameters;

/* When the optimiser varies a parameter. */
typedef enum {
    VARY_NEVER,
    VARY_ALWAYS,
    VARY_WITH_TENSOR,
    VARY_WITH_URBANA,
    VARY_IN_P_SHELL
} parameter_use;

typedef struct {
    const char *name;
    double start, least, most;
    double stride; /* the most that one step of the optimiser changes it by */
    parameter_use use;
} parameter_description;

extern const parameter_description parameter_descriptions[PARAMETER_COUNT];

/* In any letter case. Negative if there is no such parameter. */
int parameter_index(const char *name);

bool parameter_is_varied(int parameter, const nucleus *species, const force *hamiltonian);

bool has_urbana_correlation(const nucleus *species, const force *hamiltonian);

/* Folded into the pairs, it gives about half of its gain in VMC's energy for a third of the cost.
 */
bool has_folded_correlation(const nucleus *species, const force *hamiltonian);

/* A rough guess, from which the optimiser can start. For the deuteron it is exact. */
trial_parameters parameters_untuned(adlb_context *context, const nucleus *species,
                                    const force *hamiltonian);

#endif
