/* The structures of a pair's Hamiltonian between two states. Derivatives come from the ket at a few
 * displaced positions, which lie evenly around the first: a tetrahedron for one nucleon's gradient,
 * or a pentagon of turns of the pair for its L and the squares of that. */
#ifndef GFMC_PAIR_STRUCTURES_H
#define GFMC_PAIR_STRUCTURES_H

#include "gfmc/kernels/backend.h"
#include "gfmc/kernels/quartet.h"
#include "gfmc/trial/problem.h"

enum { TETRAHEDRON = 4, PENTAGON, DERIVATIVE_STATES = PENTAGON };

/* The error of first order in the shift is odd under inversion, so its mean is zero. */
#define SHIFT_FM 3e-4
#define TURN_RADIANS 3e-4

typedef struct {
    vector3 axis;

    /* L.S on a triplet is the sum over points of the lever cross the ket's change there. */
    vector3 lever[PENTAGON];

    /* For `applied`: the structures' factors in a pair_operator, direct and then exchange. */
    simd_real factors[2][PAIR_STRUCTURES];
} pair_frame;

ALWAYS_INLINE int structures_from(int points)
{
    return points == PENTAGON ? PAIR_STRUCTURES : LINEAR_STRUCTURES;
}

ALWAYS_INLINE bool acts_on_singlet(int structure)
{
    return structure == ON_SINGLET || structure == ON_L2_SINGLET;
}

/* Each structure times the ket. Only the part that the structure acts on is set. */
typedef struct {
    spin_part re[PAIR_STRUCTURES], im[PAIR_STRUCTURES];
} structure_images;

/* For the real or the imaginary part. With K_a the cross product by axis a and D_a the derivative
 * by the angle about it, both across the pair, L.S = K_a D_a, L^2 = -D_a D_a, and
 * (L.S)^2 = K_a K_b {D_a, D_b} / 2 - n (n . L.S), where n is the pair's axis. */
ALWAYS_INLINE void apply_structures(int points, const pair_frame *frame, spin_part psi,
                                    const spin_part *displaced, spin_part images[PAIR_STRUCTURES])
{
    const simd_real one = simd_splat(1), zero = simd_splat(0);
    const vector3 n = frame->axis, axial = vector_times(vector_dot(n, psi.triplet), n);
    vector3 ls = {zero, zero, zero}, along_levers = ls;
    spin_part total = {zero, ls};
    for (int p = 0; p < PENTAGON; p++) {
        if (p >= points)
            break;
        const vector3 lever = frame->lever[p];
        const spin_part change = part_plus(displaced[p], -one, psi);
        ls = vector_plus(ls, one, vector_cross(lever, change.triplet));
        total = part_plus(total, one, change);
        along_levers = vector_plus(along_levers, vector_dot(lever, change.triplet), lever);
    }
    images[ON_SINGLET].singlet = psi.singlet;
    images[ON_TRANSVERSE].triplet = vector_minus(psi.triplet, axial);
    images[ON_AXIAL].triplet = axial;
    images[ON_SPIN_ORBIT].triplet = ls;
    if (points != PENTAGON)
        return;
    const spin_part l2 = part_times(simd_splat(-0.8 / (TURN_RADIANS * TURN_RADIANS)), total);
    images[ON_L2_SINGLET].singlet = l2.singlet;
    images[ON_L2_TRIPLET].triplet = l2.triplet;
    images[ON_SPIN_ORBIT_SQUARED].triplet =
        vector_plus(vector_plus(vector_times(1.5 * one, l2.triplet), 10 * one, along_levers),
                    -vector_dot(n, vector_plus(ls, one / 2, l2.triplet)), n);
}

/* `bra` is one quartet in every isospin state, and `images` are the ket's in state t. The overlaps
 * are left doubled. */
ALWAYS_INLINE void add_overlaps(int points, const basis *space, const nucleon_pair *pair,
                                const quartet *bra, int t, const structure_images *images,
                                simd_real *overlaps)
{
    const simd_real one = simd_splat(1);
    const quartet none = {0}, exchanged = quartet_mix(none, &pair->exchange, t, bra);
    quartet channel[PAIR_CHANNELS];
    channel[PAIR_T0] = quartet_plus(quartet_times(one / 2, bra[t]), -one / 2, exchanged);
    channel[PAIR_NP] = quartet_plus(bra[t], -one, channel[PAIR_T0]);
    if (space->twice_t == 0) {
        channel[PAIR_NP] = quartet_times(one / 3, channel[PAIR_NP]);
        channel[PAIR_PP] = channel[PAIR_NN] = channel[PAIR_NP];
    } else {
        channel[PAIR_PP] = quartet_mix(none, &pair->protons, t, bra);
        channel[PAIR_NN] = quartet_mix(none, &pair->neutrons, t, bra);
        channel[PAIR_NP] = quartet_plus(quartet_plus(channel[PAIR_NP], -one, channel[PAIR_PP]),
                                        -one, channel[PAIR_NN]);
    }
    for (int k = 0; k < PAIR_STRUCTURES; k++)
        for (int c = 0; k < structures_from(points) && c < PAIR_CHANNELS; c++) {
            const quartet *left = &channel[c];
            overlaps[k * PAIR_CHANNELS + c] +=
                acts_on_singlet(k) ? left->re.singlet * images->re[k].singlet +
                                         left->im.singlet * images->im[k].singlet
                                   : vector_dot(left->re.triplet, images->re[k].triplet) +
                                         vector_dot(left->im.triplet, images->im[k].triplet);
        }
}

ALWAYS_INLINE quartet combine_images(int points, const structure_images *images,
                                     const simd_real *factors)
{
    quartet sum = {0};
    for (int k = 0; k < PAIR_STRUCTURES; k++) {
        if (k >= structures_from(points))
            break;
        if (acts_on_singlet(k)) {
            sum.re.singlet += factors[k] * images->re[k].singlet;
            sum.im.singlet += factors[k] * images->im[k].singlet;
        } else {
            sum.re.triplet = vector_plus(sum.re.triplet, factors[k], images->re[k].triplet);
            sum.im.triplet = vector_plus(sum.im.triplet, factors[k], images->im[k].triplet);
        }
    }
    return sum;
}

#ifndef __cplusplus /* the CPU's alone */
#define find_pair_structures KERNEL(find_pair_structures)

/* Adds to `overlaps` twice the real part of each channel's structures between the bra and the ket.
 */
void find_pair_structures(const basis *space, const pair_states *states, const pair_frame *frame,
                          simd_real overlaps[POTENTIAL_COLUMNS]);
#endif

#endif
