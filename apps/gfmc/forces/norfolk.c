/* Norfolk's chiral force Ia, which has the Delta between its pions: Piarulli et al., Phys. Rev. C
 * 91, 024003 and 94, 054007, and for three nucleons Phys. Rev. Lett. 120, 052503. */
#include "gfmc/forces/argonne.h"
#include "gfmc/forces/chiral.h"
#include "gfmc/forces/reprojection.h"

#include <math.h>
#include <stddef.h>

#define HBAR_C 197.32697
#define SHORT_RANGE_FM 0.8
#define LONG_RANGE_FM 1.2
#define DELTA_EXCESS_GEV 0.2931
#define DELTA_COUPLING 2.73650324
#define C1_PER_GEV (-0.57)
#define C2_PER_GEV (-0.25)
#define C3_PER_GEV (-0.79)
#define C4_PER_GEV 1.33
#define B3_B8_PER_GEV 1.40
#define FM(per_gev) ((per_gev)*HBAR_C / 1000)

/* Where the Delta is static it only shifts c3 and c4. */
#define STATIC_DELTA_PER_GEV (DELTA_COUPLING * DELTA_COUPLING / (18 * DELTA_EXCESS_GEV))
#define WHOLE_C3_PER_GEV (C3_PER_GEV - 2 * STATIC_DELTA_PER_GEV)
#define WHOLE_C4_PER_GEV (C4_PER_GEV + STATIC_DELTA_PER_GEV)

static const pion_constants pion = {
    .hbar_c_mev_fm = HBAR_C,
    .mass = (134.9766 + 2 * 139.5702) / (3 * HBAR_C),
    .neutral_mass = 134.9766 / HBAR_C,
    .charged_mass = 139.5702 / HBAR_C,
    .decay_constant = 92.4 / HBAR_C,
    .one_pion_coupling = 1.29,
    .axial_coupling = 1.29,
    .c1_fm = FM(C1_PER_GEV),
    .c3_fm = FM(WHOLE_C3_PER_GEV),
    .c4_fm = FM(WHOLE_C4_PER_GEV),
};

static double regulator(const void *unused, double r_fm)
{
    (void)unused;
    const double x = r_fm / LONG_RANGE_FM;
    return 1 / (1 + exp(2 - 2 * x) / pow(x, 6));
}

static double contact_per_fm3(const void *unused, double r_fm)
{
    (void)unused;
    return exp(-pow(r_fm / SHORT_RANGE_FM, 2)) / pow(sqrt(M_PI) * SHORT_RANGE_FM, 3);
}

/* The rest of the loops with one or two Deltas (Krebs, Epelbaum and Meissner, Eur. Phys. J. A 32,
 * 127). `next` is the subleading vertex that takes the place of one Delta coupling. */
static void add_deltas(double q, two_pion_spectrum *sum)
{
    const double delta = 1000 * DELTA_EXCESS_GEV / HBAR_C, d2 = delta * delta;
    const double q2 = q * q, m2 = pion.mass * pion.mass, g2 = pow(pion.axial_coupling, 2);
    const double h = DELTA_COUPLING, h3 = h * h * h, next = FM(B3_B8_PER_GEV) * delta;
    const double angle = atan(q / (2 * delta)) / delta;
    const double cut = q2 + 2 * m2, shifted = cut + 2 * d2, pole = q2 + 4 * d2;
    const double box_polynomial = 11 * q2 + 24 * m2 + 12 * d2;

    const double triangle = q * (5 * q2 + 12 * m2 + 12 * d2) - 12 * d2 * angle * shifted;
    const double scalar_triangle =
        6 * (angle * shifted - q) * (4 * m2 * FM(C1_PER_GEV) + cut * FM(C3_PER_GEV)) +
        FM(C2_PER_GEV) * triangle;
    const double single_box = 6 * angle * shifted * shifted - q * box_polynomial;
    const double double_box = q * (6 * shifted * shifted / pole + box_polynomial) -
                              3 * angle * shifted * (shifted + 8 * d2);
    const double scalar_box =
        q * (4 * d2 + 2 * shifted * shifted / pole) + angle * shifted * (shifted - 8 * d2);
    const double single_spin = 2 * q - angle * pole, double_spin = angle * (q2 + 12 * d2) - 6 * q;

    sum->central[0] += h * h * delta * scalar_triangle / 18 -
                       h3 * (h * scalar_box / 108 + 2 * next * double_box / 81);
    sum->central[1] -= h * (h + 4 * next) * (triangle + g2 * single_box) / 216 +
                       h3 * ((h + 8 * next) * double_box + 12 * h * d2 * q) / 1944;
    sum->spin[0] -=
        h * (h + 4 * next) * g2 * single_spin / 72 + h3 * (h + 8 * next) * double_spin / 1296;
    sum->spin[1] -= h * h * FM(C4_PER_GEV) * delta * single_spin / 108 +
                    h3 * (h * (angle * (4 * d2 - q2) - 2 * q) + 8 * next * double_spin) / 7776;
}

/* With mu = 2 m cosh u the threshold is smooth. The integral ends where exp(-mu r) has died out. */
static void add_pions(double r_fm, double v_mev[OPERATOR_COUNT])
{
    const double kept = regulator(NULL, r_fm), threshold = 2 * pion.mass;
    const double span = acosh(1 + 45 / (threshold * r_fm));
    const double start = fmax(span - 12, 0); /* at a tiny r, light pairs count for nothing */
    add_one_pion(&pion, kept, r_fm, v_mev);
    for (int k = 0; k < QUADRATURE_POINTS; k++) {
        const quadrature_point at = quadrature_at(k);
        const double q = threshold * sinh(start + (span - start) * at.place);
        two_pion_spectrum spectrum = nucleon_spectrum(&pion, q);
        add_deltas(q, &spectrum);
        add_two_pions(&pion, &spectrum, sqrt(q * q + threshold * threshold),
                      kept * q * (span - start) * at.weight, r_fm, v_mev);
    }
}

/* A contact term of order n in the momenta is n derivatives of the Gaussian, times a constant in
 * fm^(n + 2). */
static void set_contacts(double r_fm, double v_mev[OPERATOR_COUNT])
{
    const double k = 1 / (SHORT_RANGE_FM * SHORT_RANGE_FM), z = k * r_fm * r_fm;
    const double central_0 = HBAR_C * contact_per_fm3(NULL, r_fm);
    const double second = k * central_0, fourth = k * second;
    const double central_2 = (6 - 4 * z) * second, central_4 = (60 - 80 * z + 16 * z * z) * fourth;
    const double tensor_2 = -4 * z * second, tensor_4 = 4 * z * (4 * z - 14) * fourth;
    const double ls_2 = 2 * second, ls_4 = (20 - 8 * z) * fourth, quadratic_4 = -4 * fourth;

    double central[2][2] = {
        {4.29467518 * central_0 + 0.208392044 * central_2 + 0.0336791587 * central_4,
         4.29467518 * central_0 - 0.0626058088 * central_2 - 0.00124476019 * central_4},
        {2.20329600 * central_0 + 0.435703473 * central_2 - 0.0456372905 * central_4,
         2.20329600 * central_0 - 0.271837681 * central_2 - 0.0636916547 * central_4}};
    project_spin_isospin(central, &v_mev[OP_CENTRAL]);
    project_one(0.220117703 * tensor_2 + 0.0294199793 * tensor_4,
                -0.0820792453 * tensor_2 - 0.00262822225 * tensor_4, &v_mev[OP_TENSOR]);
    project_one(-1.01720571 * ls_2 - 0.0645879980 * ls_4, -1.01720571 * ls_2 - 0.00926256154 * ls_4,
                &v_mev[OP_LS]);
    const double singlet = -0.0720887094 * quadratic_4, triplet = -0.130220515 * quadratic_4;
    project_spin_isospin((double[2][2]){{singlet, singlet}, {triplet, triplet}}, &v_mev[OP_L2]);
    v_mev[OP_LS2] = 0.0479701222 * quadratic_4;
    project_one(0.0157823996 * central_0 + 0.0166861667 * central_2,
                0.0157823996 * central_0 - 0.00846799203 * central_2, &v_mev[OP_ISOTENSOR]);
    v_mev[OP_ISOTENSOR_TENSOR] = -0.00579980308 * tensor_2;
    v_mev[OP_ISOVECTOR] = 0.00932547676 * central_0;
    v_mev[OP_ISOTENSOR_LS] = 0.0225016667 * ls_2;
}

static void strong_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT])
{
    (void)self;
    set_contacts(r_fm, v_mev);
    add_pions(r_fm, v_mev);
}

static const chiral_triple triple_form = {&pion, 1000, regulator, contact_per_fm3, NULL, false};
static const triple_force triple = {
    OWN_TRIPLE_NAME,
    OWN_TRIPLE_HELP,
    chiral_strengths,
    chiral_shapes,
    &triple_form,
    CHIRAL_CONSTANTS(C1_PER_GEV, WHOLE_C3_PER_GEV, WHOLE_C4_PER_GEV, 3.666, -1.638),
    .needs_constraint = false};

/* The plain reprojection has no core, and under it the signs of 4He's walkers are lost by 0.1 /
 * MeV. Two changes, which the physical waves barely notice, keep them. */
static void propagated_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT])
{
    const double r2 = r_fm * r_fm;
    double added[REPROJECTED_OPERATORS], central[2][2] = {{0}};
    reprojected_strong_part(self, r_fm, v_mev);

    /* With isospin 0, the central and tensor forces take over what L.S does to the deuteron. The
     * ratio is a fit to its D wave over its S wave. */
    const double ratio = 0.7514 * r2 / (1 + 0.9672 * r2 + 0.3812 * r2 * r2);
    const double ls = 3 * v_mev[OP_LS_TAU] - v_mev[OP_LS];
    const double tensor = 3 * ls * ratio / (sqrt(8) * (1 - ratio * ratio) - 2 * ratio);
    central[1][0] = -sqrt(8) * ratio * tensor;
    project_one(tensor, 0, &added[OP_TENSOR]);
    project_one(ls, 0, &added[OP_LS]);

    /* Odd triplet waves have a narrow well of 550 MeV, which chiefly attracts the forbidden S wave.
     * It is filled, and a shallow rim makes up for that in the P waves. */
    central[1][1] = 500 * exp(-4 * r2) * (1 - 1.8 * r2);
    project_spin_isospin(central, &added[OP_CENTRAL]);
    for (int p = 0; p < REPROJECTED_OPERATORS; p++)
        v_mev[p] += added[p];
}

extern const pair_force norfolk_ia_force;
static const pair_force propagated = {
    .name = "nv2-ia on 8 operators",
    .operator_count = REPROJECTED_OPERATORS,
    .strong = propagated_part,
    .electromagnetic = argonne_coulomb,
    .hbar2_over_mass = NUCLEON_HBAR2_OVER_MASS,
    .details = &norfolk_ia_force,
};

const pair_force norfolk_ia_force = {
    .name = "nv2-ia",
    .help = "Norfolk chiral force Ia, with all its electromagnetic terms",
    .operator_count = OPERATOR_COUNT,
    .strong = strong_part,
    .electromagnetic = argonne_electromagnetic,
    .hbar2_over_mass = NUCLEON_HBAR2_OVER_MASS,
    .mass_splitting = NUCLEON_MASS_SPLITTING,
    .propagated = &propagated,
    .own_triple = &triple,
};
