#include "base/memory.h"
#include "montecarlo/checkpoint.h"
#include "montecarlo/post.h"

#include <stdlib.h>

static const double DEFAULT_CHECKPOINT_SECONDS = 600;

bool mc_session_agree(mc_session *session)
{
    session->has_failed = session->has_failed || !team_agree_among(session->context, session->comm);
    return !session->has_failed;
}

void mc_session_abandon(mc_session *session)
{
    if (session->clients > 1)
        team_abandon(session->context);
}

mc_status mc_session_open(const mc_settings *settings, mc_session **opened)
{
    adlb_context *context = settings->context;
    MPI_Comm clients = context->clients > 1 ? adlb_pool_clients(settings->pool) : MPI_COMM_NULL;
    mc_session *session = memory_allocate(context, 1, sizeof *session);
    *opened = NULL;
    if (!team_agree_among(context, clients) || !session) {
        free(session);
        return MC_FAILED;
    }
    *opened = session;
    *session = (mc_session){.settings = *settings,
                            .context = context,
                            .comm = MPI_COMM_NULL,
                            .rank = context->rank,
                            .clients = context->clients,
                            .scope = "",
                            .gpu.context = context,
                            .resumed = {context, .file = H5I_INVALID_HID}};
    if (!settings->inputs)
        session->settings.inputs = "";
    if (settings->checkpoint_seconds == 0)
        session->settings.checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS;
    if (session->clients > 1) {
        MPI_Comm_dup(clients, &session->comm);
        session->sum_type = mc_record_type(sizeof(mc_steady_sum));
        session->sum_operation = mc_totals_operation();
    }
    /* The children of a unit's stream are labelled by letters. */
    random_stream first = random_stream_open(context, settings->seed, 0);
    session->comb_stream = random_stream_fork(&first, UINT64_MAX);
    session->opened_seconds = session->paused_seconds = session->saved_seconds = clock_seconds();
    if (settings->resume)
        mc_checkpoint_open(session);
    session->used_device = mc_session_keep_part(session, "session", "devices", 2);
    return session->used_device ? MC_OK : MC_FAILED;
}

void mc_session_close(mc_session *session)
{
    if (!session)
        return;
    mc_session_agree(session);
    result_close(&session->resumed);
    for (mc_population *next; session->populations; session->populations = next) {
        next = session->populations->next;
        mc_population_free(session->populations);
    }
    for (mc_block *next; session->blocks; session->blocks = next) {
        next = session->blocks->next;
        free(session->blocks->values);
        free(session->blocks);
    }
    gpu_use_close(&session->gpu);
    if (session->clients > 1) {
        MPI_Op_free(&session->sum_operation);
        MPI_Type_free(&session->sum_type);
        MPI_Comm_free(&session->comm);
    }
    free(session);
}

gpu_use *mc_session_gpu(mc_session *session)
{
    return &session->gpu;
}

const char *mc_session_checkpoint(const mc_session *session)
{
    return session->settings.checkpoint;
}

void *mc_session_allocate(mc_session *session, size_t count, size_t size)
{
    mc_block *block = memory_allocate(session->context, 1, sizeof *block);
    void *values = block ? memory_allocate(session->context, count, size) : NULL;
    if (!values) {
        free(block);
        return NULL;
    }
    *block = (mc_block){.next = session->blocks, .count = count, .values = values};
    session->blocks = block;
    return values;
}

void mc_session_scope(mc_session *session, const char *prefix)
{
    session->scope = prefix;
}

double *mc_session_keep(mc_session *session, const char *name, size_t count)
{
    return mc_session_keep_part(session, "program", name, count);
}

static double *keep(mc_session *session, const char *owner, const char *part, size_t count,
                    size_t sum_rows)
{
    double *values = mc_session_allocate(session, count, sizeof *values);
    if (values) {
        snprintf(session->blocks->name, MC_NAME_BYTES, "%s%s/%s", session->scope, owner, part);
        session->blocks->sum_rows = sum_rows;
        mc_checkpoint_check_room(session);
    }
    if (mc_session_agree(session) && session->settings.resume)
        mc_checkpoint_restore_block(session, session->blocks);
    return session->has_failed ? NULL : values;
}

double *mc_session_keep_part(mc_session *session, const char *owner, const char *part, size_t count)
{
    return keep(session, owner, part, count, 0);
}

double *mc_session_keep_sums(mc_session *session, const char *owner, const char *part, size_t rows,
                             size_t width)
{
    return keep(session, owner, part, rows * width, rows);
}

bool mc_session_any(mc_session *session, bool yes)
{
    int any = yes;
    team_reduce(session->comm, &any, 1, MPI_INT, MPI_MAX);
    return any;
}

const char *mc_session_devices(mc_session *session)
{
    double *used = session->used_device;
    if (!mc_session_agree(session))
        return "cpu";
    team_reduce(session->comm, used, 2, MPI_DOUBLE, MPI_MAX);
    return used[true] == 0 ? "cpu" : used[false] == 0 ? "gpu" : "cpu+gpu";
}

bool mc_session_share_least(mc_session *session, double *values, size_t count)
{
    struct {
        double value;
        int rank;
    } least = {values[0], session->rank};
    if (!mc_session_agree(session))
        return false;
    team_reduce(session->comm, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC);
    team_broadcast(session->comm, values, count * sizeof *values, least.rank);
    return true;
}

bool mc_session_save(mc_session *session)
{
    if (!session->settings.checkpoint)
        return !session->has_failed;
    double began = clock_seconds();
    mc_session_devices(session);
    mc_checkpoint_write(session);
    session->saved_seconds = session->paused_seconds = clock_seconds();
    session->saving_seconds = session->saved_seconds - began;
    return mc_session_agree(session);
}

adlb_wish mc_session_due(const mc_session *session)
{
    const mc_settings *settings = &session->settings;
    /* Stop while there is still time for two more such stretches and a checkpoint. */
    double now = clock_seconds();
    double needed = 2 * (now - session->paused_seconds + session->saving_seconds);
    if (settings->walltime_seconds > 0 &&
        now - session->opened_seconds + needed >= 0.98 * settings->walltime_seconds)
        return ADLB_STOP;
    return settings->checkpoint && now - session->saved_seconds >= settings->checkpoint_seconds
               ? ADLB_SAVE
               : ADLB_GO_ON;
}

mc_status mc_session_pause(mc_session *session)
{
    if (session->has_failed)
        return MC_FAILED;
    adlb_wish wish = session->wish;
    session->wish = ADLB_GO_ON;
    session->paused_seconds = clock_seconds();
    if (wish == ADLB_GO_ON)
        return MC_OK;
    bool is_unnamed = !session->settings.checkpoint && session->settings.checkpoint_stem;
    if ((is_unnamed && !mc_checkpoint_choose_name(session)) || !mc_session_save(session))
        return MC_FAILED;
    if (is_unnamed && wish == ADLB_SAVE)
        context_note(session->context, "saved as %s", session->settings.checkpoint);
    return wish == ADLB_STOP ? MC_STOPPED : MC_OK;
}
