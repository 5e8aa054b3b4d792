/* A pass over all pairs of a state, in blocks that stay in the cache and that threads share. */
#ifndef GFMC_SWEEP_H
#define GFMC_SWEEP_H

#include "gfmc/kernels/quartet.h"

/* A tile's pairs never change the other nucleons' spins, so each pattern of those is a block. */
typedef struct {
    int tile, count;
    const int *pairs; /* in their order */
    int nucleons;     /* the bits of theirs */
    int base, next;   /* the other spins, here and in the block that follows */
} block;

/* A pair's quartets in the block are those at its base plus any subset of these. */
ALWAYS_INLINE int block_spins(const basis *space, const block *here, int pair)
{
    return space->tile_count == 1 ? free_spins(space, nucleons_of(&space->pairs[pair]))
                                  : here->nucleons ^ nucleons_of(&space->pairs[pair]);
}

typedef void block_visitor(const basis *space, const block *here, const void *context);

ALWAYS_INLINE void visit_block(const basis *space, block here, int number, block_visitor *visit,
                               const void *context)
{
    const int outside = free_spins(space, here.nucleons);
    here.base = subset_at(number, outside);
    here.next = next_subset(here.base, outside);
    visit(space, &here, context);
}

static inline void sweep_tile(const basis *space, int threads, block first, block_visitor *visit,
                              const void *context)
{
    for (int k = 0; k < first.count; k++)
        first.nucleons |= nucleons_of(&space->pairs[first.pairs[k]]);
    const int blocks = 1 << __builtin_popcount((unsigned)free_spins(space, first.nucleons));
    if (!basis_is_large(space)) {
        for (int number = 0; number < blocks; number++)
            visit_block(space, first, number, visit, context);
        return;
    }
#pragma omp parallel for schedule(dynamic, 2) num_threads(threads)
    for (int number = 0; number < blocks; number++)
        visit_block(space, first, number, visit, context);
}

ALWAYS_INLINE void sweep(const basis *space, int threads, const pair_order *order, bool reversed,
                         block_visitor *visit, const void *context)
{
    const int count = space->pair_count;
    int pairs[MOST_PAIRS];
    for (int k = 0; k < count; k++)
        pairs[k] = pair_in_order(space, order, reversed ? count - 1 - k : k);
    if (space->tile_count == 1)
        visit(space, &(block){0, count, .pairs = pairs}, context);
    for (int k = 0; space->tile_count > 1 && k < space->tile_count; k++) {
        const int tile = reversed ? space->tile_count - 1 - k : k;
        const int *start = &space->tile_start[tile];
        const block first = {tile, start[1] - start[0],
                             .pairs = pairs + (reversed ? count - start[1] : start[0])};
        sweep_tile(space, threads, first, visit, context);
    }
}

#endif
