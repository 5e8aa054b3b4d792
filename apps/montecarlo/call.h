/* The steps that every public call of a Monte Carlo code takes, on all ranks:
 *
 *     if (!context)
 *         return ADLB_FAILED;
 *     mc_call call;
 *     mc_status status = MC_FAILED;
 *     if (mc_call_begin(&call, context, "adlb-qmc") && ...check the options, read the inputs... &&
 *         mc_call_fit_walkers(&call, &options.montecarlo, usual, unit_of_many) &&
 *         mc_call_check_files(&call, &options.montecarlo) &&
 *         mc_call_open(&call, &options.montecarlo, (mc_settings){.inputs = inputs})) {
 *         status = ...the driver, on call.session; clients only...
 *         if (status == MC_OK)
 *             mc_session_save(call.session);
 *         ...rank 0 makes the result if context_ok, and writes its files if status is MC_OK...
 *     }
 *     return mc_call_end(&call, status);
 *
 * `options` is the call's own copy, which these steps complete. A rank that fails by itself skips
 * to mc_call_end, and the others learn of it at their next step. Between the first and mc_call_open
 * inputs are read together (team/team.h): after what only rank 0 checks, mc_call_agree. */
#ifndef MONTECARLO_CALL_H
#define MONTECARLO_CALL_H

#include "montecarlo/population.h"

#include <adlb/montecarlo.h>
#include <limits.h>

typedef struct {
    adlb_context *context;
    const char *program; /* names a checkpoint that nothing else names */
    double began_seconds;
    size_t cores;      /* the threads of all clients */
    size_t auto_units; /* how many of them --walkers auto would fill */
    bool has_failed;   /* and all ranks know it */

    adlb_pool *pool;     /* NULL unless the context is spread */
    mc_session *session; /* both from mc_call_open */
    char resume_name[PATH_MAX], checkpoint_name[PATH_MAX];
} mc_call;

/* call_begin, device_start and team_read_together. */
bool mc_call_begin(mc_call *self, adlb_context *context, const char *program);

/* Whether no rank has failed. */
bool mc_call_agree(mc_call *self);

/* Takes over rank 0's text, and gives it on all ranks for the caller to free. NULL on failure. */
char *mc_call_share_text(mc_call *self, char *text);

/* The "name=value" lines of the checkpoint that is resumed, on all ranks, for the caller to free.
 * NULL if there is none, or on failure. */
char *mc_call_resumed_inputs(mc_call *self, const adlb_montecarlo_options *options);

/* Turns ADLB_WALKERS_AUTO into a count: the checkpoint's when resuming, and otherwise `usual`'s, or
 * a unit for each core in whole replicas if that is more. `unit_of_many` is the size of a unit in a
 * large population. */
bool mc_call_fit_walkers(mc_call *self, adlb_montecarlo_options *options, mc_layout usual,
                         size_t unit_of_many);

/* Says so if `walkers`, which can keep `busy_cores` at work, leave idle some that auto would use.
 * It is not collective. */
void mc_call_note_idle_cores(const mc_call *self, const adlb_montecarlo_options *options,
                             size_t walkers, size_t busy_cores);

/* Settles which files the checkpoint goes to and comes from, and checks that these, the output and
 * the plot can be written. From now on ADLB_STOP makes the run save; a command calls signals_defer
 * before the call. */
bool mc_call_check_files(mc_call *self, adlb_montecarlo_options *options);

/* Opens the pool and the session. Of `settings` the code gives `inputs`, `own_types` and what
 * concerns serving. True on clients; a server returns false once they are done. */
bool mc_call_open(mc_call *self, const adlb_montecarlo_options *options, mc_settings settings);

/* Closes the session and the pool, and gives call_end's status, the same on all ranks. If `status`
 * is MC_STOPPED that is ADLB_STOPPED, with the message "stopped; go on with --resume FILE". */
adlb_status mc_call_end(mc_call *self, mc_status status);

#endif
