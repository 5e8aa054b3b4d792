/* What a force is, and its pair potential in each spin and isospin channel. catalogue.c lists them.
 */
#ifndef GFMC_FORCE_H
#define GFMC_FORCE_H

#include <stdbool.h>

/* The operators, in the order of Argonne v18. Each TAU is the one before it times tau.tau. */
enum {
    OP_CENTRAL,
    OP_CENTRAL_TAU,
    OP_SPIN,
    OP_SPIN_TAU,
    OP_TENSOR,
    OP_TENSOR_TAU,
    OP_LS,
    OP_LS_TAU,
    OP_L2,
    OP_L2_TAU,
    OP_L2_SPIN,
    OP_L2_SPIN_TAU,
    OP_LS2,
    OP_LS2_TAU,
    OP_ISOTENSOR,
    OP_ISOTENSOR_SPIN,
    OP_ISOTENSOR_TENSOR,
    OP_ISOVECTOR,
    ARGONNE_OPERATORS,
    OP_ISOTENSOR_LS = ARGONNE_OPERATORS, /* Norfolk's alone */
    OPERATOR_COUNT
};

/* The electromagnetic terms. Each acts only on its own kind of pair. */
enum {
    EM_COULOMB_PP,
    EM_DARWIN_FOLDY_PP,
    EM_TWO_PHOTON_PP,
    EM_VACUUM_PP,
    EM_COULOMB_NP,
    EM_SPIN_PP,
    EM_SPIN_NN,
    EM_SPIN_NP,
    EM_TENSOR_PP,
    EM_TENSOR_NN,
    EM_TENSOR_NP,
    EM_LS_PP,
    EM_LS_NN,
    EM_LS_NP,
    EM_TERM_COUNT
};

/* In MeV fm^2, as the model forces have it. */
#define MODEL_HBAR2_OVER_MASS 41.47

/* Columns of the functions of a pair's distance that a three-nucleon force is made of. The last is
 * Urbana's tensor shape in every force. */
enum { SHAPE_YUKAWA, SHAPE_TENSOR, SHAPE_S_WAVE, SHAPE_CONTACT, SHAPE_REPULSION, SHAPE_COLUMNS };

/* A three-nucleon force sums these terms over triples, and over their middle nucleon j. With the
 * shapes Y, T, Z, D and R, X = Y sigma.sigma + T S12, and t = tau.tau, each gives MeV. */
typedef struct {
    double anticommutator;  /* {X_ij, X_jk} {t_ij, t_jk} */
    double commutator;      /* [X_ij, X_jk] [t_ij, t_jk] */
    double s_wave;          /* Z_ij Z_jk (sigma_i . unit_ij) (sigma_k . unit_kj) t_ik */
    double pion_contact;    /* (D_ij + D_jk) X_ik t_ik */
    double isospin_contact; /* D_ij D_jk t_ik */
    double central_contact; /* D_ij D_jk */
    double repulsion;       /* R_ij^2 R_jk^2 */
} triple_strengths;

typedef struct {
    const char *name;
    double value;
} triple_constant;

enum { MOST_TRIPLE_CONSTANTS = 6 };

typedef struct triple_force {
    const char *name, *help; /* the name follows the pair force's */
    triple_strengths (*strengths)(const struct triple_force *self);
    void (*shapes)(const struct triple_force *self, double r_fm, double *shapes);
    const void *details;
    triple_constant constants[MOST_TRIPLE_CONSTANTS]; /* those that a user may change */
    bool needs_constraint; /* even in 4He, for it binds states that Pauli forbids */
} triple_force;

#define OWN_TRIPLE_NAME "+3n"
#define OWN_TRIPLE_HELP "Adds a chiral force's own three-nucleon force"

typedef struct pair_force {
    const char *name, *help;
    int operator_count; /* it has none after these */

    /* Each sets the terms that it has, at r_fm > 0. The second may be NULL. */
    void (*strong)(const struct pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT]);
    void (*electromagnetic)(double r_fm, double v_mev[EM_TERM_COUNT]);

    double hbar2_over_mass; /* the nucleon's, in MeV fm^2 */
    double mass_splitting;  /* c in the kinetic term c sum_i tau_z,i laplacian_i, likewise */
    bool is_infinite_at_origin;

    /* GFMC cannot propagate with L^2 or (L.S)^2. A force that has them names one that has not, and
     * the difference is a perturbation. */
    const struct pair_force *propagated;

    const triple_force *own_triple;    /* the one that was fitted with it, or NULL */
    const struct pair_force *original; /* the one that a user's table has changed, or NULL */
    const void *details;               /* for `strong` */
} pair_force;

typedef struct {
    const pair_force *pair;
    const triple_force *triple;                     /* or NULL */
    bool electromagnetic;                           /* whatever such terms the pair force has */
    triple_constant changed[MOST_TRIPLE_CONSTANTS]; /* a user's, where they have a name */
    pair_force *owned;                              /* `pair`, if that is from a table */
} force;

static inline bool force_has_tensor(const force *self)
{
    return self->pair->operator_count > OP_TENSOR;
}

static inline bool force_has_quadratic_terms(const force *self)
{
    return self->pair->propagated;
}

/* Frees what a user's own force holds. Copies of the force end with it. */
void force_release(force *self);

/* Zeros without a three-nucleon force. */
triple_strengths force_triple_strengths(const force *self);

/* The force that GFMC propagates with. */
force force_for_propagation(const force *self);

/* The strong part, as factors of the operators. Needs r_fm > 0. */
void force_operators(const pair_force *pair, double r_fm, double v_mev[OPERATOR_COUNT]);

/* Turns functions of a pair's isospin (or spin) 0 and 1 into the factors of 1 and tau.tau. */
void project_one(double zero, double one, double operators[2]);

/* Turns four functions of (S, T), indexed [S][T], into the factors of 1, tau.tau, sigma.sigma and
 * their product. */
void project_spin_isospin(double channel[2][2], double operators[4]);

/* A pair's four isospin states; all but the first have T = 1. */
typedef enum { PAIR_T0, PAIR_NP, PAIR_PP, PAIR_NN, PAIR_CHANNELS } pair_channel;

/* The potential in one of those states, in MeV. Arrays are indexed by the pair's spin. */
typedef struct {
    double central[2], l2[2], tensor, ls, ls2;
} channel_potential;

typedef enum {
    PART_CHARGE_INDEPENDENT = 1,
    PART_CHARGE_DEPENDENT = 2,
    PART_ELECTROMAGNETIC = 4,
    PART_ALL = 7
} force_parts;

/* The sum of the chosen parts. Needs r_fm > 0. */
void force_channels(const force *self, force_parts parts, double r_fm,
                    channel_potential v[PAIR_CHANNELS]);

#endif
