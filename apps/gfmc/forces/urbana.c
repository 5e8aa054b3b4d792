/* Pudliner, Pandharipande, Carlson and Wiringa, Phys. Rev. Lett. 74, 4396. */
#include "gfmc/forces/argonne.h"

enum { TWO_PION, REPULSION };

static triple_strengths strengths(const triple_force *self)
{
    return (triple_strengths){.anticommutator = self->constants[TWO_PION].value,
                              .commutator = self->constants[TWO_PION].value / 4,
                              .repulsion = self->constants[REPULSION].value};
}

static void shapes(const triple_force *self, double r_fm, double *values)
{
    (void)self;
    values[SHAPE_YUKAWA] = argonne_yukawa_shape(r_fm);
    values[SHAPE_TENSOR] = argonne_tensor_shape(r_fm);
}

const triple_force urbana_ix_force = {
    .name = "+uix",
    .help = "Adds the Urbana IX three-nucleon force",
    .strengths = strengths,
    .shapes = shapes,
    .constants = {{"two_pion", URBANA_TWO_PION_MEV}, {"repulsion", URBANA_REPULSION_MEV}},
};
