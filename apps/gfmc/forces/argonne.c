#include "gfmc/forces/argonne.h"

#include "gfmc/forces/reprojection.h"

#include <math.h>
#include <string.h>

#define NEUTRAL_PION_MEV 134.9739
#define CHARGED_PION_MEV 139.5675
#define MEAN_PION_PER_FM ((NEUTRAL_PION_MEV + 2 * CHARGED_PION_MEV) / (3 * HBAR_C_MEV_FM))
#define ELECTRON_MASS_MEV 0.510999
#define FINE_STRUCTURE (1 / 137.035989)
#define PION_COUPLING 0.075
#define CUTOFF_PER_FM2 2.1
#define CORE_RADIUS_FM 0.5
#define CORE_EDGE_FM 0.2
#define FORM_FACTOR_PER_FM 4.27
#define NEUTRON_CHARGE_FM2 0.0189
#define EULER_GAMMA 0.577216

static double yukawa(double k, double r)
{
    return exp(-k * r) / (k * r) * -expm1(-CUTOFF_PER_FM2 * r * r);
}

static double tensor(double k, double r)
{
    const double x = k * r;
    return (1 + 3 / x + 3 / (x * x)) * yukawa(k, r) * -expm1(-CUTOFF_PER_FM2 * r * r);
}

static double core(double r)
{
    return 1 / (1 + exp((r - CORE_RADIUS_FM) / CORE_EDGE_FM));
}

double argonne_yukawa_shape(double r_fm)
{
    return yukawa(MEAN_PION_PER_FM, r_fm);
}

double argonne_tensor_shape(double r_fm)
{
    return tensor(MEAN_PION_PER_FM, r_fm);
}

typedef struct {
    double spin, tensor;
} pion_exchange;

/* The subtraction gives the spin term zero slope at the origin. */
static pion_exchange exchange_pion(double mass_mev, double r)
{
    const double k = mass_mev / HBAR_C_MEV_FM;
    const double strength = PION_COUPLING * pow(mass_mev / CHARGED_PION_MEV, 2) * mass_mev / 3;
    const double subtraction = CUTOFF_PER_FM2 * r * core(r) / (k * core(0));
    return (pion_exchange){strength * (yukawa(k, r) - subtraction), strength * tensor(k, r)};
}

typedef struct {
    double two_pion, core, x;
} shapes;

static double tensor_row(const shapes *at, double i, double q, double r)
{
    return i * at->two_pion + (q + r * at->x) * at->x * at->core;
}

/* Outside the tensor rows, Q follows from P by the rule of zero slope at the origin. */
static double row(const shapes *at, double i, double p, double r)
{
    const double q = p * (1 - core(0)) / (CORE_EDGE_FM * MEAN_PION_PER_FM);
    return p * at->core + tensor_row(at, i, q, r);
}

typedef struct {
    double pp, np, nn;
} by_charge;

static double charge_mean(by_charge x)
{
    return (x.pp + x.np + x.nn) / 3;
}

static double isotensor_part(by_charge x)
{
    return ((x.pp + x.nn) / 2 - x.np) / 6;
}

/* Two indices are [S][T]; one is T, with S = 1. */
typedef struct {
    double central[2][2], l2[2][2], tensor[2], ls[2], ls2[2];
    by_charge central_01, central_11, tensor_1;
} channels;

static channels av18_channels(double r)
{
    const shapes at = {pow(argonne_tensor_shape(r), 2), core(r), MEAN_PION_PER_FM * r};
    const pion_exchange neutral = exchange_pion(NEUTRAL_PION_MEV, r);
    const pion_exchange charged = exchange_pion(CHARGED_PION_MEV, r);
    const double spin_np = 2 * charged.spin - neutral.spin;
    const double spin_isoscalar = neutral.spin + 2 * charged.spin;
    const double tensor_1 = tensor_row(&at, 1.07985, -190.0949, -811.2040);
    channels v;

    v.central_01 = (by_charge){row(&at, -11.27028, 3346.6874, 0) - 3 * neutral.spin,
                               row(&at, -10.66788, 3126.5542, 0) - 3 * spin_np,
                               row(&at, -11.27028, 3342.7664, 0) - 3 * neutral.spin};
    v.central_11 = (by_charge){row(&at, -7.62701, 1815.4920, 1847.8059) + neutral.spin,
                               row(&at, -7.62701, 1813.5315, 1847.8059) + spin_np,
                               row(&at, -7.62701, 1811.5710, 1847.8059) + neutral.spin};
    v.tensor_1 =
        (by_charge){tensor_1 + neutral.tensor, tensor_1 + 2 * charged.tensor - neutral.tensor,
                    tensor_1 + neutral.tensor};
    v.central[0][0] = row(&at, -2.09971, 1204.4301, 0) + 3 * spin_isoscalar;
    v.central[0][1] = charge_mean(v.central_01);
    v.central[1][0] = row(&at, -8.62770, 2605.2682, 441.9733) - spin_isoscalar;
    v.central[1][1] = charge_mean(v.central_11);
    v.l2[0][0] = row(&at, -0.31452, 217.4559, 0);
    v.l2[0][1] = row(&at, 0.12472, 16.7780, 0);
    v.l2[1][0] = row(&at, -0.13201, 253.4350, -1.0076);
    v.l2[1][1] = row(&at, 0.06709, 342.0669, -615.2339);
    v.tensor[0] =
        tensor_row(&at, 1.485601, -1126.8359, 370.1324) - neutral.tensor - 2 * charged.tensor;
    v.tensor[1] = charge_mean(v.tensor_1);
    v.ls[0] = row(&at, 0.10180, 86.0658, -356.5175);
    v.ls[1] = row(&at, -0.62697, -570.5571, 819.1222);
    v.ls2[0] = row(&at, 0.07357, -217.5791, 18.3935);
    v.ls2[1] = row(&at, 0.74129, 9.3418, -376.4384);
    return v;
}

static void av18_strong_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT])
{
    channels v = av18_channels(r_fm);
    (void)self;
    project_spin_isospin(v.central, &v_mev[OP_CENTRAL]);
    project_one(v.tensor[0], v.tensor[1], &v_mev[OP_TENSOR]);
    project_one(v.ls[0], v.ls[1], &v_mev[OP_LS]);
    project_spin_isospin(v.l2, &v_mev[OP_L2]);
    project_one(v.ls2[0], v.ls2[1], &v_mev[OP_LS2]);
    project_one(isotensor_part(v.central_01), isotensor_part(v.central_11), &v_mev[OP_ISOTENSOR]);
    v_mev[OP_ISOTENSOR_TENSOR] = isotensor_part(v.tensor_1);
    v_mev[OP_ISOVECTOR] = (v.central_01.pp - v.central_01.nn) / 4;
}

/* AV6' and AV4' keep the deuteron bound by adding to its central force some of what they drop. */
static void primed_strong_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT])
{
    double central[2][2] = {{0}}, added[4];
    reprojected_strong_part(self, r_fm, v_mev);
    if (self->operator_count <= OP_LS)
        central[1][0] -= 0.3 * (v_mev[OP_LS] - 3 * v_mev[OP_LS_TAU]);
    if (self->operator_count <= OP_TENSOR)
        central[1][0] += 0.8735 * (v_mev[OP_TENSOR] - 3 * v_mev[OP_TENSOR_TAU]);
    project_spin_isospin(central, added);
    for (int p = 0; p < OP_TENSOR; p++)
        v_mev[p] += added[p];
    for (int p = self->operator_count; p < REPROJECTED_OPERATORS; p++)
        v_mev[p] = 0;
}

/* 1 - exp(-z) times the polynomial of degree 5. The polynomial begins as exp(z) does, so at small z
 * the matching terms are cancelled by hand. */
static double form_factor(double z, const double polynomial[6])
{
    double sum = 0, power = 1, factorial = 1;
    if (z > 1) {
        for (int n = 5; n >= 0; n--)
            sum = sum * z + polynomial[n];
        return z > 700 ? 1 : 1 - sum * exp(-z);
    }
    for (int n = 0; n < 22; n++) {
        sum += (1 / factorial - (n < 6 ? polynomial[n] : 0)) * power;
        power *= z;
        factorial *= n + 1;
    }
    return sum * exp(-z);
}

void argonne_electromagnetic(double r_fm, double v_mev[EM_TERM_COUNT])
{
    static const double coulomb_form[6] = {1, 11.0 / 16, 3.0 / 16, 1.0 / 48, 0, 0};
    static const double tensor_form[6] = {1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 144};
    static const double ls_form[6] = {1, 1, 1.0 / 2, 7.0 / 48, 1.0 / 48, 0};
    const double mp = PROTON_MASS_MEV, mn = NEUTRON_MASS_MEV;
    const double z = FORM_FACTOR_PER_FM * r_fm, r3 = pow(r_fm, 3);
    const double decay = pow(FORM_FACTOR_PER_FM, 3) * exp(-z);
    const double contact = (1 + z + z * z / 3) * decay / 16;
    const double magnetic = FINE_STRUCTURE * pow(HBAR_C_MEV_FM, 3);
    const double coulomb = FINE_STRUCTURE * HBAR_C_MEV_FM * form_factor(z, coulomb_form) / r_fm;
    const double kappa = ELECTRON_MASS_MEV * r_fm / HBAR_C_MEV_FM;
    const double spin_orbit = -magnetic * form_factor(z, ls_form) / (2 * r3);
    const double proton = PROTON_MOMENT / mp, neutron = NEUTRON_MOMENT / mn;
    const double moments[3] = {proton * proton, neutron * neutron, proton * neutron};

    v_mev[EM_COULOMB_PP] = coulomb;
    v_mev[EM_DARWIN_FOLDY_PP] = -magnetic * contact / (4 * mp * mp);
    v_mev[EM_TWO_PHOTON_PP] = -coulomb * coulomb / mp;
    v_mev[EM_VACUUM_PP] = 2 * FINE_STRUCTURE / (3 * M_PI) * coulomb *
                          (-EULER_GAMMA - 5.0 / 6 + fabs(log(kappa)) + 3 * M_PI * kappa / 4);
    v_mev[EM_COULOMB_NP] = FINE_STRUCTURE * HBAR_C_MEV_FM * NEUTRON_CHARGE_FM2 *
                           (15 + z * (15 + z * (6 + z))) * decay / 384;
    for (int kind = 0; kind < 3; kind++) {
        v_mev[EM_SPIN_PP + kind] = -magnetic * moments[kind] * contact / 6;
        v_mev[EM_TENSOR_PP + kind] =
            -magnetic * moments[kind] * form_factor(z, tensor_form) / (4 * r3);
    }
    v_mev[EM_LS_PP] = spin_orbit * (4 * PROTON_MOMENT - 1) / (mp * mp);
    v_mev[EM_LS_NN] = 0;
    v_mev[EM_LS_NP] = spin_orbit * neutron * (mp + mn) / (mp * mn);
}

void argonne_coulomb(double r_fm, double v_mev[EM_TERM_COUNT])
{
    argonne_electromagnetic(r_fm, v_mev);
    memset(v_mev + 1, 0, (EM_TERM_COUNT - 1) * sizeof *v_mev);
}

extern const pair_force av18_force;

#define PRIMED_FORCE(name, help, operators)                                                        \
    {                                                                                              \
        name, help, operators, primed_strong_part, argonne_coulomb, NUCLEON_HBAR2_OVER_MASS,       \
            .details = &av18_force                                                                 \
    }

const pair_force av8p_force = PRIMED_FORCE("av8p", "Argonne v18 reprojected on 8 operators", 8);
const pair_force av6p_force = PRIMED_FORCE("av6p", "The same on 6 operators", 6);
const pair_force av4p_force = PRIMED_FORCE("av4p", "The same on 4 operators", 4);

const pair_force av18_force = {
    .name = "av18",
    .help = "Argonne v18, with all its electromagnetic terms",
    .operator_count = ARGONNE_OPERATORS,
    .strong = av18_strong_part,
    .electromagnetic = argonne_electromagnetic,
    .hbar2_over_mass = NUCLEON_HBAR2_OVER_MASS,
    .mass_splitting = NUCLEON_MASS_SPLITTING,
    .propagated = &av8p_force,
};
