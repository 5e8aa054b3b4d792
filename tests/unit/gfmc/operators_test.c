/* Every kernel against its definition in Pauli matrices. */
#include "gfmc/forces/argonne.h"
#include "support/context.h"
#include "support/unit_test.h"
#include "unit/gfmc/pauli.h"

#include <math.h>

static random_stream stream;

static pair_numbers random_numbers(void)
{
    pair_numbers numbers;
    for (int p = 0; p < MOST_PAIRS; p++)
        random_normals(&stream, numbers.of[p], 6);
    return numbers;
}

static dense scaled(const basis *space, double complex factor, dense in)
{
    return dense_add(space, dense_zero(space), factor, in);
}

static dense pair_factor(const basis *space, const configuration *where, int pair, const double *f,
                         dense in)
{
    const int i = space->pairs[pair].first, j = space->pairs[pair].second;
    dense out = dense_zero(space), with_tau = tau_tau(space, i, j, in);
    for (int isospin = 0; isospin < 2; isospin++, f += 3) {
        dense part = dense_add(space, scaled(space, isospin ? 0.75 : 0.25, in),
                               isospin ? 0.25 : -0.25, with_tau);
        const double triplet = (2 * f[1] + f[2]) / 3;
        dense_add(space, out, (3 * triplet + f[0]) / 4, part);
        dense_add(space, out, (triplet - f[0]) / 4, sigma_sigma(space, i, j, part));
        dense_add(space, out, (f[1] - f[2]) / 6, tensor(space, where, i, j, part));
    }
    return out;
}

/* X_ij */
static dense pion(const basis *space, const configuration *where, const pair_numbers *numbers,
                  int i, int j, dense in)
{
    const double *shape = numbers->of[space->pair_of[i][j]];
    return dense_add(space, scaled(space, shape[0], sigma_sigma(space, i, j, in)), shape[1],
                     tensor(space, where, i, j, in));
}

static dense two_pion(const basis *space, const configuration *where, const pair_numbers *numbers,
                      dense in)
{
    dense out = dense_zero(space);
    for (int j = 0; j < space->nucleons; j++)
        for (int k = 0; k < space->nucleons; k++)
            for (int i = 0; i < k && k != j; i++) {
                if (i == j)
                    continue;
                dense one = tau_tau(space, i, j, tau_tau(space, j, k, in));
                dense other = tau_tau(space, j, k, tau_tau(space, i, j, in));
                for (int sign = -1; sign <= 1; sign += 2) {
                    dense mixed = dense_add(space, scaled(space, 1, one), sign, other);
                    const double weight = sign > 0 ? 1 : 0.25;
                    dense_add(space, out, weight,
                              pion(space, where, numbers, i, j,
                                   pion(space, where, numbers, j, k, mixed)));
                    dense_add(space, out, weight * sign,
                              pion(space, where, numbers, j, k,
                                   pion(space, where, numbers, i, j, mixed)));
                }
            }
    return out;
}

typedef void problem_check(const problem *nuclear, const configuration *where);

/* A <= 4 in both bases, then the first `extra` of the p shell. */
static void for_small_nuclei(problem_check *check, int extra)
{
    for (int k = 0; k < 8 + extra; k++) {
        problem *nuclear =
            disturbed_problem(&nuclei[k < 8 ? k / 2 : k - 4], "av18+uix", k >= 8 || k % 2, &stream);
        const configuration where = random_configuration(&stream);
        check(nuclear, &where);
        problem_destroy(nuclear);
        dense_release();
    }
}

static void check_pair_product(const problem *nuclear, const configuration *where)
{
    const basis *space = nuclear->space;
    const pair_numbers numbers = random_numbers();
    const pair_order order = pair_order_random(space, &stream);
    for (int reversed = 0; reversed < 2; reversed++) {
        double complex *state = random_state(space, &stream);
        dense expected = dense_from(space, state);
        for (int k = 0; k < space->pair_count; k++) {
            const nucleon_pair *listed = &space->pairs[reversed ? space->pair_count - 1 - k : k];
            const int p =
                space->pair_of[order.nucleon[listed->first]][order.nucleon[listed->second]];
            expected = pair_factor(space, where, p, numbers.of[p], expected);
        }
        KERNEL_BEST(probe_pair_product)(nuclear, &order, reversed, where, &numbers, state);
        ASSERT_NEAR(dense_distance(space, dense_from(space, state), expected), 0, 1e-12);
    }
}

static void pair_product_matches_pauli_matrices(void)
{
    for_small_nuclei(check_pair_product, 2);
}

static void a_product_in_tiles_matches_pauli_matrices(void)
{
    problem *nuclear = disturbed_problem(nucleus_from_name("7Li"), "av18+uix", true, &stream);
    const configuration where = random_configuration(&stream);
    check_pair_product(nuclear, &where);
    problem_destroy(nuclear);
    dense_release();
}

static void check_two_pion(const problem *nuclear, const configuration *where)
{
    const basis *space = nuclear->space;
    const pair_numbers numbers = random_numbers();
    double complex *state = random_state(space, &stream);
    dense expected = two_pion(space, where, &numbers, dense_from(space, state));
    KERNEL_BEST(probe_two_pion)(nuclear, where, &numbers, state);
    if (space->nucleons > 2)
        ASSERT_NEAR(dense_distance(space, dense_from(space, state), expected), 0, 1e-12);
}

static void two_pion_force_matches_pauli_matrices(void)
{
    for_small_nuclei(check_two_pion, 0);
}

/* The trial function near one configuration. */
typedef struct {
    const problem *nuclear;
    const configuration *where;
    pair_order order;
    dense psi;
} neighbourhood;

#define STEP_FM 2e-4

/* Nucleon i moves by `share` of the shift, and j by the rest, backwards. */
static dense shifted(const neighbourhood *near, int i, int j, double share, const double shift[3])
{
    configuration moved = *near->where;
    for (int a = 0; a < 3; a++) {
        moved.at[i][a] += share * shift[a];
        moved.at[j][a] -= (1 - share) * shift[a];
    }
    double complex *stored = random_state(near->nuclear->space, &stream);
    KERNEL_BEST(probe_wave_function)(near->nuclear, &near->order, &moved, stored);
    return dense_from(near->nuclear->space, stored);
}

static void differentiate(const neighbourhood *near, int i, int j, double share, dense gradient[3],
                          dense hessian[3][3])
{
    const basis *space = near->nuclear->space;
    for (int a = 0; a < 3; a++) {
        gradient[a] = dense_zero(space);
        for (int b = 0; b <= a; b++) {
            hessian[a][b] = hessian[b][a] = dense_zero(space);
            for (int corner = 0; corner < 4; corner++) {
                const double first = corner & 1 ? 1 : -1, second = corner & 2 ? 1 : -1;
                double shift[3] = {0};
                shift[a] += first * STEP_FM;
                shift[b] += second * STEP_FM;
                dense value = shifted(near, i, j, share, shift);
                dense_add(space, hessian[a][b], first * second / (4 * STEP_FM * STEP_FM), value);
                if (a == b)
                    dense_add(space, gradient[a], (first + second) / (8 * STEP_FM), value);
            }
        }
    }
}

static int epsilon(int a, int b, int c)
{
    return (a - b) * (b - c) * (c - a) / 2;
}

static dense pair_spin(const basis *space, int i, int j, int axis, dense in)
{
    return dense_add(space, scaled(space, 0.5, sigma(space, i, axis, in)), 0.5,
                     sigma(space, j, axis, in));
}

/* L_a = -i eps_abc r_b d_c, so L_a L_d = -eps_abc eps_def r_b (delta_ce d_f + r_e d_c d_f). */
static void orbital_operators(const neighbourhood *near, int i, int j, dense *ls, dense *l2,
                              dense *ls2)
{
    const basis *space = near->nuclear->space;
    dense gradient[3], hessian[3][3];
    double r[3];
    differentiate(near, i, j, 0.5, gradient, hessian);
    for (int a = 0; a < 3; a++)
        r[a] = near->where->at[i][a] - near->where->at[j][a];
    *ls = dense_zero(space), *l2 = dense_zero(space), *ls2 = dense_zero(space);
    for (int ad = 0; ad < 9; ad++) {
        const int a = ad / 3, d = ad % 3;
        dense once = dense_zero(space), twice = dense_zero(space);
        for (int n = 0; n < 81; n++) {
            const int b = n % 3, c = n / 3 % 3, e = n / 9 % 3, f = n / 27;
            const double factor = -epsilon(a, b, c) * epsilon(d, e, f) * r[b];
            if (n < 9)
                dense_add(space, once, -I * r[b] * epsilon(a, b, c), gradient[c]);
            if (factor != 0)
                dense_add(space, dense_add(space, twice, factor * (c == e), gradient[f]),
                          factor * r[e], hessian[c][f]);
        }
        dense_add(space, *ls, a == d, pair_spin(space, i, j, a, once));
        dense_add(space, *l2, a == d, twice);
        dense_add(space, *ls2, 1, pair_spin(space, i, j, a, pair_spin(space, i, j, d, twice)));
    }
}

static dense charges_are(const basis *space, int i, int j, int first, int second, dense in)
{
    dense once = dense_add(space, scaled(space, 0.5, in), first * 0.5, tau(space, i, 2, in));
    return dense_add(space, scaled(space, 0.5, once), second * 0.5, tau(space, j, 2, once));
}

static void add_electromagnetic(const basis *space, int i, int j, double r_fm, const dense *op,
                                dense sum)
{
    double em[EM_TERM_COUNT];
    argonne_electromagnetic(r_fm, em);
    const double central[3] = {em[0] + em[1] + em[2] + em[3], 0, em[EM_COULOMB_NP]};
    for (int charges = 0; charges < 4; charges++) {
        const int first = charges & 1 ? 1 : -1, second = charges & 2 ? 1 : -1;
        const int kind = first != second ? 2 : first < 0;
        dense part = scaled(space, central[kind], op[OP_CENTRAL]);
        dense_add(space, part, em[EM_SPIN_PP + kind], op[OP_SPIN]);
        dense_add(space, part, em[EM_TENSOR_PP + kind], op[OP_TENSOR]);
        dense_add(space, part, em[EM_LS_PP + kind], op[OP_LS]);
        dense_add(space, sum, 1, charges_are(space, i, j, first, second, part));
    }
}

static void add_pair_terms(const neighbourhood *near, int i, int j, dense *terms)
{
    const basis *space = near->nuclear->space;
    const double r_fm = distance_fm(near->where, i, j);
    dense op[OPERATOR_COUNT], psi = near->psi;
    double v[OPERATOR_COUNT];
    op[OP_CENTRAL] = psi;
    op[OP_SPIN] = sigma_sigma(space, i, j, psi);
    op[OP_TENSOR] = tensor(space, near->where, i, j, psi);
    orbital_operators(near, i, j, &op[OP_LS], &op[OP_L2], &op[OP_LS2]);
    op[OP_L2_SPIN] = sigma_sigma(space, i, j, op[OP_L2]);
    for (int p = 0; p < OP_ISOTENSOR; p += 2)
        op[p + 1] = tau_tau(space, i, j, op[p]);
    for (int p = 0; p < 3; p++)
        op[OP_ISOTENSOR + p] = dense_add(space, scaled(space, -1, op[2 * p + 1]), 3,
                                         tau(space, i, 2, tau(space, j, 2, op[2 * p])));
    op[OP_ISOVECTOR] = dense_add(space, tau(space, i, 2, psi), 1, tau(space, j, 2, psi));

    force_operators(near->nuclear->hamiltonian.pair, r_fm, v);
    for (int p = 0; p < ARGONNE_OPERATORS; p++)
        dense_add(space,
                  terms[p < OP_LS          ? TERM_STATIC
                        : p < OP_L2        ? TERM_SPIN_ORBIT
                        : p < OP_ISOTENSOR ? TERM_QUADRATIC
                                           : TERM_CHARGE_DEPENDENT],
                  v[p], op[p]);
    add_electromagnetic(space, i, j, r_fm, op, terms[TERM_ELECTROMAGNETIC]);
}

static void add_kinetic(const neighbourhood *near, int i, dense sum)
{
    const basis *space = near->nuclear->space;
    const double square = HBAR_C_MEV_FM * HBAR_C_MEV_FM;
    dense gradient[3], hessian[3][3];
    differentiate(near, i, i, 1, gradient, hessian);
    for (int a = 0; a < 3; a++) {
        dense_add(space, sum, -square / (2 * PROTON_MASS_MEV),
                  charges_are(space, i, i, 1, 1, hessian[a][a]));
        dense_add(space, sum, -square / (2 * NEUTRON_MASS_MEV),
                  charges_are(space, i, i, -1, -1, hessian[a][a]));
    }
}

static void add_triples(const neighbourhood *near, dense *terms)
{
    const basis *space = near->nuclear->space;
    pair_numbers shapes;
    for (int p = 0; p < space->pair_count; p++) {
        const double r_fm = distance_fm(near->where, space->pairs[p].first, space->pairs[p].second);
        shapes.of[p][0] = argonne_yukawa_shape(r_fm);
        shapes.of[p][1] = argonne_tensor_shape(r_fm);
    }
    dense_add(space, terms[TERM_TWO_PION], URBANA_TWO_PION_MEV,
              two_pion(space, near->where, &shapes, near->psi));
    for (int j = 0; j < space->nucleons; j++)
        for (int k = 0; k < space->nucleons; k++)
            for (int i = 0; i < k; i++)
                if (i != j && k != j)
                    dense_add(space, terms[TERM_REPULSION],
                              URBANA_REPULSION_MEV * pow(shapes.of[space->pair_of[i][j]][1] *
                                                             shapes.of[space->pair_of[j][k]][1],
                                                         2),
                              near->psi);
}

static void check_hamiltonian(const problem *nuclear, const configuration *where)
{
    const basis *space = nuclear->space;
    neighbourhood near = {nuclear, where, pair_order_random(space, &stream), NULL};
    near.psi = shifted(&near, 0, 0, 1, (double[3]){0});
    dense terms[TERM_PERTURBATION];
    for (int term = 0; term < TERM_PERTURBATION; term++)
        terms[term] = dense_zero(space);
    for (int j = 0; j < space->nucleons; j++) {
        add_kinetic(&near, j, terms[TERM_KINETIC]);
        for (int i = 0; i < j; i++)
            add_pair_terms(&near, i, j, terms);
    }
    add_triples(&near, terms);

    double complex *stored = random_state(space, &stream);
    dense bra = dense_from(space, stored);
    const double halves = space->time_reversed ? 2 : 1;
    const double scale = sqrt(creal(dense_dot(space, near.psi, near.psi)));
    double found[TERM_COUNT], total = 0;
    KERNEL_BEST(probe_hamiltonian)(nuclear, &near.order, where, stored, found);
    for (int term = 0; term < TERM_PERTURBATION; term++) {
        const double expected = creal(dense_dot(space, bra, terms[term]));
        const double size = sqrt(creal(dense_dot(space, terms[term], terms[term])));
        ASSERT_NEAR(halves * found[term], expected, 2e-5 * size + 1e-6 * scale);
        total += expected;
    }
    if (space->twice_t != ANY_ISOSPIN)
        ASSERT_NEAR(creal(dense_dot(space, bra, dense_from(space, stored))), total, 1e-2 * scale);
}

static void every_term_of_av18_and_urbana_matches_pauli_matrices(void)
{
    for_small_nuclei(check_hamiltonian, 0);
}

/* 8Be in the charge basis and 10B have several tiles, without and with time reversal. */
static void blocks_do_not_change_the_result(void)
{
    for (int good_isospin = 0; good_isospin < 2; good_isospin++) {
        problem *tiled = disturbed_problem(nucleus_from_name(good_isospin ? "10B" : "8Be"),
                                           "av18+uix", good_isospin, &stream);
        basis one_tile = *tiled->space;
        problem whole = *tiled;
        one_tile.tile_count = 1;
        whole.space = &one_tile;
        CU_ASSERT(tiled->space->tile_count > 1);
        const configuration where = random_configuration(&stream);
        const pair_numbers numbers = random_numbers();
        const pair_order order = pair_order_random(&one_tile, &stream);
        double complex *state[2];
        for (int k = 0; k < 2; k++) {
            random_stream same = stream;
            const problem *nuclear = k ? tiled : &whole;
            state[k] = random_state(&one_tile, &same);
            KERNEL_BEST(probe_pair_product)
            (nuclear, &order, good_isospin, &where, &numbers, state[k]);
            KERNEL_BEST(probe_two_pion)(nuclear, &where, &numbers, state[k]);
        }
        double error = 0, size = 0;
        for (int k = 0; k < one_tile.size; k++) {
            error += cabs(state[0][k] - state[1][k]);
            size += cabs(state[0][k]);
        }
        ASSERT_NEAR(error / size, 0, 1e-12);
        problem_destroy(tiled);
        dense_release();
    }
}

int main(void)
{
    stream = random_stream_open(test_context(), 7, 0);
    return RUN_TESTS(
        TEST(pair_product_matches_pauli_matrices), TEST(two_pion_force_matches_pauli_matrices),
        TEST(every_term_of_av18_and_urbana_matches_pauli_matrices),
        TEST(a_product_in_tiles_matches_pauli_matrices), TEST(blocks_do_not_change_the_result));
}
