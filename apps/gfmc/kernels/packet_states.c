#include "gfmc/kernels/packet_states.h"

#include "gfmc/kernels/one_body.h"
#include "gfmc/kernels/pair_product.h"
#include "gfmc/kernels/pair_structures.h"

static void clear(const state_store *store, void *state)
{
    memset(state, 0, (size_t)store->size * sizeof(amplitude));
}

void packet_combine(const state_store *store, const void *addend, const double *factor,
                    const void *in, void *out)
{
    const simd_real times = simd_load(factor);
    const amplitude *term = in;
    amplitude *sum = out;
    const int size = store->size;
    if (addend)
        for (int k = 0; k < size; k++)
            sum[k] = amplitude_plus(sum[k], times, term[k]);
    else
        for (int k = 0; k < size; k++)
            sum[k] = amplitude_times(times, term[k]);
}

static simd_real proton_overlap(const basis *space, const amplitude *bra, int nucleon,
                                const amplitude *ket)
{
    const int states = space->isospin_states;
    simd_real sum = {0};
    for (int first = 0; first < space->size; first += states)
        for (int t = 0; t < states; t++) {
            const amplitude part = isospin_row(&space->is_proton[nucleon], t, ket + first);
            sum += bra[first + t].re * part.re + bra[first + t].im * part.im;
        }
    return sum;
}

static void overlap(const state_store *store, const void *bra, int proton, const void *ket,
                    double *result)
{
    if (proton != NO_NUCLEON) {
        simd_store(result, proton_overlap(store->space, bra, proton, ket));
        return;
    }
    amplitude sum = {{0}, {0}};
    add_products(store->size, bra, ket, &sum);
    simd_store(result, sum.re + sum.im);
}

static void multiply(const state_store *store, const pair_order *order, const void *factors,
                     void *forward, void *backward)
{
    if (forward)
        pair_product(store->space, store->threads, order, false, factors, forward);
    if (backward)
        pair_product(store->space, store->threads, order, true, factors, backward);
}

static void two_pion(const state_store *store, const void *matrices, double strength,
                     const void *in, void *out)
{
    two_pion_absorb(store->space, store->threads, matrices, 0, in, store->absorbed);
    two_pion_emit(store->space, store->threads, matrices, strength, in, store->absorbed, out);
}

static void structures(const state_store *store, const pair_states *states, const void *frame,
                       double *overlaps)
{
    find_pair_structures(store->space, states, frame, (simd_real *)overlaps);
}

const state_backend packet_backend = {
    .clear = clear,
    .combine = packet_combine,
    .overlap = overlap,
    .one_body = one_body_sum,
    .multiply = multiply,
    .two_pion = two_pion,
    .pair_structures = structures,
};
