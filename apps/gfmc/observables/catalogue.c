#include "gfmc/kernels/states.h"
#include "gfmc/observables/measured_packet.h"

#include <assert.h>

/* A new observable is a file in this folder that defines KERNEL(NAME_observable), and a row here.
 * Checkpoints hold the sums in this order, so one with sums goes last, and no row changes its own.
 */
// clang-format off
#define OBSERVABLES(ROW) \
    ROW(radii) \
    ROW(one_body_density) \
    ROW(charge_density) \
    ROW(charge_form_factor) \
    ROW(two_body_density) \
    ROW(magnetic_moment) \
    ROW(quadrupole_moment) \
    ROW(momenta)
// clang-format on

#define DECLARE(name) extern const observable KERNEL(name##_observable);
#define ADDRESS(name) &KERNEL(name##_observable),

OBSERVABLES(DECLARE)

static const observable *const rows[] = {OBSERVABLES(ADDRESS) NULL};

const observable *const *KERNEL(observables)(void)
{
    return rows;
}

static const double *sums_of(const observable *wanted, const double *sums)
{
    sums += SUM_OBSERVED;
    for (const observable *const *row = rows; *row && *row != wanted; row++)
        sums += (*row)->sum_count;
    return sums;
}

static void find_means(void *species, const double *sums, double *means)
{
    for (int k = 0; k < SUM_OBSERVED; k++)
        *means++ = sums[k] / sums[MC_NORM];
    for (const observable *const *row = rows; *row; row++) {
        const observable *source = (*row)->source ? (*row)->source : *row;
        const double *own = sums_of(source, sums);
        const double norm = source->has_own_norm ? own[source->sum_count - 1] : sums[MC_NORM];
        double ratios[MOST_OWN_SUMS];
        assert(source->sum_count <= MOST_OWN_SUMS);
        for (int k = 0; k < source->sum_count; k++)
            ratios[k] = own[k] / norm;
        (*row)->average(species, ratios, means);
        means += observable_mean_count(*row);
    }
}

mc_function KERNEL(means_function)(const nucleus *species)
{
    int count = SUM_OBSERVED;
    for (const observable *const *row = rows; *row; row++)
        count += observable_mean_count(*row);
    return (mc_function){find_means, (void *)species, (size_t)count};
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
        if ((*row)->measure && (sample->with_momenta || !(*row)->needs_momenta))
            (*row)->measure(sample, &sums);
        skip(&sums, (*row)->sum_count);
    }
}
