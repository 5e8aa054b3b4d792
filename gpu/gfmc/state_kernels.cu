/* All but the operators: arithmetic on whole states, the one-body part, and a pair's energy. */
#include "gpu/gfmc/one_lane.h"

#include "gfmc/kernels/one_body.h"
#include "gfmc/kernels/pair_structures.h"

static_assert(sizeof(partition_orbitals) == ORBITAL_VALUES * sizeof(double) &&
                  sizeof(pair_frame) == FRAME_VALUES * sizeof(double) &&
                  (int)POTENTIAL_COLUMNS == (int)OVERLAP_VALUES,
              "the host copies them by these sizes");

GPU_FUNCTION int amplitude_of_thread(int lanes)
{
    return (blockIdx.x * blockDim.x + threadIdx.x) / lanes;
}

GPU_FUNCTION lane_array own_lane(const void *vectors, int lanes)
{
    return lane_of(vectors, lanes, threadIdx.x % lanes);
}

/* isospin_row, for the amplitudes from `first` on. */
GPU_FUNCTION amplitude table_row(const isospin_table &table, int row, lane_array state, int first)
{
    amplitude sum = {0, 0};
    for (int k = table.row_start[row], end = table.row_start[row + 1]; k < end; k++)
        sum = amplitude_plus(sum, table.value[k],
                             lane_get<amplitude>(state, first + table.column[k]));
    return sum;
}

GPU_KERNEL(nuclear_combine, state_arguments, NUCLEAR_THREADS)
{
    const state_arguments &in = arguments;
    const int k = amplitude_of_thread(in.lanes);
    if (k >= in.space->size)
        return;
    const amplitude addend =
        in.first ? lane_get<amplitude>(own_lane(in.first, in.lanes), k) : amplitude{0, 0};
    lane_put(own_lane(in.out, in.lanes), k,
             amplitude_plus(addend, in.factor[threadIdx.x % in.lanes],
                            lane_get<amplitude>(own_lane(in.second, in.lanes), k)));
}

GPU_KERNEL(nuclear_overlap, state_arguments, NUCLEAR_THREADS)
{
    __shared__ double of_thread[NUCLEAR_THREADS];
    const state_arguments &in = arguments;
    const lane_array bra = own_lane(in.first, in.lanes), ket = own_lane(in.second, in.lanes);
    const int size = in.space->size, states = in.space->isospin_states;
    double sum = 0;
    for (int k = amplitude_of_thread(in.lanes); k < size; k += gridDim.x * blockDim.x / in.lanes) {
        const amplitude left = lane_get<amplitude>(bra, k);
        const amplitude right = in.proton < 0 ? lane_get<amplitude>(ket, k)
                                              : table_row(in.space->is_proton[in.proton],
                                                          k % states, ket, k - k % states);
        sum += left.re * right.re + left.im * right.im;
    }
    of_thread[threadIdx.x] = sum;
    __syncthreads();
    if ((int)threadIdx.x >= in.lanes)
        return;
    for (unsigned other = threadIdx.x + in.lanes; other < blockDim.x; other += in.lanes)
        sum += of_thread[other];
    in.out[blockIdx.x * in.lanes + threadIdx.x] = sum;
}

ALWAYS_INLINE amplitude filling_amplitude(const shell_filling *filling,
                                          const shell_mixture *mixture, const simd_real *minors,
                                          int stride, simd_real scale)
{
    const shell_term *end = mixture->term + mixture->census_start[filling->census + 1];
    const simd_real *of_kind[KINDS];
    amplitude sum = {simd_splat(0), simd_splat(0)};
    for (int kind = 0; kind < KINDS; kind++)
        of_kind[kind] = minors + filling->members[kind] * AXES * stride;
    for (const shell_term *t = mixture->term + mixture->census_start[filling->census]; t < end;
         t++) {
        simd_real product = scale;
        for (int kind = 0; kind < KINDS; kind++)
            product *= of_kind[kind][t->minor[kind] * stride];
        sum = (amplitude){sum.re + t->re * product, sum.im + t->im * product};
    }
    return sum;
}

GPU_KERNEL(nuclear_fill_cells, one_body_arguments, CELL_THREADS)
{
    GPU_DYNAMIC_SHARED(double, all_minors);
    const one_body_arguments &in = arguments;
    const shell_gather &shell = in.shell;
    const lane_array orbitals = own_lane(in.orbitals, in.lanes);
    double *minors = all_minors + threadIdx.x % in.lanes;
    if ((int)threadIdx.x < in.lanes) {
        const partition_orbitals own = lane_get<partition_orbitals>(orbitals, blockIdx.x);
        find_minors(own.p, shell.p_nucleons, minors, in.lanes);
    }
    __syncthreads();
    const double scale = lane_get<partition_orbitals>(orbitals, blockIdx.x).scale;
    for (int cell =
             shell.cell_start[blockIdx.x] + (blockIdx.y * blockDim.x + threadIdx.x) / in.lanes;
         cell < shell.cell_start[blockIdx.x + 1]; cell += gridDim.y * blockDim.x / in.lanes)
        lane_put(
            own_lane(shell.cell_amplitudes, in.lanes), cell,
            filling_amplitude(&shell.cell_fillings[cell], in.mixture, minors, in.lanes, scale));
}

GPU_KERNEL(nuclear_gather, one_body_arguments, NUCLEAR_THREADS)
{
    GPU_DYNAMIC_SHARED(double, held);
    const one_body_arguments &in = arguments;
    const lane_array at_pivots = own_lane(held, in.lanes);
    const lane_array cells = own_lane(in.shell.cell_amplitudes, in.lanes);
    const int states = in.space->isospin_states, first = blockIdx.x * states;
    const int *start = in.shell.source_start + first;
    for (int t = threadIdx.x / in.lanes; t < states; t += blockDim.x / in.lanes) {
        amplitude sum = {0, 0};
#pragma unroll 4
        for (int k = start[t], end = start[t + 1]; k < end; k++) {
            const int source = in.shell.sources[k];
            sum = amplitude_plus(sum, source < 0 ? -1 : 1,
                                 lane_get<amplitude>(cells, source < 0 ? ~source : source));
        }
        lane_put(at_pivots, t, sum);
    }
    __syncthreads();
    const bool is_reached = start[states] > start[0];
    for (int t = threadIdx.x / in.lanes; t < states; t += blockDim.x / in.lanes)
        lane_put(own_lane(in.phi, in.lanes), first + t,
                 is_reached ? table_row(in.space->from_pivots, t, at_pivots, 0) : amplitude{0, 0});
}

GPU_FUNCTION void find_images(const structure_arguments &in, const pair_frame &frame,
                              const quartet_place &at, int lane, int t, structure_images *images)
{
    const lane_array displaced = lane_of(in.states.displaced, in.lanes, lane);
    spin_part re[PENTAGON] = {}, im[PENTAGON] = {};
#pragma unroll
    for (int k = 0; k < PENTAGON; k++)
        if (k < in.states.points) {
            const quartet q = lane_load_quartet(at, lane_state(displaced, in.space, k), t);
            re[k] = q.re;
            im[k] = q.im;
        }
    const quartet psi = lane_load_quartet(at, lane_of(in.states.ket, in.lanes, lane), t);
    apply_structures(in.states.points, &frame, psi.re, re, images->re);
    apply_structures(in.states.points, &frame, psi.im, im, images->im);
}

GPU_KERNEL(nuclear_structures, structure_arguments, NUCLEAR_THREADS)
{
    GPU_DYNAMIC_SHARED(quartet, bra);
    const structure_arguments &in = arguments;
    const int lane = blockIdx.x % in.lanes, index = blockIdx.x / in.lanes;
    const int states = in.space->isospin_states;
    const nucleon_pair *pair = &in.space->pairs[in.states.pair];
    const quartet_place at = place_of_quartet(in.space, in.states.pair, index);
    const pair_frame frame = lane_get<pair_frame>(lane_of(in.frame, in.lanes, lane), 0);
    quartet *exchange = bra + states;
    double overlaps[OVERLAP_VALUES] = {};
    for (int t = threadIdx.x; t < states; t += blockDim.x)
        bra[t] = lane_load_quartet(at, lane_of(in.states.bra, in.lanes, lane), t);
    __syncthreads();
    for (int t = threadIdx.x; t < states; t += blockDim.x) {
        structure_images images = {};
        find_images(in, frame, at, lane, t, &images);
        add_overlaps(in.states.points, in.space, pair, bra, t, &images, overlaps);
        if (in.states.applied) {
            lane_store_quartet(at, lane_of(in.states.applied, in.lanes, lane), t,
                               combine_images(in.states.points, &images, frame.factors[0]), true);
            exchange[t] = combine_images(in.states.points, &images, frame.factors[1]);
        }
    }
    __syncthreads();
    for (int t = threadIdx.x; in.states.applied && t < states; t += blockDim.x)
        lane_store_quartet(at, lane_of(in.states.applied, in.lanes, lane), t,
                           quartet_mix(quartet{}, &pair->exchange, t, exchange), true);
#pragma unroll
    for (int k = 0; k < OVERLAP_VALUES; k++) {
        const double sum = gpu_block_sum(overlaps[k]);
        if (threadIdx.x == 0)
            in.overlaps[(index * OVERLAP_VALUES + k) * in.lanes + lane] = sum;
    }
}
