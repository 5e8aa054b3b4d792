#include "gfmc/observables/measured_packet.h"

enum { MOMENT, NORM, SUMS, LEAST_TWICE_J = 2 };

/* By the Wigner-Eckart theorem the moment goes as 3 M^2 - J (J + 1). */
static void add_moment(const measured_packet *sample, const lane_sums *sums)
{
    const workspace *work = sample->work;
    const int twice_j = work->nuclear->species.twice_j;
    if (twice_j < LEAST_TWICE_J)
        return;
    const double to_stretched =
        work->space->time_reversed ? (1 - twice_j) / (twice_j / 2.0 + 1) : 1;
    simd_real sum = {0};
    for (int i = 0; i < work->space->nucleons; i++) {
        const vector3 r = work->own->positions[i];
        sum += (3 * r.z * r.z - vector_dot(r, r)) * sample->proton[i];
    }
    add_to_sum(sums, MOMENT, to_stretched * sum);
    add_to_sum(sums, NORM, sample->norm);
}

static void moment(const nucleus *species, const double *sums, double *means)
{
    *means = species->twice_j < LEAST_TWICE_J ? 0 : sums[MOMENT];
}

const observable KERNEL(quadrupole_moment_observable) = {
    .name = "quadrupole moment",
    .help = "Of the protons, at M = J",
    .units = "e fm^2",
    .parts = {{"quadrupole_moment", .label = "quadrupole moment"}},
    .sum_count = SUMS,
    .measure = add_moment,
    .has_own_norm = true,
    .average = moment,
};
