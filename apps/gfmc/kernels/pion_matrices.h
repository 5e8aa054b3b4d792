/* The matrices with which a three-nucleon force acts on each pair. */
#ifndef GFMC_PION_MATRICES_H
#define GFMC_PION_MATRICES_H

#include "gfmc/kernels/operators.h"

#define mixed_pion_matrices KERNEL(mixed_pion_matrices)
#define fold_triples KERNEL(fold_triples)

/* The columns are those of x in X = sigma . x . sigma. */
ALWAYS_INLINE spin_matrix pion_cartesian(const pion_operator *pion)
{
    return axial_matrix((simd_real){0}, pion->yukawa - pion->tensor,
                        pion->yukawa + 2 * pion->tensor, pion->axis);
}

/* sigma_first . M . sigma_second t + spinless (t + 1), for the two ends of triples. */
typedef struct {
    vector3 column[3]; /* of M */
    simd_real spinless;
} end_operator;

/* Other three-nucleon forces need only other matrices. The sum over triples becomes
 *     (swept ({X, X'}{t, t'} + [X, X'][t, t']) + chained {X, X'}{t, t'}) / 4,
 * and each pair adds its end_operator. */
typedef struct {
    double swept; /* 0 or 1 */
    double chained;
    const end_operator *ends; /* or NULL */
} triple_mixture;

void mixed_pion_matrices(const basis *space, const pion_operator *pions,
                         const triple_mixture *mixture, pion_matrices *matrices);

/* For Urbana's mixture. */
static inline void two_pion_matrices(const basis *space, const pion_operator *pions,
                                     pion_matrices *matrices)
{
    mixed_pion_matrices(space, pions, &(triple_mixture){1, 3, NULL}, matrices);
}

/* The part of the sum over triples that is a sum of pair operators, each of which depends on where
 * the other nucleons are: with_t t + plain. It keeps the pair's spin. */
typedef struct {
    spin_matrix with_t;
    simd_real plain;
} folded_pair;

/* Of chained {X, X'}{t, t'} / 4 and the ends, which may be NULL. */
void fold_triples(const basis *space, const pion_operator *pions, double chained,
                  const end_operator *ends, folded_pair *folded);

/* The commutator's mean is about 0.6 of the anticommutator's where their strengths are as 1 to 4
 * (Pudliner et al., Phys. Rev. C 56, 1720), so that much of the second stands in for the first. */
#define ANTICOMMUTATORS_A_COMMUTATOR 2.4

/* 1 + factor times a folded operator, on a pair of this isospin. */
ALWAYS_INLINE spin_matrix folded_factor(const folded_pair *folded, double factor, int isospin)
{
    const simd_real times = simd_splat(isospin ? factor : -3 * factor);
    const simd_real diagonal = 1 + factor * folded->plain;
    spin_matrix m = {.singlet = diagonal + times * folded->with_t.singlet};
    for (int k = 0; k < 3; k++)
        m.column[k] = vector_times(times, folded->with_t.column[k]);
    m.column[0].x += diagonal;
    m.column[1].y += diagonal;
    m.column[2].z += diagonal;
    return m;
}

ALWAYS_INLINE spin_matrix matrix_product(const spin_matrix *left, const spin_matrix *right)
{
    spin_matrix product = {.singlet = left->singlet * right->singlet};
    for (int k = 0; k < 3; k++)
        product.column[k] = part_image(left, (spin_part){.triplet = right->column[k]}).triplet;
    return product;
}

#endif
