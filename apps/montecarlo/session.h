/* A Monte Carlo run among the clients: its clock, its failure, and its checkpoints. call.h opens
 * it.
 *
 * Every client runs the same driver and makes the same mc_* calls in the same order, and all get
 * the same answers. A resumed run replays the driver from the top: populations and kept values
 * come back by name, and an mc_sample or mc_projection_run that had finished returns at once.
 *
 * Failures and cancellation are the context's. Every call here, in population.h, sampling.h and
 * projection.h that meets the other clients begins with mc_session_agree. So a client that fails by
 * itself simply leaves its driver and closes the session, and the others' next call gives MC_FAILED
 * or NULL. A driver that uses MPI or the pool itself must first agree too. */
#ifndef MONTECARLO_SESSION_H
#define MONTECARLO_SESSION_H

#include "device/device.h"

#include <adlb/pool.h>
#include <stdint.h>

/* The pool has the first two types, and then a code's own. */
enum { MC_TYPE_WALKERS, MC_TYPE_MAIL, MC_FIRST_FREE_TYPE, MC_MOST_TYPES = 16 };

typedef enum {
    MC_OK,
    MC_STOPPED, /* by the wall time or ADLB_STOP; the checkpoint is written */
    MC_FAILED   /* or cancelled; the context says why */
} mc_status;

typedef struct {
    adlb_context *context;
    adlb_pool *pool; /* NULL if the context is not spread */
    int own_types;   /* how many the code has, from MC_FIRST_FREE_TYPE on */
    uint64_t seed;
    double walltime_seconds;   /* 0: no limit */
    const char *checkpoint;    /* file to save to; NULL: none, until a wish asks */
    double checkpoint_seconds; /* 0: every 600 s */
    const char *resume;        /* file to start from, or NULL */
    const char *inputs;        /* "name=value" lines; a checkpoint with others is refused */

    /* Optional. Without `checkpoint`, the first wish of the context makes it
     * STEM.checkpoint, or STEM.2.checkpoint and so on if that exists and may not be replaced. */
    const char *checkpoint_stem;
    bool may_replace;

    /* Optional. A client that is done with its walkers takes units of `served_types` (ended by -1),
     * and hands each to `serve`, also after it has failed: others may wait for an answer. */
    const int *served_types;
    void (*serve)(void *context, const adlb_unit *unit);
    void *serve_context;
} mc_settings;

typedef struct mc_session mc_session;

/* *opened must be closed even on MC_FAILED. The settings' strings must outlive it. */
mc_status mc_session_open(const mc_settings *settings, mc_session **opened);

/* Frees the session with its populations and results. The pool stays open. Takes NULL too. */
void mc_session_close(mc_session *session);

/* Whether no client has failed. If one has, all get its status and message. */
bool mc_session_agree(mc_session *session);

/* This client's hold on its GPU, which the session closes. Models with an mc_gpu_model use it. */
gpu_use *mc_session_gpu(mc_session *session);

/* The file that checkpoints go to, or NULL. It lasts as long as the session. */
const char *mc_session_checkpoint(const mc_session *session);

/* Lets a driver run more than once: the names of populations and kept values that are made from now
 * on begin with `prefix`, and so their random numbers differ too. The text is not copied. */
void mc_session_scope(mc_session *session, const char *prefix);

/* `count` values, zero at first, that go into checkpoints and come back on resuming: the state of
 * a driver's own loop, such as an optimiser's. The session owns them. NULL on failure. */
double *mc_session_keep(mc_session *session, const char *name, size_t count);

/* For a model that chooses its device itself. Any thread may call it. */
void mc_session_note_device(mc_session *session, bool on_gpu);

/* Where the models that can use a GPU have run, on all clients: "cpu", "gpu" or "cpu+gpu". */
const char *mc_session_devices(mc_session *session);

/* Gives every client the `count` values of the one whose first value is least. */
bool mc_session_share_least(mc_session *session, double *values, size_t count);

/* Marks a place from which a replayed driver can go on. Writes a checkpoint if one fell due in the
 * generations since the last, and returns MC_STOPPED if the run is to stop. mc_sample and
 * mc_projection_run call it after every generation. */
mc_status mc_session_pause(mc_session *session);

/* Writes a checkpoint now, if the settings name one: after a finished run, so that it can be
 * resumed with a further goal. */
bool mc_session_save(mc_session *session);

#endif
