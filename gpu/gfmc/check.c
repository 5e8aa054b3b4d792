/* Every operation on random states, against the CPU's kernels; and their speed on 12C. */
#undef KERNEL_SET
#define KERNEL_SET generic

#include "gpu/checking/check.h"
#include "gfmc/kernels/states.h"
#include "gpu/checking/context.h"
#include "gpu/gfmc/states.h"

enum { TIMED_LANES = 8, TIMED_CALLS = 10 };
static const double H100_BYTES_PER_SECOND = 3.35e12;

#ifdef GPU_ALONE
/* For pair_order_random, in place of SPRNG. */
void random_uniforms(random_stream *stream, double *values, size_t count)
{
    (void)stream;
    for (size_t k = 0; k < count; k++)
        values[k] = drand48();
}
#endif

static void randomise(void *values, size_t bytes)
{
    for (size_t k = 0; k < bytes / sizeof(double); k++)
        ((double *)values)[k] = drand48() - 0.5;
}

static problem nucleus_called(const char *name, bool good_isospin)
{
    const nucleus *species = nucleus_from_name(name);
    problem self = {.species = *species};
    double weights[MOST_COMPONENTS];
    self.space = basis_create(check_context(), species->nucleons, species->protons,
                              good_isospin ? species->twice_t : ANY_ISOSPIN,
                              good_isospin && species->nucleons % 2 == 0 && species->nucleons > 2);
    self.shell = shell_model_create(check_context(), species, self.space, true);
    randomise(weights, sizeof weights);
    shell_model_mix(self.shell, weights, &self.trial.mixture);
    return self;
}

typedef enum {
    ARITHMETIC,
    ONE_BODY,
    PAIRS,
    TRIPLES,
    STRUCTURES,
    TURNED_STRUCTURES,
    OPERATIONS
} operation;

typedef struct {
    pair_operator factors[MOST_PAIRS];
    pion_matrices pions[MOST_PAIRS];
    pair_frame frame;
    simd_real scales[2];
} random_inputs;

/* From the bra and the ket, which it leaves as its results together with `sums`. */
static void perform(const workspace *work, operation which, const random_inputs *in,
                    const pair_order *order, simd_real *sums)
{
    pair_states states = {work->space->pair_count / 3, TETRAHEDRON, work->backward, work->trial,
                          work->derivatives,           work->bra};
    switch (which) {
    case ARITHMETIC:
        state_scale(work, in->scales[0], work->bra, work->forward);
        state_add(work, in->scales[1], work->trial, work->forward);
        state_add(work, in->scales[1], work->forward, work->bra);
        sums[0] = state_overlap(work, work->bra, work->forward);
        sums[1] = state_proton_overlap(work, work->bra, 1, work->trial);
        break;
    case ONE_BODY:
        state_clear(work, work->bra);
        state_set_one_body(work, &work->nuclear->trial.mixture, work->trial);
        break;
    case PAIRS:
        state_multiply(work, order, in->factors, work->bra, work->trial);
        break;
    case TRIPLES:
        state_add_two_pion(work, in->pions, 0.7, work->bra, work->trial);
        break;
    default:
        state_copy(work, work->bra, work->backward);
        for (int k = 0; k < DERIVATIVE_STATES; k++) {
            amplitude *displaced = work->derivatives + k * work->size;
            state_scale(work, in->frame.factors[0][k], work->bra, displaced);
            state_add(work, in->frame.factors[1][k], work->trial, displaced);
        }
        states.points = which == TURNED_STRUCTURES ? PENTAGON : TETRAHEDRON;
        state_pair_structures(work, &states, &in->frame, sums);
    }
}

static void compare_operation(const workspace sides[2], operation which)
{
    static const char *const names[] = {"arithmetic",       "one-body part",    "pair operators",
                                        "triple operators", "a nucleon's pair", "a sampled pair"};
    const basis *space = sides->space;
    const size_t orbital_bytes =
        (size_t)sides->nuclear->shell->partition_count * sizeof(partition_orbitals);
    const pair_order order = pair_order_random(space, &(random_stream){0});
    simd_real sums[2][POTENTIAL_COLUMNS] = {0};
    random_inputs inputs;
    randomise(&inputs, sizeof inputs);
    randomise(sides->own->states, 2 * state_bytes(space));
    randomise(sides->orbitals, orbital_bytes);
    memcpy(sides[1].orbitals, sides->orbitals, orbital_bytes);
    memcpy(sides[1].own, sides->own, packet_bytes(space));
    for (int side = 0; side < 2; side++) {
        states_from_packet(&sides[side], sides[side].own, 2);
        perform(&sides[side], which, &inputs, &order, sums[side]);
        states_to_own_packet(&sides[side], 2);
    }
    char line[96];
    snprintf(line, sizeof line, "%s, %d amplitudes: %s", sides->nuclear->species.name, space->size,
             names[which]);
    check_close(line, (double *)sides[1].own->states, (double *)sides->own->states,
                2 * state_bytes(space) / sizeof(double), 1e-10);
    if (which == ARITHMETIC || which >= STRUCTURES)
        check_close("  and overlaps", (double *)sums[1], (double *)sums[0],
                    (size_t)POTENTIAL_COLUMNS * SIMD_LANES, 1e-10);
}

static void compare(gpu_device *device, problem nuclear)
{
    gpu_states *gpu =
        gpu_states_create(check_context(), device, nuclear.space, nuclear.shell, SIMD_LANES);
    const bool fits = gpu && gpu_states_reserve(gpu, workspace_states(nuclear.space));
    char *memory[2] = {check_allocate(1, workspace_bytes(&nuclear)),
                       check_allocate(1, workspace_bytes(&nuclear))};
    if (!fits)
        check_that("memory is allocated", false);
    for (operation which = ARITHMETIC; fits && which < OPERATIONS; which++)
        compare_operation(
            (workspace[]){
                workspace_in(&(workplace){check_context(), &nuclear, 1, .memory = memory[0]}),
                workspace_in(&(workplace){check_context(), &nuclear, 1, memory[1],
                                          &gpu_state_backend, gpu})},
            which);
    free(memory[0]);
    free(memory[1]);
    gpu_states_release(gpu);
    shell_model_destroy(nuclear.shell);
    basis_destroy(nuclear.space);
}

typedef struct {
    const problem *nuclear;
    gpu_states *gpu;
    operation which;
    bool both_ways;
    double *inputs; /* random values, enough for a state or any operation */
} timed_job;

static void run_job(void *argument)
{
    const timed_job *job = argument;
    const pair_order order = pair_order_plain();
    const size_t values = 2 * (size_t)job->nuclear->space->size * TIMED_LANES;
    const state_backend *gpu = &gpu_state_backend;
    state_store store = {.device = job->gpu};
    double *first = gpu->first(&store), *second = first + values, *rest = second + values;
    store.absorbed = rest;
    double sums[POTENTIAL_COLUMNS * TIMED_LANES];
    for (int call = 0; call < TIMED_CALLS; call++)
        if (job->which == ONE_BODY)
            gpu->one_body(&store, &job->nuclear->trial.mixture, job->inputs, rest);
        else if (job->which == PAIRS)
            gpu->multiply(&store, &order, job->inputs, first, job->both_ways ? second : NULL);
        else if (job->which == TRIPLES)
            gpu->two_pion(&store, job->inputs, 1, first, second);
        else
            gpu->pair_structures(&store,
                                 &(pair_states){6 * call, TETRAHEDRON, first, second, rest, NULL},
                                 job->inputs, sums);
    gpu->read(&store, NULL, NULL, 0);
}

/* `passes` is how often a call must read or write a state for each pair. */
static void time_operation(timed_job job, operation which, const char *what, int passes)
{
    const basis *space = job.nuclear->space;
    job.which = which;
    const double seconds = check_time(run_job, &job) / TIMED_CALLS;
    const double bytes = 16.0 * space->size * TIMED_LANES * space->pair_count * passes;
    check_speed(what, 1e3 * seconds, "ms a packet", 0);
    if (passes > 0)
        check_speed("  read and written", bytes / seconds / 1e9, "GB/s",
                    H100_BYTES_PER_SECOND / 2e9);
}

static void time_carbon(gpu_device *device)
{
    problem nuclear = nucleus_called("12C", true);
    const size_t values = 2 * (size_t)nuclear.space->size * TIMED_LANES;
    timed_job job = {
        &nuclear,
        gpu_states_create(check_context(), device, nuclear.space, nuclear.shell, TIMED_LANES),
        .inputs = check_allocate(values, sizeof(double))};
    randomise(job.inputs, values * sizeof(double));
    if (job.gpu && gpu_states_reserve(job.gpu, 2 + MOST_NUCLEONS)) {
        const state_store store = {.device = job.gpu};
        for (size_t k = 0; k < 2; k++)
            gpu_state_backend.write(&store, (double *)gpu_state_backend.first(&store) + k * values,
                                    job.inputs, 1);
        time_operation(job, TRIPLES, "12C triple operators", 10);
        time_operation(job, STRUCTURES, "12C pair's energy, from its derivatives", 0);
        time_operation(job, ONE_BODY, "12C one-body part", 0);
        time_operation(job, PAIRS, "12C pair operators of a step", 2);
        job.both_ways = true;
        time_operation(job, PAIRS, "12C pair operators of a trial function", 4);
    } else {
        check_that("memory is allocated", false);
    }
    gpu_states_release(job.gpu);
    free(job.inputs);
    shell_model_destroy(nuclear.shell);
    basis_destroy(nuclear.space);
}

void check_family(gpu_device *device, bool timing)
{
    srand48(1);
    compare(device, nucleus_called("2H", true));
    compare(device, nucleus_called("3H", true));
    compare(device, nucleus_called("4He", true));
    compare(device, nucleus_called("6Li", true));
    compare(device, nucleus_called("6He", false));
    if (timing) {
        compare(device, nucleus_called("10B", true));
        compare(device, nucleus_called("12C", true));
        time_carbon(device);
    }
}
