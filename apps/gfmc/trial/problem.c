#include "gfmc/trial/problem.h"

#include "base/memory.h"

#include <math.h>

const char *const energy_term_names[TERM_COUNT] = {
    "kinetic",         "static",   "spin_orbit", "quadratic",   "charge_dependent",
    "electromagnetic", "two_pion", "repulsion",  "perturbation"};

typedef double channel_factors[PAIR_CHANNELS][PAIR_STRUCTURES];

static void find_factors(const force *source, force_parts parts, double r, channel_factors factors)
{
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
    }
}

/* The force that is propagated, with the Coulomb force spread over all pairs of isospin 1. */
static void find_propagated(const problem *self, double r, channel_factors factors)
{
    const force propagated = force_for_propagation(&self->hamiltonian);
    find_factors(&propagated, PART_ALL, r, factors);
    for (int k = 0; k < PAIR_STRUCTURES; k++) {
        double mean = 0;
        for (int c = PAIR_NP; c < PAIR_CHANNELS; c++)
            mean += self->channel_share[c] * factors[c][k];
        factors[PAIR_NP][k] = factors[PAIR_PP][k] = factors[PAIR_NN][k] = mean;
    }
}

/* What the sampled pairs give: zero without quadratic terms. */
static void find_sampled(const problem *self, double r, channel_factors factors)
{
    const force reprojected = force_has_quadratic_terms(&self->hamiltonian)
                                  ? force_for_propagation(&self->hamiltonian)
                                  : self->hamiltonian;
    channel_factors simpler;
    find_factors(&self->hamiltonian, PART_CHARGE_INDEPENDENT, r, factors);
    find_factors(&reprojected, PART_CHARGE_INDEPENDENT, r, simpler);
    for (int c = 0; c < PAIR_CHANNELS; c++)
        for (int k = 0; k < PAIR_STRUCTURES; k++)
            factors[c][k] -= simpler[c][k];
}

static void add_columns(double factor, channel_factors factors, int structures, double *values)
{
    for (int k = 0; k < structures; k++)
        for (int c = 0; c < PAIR_CHANNELS; c++)
            values[k * PAIR_CHANNELS + c] += factor * factors[c][k];
}

static void sample_linear(const void *argument, int knot, double r, double *values)
{
    static const force_parts parts[] = {PART_CHARGE_INDEPENDENT, PART_CHARGE_DEPENDENT,
                                        PART_ELECTROMAGNETIC};
    const problem *self = argument;
    double *perturbation = values + TABLE_PERTURBATION * LINEAR_COLUMNS;
    channel_factors factors;
    (void)knot;
    for (int table = TABLE_STRONG; table <= TABLE_ELECTROMAGNETIC; table++) {
        find_factors(&self->hamiltonian, parts[table], r, factors);
        add_columns(r, factors, LINEAR_STRUCTURES, values + table * LINEAR_COLUMNS);
        add_columns(r, factors, LINEAR_STRUCTURES, perturbation);
    }
    find_propagated(self, r, factors);
    add_columns(-r, factors, LINEAR_STRUCTURES, perturbation);
    find_sampled(self, r, factors);
    add_columns(-r, factors, LINEAR_STRUCTURES, perturbation);
    add_columns(-r, factors, LINEAR_STRUCTURES, values + TABLE_REPROJECTION * LINEAR_COLUMNS);
}

static void sample_quadratic(const void *self, int knot, double r, double *values)
{
    channel_factors factors;
    (void)knot;
    find_sampled(self, r, factors);
    add_columns(r, factors, PAIR_STRUCTURES, values);
}

static void sample_strength(const void *self, int knot, double r, double *values)
{
    channel_factors factors;
    double squares = 0;
    (void)knot;
    find_sampled(self, r, factors);
    for (int c = PAIR_T0; c <= PAIR_NP; c++)
        for (int k = LINEAR_STRUCTURES; k < PAIR_STRUCTURES; k++)
            squares += factors[c][k] * factors[c][k];
    const double strength = sqrt(squares) * r * r;
    values[0] = strength / (strength + 1e6);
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
    self->linear =
        radial_table_create(context, LINEAR_TABLES * LINEAR_COLUMNS, sample_linear, self);
    if (force_has_quadratic_terms(&self->hamiltonian)) {
        /* So many add about a fifth to the variance of the energy, and a third to its cost. */
        self->sampled_pairs =
            (int)fmin(self->space->pair_count, 2 + floor(self->species.nucleons / 4.0));
        self->quadratic = radial_table_create(context, POTENTIAL_COLUMNS, sample_quadratic, self);
        self->quadratic_strength = radial_table_create(context, 1, sample_strength, self);
    }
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
    radial_table_destroy(&self->linear);
    radial_table_destroy(&self->quadratic);
    radial_table_destroy(&self->quadratic_strength);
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
    (void)knot;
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
