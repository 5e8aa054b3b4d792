/* Everything is queued on one stream. The host's small inputs pass through a ring of page-locked
 * memory, so that it prepares the next wave functions while the device computes. */
#include "gpu/gfmc/states.h"

#include "base/memory.h"
#include "gpu/gfmc/tables.h"

#include <string.h>

enum { STREAM = 0, RING_ALIGNMENT = 256, WAVE_FUNCTIONS_AHEAD = 12, MOST_OVERLAP_BLOCKS = 1024 };

struct gpu_states {
    gpu_device *device;
    const basis *space;
    nuclear_tables tables;
    size_t lanes, partitions, slots;
    void *states;
    int reserved;
    char *ring, *host_ring;
    size_t ring_bytes, ring_used;
};

static size_t vector_bytes(const gpu_states *self, size_t count)
{
    return count * self->lanes * sizeof(double);
}

static size_t bytes_of_states(const gpu_states *self, int count)
{
    return vector_bytes(self, 2 * (size_t)self->space->size * (size_t)count);
}

static size_t quartets(const gpu_states *self)
{
    return (size_t)self->space->spin_states / 4;
}

/* One quartet of one walker, in all isospin states. */
static size_t slot_bytes(const gpu_states *self)
{
    return (size_t)self->space->isospin_states * QUARTET_VALUES * sizeof(double);
}

gpu_states *gpu_states_create(adlb_context *context, gpu_device *device, const basis *space,
                              const shell_model *shell, int lanes)
{
    gpu_states *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (gpu_states){.device = device,
                         .space = space,
                         .lanes = (size_t)lanes,
                         .partitions = (size_t)shell->partition_count};
    self->slots = gpu_least(MOST_SLOTS, quartets(self) * self->lanes);
    while (self->slots > 1 && self->slots * slot_bytes(self) > GPU_MOST_SHARED_BYTES)
        self->slots /= 2;
    const size_t inputs = self->partitions * ORBITAL_VALUES +
                          (size_t)space->pair_count * (OPERATOR_VALUES + PION_VALUES);
    self->ring_bytes = WAVE_FUNCTIONS_AHEAD * (vector_bytes(self, inputs) + sizeof(shell_mixture)) +
                       vector_bytes(self, quartets(self) * OVERLAP_VALUES + MOST_OVERLAP_BLOCKS);
    self->ring = gpu_allocate(device, self->ring_bytes);
    self->host_ring = gpu_allocate_pinned(device, self->ring_bytes);
    nuclear_tables_upload(context, &self->tables, device, space, shell, lanes);
    if (self->tables.complete && self->ring && self->host_ring)
        return self;
    gpu_states_release(self);
    return NULL;
}

void gpu_states_release(gpu_states *self)
{
    if (!self)
        return;
    gpu_wait(self->device, STREAM);
    nuclear_tables_release(&self->tables);
    gpu_release(self->device, self->states);
    gpu_release(self->device, self->ring);
    gpu_release_pinned(self->device, self->host_ring);
    free(self);
}

bool gpu_states_reserve(gpu_states *self, int count)
{
    if (count > self->reserved) {
        gpu_release(self->device, self->states);
        self->states = gpu_allocate(self->device, bytes_of_states(self, count));
        self->reserved = self->states ? count : 0;
    }
    return self->states;
}

static void *first_state(const state_store *store)
{
    return ((const gpu_states *)store->device)->states;
}

static bool finish(gpu_states *self)
{
    self->ring_used = 0;
    return gpu_wait(self->device, STREAM) == GPU_SUCCESS;
}

/* Room at the same place in both rings. It lasts until a whole ring has been taken after it, since
 * what is taken later is also copied later. */
static size_t take_room(gpu_states *self, size_t bytes)
{
    if (self->ring_used + bytes > self->ring_bytes)
        finish(self);
    const size_t place = self->ring_used;
    self->ring_used += gpu_blocks_for(bytes, RING_ALIGNMENT) * RING_ALIGNMENT;
    return place;
}

static const void *send(gpu_states *self, const void *host, size_t bytes)
{
    const size_t place = take_room(self, bytes);
    memcpy(self->host_ring + place, host, bytes);
    gpu_upload(self->device, STREAM, self->ring + place, self->host_ring + place, bytes);
    return self->ring + place;
}

/* Waits for `rows` of `vectors` each, which a kernel has left in the ring, and sums them. */
static void sum_rows(gpu_states *self, size_t place, size_t rows, size_t vectors, double *sums)
{
    const double *parts = (const double *)(self->host_ring + place);
    const size_t width = vectors * self->lanes;
    gpu_download(self->device, STREAM, self->host_ring + place, self->ring + place,
                 vector_bytes(self, rows * vectors));
    const bool sound = finish(self);
    for (size_t k = 0; k < width; k++)
        sums[k] = sound ? 0 : 1;
    for (size_t row = 0; sound && row < rows; row++)
        for (size_t k = 0; k < width; k++)
            sums[k] += parts[row * width + k];
}

static void queue_write(const state_store *store, void *states, const void *host, int count)
{
    gpu_states *self = store->device;
    gpu_upload(self->device, STREAM, states, host, bytes_of_states(self, count));
    finish(self);
}

static void queue_read(const state_store *store, void *host, const void *states, int count)
{
    gpu_states *self = store->device;
    gpu_download(self->device, STREAM, host, states, bytes_of_states(self, count));
    finish(self);
}

static void queue_clear(const state_store *store, void *state)
{
    gpu_states *self = store->device;
    gpu_zero(self->device, STREAM, state, bytes_of_states(self, 1));
}

/* A thread for each lane of so many items, as far as a block goes. */
static int threads_for(const gpu_states *self, size_t items)
{
    return (int)gpu_least(items * self->lanes, NUCLEAR_THREADS);
}

static gpu_shape shape_of_state(const gpu_states *self)
{
    const size_t size = (size_t)self->space->size;
    return (gpu_shape){.blocks = gpu_blocks_for(size * self->lanes, NUCLEAR_THREADS),
                       .threads = threads_for(self, size)};
}

static void launch_on_state(gpu_states *self, const gpu_kernel *kernel, gpu_shape shape,
                            state_arguments arguments)
{
    arguments.space = self->tables.space;
    arguments.lanes = (int)self->lanes;
    gpu_launch(self->device, STREAM, kernel, shape, &arguments);
}

static void queue_combine(const state_store *store, const void *addend, const double *factor,
                          const void *in, void *out)
{
    gpu_states *self = store->device;
    const double *sent = send(self, factor, vector_bytes(self, 1));
    launch_on_state(self, &nuclear_combine, shape_of_state(self),
                    (state_arguments){.first = addend, .second = in, .factor = sent, .out = out});
}

static void queue_overlap(const state_store *store, const void *bra, int proton, const void *ket,
                          double *result)
{
    gpu_states *self = store->device;
    gpu_shape shape = shape_of_state(self);
    shape.blocks = gpu_least(shape.blocks, MOST_OVERLAP_BLOCKS);
    const size_t place = take_room(self, vector_bytes(self, shape.blocks));
    launch_on_state(
        self, &nuclear_overlap, shape,
        (state_arguments){
            .proton = proton, .first = bra, .second = ket, .out = (double *)(self->ring + place)});
    sum_rows(self, place, shape.blocks, 1, result);
}

static void queue_one_body(const state_store *store, const shell_mixture *mixture,
                           const void *partition_orbitals, void *phi)
{
    gpu_states *self = store->device;
    const size_t states = (size_t)self->space->isospin_states;
    const size_t subsets = (size_t)1 << self->tables.shell.p_nucleons;
    one_body_arguments in = {self->tables.space, self->tables.shell, (int)self->lanes, .phi = phi};
    in.mixture = send(self, mixture, sizeof *mixture);
    in.orbitals =
        send(self, partition_orbitals, vector_bytes(self, self->partitions * ORBITAL_VALUES));
    gpu_launch(self->device, STREAM, &nuclear_fill_cells,
               (gpu_shape){self->partitions,
                           subsets * self->lanes > CELL_THREADS ? CELL_SHARERS : 1,
                           (int)gpu_least(subsets * self->lanes, CELL_THREADS),
                           vector_bytes(self, AXES * subsets)},
               &in);
    gpu_launch(self->device, STREAM, &nuclear_gather,
               (gpu_shape){(size_t)self->space->spin_states, 1, threads_for(self, states),
                           vector_bytes(self, 2 * states)},
               &in);
}

static operator_arguments operator_with(gpu_states *self, const void *factors, size_t values)
{
    const size_t bytes = vector_bytes(self, (size_t)self->space->pair_count * values);
    return (operator_arguments){self->tables.space, self->tables.exchanges,     (int)self->lanes,
                                (int)self->slots,   send(self, factors, bytes), .state_count = 1};
}

static void launch_operator(gpu_states *self, const gpu_kernel *kernel, operator_arguments *in)
{
    const size_t threads = (size_t)in->exchanges.group_count * self->slots;
    const gpu_shape shape = {quartets(self) * self->lanes / self->slots * (size_t)in->state_count,
                             1, (int)gpu_least(threads, NUCLEAR_THREADS),
                             self->slots * slot_bytes(self)};
    gpu_launch(self->device, STREAM, kernel, shape, in);
    in->from_the_end = !in->from_the_end;
}

static void queue_multiply(const state_store *store, const pair_order *order,
                           const void *pair_operators, void *forward, void *backward)
{
    gpu_states *self = store->device;
    const int count = self->space->pair_count;
    const int last = forward && backward;
    operator_arguments in = operator_with(self, pair_operators, OPERATOR_VALUES);
    in.state_count = last + 1;
    for (int k = 0; k < count; k++) {
        if (forward) {
            in.out[0] = forward;
            in.pair[0] = pair_in_order(self->space, order, k);
        }
        if (backward) {
            in.out[last] = backward;
            in.pair[last] = pair_in_order(self->space, order, count - 1 - k);
        }
        launch_operator(self, &nuclear_multiply, &in);
    }
}

static void queue_two_pion(const state_store *store, const void *pion_matrices, double strength,
                           const void *in, void *out)
{
    gpu_states *self = store->device;
    operator_arguments arguments = operator_with(self, pion_matrices, PION_VALUES);
    arguments.in = in;
    arguments.out[0] = out;
    arguments.absorbed = store->absorbed;
    arguments.strength = strength;
    gpu_zero(self->device, STREAM, store->absorbed, bytes_of_states(self, self->space->nucleons));
    for (int sweep = 0; sweep < 2; sweep++)
        for (arguments.pair[0] = 0; arguments.pair[0] < self->space->pair_count;
             arguments.pair[0]++)
            launch_operator(self, sweep ? &nuclear_emit : &nuclear_absorb, &arguments);
}

static void queue_pair_structures(const state_store *store, const pair_states *states,
                                  const void *pair_frame, double *overlaps)
{
    gpu_states *self = store->device;
    const size_t warps = gpu_blocks_for((size_t)self->space->isospin_states, GPU_WARP);
    const double *frame = send(self, pair_frame, vector_bytes(self, FRAME_VALUES));
    const size_t place = take_room(self, vector_bytes(self, quartets(self) * OVERLAP_VALUES));
    gpu_launch(self->device, STREAM, &nuclear_structures,
               (gpu_shape){quartets(self) * self->lanes, 1,
                           (int)gpu_least(warps * GPU_WARP, NUCLEAR_THREADS), 2 * slot_bytes(self)},
               &(structure_arguments){self->tables.space, (int)self->lanes, *states, frame,
                                      (double *)(self->ring + place)});
    sum_rows(self, place, quartets(self), OVERLAP_VALUES, overlaps);
}

const state_backend gpu_state_backend = {
    .first = first_state,
    .write = queue_write,
    .read = queue_read,
    .clear = queue_clear,
    .combine = queue_combine,
    .overlap = queue_overlap,
    .one_body = queue_one_body,
    .multiply = queue_multiply,
    .two_pion = queue_two_pion,
    .pair_structures = queue_pair_structures,
};
