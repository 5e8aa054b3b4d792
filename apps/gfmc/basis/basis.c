#include "gfmc/basis/basis.h"

#include "base/memory.h"
#include "gfmc/basis/line.h"

#include <math.h>
#include <string.h>

#define NEGLIGIBLE 1e-13

/* So many amplitudes of a packet stay in a second cache of 1 MiB, and in a first one of 48 KiB. The
 * latter also holds a chunk of a tile of NEAR_WIDTH nucleons. */
enum { TILE_AMPLITUDES = 4800, NEAR_AMPLITUDES = 350, NEAR_WIDTH = 5 };

static bool bit(unsigned bits, int place)
{
    return bits >> place & 1;
}

/* A path couples the nucleons one by one; a set bit raises the running isospin by a half. Returns
 * twice the final isospin, or a negative number if there is no such path. */
static int path_end(unsigned path, int nucleons)
{
    int twice_t = 0;
    for (int i = 0; i < nucleons && twice_t >= 0; i++)
        twice_t += bit(path, i) ? 1 : -1;
    return twice_t;
}

/* The product of Clebsch-Gordan coefficients along the path. */
static double path_amplitude(unsigned path, unsigned charges, int nucleons)
{
    double amplitude = 1;
    int twice_t = 0, twice_m = 0;
    for (int i = 0; i < nucleons; i++) {
        const int step = bit(path, i) ? 1 : -1, charge = bit(charges, i) ? 1 : -1;
        twice_m += charge;
        if (abs(twice_m) > twice_t + step)
            return 0;
        amplitude *= sqrt((twice_t + step * charge * twice_m + 1) / (2.0 * (twice_t + 1)));
        if (step < 0 && charge > 0)
            amplitude = -amplitude;
        twice_t += step;
    }
    return amplitude;
}

static bool list_states(adlb_context *context, basis *self)
{
    const unsigned patterns = 1U << self->nucleons;
    self->charge_bits = memory_allocate(context, patterns, sizeof *self->charge_bits);
    if (!self->charge_bits)
        return false;
    for (unsigned bits = 0; bits < patterns; bits++)
        if (__builtin_popcount(bits) == self->protons)
            self->charge_bits[self->charge_states++] = bits;

    const int width = self->charge_states;
    self->expansion =
        memory_allocate(context, (size_t)width * (size_t)width, sizeof *self->expansion);
    if (!self->expansion)
        return false;
    if (self->twice_t == ANY_ISOSPIN) {
        for (int c = 0; c < width; c++)
            self->expansion[c * width + c] = 1;
        self->isospin_states = width;
        return true;
    }
    for (unsigned path = 0; path < patterns; path++) {
        if (path_end(path, self->nucleons) != self->twice_t)
            continue;
        double *row = &self->expansion[self->isospin_states++ * width];
        for (int c = 0; c < width; c++)
            row[c] = path_amplitude(path, self->charge_bits[c], self->nucleons);
    }
    return true;
}

static int compare_bits(const void *left, const void *right)
{
    return (int)*(const unsigned *)left - (int)*(const unsigned *)right;
}

static int charge_index(const basis *self, unsigned bits)
{
    const unsigned *found =
        bsearch(&bits, self->charge_bits, (size_t)self->charge_states, sizeof bits, compare_bits);
    return (int)(found - self->charge_bits);
}

static double *square_matrix(adlb_context *context, const basis *self)
{
    return memory_allocate(context, (size_t)self->isospin_states,
                           (size_t)self->isospin_states * sizeof(double));
}

/* Adds |to><from|, between charge states. */
static void add_transition(const basis *self, int to, int from, double *matrix)
{
    const int states = self->isospin_states, width = self->charge_states;
    for (int row = 0; row < states; row++) {
        const double left = self->expansion[row * width + to];
        for (int column = 0; left != 0 && column < states; column++)
            matrix[row * states + column] += left * self->expansion[column * width + from];
    }
}

static bool is_kept(const basis *self, double entry)
{
    return self->isospin_states == DENSE_STATES || fabs(entry) > NEGLIGIBLE;
}

/* Frees `dense`, which is NULL if the call has failed. */
static isospin_table compress(adlb_context *context, const basis *self, double *dense)
{
    if (!dense)
        return (isospin_table){0};
    const int states = self->isospin_states;
    size_t entries = (size_t)states;
    for (int k = 0; k < states * states; k++)
        entries += is_kept(self, dense[k]);
    const isospin_table table = {memory_allocate(context, (size_t)states + 1, sizeof(int)),
                                 memory_allocate(context, entries, sizeof(int)),
                                 memory_allocate(context, entries, sizeof(double))};
    const bool has_room = table.row_start && table.column && table.value;
    for (int k = 0, next = 0; has_room && k < states * states; k++) {
        int row = k / states, column = states == DENSE_STATES ? k % states : (k + row) % states;
        if (is_kept(self, dense[row * states + column]) || column == row) {
            table.value[next] = dense[row * states + column];
            table.column[next++] = column;
        }
        table.row_start[k / states + 1] = next;
    }
    free(dense);
    return table;
}

/* The projector on the charge states in which the nucleons of `mask` have these charges. */
static isospin_table charge_projector(adlb_context *context, const basis *self, unsigned mask,
                                      unsigned charges)
{
    double *dense = square_matrix(context, self);
    for (int c = 0; dense && c < self->charge_states; c++)
        if ((self->charge_bits[c] & mask) == charges)
            add_transition(self, c, c, dense);
    return compress(context, self, dense);
}

static void add_pair(adlb_context *context, basis *self, int first, int second)
{
    const unsigned mask = 1U << first | 1U << second;
    double *exchange = square_matrix(context, self);
    for (int c = 0; exchange && c < self->charge_states; c++) {
        const unsigned bits = self->charge_bits[c];
        const bool alike = bit(bits, first) == bit(bits, second);
        add_transition(self, alike ? c : charge_index(self, bits ^ mask), c, exchange);
    }
    self->pair_of[first][second] = self->pair_of[second][first] = self->pair_count;
    self->pairs[self->pair_count++] = (nucleon_pair){
        first, second, compress(context, self, exchange),
        charge_projector(context, self, mask, mask), charge_projector(context, self, mask, 0)};
}

/* The pairs of a nucleon from [first, first_end) with a later one from [second, second_end). */
static void add_tile(adlb_context *context, basis *self, int first, int first_end, int second,
                     int second_end)
{
    for (int j = second; j < second_end && context_goes_on(context); j++)
        for (int i = first; i < first_end && i < j; i++)
            add_pair(context, self, i, j);
    self->tile_start[++self->tile_count] = self->pair_count;
}

static void list_pairs(adlb_context *context, basis *self)
{
    const int nucleons = self->nucleons;
    int width = nucleons;
    while (width > 2 && self->size > TILE_AMPLITUDES &&
           self->isospin_states << width > TILE_AMPLITUDES)
        width--;
    self->tile_width = width;
    if (self->size > NEAR_AMPLITUDES && width > NEAR_WIDTH)
        width = NEAR_WIDTH;
    memset(self->pair_of, -1, sizeof self->pair_of);
    add_tile(context, self, 0, width, 0, width);
    for (int second = width, end; second < nucleons; second = end) {
        end = second + width / 2 < nucleons ? second + width / 2 : nucleons;
        const int others = width - (end - second);
        int first = 0;
        for (; first + others < second; first += others)
            add_tile(context, self, first, first + others, second, end);
        add_tile(context, self, first, end, second, end);
    }
}

/* Gauss-Jordan elimination on the expansion, with the largest entry of each row as its pivot. */
static void choose_pivots(adlb_context *context, basis *self)
{
    const int states = self->isospin_states, charges = self->charge_states;
    const int width = charges + states;
    SCOPED double *rows = memory_allocate(context, (size_t)states, (size_t)width * sizeof *rows);
    self->pivot_charges = memory_allocate(context, (size_t)states, sizeof *self->pivot_charges);
    if (!rows || !self->pivot_charges)
        return;
    for (int t = 0; t < states; t++) {
        memcpy(&rows[t * width], &self->expansion[t * charges], (size_t)charges * sizeof *rows);
        rows[t * width + charges + t] = 1;
    }
    memset(self->pivot_of, -1, sizeof self->pivot_of);
    for (int t = 0; t < states; t++) {
        double *row = &rows[t * width];
        int pivot = 0;
        for (int c = 1; c < charges; c++)
            pivot = fabs(row[c]) > fabs(row[pivot]) + NEGLIGIBLE ? c : pivot;
        self->pivot_of[self->charge_bits[pivot]] = t;
        self->pivot_charges[t] = self->charge_bits[pivot];
        const double scale = 1 / row[pivot];
        for (int c = 0; c < width; c++)
            row[c] *= scale;
        for (int other = 0; other < states; other++) {
            const double factor = other == t ? 0 : rows[other * width + pivot];
            for (int c = 0; factor != 0 && c < width; c++)
                rows[other * width + c] -= factor * row[c];
        }
    }
    double *inverse = square_matrix(context, self);
    for (int k = 0; inverse && k < states * states; k++)
        inverse[k] = rows[k % states * width + charges + k / states];
    self->from_pivots = compress(context, self, inverse);
}

basis *basis_create(adlb_context *context, int nucleons, int protons, int twice_t,
                    bool time_reversed)
{
    basis *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return NULL;
    self->nucleons = nucleons;
    self->protons = protons;
    self->twice_t = twice_t;
    self->time_reversed = time_reversed;
    if (list_states(context, self)) {
        self->spin_states = 1 << (nucleons - time_reversed);
        self->size = self->spin_states * self->isospin_states;
        for (int i = 0; i < nucleons; i++)
            self->is_proton[i] = charge_projector(context, self, 1U << i, 1U << i);
        list_pairs(context, self);
        choose_pivots(context, self);
        if (self->isospin_states != DENSE_STATES && context_ok(context))
            self->line = line_tables_create(context, self);
    }
    if (context_ok(context))
        return self;
    basis_destroy(self);
    return NULL;
}

static void free_table(isospin_table *table)
{
    free(table->row_start);
    free(table->column);
    free(table->value);
}

void basis_destroy(basis *self)
{
    if (!self)
        return;
    for (int p = 0; p < self->pair_count; p++) {
        free_table(&self->pairs[p].exchange);
        free_table(&self->pairs[p].protons);
        free_table(&self->pairs[p].neutrons);
    }
    for (int i = 0; i < self->nucleons; i++)
        free_table(&self->is_proton[i]);
    line_tables_destroy(self->line);
    free_table(&self->from_pivots);
    free(self->pivot_charges);
    free(self->charge_bits);
    free(self->expansion);
    free(self);
}

pair_order pair_order_plain(void)
{
    pair_order order;
    for (int i = 0; i < MOST_NUCLEONS; i++)
        order.nucleon[i] = i;
    return order;
}

pair_order pair_order_random(const basis *self, random_stream *random)
{
    pair_order order = pair_order_plain();
    double uniform[MOST_NUCLEONS];
    random_uniforms(random, uniform, (size_t)self->nucleons);
    for (int i = 1; i < self->nucleons; i++) {
        const int place = (int)(uniform[i] * (i + 1)) % (i + 1);
        order.nucleon[i] = order.nucleon[place];
        order.nucleon[place] = i;
    }
    return order;
}
