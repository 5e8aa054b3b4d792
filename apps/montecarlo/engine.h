/* The insides of sessions and populations, shared by the engine's own files. */
#ifndef MONTECARLO_ENGINE_H
#define MONTECARLO_ENGINE_H

#include "io/result_file.h"
#include "montecarlo/holding.h"
#include "montecarlo/population.h"
#include "montecarlo/totals.h"
#include "team/team.h"

#include <adlb/choice.h>

enum { MC_NAME_BYTES = 96 };
enum { MC_TAG_UNIT_REPORT, MC_TAG_GROUP_REPORT, MC_TAG_COPY, MC_TAG_SAVED_UNIT };

/* Memory that the session owns. With a name it is doubles, and goes into checkpoints. */
typedef struct mc_block {
    struct mc_block *next;
    char name[MC_NAME_BYTES];
    size_t count;
    size_t sum_rows; /* 0 unless it is from mc_session_keep_sums */
    void *values;
} mc_block;

/* What every client knows of the checkpoint that the run resumes from. */
typedef struct {
    int version;
    double stamp;                    /* tells its walkers from those of another checkpoint */
    int64_t part_serial, part_count; /* of the walker files, before version 3 */
} mc_origin;

struct mc_session {
    mc_settings settings;
    adlb_context *context;
    MPI_Comm comm; /* the clients, for the session's own messages; MPI_COMM_NULL if there is one */
    int rank, clients;
    MPI_Datatype sum_type;
    MPI_Op sum_operation;
    bool has_failed;   /* and all clients know it */
    const char *scope; /* begins the names of what is made now */
    mc_block *blocks;
    mc_population *populations;
    random_stream comb_stream;

    gpu_use gpu;
    double *used_device; /* kept: 1 once the CPU, or the GPU, has run a model that could choose */

    adlb_wish wish; /* agreed on since the last pause */
    double opened_seconds, paused_seconds, saved_seconds, saving_seconds, pulse_seconds;
    bool has_saved;
    mc_origin origin;
    result_file resumed; /* open on client 0, while settings.resume is set */
};

struct mc_population {
    mc_population *next;
    mc_session *session;
    char name[MC_NAME_BYTES];
    mc_model model;
    mc_layout layout;
    mc_stride stride;
    const mc_population *source; /* of the next generation only */
    uint64_t generation;         /* since the walkers were started */
    uint64_t all_generations;    /* labels the random streams */
    bool measuring;              /* in the present or last generation */
    mc_purpose purpose;

    size_t units, replica_units;
    mc_holding holding;
    mc_balance balance;
    bool has_shed;      /* on any client */
    bool shares_pieces; /* the model may put units of the served types */

    adlb_choice *choice; /* of the device; opened when first needed */
    bool on_gpu;

    mc_totals totals;  /* of the present or last generation */
    double log_growth; /* of the total weight in it */
};

/* Each client is home to an equal run of the units. A unit starts there, and stays unless it is
 * shed. */
static inline int mc_home_of(const mc_population *population, size_t unit)
{
    return (int)(unit * (size_t)population->session->clients / population->units);
}

static inline size_t mc_first_unit_of(const mc_population *population, int client)
{
    size_t clients = (size_t)population->session->clients;
    return ((size_t)client * population->units + clients - 1) / clients;
}

/* Replaces the units held by new ones of this client's home. */
bool mc_population_go_home(mc_population *population);

/* The child of `parent` for this population and generation. */
random_stream mc_stream_now(const mc_population *population, const random_stream *parent);

/* What the last generation measured of one family, or without families of one replica. */
const double *mc_population_set_sums(const mc_population *population, size_t set);

#define mc_fail(session, ...)                                                                      \
    (context_record((session)->context, ADLB_FAILED, __VA_ARGS__), MC_FAILED)

/* For a failure amid an exchange, of which the other clients cannot be told. */
void mc_session_abandon(mc_session *session);

/* Zeroed memory that lasts as long as the session and is not saved, or NULL. Not collective. */
void *mc_session_allocate(mc_session *session, size_t count, size_t size);

/* mc_session_keep under the name "owner/part". */
double *mc_session_keep_part(mc_session *session, const char *owner, const char *part,
                             size_t count);

/* The same for rows of a model's sums. A model may gain sums at the end from one release to the
 * next, and those that a checkpoint lacks start from zero. */
double *mc_session_keep_sums(mc_session *session, const char *owner, const char *part, size_t rows,
                             size_t width);

/* Whether any client says yes, so that all take the same turn even if their libm differ. */
bool mc_session_any(mc_session *session, bool yes);

/* What this client's clock asks now. */
adlb_wish mc_session_due(const mc_session *session);

/* The engine's loops do not agree before each generation. A client that has failed stays in step,
 * with no work, until the totals tell the others. */
mc_status mc_population_step(mc_population *population, bool measuring, double *sums);

/* The same without rescaling the weights. If it measures, it does so set by set. */
mc_status mc_population_propagate(mc_population *population, bool measuring);

void mc_population_free(mc_population *population);

/* Propagates all units and fills the totals; the first error goes to every client. */
void mc_generation_run(mc_population *population);

#endif
