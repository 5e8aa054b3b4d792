/* A trial function's radial parts, from its parameters. wave_function.h evaluates it. */
#ifndef GFMC_TRIAL_FUNCTION_H
#define GFMC_TRIAL_FUNCTION_H

#include "gfmc/basis/shell_model.h"
#include "gfmc/forces/radial_table.h"
#include "gfmc/trial/parameters.h"

enum {
    TRIAL_ISOSPIN_0 = 0, /* three columns each: singlet, transverse, axial */
    TRIAL_ISOSPIN_1 = 3,
    TRIAL_QUENCH_DECAY = 6,
    TRIAL_TRIANGLE_DECAY,
    TRIAL_CONTACT,
    TRIAL_YUKAWA,
    TRIAL_TENSOR,
    TRIAL_REPULSION,
    TRIAL_LOG_SP, /* ln(f_sp / f_ss) */
    TRIAL_LOG_PP,
    TRIAL_COLUMNS = 16
};

/* The central part of the singlet and triplet S waves together, from a row of the table. */
#define S_WAVE_MEAN(row)                                                                           \
    ((row)[TRIAL_ISOSPIN_1] / 2 + (row)[TRIAL_ISOSPIN_0 + 1] * (1.0 / 3) +                         \
     (row)[TRIAL_ISOSPIN_0 + 2] * (1.0 / 6))

typedef struct {
    trial_parameters parameters;
    bool has_urbana, is_folded;
    radial_table table;
    radial_table orbital; /* one column: the p wave over r */
    shell_mixture mixture;
} trial_function;

/* False if a radial equation has no solution, the mixture is empty or the call fails. `self` starts
 * as zeros, and is to be destroyed either way. */
bool trial_function_create(adlb_context *context, trial_function *self, const nucleus *species,
                           const force *hamiltonian, const shell_model *shell,
                           const trial_parameters *parameters);
void trial_function_destroy(trial_function *self);

#endif
