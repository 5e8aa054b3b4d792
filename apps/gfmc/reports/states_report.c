/* The lowest state is the result. Each of the others has the same forms inside it. */
#include "gfmc/reports/states_report.h"

#include "base/memory.h"
#include "gfmc/reports/findings.h"
#include "io/result.h"

#include <math.h>
#include <string.h>

enum { ENERGY, ENERGY_ERROR, EXCITATION, EXCITATION_ERROR, RELIABLE, COLUMNS };

typedef struct {
    int count;
    findings *of[MOST_STATES];
    double column[COLUMNS][MOST_STATES];
} spectrum;

static const struct {
    const char *name, *units;
} columns[COLUMNS] = {{"energy", "MeV"},
                      {"energy_error", "MeV"},
                      {"excitation_energy", "MeV"},
                      {"excitation_energy_error", "MeV"},
                      {"error_reliable", ""}};

static void release(void *data)
{
    spectrum *self = data;
    for (int k = 0; k < self->count; k++)
        findings_destroy(self->of[k]);
    free(self);
}

static bool print(adlb_context *context, const void *data, FILE *stream)
{
    const spectrum *self = data;
    if (self->of[0]->asked.states == 1)
        return findings_print(context, self->of[0], stream);
    for (int k = 0; k < self->count && isfinite(self->column[ENERGY][k]); k++) {
        fprintf(stream, "State %d of ", k + 1);
        findings_print(context, self->of[k], stream);
        fputc('\n', stream);
    }
    for (int k = 0; k < self->count && isfinite(self->column[ENERGY][k]); k++) {
        if (k == 0)
            fprintf(stream, "%-18s%20s%20s\n", "state", "energy (MeV)", "excitation");
        fprintf(stream, "%-18d%11.3f +-%6.3f", k + 1, self->column[ENERGY][k],
                self->column[ENERGY_ERROR][k]);
        if (k > 0)
            fprintf(stream, "%11.3f +-%6.3f", self->column[EXCITATION][k],
                    self->column[EXCITATION_ERROR][k]);
        fputc('\n', stream);
    }
    return true;
}

static bool save(adlb_context *context, const void *data, const char *path)
{
    return findings_save(context, ((const spectrum *)data)->of[0], path);
}

static bool plot(adlb_context *context, const void *data, const char *path)
{
    return findings_plot(context, ((const spectrum *)data)->of[0], path);
}

/* The states have random numbers of their own, so their errors are independent. */
static void tabulate(spectrum *self)
{
    const mc_estimate lowest = self->of[0]->found.energy;
    for (int k = 0; k < self->count; k++) {
        const mc_estimate energy = self->of[k]->found.energy;
        self->column[ENERGY][k] = energy.value;
        self->column[ENERGY_ERROR][k] = energy.error;
        self->column[EXCITATION][k] = energy.value - lowest.value;
        self->column[EXCITATION_ERROR][k] = k > 0 ? hypot(energy.error, lowest.error) : 0;
        self->column[RELIABLE][k] = self->of[k]->doubted.reliable;
    }
}

static void gather_datasets(adlb_context *context, spectrum *self, int components)
{
    findings *lowest = self->of[0];
    for (int k = 0; k < self->count; k++) {
        const findings *state = self->of[k];
        char group[24];
        snprintf(group, sizeof group, "states/%d", k + 1);
        for (size_t d = 0; k > 0 && d < state->dataset_count; d++) {
            const dataset *each = &state->datasets[d];
            findings_add_copy(context, lowest, group, each->name, each->units, each->count,
                              each->values);
        }
        findings_add_copy(context, lowest, group, "mixture", "", (size_t)components,
                          &state->asked.parameters.value[PARAMETER_MIX]);
    }
    for (int c = 0; c < COLUMNS; c++)
        findings_add_copy(context, lowest, "states", columns[c].name, columns[c].units,
                          (size_t)self->count, self->column[c]);
}

static json_t *state_as_json(adlb_context *context, const spectrum *self, int state,
                             const shell_model *shell)
{
    json_t *object = findings_as_json(context, self->of[state]), *mixture = json_array();
    for (int c = EXCITATION; c <= EXCITATION_ERROR; c++)
        set_member(context, object, columns[c].name, finite_number(self->column[c][state]));
    for (int k = 0; k < shell->components; k++)
        append_item(context, mixture,
                    json_pack("{ss sf}", "component", shell->component[k].label, "weight",
                              self->of[state]->asked.parameters.value[PARAMETER_MIX + k]));
    set_member(context, object, "mixture", mixture);
    json_object_del(object, "seconds");
    json_object_del(object, "split");
    return object;
}

static json_t *as_json(adlb_context *context, const spectrum *self, const shell_model *shell)
{
    const findings *lowest = self->of[0];
    json_t *object = findings_as_json(context, lowest);
    if (lowest->asked.states == 1)
        return object;
    json_t *list = json_array();
    for (int k = 0; k < self->count; k++)
        append_item(context, list, state_as_json(context, self, k, shell));
    set_member(context, object, "states", list);
    return object;
}

adlb_result *report_states(adlb_context *context, const request *states, const problem *nuclear,
                           run_record run, outcome *found, int count)
{
    static const result_kind whole = {print, save, plot, release};
    static const result_kind stopped = {print, .release = release};
    spectrum *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return NULL;
    for (; self->count < count; self->count++) {
        self->of[self->count] =
            findings_create(context, &states[self->count], run, &found[self->count]);
        if (!self->of[self->count]) {
            release(self);
            return NULL;
        }
    }
    findings *lowest = self->of[0];
    tabulate(self);
    if (states->states > 1)
        gather_datasets(context, self, nuclear->shell->components);
    adlb_result *result = result_new(context, run.finished ? &whole : &stopped,
                                     as_json(context, self, nuclear->shell), self);
    for (size_t k = 0; result && k < lowest->dataset_count; k++) {
        const dataset *each = &lowest->datasets[k];
        result_add_array(context, result,
                         (adlb_array){each->name, each->units, 1, {each->count}, each->values});
    }
    if (context_ok(context))
        return result;
    adlb_result_free(result);
    return NULL;
}
