/* The charge form factor and density: the point densities folded with the nucleons' own charges.
 * Both come from the counts in shells, so they cost a walk nothing. */
#include "gfmc/observables/electron_scattering.h"
#include "gfmc/observables/nucleon_charge.h"
#include "gfmc/observables/shells.h"

/* The density is the transform of the form factor up to 12 / fm, where nothing is left of it. */
enum { TRANSFERS = 101, FOLDED_TRANSFERS = 60 };
#define TRANSFER_STEP_PER_FM 0.05
#define FOLDING_STEP_PER_FM 0.2

extern const observable KERNEL(one_body_density_observable);

/* The sum of weights[k] sin(x) / x at x = (k + 1/2) step, with the sines by recurrence. */
static double bessel_sum(const double *weights, int count, double step)
{
    const double twice_cosine = 2 * cos(step);
    double sum = 0, sine = step > 0 ? sin(step / 2) / step : 0.5, before = -sine;
    for (int k = 0; k < count; k++) {
        const double next = twice_cosine * sine - before;
        sum += weights[k] * sine / (k + 0.5);
        before = sine;
        sine = next;
    }
    return sum;
}

/* A count is a mean over its shell. Taking off a 24th of the second difference leaves the value at
 * the middle, without which the form factor would be 0.7% low at 4 / fm. */
static double sharpened(const double *counts, int shell)
{
    const double inner = counts[shell > 0 ? shell - 1 : shell];
    const double outer = counts[shell + 1 < SHELLS ? shell + 1 : shell];
    return counts[shell] - (inner - 2 * counts[shell] + outer) / 24;
}

/* The transform of the charge density, in e. The neutrons' counts follow the protons'. */
static double charge_at(const double *counts, double q_per_fm)
{
    const nucleon_charges each = nucleon_charges_at(q_per_fm);
    double charges[SHELLS];
    for (int shell = 0; shell < SHELLS; shell++)
        charges[shell] = each.proton * sharpened(counts, shell) +
                         each.neutron * sharpened(counts + SHELLS, shell);
    return bessel_sum(charges, SHELLS, q_per_fm * SHELL_WIDTH_FM);
}

static double transfer_per_fm(int point)
{
    return point * TRANSFER_STEP_PER_FM;
}

static double reach_per_fm(const nucleus *species)
{
    return species->nucleons <= 4 ? 5 : 4;
}

static void form_factor(const nucleus *species, const double *counts, double *means)
{
    for (int point = 0; point < TRANSFERS; point++)
        means[point] = charge_at(counts, transfer_per_fm(point)) / species->protons;
}

static void density(const nucleus *species, const double *counts, double *means)
{
    (void)species;
    double weights[FOLDED_TRANSFERS];
    for (int k = 0; k < FOLDED_TRANSFERS; k++) {
        const double q = (k + 0.5) * FOLDING_STEP_PER_FM;
        weights[k] = q * q * FOLDING_STEP_PER_FM / (2 * M_PI * M_PI) * charge_at(counts, q);
    }
    for (int shell = 0; shell < SHELLS; shell++)
        means[shell] =
            bessel_sum(weights, FOLDED_TRANSFERS, FOLDING_STEP_PER_FM * shell_axis.at(shell));
}

static const curve_axis transfer_axis = {
    "form_factor", "q", "1/fm", TRANSFERS, transfer_per_fm, .plotted_reach = reach_per_fm};

const observable KERNEL(charge_density_observable) = {
    .name = "charge density",
    .help = "The point densities, folded with the nucleons' charge distributions",
    .units = "e/fm^3",
    .parts = {{.name = "charge"}},
    .axis = &shell_axis,
    .x_label = "*r* (fm)",
    .y_label = "charge density (*e* fm^{-3})",
    .experiment = scattering_density,
    .source = &KERNEL(one_body_density_observable),
    .average = density,
};

const observable KERNEL(charge_form_factor_observable) = {
    .name = "charge form factor",
    .help = "The charge density's Fourier transform, over Z",
    .units = "1",
    .parts = {{.name = "charge"}},
    .axis = &transfer_axis,
    .x_label = "*q* (fm^{-1})",
    .y_label = "charge form factor |*F*|",
    .least_plotted = 1e-5,
    .experiment = scattering_form_factor,
    .source = &KERNEL(one_body_density_observable),
    .average = form_factor,
};
