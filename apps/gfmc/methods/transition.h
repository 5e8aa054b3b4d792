/* Matrix elements between two states, from a whole calculation of each. */
#ifndef GFMC_TRANSITION_H
#define GFMC_TRANSITION_H

#include "gfmc/methods/calculation.h"
#include "gfmc/trial/multipoles.h"

enum { INITIAL, FINAL, ENDS };

/* What one state's walkers have measured with the other's trial function, over their own norm. */
typedef struct {
    mc_estimate bridge, variational[MULTIPOLES], mixed[MULTIPOLES];
} partner_means;

/* NaN for what is not measured yet. It needs the session that `found` is from. */
partner_means partner_means_of(const outcome *found);

/* Reduced, and between normalised states. The mixed ones have that end alone projected. */
typedef struct {
    mc_estimate variational, mixed[ENDS], extrapolated;
} element_estimates;

element_estimates transition_element(const partner_means means[ENDS], multipole which);

/* B = element^2 / (2 J + 1), with the initial J. */
mc_estimate transition_strength(mc_estimate element, const nucleus *initial);

/* Of a photon of that energy, for an electromagnetic multipole. */
mc_estimate transition_width_ev(multipole which, mc_estimate strength, double energy_mev);

/* The comparative half-life of an allowed beta decay, from its strengths. */
mc_estimate transition_ft_seconds(mc_estimate fermi, mc_estimate gamow_teller);

#endif
