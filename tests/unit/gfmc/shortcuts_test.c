/* What is sampled or approximated for speed leaves every mean as it is. */
#include "support/context.h"
#include "support/unit_test.h"
#include "unit/gfmc/pauli.h"

#include <math.h>

static random_stream stream;

static void every_close_pair_has_a_mean_weight_of_one(void)
{
    problem *nuclear = disturbed_problem(nucleus_from_name("6Li"), "av18", true, &stream);
    const configuration where = random_configuration(&stream);
    double weights[MOST_PAIRS] = {0};
    int close = 0;
    KERNEL_BEST(probe_pair_weights)(nuclear, &where, 20000, weights);
    for (int p = 0; p < nuclear->space->pair_count; p++) {
        const nucleon_pair *pair = &nuclear->space->pairs[p];
        if (distance_fm(&where, pair->first, pair->second) > 2.5)
            continue;
        ASSERT_NEAR(weights[p], 1, 0.02);
        close++;
    }
    CU_ASSERT(close > nuclear->sampled_pairs);
    problem_destroy(nuclear);
}

static void a_guided_move_is_a_free_gaussian_once_weighed(void)
{
    enum { MOVES = 6000 };
    const guide repelling = {{-6}};
    const configuration start = {{{0, 0, 0}, {1, 0, 0}}};
    problem *nuclear = disturbed_problem(nucleus_from_name("2H"), "av8p", true, &stream);
    problem_set_time_step(test_context(), nuclear, 0.001);
    const double variance_fm2 = 0.001 * nuclear->hamiltonian.pair->hbar2_over_mass;
    double unweighed = 0, moments[3] = {0};
    for (int k = 0; k < MOVES; k++) {
        configuration moved = start;
        const double factor = KERNEL_BEST(probe_move)(nuclear, &repelling, &moved, &stream);
        const double apart = (moved.at[1][0] - moved.at[0][0] - 1) / sqrt(2 * variance_fm2);
        unweighed += apart / MOVES;
        for (int power = 0; power < 3; power++)
            moments[power] += factor * pow(apart, power) / MOVES;
    }
    CU_ASSERT(unweighed > 0.4);
    ASSERT_NEAR(moments[0], 1, 0.07);
    ASSERT_NEAR(moments[1], 0, 0.12);
    ASSERT_NEAR(moments[2], 1, 0.25);
    problem_destroy(nuclear);
}

static void the_folded_triples_and_the_rest_make_the_whole(void)
{
    static const char *const cases[][2] = {{"4He", "av18+uix"}, {"7Li", "nv2-ia+3n"}};
    for (int k = 0; k < 2; k++) {
        problem *nuclear =
            disturbed_problem(nucleus_from_name(cases[k][0]), cases[k][1], true, &stream);
        const configuration where = random_configuration(&stream);
        random_stream same = stream;
        double complex *whole = random_state(nuclear->space, &stream);
        double complex *parts = random_state(nuclear->space, &same);
        KERNEL_BEST(probe_triples)(nuclear, &where, false, whole);
        KERNEL_BEST(probe_triples)(nuclear, &where, true, parts);
        double error = 0, size = 0;
        for (int n = 0; n < nuclear->space->size; n++) {
            error += cabs(whole[n] - parts[n]);
            size += cabs(whole[n]);
        }
        ASSERT_NEAR(error / size, 0, 1e-4);
        problem_destroy(nuclear);
        dense_release();
    }
}

int main(void)
{
    stream = random_stream_open(test_context(), 7, 0);
    return RUN_TESTS(TEST(every_close_pair_has_a_mean_weight_of_one),
                     TEST(a_guided_move_is_a_free_gaussian_once_weighed),
                     TEST(the_folded_triples_and_the_rest_make_the_whole));
}
