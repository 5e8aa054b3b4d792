/* One generation as a client lives it: propagate the units held, and add up their sums.
 *
 * The pool comes in only if some client sheds units, or the model shares out pieces of its own. A
 * client that is done then takes such work until the pool is exhausted, and keeps the units. */
#include "base/memory.h"
#include "montecarlo/comb.h"
#include "montecarlo/device_choice.h"

#include <adlb/trace.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where there is a GPU, the CPU is timed against it on batches of this many units a thread. */
enum { TRIAL_UNITS_A_THREAD = 4 };

static const double PULSE_SECONDS = 0.25;

/* A unit in hand. */
typedef struct {
    mc_unit unit;
    size_t index;
    double weight_before;
    const char *error;
} task;

/* What a unit has in place of walkers until it is started. */
static size_t carried_bytes(const mc_population *population)
{
    if (population->generation > 0)
        return population->model.walker_bytes;
    return population->source ? population->source->model.walker_bytes : 0;
}

static const char *start_unit(const mc_population *population, mc_unit *unit)
{
    size_t bytes = unit->count * carried_bytes(population);
    void *sources = memory_allocate(population->session->context, 1, bytes);
    if (!sources)
        return "out of memory";
    memcpy(sources, unit->walkers, bytes);
    memset(unit->walkers, 0, bytes);
    const char *error = population->model.start(population->model.context, unit,
                                                population->source ? sources : NULL);
    free(sources);
    for (size_t i = 0; population->model.has_families && i < unit->count; i++)
        mc_tag_of(unit, i)->family =
            (unit->first_walker + i) * MC_FAMILIES / population->layout.walkers;
    return error;
}

/* This and the next two are safe on any thread. */
static task open_task(const mc_population *population, mc_held *held)
{
    const mc_model *model = &population->model;
    adlb_context *context = population->session->context;
    size_t families = model->has_families ? population->totals.sets : 0;
    if (held->stream.key == 0)
        held->stream =
            random_stream_open(context, population->session->settings.seed, (uint32_t)held->index);
    task self = {.index = held->index,
                 .unit = {.walkers = mc_walkers_of(&population->holding, held),
                          .weights = held->weights,
                          .count = population->layout.unit_walkers,
                          .walker_bytes = model->walker_bytes,
                          .sums = memory_allocate(context, (1 + families) * model->sum_count,
                                                  sizeof(double)),
                          .stride = population->stride,
                          .generation = population->generation,
                          .measuring = population->measuring,
                          .first_walker = held->index * population->layout.unit_walkers,
                          .purpose = population->purpose,
                          .random = mc_stream_now(population, &held->stream)}};
    if (!self.unit.sums)
        return (task){.error = "out of memory"};
    if (families > 0)
        self.unit.family_sums = self.unit.sums + model->sum_count;
    if (population->generation == 0)
        self.error = start_unit(population, &self.unit);
    self.weight_before = mc_weigh(held->weights, self.unit.count).total;
    return self;
}

static void propagate(const mc_model *model, task *self)
{
    if (!self->error)
        self->error = model->propagate(model->context, &self->unit);
}

static void close_task(mc_population *population, task *self)
{
    const mc_model *model = &population->model;
    const mc_totals *totals = &population->totals;
    const mc_unit *unit = &self->unit;
    if (self->error) {
        context_fail(population->session->context, "%s", self->error);
        free(unit->sums);
        return;
    }
    mc_weighing after = mc_weigh(unit->weights, unit->count);
    double weights[MC_WEIGHT_SUMS] = {self->weight_before, after.total, after.squares};
    double tally[MC_OVERLAP_BINS] = {0};
    if (model->constrained)
        mc_constraint_tally(unit, tally);
    mc_steady_sum *sets = totals->own + totals->first_set;
#pragma omp critical(generation_totals)
    {
        mc_steady_add(totals->own, weights, MC_WEIGHT_SUMS);
        mc_steady_add(totals->own + MC_ENGINE_SUMS, unit->sums, totals->model_sums);
        mc_steady_add(totals->own + totals->first_tally, tally,
                      totals->first_set - totals->first_tally);
        if (unit->family_sums)
            mc_steady_add(sets, unit->family_sums, totals->sets * model->sum_count);
        else if (totals->sets > 0)
            mc_steady_add(sets + self->index / population->replica_units * model->sum_count,
                          unit->sums, model->sum_count);
    }
    free(unit->sums);
}

/* adlb-perf predict knows these names, and "own phase". */
static adlb_region_visit *begin_unit_region(const mc_held *held)
{
    if (held->index == 0) {
        ADLB_REGION_BEGIN(first, "first own unit");
        return first;
    }
    ADLB_REGION_BEGIN(other, "own unit");
    return other;
}

static void work_on(mc_population *population, mc_held *held)
{
    if (!context_goes_on(population->session->context))
        return;
    adlb_region_visit *region = begin_unit_region(held);
    task self = open_task(population, held);
    propagate(&population->model, &self);
    close_task(population, &self);
    ADLB_REGION_END(region);
}

static void work_on_cpu(mc_population *population, mc_held **held, size_t count)
{
    if (population->model.owns_threads || count == 1) {
        for (size_t i = 0; i < count; i++)
            work_on(population, held[i]);
        return;
    }
#pragma omp parallel for schedule(dynamic) num_threads(population->session->context->threads)
    for (size_t i = 0; i < count; i++)
        work_on(population, held[i]);
}

/* Returns whether the GPU did the work, or left it to the CPU. */
static bool work_on_gpu(mc_population *population, mc_held **held, size_t count)
{
    adlb_context *context = population->session->context;
    SCOPED task *tasks = memory_allocate(context, count, sizeof *tasks);
    SCOPED mc_unit *units = memory_allocate(context, count, sizeof *units);
    if (!tasks || !units)
        return false;
    adlb_region_visit *region = begin_unit_region(held[0]);
    bool on_gpu = true;
    for (size_t i = 0; i < count; i++) {
        tasks[i] = open_task(population, held[i]);
        units[i] = tasks[i].unit;
        on_gpu &= !tasks[i].error;
    }
    on_gpu = on_gpu && mc_device_propagate(population, units, count);
    for (size_t i = 0; i < count; i++) {
        if (!on_gpu && context_goes_on(context))
            propagate(&population->model, &tasks[i]);
        close_task(population, &tasks[i]);
    }
    ADLB_REGION_END(region);
    return on_gpu;
}

/* Works on the units held from `first` on. Returns how many rounds of balance.h they are. */
static double work_from(mc_population *population, size_t first)
{
    const mc_holding *holding = &population->holding;
    double lanes = population->balance.lanes, rounds = 0;
    size_t trial_units = (size_t)lanes * TRIAL_UNITS_A_THREAD;
    while (first < holding->count && context_ok(population->session->context)) {
        size_t count = holding->count - first;
        population->on_gpu = mc_device_begin(population);
        if (population->on_gpu) {
            population->on_gpu = work_on_gpu(population, holding->units + first, count);
        } else {
            count = population->choice && count > trial_units ? trial_units : count;
            work_on_cpu(population, holding->units + first, count);
        }
        mc_device_end(population, count, population->on_gpu);
        rounds += population->on_gpu ? (double)count / lanes : ceil((double)count / lanes);
        first += count;
    }
    return rounds;
}

static bool check_pool(mc_session *session, int code)
{
    if (code == ADLB_SUCCESS)
        return true;
    context_fail(session->context, "the pool failed in a generation of walkers (code %d)", code);
    mc_session_abandon(session);
    return false;
}

/* What the pool has no room for stays here. */
static void shed(mc_population *population)
{
    mc_holding *holding = &population->holding;
    while (holding->count > population->balance.quota) {
        adlb_unit unit = {.data = holding->units[holding->count - 1],
                          .bytes = mc_held_bytes(holding, carried_bytes(population)),
                          .type = MC_TYPE_WALKERS};
        int code = adlb_pool_put(population->session->settings.pool, &unit);
        if (code == ADLB_PUT_REJECTED || !check_pool(population->session, code))
            return;
        mc_holding_keep(holding, holding->count - 1);
    }
}

/* Takes `unit`, and as many more as can be worked on at once if the pool has them now. */
static void adopt(mc_population *population, adlb_unit *unit)
{
    static const int walkers_only[] = {MC_TYPE_WALKERS, -1};
    mc_holding *holding = &population->holding;
    size_t first = holding->count;
    size_t batch = population->on_gpu ? SIZE_MAX : (size_t)population->balance.lanes;
    do {
        mc_holding_copy(population->session->context, holding, unit->data, unit->bytes);
    } while (holding->count < population->balance.quota && holding->count - first < batch &&
             adlb_pool_try_get(population->session->settings.pool, walkers_only, unit) ==
                 ADLB_SUCCESS);
    work_from(population, first);
}

static void help_until_exhaustion(mc_population *population)
{
    const mc_settings *settings = &population->session->settings;
    int types[MC_MOST_TYPES + 1] = {0}, type_count = 1;
    for (const int *type = settings->served_types;
         type && *type >= 0 && type_count < MC_MOST_TYPES;)
        types[type_count++] = *type++;
    types[type_count] = -1;
    for (;;) {
        /* There is no mail now: that type only keeps the list from being empty. */
        bool has_room = population->holding.count < population->balance.quota;
        types[0] = has_room ? MC_TYPE_WALKERS : MC_TYPE_MAIL;
        adlb_unit unit;
        int code = adlb_pool_get(settings->pool, types, &unit);
        if (code == ADLB_DONE_BY_EXHAUSTION || !check_pool(population->session, code))
            break;
        if (unit.type == MC_TYPE_WALKERS)
            adopt(population, &unit);
        else
            settings->serve(settings->serve_context, &unit);
    }
    mc_holding_sort(&population->holding);
}

/* The pool's watchdog takes a pool in which nothing moves for a run that is stuck. */
static void show_life(mc_session *session)
{
    if (!session->settings.pool || session->rank != 0 ||
        clock_seconds() - session->pulse_seconds < PULSE_SECONDS)
        return;
    adlb_unit pulse = {.data = "", .type = MC_TYPE_MAIL, .targeted = true};
    if (adlb_pool_put(session->settings.pool, &pulse) == ADLB_SUCCESS)
        check_pool(session,
                   adlb_pool_get(session->settings.pool, (const int[]){MC_TYPE_MAIL, -1}, &pulse));
    session->pulse_seconds = clock_seconds();
}

void mc_generation_run(mc_population *population)
{
    mc_session *session = population->session;
    mc_balance *balance = &population->balance;
    mc_totals *totals = &population->totals;
    /* New walkers are placed without regard to speed. */
    bool sheds = session->clients > 1 &&
                 (balance->any_sheds || (population->generation == 0 && population->has_shed));
    population->has_shed |= sheds;
    if (sheds && population->holding.count > balance->most)
        shed(population);

    ADLB_REGION_BEGIN(own_phase, "own phase");
    double began = clock_seconds(), rounds = work_from(population, 0);
    ADLB_REGION_END(own_phase);
    double rounds_a_second = rounds / fmax(clock_seconds() - began, 1e-9);
    if (sheds || population->shares_pieces)
        help_until_exhaustion(population);
    else
        show_life(session);

    double report[MC_BALANCE_SUMS];
    mc_balance_report(balance, population->holding.count, rounds_a_second, report);
    mc_steady_add(totals->own + MC_BALANCE, report, MC_BALANCE_SUMS);
    mc_totals_share(totals, session);
    mc_balance_learn(balance, rounds_a_second, totals->values + MC_BALANCE);
}
