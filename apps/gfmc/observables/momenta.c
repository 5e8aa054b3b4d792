/* Momentum distributions, as the Fourier transform of the overlap with a trial function in which
 * one nucleon has moved by x. A sample integrates along a whole line, so its noise falls with k
 * too. */
#include "gfmc/kernels/states.h"
#include "gfmc/observables/measured_packet.h"

#include <math.h>

enum { PROTONS, NEUTRONS, PARTS, MOMENTA = 61, NORM = PARTS * MOMENTA, MOST_STEPS = 200 };
#define MOMENTUM_STEP_PER_FM 0.1

/* The points are shifted at random, so a longer step would add noise and no bias. */
#define STEP_FM 0.4

/* A line ends where x times the trial function is this share of its greatest. */
#define FAINTEST 1e-3

/* The shape of a nucleon's density, as exp(-remoteness). It affects the noise alone. */
#define DECAY_PER_FM 1.2
#define PLATEAU_FM 2.0

typedef struct {
    int nucleon;
    bool is_symmetric;
    vector3 direction;
    simd_real sums[PARTS][MOMENTA]; /* of the overlap times x^2 sin(kx) / kx */
} line;

static vector3 random_direction(random_stream *random)
{
    double uniform[2][SIMD_LANES];
    random_uniforms(random, uniform[0], SIMD_LANES);
    random_uniforms(random, uniform[1], SIMD_LANES);
    const simd_real z = 2 * simd_load(uniform[0]) - 1, across = simd_sqrt(1 - z * z);
    simd_real sine, cosine;
    simd_sincos(2 * M_PI * simd_load(uniform[1]), &sine, &cosine);
    return (vector3){across * cosine, across * sine, z};
}

static void add_point(line *self, double x_fm, simd_real protons, simd_real all)
{
    const double angle = MOMENTUM_STEP_PER_FM * x_fm, twice_cosine = 2 * cos(angle);
    double sine = 0, before = -sin(angle) / angle; /* of k times the angle, over the angle */
    for (int k = 0; k < MOMENTA; k++) {
        const double kernel = x_fm * x_fm * (k > 0 ? sine / k : 1);
        const double next = twice_cosine * sine - before;
        self->sums[PROTONS][k] += kernel * protons;
        self->sums[NEUTRONS][k] += kernel * (all - protons);
        before = sine;
        sine = next;
    }
}

/* The centre of mass is at the origin until the nucleon moves. */
static simd_real remoteness(const workspace *work, int nucleon, vector3 moved)
{
    const vector3 r = vector_plus(moved, simd_splat(1.0 / (work->space->nucleons - 1)),
                                  work->own->positions[nucleon]);
    return DECAY_PER_FM * simd_sqrt(vector_dot(r, r) + PLATEAU_FM * PLATEAU_FM);
}

/* In VMC the integrand is symmetric in the nucleon's two places, so its weights in the two orders
 * need only add up to 2. Most goes to the order that starts nearer the centre: a line that comes in
 * from the thinly sampled tail has no finite variance. */
static simd_real share_of(const workspace *work, const line *self, vector3 moved)
{
    const int i = self->nucleon;
    if (!self->is_symmetric)
        return simd_splat(1);
    return 2 / (1 + simd_exp(remoteness(work, i, work->own->positions[i]) -
                             remoteness(work, i, moved)));
}

static void follow(const workspace *work, line *self, double x_fm, double step_fm)
{
    const int i = self->nucleon;
    amplitude *ket = work->derivatives;
    vector3 moved[MOST_NUCLEONS];
    memcpy(moved, work->own->positions, (size_t)work->space->nucleons * sizeof *moved);
    simd_real greatest = {0};
    bool goes_on = true;
    for (int step = 0; goes_on && step < MOST_STEPS && workspace_goes_on(work); step++) {
        moved[i] = vector_plus(work->own->positions[i], simd_splat(x_fm), self->direction);
        wave_function(work, &work->nuclear->trial, &work->own->order, moved, ket);
        const simd_real share = share_of(work, self, moved[i]);
        add_point(self, x_fm, share * state_proton_overlap(work, work->bra, i, ket),
                  share * state_overlap(work, work->bra, ket));
        const simd_real square = x_fm * x_fm * state_overlap(work, ket, ket);
        greatest = simd_max(square, greatest);
        goes_on = false;
        for (int lane = 0; lane < SIMD_LANES; lane++)
            goes_on |= square[lane] > FAINTEST * FAINTEST * greatest[lane];
        x_fm += step_fm;
    }
}

/* One nucleon, drawn at random, stands for all. */
static void add_line(const measured_packet *sample, const lane_sums *sums)
{
    const int nucleons = sample->work->space->nucleons;
    random_stream random = stream_aside(sample, ASIDE_FOR_MOMENTA);
    line self = {.nucleon = (int)(random_uniform(&random) * nucleons),
                 .is_symmetric = !sample->is_mixed};
    self.direction = random_direction(&random);
    const double first_fm = STEP_FM * random_uniform(&random);
    follow(sample->work, &self, first_fm, STEP_FM);
    follow(sample->work, &self, first_fm - STEP_FM, -STEP_FM);
    const simd_real factor = sample->weight * (nucleons * STEP_FM / (4 * M_PI * M_PI));
    for (int k = 0; k < NORM; k++)
        add_to_sum(sums, k, factor * self.sums[k / MOMENTA][k % MOMENTA]);
    add_to_sum(sums, NORM, sample->norm);
}

static void distributions(const nucleus *species, const double *sums, double *means)
{
    (void)species;
    memcpy(means, sums, NORM * sizeof *means);
}

static double momentum_per_fm(int point)
{
    return point * MOMENTUM_STEP_PER_FM;
}

static double reach_per_fm(const nucleus *species)
{
    (void)species;
    return 5;
}

static const curve_axis momentum_axis = {
    "momentum", "k", "1/fm", MOMENTA, momentum_per_fm, .plotted_reach = reach_per_fm};

const observable KERNEL(momenta_observable) = {
    .name = "momentum distribution",
    .help = "Protons and neutrons, by momentum; only with --momenta",
    .units = "fm^3",
    .parts = {{.name = "proton"}, {"neutron", .is_dashed = true}},
    .axis = &momentum_axis,
    .x_label = "*k* (fm^{-1})",
    .y_label = "momentum distribution (fm^{3})",
    .least_plotted = 1e-6,
    .sum_count = NORM + 1,
    .measure = add_line,
    .has_own_norm = true,
    .needs_momenta = true,
    .average = distributions,
};
