/* A pass over all pairs of a state, in blocks that stay in the cache and that threads share. */
#ifndef GFMC_SWEEP_H
#define GFMC_SWEEP_H

#include "gfmc/kernels/quartet.h"

/* Works on one pair's quartets: those at `base` plus any subset of `spins`. */
typedef void pair_visitor(const basis *space, int pair, int base, int spins, const void *context);

/* A tile's pairs never change the other nucleons' spins, so each pattern of those is a block. */
static inline void sweep_tile(const basis *space, int threads, const int *pairs, int count,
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

#endif
