/* What a physical model gives the walker engine, and the unit of work that it gets back. */
#ifndef MONTECARLO_MODEL_H
#define MONTECARLO_MODEL_H

#include "random/random.h"

#include <stdbool.h>

/* Every estimate is a ratio of two sums. These come first; a model's own follow. */
enum {
    MC_NORM,     /* sum of weight * sign over the samples; may be negative */
    MC_ENERGY,   /* sum of weight * sign * local energy */
    MC_ACCEPTED, /* moves accepted, where the model has such a thing */
    MC_PROPOSED,
    MC_FIRST_MODEL_SUM,
    MC_UNSIGNED_NORM = MC_PROPOSED /* in a family's sums, which count no moves */
};

/* Walkers that branch are no longer independent, but those of different ancestors nearly are. So
 * the starting walkers are divided into families, which their copies stay in, and errors come from
 * the scatter between families (Chan and Lai, Ann. Statist. 41, 2877). */
enum { MC_FAMILIES = 32 };

/* The last bytes of each walker, in a model with families. */
typedef struct {
    uint64_t family; /* set by the engine */
    double overlap;  /* set by the model: with the trial function, for unit weight; -1 to 1 */
} mc_tag;

/* How far a generation takes each walker. */
typedef struct {
    int steps;
    double time_step;        /* or any step size that acceptance falls with, in VMC */
    double reference_energy; /* a step's weight is exp(-time_step (energy - this)) */
} mc_stride;

/* What a projection's measurement is for. */
typedef enum {
    MC_AVERAGED,
    MC_EARLY, /* it only shows the way to the averaged ones */
    MC_CHECK  /* the last point again, in another way of the model's choosing */
} mc_purpose;

/* A block of walkers in the hands of one thread. A walker is plain bytes without pointers. */
typedef struct {
    void *walkers;   /* count * walker_bytes, aligned to 64 bytes */
    double *weights; /* >= 0; a sign or phase lives in the walker. Zero discards the walker. */
    size_t count;
    size_t walker_bytes;
    double *sums; /* sum_count of them, zero on entry */
    mc_stride stride;
    uint64_t generation;  /* generations since the walkers were started */
    bool measuring;       /* false: the model may leave out its own sums */
    random_stream random; /* this unit's own, fresh each generation */
    double *family_sums;  /* with families, when measuring: sum_count for each, zero on entry */
    size_t first_walker;  /* its number in the population */
    mc_purpose purpose;
} mc_unit;

static inline mc_tag *mc_tag_of(const mc_unit *unit, size_t walker)
{
    return (mc_tag *)((char *)unit->walkers + (walker + 1) * unit->walker_bytes) - 1;
}

/* A second way to propagate, on mc_session_gpu. Both are called on the thread that owns the
 * pool, and return NULL or what is wrong with the GPU. */
typedef struct {
    const char *shape; /* whatever its speed against the CPU depends on, besides the layout */

    /* Compares the two ways on a unit, which it leaves alone. */
    const char *(*check)(void *context, const mc_unit *unit);

    /* Many units at once; on a fault it leaves them as they were. NULL: there is no GPU. */
    const char *(*propagate)(void *context, mc_unit *units, size_t count);
} mc_gpu_model;

/* The callbacks run on any rank and, unless `owns_threads`, on several threads at once. They return
 * NULL, or a message that ends the run on all ranks; so does a failure that they record in the
 * call's context. Long ones ask context_goes_on. `context` must say the same on every rank. */
typedef struct {
    size_t walker_bytes; /* a multiple of 8 */
    size_t sum_count;    /* MC_FIRST_MODEL_SUM and the model's own, histogram bins included */
    void *context;

    /* Makes the unit's walkers, zero on entry: from `sources`, as many walkers of the population
     * that this one starts from, or from nothing if that is NULL. Weights are the sources', or 1.
     */
    const char *(*start)(void *context, mc_unit *unit, const void *sources);

    /* Moves every walker by unit->stride, updates its weight, and adds to unit->sums. */
    const char *(*propagate)(void *context, mc_unit *unit);

    /* One unit at a time, on the thread that owns the pool: the callbacks use OpenMP or the pool
     * themselves. For walkers that are few and large. Only such a model may put units of the
     * session's served types. */
    bool owns_threads;

    /* Walkers end with an mc_tag. A generation that measures adds to unit->family_sums, and leaves
     * the walkers as they are. */
    bool has_families;
    bool constrained; /* with families: see constraint.h */

    mc_gpu_model gpu; /* optional */
} mc_model;

#endif
