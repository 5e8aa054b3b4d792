/* How a nucleon's charge looks to an electron of momentum transfer q. */
#ifndef GFMC_NUCLEON_CHARGE_H
#define GFMC_NUCLEON_CHARGE_H

#include <math.h>

/* Mean square charge radii, from the Particle Data Group. */
#define PROTON_SQUARE_FM2 (0.8409 * 0.8409)
#define NEUTRON_SQUARE_FM2 (-0.1155)

/* (hbar / 2 M c)^2, so that the usual tau is this times q^2. */
#define RECOIL_FM2 (197.327 * 197.327 / (4 * 938.272 * 938.272))

typedef struct {
    double proton, neutron;
} nucleon_charges;

/* Electric form factors with those radii: a dipole, and Galster's form with the 3.30 of Kelly,
 * Phys. Rev. C 70, 068202. Both are divided by sqrt(1 + tau), which is the Darwin-Foldy term. */
static inline nucleon_charges nucleon_charges_at(double q_per_fm)
{
    const double square = q_per_fm * q_per_fm, tau = RECOIL_FM2 * square;
    const double root = 1 + PROTON_SQUARE_FM2 * square / 12;
    const double proton = 1 / (root * root * sqrt(1 + tau));
    return (nucleon_charges){proton, -NEUTRON_SQUARE_FM2 * square / 6 / (1 + 3.30 * tau) * proton};
}

#endif
