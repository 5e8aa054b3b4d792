#include "montecarlo/call.h"

#include "base/call.h"
#include "base/memory.h"
#include "io/compressed_file.h"
#include "montecarlo/checkpoint.h"
#include "plot/plot.h"

#include <string.h>

bool mc_call_agree(mc_call *self)
{
    self->has_failed =
        self->has_failed || !team_agree_among(self->context, team_all(self->context));
    return !self->has_failed;
}

bool mc_call_begin(mc_call *self, adlb_context *context, const char *program)
{
    *self = (mc_call){.context = context, .program = program, .began_seconds = clock_seconds()};
    call_begin(context);
    if (!mc_call_agree(self))
        return false;
    uint64_t cores = context->rank < context->clients ? (uint64_t)context->threads : 0;
    team_reduce(team_all(context), &cores, 1, MPI_UINT64_T, MPI_SUM);
    self->cores = cores;
    device_start(context);
    team_read_together(context);
    return mc_call_agree(self);
}

static const char *checkpoint_of(const char *stem, char name[PATH_MAX])
{
    snprintf(name, PATH_MAX, "%s.checkpoint", stem);
    return name;
}

static const char *stem_of(const mc_call *self, const adlb_montecarlo_options *options)
{
    return options->output ? options->output : self->program;
}

/* Naming the output of a stopped run means the checkpoint beside it. */
static const char *resumed_file(mc_call *self, const char *given)
{
    return given && input_exists(self->context, checkpoint_of(given, self->resume_name))
               ? self->resume_name
               : given;
}

char *mc_call_share_text(mc_call *self, char *text)
{
    adlb_context *context = self->context;
    uint64_t bytes = text ? strlen(text) + 1 : 1;
    team_broadcast(team_all(context), &bytes, sizeof bytes, 0);
    if (!text)
        text = memory_allocate(context, bytes, 1);
    if (!mc_call_agree(self)) {
        free(text);
        return NULL;
    }
    team_broadcast(team_all(context), text, bytes, 0);
    return text;
}

char *mc_call_resumed_inputs(mc_call *self, const adlb_montecarlo_options *options)
{
    adlb_context *context = self->context;
    if (!mc_call_agree(self))
        return NULL;
    const char *resumed = resumed_file(self, options->resume);
    /* mc_call_check_files explains an output that has no checkpoint beside it. */
    if (!resumed || (options->output && strcmp(resumed, options->output) == 0))
        return NULL;
    char *inputs = context->rank == 0 ? mc_checkpoint_inputs(context, resumed) : NULL;
    return mc_call_share_text(self, inputs);
}

bool mc_call_fit_walkers(mc_call *self, adlb_montecarlo_options *options, mc_layout usual,
                         size_t unit_of_many)
{
    /* One unit too many would make all other cores wait for a second round. */
    size_t units = self->auto_units = self->cores - self->cores % usual.replicas;
    if (!mc_call_agree(self) || options->walkers != ADLB_WALKERS_AUTO)
        return !self->has_failed;
    uint64_t walkers =
        units * usual.unit_walkers > usual.walkers ? units * unit_of_many : usual.walkers;
    const char *resumed = resumed_file(self, options->resume);
    if (resumed && self->context->rank == 0)
        walkers = mc_checkpoint_walkers_asked(self->context, resumed);
    team_broadcast(team_all(self->context), &walkers, sizeof walkers, 0);
    options->walkers = (long)walkers;
    return mc_call_agree(self);
}

void mc_call_note_idle_cores(const mc_call *self, const adlb_montecarlo_options *options,
                             size_t walkers, size_t busy_cores)
{
    if (busy_cores < self->auto_units)
        context_note(self->context, "%zu walkers can use only %zu of the %zu cores%s", walkers,
                     busy_cores, self->cores, options->resume ? "" : "; --walkers auto uses more");
}

static void check_outputs(adlb_context *context, const adlb_montecarlo_options *options)
{
    const char *paths[] = {options->output, options->plot, options->checkpoint};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        if (!paths[i])
            continue;
        for (size_t other = 0; other < i; other++)
            if (paths[other] && strcmp(paths[other], paths[i]) == 0)
                context_fail(context, "%s is named for two of --output, --plot and the checkpoint",
                             paths[i]);
        bool continued = options->resume && paths[i] == options->checkpoint &&
                         strcmp(paths[i], options->resume) == 0;
        if (context_ok(context))
            output_check(context, paths[i], options->force || continued);
    }
}

bool mc_call_check_files(mc_call *self, adlb_montecarlo_options *options)
{
    adlb_context *context = self->context;
    if (!mc_call_agree(self))
        return false;
    if (options->plot && !plot_format_known(options->plot))
        return context_fail(context, "--plot %s: the name must end in .png, .svg or .pdf",
                            options->plot);
    options->resume = resumed_file(self, options->resume);
    if (options->resume && options->output && strcmp(options->resume, options->output) == 0)
        return context_fail(context,
                            "there is no %s; a run writes it only with --walltime or "
                            "--checkpoint-every, or on a signal",
                            self->resume_name);
    if (!options->checkpoint)
        options->checkpoint = options->resume;
    if (!options->checkpoint && (options->walltime > 0 || options->checkpoint_every > 0))
        options->checkpoint = checkpoint_of(stem_of(self, options), self->checkpoint_name);
    if (context->rank == 0)
        check_outputs(context, options);
    context->can_save = true;
    return mc_call_agree(self);
}

bool mc_call_open(mc_call *self, const adlb_montecarlo_options *options, mc_settings settings)
{
    int types[MC_MOST_TYPES], type_count = MC_FIRST_FREE_TYPE + settings.own_types;
    for (int type = 0; type < MC_MOST_TYPES; type++)
        types[type] = type;
    if (!mc_call_agree(self) || !team_open_pool(self->context, type_count, types, &self->pool))
        return false;
    settings.context = self->context;
    settings.pool = self->pool;
    settings.seed = (uint64_t)options->seed;
    settings.walltime_seconds = options->walltime;
    settings.checkpoint = options->checkpoint;
    settings.checkpoint_seconds = options->checkpoint_every;
    settings.resume = options->resume;
    settings.checkpoint_stem = stem_of(self, options);
    settings.may_replace = options->force;
    return mc_session_open(&settings, &self->session) == MC_OK;
}

adlb_status mc_call_end(mc_call *self, mc_status status)
{
    if (self->session && mc_session_agree(self->session) && status == MC_STOPPED)
        context_record(self->context, ADLB_STOPPED, "stopped; go on with --resume %s",
                       mc_session_checkpoint(self->session));
    mc_session_close(self->session);
    team_close_pool(self->pool);
    mc_call_agree(self);
    return call_end(self->context);
}
