/* The mixtures of LS terms that an untuned state starts from. */
#include "gfmc/trial/schematic_mixture.h"
#include "support/context.h"
#include "support/unit_test.h"

/* Ground states of the interaction (8-16)POT of Cohen and Kurath, Nucl. Phys. 73, 1, in the order
 * and with the signs of p_shell_states. */
static const struct {
    const char *name;
    double weights[MOST_COMPONENTS];
} fitted[] = {
    {"7Li", {0.977, 0.165, 0.105, -0.059, 0.058}},
    {"8Be", {0.974, 0.191, 0.115, -0.039, -0.001}},
    {"10B", {0.781, 0.369, -0.419, -0.140, 0.092, 0.152, -0.122, 0.091, -0.055, -0.028}},
    {"12C", {0.890, -0.402, -0.159, 0.125, 0.074}},
};

static void they_are_near_those_of_a_fitted_interaction(void)
{
    for (size_t k = 0; k < sizeof fitted / sizeof *fitted; k++) {
        double mixtures[MOST_COMPONENTS][MOST_COMPONENTS], overlap = 0;
        CU_ASSERT(schematic_mixtures(test_context(), nucleus_from_name(fitted[k].name), mixtures));
        for (int c = 0; c < MOST_COMPONENTS; c++)
            overlap += mixtures[0][c] * fitted[k].weights[c];
        ASSERT_NEAR(overlap, 1, 0.01);
    }
}

int main(void)
{
    return RUN_TESTS(TEST(they_are_near_those_of_a_fitted_interaction));
}
