#include "gfmc/kernels/triples.h"

#include "gfmc/forces/argonne.h"
#include "gfmc/kernels/states.h"

triple_scalars triples_scalars(const workspace *work, const separation *pairs)
{
    const triple_force *triple = work->nuclear->hamiltonian.triple;
    simd_real tensor_squared[MOST_PAIRS];
    for (int p = 0; p < work->space->pair_count; p++) {
        simd_real shape[TABLE_GROUP];
        table_lookup(&work->nuclear->shapes, pairs[p].r_fm, shape);
        tensor_squared[p] = shape[SHAPE_TENSOR] * shape[SHAPE_TENSOR];
    }
    const simd_real repulsion = sum_over_neighbours(work->space, tensor_squared);
    return (triple_scalars){(triple ? triple->repulsion_mev : 0) * repulsion, repulsion};
}

static void add_two_pion(const workspace *work, const pion_operator *pions, double strength,
                         const amplitude *in, amplitude *out)
{
    pion_matrices matrices[MOST_PAIRS];
    two_pion_matrices(work->space, pions, matrices);
    state_add_two_pion(work, matrices, strength, in, out);
}

void triples_add(const workspace *work, const separation *pairs, double factor, const amplitude *in,
                 amplitude *out)
{
    pion_operator pions[MOST_PAIRS];
    for (int p = 0; p < work->space->pair_count; p++) {
        simd_real shape[TABLE_GROUP];
        table_lookup(&work->nuclear->shapes, pairs[p].r_fm, shape);
        pions[p] = (pion_operator){pairs[p].unit, shape[SHAPE_YUKAWA], shape[SHAPE_TENSOR]};
    }
    add_two_pion(work, pions, factor * work->nuclear->hamiltonian.triple->two_pion_mev, in, out);
}

/* U_ijk is Urbana IX at scaled distances, times small negative strengths. */
void triples_correlate(const workspace *work, const trial_function *trial, const separation *pairs,
                       const simd_real *radial, const amplitude *in, amplitude *out)
{
    const double *value = trial->parameters.value;
    pion_operator pions[MOST_PAIRS];
    simd_real repulsion[MOST_PAIRS];
    for (int p = 0; p < work->space->pair_count; p++, radial += TRIAL_COLUMNS) {
        pions[p] = (pion_operator){pairs[p].unit, radial[TRIAL_YUKAWA], radial[TRIAL_TENSOR]};
        repulsion[p] = radial[TRIAL_REPULSION];
    }
    const simd_real central = 1 + value[REPULSION_STRENGTH] * URBANA_REPULSION_MEV *
                                      sum_over_neighbours(work->space, repulsion);
    state_scale(work, central, in, out);
    add_two_pion(work, pions, value[TWO_PION_STRENGTH] * URBANA_TWO_PION_MEV, in, out);
}
