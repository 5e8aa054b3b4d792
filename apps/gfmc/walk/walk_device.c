#include "gfmc/walk/walk_device.h"

#include "base/memory.h"
#include "gpu/gfmc/states.h"

#include <math.h>
#include <omp.h>
#include <sys/mman.h>

enum { VECTOR_ALIGNMENT = 64, HUGE_PAGE_BYTES = 2 << 20 };

/* Finite differences magnify the rounding of a pair's energy. */
static const double AGREEMENT = 1e-10, PAIR_AGREEMENT = 1e-4;

/* A GPU is slow to start, so a run that is known to be faster without it leaves it for so long. */
static const double SECONDS_BETWEEN_TRIALS = 30;

/* The call itself may be one thread of its caller's parallel region. */
static walk_thread *own_thread(const walk *self)
{
    return &self->threads[omp_get_level() > self->callers_level ? omp_get_thread_num() : 0];
}

/* The memory is not cleared, so states that a run never uses take no room. */
workplace walk_cpu(const walk *self)
{
    walk_thread *thread = own_thread(self);
    workplace where = {self->context, self->nuclear, .threads = self->sharing_threads};
    const size_t bytes = KERNEL_BEST(sizes_of_packet)(self->nuclear).workspace_bytes;
    const size_t alignment = bytes > HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : VECTOR_ALIGNMENT;
    const bool is_new = !thread->memory;
    if (is_new && !memory_resize(self->context, &thread->memory, 1, bytes + alignment))
        return where;
    where.memory = thread->memory + -(uintptr_t)thread->memory % alignment;

    /* Sweeps leap through the states, and would miss small pages at each leap. */
    if (is_new && alignment == HUGE_PAGE_BYTES)
        madvise(where.memory, bytes, MADV_HUGEPAGE);
    return where;
}

static workplace place_on(const walk *self, bool on_gpu)
{
    workplace where = walk_cpu(self);
    if (on_gpu) {
        where.backend = &gpu_state_backend;
        where.device = own_thread(self)->states;
    }
    return where;
}

static void probe(const walk *self, bool on_gpu, bool with_energy, device_probe *result)
{
    const workplace where = place_on(self, on_gpu);
    KERNEL_BEST(probe_states)(&where, with_energy, result);
}

static bool agrees_with_cpu(const walk *self)
{
    device_probe ours = {0}, theirs = {0};
    probe(self, false, true, &ours);
    probe(self, true, true, &theirs);
    bool agrees = true;
    for (int k = 0; k < PROBE_VALUES; k++)
        for (int lane = 0; lane < MOST_LANES; lane++)
            agrees &= fabs(theirs.values[k][lane] - ours.values[k][lane]) <=
                      (k == PROBE_PAIR_ENERGY ? PAIR_AGREEMENT : AGREEMENT) *
                          (ours.values[PROBE_NORM][lane] + fabs(ours.values[k][lane]));
    return agrees;
}

/* NULL, or the fault. The optimiser's need of memory varies. */
static const char *reserve_states(const walk *self)
{
    gpu_states *states = own_thread(self)->states;
    const int count = KERNEL_BEST(sizes_of_packet)(self->nuclear).states +
                      (self->variants ? self->variant_count + 1 : 0);
    return states && gpu_states_reserve(states, count) ? NULL : "it has too little free memory";
}

static const char *prepare_gpu(void *walkers)
{
    const walk *self = walkers;
    const problem *nuclear = self->nuclear;
    walk_thread *thread = own_thread(self);
    shell_model *shell = shell_model_create(self->context, &nuclear->species, nuclear->space, true);
    if (shell)
        thread->states = gpu_states_create(self->context, thread->gpu.device, nuclear->space, shell,
                                           KERNEL_BEST(sizes_of_packet)(nuclear).lanes);
    shell_model_destroy(shell);
    const char *fault = reserve_states(self);
    return fault || agrees_with_cpu(self) ? fault : "its first batch does not agree with the CPU";
}

static bool gpu_is_ready(const walk *self, walk_thread *thread)
{
    return gpu_use_is_ready(&thread->gpu, prepare_gpu, (void *)self) &&
           gpu_use_succeeded(&thread->gpu, reserve_states(self));
}

static bool open_choice(const walk *self, walk_thread *thread)
{
    const problem *nuclear = self->nuclear;
    char shape[128];
    snprintf(shape, sizeof shape, "%s, %d amplitudes, %d lanes, %d threads, %d clients a node",
             nuclear->species.name, nuclear->space->size,
             KERNEL_BEST(sizes_of_packet)(nuclear).lanes, self->context->threads,
             self->context->local_clients);
    thread->choice = device_choice_open(self->context, "states", shape);
    if (thread->choice && adlb_choice_best(thread->choice) == ON_CPU)
        thread->next_trial_seconds = clock_seconds() + SECONDS_BETWEEN_TRIALS;
    return thread->choice;
}

/* A whole unit on the wrong side can take a hundred times too long, so a trial is one function. */
static void run_trials(const walk *self, walk_thread *thread)
{
    for (bool is_trial = true, is_sound = true; is_trial && is_sound;) {
        const bool on_gpu = adlb_choice_begin(thread->choice) == ON_GPU;
        is_trial = adlb_choice_is_trial(thread->choice);
        probe(self, on_gpu, false, &(device_probe){0});
        is_sound = gpu_use_succeeded(&thread->gpu, NULL) && context_ok(self->context);
        adlb_choice_end(thread->choice, is_sound);
    }
    thread->next_trial_seconds = clock_seconds() + SECONDS_BETWEEN_TRIALS;
}

static bool gpu_is_wanted(const walk *self, walk_thread *thread)
{
    if (self->context->options.device != ADLB_DEVICE_AUTO)
        return self->context->options.device == ADLB_DEVICE_GPU;
    if (!thread->choice && !open_choice(self, thread))
        return false;
    if (clock_seconds() >= thread->next_trial_seconds && gpu_is_ready(self, thread))
        run_trials(self, thread);
    return adlb_choice_best(thread->choice) == ON_GPU;
}

bool walk_device_choose(const walk *self, workplace *where)
{
    walk_thread *thread = own_thread(self);
    thread->gpu.context = self->context;
    if (!context_ok(self->context) || !walk_cpu(self).memory)
        return false;
    *where = place_on(self, !thread->gpu.is_dropped && gpu_is_wanted(self, thread) &&
                                gpu_is_ready(self, thread));
    return context_ok(self->context);
}

bool walk_device_succeeded(const walk *self, const workplace *where)
{
    if (where->device && !gpu_use_succeeded(&own_thread(self)->gpu, NULL))
        return false;
    if (self->session)
        mc_session_note_device(self->session, where->device);
    return true;
}

void walk_thread_close(walk_thread *thread)
{
    adlb_choice_close(thread->choice);
    gpu_states_release(thread->states);
    gpu_use_close(&thread->gpu);
    free(thread->memory);
}
