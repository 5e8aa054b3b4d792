#include "gfmc/basis/line.h"

#include "base/memory.h"

#include <math.h>

enum { LEAST_CHUNK_STATES = 6 };

static const isospin_table *exchange_at(const basis *space, int place)
{
    return &space->pairs[space->pair_of[place][place + 1]].exchange;
}

/* The state that the exchange mixes with t, or t itself. */
static int partner_of(const isospin_table *exchange, int t)
{
    return exchange->column[exchange->row_start[t + 1] - 1];
}

static void fill_link(adlb_context *context, const isospin_table *exchange,
                      const isospin_chunk *chunk, isospin_link *link)
{
    link->couples = memory_allocate(context, (size_t)chunk->count, sizeof *link->couples);
    link->even = memory_allocate(context, (size_t)chunk->count, sizeof *link->even);
    link->odd = memory_allocate(context, (size_t)chunk->count, sizeof *link->odd);
    for (int k = 0; link->couples && link->even && link->odd && k < chunk->count; k++) {
        const int t = chunk->states[k], partner = partner_of(exchange, t);
        const double *row = exchange->value + exchange->row_start[t];
        if (partner == t && row[0] > 0)
            link->even[link->even_count++] = t;
        else if (partner == t)
            link->odd[link->odd_count++] = t;
        else if (partner > t)
            link->couples[link->couple_count++] = (isospin_couple){
                t,      partner, sqrt((1 + row[0]) / 2), copysign(sqrt((1 - row[0]) / 2), row[1]),
                row[0], row[1]};
    }
}

/* Takes states that no chunk has, each with all that the exchanges at `places` mix it with, until
 * it has `least` of them. */
static isospin_chunk gather_chunk(adlb_context *context, const basis *space, unsigned places,
                                  int least, bool *is_taken)
{
    isospin_chunk self = {
        .states = memory_allocate(context, (size_t)space->isospin_states, sizeof *self.states)};
    for (int t = 0, next = 0; self.states && t < space->isospin_states && self.count < least; t++) {
        if (is_taken[t])
            continue;
        is_taken[self.states[self.count++] = t] = true;
        for (; next < self.count; next++)
            for (unsigned rest = places; rest; rest &= rest - 1) {
                const int partner =
                    partner_of(exchange_at(space, __builtin_ctz(rest)), self.states[next]);
                if (!is_taken[partner])
                    is_taken[self.states[self.count++] = partner] = true;
            }
    }
    for (unsigned rest = places; self.states && rest; rest &= rest - 1)
        fill_link(context, exchange_at(space, __builtin_ctz(rest)), &self,
                  &self.links[__builtin_ctz(rest)]);
    return self;
}

static void split_tile(adlb_context *context, const basis *space, int tile, line_tables *self)
{
    const size_t states = (size_t)space->isospin_states;
    SCOPED bool *is_taken = memory_allocate(context, states, sizeof *is_taken);
    isospin_chunk *chunks = self->chunks[tile] =
        memory_allocate(context, states / LEAST_CHUNK_STATES + 1, sizeof *chunks);
    unsigned places = 0;
    for (int p = space->tile_start[tile]; p < space->tile_start[tile + 1]; p++)
        places |= 1U << line_place(&space->pairs[p]);
    for (int taken = 0; is_taken && chunks && context_ok(context) && taken < (int)states;) {
        chunks[self->chunk_count[tile]] =
            gather_chunk(context, space, places, LEAST_CHUNK_STATES, is_taken);
        taken += chunks[self->chunk_count[tile]++].count;
    }
}

line_tables *line_tables_create(adlb_context *context, const basis *space)
{
    line_tables *self = memory_allocate(context, 1, sizeof *self);
    SCOPED bool *is_taken =
        memory_allocate(context, (size_t)space->isospin_states, sizeof *is_taken);
    if (!self || !is_taken)
        return self;
    self->whole = gather_chunk(context, space, (1U << (space->nucleons - 1)) - 1,
                               space->isospin_states, is_taken);
    for (int tile = 0; tile < space->tile_count; tile++)
        split_tile(context, space, tile, self);
    return self;
}

static void free_chunk(isospin_chunk *chunk)
{
    for (int place = 0; place + 1 < MOST_NUCLEONS; place++) {
        free(chunk->links[place].couples);
        free(chunk->links[place].even);
        free(chunk->links[place].odd);
    }
    free(chunk->states);
}

void line_tables_destroy(line_tables *self)
{
    if (!self)
        return;
    free_chunk(&self->whole);
    for (int tile = 0; tile < MOST_PAIRS; tile++) {
        for (int k = 0; k < self->chunk_count[tile]; k++)
            free_chunk(&self->chunks[tile][k]);
        free(self->chunks[tile]);
    }
    free(self);
}
