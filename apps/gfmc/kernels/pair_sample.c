#include "gfmc/kernels/pair_sample.h"

/* They add up to the size of the sample. What would exceed 1 goes to the other pairs. */
static void find_chances(const problem *nuclear, const separation *pairs, simd_real *chance)
{
    const int count = nuclear->space->pair_count;
    const simd_real one = simd_splat(1), zero = {0};
    for (int p = 0; p < count; p++) {
        simd_real strength[TABLE_GROUP];
        table_lookup(&nuclear->quadratic_strength, pairs[p].r_fm, strength);
        chance[p] = simd_max(strength[0], simd_splat(LEAST_QUADRATIC_STRENGTH));
    }
    for (int round = 0; round < nuclear->sampled_pairs; round++) {
        simd_real places = simd_splat(nuclear->sampled_pairs), total = zero;
        for (int p = 0; p < count; p++) {
            places -= simd_select(chance[p] < one, zero, one);
            total += simd_select(chance[p] < one, chance[p], zero);
        }
        for (int p = 0; p < count; p++)
            chance[p] =
                simd_select(chance[p] < one, simd_min(chance[p] * places / total, one), one);
    }
}

sampled_pair sample_pair(const problem *nuclear, const separation *pairs, simd_real draw, int index)
{
    simd_real chance[MOST_PAIRS] = {0};
    sampled_pair result = {0};
    find_chances(nuclear, pairs, chance);
    for (int lane = 0; lane < SIMD_LANES; lane++) {
        double left = index + draw[lane];
        int p = 0;
        while (p + 1 < nuclear->space->pair_count && left >= chance[p][lane])
            left -= chance[p++][lane];
        result.pair[lane] = p;
        result.weight[lane] = 1 / chance[p][lane];
    }
    return result;
}
