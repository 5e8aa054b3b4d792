#include "gfmc/kernels/states.h"
#include "gfmc/observables/measured_packet.h"

/* A new observable is a file in this folder that defines KERNEL(NAME_observable), and a row here.
 */
// clang-format off
#define OBSERVABLES(ROW) \
    ROW(radii) \
    ROW(one_body_density) \
    ROW(two_body_density)
// clang-format on

#define DECLARE(name) extern const observable KERNEL(name##_observable);
#define ADDRESS(name) &KERNEL(name##_observable),

OBSERVABLES(DECLARE)

static const observable *const rows[] = {OBSERVABLES(ADDRESS) NULL};

const observable *const *KERNEL(observables)(void)
{
    return rows;
}

static void find_means(void *species, const double *sums, double *means)
{
    (void)species;
    for (size_t k = 0, count = measured_sum_count(); k < count; k++)
        means[k] = sums[k] / sums[MC_NORM];
}

mc_function KERNEL(means_function)(const nucleus *species)
{
    return (mc_function){find_means, (void *)species, measured_sum_count()};
}

static void skip(lane_sums *sums, int count)
{
    for (int lane = 0; lane < SIMD_LANES; lane++)
        sums->of_lane[lane] += count;
}

void add_observables(measured_packet *sample, lane_sums sums)
{
    const workspace *work = sample->work;
    for (int i = 0; i < work->space->nucleons; i++)
        sample->proton[i] = sample->weight * state_proton_overlap(work, work->bra, i, work->trial);
    skip(&sums, SUM_OBSERVED);
    for (const observable *const *row = rows; *row; row++) {
        (*row)->measure(sample, &sums);
        skip(&sums, (*row)->sum_count);
    }
}
