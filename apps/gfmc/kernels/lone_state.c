/* A tile is consecutive pairs among a few nucleons. Each pattern of the other spins is a block,
 * which is a state of those few. A group of blocks is copied into the lanes of such a state, and a
 * packet's own operators act on it. */
#include "gfmc/kernels/lone_state.h"

#include "gfmc/kernels/lane_rows.h"
#include "gfmc/kernels/one_body.h"
#include "gfmc/kernels/packet_states.h"
#include "gfmc/kernels/pair_product.h"

#include <omp.h>

typedef struct {
    basis space;                  /* of the tile's nucleons and pairs alone */
    int nucleons;                 /* their bits in the whole */
    int nucleon[MOST_NUCLEONS];   /* of the whole, for each of its own; -1 for the stand-in */
    int pair[MOST_PAIRS];         /* likewise */
    int outside, groups, threads; /* the spins that tell blocks apart */
} tile;

/* Time reversal of the last nucleon joins a block to that of the opposite outer spins. A stand-in
 * for the outer nucleons, listed before the last, tells the two apart. */
static void label_nucleons(const basis *whole, tile *self, int label[MOST_NUCLEONS])
{
    basis *space = &self->space;
    space->time_reversed = self->nucleons >= whole->spin_states;
    space->nucleons = 0;
    for (int i = 0; i < whole->nucleons; i++) {
        if (!(self->nucleons >> i & 1))
            continue;
        if (1 << i == whole->spin_states)
            self->nucleon[space->nucleons++] = -1;
        label[i] = space->nucleons;
        self->nucleon[space->nucleons++] = i;
    }
}

/* The longest tile that starts at place `first` of the order. Returns the place after it. */
static int cut_tile(const state_store *store, const pair_order *order, bool reversed, int first,
                    tile *self)
{
    const basis *whole = store->space;
    basis *space = &self->space;
    int label[MOST_NUCLEONS] = {0}, count = 0;
    self->nucleons = 0;
    for (int place = first; place < whole->pair_count; place++) {
        const int pair =
            pair_in_order(whole, order, reversed ? whole->pair_count - 1 - place : place);
        const int with_it = self->nucleons | nucleons_of(&whole->pairs[pair]);
        if (__builtin_popcount((unsigned)with_it) > lone_tile_width(whole))
            break;
        self->nucleons = with_it;
        self->pair[count++] = pair;
    }
    label_nucleons(whole, self, label);
    space->spin_states = (1 << space->nucleons) / (space->time_reversed ? 2 : 1);
    space->isospin_states = whole->isospin_states;
    space->size = space->spin_states * space->isospin_states;
    space->pair_count = count;
    space->tile_count = 1;
    for (int k = 0; k < count; k++) {
        nucleon_pair *pair = &space->pairs[k];
        *pair = whole->pairs[self->pair[k]];
        pair->first = label[pair->first];
        pair->second = label[pair->second];
        space->pair_of[pair->first][pair->second] = k;
    }
    self->outside = free_spins(whole, self->nucleons);
    self->groups = (1 << __builtin_popcount((unsigned)self->outside)) / SIMD_LANES;
    self->threads = self->groups < store->threads ? self->groups : store->threads;
    return first + count;
}

/* Where the blocks of a group begin in a lone state, and their opposites. The tile's signs of time
 * reversal do not count the outer spins, so `signs` makes up for them in the latter. */
typedef struct {
    lane_rows direct, opposite;
    simd_real signs;
} group_place;

static group_place find_group(const basis *whole, const tile *self, int group,
                              const amplitude *state)
{
    const int outer = (whole->spin_states - 1) & ~self->nucleons;
    const int values = 2 * whole->isospin_states;
    group_place place = {0};
    for (int lane = 0; lane < SIMD_LANES; lane++) {
        const int base = subset_at(group * SIMD_LANES + lane, self->outside);
        place.direct.of_lane[lane] = (double *)state + base * values;
        place.opposite.of_lane[lane] = (double *)state + (outer & ~base) * values;
        place.signs[lane] = __builtin_parity((unsigned)base) ? -1 : 1;
    }
    return place;
}

static bool is_opposite(const tile *self, int spins)
{
    return self->space.time_reversed && 2 * spins >= self->space.spin_states;
}

/* Of one pattern of the tile's spins. */
static lane_rows find_rows(const basis *whole, const tile *self, const group_place *place,
                           int spins)
{
    const int inner = subset_at(spins, self->nucleons & (whole->spin_states - 1));
    lane_rows rows = is_opposite(self, spins) ? place->opposite : place->direct;
    for (int lane = 0; lane < SIMD_LANES; lane++)
        rows.of_lane[lane] += 2 * inner * whole->isospin_states;
    return rows;
}

typedef enum { INTO_BLOCK, OUT_OF_BLOCK } direction;

/* Rows are too short for the processor to notice as streams, so the next are fetched while these
 * are copied. Copying out spoils the block. */
static void copy_group(const state_store *store, const tile *self, int group, direction way,
                       const amplitude *state, amplitude *block)
{
    const int values = 2 * self->space.isospin_states, patterns = self->space.spin_states;
    const group_place place = find_group(store->space, self, group, state);
    for (int spins = 0; spins < patterns; spins++) {
        const lane_rows rows = find_rows(store->space, self, &place, spins);
        const lane_rows next = find_rows(store->space, self, &place, (spins + 1) % patterns);
        for (int first = 0; first < values; first += SIMD_LANES) {
            const int count = values - first < SIMD_LANES ? values - first : SIMD_LANES;
            simd_real *vectors = (simd_real *)block + spins * values + first;
            lane_rows piece;
            for (int lane = 0; lane < SIMD_LANES; lane++) {
                piece.of_lane[lane] = rows.of_lane[lane] + first;
                __builtin_prefetch(next.of_lane[lane] + first);
            }
            if (way == INTO_BLOCK)
                rows_to_lanes(piece, count, vectors);
            for (int k = 0; is_opposite(self, spins) && k < count; k++)
                vectors[k] *= place.signs;
            if (way == OUT_OF_BLOCK)
                lanes_to_rows(vectors, count, piece);
        }
    }
}

/* The calling thread's room for `count` blocks. */
static amplitude *blocks_of_thread(const state_store *store, const tile *self, int count)
{
    return (amplitude *)store->scratch + omp_get_thread_num() * count * self->space.size;
}

/* Lists the tile's operators, each of `bytes`, with the store's lane in all lanes. */
static void spread_lane(const state_store *store, const tile *self, const void *of_whole,
                        size_t bytes, void *of_tile)
{
    const int count = (int)(bytes / sizeof(simd_real));
    for (int p = 0; p < self->space.pair_count; p++)
        for (int k = 0; k < count; k++)
            ((simd_real *)of_tile)[p * count + k] =
                simd_splat(((const simd_real *)of_whole)[self->pair[p] * count + k][store->lane]);
}

static void apply_pairs(const state_store *store, const pair_order *order, bool reversed,
                        const pair_operator *factors, amplitude *state)
{
    pair_operator own[MOST_PAIRS];
    pair_turn turns[MOST_PAIRS];
    pair_route route;
    tile part;
    pair_route_set(&route, store->space, order, reversed);
    for (int place = 0; place < store->space->pair_count;) {
        place = cut_tile(store, order, reversed, place, &part);
        spread_lane(store, &part, factors, sizeof *factors, own);
        for (int p = 0; p < part.space.pair_count; p++)
            turns[p] = route.turns[part.pair[p]];
#pragma omp parallel for num_threads(part.threads)
        for (int group = 0; group < part.groups; group++) {
            amplitude *block = blocks_of_thread(store, &part, 1);
            copy_group(store, &part, group, INTO_BLOCK, state, block);
            pair_product_by_turns(&part.space, store->space->line, turns, own, block);
            copy_group(store, &part, group, OUT_OF_BLOCK, state, block);
        }
    }
}

/* Of the absorbed states of the tile's nucleons, those whose bits in the whole are `chosen`.
 * Returns their bits in the tile. */
static int copy_absorbed(const state_store *store, const tile *self, int group, direction way,
                         int chosen, amplitude *blocks)
{
    int copied = 0;
    for (int i = 0; i < self->space.nucleons; i++) {
        if (self->nucleon[i] < 0 || !(chosen >> self->nucleon[i] & 1))
            continue;
        copy_group(store, self, group, way,
                   (amplitude *)store->absorbed + self->nucleon[i] * store->size,
                   blocks + i * self->space.size);
        copied |= 1 << i;
    }
    return copied;
}

/* The first sweep without `out`, and the second with it. */
static void sweep_pions(const state_store *store, const pion_matrices *matrices, double strength,
                        const amplitude *in, amplitude *out)
{
    const pair_order plain = pair_order_plain();
    pion_matrices own[MOST_PAIRS];
    tile part;
    for (int place = 0, begun = out ? ~0 : 0; place < store->space->pair_count;
         begun |= part.nucleons) {
        place = cut_tile(store, &plain, false, place, &part);
        spread_lane(store, &part, matrices, sizeof *matrices, own);
#pragma omp parallel for num_threads(part.threads)
        for (int group = 0; group < part.groups; group++) {
            amplitude *source = blocks_of_thread(store, &part, part.space.nucleons + 2);
            amplitude *sum = source + part.space.size, *absorbed = sum + part.space.size;
            copy_group(store, &part, group, INTO_BLOCK, in, source);
            const int here = copy_absorbed(store, &part, group, INTO_BLOCK, begun, absorbed);
            if (out) {
                copy_group(store, &part, group, INTO_BLOCK, out, sum);
                two_pion_emit(&part.space, 1, own, strength, source, absorbed, sum);
                copy_group(store, &part, group, OUT_OF_BLOCK, out, sum);
            } else {
                two_pion_absorb(&part.space, 1, own, here, source, absorbed);
                copy_absorbed(store, &part, group, OUT_OF_BLOCK, ~0, absorbed);
            }
        }
    }
}

static void multiply(const state_store *store, const pair_order *order, const void *factors,
                     void *forward, void *backward)
{
    if (forward)
        apply_pairs(store, order, false, factors, forward);
    if (backward)
        apply_pairs(store, order, true, factors, backward);
}

static void two_pion(const state_store *store, const void *matrices, double strength,
                     const void *in, void *out)
{
    sweep_pions(store, matrices, strength, in, NULL);
    sweep_pions(store, matrices, strength, in, out);
}

/* In every lane. */
static void overlap(const state_store *store, const void *bra, int proton, const void *ket,
                    double *result)
{
    (void)proton;
    const int states = store->space->isospin_states;
    const double *left = bra, *right = ket;
    amplitude sum = {{0}, {0}}, bra_row[states], ket_row[states];
    for (int spins = 0; spins < store->space->spin_states; spins++) {
        for (int t = 0; t < states; t++, left += 2, right += 2) {
            bra_row[t] = (amplitude){simd_splat(left[0]), simd_splat(left[1])};
            ket_row[t] = (amplitude){simd_splat(right[0]), simd_splat(right[1])};
        }
        add_products(states, bra_row, ket_row, &sum);
    }
    simd_store(result, sum.re + sum.im);
}

static void combine(const state_store *store, const void *addend, const double *factor,
                    const void *in, void *out)
{
    const simd_real of_lane = simd_splat(factor[store->lane]);
    packet_combine(store, addend, (const double *)&of_lane, in, out);
}

const state_backend lone_backend = {
    .combine = combine,
    .overlap = overlap,
    .one_body = lone_one_body_sum,
    .multiply = multiply,
    .two_pion = two_pion,
};
