/* Calculations in passes, whose errors come from the scatter between sets of walkers.
 *
 * If the model has families, a pass decorrelates `source`, restarts the population from it, and
 * follows it through `points` measurements. It branches as a whole, so the sets are its families.
 * Weights are never rescaled and the reference energy stays fixed, so there is no population
 * control to correct. Otherwise the walkers go on from pass to pass, and the sets are replicas. */
#ifndef MONTECARLO_PROJECTION_H
#define MONTECARLO_PROJECTION_H

#include "montecarlo/population.h"
#include "montecarlo/result.h"

typedef struct {
    const char *name; /* unique in the session; labels the progress bar */
    mc_population *population;
    int points;
    int first_averaged; /* the whole result averages the points from this one on */

    /* With families. Before each point come `point_steps`, in generations of `branching_steps`. */
    mc_population *source; /* equilibrated */
    int point_steps, branching_steps;
    bool is_checked; /* a pass ends with a measurement for MC_CHECK */
} mc_projection_plan;

typedef struct {
    uint64_t passes; /* stop after this many; 0: by target_error, or after one without it */
    double target_error;
    mc_function function; /* optional: the target is for its first value, and not the energy */
    const char *name;     /* of that value, unless it is itself an energy to show as E */
} mc_projection_goal;

typedef struct mc_projection mc_projection;

/* The session owns it, and from now on its checkpoints hold it. NULL on failure. */
mc_projection *mc_projection_open(mc_session *session, const mc_projection_plan *plan);

/* A target error is met only by a sample that has not collapsed. */
mc_status mc_projection_run(mc_projection *self, const mc_projection_goal *goal);

/* What there is so far. */
const mc_result *mc_projection_result(const mc_projection *self);

/* A ratio in the check, less the same at the last point. NaN if nothing has been checked. */
mc_estimate mc_projection_check(const mc_projection *self, size_t numerator, size_t denominator);

#endif
