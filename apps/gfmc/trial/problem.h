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

/* In each pair_channel, the potential of a pair is a sum of these. The first three are
 * projectors: on the spin singlet, and on the triplet with projection +-1 and 0 along the axis.
 * A table has r times their factors, so that 1 / r is smooth too, by structure and then channel. */
enum {
    ON_SINGLET,
    ON_TRANSVERSE,
    ON_AXIAL,
    ON_SPIN_ORBIT,
    ON_L2_SINGLET,
    ON_L2_TRIPLET,
    ON_SPIN_ORBIT_SQUARED,
    PAIR_STRUCTURES,
    LINEAR_STRUCTURES = ON_L2_SINGLET,
    LINEAR_COLUMNS = PAIR_CHANNELS * LINEAR_STRUCTURES,
    POTENTIAL_COLUMNS = 2 * LINEAR_COLUMNS /* with some to spare, to fill the vectors */
};

/* The parts of the potential that are at most linear in L. */
enum {
    TABLE_STRONG,
    TABLE_CHARGE_DEPENDENT,
    TABLE_ELECTROMAGNETIC,
    TABLE_PERTURBATION, /* H - H', but for what the sampled pairs give */
    TABLE_REPROJECTION, /* what the propagated force has in place of the quadratic terms */
    LINEAR_TABLES
};

/* The energy is in pieces: the nucleons', the sampled pairs' and the three-nucleon force. */
enum { MOST_SAMPLED_PAIRS = 15, MOST_PIECES = MOST_NUCLEONS + MOST_SAMPLED_PAIRS + 1 };
#define LEAST_QUADRATIC_STRENGTH 1e-9

/* Columns of the propagator. Two in a row are isospin 0 and 1. */
enum {
    STEP_DAMPING = 0, /* exp(-dt v / 2): singlet, transverse and axial, for each isospin */
    STEP_SPIN_ORBIT = 6,
    STEP_COLUMNS = 8
};

typedef struct {
    nucleus species;
    force hamiltonian;
    basis *space;
    shell_model *shell;
    trial_function trial;
    double channel_share[PAIR_CHANNELS]; /* of the nucleus's pairs of that isospin */
    radial_table linear, shapes;

    /* Where the force has quadratic terms: its difference from the propagated one, and one column
     * from 0 to 1 that says how much a pair matters to that. */
    int sampled_pairs;
    radial_table quadratic, quadratic_strength;

    radial_table step; /* empty until problem_set_time_step */
    double time_step_per_mev;
} problem;

/* Fails, with NULL, if there is no such trial function. Without `good_isospin` every
 * charge state and both halves of the spins are kept. */
problem *problem_create(adlb_context *context, const nucleus *species, const force *hamiltonian,
                        const trial_parameters *parameters, bool good_isospin);
void problem_destroy(problem *self);

static inline int problem_pieces(const problem *self)
{
    return self->species.nucleons + self->sampled_pairs + 1;
}

bool problem_set_time_step(adlb_context *context, problem *self, double time_step_per_mev);

/* What the propagator adds to the strength of the three-nucleon repulsion. */
double problem_added_repulsion_mev(const problem *self);

#endif
