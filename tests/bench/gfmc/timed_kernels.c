#include "bench/gfmc/kernel_bench.h"
#include "cli/app.h"
#include "gfmc/kernels/operators.h"
#include "gfmc/kernels/pair_product.h"
#include "gfmc/kernels/pion_matrices.h"

#include <stdlib.h>

static void load(int size, const double complex *in, amplitude *state)
{
    for (int k = 0; k < size; k++)
        state[k] = (amplitude){simd_splat(creal(in[k])), simd_splat(cimag(in[k]))};
}

static void add_two_pion(const basis *space, int threads, const pion_operator *pions,
                         const amplitude *in, amplitude *out, amplitude *absorbed)
{
    pion_matrices matrices[MOST_PAIRS];
    two_pion_matrices(space, pions, matrices);
    two_pion_absorb(space, threads, matrices, 0, in, absorbed);
    two_pion_emit(space, threads, matrices, 1, in, absorbed, out);
}

double KERNEL(time_kernel)(const basis *space, int threads, operation which, double seconds,
                           const double complex *in, double complex *out)
{
    const vector3 axis = {simd_splat(BENCH_AXIS[0]), simd_splat(BENCH_AXIS[1]),
                          simd_splat(BENCH_AXIS[2])};
    const simd_real y = simd_splat(BENCH_YUKAWA), t = simd_splat(BENCH_TENSOR);
    const simd_real x[3] = {-3 * y / 4, (y + 2 * t) / 4, (y - 4 * t) / 4};
    const pair_order order = pair_order_plain();
    const int size = space->size, batch = 1 + 2000 / size;
    amplitude *source = app_allocate((size_t)(space->nucleons + 2) * (size_t)size, sizeof *source);
    amplitude *state = source + size;
    pair_operator factors[MOST_PAIRS];
    pion_operator pions[MOST_PAIRS];
    for (int p = 0; p < space->pair_count; p++) {
        pions[p] = (pion_operator){axis, y, t};
        pair_operator_set(&factors[p], axial_matrix(1 - 3 * x[0], 1 - 3 * x[1], 1 - 3 * x[2], axis),
                          axial_matrix(1 + x[0], 1 + x[1], 1 + x[2], axis));
    }
    load(size, in, source);

    /* The first batch is one application, and only warms up. */
    double spent = 0;
    int repeats = 0;
    for (int count = 1, timed = 0; spent < seconds; count = batch, timed = 1) {
        memcpy(state, source, (size_t)size * sizeof *state);
        const double began = clock_seconds();
        for (int k = 0; k < count; k++)
            if (which == PAIR_PRODUCT)
                pair_product(space, threads, &order, false, factors, state);
            else
                add_two_pion(space, threads, pions, source, state, state + size);
        spent += timed * (clock_seconds() - began);
        repeats += timed * count;
        for (int k = 0; !timed && k < size; k++)
            out[k] = state[k].re[0] + I * state[k].im[0];
    }
    free(source);
    return spent / repeats / SIMD_LANES;
}

double KERNEL(peak_flops)(double seconds)
{
    enum { CHAINS = 12, ROUNDS = 100000 };
    static volatile double opaque = 0.5;
    const simd_real factor = simd_splat(opaque);
    simd_real chain[CHAINS];
    double flops = 0;
    for (int k = 0; k < CHAINS; k++)
        chain[k] = simd_splat(k * opaque);
    const double began = clock_seconds();
    for (; clock_seconds() - began < seconds; flops += 2.0 * SIMD_LANES * CHAINS * ROUNDS)
        for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 12
            for (int k = 0; k < CHAINS; k++)
                chain[k] = chain[k] * factor + factor;
    const double rate = flops / (clock_seconds() - began);
    for (int k = 1; k < CHAINS; k++)
        chain[0] += chain[k];
    return simd_sum(chain[0]) > 0 ? rate : 0;
}
