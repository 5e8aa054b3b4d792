#include "gfmc/trial/multipoles.h"

#include "base/memory.h"

#include <complex.h>
#include <math.h>

#define NEGLIGIBLE 1e-12
enum { ANGLE_STEPS = 6 }; /* in a right angle */

const multipole_description multipoles[MULTIPOLES] = {
    [MULTIPOLE_E2] = {"e2", "E2", "e fm^2", "e^2 fm^4", 2, false},
    [MULTIPOLE_M1] = {"m1", "M1", "mu_N", "mu_N^2", 1, false},
    [MULTIPOLE_FERMI] = {"fermi", "F", "", "", 0, true},
    [MULTIPOLE_GT] = {"gamow_teller", "GT", "", "", 1, true},
};

static bool is_triangle(int twice_a, int twice_b, int twice_c)
{
    return abs(twice_a - twice_b) <= twice_c && twice_c <= twice_a + twice_b;
}

bool multipole_connects(multipole which, const nucleus *one, const nucleus *other)
{
    const int isospin_change = abs(one->twice_t - other->twice_t) / 2;
    return one->nucleons == other->nucleons &&
           abs(one->protons - other->protons) == multipoles[which].is_weak &&
           is_triangle(one->twice_j, other->twice_j, 2 * multipoles[which].rank) &&
           isospin_change <= (which == MULTIPOLE_FERMI ? 0 : 1);
}

/* From here on, angular momenta and their projections are all doubled. */
static double factorial(int twice)
{
    double product = 1;
    for (int k = 2; 2 * k <= twice; k++)
        product *= k;
    return product;
}

static double sign_of_power(int twice)
{
    return twice / 2 % 2 ? -1 : 1;
}

/* <j1 m1 j2 m2|j m1 + m2>, by Racah's sum. */
static double clebsch_gordan(int j1, int m1, int j2, int m2, int j)
{
    const int m = m1 + m2;
    double sum = 0;
    for (int k = 0; k <= j1 + j2 - j && k <= j1 - m1 && k <= j2 + m2; k += 2)
        if (j - j2 + m1 + k >= 0 && j - j1 - m2 + k >= 0)
            sum += sign_of_power(k) / (factorial(k) * factorial(j1 + j2 - j - k) *
                                       factorial(j1 - m1 - k) * factorial(j2 + m2 - k) *
                                       factorial(j - j2 + m1 + k) * factorial(j - j1 - m2 + k));
    return sum *
           sqrt((j + 1) * factorial(j + j1 - j2) * factorial(j - j1 + j2) * factorial(j1 + j2 - j) /
                factorial(j1 + j2 + j + 2) * factorial(j + m) * factorial(j - m) *
                factorial(j1 + m1) * factorial(j1 - m1) * factorial(j2 + m2) * factorial(j2 - m2));
}

/* <j to|exp(-i angle J_y)|j from>. */
static double wigner_d(int j, int to, int from, double angle)
{
    double sum = 0;
    for (int k = from > to ? from - to : 0; k <= j + from && k <= j - to; k += 2) {
        const int sines = (to - from) / 2 + k;
        sum += sign_of_power(to - from + k) * pow(cos(angle / 2), j - sines) *
               pow(sin(angle / 2), sines) /
               (factorial(j + from - k) * factorial(k) * factorial(to - from + k) *
                factorial(j - to - k));
    }
    return sum *
           sqrt(factorial(j + to) * factorial(j - to) * factorial(j + from) * factorial(j - from));
}

static int projection_of(const problem *state)
{
    return state->space->time_reversed ? 0 : state->species.twice_j;
}

/* The matrix element over the reduced one, by the Wigner-Eckart theorem. */
static double complex geometric_factor(const problem *bra, const problem *ket, int rank,
                                       double turn, double polar, double azimuth)
{
    const int j = bra->species.twice_j, ket_m = projection_of(ket);
    double complex sum = 0;
    for (int mu = -2 * rank; mu <= 2 * rank; mu += 2)
        if (abs(ket_m + mu) <= j)
            sum += wigner_d(j, ket_m + mu, projection_of(bra), turn) *
                   wigner_d(2 * rank, mu, 0, polar) * cexp(-I * (mu * azimuth / 2)) *
                   clebsch_gordan(ket->species.twice_j, ket_m, 2 * rank, mu, j);
    return sum / sqrt(j + 1) * (bra->shell->times_i ? -I : 1) * (ket->shell->times_i ? I : 1);
}

/* `scale` multiplies the reduced element. */
static multipole_frame choose_frame(const problem *bra, const problem *ket, int rank, double scale)
{
    const double step = M_PI_2 / ANGLE_STEPS;
    multipole_frame best = {0};
    double largest = 0;
    for (int turn = 0; turn <= 2 * ANGLE_STEPS; turn++)
        for (int polar = 0; polar <= ANGLE_STEPS; polar++)
            for (int azimuth = 0; azimuth <= 2 * ANGLE_STEPS; azimuth++) {
                const double theta = polar * step, phi = azimuth * step;
                const double complex found =
                    geometric_factor(bra, ket, rank, turn * step, theta, phi);
                /* Rounding must not decide between frames that are equally good. */
                if (cabs(found) < largest + 1e-6)
                    continue;
                largest = cabs(found);
                const double complex factor = found * (scale / (largest * largest));
                best = (multipole_frame){true,
                                         turn * step,
                                         {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)},
                                         creal(factor),
                                         cimag(factor)};
            }
    return best;
}

/* Between the bra's charge states in which `nucleon` has that charge, and the ket's. */
static void add_charge_states(const basis *bra, const basis *ket, int nucleon, bool is_proton,
                              double *dense)
{
    const unsigned changed = bra->protons == ket->protons ? 0 : 1U << nucleon;
    for (int c = 0; c < bra->charge_states; c++) {
        const unsigned bits = bra->charge_bits[c];
        int image = 0;
        while (image < ket->charge_states && ket->charge_bits[image] != (bits ^ changed))
            image++;
        if ((bits >> nucleon & 1) != is_proton || image == ket->charge_states)
            continue;
        for (int from = 0; from < bra->isospin_states; from++) {
            const double left = bra->expansion[from * bra->charge_states + c];
            for (int to = 0; left != 0 && to < ket->isospin_states; to++)
                dense[from * ket->isospin_states + to] +=
                    left * ket->expansion[to * ket->charge_states + image];
        }
    }
}

static isospin_map map_isospins(adlb_context *context, const basis *bra, const basis *ket,
                                int nucleon, bool is_proton)
{
    const int width = ket->isospin_states, size = bra->isospin_states * width;
    SCOPED double *dense = memory_allocate(context, (size_t)size, sizeof *dense);
    if (!dense)
        return (isospin_map){0};
    add_charge_states(bra, ket, nucleon, is_proton, dense);
    size_t count = 0;
    for (int k = 0; k < size; k++)
        count += fabs(dense[k]) > NEGLIGIBLE;
    isospin_map map = {0, count ? memory_allocate(context, count, sizeof *map.entries) : NULL};
    for (int k = 0; map.entries && k < size; k++)
        if (fabs(dense[k]) > NEGLIGIBLE)
            map.entries[map.count++] = (isospin_entry){k / width, k % width, dense[k]};
    return map;
}

bool multipole_plan_create(adlb_context *context, multipole_plan *self, const problem *bra,
                           const problem *ket, bool bra_is_final)
{
    const double exchange =
        bra_is_final ? 1 : sign_of_power(bra->species.twice_j - ket->species.twice_j);
    *self = (multipole_plan){0};
    for (multipole k = 0; k < MULTIPOLES; k++)
        if (multipole_connects(k, &bra->species, &ket->species))
            self->frames[k] = choose_frame(bra, ket, multipoles[k].rank, exchange);
    for (int i = 0; i < bra->species.nucleons && context_goes_on(context); i++)
        for (int is_proton = 0; is_proton < 2; is_proton++)
            self->maps[i][is_proton] = map_isospins(context, bra->space, ket->space, i, is_proton);
    return context_ok(context);
}

void multipole_plan_destroy(multipole_plan *self)
{
    for (int i = 0; i < MOST_NUCLEONS; i++)
        for (int is_proton = 0; is_proton < 2; is_proton++)
            free(self->maps[i][is_proton].entries);
}
