#include "gfmc/methods/transition.h"

#include "gfmc/forces/argonne.h"
#include "gfmc/walk/partner.h"

#include <math.h>

#define CHARGE_SQUARED_MEV_FM 1.439964

/* Twice the Ft of the superallowed decays (Hardy and Towner, Phys. Rev. C 102, 045501), and the
 * free nucleon's axial coupling (Particle Data Group, 2022). */
#define FT_SECONDS 6144.5
#define AXIAL_COUPLING 1.2754

static mc_estimate mean_of(const mc_result *sums, int sum)
{
    return sums ? mc_result_ratio(sums, (size_t)sum, MC_NORM) : (mc_estimate){NAN, NAN, false};
}

partner_means partner_means_of(const outcome *found)
{
    partner_means self = {.bridge = mean_of(found->variational_sums, SUM_BRIDGE)};
    for (int k = 0; k < MULTIPOLES; k++) {
        self.variational[k] = mean_of(found->variational_sums, SUM_ELEMENTS + k);
        self.mixed[k] = mean_of(found->mixed_sums, SUM_ELEMENTS + k);
    }
    return self;
}

static mc_estimate scaled(double factor, mc_estimate a)
{
    return (mc_estimate){factor * a.value, fabs(factor) * a.error, a.reliable};
}

static mc_estimate sum_of(mc_estimate a, mc_estimate b)
{
    return (mc_estimate){a.value + b.value, hypot(a.error, b.error), a.reliable && b.reliable};
}

/* The sum of a mean over the initial state's norm and one over the final state's, with both put
 * over the root of the product of the norms. Where the two agree, the error of the norms' ratio
 * cancels; so its correlation with them is of no account. */
static mc_estimate normalised(const partner_means means[ENDS], mc_estimate initial,
                              mc_estimate final)
{
    const mc_estimate from = means[INITIAL].bridge, to = means[FINAL].bridge;
    const double ratio = sqrt(to.value / from.value);
    const double uncertainty = hypot(from.error / from.value, to.error / to.value) / 2;
    const mc_estimate one = scaled(ratio, initial), other = scaled(1 / ratio, final);
    return sum_of(sum_of(one, other),
                  (mc_estimate){0, uncertainty * fabs(one.value - other.value), true});
}

/* The extrapolation is that of Pervin, Pieper and Wiringa, Phys. Rev. C 76, 064319. */
element_estimates transition_element(const partner_means means[ENDS], multipole which)
{
    const mc_estimate zero = {0, 0, true};
    mc_estimate half[ENDS], mixed[ENDS], beyond[ENDS];
    for (int end = 0; end < ENDS; end++) {
        half[end] = scaled(0.5, means[end].variational[which]);
        mixed[end] = means[end].mixed[which];
        beyond[end] = sum_of(mixed[end], scaled(-1, half[end]));
    }
    return (element_estimates){
        normalised(means, half[INITIAL], half[FINAL]),
        {normalised(means, mixed[INITIAL], zero), normalised(means, zero, mixed[FINAL])},
        normalised(means, beyond[INITIAL], beyond[FINAL])};
}

/* The error's second term matters where the element is compatible with zero. */
mc_estimate transition_strength(mc_estimate element, const nucleus *initial)
{
    const double error = element.error * hypot(2 * element.value, M_SQRT2 * element.error);
    return scaled(1.0 / (initial->twice_j + 1),
                  (mc_estimate){element.value * element.value, error, element.reliable});
}

/* 8 pi (L + 1) k^(2 L + 1) B / (L (2 L + 1)!!^2). */
mc_estimate transition_width_ev(multipole which, mc_estimate strength, double energy_mev)
{
    const double k_per_fm = energy_mev / HBAR_C_MEV_FM;
    const double magneton_fm = HBAR_C_MEV_FM / (2 * PROTON_MASS_MEV);
    const double per_fm = which == MULTIPOLE_E2
                              ? 4 * M_PI / 75 * pow(k_per_fm, 5)
                              : 16 * M_PI / 9 * pow(k_per_fm, 3) * magneton_fm * magneton_fm;
    return scaled(1e6 * CHARGE_SQUARED_MEV_FM * per_fm, strength);
}

mc_estimate transition_ft_seconds(mc_estimate fermi, mc_estimate gamow_teller)
{
    const mc_estimate total = sum_of(fermi, scaled(AXIAL_COUPLING * AXIAL_COUPLING, gamow_teller));
    return scaled(FT_SECONDS / (total.value * total.value), total);
}
