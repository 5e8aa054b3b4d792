#include "gfmc/observables/shells.h"

enum { PROTONS, NEUTRONS, PARTS };

static void count_nucleons(const measured_packet *sample, const lane_sums *sums)
{
    const vector3 *positions = sample->work->own->positions;
    for (int i = 0; i < sample->work->space->nucleons; i++) {
        const simd_real r_fm = simd_sqrt(vector_dot(positions[i], positions[i]));
        add_to_shell(sums, PROTONS, r_fm, sample->proton[i]);
        add_to_shell(sums, NEUTRONS, r_fm, sample->norm - sample->proton[i]);
    }
}

static void densities(const nucleus *species, const double *sums, double *means)
{
    (void)species;
    shell_densities(PARTS, sums, means);
}

const observable KERNEL(one_body_density_observable) = {
    .name = "one-body density",
    .help = "Protons and neutrons, by distance from the centre of mass",
    .units = "1/fm^3",
    .parts = {{.name = "proton"}, {"neutron", .is_dashed = true}},
    .axis = &shell_axis,
    .x_label = "*r* (fm)",
    .y_label = "one-body density (fm^{-3})",
    .sum_count = PARTS * SHELLS,
    .measure = count_nucleons,
    .average = densities,
};
