/* The spin-isospin basis of A nucleons with a fixed charge.
 *
 * An amplitude's index is spins * isospin_states + isospin, where bit i of `spins` is set if
 * nucleon i is up. Spin operators are bit manipulations. Isospin operators never depend on
 * positions, and are short tables over the isospin index alone. */
#ifndef GFMC_BASIS_H
#define GFMC_BASIS_H

#include "random/random.h"

#include <stdbool.h>

enum { MOST_NUCLEONS = 12, MOST_PAIRS = MOST_NUCLEONS * (MOST_NUCLEONS - 1) / 2, ANY_ISOSPIN = -1 };

/* Sparse rows that start with their diagonal. With DENSE_STATES isospin states (A = 3 and 4) they
 * are whole, and in order. */
enum { DENSE_STATES = 2 };
typedef struct {
    int *row_start, *column;
    double *value;
} isospin_table;

typedef struct {
    int first, second;               /* first < second */
    isospin_table exchange;          /* (1 + tau.tau) / 2 */
    isospin_table protons, neutrons; /* the projectors on two of them */
} nucleon_pair;

static inline int nucleons_of(const nucleon_pair *pair)
{
    return 1 << pair->first | 1 << pair->second;
}

typedef struct {
    int nucleons, protons, twice_t;

    /* Only amplitudes with the last nucleon down are stored. The others follow from
     * psi(spins) = (-1)^(nucleons up) conj(psi(~spins)), which holds for M = 0. */
    bool time_reversed;
    int spin_states, isospin_states, size; /* as stored */

    /* Pairs are listed in tiles, each among so few nucleons that it works within the cache. But for
     * pairs that commute, their order is 01, 02, 12, 03, 13, 23 and so on. */
    int pair_count, tile_count;
    int tile_width; /* the most nucleons whose block fits the second cache */
    nucleon_pair pairs[MOST_PAIRS];
    int pair_of[MOST_NUCLEONS][MOST_NUCLEONS];
    int tile_start[MOST_PAIRS + 1];
    isospin_table is_proton[MOST_NUCLEONS];
    struct line_tables *line; /* see line.h; NULL with DENSE_STATES */

    /* Each isospin state in terms of charge states, in which a set bit is a proton. */
    int charge_states;
    unsigned *charge_bits;
    double *expansion; /* [isospin_states][charge_states] */

    /* A state is fixed by its amplitudes on isospin_states of the charge states, the pivots. */
    int pivot_of[1 << MOST_NUCLEONS]; /* by charge bits; negative for the others */
    unsigned *pivot_charges;          /* by pivot */
    isospin_table from_pivots;
} basis;

/* States of total isospin twice_t / 2, or all charge states for ANY_ISOSPIN. In the first case an
 * operator that changes the total isospin is projected. 2 <= nucleons <= MOST_NUCLEONS, and time
 * reversal needs an even count of at least 4. NULL if the call fails. */
basis *basis_create(adlb_context *context, int nucleons, int protons, int twice_t,
                    bool time_reversed);
void basis_destroy(basis *self);

/* Whether a state exceeds the second cache, so that threads had better share one. */
static inline bool basis_is_large(const basis *self)
{
    return self->tile_width < self->nucleons;
}

/* An order of the pairs: the basis's own, with the nucleons relabelled. The mean of a product over
 * all relabellings is symmetric, and each of them keeps the tiles. */
typedef struct {
    int nucleon[MOST_NUCLEONS];
} pair_order;

pair_order pair_order_plain(void);
pair_order pair_order_random(const basis *self, random_stream *random);

/* The pair that comes at this place in the order. */
static inline int pair_in_order(const basis *space, const pair_order *order, int place)
{
    const nucleon_pair *listed = &space->pairs[place];
    return space->pair_of[order->nucleon[listed->first]][order->nucleon[listed->second]];
}

#endif
