/* Fixed seed vectors are projected on each quantum number in turn, by polynomials in its operator.
 */
#include "gfmc/basis/p_shell.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 3, MOST_L = 4, MOST_TWICE_S = 6, MOST_TWICE_J = 12 };
#define LEAST_NORM 1e-6

typedef double vector[DETERMINANTS];

/* A one-body operator, as a sum of factor |to><from|. */
typedef struct {
    int count;
    struct {
        int to, from;
        double factor;
    } element[3 * P_ORBITALS];
} one_body;

typedef struct {
    one_body raise, z;
} generators;

/* The quantum numbers. SYMMETRY is the sum over pairs of the exchange of positions. */
typedef enum { ORBITAL, SPIN, TOTAL, ISOSPIN, PROJECTION, SYMMETRY } quantity;

typedef struct {
    int nucleons, count, determinant[DETERMINANTS];
    generators of[ISOSPIN + 1];
    int symmetry_count, symmetry[8]; /* eigenvalues, from the highest */
    char symmetry_label[8][8];
    vector seed[SEEDS], inner, image, candidate;
} shell;

static void include(one_body *sum, int to, int from, double factor)
{
    sum->element[sum->count].to = to;
    sum->element[sum->count].from = from;
    sum->element[sum->count++].factor = factor;
}

static void include_orbital(generators *l)
{
    for (int x = 0; x < P_ORBITALS; x += AXES) {
        const int y = x + 1, z = x + 2;
        include(&l->z, y, x, 1);
        include(&l->z, x, y, 1);
        include(&l->raise, z, x, 1);
        include(&l->raise, z, y, -1);
        include(&l->raise, x, z, -1);
        include(&l->raise, y, z, -1);
    }
}

static void include_half(generators *half, int kind_bit)
{
    for (int orbital = 0; orbital < P_ORBITALS; orbital++) {
        const bool is_up = orbital / AXES & kind_bit;
        include(&half->z, orbital, orbital, is_up ? 0.5 : -0.5);
        if (!is_up)
            include(&half->raise, orbital + AXES * kind_bit, orbital, 1);
    }
}

static one_body spin_orbit_operator(const generators *l)
{
    one_body sum = {0};
    for (int k = 0; k < l->z.count; k++) {
        const int from = l->z.element[k].from;
        include(&sum, l->z.element[k].to, from,
                l->z.element[k].factor * (from / AXES & SPIN_UP ? 0.5 : -0.5));
    }
    for (int k = 0; k < l->raise.count; k++) {
        const int to = l->raise.element[k].to, from = l->raise.element[k].from;
        if (from / AXES & SPIN_UP)
            continue;
        include(&sum, to, from + AXES * SPIN_UP, l->raise.element[k].factor / 2);
        include(&sum, from + AXES * SPIN_UP, to, l->raise.element[k].factor / 2);
    }
    return sum;
}

static int sign_below(int bits, int orbital)
{
    return __builtin_parity((unsigned)(bits & ((1 << orbital) - 1))) ? -1 : 1;
}

/* out += operator in, or its transpose. */
static void act(const shell *self, const one_body *op, bool transposed, const double *in,
                double *out)
{
    for (int d = 0; d < self->count; d++) {
        const int bits = self->determinant[d];
        for (int k = 0; in[bits] != 0 && k < op->count; k++) {
            const int from = transposed ? op->element[k].to : op->element[k].from;
            const int to = transposed ? op->element[k].from : op->element[k].to;
            const int rest = bits & ~(1 << from);
            if (rest != bits && !(rest >> to & 1))
                out[rest | 1 << to] += sign_below(rest, from) * sign_below(rest, to) *
                                       op->element[k].factor * in[bits];
        }
    }
}

/* out = scale out + factor in */
static void combine(const shell *self, double scale, double *out, double factor, const double *in)
{
    for (int d = 0; d < self->count; d++)
        out[self->determinant[d]] =
            scale * out[self->determinant[d]] + factor * in[self->determinant[d]];
}

static double dot(const shell *self, const double *a, const double *b)
{
    double sum = 0;
    for (int d = 0; d < self->count; d++)
        sum += a[self->determinant[d]] * b[self->determinant[d]];
    return sum;
}

static void add_square(shell *self, const one_body *op, const double *in)
{
    combine(self, 0, self->inner, 0, in);
    act(self, op, false, in, self->inner);
    act(self, op, true, self->inner, self->image);
}

/* Sets self->image. The sum of E_ab E_ba over the axes is 3 n plus twice the symmetry. */
static void apply(shell *self, quantity which, const double *in)
{
    combine(self, 0, self->image, 0, in);
    if (which == SYMMETRY) {
        for (int axes = 0; axes < AXES * AXES; axes++) {
            one_body turn = {0};
            for (int first = 0; first < P_ORBITALS; first += AXES)
                include(&turn, first + axes / AXES, first + axes % AXES, 1);
            add_square(self, &turn, in);
        }
        combine(self, 0.5, self->image, -1.5 * self->nucleons, in);
        return;
    }
    const generators *g = &self->of[which == PROJECTION ? TOTAL : which];
    act(self, &g->z, false, in, self->image);
    if (which != PROJECTION) {
        add_square(self, &g->z, in);
        add_square(self, &g->raise, in);
    }
}

static void remove_eigenvalue(shell *self, quantity which, double kept, double removed, double *v)
{
    if (removed == kept)
        return;
    apply(self, which, v);
    combine(self, -removed / (kept - removed), v, 1 / (kept - removed), self->image);
}

static void project(shell *self, quantity which, int twice, int most_twice, double *v)
{
    for (int other = twice % 2; other <= most_twice; other += 2)
        remove_eigenvalue(self, which, twice * (twice + 2) / 4.0, other * (other + 2) / 4.0, v);
}

/* Young diagrams of up to three rows of up to four; the eigenvalue is the sum of their contents. */
static void list_symmetries(shell *self)
{
    for (int a = KINDS; a > 0; a--)
        for (int b = a; b >= 0; b--) {
            const int c = self->nucleons - a - b;
            const int contents = (a * (a - 1) + b * (b - 3) + c * (c - 5)) / 2;
            if (c < 0 || c > b)
                continue;
            /* [411] and [33] have one eigenvalue, and count as one symmetry. */
            const bool shared =
                self->symmetry_count > 0 && self->symmetry[self->symmetry_count - 1] == contents;
            self->symmetry_count -= shared;
            char *label = self->symmetry_label[self->symmetry_count];
            label += strlen(label);
            if (shared)
                *label++ = '+';
            for (int row = 0; row < 3 && (int[]){a, b, c}[row] > 0; row++)
                *label++ = (char)('0' + (int[]){a, b, c}[row]);
            self->symmetry[self->symmetry_count++] = contents;
        }
}

static void prepare(shell *self, const nucleus *species, int protons, int twice_m)
{
    self->nucleons = nucleus_p_nucleons(species);
    include_orbital(&self->of[ORBITAL]);
    include_orbital(&self->of[TOTAL]);
    include_half(&self->of[SPIN], SPIN_UP);
    include_half(&self->of[TOTAL], SPIN_UP);
    include_half(&self->of[ISOSPIN], IS_PROTON);
    list_symmetries(self);
    for (unsigned bits = 0; bits < DETERMINANTS; bits++) {
        if (__builtin_popcount(bits) != self->nucleons)
            continue;
        self->determinant[self->count++] = (int)bits;
        if (__builtin_popcount(bits >> AXES * IS_PROTON) == protons - CORE_PLACES / 2)
            for (unsigned s = 0; s < SEEDS; s++)
                self->seed[s][bits] = (bits * bits * (2 * s + 7) + bits * 31) % 1009 / 1009.0 - 0.5;
    }
    for (int s = 0; s < SEEDS; s++) {
        for (int other = twice_m % 2 - MOST_TWICE_J; other <= MOST_TWICE_J; other += 2)
            remove_eigenvalue(self, PROJECTION, twice_m / 2.0, other / 2.0, self->seed[s]);
        project(self, TOTAL, species->twice_j, MOST_TWICE_J, self->seed[s]);
        project(self, ISOSPIN, species->twice_t, MOST_TWICE_S, self->seed[s]);
    }
}

/* Adds what is new in each seed's part with these quantum numbers. Returns the new count. */
static int add_term(shell *self, int symmetry, int l, int twice_s, p_shell_state *states, int count)
{
    double *v = self->candidate;
    for (int s = 0; s < SEEDS && count < MOST_COMPONENTS; s++) {
        combine(self, 0, v, 1, self->seed[s]);
        project(self, ORBITAL, 2 * l, 2 * MOST_L, v);
        project(self, SPIN, twice_s, MOST_TWICE_S, v);
        for (int other = 0; other < self->symmetry_count; other++)
            remove_eigenvalue(self, SYMMETRY, self->symmetry[symmetry], self->symmetry[other], v);
        for (int k = 0; k < count; k++)
            combine(self, 1, v, -dot(self, states[k].coefficient, v), states[k].coefficient);
        const double norm = sqrt(dot(self, v, v));
        if (norm < LEAST_NORM)
            break;
        states[count] =
            (p_shell_state){.l = l, .twice_s = twice_s, .exchange = self->symmetry[symmetry]};
        combine(self, 0, states[count].coefficient, 1 / norm, v);
        snprintf(states[count++].label, sizeof states->label, "%c%c[%s]", '1' + twice_s, "SPDFG"[l],
                 self -> symmetry_label[symmetry]);
    }
    return count;
}

/* Raises the projection of J or T so many times, or lowers it if that is negative. */
static void climb(shell *self, quantity which, int steps, double *v)
{
    for (int step = 0; step < abs(steps); step++) {
        combine(self, 0, self->image, 0, v);
        act(self, &self->of[which].raise, steps < 0, v, self->image);
        combine(self, 0, v, 1 / sqrt(dot(self, self->image, self->image)), self->image);
    }
}

static void find_spin_orbit(shell *self, p_shell_state *states, int count)
{
    const one_body spin_orbit = spin_orbit_operator(&self->of[ORBITAL]);
    for (int k = 0; k < count; k++) {
        combine(self, 0, self->image, 0, states[k].coefficient);
        act(self, &spin_orbit, false, states[k].coefficient, self->image);
        for (int other = 0; other < count; other++)
            states[k].spin_orbit[other] = dot(self, states[other].coefficient, self->image);
    }
}

int p_shell_states(adlb_context *context, const nucleus *species, int twice_m,
                   p_shell_state states[MOST_COMPONENTS])
{
    if (nucleus_p_nucleons(species) == 0) {
        states[0] = (p_shell_state){.label = "s shell", .coefficient = {1}};
        return 1;
    }
    SCOPED shell *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return 0;
    /* The seeds decide the signs, so they are always used with the same projections. */
    const int seeded_protons = (species->nucleons - nucleus_excess(species)) / 2;
    const int seeded_twice_m =
        species->nucleons % 2 || species->is_seeded_at_m ? species->twice_j : 0;
    int count = 0;
    prepare(self, species, seeded_protons, seeded_twice_m);
    for (int symmetry = 0; symmetry < self->symmetry_count; symmetry++)
        for (int l = 0; l <= MOST_L; l++)
            for (int twice_s = self->nucleons % 2; twice_s <= MOST_TWICE_S; twice_s += 2)
                if (abs(2 * l - twice_s) <= species->twice_j && species->twice_j <= 2 * l + twice_s)
                    count = add_term(self, symmetry, l, twice_s, states, count);
    find_spin_orbit(self, states, count);
    for (int k = 0; k < count; k++) {
        climb(self, TOTAL, (twice_m - seeded_twice_m) / 2, states[k].coefficient);
        climb(self, ISOSPIN, species->protons - seeded_protons, states[k].coefficient);
    }
    return count;
}
