#include "gfmc/kernels/operators.h"

#include "gfmc/kernels/sweep.h"

/* A visitor is compiled twice: for any count of isospin states, and unrolled for DENSE_STATES. */
#define DEFINE_VISITOR(name)                                                                       \
    static void name(const basis *space, const block *here, const void *context)                   \
    {                                                                                              \
        for (const int *pair = here->pairs; pair < here->pairs + here->count; pair++) {            \
            const int spins = block_spins(space, here, *pair);                                     \
            if (space->isospin_states == DENSE_STATES)                                             \
                name##_states(DENSE_STATES, space, *pair, here->base, spins, context);             \
            else                                                                                   \
                name##_states(space->isospin_states, space, *pair, here->base, spins, context);    \
        }                                                                                          \
    }

ALWAYS_INLINE quartet mix(int states, quartet sum, const isospin_table *table, int row,
                          const quartet *quartets)
{
    if (states != DENSE_STATES)
        return quartet_mix(sum, table, row, quartets);
    for (int t = 0; t < DENSE_STATES; t++)
        sum = quartet_plus(sum, simd_splat(table->value[row * DENSE_STATES + t]), quartets[t]);
    return sum;
}

/* A row of the table plus `shift` times the identity. The row's own quartet is loaded once. */
ALWAYS_INLINE quartet mix_shifted(int states, double shift, const isospin_table *table, int row,
                                  const quartet *quartets)
{
    if (states == DENSE_STATES) {
        const double *value = table->value + row * DENSE_STATES;
        return quartet_plus(quartet_times(simd_splat(value[row] + shift), quartets[row]),
                            simd_splat(value[1 - row]), quartets[1 - row]);
    }
    int k = table->row_start[row];
    quartet sum = quartet_times(simd_splat(table->value[k] + shift), quartets[row]);
    for (k++; k < table->row_start[row + 1]; k++)
        sum = quartet_plus(sum, simd_splat(table->value[k]), quartets[table->column[k]]);
    return sum;
}

/* While one quartet's isospin is mixed, the next is fetched: a block of several states exceeds the
 * near caches. */
ALWAYS_INLINE void prefetch(const quartet_place *at, const amplitude *state)
{
    const int rows[4] = {at->uu, at->ud, at->du, at->dd};
    for (int k = 0; k < 4; k++) {
        __builtin_prefetch(&state[rows[k]].re, 0, 2);
        __builtin_prefetch(&state[rows[k]].im, 0, 2);
    }
}

typedef struct {
    const pion_matrices *of;
    double strength;
    int first_pair[MOST_NUCLEONS]; /* it starts the nucleon's sum, which so needs no clearing */
    const amplitude *in;
    amplitude *out, *absorbed; /* the last is Y_j in, for each j */
} two_pion_task;

static amplitude *absorbed_by(const basis *space, const two_pion_task *task, int nucleon)
{
    return task->absorbed + (size_t)nucleon * (size_t)space->size;
}

ALWAYS_INLINE void absorb_states(int states, const basis *space, int index, int base, int spins,
                                 const void *context)
{
    const two_pion_task *task = context;
    const nucleon_pair *pair = &space->pairs[index];
    amplitude *first = absorbed_by(space, task, pair->first);
    amplitude *second = absorbed_by(space, task, pair->second);
    quartet in[states];
    int subset = 0;
    do {
        const quartet_place at = quartet_at(space, pair, base | subset);
        const quartet_place next = quartet_at(space, pair, base | next_subset(subset, spins));
        for (int t = 0; t < states; t++)
            in[t] = quartet_image(&task->of[index].x, quartet_load(&at, task->in + t));
        for (int t = 0; t < states; t++) {
            if (states != DENSE_STATES && space->tile_count > 1 && basis_is_large(space)) {
                prefetch(&next, task->in + t);
                prefetch(&next, first + t);
                prefetch(&next, second + t);
            }
            const quartet half = mix_shifted(states, -0.5, &pair->exchange, t, in);
            quartet_store(&at, first + t, half, index != task->first_pair[pair->first]);
            quartet_store(&at, second + t, half, index != task->first_pair[pair->second]);
        }
    } while ((subset = next_subset(subset, spins)));
}

DEFINE_VISITOR(absorb)

ALWAYS_INLINE void emit_states(int states, const basis *space, int index, int base, int spins,
                               const void *context)
{
    const two_pion_task *task = context;
    const nucleon_pair *pair = &space->pairs[index];
    const pion_matrices *m = &task->of[index];
    const amplitude *first = absorbed_by(space, task, pair->first);
    const amplitude *second = absorbed_by(space, task, pair->second);
    const simd_real strength = simd_splat(task->strength);
    quartet with_t[states], direct[states];
    int subset = 0;
    do {
        const quartet_place at = quartet_at(space, pair, base | subset);
        const quartet_place next = quartet_at(space, pair, base | next_subset(subset, spins));
        for (int t = 0; t < states; t++) {
            const quartet both = quartet_plus(quartet_load(&at, first + t), simd_splat(1),
                                              quartet_load(&at, second + t));
            const quartet in = quartet_load(&at, task->in + t);
            with_t[t] = emitted_with_t(m, both, in);
            direct[t] = emitted_directly(&m->square, in, with_t[t]);
        }
        for (int t = 0; t < states; t++) {
            if (states != DENSE_STATES && space->tile_count > 1 && basis_is_large(space)) {
                prefetch(&next, task->in + t);
                prefetch(&next, first + t);
                prefetch(&next, second + t);
                prefetch(&next, task->out + t);
            }
            quartet_store(
                &at, task->out + t,
                quartet_times(strength, mix(states, direct[t], &pair->exchange, t, with_t)), true);
        }
    } while ((subset = next_subset(subset, spins)));
}

DEFINE_VISITOR(emit)

void two_pion_absorb(const basis *space, int threads, const pion_matrices *matrices, int begun,
                     const amplitude *in, amplitude *absorbed)
{
    const pair_order order = pair_order_plain();
    two_pion_task task = {.of = matrices, .in = in, .absorbed = absorbed};
    for (int p = space->pair_count - 1; p >= 0; p--)
        task.first_pair[space->pairs[p].first] = task.first_pair[space->pairs[p].second] = p;
    for (; begun; begun &= begun - 1)
        task.first_pair[__builtin_ctz((unsigned)begun)] = -1;
    sweep(space, threads, &order, false, absorb, &task);
}

void two_pion_emit(const basis *space, int threads, const pion_matrices *matrices, double strength,
                   const amplitude *in, amplitude *absorbed, amplitude *out)
{
    const pair_order order = pair_order_plain();
    sweep(space, threads, &order, false, emit,
          &(two_pion_task){matrices, strength, .in = in, .out = out, .absorbed = absorbed});
}

void add_products(int count, const amplitude *bra, const amplitude *ket, amplitude *sum)
{
    simd_real re = sum->re, im = sum->im;
    for (int k = 0; k < count; k++) {
        re += bra[k].re * ket[k].re;
        im += bra[k].im * ket[k].im;
    }
    *sum = (amplitude){re, im};
}
