/* A nucleus with its Hamiltonian and trial function, tabulated for the kernels. */
#ifndef GFMC_PROBLEM_H
#define GFMC_PROBLEM_H

#include "gfmc/forces/triple_shapes.h"
#include "gfmc/trial/trial_function.h"

/* The Hamiltonian is the sum of the terms before TERM_PERTURBATION, which is its difference from
 * the Hamiltonian that GFMC propagates with. */
typedef enum {
    TERM_KINETIC,
    TERM_STATIC,
    TERM_SPIN_ORBIT,
    TERM_QUADRATIC,
    TERM_CHARGE_DEPENDENT,
    TERM_ELECTROMAGNETIC,
    TERM_TWO_PION,
    TERM_REPULSION,
    TERM_PERTURBATION,
    TERM_COUNT
} energy_term;

extern const char *const energy_term_names[TERM_COUNT];

/* In each pair_channel, the Hamiltonian of a pair is a sum of these. The first three are
 * projectors: on the spin singlet, and on the triplet with projection +-1 and 0 along the axis. */
enum {
    ON_SINGLET,
    ON_TRANSVERSE,
    ON_AXIAL,
    ON_SPIN_ORBIT,
    ON_L2_SINGLET,
    ON_L2_TRIPLET,
    ON_SPIN_ORBIT_SQUARED,
    ON_LAPLACIAN,
    PAIR_STRUCTURES,
    POTENTIAL_COLUMNS = PAIR_CHANNELS * PAIR_STRUCTURES
};

/* The parts of a pair's Hamiltonian. A table holds r times the factor of each channel's structures,
 * so that 1 / r is smooth too. */
enum {
    TABLE_STRONG,
    TABLE_CHARGE_DEPENDENT,
    TABLE_ELECTROMAGNETIC,
    TABLE_PERTURBATION,
    POTENTIAL_TABLES
};

/* Columns of the propagator. Two in a row are isospin 0 and 1. */
enum {
    STEP_DAMPING = 0, /* exp(-dt v / 2): singlet, transverse and axial, for each isospin */
    STEP_SPIN_ORBIT = 6,
    STEP_SLOPE = 8,
    STEP_COLUMNS = 16
};

typedef struct {
    nucleus species;
    force hamiltonian;
    basis *space;
    shell_model *shell;
    trial_function trial;
    double channel_share[PAIR_CHANNELS]; /* of the nucleus's pairs of that isospin */
    radial_table potential[POTENTIAL_TABLES], shapes;
    radial_table step; /* empty until problem_set_time_step */
    double time_step_per_mev;
} problem;

/* Fails, with NULL, if there is no such trial function. Without `good_isospin` every
 * charge state and both halves of the spins are kept. */
problem *problem_create(adlb_context *context, const nucleus *species, const force *hamiltonian,
                        const trial_parameters *parameters, bool good_isospin);
void problem_destroy(problem *self);

bool problem_set_time_step(adlb_context *context, problem *self, double time_step_per_mev);

/* What the propagator adds to the strength of the three-nucleon repulsion. */
double problem_added_repulsion_mev(const problem *self);

#endif
