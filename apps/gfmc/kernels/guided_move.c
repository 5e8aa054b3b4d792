#include "gfmc/kernels/guided_move.h"

#include "gfmc/kernels/states.h"
#include "gfmc/kernels/wave_function.h"

#include <math.h>

#define NEAR_FM2 1.0
#define FAR_FM2 30.0

/* The logarithm of a guide differs by less than this between moves, however poor the fit. */
#define WIDEST_RISE 8.0

enum { NEAR_POWERS = 5, MOST_MOVES = 32, FITTED_MOVES = 4 };

/* Sums over pairs of powers of 1 / (1 + r^2 / b^2), for a short b and a long one. The last three
 * are sums over nucleons of products of two counts of neighbours, which tell that four fill a
 * cluster.
 */
ALWAYS_INLINE void find_features(int nucleons, const vector3 *positions,
                                 simd_real features[GUIDE_FEATURES])
{
    simd_real wide[MOST_NUCLEONS], close[MOST_NUCLEONS];
    for (int k = 0; k < GUIDE_FEATURES; k++)
        features[k] = simd_splat(0);
    for (int j = 0; j < nucleons; j++) {
        wide[j] = close[j] = simd_splat(0);
        for (int i = 0; i < j; i++) {
            const vector3 r = vector_minus(positions[i], positions[j]);
            const simd_real near_sum = NEAR_FM2 + vector_dot(r, r);
            const simd_real far_sum = FAR_FM2 - NEAR_FM2 + near_sum;
            const simd_real per_both = 1 / (near_sum * far_sum);
            const simd_real near = NEAR_FM2 * far_sum * per_both,
                            far = FAR_FM2 * near_sum * per_both;
            const simd_real square = far * far, fourth = square * square;
            simd_real power = near;
            for (int k = 0; k < NEAR_POWERS; k++, power *= near)
                features[k] += power;
            features[NEAR_POWERS] += far;
            wide[i] += square;
            wide[j] += square;
            close[i] += fourth;
            close[j] += fourth;
        }
    }
    for (int i = 0; i < nucleons; i++) {
        features[NEAR_POWERS + 1] += wide[i];
        features[NEAR_POWERS + 2] += close[i];
        features[NEAR_POWERS + 3] += wide[i] * wide[i];
        features[NEAR_POWERS + 4] += wide[i] * close[i];
        features[NEAR_POWERS + 5] += close[i] * close[i];
    }
}

static void displace(const workspace *work, const vector3 *normals, double sign, vector3 *moved)
{
    const problem *nuclear = work->nuclear;
    const double spread_fm =
        sqrt(nuclear->hamiltonian.pair->hbar2_over_mass * nuclear->time_step_per_mev);
    for (int i = 0; i < work->space->nucleons; i++)
        moved[i] = vector_plus(work->own->positions[i], simd_splat(sign * spread_fm), normals[i]);
}

/* So many that their cost stays well below that of the step. */
static int moves_of(int nucleons)
{
    return nucleons <= CORE_PLACES ? 4 : nucleons <= 6 ? 8 : nucleons <= 8 ? 16 : MOST_MOVES;
}

simd_real guided_move(const workspace *work, const guide *likeness, random_stream *random)
{
    const int nucleons = work->space->nucleons, moves = moves_of(nucleons);
    vector3 normals[MOST_MOVES / 2 * MOST_NUCLEONS], moved[MOST_MOVES][MOST_NUCLEONS];
    simd_real chance[MOST_MOVES], first = {0}, total = {0}, draw;
    random_uniforms(random, (double *)&draw, SIMD_LANES);
    random_normals(random, (double *)normals, (size_t)(moves / 2 * nucleons) * 3 * SIMD_LANES);
    for (int m = 0; m < moves; m++) {
        simd_real features[GUIDE_FEATURES], logarithm = {0};
        displace(work, normals + m / 2 * nucleons, m % 2 ? -1 : 1, moved[m]);
        find_features(nucleons, moved[m], features);
        for (int k = 0; k < GUIDE_FEATURES; k++)
            logarithm += likeness->factors[k] * features[k];
        first = m ? first : logarithm;
        chance[m] = simd_exp(simd_min(simd_max(logarithm - first, simd_splat(-WIDEST_RISE)),
                                      simd_splat(WIDEST_RISE)));
        total += chance[m];
    }
    simd_real left = draw * total, taken = chance[0];
    vector3 *positions = work->own->positions;
    for (int m = 0; m < moves; left -= chance[m++]) {
        const simd_mask is_reached = left >= 0;
        taken = simd_select(is_reached, chance[m], taken);
        for (int i = 0; i < nucleons; i++)
            positions[i] = (vector3){simd_select(is_reached, moved[m][i].x, positions[i].x),
                                     simd_select(is_reached, moved[m][i].y, positions[i].y),
                                     simd_select(is_reached, moved[m][i].z, positions[i].z)};
    }
    return total / ((double)moves * taken);
}

/* The size of the trial function, times what the S waves' potential takes at one end of a step. */
static simd_real size_after_step(const workspace *work, const vector3 *positions)
{
    separation pairs[MOST_PAIRS];
    wave_function(work, &work->nuclear->trial, NULL, positions, work->trial);
    simd_real size = simd_sqrt(state_overlap(work, work->trial, work->trial));
    separate_pairs(work->space, positions, pairs);
    for (int p = 0; p < work->space->pair_count; p++) {
        simd_real radial[STEP_COLUMNS];
        table_lookup(&work->nuclear->step, pairs[p].r_fm, radial);
        size *= S_WAVE_MEAN(radial + STEP_DAMPING);
    }
    return size;
}

void add_guide_sums(const workspace *work, simd_real counted, random_stream *random,
                    double sums[GUIDE_SUMS])
{
    const int nucleons = work->space->nucleons;
    const simd_real size = size_after_step(work, work->own->positions);
    simd_real here[GUIDE_FEATURES];
    find_features(nucleons, work->own->positions, here);
    for (int m = 0; m < FITTED_MOVES && context_ok(work->store.context); m++) {
        vector3 normals[MOST_NUCLEONS], moved[MOST_NUCLEONS];
        simd_real change[GUIDE_FEATURES + 1], weight;
        random_normals(random, (double *)normals, (size_t)nucleons * 3 * SIMD_LANES);
        displace(work, normals, 1, moved);
        find_features(nucleons, moved, change);
        for (int k = 0; k < GUIDE_FEATURES; k++)
            change[k] -= here[k];
        const simd_real ratio = size_after_step(work, moved) / size;

        /* A move that is far down is never taken, so its exact depth matters little. */
        for (int lane = 0; lane < SIMD_LANES; lane++) {
            const bool is_sound = ratio[lane] > 0 && isfinite(ratio[lane]);
            change[GUIDE_FEATURES][lane] = is_sound ? log(ratio[lane]) : 0;
            weight[lane] = is_sound ? counted[lane] * fmin(1, 3 * ratio[lane]) : 0;
        }
        for (int row = 0; row <= GUIDE_FEATURES; row++)
            for (int k = 0; k < GUIDE_FEATURES && k <= row; k++)
                sums[row * GUIDE_FEATURES + k] += simd_sum(weight * change[row] * change[k]);
    }
}
