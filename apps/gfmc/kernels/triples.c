#include "gfmc/kernels/triples.h"

#include "gfmc/forces/argonne.h"
#include "gfmc/kernels/states.h"

#include <math.h>

/* A commutator weaker than this is left out, so that the other terms can be divided by it. */
#define FAINTEST_MEV 1e-30

/* Where three nucleons meet, t = -1 on average. That much of the isospin contact term is counted as
 * central, because the propagator has the exponential of the central part but is linear in the
 * rest. */
triple_scalars triples_scalars(const workspace *work, const separation *pairs)
{
    const triple_strengths strength = force_triple_strengths(&work->nuclear->hamiltonian);
    const double contact_mev_fm6 = strength.central_contact - strength.isospin_contact;
    simd_real tensor_squared[MOST_PAIRS], contact[MOST_PAIRS];
    for (int p = 0; p < work->space->pair_count; p++) {
        simd_real shape[TABLE_GROUP];
        table_lookup(&work->nuclear->shapes, pairs[p].r_fm, shape);
        tensor_squared[p] = shape[SHAPE_REPULSION] * shape[SHAPE_REPULSION];
        contact[p] = shape[SHAPE_CONTACT];
    }
    const simd_real repulsion = sum_over_neighbours(work->space, tensor_squared);
    triple_scalars result = {strength.repulsion * repulsion, repulsion};
    if (contact_mev_fm6 != 0)
        result.central_mev += contact_mev_fm6 * sum_over_neighbours(work->space, contact);
    return result;
}

typedef struct {
    pion_operator pions[MOST_PAIRS];
    vector3 s_wave[MOST_PAIRS]; /* Z times the direction of the first nucleon from the second */
    simd_real contact[MOST_PAIRS];
} pair_shapes;

/* The terms that act on the spins and isospins of one pair, summed over the middle nucleon. */
static end_operator sum_over_middle(const basis *space, const pair_shapes *shapes, int index,
                                    const triple_strengths *strength, double unit_mev)
{
    const int i = space->pairs[index].first, k = space->pairs[index].second;
    end_operator sum = {0};
    simd_real either = {0}, both = {0};
    for (int j = 0; j < space->nucleons; j++) {
        if (j == i || j == k)
            continue;
        const int ij = space->pair_of[i][j], jk = space->pair_of[j][k];
        const bool is_opposed = (space->pairs[ij].first == j) != (space->pairs[jk].first == j);
        const vector3 to_i = shapes->s_wave[ij];
        const vector3 to_k = vector_times(
            simd_splat((is_opposed ? -1 : 1) * strength->s_wave / unit_mev), shapes->s_wave[jk]);
        sum.column[0] = vector_plus(sum.column[0], to_k.x, to_i);
        sum.column[1] = vector_plus(sum.column[1], to_k.y, to_i);
        sum.column[2] = vector_plus(sum.column[2], to_k.z, to_i);
        either += shapes->contact[ij] + shapes->contact[jk];
        both += shapes->contact[ij] * shapes->contact[jk];
    }
    const spin_matrix x = pion_cartesian(&shapes->pions[index]);
    for (int c = 0; c < 3; c++)
        sum.column[c] =
            vector_plus(sum.column[c], strength->pion_contact / unit_mev * either, x.column[c]);
    sum.spinless = strength->isospin_contact / unit_mev * both;
    return sum;
}

/* Returns `ends`, or NULL if the force has no such terms. */
static const end_operator *find_shapes(const workspace *work, const separation *pairs,
                                       double unit_mev, pair_shapes *shapes, end_operator *ends)
{
    const basis *space = work->space;
    const triple_strengths strength = force_triple_strengths(&work->nuclear->hamiltonian);
    for (int p = 0; p < space->pair_count; p++) {
        simd_real shape[TABLE_GROUP];
        table_lookup(&work->nuclear->shapes, pairs[p].r_fm, shape);
        shapes->pions[p] = (pion_operator){pairs[p].unit, shape[SHAPE_YUKAWA], shape[SHAPE_TENSOR]};
        shapes->s_wave[p] = vector_times(shape[SHAPE_S_WAVE], pairs[p].unit);
        shapes->contact[p] = shape[SHAPE_CONTACT];
    }
    if (strength.s_wave == 0 && strength.pion_contact == 0 && strength.isospin_contact == 0)
        return NULL;
    for (int p = 0; p < space->pair_count; p++)
        ends[p] = sum_over_middle(space, shapes, p, &strength, unit_mev);
    return ends;
}

void triples_fold(const workspace *work, const separation *pairs, folded_pair *folded)
{
    const triple_strengths strength = force_triple_strengths(&work->nuclear->hamiltonian);
    pair_shapes shapes;
    end_operator room[MOST_PAIRS];
    const end_operator *ends = find_shapes(work, pairs, 1, &shapes, room);
    fold_triples(work->space, shapes.pions,
                 4 * (strength.anticommutator + ANTICOMMUTATORS_A_COMMUTATOR * strength.commutator),
                 ends, folded);
}

void triples_add(const workspace *work, const separation *pairs, const folded_pair *except,
                 double factor, const amplitude *in, amplitude *out)
{
    const basis *space = work->space;
    const triple_strengths strength = force_triple_strengths(&work->nuclear->hamiltonian);
    const bool is_swept = fabs(strength.commutator) > FAINTEST_MEV;
    const double unit_mev = is_swept ? 4 * strength.commutator : 1;
    pair_shapes shapes;
    end_operator room[MOST_PAIRS];
    pion_matrices matrices[MOST_PAIRS];
    const triple_mixture mixture = {is_swept, 4 * strength.anticommutator / unit_mev - is_swept,
                                    find_shapes(work, pairs, unit_mev, &shapes, room)};
    mixed_pion_matrices(space, shapes.pions, &mixture, matrices);
    for (int p = 0; except && p < space->pair_count; p++) {
        pion_matrices *m = &matrices[p];
        const simd_real plain = except[p].plain;
        const spin_matrix diagonal = axial_matrix(plain, plain, plain, pairs[p].unit);
        m->exchange = matrix_plus(&m->exchange, -1 / unit_mev, &except[p].with_t);
        m->square = matrix_plus(&m->square, -0.5 / unit_mev, &diagonal);
    }
    state_add_two_pion(work, matrices, factor * unit_mev, in, out);
}

/* U_ijk is Urbana IX at scaled distances, times small negative strengths. Returns its central part.
 */
static simd_real find_correlation(const workspace *work, const trial_function *trial,
                                  const separation *pairs, const simd_real *radial,
                                  pion_operator *pions)
{
    simd_real repulsion[MOST_PAIRS];
    for (int p = 0; p < work->space->pair_count; p++, radial += TRIAL_COLUMNS) {
        pions[p] = (pion_operator){pairs[p].unit, radial[TRIAL_YUKAWA], radial[TRIAL_TENSOR]};
        repulsion[p] = radial[TRIAL_REPULSION];
    }
    return trial->parameters.value[REPULSION_STRENGTH] * URBANA_REPULSION_MEV *
           sum_over_neighbours(work->space, repulsion);
}

static double correlation_strength(const trial_function *trial)
{
    return trial->parameters.value[TWO_PION_STRENGTH] * URBANA_TWO_PION_MEV;
}

void triples_correlate(const workspace *work, const trial_function *trial, const separation *pairs,
                       const simd_real *radial, const amplitude *in, amplitude *out)
{
    pion_operator pions[MOST_PAIRS];
    pion_matrices matrices[MOST_PAIRS];
    state_scale(work, 1 + find_correlation(work, trial, pairs, radial, pions), in, out);
    two_pion_matrices(work->space, pions, matrices);
    state_add_two_pion(work, matrices, correlation_strength(trial), in, out);
}

simd_real triples_fold_correlation(const workspace *work, const trial_function *trial,
                                   const separation *pairs, const simd_real *radial,
                                   folded_pair *folded)
{
    pion_operator pions[MOST_PAIRS];
    const simd_real central = find_correlation(work, trial, pairs, radial, pions);
    fold_triples(work->space, pions,
                 (4 + ANTICOMMUTATORS_A_COMMUTATOR) * correlation_strength(trial), NULL, folded);
    return simd_exp(central);
}
