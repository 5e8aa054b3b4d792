/* The trial functions' quantum numbers. Nuclei past 8Be are slow, and are checked when named on the
 * command line. */
#include "support/context.h"
#include "support/unit_test.h"
#include "unit/gfmc/pauli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CASES = 24 };

typedef struct {
    problem *nuclear;
    configuration where;
    pair_order order;
    double complex *psi; /* with all 2^A spins */
} sample;

static sample cases[MOST_CASES];
static int case_count;
static random_stream stream;

static size_t length_of(const sample *self)
{
    return (size_t)self->nuclear->space->isospin_states << self->nuclear->space->nucleons;
}

static double complex *evaluate(const sample *self, const configuration *where,
                                const pair_order *order)
{
    const basis *space = self->nuclear->space;
    double complex *psi = test_allocate(length_of(self), sizeof *psi);
    KERNEL_BEST(probe_wave_function)(self->nuclear, order, where, psi);
    for (int k = space->size; k < (int)length_of(self); k++)
        psi[k] = amplitude_at(space, psi, k / space->isospin_states, k % space->isospin_states);
    return psi;
}

/* |found - factor psi| / |psi|; frees `found`. */
static double departure(const sample *self, double complex *found, double factor)
{
    double error = 0, size = 0;
    for (size_t k = 0; k < length_of(self); k++) {
        error += pow(cabs(found[k] - factor * self->psi[k]), 2);
        size += pow(cabs(self->psi[k]), 2);
    }
    free(found);
    return sqrt(error / size);
}

static void add_case(nucleus species, bool good_isospin)
{
    sample *self = &cases[case_count++];
    self->nuclear = disturbed_problem(&species, "av18+uix", good_isospin, &stream);
    self->where = random_configuration(&stream);
    self->order = pair_order_random(self->nuclear->space, &stream);
    self->psi = evaluate(self, &self->where, &self->order);
}

static void add_excited(const char *name, int twice_j, int twice_t)
{
    nucleus species = *nucleus_from_name(name);
    species.twice_j = twice_j;
    species.twice_t = twice_t;
    add_case(species, true);
}

/* Each term of the mean over orders turns into minus another term. */
static void check_exchange(const sample *self, const nucleon_pair *pair)
{
    const basis *space = self->nuclear->space;
    const int i = pair->first, j = pair->second, states = space->isospin_states;
    configuration where = self->where;
    pair_order order = self->order;
    memcpy(where.at[i], self->where.at[j], sizeof where.at[i]);
    memcpy(where.at[j], self->where.at[i], sizeof where.at[j]);
    for (int *n = order.nucleon; n < order.nucleon + space->nucleons; n++)
        *n = *n == i ? j : *n == j ? i : *n;
    double complex *moved = evaluate(self, &where, &order);
    double complex *exchanged = test_allocate(length_of(self), sizeof *exchanged);
    for (int spins = 0; spins < 1 << space->nucleons; spins++) {
        const int swapped = (spins >> i ^ spins >> j) & 1 ? spins ^ (1 << i | 1 << j) : spins;
        for (int t = 0; t < states; t++)
            for (int k = pair->exchange.row_start[t]; k < pair->exchange.row_start[t + 1]; k++)
                exchanged[spins * states + t] +=
                    pair->exchange.value[k] * moved[swapped * states + pair->exchange.column[k]];
    }
    free(moved);
    ASSERT_NEAR(departure(self, exchanged, -1), 0, 1e-10);
}

/* For the largest, exchanges of neighbours, which generate all the others. */
static void any_exchange_changes_the_sign(void)
{
    for (const sample *self = cases; self < cases + case_count; self++) {
        const basis *space = self->nuclear->space;
        for (const nucleon_pair *pair = space->pairs; pair < space->pairs + space->pair_count;
             pair++)
            if (space->nucleons < 8 || pair->second == pair->first + 1)
                check_exchange(self, pair);
    }
}

/* exp(i angle J_axis) psi */
static double complex *rotated(const sample *self, int axis, double angle)
{
    const basis *space = self->nuclear->space;
    const int b = (axis + 1) % 3, c = (axis + 2) % 3;
    const double complex up_from_down[3] = {I, 1, 0}, down_from_up[3] = {I, -1, 0};
    const double cosine = cos(angle / 2), sine = sin(angle / 2);
    const double complex diagonal = cosine + I * sine * (axis == 2);
    configuration where = self->where;
    for (int i = 0; i < space->nucleons; i++) {
        where.at[i][b] = cos(angle) * self->where.at[i][b] - sin(angle) * self->where.at[i][c];
        where.at[i][c] = sin(angle) * self->where.at[i][b] + cos(angle) * self->where.at[i][c];
    }
    double complex *psi = evaluate(self, &where, &self->order);
    for (int i = 0; i < space->nucleons; i++)
        for (size_t k = 0, step = (size_t)space->isospin_states << i; k < length_of(self); k++)
            if (k / step % 2 == 0) {
                const double complex down = psi[k], up = psi[k + step];
                psi[k + step] = diagonal * up + sine * up_from_down[axis] * down;
                psi[k] = conj(diagonal) * down + sine * down_from_up[axis] * up;
            }
    return psi;
}

static void j_squared_has_its_eigenvalue(void)
{
    const double angle = 1e-3;
    for (const sample *self = cases; self < cases + case_count; self++) {
        const double j = self->nuclear->species.twice_j / 2.0;
        double complex *sum = test_allocate(length_of(self), sizeof *sum);
        for (int turn = 0; turn < 6; turn++) {
            double complex *psi = rotated(self, turn / 2, turn % 2 ? angle : -angle);
            for (size_t k = 0; k < length_of(self); k++)
                sum[k] += (self->psi[k] - psi[k]) / (angle * angle);
            free(psi);
        }
        ASSERT_NEAR(departure(self, sum, j * (j + 1)), 0, 1e-4);
    }
}

/* J = 0 about any axis; otherwise about z, with the phase that M gives. */
static void rotations_and_translations_change_nothing(void)
{
    for (const sample *self = cases; self < cases + case_count; self++) {
        const int twice_j = self->nuclear->species.twice_j;
        const double m = self->nuclear->space->time_reversed ? 0 : twice_j / 2.0, angle = 1.234;
        for (int axis = twice_j ? 2 : 0; axis < 3; axis++) {
            double complex *psi = rotated(self, axis, angle);
            for (size_t k = 0; k < length_of(self); k++)
                psi[k] *= cexp(-I * m * angle);
            ASSERT_NEAR(departure(self, psi, 1), 0, 1e-10);
        }
        configuration where = self->where;
        for (int i = 0; i < MOST_NUCLEONS; i++)
            for (int a = 0; a < 3; a++)
                where.at[i][a] += 1.7 * a - 2.1;
        ASSERT_NEAR(departure(self, evaluate(self, &where, &self->order), 1), 0, 1e-10);
    }
}

/* T^2 = A (4 - A) / 4 + the sum of exchanges, on the charge states of a random sum over spins. */
static void t_squared_has_its_eigenvalue(void)
{
    for (const sample *self = cases; self < cases + case_count; self++) {
        const basis *space = self->nuclear->space;
        const int a = space->nucleons, states = space->isospin_states;
        const double t = self->nuclear->species.twice_t / 2.0;
        double complex summed[1 << MOST_NUCLEONS] = {0}, psi[1 << MOST_NUCLEONS] = {0};
        double error = 0, size = 0;
        for (int spins = 0; spins < 1 << a; spins++) {
            const double weight = random_uniform(&stream);
            for (int k = 0; k < states; k++)
                summed[k] += weight * self->psi[spins * states + k];
        }
        for (int k = 0; k < states * space->charge_states; k++)
            psi[space->charge_bits[k % space->charge_states]] +=
                space->expansion[k] * summed[k / space->charge_states];
        for (unsigned bits = 0; bits < 1U << a; bits++) {
            double complex sum = (a * (4 - a) / 4.0 - t * (t + 1)) * psi[bits];
            for (int j = 0; j < a; j++)
                for (int i = 0; i < j; i++)
                    sum += psi[(bits >> i ^ bits >> j) & 1 ? bits ^ (1U << i | 1U << j) : bits];
            error += cabs(sum);
            size += cabs(psi[bits]);
        }
        ASSERT_NEAR(error / size, 0, 1e-10);
    }
}

static void vectors_have_the_counted_sizes(void)
{
    for (const sample *self = cases; self < cases + case_count; self++) {
        const int a = self->nuclear->species.nucleons, twice_t = self->nuclear->space->twice_t;
        if (twice_t == ANY_ISOSPIN)
            continue;
        const int upper = (a + twice_t) / 2, spins = 1 << (a % 2 || a == 2 ? a : a - 1);
        const double choices = tgamma(a + 1) / tgamma(upper + 1) / tgamma(a - upper + 1);
        CU_ASSERT_EQUAL(self->nuclear->space->size,
                        spins * lround(choices * (twice_t + 1) / (upper + 1)));
    }
}

static void expect_components(const char *name, const char *expected)
{
    p_shell_state *states = test_allocate(MOST_COMPONENTS, sizeof *states);
    const nucleus *species = nucleus_from_name(name);
    char labels[256] = "";
    for (int k = 0, count = p_shell_states(test_context(), species, species->twice_j, states);
         k < count; k++)
        snprintf(labels + strlen(labels), sizeof labels - strlen(labels), " %s", states[k].label);
    CU_ASSERT_STRING_EQUAL(labels + 1, expected);
    free(states);
}

/* The terms of p^n, as in any table of supermultiplets. */
static void ground_states_have_their_ls_terms(void)
{
    expect_components("6He", "1S[2] 3P[11]");
    expect_components("6Li", "3S[2] 3D[2] 1P[11]");
    expect_components("7Li", "2P[3] 2P[21] 4P[21] 2D[21] 4D[21]");
    expect_components("8Be", "1S[4] 3P[31] 1S[22] 5D[22] 3P[211]");
    expect_components("8He", "1S[22] 3P[211]");
    expect_components(
        "10B", "3D[42] 3D[42] 3F[42] 3G[42] 1F[411+33] 1F[411+33] 5P[321] 3D[321] 5D[321] 7S[222]");
    expect_components("12C", "1S[44] 3P[431] 1S[422] 5D[422] 3P[332]");
}

int main(int argc, char **argv)
{
    stream = random_stream_open(test_context(), 11, 0);
    for (int k = 1; k < argc; k++)
        add_case(*nucleus_from_name(argv[k]), true);
    static const char *const usual[] = {"2H",  "3H",  "3He", "4He", "5He", "6He",
                                        "6Li", "7Li", "7B",  "8He", "8Be"};
    for (size_t k = 0; argc == 1 && k < sizeof usual / sizeof *usual; k++) {
        const nucleus *species = nucleus_from_name(usual[k]);
        add_case(*species, true);
        if (species->nucleons <= 6)
            add_case(*species, false);
    }
    if (argc == 1) {
        add_excited("6Li", 6, 0);
        add_excited("6Li", 0, 2);
        add_excited("6He", 4, 2);
        add_excited("7Li", 1, 1);
        add_excited("8Be", 2, 2);
    }
    const int status = RUN_TESTS(
        TEST(any_exchange_changes_the_sign), TEST(j_squared_has_its_eigenvalue),
        TEST(t_squared_has_its_eigenvalue), TEST(rotations_and_translations_change_nothing),
        TEST(vectors_have_the_counted_sizes), TEST(ground_states_have_their_ls_terms));
    for (const sample *self = cases; self < cases + case_count; self++) {
        problem_destroy(self->nuclear);
        free(self->psi);
    }
    return status;
}
