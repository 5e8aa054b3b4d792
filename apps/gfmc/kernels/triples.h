/* The three-nucleon force, and the correlation that it induces, applied to states. */
#ifndef GFMC_TRIPLES_H
#define GFMC_TRIPLES_H

#include "gfmc/kernels/pion_matrices.h"
#include "gfmc/kernels/workspace.h"

#define triples_scalars KERNEL(triples_scalars)
#define triples_fold KERNEL(triples_fold)
#define triples_fold_correlation KERNEL(triples_fold_correlation)
#define triples_add KERNEL(triples_add)
#define triples_correlate KERNEL(triples_correlate)

/* The parts that act on no spin or isospin. */
typedef struct {
    simd_real central_mev;
    simd_real repulsion; /* the shape whose strength the propagator may raise */
} triple_scalars;

triple_scalars triples_scalars(const workspace *work, const separation *pairs);

/* Pair operators, in MeV, that have nearly the effect of all other parts and cost no sweep of their
 * own. For this and the next, the Hamiltonian must have a three-nucleon force. */
void triples_fold(const workspace *work, const separation *pairs, folded_pair *folded);

/* out += factor V in, for those parts, less `except` unless that is NULL. */
void triples_add(const workspace *work, const separation *pairs, const folded_pair *except,
                 double factor, const amplitude *in, amplitude *out);

/* out = (1 + sum U_ijk) in. `radial` is each pair's row of the trial function's table. */
void triples_correlate(const workspace *work, const trial_function *trial, const separation *pairs,
                       const simd_real *radial, const amplitude *in, amplitude *out);

/* The same U as pair operators. Returns the exponential of its central part. */
simd_real triples_fold_correlation(const workspace *work, const trial_function *trial,
                                   const separation *pairs, const simd_real *radial,
                                   folded_pair *folded);

#endif
