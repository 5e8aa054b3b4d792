#include "montecarlo/projection.h"

#include "base/memory.h"
#include "base/progress.h"
#include "montecarlo/checkpoint.h"
#include "montecarlo/result_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The kept values NAME/state. A pass has a generation of the source, if any; then for each point
 * the generations that step, and one that measures; then the check, if any. */
enum { PASSES, PLACE_IN_PASS, STATE_FIELDS };

struct mc_projection {
    mc_projection_plan plan;
    int source_generations, point_generations;
    double *state;
    double *branched_in_units; /* kept: 1 if some passes are from a checkpoint of version 1 */
    mc_result result;
    mc_result check; /* two points: the last, and its check */
};

/* Version 1 had a row for each of the source's replicas, which never mixed and so are families, and
 * one generation a point. */
static void adopt_replicas(mc_projection *self, mc_session *session)
{
    mc_result *result = &self->result;
    size_t replicas = self->plan.source->layout.replicas, point_values = replicas * result->width;
    double *rows = mc_checkpoint_read_sums(session, self->plan.name, "rows",
                                           result->summary.points * replicas, result->width);
    if (!rows)
        return;
    for (size_t point = 0; point < result->summary.points; point++)
        memcpy(mc_result_row(result, point, 0), rows + point * point_values,
               point_values * sizeof *rows);
    free(rows);
    double *place = &self->state[PLACE_IN_PASS];
    *self->branched_in_units = self->state[PASSES] > 0 || *place > 1;
    if (*place > 0)
        *place = 1 + (*place - 1) * self->point_generations;
}

mc_projection *mc_projection_open(mc_session *session, const mc_projection_plan *plan)
{
    mc_projection *self = mc_session_allocate(session, 1, sizeof *self);
    if (!mc_session_agree(session))
        return NULL;
    const mc_model *model = &plan->population->model;
    size_t points = (size_t)plan->points, walkers = plan->population->layout.walkers;
    size_t sets = model->has_families ? MC_FAMILIES : plan->population->layout.replicas;
    double *state = mc_session_keep_part(session, plan->name, "state", STATE_FIELDS);
    double *rows =
        mc_session_keep_sums(session, plan->name, model->has_families ? "families" : "rows",
                             points * sets, model->sum_count);
    if (!rows)
        return NULL;
    *self = (mc_projection){.plan = *plan,
                            .point_generations = 1,
                            .state = state,
                            .result = {.context = session->context,
                                       .rows = rows,
                                       .row_count = sets,
                                       .row_capacity = sets,
                                       .width = model->sum_count,
                                       .summary = {.points = points},
                                       .is_projection = true,
                                       .set_count = sets < walkers ? sets : walkers,
                                       .first_averaged = (size_t)plan->first_averaged}};
    if (model->has_families) {
        self->source_generations = 1;
        self->point_generations += (plan->point_steps - 1) / plan->branching_steps + 1;
        self->branched_in_units = mc_session_keep_part(session, plan->name, "branched_in_units", 1);
        if (!self->branched_in_units)
            return NULL;
        if (session->settings.resume)
            adopt_replicas(self, session);
        self->result.summary.branched_in_units = *self->branched_in_units > 0;
        self->result.has_signs = !self->result.summary.branched_in_units;
    }
    self->check = self->result;
    self->check.summary.points = 2;
    self->check.rows = plan->is_checked ? mc_session_keep_part(session, plan->name, "check",
                                                               2 * sets * model->sum_count)
                                        : NULL;
    self->result.summary.measured_generations = (uint64_t)self->state[PASSES];
    return session->has_failed ? NULL : self;
}

static void add_sums(const mc_population *population, const mc_result *result, size_t point)
{
    for (size_t set = 0; set < result->row_count; set++) {
        const double *sums = mc_population_set_sums(population, set);
        double *row = mc_result_row(result, point, set);
        for (size_t sum = 0; sum < result->width; sum++)
            row[sum] += sums[sum];
    }
}

/* The point after the last is the check. */
static mc_status measure(mc_projection *self, int point)
{
    const mc_projection_plan *plan = &self->plan;
    plan->population->purpose = point == plan->points          ? MC_CHECK
                                : point < plan->first_averaged ? MC_EARLY
                                                               : MC_AVERAGED;
    if (mc_population_propagate(plan->population, true) != MC_OK)
        return MC_FAILED;
    if (point < plan->points)
        add_sums(plan->population, &self->result, (size_t)point);
    if (plan->is_checked && point + 1 >= plan->points)
        add_sums(plan->population, &self->check, point == plan->points);
    return MC_OK;
}

static mc_status advance(mc_projection *self, int place)
{
    const mc_projection_plan *plan = &self->plan;
    int generation = place - self->source_generations;
    if (generation < 0)
        return mc_population_propagate(plan->source, false);
    if (generation == 0 && plan->source)
        mc_population_restart(plan->population, plan->source);
    int steps_left =
        plan->point_steps - generation % self->point_generations * plan->branching_steps;
    int point = generation / self->point_generations;
    if (steps_left <= 0 || point == plan->points)
        return measure(self, point);
    plan->population->stride.steps =
        steps_left < plan->branching_steps ? steps_left : plan->branching_steps;
    return mc_population_propagate(plan->population, false);
}

static bool goal_is_met(const mc_projection *self, const mc_projection_goal *goal,
                        mc_estimate aimed_at)
{
    uint64_t passes = self->result.summary.measured_generations;
    if (passes == 0)
        return false;
    if (goal->passes > 0 ? passes >= goal->passes : goal->target_error == 0)
        return true;
    return mc_session_any(self->plan.population->session,
                          goal->target_error > 0 && !(aimed_at.error > goal->target_error) &&
                              !mc_result_sets(&self->result).collapsed);
}

static void show(progress *bar, const mc_projection_goal *goal, double passes, double share_of_pass,
                 mc_estimate aimed_at, mc_estimate energy)
{
    double needed = goal->passes > 0 ? (double)goal->passes : 1;
    if (goal->passes == 0 && goal->target_error > 0 && passes > 0)
        needed = ceil(passes * pow(aimed_at.error / goal->target_error, 2));
    double done = fmin((passes + share_of_pass) / needed, 1);
    if (passes == 0)
        progress_show(bar, done, "first pass");
    else if (goal->name)
        progress_show(bar, done, "E = %.6g +- %.2g, %s = %.3g +- %.2g", energy.value, energy.error,
                      goal->name, aimed_at.value, aimed_at.error);
    else
        progress_show(bar, done, "E = %.6g +- %.2g", aimed_at.value, aimed_at.error);
}

mc_status mc_projection_run(mc_projection *self, const mc_projection_goal *goal)
{
    mc_session *session = self ? self->plan.population->session : NULL;
    if (!session || !mc_session_agree(session))
        return MC_FAILED;
    double *state = self->state;
    int length = self->source_generations + self->plan.points * self->point_generations +
                 self->plan.is_checked;
    progress bar = progress_begin(session->context, self->plan.name);
    mc_estimate aimed_at = {0}, energy = {0};
    mc_status status = MC_OK;
    for (bool begun = false; status == MC_OK; begun = true) {
        int place = (int)state[PLACE_IN_PASS];
        if (place == 0 || !begun) {
            aimed_at = mc_result_goal(&self->result, &goal->function);
            energy = mc_result_energy(&self->result);
        }
        if (place == 0 && goal_is_met(self, goal, aimed_at))
            break;
        show(&bar, goal, state[PASSES], (double)place / length, aimed_at, energy);
        status = advance(self, place);
        state[PLACE_IN_PASS] = (place + 1) % length;
        state[PASSES] += place + 1 == length;
        self->result.summary.measured_generations = (uint64_t)state[PASSES];
        status = status == MC_OK ? mc_session_pause(session) : status;
    }
    progress_end(&bar);
    return mc_session_agree(session) ? status : MC_FAILED;
}

const mc_result *mc_projection_result(const mc_projection *self)
{
    return &self->result;
}

mc_estimate mc_projection_check(const mc_projection *self, size_t numerator, size_t denominator)
{
    if (!self->check.rows)
        return (mc_estimate){NAN, NAN, false};
    return mc_result_contrast(&self->check, numerator, denominator, (double[]){-1, 1});
}
