/* Pair and triple operators, applied to states of any number of nucleons. States too large for the
 * cache are worked on in blocks, which the threads share. */
#ifndef GFMC_OPERATORS_H
#define GFMC_OPERATORS_H

#include "gfmc/kernels/quartet.h"

/* Half of: direct + exchange times the exchange of isospins. */
typedef struct {
    spin_matrix direct, exchange;
} pair_operator;

/* From the operator on a pair with isospin 0 and with isospin 1. */
ALWAYS_INLINE void pair_operator_set(pair_operator *self, spin_matrix zero, spin_matrix one)
{
    const simd_real quarter = simd_splat(0.25);
    self->direct.singlet = quarter * one.singlet + quarter * zero.singlet;
    self->exchange.singlet = quarter * one.singlet - quarter * zero.singlet;
    for (int k = 0; k < 3; k++) {
        const vector3 common = vector_times(quarter, one.column[k]);
        self->direct.column[k] = vector_plus(common, quarter, zero.column[k]);
        self->exchange.column[k] = vector_plus(common, -quarter, zero.column[k]);
    }
}

/* Urbana's X = yukawa sigma.sigma + tensor S12. */
typedef struct {
    vector3 axis;
    simd_real yukawa, tensor;
} pion_operator;

/* With Y_j = sum_i X_ij t_ij, and t' t = 2 t_ik - t t', the sum over triples is
 *     sum_j Y_j^2 / 2 + sum_{i<k} [(3/2) t_ik sum_j {X_ij, X_jk} - X_ik^2 (3 - 2 t_ik)],
 * and the anticommutator acts on spins i and k alone. So it costs two sweeps over the pairs. */
typedef struct {
    spin_matrix x;        /* X */
    spin_matrix square;   /* -3 X^2 / 2 */
    spin_matrix exchange; /* with `coupling`, the factor of t_ik in the second sum */
    vector3 coupling;     /* between the singlet and the triplet */
} pion_matrices;

ALWAYS_INLINE spin_part add_coupled(spin_part sum, vector3 coupling, spin_part p)
{
    return (spin_part){sum.singlet + vector_dot(coupling, p.triplet),
                       vector_plus(sum.triplet, p.singlet, coupling)};
}

/* A pair's share of that sum has two parts. The exchange of isospins is still to act on this one,
 * which comes from `both` = (Y_first + Y_second) in. */
ALWAYS_INLINE quartet emitted_with_t(const pion_matrices *m, quartet both, quartet in)
{
    const quartet sum = quartet_plus_image(
        quartet_times(simd_splat(0.5), quartet_image(&m->x, both)), &m->exchange, in);
    return (quartet){add_coupled(sum.re, m->coupling, in.re),
                     add_coupled(sum.im, m->coupling, in.im)};
}

ALWAYS_INLINE quartet emitted_directly(const spin_matrix *square, quartet in, quartet with_t)
{
    return quartet_plus(quartet_image(square, in), simd_splat(-0.5), with_t);
}

#ifndef __cplusplus /* the CPU's alone */
#define add_products KERNEL(add_products)
#define two_pion_absorb KERNEL(two_pion_absorb)
#define two_pion_emit KERNEL(two_pion_emit)

/* The two halves of an overlap. It is not inlined, so that it is always rounded alike. */
void add_products(int count, const amplitude *bra, const amplitude *ket, amplitude *sum);

/* Two sweeps make out += strength sum_{ijk} sum_cyc ({X, X'}{t, t'} + [X, X'][t, t'] / 4) in, with
 * an X for every pair and t = tau.tau. The first sets Y_j in for each nucleon, or adds to it if bit
 * j is in `begun`. */
void two_pion_absorb(const basis *space, int threads, const pion_matrices *matrices, int begun,
                     const amplitude *in, amplitude *absorbed);
void two_pion_emit(const basis *space, int threads, const pion_matrices *matrices, double strength,
                   const amplitude *in, amplitude *absorbed, amplitude *out);
#endif

#endif
