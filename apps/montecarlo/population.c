#include "base/memory.h"
#include "montecarlo/branching.h"
#include "montecarlo/checkpoint.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_WALKERS_TO_COLLAPSE = 32 };

/* A sound run is within a few percent of 1 in growth, and of its size in effective walkers. */
static const double MOST_LOG_GROWTH = 30, LEAST_EFFECTIVE_WALKERS = 2;

static void lay_out(mc_population *population, mc_layout layout)
{
    const mc_model *model = &population->model;
    layout.replicas = layout.replicas ? layout.replicas : 1;
    population->replica_units = (layout.walkers - 1) / (layout.unit_walkers * layout.replicas) + 1;
    population->units = population->replica_units * layout.replicas;
    layout.walkers = population->units * layout.unit_walkers;
    population->layout = layout;
    population->holding =
        (mc_holding){.unit_walkers = layout.unit_walkers, .walker_room = model->walker_bytes};
    population->balance =
        mc_balance_create(population->units, layout.unit_walkers * model->walker_bytes,
                          model->owns_threads ? 1 : population->session->context->threads);
}

static size_t sets_of(const mc_population *population)
{
    return population->model.has_families ? MC_FAMILIES : population->layout.replicas;
}

static void prepare(mc_population *population, mc_layout layout)
{
    const mc_session *session = population->session;
    adlb_context *context = session->context;
    double gigabytes = 1e-9 * (double)layout.walkers * (double)population->model.walker_bytes *
                       context->local_clients / session->clients;
    if (gigabytes > 1e-9 * (double)adlb_memory_limit()) {
        context_fail(context,
                     "%zu walkers need %.0f GB on this machine, more than it has: use fewer, "
                     "or more nodes",
                     layout.walkers, gigabytes);
        return;
    }
    lay_out(population, layout);
    mc_totals_create(context, &population->totals, &population->model, sets_of(population));
    mc_checkpoint_check_room(session);
}

mc_population *mc_population_create(mc_session *session, const char *name, const mc_model *model,
                                    mc_layout layout, mc_stride stride)
{
    /* Copies of walkers are made and freed in every generation. Pages that went back to the
     * system would cost several times the copying to get again. This holds for the whole process,
     * so it is only for a job's ranks, and not for a notebook. */
    if (session->context->team) {
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
        mallopt(M_TRIM_THRESHOLD, 1 << 30);
    }
    mc_population *population = memory_allocate(session->context, 1, sizeof *population);
    if (population) {
        *population = (mc_population){
            .next = session->populations, .session = session, .model = *model, .stride = stride};
        session->populations = population;
        snprintf(population->name, sizeof population->name, "%s%s", session->scope, name);
        prepare(population, layout);
    }
    if (!mc_session_agree(session) || !population)
        return NULL;
    population->shares_pieces = session->settings.served_types && session->clients > 1 &&
                                mc_session_any(session, model->owns_threads);
    if (session->settings.resume)
        mc_checkpoint_restore_population(population);
    return mc_session_agree(session) ? population : NULL;
}

void mc_population_free(mc_population *population)
{
    mc_holding_keep(&population->holding, 0);
    free(population->holding.units);
    if (population->choice)
        adlb_choice_close(population->choice);
    mc_totals_free(&population->totals);
    free(population);
}

random_stream mc_stream_now(const mc_population *population, const random_stream *parent)
{
    random_stream stream = *parent;
    for (const char *letter = population->name; *letter; letter++)
        stream = random_stream_fork(&stream, (unsigned char)*letter);
    return random_stream_fork(&stream, population->all_generations);
}

mc_layout mc_population_layout(const mc_population *population)
{
    return population->layout;
}

mc_stride *mc_population_stride(mc_population *population)
{
    return &population->stride;
}

void mc_population_restart(mc_population *population, const mc_population *source)
{
    if (source && (source->layout.unit_walkers != population->layout.unit_walkers ||
                   source->generation == 0 ||
                   (source->layout.replicas != population->layout.replicas &&
                    (population->layout.replicas > 1 ||
                     source->layout.walkers != population->layout.walkers)))) {
        context_fail(population->session->context,
                     "%s cannot start from %s: it is empty or laid out otherwise", population->name,
                     source->name);
        source = NULL;
    }
    mc_holding_keep(&population->holding, 0);
    population->source = source;
    population->generation = 0;
}

bool mc_population_go_home(mc_population *population)
{
    int rank = population->session->rank;
    size_t end = mc_first_unit_of(population, rank + 1);
    mc_holding_keep(&population->holding, 0);
    for (size_t unit = mc_first_unit_of(population, rank); unit < end; unit++)
        if (!mc_holding_add(population->session->context, &population->holding, unit))
            return false;
    return true;
}

/* Each unit has one holder, so the bits of all clients together are the whole. */
static char *gather_all(const mc_population *source, size_t unit_bytes)
{
    mc_session *session = source->session;
    char *all = memory_allocate(session->context, source->units, unit_bytes);
    if (!mc_session_agree(session) || !all) {
        free(all);
        return NULL;
    }
    for (size_t i = 0; i < source->holding.count; i++)
        memcpy(all + source->holding.units[i]->index * unit_bytes, source->holding.units[i],
               unit_bytes);
    if (session->clients == 1)
        return all;
    int words = (int)(source->units * unit_bytes / sizeof(uint64_t));
    MPI_Reduce(session->rank == 0 ? MPI_IN_PLACE : all, session->rank == 0 ? all : NULL, words,
               MPI_UINT64_T, MPI_BOR, 0, session->comm);
    MPI_Bcast(all, words, MPI_UINT64_T, 0, session->comm);
    return all;
}

/* Makes the units of a first generation, with their sources in place of walkers. */
static void place_units(mc_population *population)
{
    const mc_population *source = population->source;
    mc_holding *holding = &population->holding;
    if (!source) {
        mc_population_go_home(population);
        return;
    }
    size_t bytes = mc_held_bytes(holding, source->model.walker_bytes);
    if (source->model.walker_bytes > holding->walker_room)
        holding->walker_room = source->model.walker_bytes;
    if (source->units == population->units) {
        for (size_t i = 0; i < source->holding.count; i++)
            mc_holding_copy(population->session->context, holding, source->holding.units[i], bytes);
        return;
    }
    char *all = gather_all(source, bytes);
    if (all)
        mc_population_go_home(population);
    for (size_t i = 0; all && i < holding->count; i++) {
        size_t unit = holding->units[i]->index, replica = unit / population->replica_units;
        size_t from = replica * source->replica_units +
                      unit % population->replica_units % source->replica_units;
        memcpy(holding->units[i]->weights, all + from * bytes + sizeof(mc_held),
               bytes - sizeof(mc_held));
    }
    free(all);
}

const double *mc_population_set_sums(const mc_population *population, size_t set)
{
    const mc_totals *totals = &population->totals;
    return totals->values + totals->first_set + set * population->model.sum_count;
}

static bool energy_is_finite(const mc_population *population)
{
    double energy = population->totals.values[MC_ENGINE_SUMS + MC_ENERGY];
    for (size_t set = 0; set < population->totals.sets; set++)
        energy += mc_population_set_sums(population, set)[MC_ENERGY];
    return isfinite(energy);
}

static mc_status check_health(mc_population *population)
{
    static const char CAUSE[] = "the time step is too long, or the trial function too poor";
    mc_session *session = population->session;
    const double *totals = population->totals.values;
    size_t walkers = population->layout.walkers;
    double weight = totals[MC_WEIGHT_AFTER];
    double effective = weight * weight / totals[MC_WEIGHT_SQUARES];
    double growth = log(weight / totals[MC_WEIGHT_BEFORE]);
    population->log_growth = growth;
    if (population->model.constrained && totals[MC_WEIGHT_BEFORE] == 0)
        return mc_fail(session,
                       "the population died: the constraint discarded all %zu walkers; use more, "
                       "or a better trial function",
                       walkers);
    if (growth < -MOST_LOG_GROWTH)
        return mc_fail(session,
                       "the population died: its weight fell to %.2g of what it was "
                       "in one generation; %s",
                       exp(growth), CAUSE);
    if (!(growth < MOST_LOG_GROWTH))
        return mc_fail(session,
                       "the population exploded: its weight grew %.2g times in one "
                       "generation; %s",
                       exp(growth), CAUSE);
    /* With families that spoils one pass at most, and the result tells of it. */
    if (!population->model.has_families && walkers >= LEAST_WALKERS_TO_COLLAPSE &&
        effective < LEAST_EFFECTIVE_WALKERS)
        return mc_fail(session,
                       "the population exploded: one walker took most of the weight "
                       "of all %zu in one generation; %s",
                       walkers, CAUSE);
    if (!energy_is_finite(population))
        return mc_fail(session, "a walker's local energy is not a finite number");
    return MC_OK;
}

static void constrain(mc_population *population)
{
    const mc_holding *holding = &population->holding;
    for (size_t i = 0; i < holding->count; i++)
        mc_constraint_apply(population->totals.values + population->totals.first_tally,
                            &(mc_unit){.walkers = mc_walkers_of(holding, holding->units[i]),
                                       .weights = holding->units[i]->weights,
                                       .count = holding->unit_walkers,
                                       .walker_bytes = population->model.walker_bytes});
}

/* As in VMC, which therefore sends nothing but its sums. */
static bool all_weights_are_one(const mc_population *population)
{
    const double *totals = population->totals.values, walkers = (double)population->layout.walkers;
    return totals[MC_WEIGHT_AFTER] == walkers && totals[MC_WEIGHT_SQUARES] == walkers;
}

static mc_status run_generation(mc_population *population, bool measuring, size_t sets)
{
    if (population->generation == 0)
        place_units(population);
    if (population->session->has_failed)
        return MC_FAILED;
    population->measuring = measuring;
    mc_totals_begin(&population->totals, &population->model, measuring, sets);
    mc_generation_run(population);
    if (population->session->has_failed || check_health(population) != MC_OK)
        return MC_FAILED;
    if (population->model.constrained)
        constrain(population);
    if (population->model.constrained || !all_weights_are_one(population))
        mc_population_branch(population);
    population->source = NULL;
    population->generation++;
    population->all_generations++;
    return MC_OK;
}

mc_status mc_population_propagate(mc_population *population, bool measuring)
{
    return run_generation(population, measuring, measuring ? sets_of(population) : 0);
}

mc_status mc_population_step(mc_population *population, bool measuring, double *sums)
{
    if (run_generation(population, measuring, 0) != MC_OK)
        return MC_FAILED;
    const mc_totals *totals = &population->totals;
    for (size_t sum = 0; sum < population->model.sum_count; sum++)
        sums[sum] = sum < totals->model_sums ? totals->values[MC_ENGINE_SUMS + sum] : 0;
    const mc_holding *holding = &population->holding;
    double scale = (double)population->layout.walkers / totals->values[MC_WEIGHT_AFTER];
    for (size_t held = 0; held < holding->count; held++)
        for (size_t i = 0; i < holding->unit_walkers; i++)
            holding->units[held]->weights[i] *= scale;
    return MC_OK;
}

mc_status mc_population_advance(mc_population *population, bool measuring, double *sums)
{
    return population && mc_session_agree(population->session)
               ? mc_population_step(population, measuring, sums)
               : MC_FAILED;
}
