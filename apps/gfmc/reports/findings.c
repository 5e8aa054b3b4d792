#include "gfmc/reports/findings.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

typedef struct {
    char text[NAME_BYTES];
} dataset_name;

static dataset_name name_of(const char *group, const curve_axis *axis, const char *name,
                            const char *suffix)
{
    dataset_name result;
    snprintf(result.text, sizeof result.text, "%s/%s%s%s%s", group, axis ? axis->group : "",
             axis ? "/" : "", name, suffix);
    return result;
}

static double *find(const findings *self, dataset_name name)
{
    for (size_t k = 0; k < self->dataset_count; k++)
        if (strcmp(self->datasets[k].name, name.text) == 0)
            return self->datasets[k].values;
    return NULL;
}

const double *findings_best(const findings *self, const curve_axis *axis, const char *name,
                            const char *suffix)
{
    return find(self,
                name_of(self->estimators[self->estimator_count - 1].name, axis, name, suffix));
}

const double *findings_experiment(const findings *self, const observable *row)
{
    return find(self, name_of("experiment", row->axis, row->parts[0].name, ""));
}

/* Room for its values, or NULL. */
static double *add(adlb_context *context, findings *self, dataset_name name, const char *units,
                   size_t count)
{
    if (!memory_resize(context, &self->datasets, self->dataset_count + 1, sizeof *self->datasets))
        return NULL;
    dataset *added = &self->datasets[self->dataset_count++];
    *added = (dataset){
        .units = units, .count = count, .values = memory_allocate(context, count, sizeof(double))};
    memcpy(added->name, name.text, sizeof name.text);
    return added->values;
}

void findings_add_copy(adlb_context *context, findings *self, const char *group, const char *name,
                       const char *units, size_t count, const double *values)
{
    double *copy = add(context, self, name_of(group, NULL, name, ""), units, count);
    if (copy)
        memcpy(copy, values, count * sizeof *values);
}

static void add_number(adlb_context *context, findings *self, const char *group, const char *name,
                       const char *units, mc_estimate number)
{
    findings_add_copy(context, self, group, name, units, 2, (double[]){number.value, number.error});
}

static void add_axis(adlb_context *context, findings *self, const char *group,
                     const curve_axis *axis)
{
    const size_t count = (size_t)axis->points;
    const dataset_name axis_name = name_of(group, axis, axis->name, "");
    double *places =
        find(self, axis_name) ? NULL : add(context, self, axis_name, axis->units, count);
    for (int point = 0; places && point < axis->points; point++)
        places[point] = axis->at(point);
}

static void add_experiment(adlb_context *context, findings *self, const observable *row)
{
    const curve_axis *axis = row->axis;
    if (!row->experiment || isnan(row->experiment(&self->asked.species, 0)))
        return;
    add_axis(context, self, "experiment", axis);
    double *values = add(context, self, name_of("experiment", axis, row->parts[0].name, ""),
                         row->units, (size_t)axis->points);
    for (int point = 0; values && point < axis->points; point++)
        values[point] = row->experiment(&self->asked.species, axis->at(point));
}

static mc_estimate reported(const observable *row, mc_estimate mean)
{
    if (!row->is_root)
        return mean;
    const double root = sqrt(mean.value);
    return (mc_estimate){root, mean.error / (2 * root), mean.reliable};
}

static void add_curves(adlb_context *context, findings *self, const char *group,
                       const observable *row, const mc_estimate *means)
{
    const curve_axis *axis = row->axis;
    const size_t count = (size_t)axis->points;
    add_axis(context, self, group, axis);
    for (int part = 0; row->parts[part].name; part++) {
        const char *name = row->parts[part].name;
        double *values = add(context, self, name_of(group, axis, name, ""), row->units, count);
        double *errors =
            add(context, self, name_of(group, axis, name, "_error"), row->units, count);
        for (int point = 0; values && errors && point < axis->points; point++) {
            const mc_estimate here = reported(row, means[part * axis->points + point]);
            values[point] = here.value;
            errors[point] = here.error;
        }
    }
}

static void add_estimator(adlb_context *context, findings *self, int kind)
{
    const char *group = self->estimators[kind].name;
    const mc_estimate *means = self->estimators[kind].means;
    if (kind != EXTRAPOLATED)
        add_number(context, self, group, "energy", "MeV", means[MC_ENERGY]);
    for (int term = 0; term < TERM_COUNT; term++)
        add_number(context, self, group, energy_term_names[term], "MeV", means[SUM_TERMS + term]);
    means += SUM_OBSERVED;
    for (const observable *const *rows = KERNEL_BEST(observables)(); *rows; rows++) {
        const observable *row = *rows;
        if (row->axis && !(row->has_own_norm && isnan(means->value)))
            add_curves(context, self, group, row, means);
        for (int part = 0; !row->axis && row->parts[part].name; part++)
            add_number(context, self, group, row->parts[part].name, row->units,
                       reported(row, means[part]));
        means += observable_mean_count(row);
    }
}

static bool list_datasets(adlb_context *context, findings *self)
{
    const outcome *found = &self->found;
    const size_t count = found->history_count;
    self->estimators[VARIATIONAL] = (estimator){"variational", found->variational};
    self->estimators[MIXED] = (estimator){"mixed", found->mixed};
    self->estimators[EXTRAPOLATED] = (estimator){"extrapolated", found->best};
    self->estimator_count = self->asked.action == ADLB_GFMC_GFMC ? ESTIMATORS : 1;
    for (int kind = 0; kind < self->estimator_count; kind++)
        add_estimator(context, self, kind);
    for (const observable *const *row = KERNEL_BEST(observables)(); *row; row++)
        add_experiment(context, self, *row);
    if (count > 0) {
        findings_add_copy(context, self, "history", "tau", "1/MeV", count, found->tau_per_mev);
        findings_add_copy(context, self, "history", "energy", "MeV", count, found->history_mev);
        findings_add_copy(context, self, "history", "energy_error", "MeV", count,
                          found->history_error_mev);
    }
    return context_ok(context);
}

void findings_destroy(findings *self)
{
    for (size_t k = 0; k < self->dataset_count; k++)
        free(self->datasets[k].values);
    free(self->datasets);
    free(self->inputs);
    outcome_destroy(&self->found);
    free(self);
}

void report_borrowing(adlb_context *context, const request *asked)
{
    if (asked->tunes)
        context_note(context, "tuning the trial function first, in %d iterations of %zu walkers",
                     asked->iterations, asked->preparation.walkers);
    if (asked->origin.borrowed && asked->action != ADLB_GFMC_OPTIMISE && !asked->tunes)
        context_warn(
            context,
            "the trial parameters are borrowed from %s, so expect a higher VMC energy, and "
            "more noise and bias in GFMC; %s",
            asked->origin.optimised_for, BORROWING_ADVICE);
}

/* A checkpoint may be from before an observable was added, or asked for. */
static void report_unmeasured(adlb_context *context, const findings *self)
{
    const mc_estimate *means = self->found.best + SUM_OBSERVED;
    for (const observable *const *rows = KERNEL_BEST(observables)(); *rows; rows++) {
        const observable *row = *rows;
        if (row->has_own_norm && isnan(means->value) &&
            (self->asked.momenta || !row->needs_momenta))
            context_warn(context,
                         "the checkpoint's samples lack the %s; resume with more --steps or a "
                         "smaller --target-error",
                         row->name);
        means += observable_mean_count(row);
    }
}

findings *findings_create(adlb_context *context, const request *asked, run_record run,
                          outcome *found)
{
    findings *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (findings){*asked, request_inputs(context, asked), run, *found,
                       .doubted = doubts_about(asked, found)};
    self->asked.engine = (adlb_montecarlo_options){.seed = asked->engine.seed};
    *found = (outcome){0};
    if (!list_datasets(context, self)) {
        findings_destroy(self);
        return NULL;
    }
    char state[32] = "";
    if (asked->states > 1)
        snprintf(state, sizeof state, "state %d: ", asked->state + 1);
    for (int k = 0; k < self->doubted.count; k++)
        context_warn(context, "%s%s", state, self->doubted.message[k]);
    if (run.finished && isfinite(self->found.energy.value))
        report_unmeasured(context, self);
    return self;
}
