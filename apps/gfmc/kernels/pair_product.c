#include "gfmc/kernels/pair_product.h"

#include "gfmc/kernels/sweep.h"

/* The exchanges that bring a line of the nucleons into their own order. */
static void sort_line(const basis *space, const pair_order *order, bool reversed, recoupling *steps)
{
    int line[MOST_NUCLEONS];
    steps->count = 0;
    for (int i = 0; i < space->nucleons; i++) {
        const int next = order->nucleon[reversed ? space->nucleons - 1 - i : i];
        int place = i;
        for (; place > 0 && line[place - 1] > next; place--) {
            line[place] = line[place - 1];
            steps->links[steps->count++] =
                space->line ? &space->line->whole.links[place - 1] : NULL;
        }
        line[place] = next;
    }
}

void pair_route_set(pair_route *self, const basis *space, const pair_order *order, bool reversed)
{
    const int last = space->pair_count - 1;
    recoupling undone;
    sort_line(space, order, reversed, &undone);
    sort_line(space, order, !reversed, &self->last);
    self->first.count = undone.count;
    for (int k = 0; k < undone.count; k++)
        self->first.links[k] = undone.links[undone.count - 1 - k];
    for (int place = 0; place <= last; place++) {
        const nucleon_pair *listed = &space->pairs[place];
        self->turns[pair_in_order(space, order, place)] =
            (pair_turn){line_place(listed), place == (reversed ? last : 0) ? &self->first : NULL,
                        place == (reversed ? 0 : last) ? &self->last : NULL};
    }
}

ALWAYS_INLINE void recouple_rows(int count, const recoupling *steps, const int *rows,
                                 amplitude *state)
{
    for (int step = 0; step < steps->count; step++) {
        const isospin_link link = *steps->links[step];
        for (int k = 0; k < link.couple_count; k++) {
            const isospin_couple couple = link.couples[k];
            const simd_real own = simd_splat(couple.own), other = simd_splat(couple.other);
            for (int r = 0; r < count; r++) {
                amplitude *row = state + rows[r];
                const amplitude first = row[couple.first], second = row[couple.second];
                row[couple.first] = amplitude_plus(amplitude_times(own, first), other, second);
                row[couple.second] = amplitude_plus(amplitude_times(other, first), -own, second);
            }
        }
        for (int k = 0; k < link.odd_count; k++)
            for (int r = 0, t = link.odd[k]; r < count; r++)
                state[rows[r] + t] = amplitude_times(simd_splat(-1), state[rows[r] + t]);
    }
}

typedef struct {
    const line_tables *line;
    const pair_turn *turns;
    const pair_operator *factors;
    amplitude *state;
} product_task;

static void recouple(const basis *space, const block *here, const recoupling *steps,
                     amplitude *state)
{
    const int spins = block_spins(space, here, here->pairs[0]);
    int subset = 0;
    do {
        const quartet_place at =
            quartet_at(space, &space->pairs[here->pairs[0]], here->base | subset);
        const int rows[4] = {at.uu, at.ud, at.du, at.dd};
        for (int k = 0; k < 4; k += 2)
            recouple_rows(2, steps, rows + k, state);
    } while ((subset = next_subset(subset, spins)));
}

ALWAYS_INLINE void multiply_unmixed(const quartet_place *at, spin_matrix m, const int *states,
                                    int count, amplitude *state)
{
    for (int k = 0; k < count; k++)
        quartet_store(at, state + states[k], quartet_image(&m, quartet_load(at, state + states[k])),
                      false);
}

ALWAYS_INLINE void multiply_couple(const quartet_place *at, const spin_matrix *even,
                                   const spin_matrix *odd, isospin_couple couple, amplitude *state)
{
    const simd_real cosine = simd_splat(couple.cosine), sine = simd_splat(couple.sine);
    const quartet first = quartet_load(at, state + couple.first);
    const quartet second = quartet_load(at, state + couple.second);
    const quartet one =
        quartet_image(even, quartet_plus(quartet_times(cosine, first), sine, second));
    const quartet zero =
        quartet_image(odd, quartet_plus(quartet_times(cosine, second), -sine, first));
    quartet_store(at, state + couple.first, quartet_plus(quartet_times(cosine, one), -sine, zero),
                  false);
    quartet_store(at, state + couple.second, quartet_plus(quartet_times(sine, one), cosine, zero),
                  false);
}

/* A share of the amplitudes that are needed next, for a state that is not in the caches. */
typedef struct {
    const int *states;
    int count, stride, base;
} upcoming;

ALWAYS_INLINE void fetch_ahead(const quartet_place *at, upcoming next, const amplitude *state)
{
    const int rows[4] = {at->uu, at->ud, at->du, at->dd};
    for (int t = 0; t < next.count; t += next.stride)
        for (int k = 0; k < 4; k++) {
            __builtin_prefetch(&state[rows[k] + next.states[t]].re, 0, 2);
            __builtin_prefetch(&state[rows[k] + next.states[t]].im, 0, 2);
        }
}

ALWAYS_INLINE void multiply_in_line(bool with_signs, const basis *space, const block *here,
                                    int index, const isospin_chunk *chunk, upcoming next,
                                    const product_task *task)
{
    const nucleon_pair *pair = &space->pairs[index];
    const isospin_link link = chunk->links[task->turns[index].place];
    const pair_operator *factor = &task->factors[index];
    const spin_matrix even = matrix_plus(&factor->exchange, 1, &factor->direct);
    const spin_matrix odd = matrix_plus(&factor->exchange, -1, &factor->direct);
    const int spins = block_spins(space, here, index);
    amplitude *state = task->state;
    int subset = 0;
    do {
        if (next.count > 0) {
            const quartet_place ahead = quartet_at(space, pair, next.base | subset);
            fetch_ahead(&ahead, next, state);
        }
        quartet_place at = quartet_at(space, pair, here->base | subset);
        if (!with_signs)
            at.even = at.odd = simd_splat(1);
        multiply_unmixed(&at, even, link.even, link.even_count, state);
        multiply_unmixed(&at, odd, link.odd, link.odd_count, state);
        for (int k = 0; k < link.couple_count; k++)
            multiply_couple(&at, &even, &odd, link.couples[k], state);
    } while ((subset = next_subset(subset, spins)));
}

/* Two isospin states need no line. */
ALWAYS_INLINE void multiply_dense(bool with_signs, const basis *space, int index, int base,
                                  int spins, const product_task *task)
{
    const pair_operator *factor = &task->factors[index];
    const double *exchange = space->pairs[index].exchange.value;
    amplitude *state = task->state;
    int subset = 0;
    do {
        quartet_place at = quartet_at(space, &space->pairs[index], base | subset);
        if (!with_signs)
            at.even = at.odd = simd_splat(1);
        const quartet in[DENSE_STATES] = {quartet_load(&at, state), quartet_load(&at, state + 1)};
        for (int t = 0; t < DENSE_STATES; t++) {
            const double *row = exchange + t * DENSE_STATES;
            const quartet exchanged =
                quartet_plus(quartet_times(simd_splat(row[0]), in[0]), simd_splat(row[1]), in[1]);
            const quartet direct = quartet_image(&factor->direct, in[t]);
            quartet_store(&at, state + t, quartet_plus_image(direct, &factor->exchange, exchanged),
                          false);
        }
    } while ((subset = next_subset(subset, spins)));
}

/* Only the last nucleon's pairs need the signs of time reversal. */
static bool has_signs(const basis *space, int pair)
{
    return 1 << space->pairs[pair].second >= space->spin_states;
}

/* Each of these two is one copy of the code, so that a lone walker is rounded as in a packet. */
static __attribute__((noinline)) void visit_in_line(const basis *space, const block *here,
                                                    const void *context)
{
    const product_task *task = context;
    const bool is_tiled = space->tile_count > 1;
    const isospin_chunk *chunks = is_tiled ? task->line->chunks[here->tile] : &task->line->whole;
    const int chunk_count = is_tiled ? task->line->chunk_count[here->tile] : 1;
    const recoupling *before = task->turns[here->pairs[0]].before;
    const recoupling *after = task->turns[here->pairs[here->count - 1]].after;
    if (before)
        recouple(space, here, before, task->state);
    for (int c = 0; c < chunk_count; c++)
        for (int k = 0; k < here->count; k++) {
            const isospin_chunk *following = &chunks[c + 1 < chunk_count ? c + 1 : 0];
            upcoming next = {0};
            if (is_tiled && basis_is_large(space) && k < following->count)
                next = (upcoming){following->states + k, following->count - k, here->count,
                                  c + 1 < chunk_count ? here->base : here->next};
            if (has_signs(space, here->pairs[k]))
                multiply_in_line(true, space, here, here->pairs[k], &chunks[c], next, task);
            else
                multiply_in_line(false, space, here, here->pairs[k], &chunks[c], next, task);
        }
    if (after)
        recouple(space, here, after, task->state);
}

static __attribute__((noinline)) void visit_dense(const basis *space, const block *here,
                                                  const void *task)
{
    for (const int *pair = here->pairs; pair < here->pairs + here->count; pair++)
        if (has_signs(space, *pair))
            multiply_dense(true, space, *pair, here->base, block_spins(space, here, *pair), task);
        else
            multiply_dense(false, space, *pair, here->base, block_spins(space, here, *pair), task);
}

void pair_product(const basis *space, int threads, const pair_order *order, bool reversed,
                  const pair_operator *factors, amplitude *state)
{
    pair_route route;
    if (space->line)
        pair_route_set(&route, space, order, reversed);
    sweep(space, threads, order, reversed, space->line ? visit_in_line : visit_dense,
          &(product_task){space->line, route.turns, factors, state});
}

void pair_product_by_turns(const basis *tile, const line_tables *line, const pair_turn *turns,
                           const pair_operator *factors, amplitude *state)
{
    const pair_order plain = pair_order_plain();
    sweep(tile, 1, &plain, false, line ? visit_in_line : visit_dense,
          &(product_task){line, turns, factors, state});
}
