#include "gfmc/kernels/operators.h"

/* Works on one pair's quartets: those at `base` plus any subset of `spins`. */
typedef void pair_visitor(const basis *space, int pair, int base, int spins, const void *context);

/* A visitor is compiled twice: for any count of isospin states, and unrolled for DENSE_STATES. */
#define DEFINE_VISITOR(name)                                                                       \
    static void name(const basis *space, int pair, int base, int spins, const void *context)       \
    {                                                                                              \
        if (space->isospin_states == DENSE_STATES)                                                 \
            name##_states(DENSE_STATES, space, pair, base, spins, context);                        \
        else                                                                                       \
            name##_states(space->isospin_states, space, pair, base, spins, context);               \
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

/* A tile's pairs never change the other nucleons' spins, so each pattern of those is a block. */
static void sweep_tile(const basis *space, int threads, const int *pairs, int count,
                       pair_visitor *visit, const void *context)
{
    int tile = 0;
    for (int k = 0; k < count; k++)
        tile |= nucleons_of(&space->pairs[pairs[k]]);
    const int outside = free_spins(space, tile);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int block = 0; block < 1 << __builtin_popcount((unsigned)outside); block++)
        for (int k = 0; k < count; k++)
            visit(space, pairs[k], subset_at(block, outside),
                  tile ^ nucleons_of(&space->pairs[pairs[k]]), context);
}

ALWAYS_INLINE void sweep(const basis *space, int threads, const pair_order *order, bool reversed,
                         pair_visitor *visit, const void *context)
{
    const int count = space->pair_count;
    int pairs[MOST_PAIRS];
    for (int k = 0; k < count; k++) {
        pairs[k] = pair_in_order(space, order, reversed ? count - 1 - k : k);
        if (space->tile_count == 1)
            visit(space, pairs[k], 0, free_spins(space, nucleons_of(&space->pairs[pairs[k]])),
                  context);
    }
    for (int k = 0; space->tile_count > 1 && k < space->tile_count; k++) {
        const int *start = &space->tile_start[reversed ? space->tile_count - 1 - k : k];
        sweep_tile(space, threads, pairs + (reversed ? count - start[1] : start[0]),
                   start[1] - start[0], visit, context);
    }
}

typedef struct {
    const pair_operator *factors;
    amplitude *state;
} product_task;

ALWAYS_INLINE void multiply_quartets(int states, bool with_signs, const basis *space, int index,
                                     int base, int spins, const void *context)
{
    const product_task *task = context;
    const nucleon_pair *pair = &space->pairs[index];
    const pair_operator *factor = &task->factors[index];
    const isospin_table exchange = pair->exchange;
    amplitude *state = task->state;
    quartet in[states];
    int subset = 0;
    do {
        quartet_place at = quartet_at(space, pair, base | subset);
        if (!with_signs)
            at.even = at.odd = simd_splat(1);
        for (int t = 0; t < states; t++)
            in[t] = quartet_load(&at, state + t);
        for (int t = 0; t < states; t++) {
            const quartet exchanged = mix_shifted(states, 0, &exchange, t, in);
            const quartet direct = quartet_image(&factor->direct, in[t]);
            quartet_store(&at, state + t, quartet_plus_image(direct, &factor->exchange, exchanged),
                          false);
        }
    } while ((subset = next_subset(subset, spins)));
}

/* Only the last nucleon's pairs need the signs of time reversal. */
ALWAYS_INLINE void multiply_states(int states, const basis *space, int index, int base, int spins,
                                   const void *context)
{
    if (1 << space->pairs[index].second < space->spin_states)
        multiply_quartets(states, false, space, index, base, spins, context);
    else
        multiply_quartets(states, true, space, index, base, spins, context);
}

DEFINE_VISITOR(multiply)

void pair_product(const basis *space, int threads, const pair_order *order, bool reversed,
                  const pair_operator *factors, amplitude *state)
{
    sweep(space, threads, order, reversed, multiply, &(product_task){factors, state});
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
            if (states != DENSE_STATES && space->tile_count > 1) {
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
            if (states != DENSE_STATES && space->tile_count > 1) {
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

/* X_ij = sigma_i . x . sigma_j, so {X_ij, X_jk} = 2 sigma_i . x x' . sigma_k. On a quartet,
 * sigma . M . sigma is -tr M on the singlet and tr M - M - M^T on the triplet. */
static void set_pion_matrices(const basis *space, int index, const pion_operator *pion,
                              const spin_matrix *cartesian, const triple_mixture *mixture,
                              pion_matrices *m)
{
    const nucleon_pair *pair = &space->pairs[index];
    const simd_real yukawa = mixture->swept * pion->yukawa, tensor = mixture->swept * pion->tensor;
    const simd_real singlet = -3 * yukawa, transverse = yukawa + 2 * tensor;
    const simd_real axial = yukawa - 4 * tensor;
    const simd_real s2 = singlet * singlet, t2 = transverse * transverse, a2 = axial * axial;
    spin_part sum[3] = {0};
    for (int j = 0; j < space->nucleons; j++)
        for (int k = 0; k < 3 && j != pair->first && j != pair->second; k++)
            sum[k] = part_plus_image(
                sum[k], &cartesian[space->pair_of[pair->first][j]],
                (spin_part){.triplet = cartesian[space->pair_of[j][pair->second]].column[k]});
    const simd_real chained = simd_splat(mixture->chained), one = simd_splat(1);
    vector3 x = vector_times(chained, sum[0].triplet), y = vector_times(chained, sum[1].triplet);
    vector3 z = vector_times(chained, sum[2].triplet);
    simd_real spinless = {0};
    if (mixture->ends) {
        x = vector_plus(x, one, mixture->ends[index].column[0]);
        y = vector_plus(y, one, mixture->ends[index].column[1]);
        z = vector_plus(z, one, mixture->ends[index].column[2]);
        spinless = mixture->ends[index].spinless;
    }
    const simd_real trace = x.x + y.y + z.z;
    const vector3 symmetric[3] = {{2 * x.x, x.y + y.x, x.z + z.x},
                                  {x.y + y.x, 2 * y.y, y.z + z.y},
                                  {x.z + z.x, y.z + z.y, 2 * z.z}};

    m->x = axial_matrix(singlet, transverse, axial, pion->axis);
    m->square = axial_matrix(spinless / 2 - 1.5 * s2, spinless / 2 - 1.5 * t2,
                             spinless / 2 - 1.5 * a2, pion->axis);
    m->exchange = axial_matrix(2 * s2 + (spinless - trace), 2 * t2 + (spinless + trace),
                               2 * a2 + (spinless + trace), pion->axis);
    for (int k = 0; k < 3; k++)
        m->exchange.column[k] = vector_minus(m->exchange.column[k], symmetric[k]);
    m->coupling = (vector3){y.z - z.y, z.x - x.z, x.y - y.x};
}

void mixed_pion_matrices(const basis *space, const pion_operator *pions,
                         const triple_mixture *mixture, pion_matrices *matrices)
{
    spin_matrix cartesian[MOST_PAIRS];
    for (int p = 0; p < space->pair_count; p++)
        cartesian[p] = pion_cartesian(&pions[p]);
    for (int p = 0; p < space->pair_count; p++)
        set_pion_matrices(space, p, &pions[p], cartesian, mixture, &matrices[p]);
}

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
