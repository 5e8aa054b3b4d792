#include "gfmc/forces/chiral.h"

#include <math.h>

quadrature_point quadrature_at(int index)
{
    static const quadrature_point lower[QUADRATURE_POINTS / 2] = {
        {0.00056679778996449, 0.00145431127657893}, {0.00298401528395464, 0.00337989959787275},
        {0.00732295797599708, 0.00529527419182583}, {0.013567807446654, 0.00719041138074285},
        {0.021694522378596, 0.00905778035674478},   {0.031671690527561, 0.0108901215850623},
        {0.0434607216721041, 0.0126803367850063},   {0.0570160102381935, 0.0144214967902675},
        {0.072285115285027, 0.0161068641117889},    {0.089208964570332, 0.017729917807573},
        {0.1077220835498, 0.0192843783062939},      {0.127752848886966, 0.0207642315450737},
        {0.149223765646589, 0.0221637521694016},    {0.17205176715728, 0.0234775256519741},
        {0.196148536407525, 0.0247004692247331},    {0.221420847742675, 0.0258278515347905},
        {0.247770927546268, 0.026855310944498},     {0.275096832512981, 0.0277788724031061},
        {0.303292844051217, 0.0285949628238641},    {0.332249877290281, 0.0293004249066111},
        {0.361855903110234, 0.0298925293521326},    {0.391996381561979, 0.030368985420885},
        {0.422554705000927, 0.0307279497951582},    {0.453412649219957, 0.0309680337103415},
        {0.484450830836406, 0.0310883083276735},
    };
    if (index < QUADRATURE_POINTS / 2)
        return lower[index];
    const quadrature_point mirrored = lower[QUADRATURE_POINTS - 1 - index];
    return (quadrature_point){1 - mirrored.place, mirrored.weight};
}

/* Kaiser, Brockmann and Weise, Nucl. Phys. A 625, 758. */
two_pion_spectrum nucleon_spectrum(const pion_constants *pion, double q)
{
    const double m2 = pion->mass * pion->mass, mu2 = q * q + 4 * m2, cut = mu2 - 2 * m2;
    const double g2 = pion->axial_coupling * pion->axial_coupling, g4 = g2 * g2;
    const double isovector = 4 * m2 * (5 * g4 - 4 * g2 - 1) - mu2 * (23 * g4 - 10 * g2 - 1);
    return (two_pion_spectrum){
        {3 * M_PI / 8 * g2 * cut * (4 * m2 * pion->c1_fm + cut * pion->c3_fm),
         (q * isovector - 48 * g4 * m2 * m2 / q) / 96},
        {g4 * q / 8, M_PI / 24 * g2 * pion->c4_fm * q * q}};
}

static double tensor_factor(double x)
{
    return 1 + 3 / x + 3 / (x * x);
}

void add_one_pion(const pion_constants *pion, double weight, double r_fm,
                  double v_mev[OPERATOR_COUNT])
{
    const double strength = weight * pion->hbar_c_mev_fm / (3 * 48 * M_PI * r_fm) *
                            pow(pion->one_pion_coupling / pion->decay_constant, 2);
    for (int charged = 0; charged < 2; charged++) {
        const double m = charged ? pion->charged_mass : pion->neutral_mass;
        const double spin = strength * m * m * exp(-m * r_fm);
        const double tensor = spin * tensor_factor(m * r_fm);
        v_mev[OP_SPIN_TAU] += (charged ? 2 : 1) * spin;
        v_mev[OP_TENSOR_TAU] += (charged ? 2 : 1) * tensor;
        v_mev[OP_ISOTENSOR_SPIN] += charged ? -spin : spin;
        v_mev[OP_ISOTENSOR_TENSOR] += charged ? -tensor : tensor;
    }
}

void add_two_pions(const pion_constants *pion, const two_pion_spectrum *spectrum, double mu,
                   double weight, double r_fm, double v_mev[OPERATOR_COUNT])
{
    const double f2 = 4 * pion->decay_constant * pion->decay_constant;
    const double yukawa =
        weight * pion->hbar_c_mev_fm * exp(-mu * r_fm) / (M_PI * M_PI * M_PI * f2 * f2 * r_fm);
    for (int tau = 0; tau < 2; tau++) {
        const double spin = yukawa * mu * mu * spectrum->spin[tau];
        v_mev[OP_CENTRAL + tau] += yukawa * spectrum->central[tau];
        v_mev[OP_SPIN + tau] += spin;
        v_mev[OP_TENSOR + tau] -= spin * tensor_factor(mu * r_fm) / 2;
    }
}

triple_strengths chiral_strengths(const triple_force *self)
{
    enum { C1, C3, C4, CD, CE, CE1 };
    const chiral_triple *form = self->details;
    const triple_constant *c = self->constants;
    const double hbar_c = form->pion->hbar_c_mev_fm, g = form->pion->axial_coupling;
    const double m = form->pion->mass, f = form->pion->decay_constant;
    const double m3 = m * m * m, f4 = f * f * f * f;
    const double two_pion = pow(hbar_c * g * m3 / M_PI, 2) / (1000 * f4);
    const double contact = hbar_c * hbar_c / (form->breakdown_mev * f4);
    return (triple_strengths){.anticommutator = two_pion * c[C3].value / 1152,
                              .commutator = -two_pion * c[C4].value / 2304,
                              .s_wave = two_pion * c[C1].value / 16,
                              .pion_contact = contact * c[CD].value * g * m3 / (96 * M_PI),
                              .isospin_contact = contact * c[CE].value,
                              .central_contact = contact * c[CE1].value};
}

void chiral_shapes(const triple_force *self, double r_fm, double *shapes)
{
    const chiral_triple *form = self->details;
    const double m = form->pion->mass, x = m * r_fm;
    const double yukawa = form->regulator(form->range, r_fm) * exp(-x) / x;
    const double contact = form->contact_per_fm3(form->range, r_fm);
    shapes[SHAPE_YUKAWA] = yukawa - (form->keeps_pion_contact ? 4 * M_PI / pow(m, 3) * contact : 0);
    shapes[SHAPE_TENSOR] = yukawa * tensor_factor(x);
    shapes[SHAPE_S_WAVE] = yukawa * (1 + 1 / x);
    shapes[SHAPE_CONTACT] = contact;
}
