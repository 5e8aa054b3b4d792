#include "gfmc/observables/measured_packet.h"
#include "gfmc/observables/nucleon_charge.h"

enum { PROTONS, NEUTRONS, CHARGE };

static void add_squares(const measured_packet *sample, const lane_sums *sums)
{
    const vector3 *positions = sample->work->own->positions;
    for (int i = 0; i < sample->work->space->nucleons; i++) {
        const simd_real square = vector_dot(positions[i], positions[i]);
        add_to_sum(sums, PROTONS, square * sample->proton[i]);
        add_to_sum(sums, NEUTRONS, square * (sample->norm - sample->proton[i]));
    }
}

/* The charge radius is the slope of the form factor in charge.c. */
static void mean_squares(const nucleus *species, const double *sums, double *means)
{
    const double protons = species->protons, neutrons = species->nucleons - protons;
    means[PROTONS] = sums[PROTONS] / protons;
    means[NEUTRONS] = sums[NEUTRONS] / neutrons;
    means[CHARGE] = means[PROTONS] + PROTON_SQUARE_FM2 + neutrons / protons * NEUTRON_SQUARE_FM2 +
                    3 * RECOIL_FM2;
}

const observable KERNEL(radii_observable) = {
    .name = "radii",
    .help = "The rms radii of point protons and neutrons, and of the charge",
    .units = "fm",
    .parts = {{"proton_radius", .label = "point-proton radius"},
              {.name = "neutron_radius"},
              {"charge_radius", .label = "charge radius"}},
    .is_root = true,
    .sum_count = NEUTRONS + 1,
    .measure = add_squares,
    .average = mean_squares,
};
