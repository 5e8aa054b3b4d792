/* What the local chiral forces share: the exchange of one and two pions, and the form of the
 * three-nucleon force. Masses and momenta are in 1 / fm here. */
#ifndef GFMC_CHIRAL_H
#define GFMC_CHIRAL_H

#include "gfmc/forces/force.h"

typedef struct {
    double hbar_c_mev_fm;
    double mass, neutral_mass, charged_mass, decay_constant;
    double one_pion_coupling, axial_coupling;
    double c1_fm, c3_fm, c4_fm;
} pion_constants;

/* The 50-point Gauss-Legendre rule, on the interval from 0 to 1. */
enum { QUADRATURE_POINTS = 50 };
typedef struct {
    double place, weight;
} quadrature_point;
quadrature_point quadrature_at(int index);

/* The strength with which two pions of total mass mu are exchanged, in units of 1 / (pi^3 (2f)^4).
 * Indices are for 1 and tau.tau. The tensor force follows from the spin force. */
typedef struct {
    double central[2], spin[2];
} two_pion_spectrum;

/* With nucleons alone between the pions; q^2 = mu^2 - 4 m^2. */
two_pion_spectrum nucleon_spectrum(const pion_constants *pion, double q);

/* Each adds its operators times `weight`, which holds the regulator, and for two pions d mu. */
void add_one_pion(const pion_constants *pion, double weight, double r_fm,
                  double v_mev[OPERATOR_COUNT]);
void add_two_pions(const pion_constants *pion, const two_pion_spectrum *spectrum, double mu,
                   double weight, double r_fm, double v_mev[OPERATOR_COUNT]);

/* A three-nucleon force's `details`. */
typedef struct {
    const pion_constants *pion;
    double breakdown_mev;
    double (*regulator)(const void *range, double r_fm);
    double (*contact_per_fm3)(const void *range, double r_fm);
    const void *range;
    bool keeps_pion_contact; /* the delta function in the spin force of one pion */
} chiral_triple;

/* Its constants. c1, c3 and c4 are in 1 / GeV; the rest have no unit. */
#define CHIRAL_CONSTANTS(c1, c3, c4, cD, cE)                                                       \
    {                                                                                              \
        {"c1", c1}, {"c3", c3}, {"c4", c4}, {"cD", cD}, {"cE", cE}, {"cE1", 0},                    \
    }

triple_strengths chiral_strengths(const triple_force *self);
void chiral_shapes(const triple_force *self, double r_fm, double *shapes);

#endif
