#include "gfmc/reports/findings.h"

void set_number(adlb_context *context, json_t *object, const char *name, double value, double error)
{
    char error_name[NAME_BYTES];
    snprintf(error_name, sizeof error_name, "%s_error", name);
    set_member(context, object, name, finite_number(value));
    set_member(context, object, error_name, finite_number(error));
}

static void set_estimate(adlb_context *context, json_t *object, const char *name,
                         mc_estimate estimate)
{
    set_number(context, object, name, estimate.value, estimate.error);
}

static void set_observables(adlb_context *context, json_t *object, const findings *self)
{
    for (const observable *const *row = KERNEL_BEST(observables)(); *row; row++)
        for (int part = 0; !(*row)->axis && (*row)->parts[part].name; part++) {
            const char *name = (*row)->parts[part].name;
            const double *number = findings_best(self, NULL, name, "");
            set_number(context, object, name, number[0], number[1]);
        }
}

void set_caveats(adlb_context *context, json_t *object, const parameter_origin *origin,
                 const doubts *doubted)
{
    json_t *causes = json_object();
    for (int k = 0; k < doubted->count; k++)
        set_member(context, causes, doubted->cause[k], json_string(doubted->message[k]));
    set_member(context, object, "error_reliable", json_boolean(doubted->reliable));
    set_member(context, object, "doubts", causes);
    set_member(context, object, "trial_parameters",
               json_pack("{ss ss? sb ss* ss*}", "source", origin->source, "optimised_for",
                         origin->optimised_for[0] ? origin->optimised_for : NULL, "borrowed",
                         origin->borrowed, "advice", origin->borrowed ? BORROWING_ADVICE : NULL,
                         "text", origin->text[0] ? origin->text : NULL));
}

static void set_terms(adlb_context *context, json_t *object, const findings *self, int kind)
{
    const mc_estimate *means = self->estimators[kind].means;
    json_t *terms = json_object();
    if (kind != EXTRAPOLATED)
        set_estimate(context, terms, "energy", means[MC_ENERGY]);
    for (int term = 0; term < TERM_COUNT; term++)
        set_estimate(context, terms, energy_term_names[term], means[SUM_TERMS + term]);
    set_member(context, object, self->estimators[kind].name, terms);
}

static void set_history(adlb_context *context, json_t *object, const outcome *found)
{
    json_t *history = json_array();
    for (size_t k = 0; k < found->history_count; k++)
        append_item(context, history,
                    json_pack("{sf so so}", "tau", found->tau_per_mev[k], "energy",
                              finite_number(found->history_mev[k]), "energy_error",
                              finite_number(found->history_error_mev[k])));
    set_member(context, object, "history", history);
    set_member(context, object, "effective_families", finite_number(found->families.effective));
    set_member(context, object, "mean_sign", finite_number(found->families.mean_sign));
    set_estimate(context, object, "drift", found->drift);
}

json_t *findings_as_json(adlb_context *context, const findings *self)
{
    json_t *object = heading_as_json(&self->asked, self->run.seconds);
    set_estimate(context, object, "energy", self->found.energy);
    set_observables(context, object, self);
    set_caveats(context, object, &self->asked.origin, &self->doubted);
    set_member(context, object, "samples", json_integer((json_int_t)self->found.samples));
    for (int kind = 0; kind < self->estimator_count; kind++)
        set_terms(context, object, self, kind);
    if (self->found.history_count > 0)
        set_history(context, object, &self->found);
    if (self->asked.checks_release)
        set_estimate(context, object, "release_change", self->found.release_change);
    set_member(context, object, "amplitudes", json_integer(self->run.amplitudes));
    set_member(context, object, "device", json_string(self->run.devices));
    set_member(context, object, "split", json_boolean(self->run.split));
    set_member(context, object, "finished", json_boolean(self->run.finished));
    return object;
}
