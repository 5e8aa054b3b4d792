/* The local chiral forces at N2LO: Gezerlis et al., Phys. Rev. C 90, 054323, and for three nucleons
 * Lynn et al., Phys. Rev. Lett. 116, 062501, in the form (D2, E tau). */
#include "gfmc/forces/argonne.h"
#include "gfmc/forces/chiral.h"

#include <math.h>

#define HBAR_C 197.327
#define HEAVIEST_PAIR_PER_FM (1000 / HBAR_C)
#define GAMMA_OF_THREE_QUARTERS 1.2254167024651776
#define C1_PER_GEV (-0.81)
#define C3_PER_GEV (-3.4)
#define C4_PER_GEV 3.4

static const pion_constants pion = {
    .hbar_c_mev_fm = HBAR_C,
    .mass = 138.03 / HBAR_C,
    .neutral_mass = 134.98 / HBAR_C,
    .charged_mass = 139.57 / HBAR_C,
    .decay_constant = 92.4 / HBAR_C,
    .one_pion_coupling = 1.29,
    .axial_coupling = 1.267,
    .c1_fm = C1_PER_GEV * HBAR_C / 1000,
    .c3_fm = C3_PER_GEV * HBAR_C / 1000,
    .c4_fm = C4_PER_GEV * HBAR_C / 1000,
};

typedef struct {
    double range_fm;
    double central_fm2, spin_fm2, independence_fm2, symmetry_fm2; /* CS, CT, CIB and CSB */
    double c1_fm4, c2_fm4, c3_fm4, c4_fm4, c5_fm4, c6_fm4, c7_fm4;
} fit;

// clang-format off
static const fit fit_10 = {1.0, 5.438495, 0.276718, 0.053204, 0.009759,
    -0.140842, 0.042427, -0.123378, 0.110184, -2.112533, 0.158979, -0.269935};
static const fit fit_12 = {1.2, 2.687641, 0.233817, 0.056482, 0.007710,
    -0.079513, 0.076102, -0.169261, 0.123588, -1.942800, 0.214206, -0.341926};
// clang-format on

static double regulator(const void *fitted, double r_fm)
{
    return -expm1(-pow(r_fm / ((const fit *)fitted)->range_fm, 4));
}

static double contact_per_fm3(const void *fitted, double r_fm)
{
    const double range = ((const fit *)fitted)->range_fm;
    return exp(-pow(r_fm / range, 4)) / (M_PI * GAMMA_OF_THREE_QUARTERS * pow(range, 3));
}

static void strong_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT])
{
    const fit *c = self->details;
    const double u = pow(r_fm / c->range_fm, 4), delta = HBAR_C * contact_per_fm3(c, r_fm);
    const double slope = u * delta / (r_fm * r_fm);
    const double bend = (20 - 16 * u) * slope, tensor = (8 - 16 * u) * slope / 3;
    v_mev[OP_CENTRAL] = (c->central_fm2 + c->independence_fm2 / 2) * delta + c->c1_fm4 * bend;
    v_mev[OP_CENTRAL_TAU] = c->independence_fm2 / 6 * delta + c->c2_fm4 * bend;
    v_mev[OP_SPIN] = c->spin_fm2 * delta + (c->c3_fm4 + c->c6_fm4 / 3) * bend;
    v_mev[OP_SPIN_TAU] = (c->c4_fm4 + c->c7_fm4 / 3) * bend;
    v_mev[OP_TENSOR] = c->c6_fm4 * tensor;
    v_mev[OP_TENSOR_TAU] = c->c7_fm4 * tensor;
    v_mev[OP_LS] = 2 * c->c5_fm4 * slope;
    v_mev[OP_ISOTENSOR] = c->independence_fm2 / 6 * delta;
    v_mev[OP_ISOVECTOR] = c->symmetry_fm2 / 2 * delta;

    /* The rule has not quite converged at the threshold. It is the one in the authors' routine, so
     * it belongs to the force that published Monte Carlo energies are for. */
    const double kept = regulator(c, r_fm), span = HEAVIEST_PAIR_PER_FM - 2 * pion.mass;
    add_one_pion(&pion, kept, r_fm, v_mev);
    for (int k = 0; k < QUADRATURE_POINTS; k++) {
        const quadrature_point at = quadrature_at(k);
        const double excess = span * at.place, mu = 2 * pion.mass + excess;
        const two_pion_spectrum spectrum =
            nucleon_spectrum(&pion, sqrt(excess * (mu + 2 * pion.mass)));
        add_two_pions(&pion, &spectrum, mu, kept * span * at.weight, r_fm, v_mev);
    }
}

#define N2LO_FORCE(tag, range, cD, cE)                                                             \
    static const chiral_triple form_##tag = {&pion,           700,        regulator,               \
                                             contact_per_fm3, &fit_##tag, true};                   \
    static const triple_force triple_##tag = {                                                     \
        OWN_TRIPLE_NAME,                                                                           \
        OWN_TRIPLE_HELP,                                                                           \
        chiral_strengths,                                                                          \
        chiral_shapes,                                                                             \
        &form_##tag,                                                                               \
        CHIRAL_CONSTANTS(C1_PER_GEV, C3_PER_GEV, C4_PER_GEV, cD, cE),                              \
        .needs_constraint = true};                                                                 \
    const pair_force n2lo_##tag##_force = {                                                        \
        .name = "n2lo-" range,                                                                     \
        .help = "Local chiral force at N2LO, cut off at " range " fm",                             \
        .operator_count = ARGONNE_OPERATORS,                                                       \
        .strong = strong_part,                                                                     \
        .electromagnetic = argonne_coulomb,                                                        \
        .hbar2_over_mass = NUCLEON_HBAR2_OVER_MASS,                                                \
        .own_triple = &triple_##tag,                                                               \
        .details = &fit_##tag,                                                                     \
    }

N2LO_FORCE(10, "1.0", 0, -0.63);
N2LO_FORCE(12, "1.2", 3.5, 0.09);
