/* The charge distributions, without a walk. */
#include "gfmc/observables/observable.h"
#include "support/unit_test.h"

#include <math.h>
#include <string.h>

static const observable *row_named(const char *name)
{
    const observable *const *row = KERNEL_BEST(observables)();
    while (strcmp((*row)->name, name) != 0)
        row++;
    return *row;
}

static double spherical_bessel(double x)
{
    return x > 0 ? sin(x) / x : 1;
}

/* Of the measured density times r^power sin(qr) / qr, over all space. */
static double integral(const nucleus *species, int power, double q_per_fm)
{
    const observable *density = row_named("charge density");
    const double step_fm = 0.05;
    double sum = 0;
    for (int k = 1; k < 300; k++) {
        const double r = k * step_fm;
        sum += density->experiment(species, r) * pow(r, 2 + power) * spherical_bessel(q_per_fm * r);
    }
    return 4 * M_PI * step_fm * sum;
}

/* The radii are from Angeli and Marinova, At. Data Nucl. Data Tables 99, 69. */
static void measured_densities_have_their_charges_radii_and_form_factors(void)
{
    const observable *form_factor = row_named("charge form factor");
    const struct {
        const char *name;
        double radius_fm;
    } cases[] = {{"4He", 1.6755}, {"12C", 2.4702}};
    for (int k = 0; k < 2; k++) {
        const nucleus *species = nucleus_from_name(cases[k].name);
        ASSERT_NEAR(integral(species, 0, 0), species->protons, 1e-4);
        ASSERT_NEAR(sqrt(integral(species, 2, 0) / species->protons), cases[k].radius_fm, 0.003);
        for (int q = 0; q <= 4; q++)
            ASSERT_NEAR(form_factor->experiment(species, q),
                        integral(species, 0, q) / species->protons, 1e-9);
    }
    CU_ASSERT(isnan(form_factor->experiment(nucleus_from_name("12B"), 1)));
}

/* The Fourier-Bessel series of de Vries et al. is a separate analysis. */
static void carbon_agrees_with_another_fit(void)
{
    static const double terms[] = {1.5721e-2,  3.8732e-2,  3.6808e-2,  1.4671e-2,
                                   -4.3277e-3, -9.7752e-3, -6.8908e-3, -2.7631e-3,
                                   -6.3568e-4, 7.1809e-5,  1.8441e-4,  7.5066e-5};
    for (int point = 1; point < 12; point++) {
        const double r_fm = 0.5 * point;
        double sum = 0;
        for (int k = 0; k < 12; k++)
            sum += terms[k] * spherical_bessel((k + 1) * M_PI * r_fm / 8);
        ASSERT_NEAR(row_named("charge density")->experiment(nucleus_from_name("12C"), r_fm), sum,
                    1e-3);
    }
}

/* How many of a Gaussian cloud with this mean square radius are within r. */
static double share_within(double r_fm, double square_fm2)
{
    const double x = r_fm * sqrt(1.5 / square_fm2);
    return erf(x) - M_2_SQRTPI * x * exp(-x * x);
}

static void folded_gaussians_have_the_charge_radius(void)
{
    const nucleus *helium = nucleus_from_name("8He");
    const observable *density = row_named("charge density");
    const int shells = density->axis->points;
    const double width_fm = 2 * density->axis->at(0), squares_fm2[] = {3, 5};
    double counts[MOST_OWN_SUMS], charges[MOST_OWN_SUMS], factors[MOST_OWN_SUMS], radii[3];
    for (int k = 0; k < 2 * shells; k++) {
        const double square = squares_fm2[k / shells], inner_fm = (k % shells) * width_fm;
        counts[k] = (k < shells ? 2 : 6) *
                    (share_within(inner_fm + width_fm, square) - share_within(inner_fm, square));
    }
    density->average(helium, counts, charges);
    row_named("charge form factor")->average(helium, counts, factors);
    row_named("radii")->average(helium, (double[]){2 * 3, 6 * 5}, radii);

    double charge = 0, second_moment = 0;
    for (int k = 0; k < shells; k++) {
        const double r = density->axis->at(k);
        charge += 4 * M_PI * r * r * width_fm * charges[k];
        second_moment += 4 * M_PI * pow(r, 4) * width_fm * charges[k];
    }
    const double expected_fm2 = 3 + 0.7071 - 3 * 0.1155 + 0.0332, q = 0.05;
    ASSERT_NEAR(radii[2], expected_fm2, 1e-4);
    ASSERT_NEAR(charge, 2, 1e-5);
    ASSERT_NEAR(second_moment / 2, expected_fm2, 4e-4);
    ASSERT_NEAR(6 * (1 - factors[1]) / (q * q), expected_fm2, 3e-3);
}

int main(void)
{
    return RUN_TESTS(TEST(measured_densities_have_their_charges_radii_and_form_factors),
                     TEST(carbon_agrees_with_another_fit),
                     TEST(folded_gaussians_have_the_charge_radius));
}
