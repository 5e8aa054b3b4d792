#include "gfmc/walk/stretch.h"

#include "gfmc/kernels/propagator.h"
#include "gfmc/kernels/states.h"
#include "gfmc/kernels/wave_function.h"

/* Keeps a walker's importance above zero where its overlap changes sign. */
#define IMPORTANCE_FLOOR 0.1

static simd_real sampled_density(const workspace *work, const vector3 *positions)
{
    wave_function(work, &work->nuclear->trial, NULL, positions, work->trial);
    return state_overlap(work, work->trial, work->trial);
}

void draw_ket(const workspace *work, const trial_function *trial, random_stream *random)
{
    work->own->order = pair_order_random(work->space, random);
    wave_function(work, trial, &work->own->order, work->own->positions, work->trial);
}

static void draw_bra(const workspace *work, random_stream *random)
{
    const pair_order order = pair_order_random(work->space, random);
    wave_function(work, &work->nuclear->trial, &order, work->own->positions, work->bra);
}

static void metropolis(const workspace *work, mc_stride stride, random_stream *stream,
                       stretch_end *end)
{
    const int nucleons = work->space->nucleons;
    vector3 *positions = work->own->positions, proposed[MOST_NUCLEONS];
    simd_real density = sampled_density(work, positions);
    for (int step = 0; step < stride.steps && context_ok(work->store.context); step++) {
        double random[(3 * MOST_NUCLEONS + 1) * SIMD_LANES];
        random_uniforms(stream, random, SIMD_LANES);
        random_normals(stream, random + SIMD_LANES, (size_t)nucleons * 3 * SIMD_LANES);
        memcpy(proposed, random + SIMD_LANES, (size_t)nucleons * sizeof *proposed);
        for (int i = 0; i < nucleons; i++)
            proposed[i] = vector_plus(positions[i], simd_splat(stride.time_step), proposed[i]);
        const simd_real there = sampled_density(work, proposed);
        for (int lane = 0; lane < SIMD_LANES; lane++) {
            if (!(there[lane] > random[lane] * density[lane]))
                continue;
            for (int i = 0; i < nucleons; i++) {
                positions[i].x[lane] = proposed[i].x[lane];
                positions[i].y[lane] = proposed[i].y[lane];
                positions[i].z[lane] = proposed[i].z[lane];
            }
            density[lane] = there[lane];
            end->accepted[lane]++;
        }
    }
    centre_positions(nucleons, positions);
    end->density = density;
}

static void scale_by_importance(const workspace *work, stretch_end *end)
{
    end->overlap = state_overlap(work, work->bra, work->trial);
    end->importance = lanes_abs(end->overlap) +
                      IMPORTANCE_FLOOR * simd_sqrt(state_overlap(work, work->bra, work->bra)) *
                          simd_sqrt(state_overlap(work, work->trial, work->trial));
    state_scale(work, 1 / end->importance, work->bra, work->bra);
}

stretch_end stretch_run(const workspace *work, const stretch *plan, random_stream *random)
{
    const stretch_kind kind = plan->kind;
    stretch_end end = {0};
    if (kind == STRETCH_SAMPLE || kind == STRETCH_DRAW)
        metropolis(work, plan->stride, random, &end);
    if (kind == STRETCH_START)
        end.density = sampled_density(work, work->own->positions);
    if (kind == STRETCH_DRAW || kind == STRETCH_START)
        draw_bra(work, random);
    if (kind == STRETCH_STEP || kind == STRETCH_RELEASE)
        end.factor = propagate_packet(work, plan->stride.steps, plan->stride.reference_energy,
                                      &plan->likeness, random);
    if (kind != STRETCH_SAMPLE)
        draw_ket(work, &work->nuclear->trial, random);
    if (kind == STRETCH_START || kind == STRETCH_STEP)
        scale_by_importance(work, &end);
    return end;
}
