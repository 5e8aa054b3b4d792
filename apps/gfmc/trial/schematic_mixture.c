/* Intermediate coupling. The exchange of positions orders the spatial symmetries, L^2 and S^2 order
 * the terms within one, and a one-body spin-orbit force mixes them. That force grows as the shell
 * fills. */
#include "gfmc/trial/schematic_mixture.h"

#include "base/memory.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#define EXCHANGE_MEV (-4.4)
#define ORBITAL_MEV 0.55
#define SPIN_MEV (-0.5)
#define SPIN_ORBIT_MEV (-2.2)
#define SPIN_ORBIT_A_NUCLEON_MEV (-0.3)

/* Weights are rounded to this, so that they do not depend on the eigensolver's last bits. */
#define WEIGHT_GRID 1e-4

void mixture_normalise(double weights[MOST_COMPONENTS])
{
    double length = 0;
    for (int k = 0; k < MOST_COMPONENTS; k++)
        length = hypot(length, weights[k]);
    for (int k = 0; k < MOST_COMPONENTS; k++)
        weights[k] /= length;
}

void mixture_round(double weights[MOST_COMPONENTS])
{
    double largest = 0;
    mixture_normalise(weights);
    for (int k = 0; k < MOST_COMPONENTS; k++)
        largest = fabs(weights[k]) > fabs(largest) ? weights[k] : largest;
    const double per_grid = copysign(1 / WEIGHT_GRID, largest);
    for (int k = 0; k < MOST_COMPONENTS; k++)
        weights[k] = round(weights[k] * per_grid) / fabs(per_grid) + 0.0; /* never minus zero */
}

int schematic_mixtures(adlb_context *context, const nucleus *species,
                       double mixtures[MOST_COMPONENTS][MOST_COMPONENTS])
{
    SCOPED p_shell_state *states = memory_allocate(context, MOST_COMPONENTS, sizeof *states);
    const int count = states ? p_shell_states(context, species, species->twice_j, states) : 0;
    const double spin_orbit_mev =
        SPIN_ORBIT_MEV + SPIN_ORBIT_A_NUCLEON_MEV * nucleus_p_nucleons(species);
    double energies_mev[MOST_COMPONENTS];
    memset(mixtures, 0, MOST_COMPONENTS * sizeof *mixtures);
    for (int k = 0; k < count; k++) {
        const p_shell_state *term = &states[k];
        for (int other = 0; other < count; other++)
            mixtures[k][other] = spin_orbit_mev * term->spin_orbit[other];
        mixtures[k][k] += EXCHANGE_MEV * term->exchange + ORBITAL_MEV * term->l * (term->l + 1) +
                          SPIN_MEV * term->twice_s * (term->twice_s + 2) / 4;
    }
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'L', count, mixtures[0], MOST_COMPONENTS,
                      energies_mev) != 0)
        return context_fail(context, "LAPACK found no mixture of the p-shell components");
    for (int k = 0; k < count; k++)
        mixture_round(mixtures[k]);
    return count;
}
