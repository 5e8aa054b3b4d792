#include "gfmc/forces/force.h"

#include <stdlib.h>
#include <string.h>

void force_release(force *self)
{
    free(self->owned);
    *self = (force){0};
}

triple_strengths force_triple_strengths(const force *self)
{
    if (!self->triple)
        return (triple_strengths){0};
    triple_force triple = *self->triple;
    for (int k = 0; k < MOST_TRIPLE_CONSTANTS; k++)
        if (self->changed[k].name)
            triple.constants[k] = self->changed[k];
    return triple.strengths(&triple);
}

force force_for_propagation(const force *self)
{
    force result = *self;
    if (self->pair->propagated)
        result.pair = self->pair->propagated;
    return result;
}

void force_operators(const pair_force *pair, double r_fm, double v_mev[OPERATOR_COUNT])
{
    memset(v_mev, 0, OPERATOR_COUNT * sizeof *v_mev);
    pair->strong(pair, r_fm, v_mev);
}

void project_one(double zero, double one, double operators[2])
{
    operators[0] = (3 * one + zero) / 4;
    operators[1] = (one - zero) / 4;
}

void project_spin_isospin(double channel[2][2], double operators[4])
{
    double singlet[2], triplet[2];
    project_one(channel[0][0], channel[0][1], singlet);
    project_one(channel[1][0], channel[1][1], triplet);
    for (int tau = 0; tau < 2; tau++) {
        double spin[2];
        project_one(singlet[tau], triplet[tau], spin);
        operators[tau] = spin[0];
        operators[2 + tau] = spin[1];
    }
}

static const double spin_product[2] = {-3, 1};

static void add_charge_independent(const double op[OPERATOR_COUNT], pair_channel channel,
                                   channel_potential *v)
{
    const double tau = channel == PAIR_T0 ? -3 : 1;
    for (int s = 0; s < 2; s++) {
        v->central[s] += op[OP_CENTRAL] + tau * op[OP_CENTRAL_TAU] +
                         spin_product[s] * (op[OP_SPIN] + tau * op[OP_SPIN_TAU]);
        v->l2[s] += op[OP_L2] + tau * op[OP_L2_TAU] +
                    spin_product[s] * (op[OP_L2_SPIN] + tau * op[OP_L2_SPIN_TAU]);
    }
    v->tensor += op[OP_TENSOR] + tau * op[OP_TENSOR_TAU];
    v->ls += op[OP_LS] + tau * op[OP_LS_TAU];
    v->ls2 += op[OP_LS2] + tau * op[OP_LS2_TAU];
}

static void add_charge_dependent(const double op[OPERATOR_COUNT], pair_channel channel,
                                 channel_potential *v)
{
    static const double isotensor[PAIR_CHANNELS] = {0, -4, 2, 2};
    static const double isovector[PAIR_CHANNELS] = {0, 0, 2, -2};
    for (int s = 0; s < 2; s++)
        v->central[s] +=
            isotensor[channel] * (op[OP_ISOTENSOR] + spin_product[s] * op[OP_ISOTENSOR_SPIN]) +
            isovector[channel] * op[OP_ISOVECTOR];
    v->tensor += isotensor[channel] * op[OP_ISOTENSOR_TENSOR];
    v->ls += isotensor[channel] * op[OP_ISOTENSOR_LS];
}

static void add_electromagnetic(const double em[EM_TERM_COUNT], pair_channel channel,
                                channel_potential *v)
{
    static const int kind[PAIR_CHANNELS] = {2, 2, 0, 1}; /* the terms run pp, nn, np */
    const double charges[3] = {em[EM_COULOMB_PP] + em[EM_DARWIN_FOLDY_PP] + em[EM_TWO_PHOTON_PP] +
                                   em[EM_VACUUM_PP],
                               0, em[EM_COULOMB_NP]};
    for (int s = 0; s < 2; s++)
        v->central[s] += charges[kind[channel]] + spin_product[s] * em[EM_SPIN_PP + kind[channel]];
    v->tensor += em[EM_TENSOR_PP + kind[channel]];
    v->ls += em[EM_LS_PP + kind[channel]];
}

void force_channels(const force *self, force_parts parts, double r_fm,
                    channel_potential v[PAIR_CHANNELS])
{
    double op[OPERATOR_COUNT], em[EM_TERM_COUNT] = {0};
    force_operators(self->pair, r_fm, op);
    if ((parts & PART_ELECTROMAGNETIC) && self->electromagnetic && self->pair->electromagnetic)
        self->pair->electromagnetic(r_fm, em);
    for (pair_channel channel = 0; channel < PAIR_CHANNELS; channel++) {
        v[channel] = (channel_potential){0};
        if (parts & PART_CHARGE_INDEPENDENT)
            add_charge_independent(op, channel, &v[channel]);
        if (parts & PART_CHARGE_DEPENDENT)
            add_charge_dependent(op, channel, &v[channel]);
        add_electromagnetic(em, channel, &v[channel]);
    }
}
