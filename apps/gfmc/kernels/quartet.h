/* A pair's spins split a state into quartets of amplitudes. Written as a singlet and a Cartesian
 * triplet, every operator that is even under time reversal is a real matrix on a quartet: the
 * tensor force is a projector on the pair's axis, and -i S is a cross product. */
#ifndef GFMC_QUARTET_H
#define GFMC_QUARTET_H

#include "gfmc/kernels/lanes.h"

typedef struct {
    simd_real singlet;
    vector3 triplet;
} spin_part;

/* sqrt(2) times the normalised amplitudes, so a load followed by a store doubles a state. */
typedef struct {
    spin_part re, im;
} quartet;

/* Where the amplitudes of a quartet's first isospin state lie; the first letter is the first
 * nucleon's spin. Time reversal gives uu and du from others, with the signs `even` and `odd`. */
typedef struct {
    int uu, ud, du, dd;
    simd_real even, odd;
} quartet_place;

/* `spins` has both of the pair down. */
ALWAYS_INLINE quartet_place quartet_at(const basis *space, const nucleon_pair *pair, int spins)
{
    const int first = 1 << pair->first, second = 1 << pair->second, states = space->isospin_states;
    const int others = ((1 << space->nucleons) - 1) ^ first ^ second;
    if (spins >= space->spin_states)
        spins ^= others;
    if (second < space->spin_states)
        return (quartet_place){(spins + first + second) * states,
                               (spins + first) * states,
                               (spins + second) * states,
                               spins * states,
                               simd_splat(1),
                               simd_splat(1)};
    const simd_real sign = simd_splat(__builtin_parity((unsigned)spins) ? -1 : 1);
    return (quartet_place){(spins ^ others) * states,
                           (spins + first) * states,
                           ((spins ^ others) + first) * states,
                           spins * states,
                           sign,
                           -sign};
}

/* The spins outside `held` that run over every stored quartet once. */
ALWAYS_INLINE int free_spins(const basis *space, int held)
{
    const int others = ((1 << space->nucleons) - 1) & ~held;
    const int highest = others ? 1 << (31 - __builtin_clz((unsigned)others)) : 0;
    return space->time_reversed ? others ^ highest : others;
}

/* Subset number `index` of `bits`. */
ALWAYS_INLINE int subset_at(int index, int bits)
{
    int subset = 0;
    for (; bits; bits &= bits - 1, index >>= 1)
        subset |= index & 1 ? bits & -bits : 0;
    return subset;
}

/* The subset of `bits` after `subset`; zero after the last. */
ALWAYS_INLINE int next_subset(int subset, int bits)
{
    return (subset - bits) & bits;
}

/* x = dd - uu, y = -i (uu + dd), z = ud + du, singlet = i (ud - du) */
ALWAYS_INLINE quartet quartet_load(const quartet_place *at, const amplitude *state)
{
    const amplitude uu = {at->even * state[at->uu].re, at->odd * state[at->uu].im};
    const amplitude du = {at->odd * state[at->du].re, at->even * state[at->du].im};
    const amplitude ud = state[at->ud], dd = state[at->dd];
    return (quartet){{du.im - ud.im, {dd.re - uu.re, uu.im + dd.im, ud.re + du.re}},
                     {ud.re - du.re, {dd.im - uu.im, -uu.re - dd.re, ud.im + du.im}}};
}

ALWAYS_INLINE void put(amplitude *target, simd_real re, simd_real im, bool adding)
{
    *target = adding ? (amplitude){target->re + re, target->im + im} : (amplitude){re, im};
}

ALWAYS_INLINE void quartet_store(const quartet_place *at, amplitude *state, quartet q, bool adding)
{
    const vector3 re = q.re.triplet, im = q.im.triplet;
    put(&state[at->uu], -at->even * (re.x + im.y), at->odd * (re.y - im.x), adding);
    put(&state[at->dd], re.x - im.y, im.x + re.y, adding);
    put(&state[at->ud], re.z + q.im.singlet, im.z - q.re.singlet, adding);
    put(&state[at->du], at->odd * (re.z - q.im.singlet), at->even * (im.z + q.re.singlet), adding);
}

ALWAYS_INLINE spin_part part_times(simd_real factor, spin_part p)
{
    return (spin_part){factor * p.singlet, vector_times(factor, p.triplet)};
}

ALWAYS_INLINE spin_part part_plus(spin_part sum, simd_real factor, spin_part p)
{
    return (spin_part){sum.singlet + factor * p.singlet,
                       vector_plus(sum.triplet, factor, p.triplet)};
}

ALWAYS_INLINE quartet quartet_times(simd_real factor, quartet q)
{
    return (quartet){part_times(factor, q.re), part_times(factor, q.im)};
}

ALWAYS_INLINE quartet quartet_plus(quartet sum, simd_real factor, quartet q)
{
    return (quartet){part_plus(sum.re, factor, q.re), part_plus(sum.im, factor, q.im)};
}

/* sum + one row of the table times the quartets of all isospin states */
ALWAYS_INLINE quartet quartet_mix(quartet sum, const isospin_table *table, int row,
                                  const quartet *quartets)
{
    for (int k = table->row_start[row]; k < table->row_start[row + 1]; k++)
        sum = quartet_plus(sum, simd_splat(table->value[k]), quartets[table->column[k]]);
    return sum;
}

/* An operator that keeps the pair's total spin. */
typedef struct {
    simd_real singlet;
    vector3 column[3];
} spin_matrix;

/* Any mix of 1, sigma.sigma and S12, from its eigenvalues: on the singlet, and on the triplet with
 * projection +-1 and 0 along the axis. */
ALWAYS_INLINE spin_matrix axial_matrix(simd_real singlet, simd_real transverse, simd_real axial,
                                       vector3 axis)
{
    const vector3 excess = vector_times(axial - transverse, axis);
    const simd_real xy = excess.x * axis.y, xz = excess.x * axis.z, yz = excess.y * axis.z;
    return (spin_matrix){singlet,
                         {{transverse + excess.x * axis.x, xy, xz},
                          {xy, transverse + excess.y * axis.y, yz},
                          {xz, yz, transverse + excess.z * axis.z}}};
}

ALWAYS_INLINE spin_matrix matrix_plus(const spin_matrix *m, double factor, const spin_matrix *term)
{
    spin_matrix sum = *m;
    sum.singlet += factor * term->singlet;
    for (int k = 0; k < 3; k++)
        sum.column[k] = vector_plus(m->column[k], simd_splat(factor), term->column[k]);
    return sum;
}

ALWAYS_INLINE spin_part part_image(const spin_matrix *m, spin_part p)
{
    const vector3 first = vector_times(p.triplet.x, m->column[0]);
    return (spin_part){
        m->singlet * p.singlet,
        vector_plus(vector_plus(first, p.triplet.y, m->column[1]), p.triplet.z, m->column[2])};
}

ALWAYS_INLINE spin_part part_plus_image(spin_part sum, const spin_matrix *m, spin_part p)
{
    const vector3 first = vector_plus(sum.triplet, p.triplet.x, m->column[0]);
    return (spin_part){
        sum.singlet + m->singlet * p.singlet,
        vector_plus(vector_plus(first, p.triplet.y, m->column[1]), p.triplet.z, m->column[2])};
}

ALWAYS_INLINE quartet quartet_image(const spin_matrix *m, quartet q)
{
    return (quartet){part_image(m, q.re), part_image(m, q.im)};
}

ALWAYS_INLINE quartet quartet_plus_image(quartet sum, const spin_matrix *m, quartet q)
{
    return (quartet){part_plus_image(sum.re, m, q.re), part_plus_image(sum.im, m, q.im)};
}

#endif
