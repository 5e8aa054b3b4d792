/* The radial functions of Argonne v18 (Wiringa, Stoks and Schiavilla, Phys. Rev. C 51, 38), of its
 * reprojections, and of Urbana IX. Energies are in MeV and lengths in fm throughout adlb-gfmc. */
#ifndef GFMC_ARGONNE_H
#define GFMC_ARGONNE_H

#include "gfmc/forces/force.h"

/* These constants belong to the fit, and must not be updated to newer values. */
#define HBAR_C_MEV_FM 197.327053
#define PROTON_MASS_MEV 938.27231
#define NEUTRON_MASS_MEV 939.56563
#define PROTON_MOMENT 2.7928474
#define NEUTRON_MOMENT (-1.9130427)
#define NUCLEON_HBAR2_OVER_MASS                                                                    \
    (HBAR_C_MEV_FM * HBAR_C_MEV_FM * (1 / PROTON_MASS_MEV + 1 / NEUTRON_MASS_MEV) / 2)
#define NUCLEON_MASS_SPLITTING                                                                     \
    (-HBAR_C_MEV_FM * HBAR_C_MEV_FM * (1 / PROTON_MASS_MEV - 1 / NEUTRON_MASS_MEV) / 4)

#define URBANA_TWO_PION_MEV (-0.0293)
#define URBANA_REPULSION_MEV 0.0048

/* Both need r_fm > 0. The second sets the Coulomb force of two protons alone. */
void argonne_electromagnetic(double r_fm, double v_mev[EM_TERM_COUNT]);
void argonne_coulomb(double r_fm, double v_mev[EM_TERM_COUNT]);

/* The cut-off Yukawa and tensor shapes at the mean pion mass, which Urbana IX is built from. */
double argonne_yukawa_shape(double r_fm);
double argonne_tensor_shape(double r_fm);

#endif
