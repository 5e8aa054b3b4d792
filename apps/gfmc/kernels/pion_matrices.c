#include "gfmc/kernels/pion_matrices.h"

/* X_ij = sigma_i . x . sigma_j, so {X_ij, X_jk} = 2 sigma_i . x x' . sigma_k. */
ALWAYS_INLINE end_operator chain_through_middles(const basis *space, int index,
                                                 const spin_matrix *cartesian, double chained,
                                                 const end_operator *ends)
{
    const nucleon_pair *pair = &space->pairs[index];
    spin_part sum[3] = {0};
    for (int j = 0; j < space->nucleons; j++)
        for (int k = 0; k < 3 && j != pair->first && j != pair->second; k++)
            sum[k] = part_plus_image(
                sum[k], &cartesian[space->pair_of[pair->first][j]],
                (spin_part){.triplet = cartesian[space->pair_of[j][pair->second]].column[k]});
    end_operator result = ends ? ends[index] : (end_operator){0};
    for (int k = 0; k < 3; k++)
        result.column[k] = vector_plus(result.column[k], simd_splat(chained), sum[k].triplet);
    return result;
}

/* On a quartet, sigma . M . sigma is -tr M on the singlet and tr M - M - M^T on the triplet. What
 * is antisymmetric in M couples the two, and is left out here. */
ALWAYS_INLINE folded_pair fold(const end_operator *end)
{
    const vector3 x = end->column[0], y = end->column[1], z = end->column[2];
    const simd_real trace = x.x + y.y + z.z, diagonal = end->spinless + trace;
    const simd_real xy = -x.y - y.x, xz = -x.z - z.x, yz = -y.z - z.y;
    return (folded_pair){{end->spinless - trace,
                          {{diagonal - 2 * x.x, xy, xz},
                           {xy, diagonal - 2 * y.y, yz},
                           {xz, yz, diagonal - 2 * z.z}}},
                         end->spinless};
}

static void set_pion_matrices(const pion_operator *pion, double swept, const end_operator *end,
                              pion_matrices *m)
{
    const simd_real yukawa = swept * pion->yukawa, tensor = swept * pion->tensor;
    const simd_real singlet = -3 * yukawa, transverse = yukawa + 2 * tensor;
    const simd_real axial = yukawa - 4 * tensor;
    const simd_real s2 = singlet * singlet, t2 = transverse * transverse, a2 = axial * axial;
    const vector3 x = end->column[0], y = end->column[1], z = end->column[2];
    const folded_pair folded = fold(end);
    const simd_real half_plain = folded.plain / 2;
    const spin_matrix squares = axial_matrix(2 * s2, 2 * t2, 2 * a2, pion->axis);

    m->x = axial_matrix(singlet, transverse, axial, pion->axis);
    m->square = axial_matrix(half_plain - 1.5 * s2, half_plain - 1.5 * t2, half_plain - 1.5 * a2,
                             pion->axis);
    m->exchange = matrix_plus(&squares, 1, &folded.with_t);
    m->coupling = (vector3){y.z - z.y, z.x - x.z, x.y - y.x};
}

static void find_cartesian(const basis *space, const pion_operator *pions, spin_matrix *cartesian)
{
    for (int p = 0; p < space->pair_count; p++)
        cartesian[p] = pion_cartesian(&pions[p]);
}

void mixed_pion_matrices(const basis *space, const pion_operator *pions,
                         const triple_mixture *mixture, pion_matrices *matrices)
{
    spin_matrix cartesian[MOST_PAIRS];
    find_cartesian(space, pions, cartesian);
    for (int p = 0; p < space->pair_count; p++) {
        const end_operator end =
            chain_through_middles(space, p, cartesian, mixture->chained, mixture->ends);
        set_pion_matrices(&pions[p], mixture->swept, &end, &matrices[p]);
    }
}

void fold_triples(const basis *space, const pion_operator *pions, double chained,
                  const end_operator *ends, folded_pair *folded)
{
    spin_matrix cartesian[MOST_PAIRS];
    find_cartesian(space, pions, cartesian);
    for (int p = 0; p < space->pair_count; p++) {
        const end_operator end = chain_through_middles(space, p, cartesian, chained, ends);
        folded[p] = fold(&end);
    }
}
