/* The measured charge distributions of 4He and 12C. Both functions are NaN for any other state. */
#ifndef GFMC_ELECTRON_SCATTERING_H
#define GFMC_ELECTRON_SCATTERING_H

#include "gfmc/basis/nucleus.h"
#include "simd/instruction_set.h"

#define scattering_density KERNEL(scattering_density)
#define scattering_form_factor KERNEL(scattering_form_factor)

/* In e / fm^3. */
double scattering_density(const nucleus *species, double r_fm);

/* 1 at q = 0. */
double scattering_form_factor(const nucleus *species, double q_per_fm);

#endif
