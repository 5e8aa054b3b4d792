/* The one-body magnetic moment. With s = mu_p + mu_n and v = mu_p - mu_n its operator is
 *     mu = J / 2 + (s - 1/2) S + v sum tau_z s_i + sum tau_z l_i / 2.
 * Within a multiplet mu = g J, so g = <mu_n J_n> / <J_n^2> along any axis n: z for M = J, and y for
 * M = 0. The code has i mu_n and -i J_n, each of which is real and even under time reversal.
 * Differences are one-sided, as their first error has a mean of zero. */
#include "gfmc/basis/turned_mixture.h"
#include "gfmc/forces/argonne.h"
#include "gfmc/kernels/states.h"
#include "gfmc/observables/measured_packet.h"

enum { MOMENT, NORM, SUMS };

/* -i J_n times the trial function. */
typedef struct {
    trial_function trial;
    vector3 axis;
    double mean_square; /* of J_n */
    amplitude *state;
} turned_trial;

static void turn_trial(const workspace *work, turned_trial *self)
{
    const trial_function *trial = &work->nuclear->trial;
    const double j = work->nuclear->species.twice_j / 2.0;
    const bool about_y = work->space->time_reversed;
    self->trial = *trial;
    self->axis = (vector3){simd_splat(0), simd_splat(about_y), simd_splat(!about_y)};
    self->mean_square = about_y ? j * (j + 1) / 2 : j * j;
    self->state = work->derivatives;
    if (about_y)
        mixture_turn_about_y(&trial->mixture, work->nuclear->shell->p_nucleons,
                             &self->trial.mixture);
    else
        mixture_turn_about_z(&trial->mixture, j, &self->trial.mixture);
    wave_function(work, &self->trial, &work->own->order, work->own->positions, self->state);
}

/* 1 + angle i S_n, for a pair. */
static spin_matrix spin_turn(vector3 axis, double angle)
{
    const vector3 n = vector_times(simd_splat(angle), axis);
    const simd_real one = simd_splat(1);
    return (spin_matrix){one, {{one, -n.z, n.y}, {n.z, one, -n.x}, {-n.y, n.x, one}}};
}

/* Within one total isospin, tau_z is T_z (tau.T) / T (T + 1). That makes both spin terms a sum over
 * pairs of their spin, times a number for their isospin. */
static double pair_moment(const nucleus *species, double tau_tau)
{
    const double t = species->twice_t / 2.0, t_z = species->protons - species->nucleons / 2.0;
    const double isovector = t > 0 ? (PROTON_MOMENT - NEUTRON_MOMENT) * t_z / (t * (t + 1)) : 0;
    return (PROTON_MOMENT + NEUTRON_MOMENT - 0.5 + 1.5 * isovector) / (species->nucleons - 1) +
           isovector * tau_tau / 2;
}

static simd_real spin_part_of(const workspace *work, const turned_trial *turned)
{
    const nucleus *species = &work->nuclear->species;
    amplitude *image = turned->state + work->size;
    pair_operator factors[MOST_PAIRS];
    pair_operator_set(factors, spin_turn(turned->axis, TURN_RADIANS * pair_moment(species, -3)),
                      spin_turn(turned->axis, TURN_RADIANS * pair_moment(species, 1)));
    for (int p = 1; p < work->space->pair_count; p++)
        factors[p] = factors[0];
    state_copy(work, turned->state, image);
    state_multiply(work, &work->own->order, factors, image, NULL);
    state_add(work, simd_splat(-1), turned->state, image);
    return state_overlap(work, work->bra, image) / TURN_RADIANS;
}

/* One nucleon, drawn at random, stands for all. */
static simd_real orbital_part_of(const measured_packet *sample, const turned_trial *turned)
{
    const workspace *work = sample->work;
    const int nucleons = work->space->nucleons;
    random_stream random = stream_aside(sample, ASIDE_FOR_MOMENT);
    const int i = (int)(random_uniform(&random) * nucleons);
    amplitude *image = turned->state + work->size;
    vector3 moved[MOST_NUCLEONS];
    memcpy(moved, work->own->positions, (size_t)nucleons * sizeof *moved);
    moved[i] =
        vector_plus(moved[i], simd_splat(TURN_RADIANS), vector_cross(turned->axis, moved[i]));
    wave_function(work, &turned->trial, &work->own->order, moved, image);
    state_add(work, simd_splat(-1), turned->state, image);
    return nucleons / TURN_RADIANS *
           (state_proton_overlap(work, work->bra, i, image) -
            state_overlap(work, work->bra, image) / 2);
}

static void add_moment(const measured_packet *sample, const lane_sums *sums)
{
    const workspace *work = sample->work;
    const nucleus *species = &work->nuclear->species;
    if (species->twice_j == 0)
        return;
    turned_trial turned;
    turn_trial(work, &turned);
    simd_real sum = spin_part_of(work, &turned);
    if (2 * species->protons != species->nucleons)
        sum += orbital_part_of(sample, &turned);
    add_to_sum(sums, MOMENT, sample->weight * sum / turned.mean_square);
    add_to_sum(sums, NORM, sample->norm);
}

static void moment(const nucleus *species, const double *sums, double *means)
{
    *means = species->twice_j > 0 ? species->twice_j / 2.0 * (0.5 + sums[MOMENT]) : 0;
}

const observable KERNEL(magnetic_moment_observable) = {
    .name = "magnetic moment",
    .help = "Of the nucleons' spins and orbits at M = J, without exchange currents",
    .units = "mu_N",
    .parts = {{"magnetic_moment", .label = "magnetic moment"}},
    .sum_count = SUMS,
    .measure = add_moment,
    .has_own_norm = true,
    .average = moment,
};
