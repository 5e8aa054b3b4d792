#include "gfmc/trial/problem.h"

#include "base/memory.h"

#include <math.h>

const char *const energy_term_names[TERM_COUNT] = {
    "kinetic",         "static",   "spin_orbit", "quadratic",   "charge_dependent",
    "electromagnetic", "two_pion", "repulsion",  "perturbation"};

typedef double channel_factors[PAIR_CHANNELS][PAIR_STRUCTURES];

/* The kinetic energy is a sum over pairs: for a function that is invariant under translation,
 * sum_i laplacian_i = (4 / A) sum laplacian_pair, and with weights tau_z,i a pair has the weight
 * tau_z + tau_z' - (Z - N) / A. */
static void find_factors(const problem *self, const force *source, force_parts parts, double r,
                         channel_factors factors)
{
    static const double pair_charge[PAIR_CHANNELS] = {[PAIR_PP] = 2, [PAIR_NN] = -2};
    const double nucleons = self->species.nucleons;
    const double excess = (2 * self->species.protons - nucleons) / nucleons;
    channel_potential v[PAIR_CHANNELS];
    force_channels(source, parts, r, v);
    for (int c = 0; c < PAIR_CHANNELS; c++) {
        double *on = factors[c];
        on[ON_SINGLET] = v[c].central[0];
        on[ON_TRANSVERSE] = v[c].central[1] + 2 * v[c].tensor;
        on[ON_AXIAL] = v[c].central[1] - 4 * v[c].tensor;
        on[ON_SPIN_ORBIT] = v[c].ls;
        on[ON_L2_SINGLET] = v[c].l2[0];
        on[ON_L2_TRIPLET] = v[c].l2[1];
        on[ON_SPIN_ORBIT_SQUARED] = v[c].ls2;
        on[ON_LAPLACIAN] = 0;
        if (parts & PART_CHARGE_INDEPENDENT)
            on[ON_LAPLACIAN] -= 2 / nucleons * source->pair->hbar2_over_mass;
        if (parts & PART_CHARGE_DEPENDENT)
            on[ON_LAPLACIAN] +=
                4 / nucleons * source->pair->mass_splitting * (pair_charge[c] - excess);
    }
}

/* The force that is propagated, with the Coulomb force spread over all pairs of isospin 1. */
static void find_propagated(const problem *self, double r, channel_factors factors)
{
    const force propagated = force_for_propagation(&self->hamiltonian);
    find_factors(self, &propagated, PART_ALL, r, factors);
    for (int k = 0; k < PAIR_STRUCTURES; k++) {
        double mean = 0;
        for (int c = PAIR_NP; c < PAIR_CHANNELS; c++)
            mean += self->channel_share[c] * factors[c][k];
        factors[PAIR_NP][k] = factors[PAIR_PP][k] = factors[PAIR_NN][k] = mean;
    }
}

typedef struct {
    const problem *nuclear;
    int table;
} table_choice;

static void sample_potential(const void *argument, int knot, double r, double *values)
{
    static const force_parts parts[POTENTIAL_TABLES] = {
        PART_CHARGE_INDEPENDENT, PART_CHARGE_DEPENDENT, PART_ELECTROMAGNETIC, PART_ALL};
    const table_choice *choice = argument;
    channel_factors factors, propagated = {{0}};
    (void)knot;
    find_factors(choice->nuclear, &choice->nuclear->hamiltonian, parts[choice->table], r, factors);
    if (choice->table == TABLE_PERTURBATION)
        find_propagated(choice->nuclear, r, propagated);
    for (int c = 0; c < PAIR_CHANNELS; c++)
        for (int k = 0; k < PAIR_STRUCTURES; k++)
            values[c * PAIR_STRUCTURES + k] = r * (factors[c][k] - propagated[c][k]);
}

static void share_channels(problem *self)
{
    const nucleus *species = &self->species;
    const double a = species->nucleons, z = species->protons, n = a - z;
    const double pairs = (3 * a * (a - 2) + species->twice_t * (species->twice_t + 2)) / 8;
    double *share = self->channel_share;
    share[PAIR_T0] = 1;
    share[PAIR_PP] = z * (z - 1) / 2 / fmax(pairs, 1);
    share[PAIR_NN] = n * (n - 1) / 2 / fmax(pairs, 1);
    share[PAIR_NP] = 1 - share[PAIR_PP] - share[PAIR_NN];
}

static bool tabulate(adlb_context *context, problem *self, const trial_parameters *parameters)
{
    if (!trial_function_create(context, &self->trial, &self->species, &self->hamiltonian,
                               self->shell, parameters))
        return context_fail(context, "these parameters give no trial function: the mixture is "
                                     "empty, or a radial equation has no solution");
    share_channels(self);
    for (int table = 0; table < POTENTIAL_TABLES; table++)
        self->potential[table] = radial_table_create(context, POTENTIAL_COLUMNS, sample_potential,
                                                     &(table_choice){self, table});
    self->shapes = triple_shapes_create(context, &self->hamiltonian);
    return context_ok(context);
}

problem *problem_create(adlb_context *context, const nucleus *species, const force *hamiltonian,
                        const trial_parameters *parameters, bool good_isospin)
{
    problem *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return NULL;
    self->species = *species;
    self->hamiltonian = *hamiltonian;
    self->space = basis_create(context, species->nucleons, species->protons,
                               good_isospin ? species->twice_t : ANY_ISOSPIN,
                               good_isospin && species->nucleons % 2 == 0 && species->nucleons > 2);
    self->shell = self->space ? shell_model_create(context, species, self->space, false) : NULL;
    if (self->shell && tabulate(context, self, parameters))
        return self;
    problem_destroy(self);
    return NULL;
}

void problem_destroy(problem *self)
{
    if (!self)
        return;
    trial_function_destroy(&self->trial);
    for (int table = 0; table < POTENTIAL_TABLES; table++)
        radial_table_destroy(&self->potential[table]);
    radial_table_destroy(&self->shapes);
    radial_table_destroy(&self->step);
    shell_model_destroy(self->shell);
    basis_destroy(self->space);
    free(self);
}

/* L.S is applied as a rotation, whose square adds v^2 r^2 S_across^2 / (4 h); that is taken out. */
static void stepped_potential(const problem *self, double r, channel_factors factors)
{
    find_propagated(self, r, factors);
    for (int c = 0; c < 2; c++) {
        const double spurious =
            pow(factors[c][ON_SPIN_ORBIT] * r, 2) / (4 * self->hamiltonian.pair->hbar2_over_mass);
        factors[c][ON_TRANSVERSE] -= spurious;
        factors[c][ON_AXIAL] -= 2 * spurious;
    }
}

/* Adding dt^2 h (grad v)^2 / 12 cancels the error of order dt^2 in the spectrum of one pair's
 * symmetric split (Takahashi and Imada). It levels off where it is no longer small. */
static void sample_step(const void *argument, int knot, double r, double *values)
{
    const problem *self = argument;
    const double dt = self->time_step_per_mev, h = self->hamiltonian.pair->hbar2_over_mass;
    const double span = 1e-4 * fmax(r, 0.01);
    channel_factors here, further;
    stepped_potential(self, r, here);
    stepped_potential(self, r + span, further);
    for (int c = 0; c < 2; c++) {
        const double turning = pow((here[c][ON_AXIAL] - here[c][ON_TRANSVERSE]) / r, 2);
        for (int k = ON_SINGLET; k <= ON_AXIAL; k++) {
            const double gradient_squared =
                pow((further[c][k] - here[c][k]) / span, 2) + k * turning;
            const double correction = dt * dt * dt * h * gradient_squared / 12;
            values[STEP_DAMPING + 3 * c + k] =
                exp(-(dt * here[c][k] + correction / (1 + 4 * correction)) / 2);
        }
        values[STEP_SPIN_ORBIT + c] = here[c][ON_SPIN_ORBIT];
    }
    values[STEP_SLOPE] = self->trial.slope_per_fm[knot];
}

bool problem_set_time_step(adlb_context *context, problem *self, double time_step_per_mev)
{
    radial_table_destroy(&self->step);
    self->time_step_per_mev = time_step_per_mev;
    self->step = radial_table_create(context, STEP_COLUMNS, sample_step, self);
    return context_ok(context);
}

double problem_added_repulsion_mev(const problem *self)
{
    return self->hamiltonian.pair->propagated ? self->trial.parameters.value[PROPAGATOR_REPULSION]
                                              : 0;
}
