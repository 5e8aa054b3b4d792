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
            steps->links[steps->count++] = &space->links[place - 1];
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
            (pair_turn){&space->links[listed->second - listed->first - 1],
                        place == (reversed ? last : 0) ? &self->first : NULL,
                        place == (reversed ? 0 : last) ? &self->last : NULL};
    }
}

static void recouple_row(const recoupling *steps, amplitude *row)
{
    for (int step = 0; step < steps->count; step++) {
        const isospin_link link = *steps->links[step];
        for (int k = 0; k < link.couple_count; k++) {
            const isospin_couple couple = link.couples[k];
            const simd_real own = simd_splat(2 * couple.cosine * couple.cosine - 1);
            const simd_real other = simd_splat(2 * couple.cosine * couple.sine);
            const amplitude first = row[couple.first], second = row[couple.second];
            row[couple.first] = amplitude_plus(amplitude_times(own, first), other, second);
            row[couple.second] = amplitude_plus(amplitude_times(other, first), -own, second);
        }
        for (int k = 0; k < link.odd_count; k++)
            row[link.odd[k]] = amplitude_times(simd_splat(-1), row[link.odd[k]]);
    }
}

static void recouple(const recoupling *steps, const quartet_place *at, amplitude *state)
{
    const int rows[4] = {at->uu, at->ud, at->du, at->dd};
    for (int k = 0; k < 4; k++)
        recouple_row(steps, state + rows[k]);
}

typedef struct {
    const pair_turn *turns;
    const pair_operator *factors;
    amplitude *state;
} product_task;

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

ALWAYS_INLINE void multiply_in_line(bool with_signs, const basis *space, int index, int base,
                                    int spins, const product_task *task)
{
    const pair_turn turn = task->turns[index];
    const isospin_link link = *turn.link;
    const pair_operator *factor = &task->factors[index];
    const spin_matrix even = matrix_plus(&factor->exchange, 1, &factor->direct);
    const spin_matrix odd = matrix_plus(&factor->exchange, -1, &factor->direct);
    amplitude *state = task->state;
    int subset = 0;
    do {
        quartet_place at = quartet_at(space, &space->pairs[index], base | subset);
        if (!with_signs)
            at.even = at.odd = simd_splat(1);
        if (turn.before)
            recouple(turn.before, &(quartet_place){at.uu, at.ud, at.du, .dd = at.dd}, state);
        multiply_unmixed(&at, even, link.even, link.even_count, state);
        multiply_unmixed(&at, odd, link.odd, link.odd_count, state);
        for (int k = 0; k < link.couple_count; k++)
            multiply_couple(&at, &even, &odd, link.couples[k], state);
        if (turn.after)
            recouple(turn.after, &(quartet_place){at.uu, at.ud, at.du, .dd = at.dd}, state);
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

/* Only the last nucleon's pairs need the signs of time reversal. Each of these two is one copy of
 * the code, so that a lone walker is rounded as in a packet. */
static __attribute__((noinline)) void visit_in_line(const basis *space, int index, int base,
                                                    int spins, const void *task)
{
    if (1 << space->pairs[index].second < space->spin_states)
        multiply_in_line(false, space, index, base, spins, task);
    else
        multiply_in_line(true, space, index, base, spins, task);
}

static __attribute__((noinline)) void visit_dense(const basis *space, int index, int base,
                                                  int spins, const void *task)
{
    if (1 << space->pairs[index].second < space->spin_states)
        multiply_dense(false, space, index, base, spins, task);
    else
        multiply_dense(true, space, index, base, spins, task);
}

void pair_product(const basis *space, int threads, const pair_order *order, bool reversed,
                  const pair_operator *factors, amplitude *state)
{
    if (space->isospin_states == DENSE_STATES) {
        sweep(space, threads, order, reversed, visit_dense, &(product_task){NULL, factors, state});
        return;
    }
    pair_route route;
    pair_route_set(&route, space, order, reversed);
    sweep(space, threads, order, reversed, visit_in_line,
          &(product_task){route.turns, factors, state});
}

void pair_product_by_turns(const basis *tile, const pair_turn *turns, const pair_operator *factors,
                           amplitude *state)
{
    const pair_order plain = pair_order_plain();
    sweep(tile, 1, &plain, false,
          tile->isospin_states == DENSE_STATES ? visit_dense : visit_in_line,
          &(product_task){turns, factors, state});
}
