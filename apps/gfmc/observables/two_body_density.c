#include "gfmc/observables/shells.h"

enum { PP, NP, NN, PARTS };

static void count_pairs(const measured_packet *sample, const lane_sums *sums)
{
    const basis *space = sample->work->space;
    separation pairs[MOST_PAIRS];
    separate_pairs(space, sample->work->own->positions, pairs);
    for (int p = 0; p < space->pair_count; p++) {
        simd_real channel[PAIR_CHANNELS];
        for (pair_channel c = 0; c < PAIR_CHANNELS; c++)
            channel[c] = pair_channel_overlap(space, sample->pieces, p, c);
        add_to_shell(sums, PP, pairs[p].r_fm, sample->weight * channel[PAIR_PP]);
        add_to_shell(sums, NP, pairs[p].r_fm,
                     sample->weight * (channel[PAIR_T0] + channel[PAIR_NP]));
        add_to_shell(sums, NN, pairs[p].r_fm, sample->weight * channel[PAIR_NN]);
    }
}

static void densities(const nucleus *species, const double *sums, double *means)
{
    (void)species;
    shell_densities(PARTS, sums, means);
}

const observable KERNEL(two_body_density_observable) = {
    .name = "two-body density",
    .help = "The pairs pp, np and nn, by their separation",
    .units = "1/fm^3",
    .parts = {{.name = "pp"}, {.name = "np"}, {"nn", .is_dashed = true}},
    .axis = &shell_axis,
    .x_label = "*r*_{12} (fm)",
    .y_label = "two-body density (fm^{-3})",
    .sum_count = PARTS * SHELLS,
    .measure = count_pairs,
    .average = densities,
};
