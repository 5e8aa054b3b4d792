/* In each spin and isospin channel the pair function solves the two-body equations in the lowest
 * partial wave. A well of adjustable depth stands for the other nucleons, and a long-range term
 * gives the tail that a nucleon has when it leaves the rest. */
#include "gfmc/trial/trial_function.h"

#include "base/memory.h"
#include "gfmc/forces/argonne.h"

#include <math.h>

enum {
    POINTS_A_KNOT = 2,
    POINTS = POINTS_A_KNOT * TABLE_KNOTS,
    SCALE_POINT = 3 * POINTS / 8 /* 1.8 fm, where a pair function equals its scale */
};

/* Tails are pure exponentials by here, and further out they may underflow. */
#define FARTHEST_FM 40.0

typedef struct {
    adlb_context *context;
    int nucleons, p_nucleons; /* the first counts the core alone */
    double hbar2_over_mass;
    const double *value;
    channel_potential potential[POINTS][2]; /* by isospin */
    radial_point equation[POINTS];
    radial_value f[2][2][POINTS]; /* by spin and isospin: u is central, w multiplies S12 */
    radial_value orbital[POINTS];
} pair_functions;

static double woods_saxon(double r, double radius, double edge)
{
    return 1 / (1 + exp(fmin((r - radius) / edge, 600)));
}

static double tail_decay_per_fm(const pair_functions *self, const double *channel)
{
    return sqrt(2 * channel[SEPARATION] /
                ((self->nucleons - 1) * self->nucleons * self->hbar2_over_mass));
}

/* Makes f tend to (exp(-kr) / r)^(1 / (A - 1)). */
static double tail_potential(const pair_functions *self, const double *channel, int l, double r)
{
    const double h = self->hbar2_over_mass, n = 1.0 / (self->nucleons - 1), p = l + 1 - n;
    const double decay = tail_decay_per_fm(self, channel);
    const double onset = -expm1(-pow(r / channel[TAIL_ONSET], 2));
    return h *
           (decay * decay + onset * (-2 * decay * p / r + (p * (p - 1) - l * (l + 1)) / (r * r)));
}

static radial_point pair_equation(const pair_functions *self, int spin, int isospin, int point)
{
    const double *channel = &self->value[(2 * spin + isospin) * CHANNEL_PARAMETERS];
    const double *tensor = &self->value[PARAMETER_TENSOR_10 + isospin * TENSOR_PARAMETERS];
    const double r = radial_grid_fm(point, POINTS);
    const int l = spin == isospin;
    channel_potential v = self->potential[point][isospin];

    if (spin == 0)
        v = (channel_potential){.central = {0, v.central[0]}};
    else
        v.tensor +=
            tensor[TENSOR_SCREENING] * woods_saxon(r, tensor[TENSOR_RADIUS], channel[WELL_EDGE]);
    v.central[1] += tail_potential(self, channel, l, r);
    radial_point result = radial_triplet(&v, l, self->hbar2_over_mass, r);
    result.weight = woods_saxon(r, channel[WELL_RADIUS], channel[WELL_EDGE]);
    return result;
}

static bool solve_channel(pair_functions *self, int spin, int isospin)
{
    radial_value *f = self->f[spin][isospin];
    double depth_mev;
    for (int k = 1; k < POINTS; k++)
        self->equation[k] = pair_equation(self, spin, isospin, k);
    if (!radial_solve(self->context, self->equation, POINTS, self->hbar2_over_mass, &depth_mev, f))
        return false;

    const int power = spin == isospin ? 2 : 1;
    const double scale = self->value[(2 * spin + isospin) * CHANNEL_PARAMETERS + CHANNEL_SCALE] *
                         pow(radial_grid_fm(SCALE_POINT, POINTS), power) / f[SCALE_POINT].u;
    const double tensor_scale =
        self->value[PARAMETER_TENSOR_10 + isospin * TENSOR_PARAMETERS + TENSOR_SCALE] / sqrt(8);
    for (int k = 1; k < POINTS; k++) {
        const double factor = scale / pow(radial_grid_fm(k, POINTS), power);
        f[k] = (radial_value){factor * f[k].u, factor * tensor_scale * f[k].w};
    }
    f[0] = (radial_value){3 * f[1].u - 3 * f[2].u + f[3].u, 0};
    return isfinite(scale);
}

/* A p wave about the core's centre of mass, in a well as deep as its separation energy needs. */
static bool solve_orbital(pair_functions *self)
{
    const double *value = self->value;
    const double h = self->hbar2_over_mass * (CORE_PLACES + 1) / (2 * CORE_PLACES);
    radial_value *phi = self->orbital;
    double depth_mev;
    for (int k = 1; k < POINTS; k++) {
        const double r = radial_grid_fm(k, POINTS), v = value[ORBITAL_SEPARATION] + 2 * h / (r * r);
        self->equation[k] =
            (radial_point){v, 0, 2 * v, woods_saxon(r, value[ORBITAL_RADIUS], value[ORBITAL_EDGE])};
    }
    if (!radial_solve(self->context, self->equation, POINTS, h, &depth_mev, phi))
        return false;
    const double scale = radial_grid_fm(SCALE_POINT, POINTS) / phi[SCALE_POINT].u;
    for (int k = 1; k < POINTS; k++)
        phi[k].u *= scale / pow(radial_grid_fm(k, POINTS), 2);
    phi[0].u = 3 * phi[1].u - 3 * phi[2].u + phi[3].u;
    return true;
}

static void sample_orbital(const void *source, int knot, double r, double *values)
{
    (void)r;
    values[0] = ((const pair_functions *)source)->orbital[knot * POINTS_A_KNOT].u;
}

/* The logarithm of a factor that takes back a share of the core's confining tail. */
static double log_release(const pair_functions *self, const double *release, double r)
{
    const double decay = fmin(tail_decay_per_fm(self, &self->value[PARAMETER_01]),
                              tail_decay_per_fm(self, &self->value[PARAMETER_10]));
    const double range = release[RELEASE_RANGE];
    return release[RELEASE_POWER] * log1p(r * r / (range * range)) +
           release[RELEASE_SHARE] * decay * (hypot(fmin(r, FARTHEST_FM), range) - range);
}

static void sample_trial(const void *source, int knot, double r, double *values)
{
    const pair_functions *self = source;
    const double *value = self->value;
    for (int isospin = 0; isospin < 2; isospin++) {
        const radial_value triplet = self->f[1][isospin][knot * POINTS_A_KNOT];
        double *factors = &values[isospin ? TRIAL_ISOSPIN_1 : TRIAL_ISOSPIN_0];
        factors[0] = self->f[0][isospin][knot * POINTS_A_KNOT].u;
        factors[1] = triplet.u + 2 * triplet.w;
        factors[2] = triplet.u - 4 * triplet.w;
    }
    if (self->p_nucleons > 0) {
        /* Between nucleons far apart, only the central correlation is left. */
        const double mean = S_WAVE_MEAN(values), kept = exp(-pow(r / value[OPERATOR_RANGE], 2));
        for (int k = 0; k < TRIAL_QUENCH_DECAY; k++)
            values[k] = mean + kept * (values[k] - mean);
        values[TRIAL_LOG_SP] = log_release(self, &value[PARAMETER_SP], r);
        values[TRIAL_LOG_PP] = log_release(self, &value[PARAMETER_PP], r);
    }
    const double rounded = sqrt(1 + r * r) - 1; /* r without its cusp */
    values[TRIAL_QUENCH_DECAY] = exp(-value[QUENCH_DECAY] * rounded);
    values[TRIAL_TRIANGLE_DECAY] = exp(-value[TRIANGLE_DECAY] * rounded);
    values[TRIAL_CONTACT] = exp(-pow(r / value[QUENCH_CONTACT_RADIUS], 2));
    values[TRIAL_YUKAWA] = argonne_yukawa_shape(value[TWO_PION_SCALE] * r);
    values[TRIAL_TENSOR] = argonne_tensor_shape(value[TWO_PION_SCALE] * r);
    values[TRIAL_REPULSION] = pow(argonne_tensor_shape(value[REPULSION_SCALE] * r), 2);
}

bool trial_function_create(adlb_context *context, trial_function *self, const nucleus *species,
                           const force *hamiltonian, const shell_model *shell,
                           const trial_parameters *parameters)
{
    /* AV8' equals AV18 in these waves. The deuteron keeps every term, and so is exact. */
    const force source = species->nucleons == 2 ? *hamiltonian : force_for_propagation(hamiltonian);
    SCOPED pair_functions *pairs = memory_allocate(context, 1, sizeof *pairs);
    if (!pairs)
        return false;
    pairs->context = context;
    pairs->p_nucleons = nucleus_p_nucleons(species);
    pairs->nucleons = species->nucleons - pairs->p_nucleons;
    pairs->hbar2_over_mass = hamiltonian->pair->hbar2_over_mass;
    pairs->value = parameters->value;
    for (int k = 1; k < POINTS; k++) {
        channel_potential v[PAIR_CHANNELS];
        force_channels(&source, species->nucleons == 2 ? PART_ALL : PART_CHARGE_INDEPENDENT,
                       radial_grid_fm(k, POINTS), v);
        pairs->potential[k][0] = v[PAIR_T0];
        pairs->potential[k][1] = v[PAIR_NP];
    }
    bool solved = pairs->p_nucleons == 0 || solve_orbital(pairs);
    for (int channel = 0; solved && channel < 4; channel++)
        solved = solve_channel(pairs, channel / 2, channel % 2);
    shell_model_mix(shell, &parameters->value[PARAMETER_MIX], &self->mixture);
    solved = solved && self->mixture.census_start[CENSUSES] > 0;
    if (solved) {
        self->parameters = *parameters;
        self->has_urbana = has_urbana_correlation(species, hamiltonian);
        self->is_folded = has_folded_correlation(species, hamiltonian);
        self->table = radial_table_create(context, TRIAL_COLUMNS, sample_trial, pairs);
        self->orbital = radial_table_create(context, 1, sample_orbital, pairs);
    }
    return solved && context_ok(context);
}

void trial_function_destroy(trial_function *self)
{
    radial_table_destroy(&self->table);
    radial_table_destroy(&self->orbital);
}
