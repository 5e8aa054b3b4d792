/* The chiral three-nucleon forces, term by term, against Pauli matrices. */
#include "support/context.h"
#include "support/unit_test.h"
#include "unit/gfmc/pauli.h"

#include <math.h>

static random_stream stream;

typedef struct {
    const problem *nuclear;
    configuration where;
} scene;

static double shape(const scene *self, int column, int i, int j)
{
    const triple_force *triple = self->nuclear->hamiltonian.triple;
    double shapes[SHAPE_COLUMNS] = {0};
    triple->shapes(triple, distance_fm(&self->where, i, j), shapes);
    return shapes[column];
}

/* X_ij */
static dense pion(const scene *self, int i, int j, dense in)
{
    const basis *space = self->nuclear->space;
    dense out = dense_zero(space);
    dense_add(space, out, shape(self, SHAPE_YUKAWA, i, j), sigma_sigma(space, i, j, in));
    return dense_add(space, out, shape(self, SHAPE_TENSOR, i, j),
                     tensor(space, &self->where, i, j, in));
}

/* Z_ij sigma_i . unit_ij */
static dense s_wave(const scene *self, int i, int j, dense in)
{
    const basis *space = self->nuclear->space;
    const double factor = shape(self, SHAPE_S_WAVE, i, j) / distance_fm(&self->where, i, j);
    dense out = dense_zero(space);
    for (int a = 0; a < 3; a++)
        dense_add(space, out, factor * (self->where.at[i][a] - self->where.at[j][a]),
                  sigma(space, i, a, in));
    return out;
}

/* The terms whose middle nucleon is j. */
static void add_triple(const scene *self, int i, int j, int k, dense in, dense out)
{
    const basis *space = self->nuclear->space;
    const triple_strengths of = force_triple_strengths(&self->nuclear->hamiltonian);
    for (int sign = -1; sign <= 1; sign += 2) {
        const double strength = sign > 0 ? of.anticommutator : of.commutator;
        dense mixed = tau_tau(space, i, j, tau_tau(space, j, k, in));
        dense_add(space, mixed, sign, tau_tau(space, j, k, tau_tau(space, i, j, in)));
        dense_add(space, out, strength, pion(self, i, j, pion(self, j, k, mixed)));
        dense_add(space, out, strength * sign, pion(self, j, k, pion(self, i, j, mixed)));
    }
    const double left = shape(self, SHAPE_CONTACT, i, j), right = shape(self, SHAPE_CONTACT, j, k);
    dense with_t = tau_tau(space, i, k, in);
    dense_add(space, out, of.s_wave, s_wave(self, i, j, s_wave(self, k, j, with_t)));
    dense_add(space, out, of.pion_contact * (left + right), pion(self, i, k, with_t));
    dense_add(space, out, of.isospin_contact * left * right, with_t);
    dense_add(space, out, of.central_contact * left * right, in);
}

static void check_force(const scene *self)
{
    const basis *space = self->nuclear->space;
    const pair_order order = pair_order_random(space, &stream);
    double complex *ket = random_state(space, &stream), *bra = random_state(space, &stream);
    KERNEL_BEST(probe_wave_function)(self->nuclear, &order, &self->where, ket);
    dense psi = dense_from(space, ket), image = dense_zero(space);
    for (int j = 0; j < space->nucleons; j++)
        for (int p = 0; p < space->pair_count; p++)
            if (space->pairs[p].first != j && space->pairs[p].second != j)
                add_triple(self, space->pairs[p].first, j, space->pairs[p].second, psi, image);
    const double expected = creal(dense_dot(space, dense_from(space, bra), image));
    const double size = sqrt(creal(dense_dot(space, image, image)));
    double found[TERM_COUNT];
    KERNEL_BEST(probe_hamiltonian)(self->nuclear, &order, &self->where, bra, found);
    CU_ASSERT(size > 0);
    ASSERT_NEAR((space->time_reversed ? 2 : 1) * (found[TERM_TWO_PION] + found[TERM_REPULSION]),
                expected, 2e-5 * size);
    dense_release();
}

/* The nucleons are close enough to feel the contact terms. */
static void check_constants(const char *name, const char *potential, bool good_isospin)
{
    problem *nuclear = disturbed_problem(nucleus_from_name(name), potential, good_isospin, &stream);
    scene self = {nuclear, random_configuration(&stream)};
    for (int k = 0; k < 3 * MOST_NUCLEONS; k++)
        self.where.at[k / 3][k % 3] *= 0.4;
    check_force(&self);
    for (int alone = 0; alone < MOST_TRIPLE_CONSTANTS; alone++) {
        for (int k = 0; k < MOST_TRIPLE_CONSTANTS; k++)
            nuclear->hamiltonian.changed[k] = (triple_constant){"changed", k == alone};
        check_force(&self);
    }
    problem_destroy(nuclear);
}

static void each_chiral_term_matches_pauli_matrices(void)
{
    check_constants("3H", "n2lo-1.2+3n", false);
    check_constants("4He", "nv2-ia+3n", true);
}

int main(void)
{
    stream = random_stream_open(test_context(), 11, 0);
    return RUN_TESTS(TEST(each_chiral_term_matches_pauli_matrices));
}
