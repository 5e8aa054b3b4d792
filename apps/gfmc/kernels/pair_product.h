/* The product of an operator for every pair, applied to a state.
 *
 * The exchange of two isospins is a dense table unless they are coupled one after the other. So the
 * nucleons are taken to stand in a line, in their order of coupling, and each pair changes places
 * as its operator acts. In the basis's order of the pairs each is then side by side when its turn
 * comes, and the line ends reversed. The state is recoupled before the first and after the last. */
#ifndef GFMC_PAIR_PRODUCT_H
#define GFMC_PAIR_PRODUCT_H

#include "gfmc/basis/line.h"
#include "gfmc/kernels/operators.h"

#define pair_route_set KERNEL(pair_route_set)
#define pair_product KERNEL(pair_product)
#define pair_product_by_turns KERNEL(pair_product_by_turns)

/* Exchanges of neighbours that take one line to another. */
typedef struct {
    int count;
    const isospin_link *links[MOST_PAIRS];
} recoupling;

typedef struct {
    int place;                        /* in the line */
    const recoupling *before, *after; /* or NULL */
} pair_turn;

typedef struct {
    pair_turn turns[MOST_PAIRS]; /* by pair */
    recoupling first, last;
} pair_route;

void pair_route_set(pair_route *self, const basis *space, const pair_order *order, bool reversed);

/* Applies each pair's operator to the state in turn. */
void pair_product(const basis *space, int threads, const pair_order *order, bool reversed,
                  const pair_operator *factors, amplitude *state);

/* The same for some of a route's pairs, which a basis of their own lists in their order. */
void pair_product_by_turns(const basis *tile, const line_tables *line, const pair_turn *turns,
                           const pair_operator *factors, amplitude *state);

#endif
