#include "gfmc/forces/reprojection.h"

void reprojected_strong_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT])
{
    channel_potential v[PAIR_CHANNELS];
    force_channels(&(force){.pair = self->details}, PART_CHARGE_INDEPENDENT, r_fm, v);
    const channel_potential *zero = &v[PAIR_T0], *one = &v[PAIR_NP];
    double central[2][2] = {
        {zero->central[0] + 2 * zero->l2[0], one->central[0]},
        {zero->central[1], one->central[1] + 2 * one->l2[1] + 4.0 / 3 * one->ls2}};
    project_spin_isospin(central, &v_mev[OP_CENTRAL]);
    project_one(zero->tensor, one->tensor - 5.0 / 12 * one->ls2, &v_mev[OP_TENSOR]);
    project_one(zero->ls - 2 * zero->l2[1] - 3 * zero->ls2, one->ls - one->ls2 / 2, &v_mev[OP_LS]);
}
