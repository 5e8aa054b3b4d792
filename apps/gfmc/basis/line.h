/* Isospin along a line of nucleons, which stand in their order of coupling. */
#ifndef GFMC_LINE_H
#define GFMC_LINE_H

#include "gfmc/basis/basis.h"

/* The exchange of two nucleons that are coupled one after the other mixes no more than two isospin
 * states. A state of the pair's isospin 1 is cosine * first + sine * second. */
typedef struct {
    int first, second;
    double cosine, sine;
    double own, other; /* the first state's row of the exchange */
} isospin_couple;

typedef struct {
    int couple_count, even_count, odd_count;
    isospin_couple *couples;
    int *even, *odd; /* the states that it keeps, and those whose sign it changes */
} isospin_link;

/* Some isospin states that a tile's exchanges keep among themselves. They are so few that their
 * part of a block stays in the nearest cache. */
typedef struct {
    int count, *states;
    isospin_link links[MOST_NUCLEONS - 1]; /* of each place in the line and the next */
} isospin_chunk;

typedef struct line_tables {
    isospin_chunk whole;
    int chunk_count[MOST_PAIRS]; /* by tile */
    isospin_chunk *chunks[MOST_PAIRS];
} line_tables;

/* If each pair changes places in its turn, the place of a listed pair when that comes. */
static inline int line_place(const nucleon_pair *listed)
{
    return listed->second - listed->first - 1;
}

/* It is to be destroyed even if the call fails. */
line_tables *line_tables_create(adlb_context *context, const basis *space);
void line_tables_destroy(line_tables *self);

#endif
