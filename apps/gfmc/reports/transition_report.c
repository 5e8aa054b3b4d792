/* The JSON, the HDF5 file and the arrays are all made from one list of numbers. */
#include "gfmc/reports/transition_report.h"

#include "base/memory.h"
#include "gfmc/reports/findings.h"
#include "io/result.h"
#include "io/result_file.h"

#include <math.h>
#include <string.h>

#define TRANSITION_FORMAT "adlb-gfmc transition"
enum { TRANSITION_VERSION = 1, MOST_NUMBERS = 6 * MULTIPOLES + ENDS + 3 };

static const char *const end_names[ENDS] = {"initial", "final"};
static const char *const mixed_names[ENDS] = {"mixed_initial", "mixed_final"};

typedef struct {
    const char *group, *units; /* the group is NULL for what is to be quoted */
    char name[NAME_BYTES], path[2 * NAME_BYTES];
    char label[NAME_BYTES]; /* in the text; empty within a group */
    double values[2];       /* with its error */
} number;

typedef struct {
    transition_record found; /* without the caller's names of files */
    char *inputs;
    int count;
    number numbers[MOST_NUMBERS];
} transition_report;

static bool is_projected(const transition_record *found)
{
    return found->asked[INITIAL].action == ADLB_GFMC_GFMC;
}

static bool is_allowed(const transition_record *found, multipole which)
{
    return multipole_connects(which, &found->asked[INITIAL].species, &found->asked[FINAL].species);
}

static bool is_reliable(const transition_record *found)
{
    return found->doubted[INITIAL].reliable && found->doubted[FINAL].reliable;
}

/* Returns its label, to be filled in. */
static char *add(transition_report *self, const char *group, const char *prefix, const char *name,
                 const char *units, mc_estimate estimate)
{
    number *added = &self->numbers[self->count++];
    *added = (number){group, units, .values = {estimate.value, estimate.error}};
    snprintf(added->name, sizeof added->name, "%s%s", prefix, name);
    snprintf(added->path, sizeof added->path, "%s%s%s%s", group ? group : "", group ? "/" : "",
             prefix, name);
    return added->label;
}

/* Returns the strength. */
static mc_estimate add_multipole(transition_report *self, multipole which)
{
    const transition_record *found = &self->found;
    const multipole_description *kind = &multipoles[which];
    const element_estimates element = transition_element(found->means, which);
    const mc_estimate best = is_projected(found) ? element.extrapolated : element.variational;
    const mc_estimate strength = transition_strength(best, &found->asked[INITIAL].species);
    add(self, "variational", "", kind->name, kind->units, element.variational);
    for (int end = 0; is_projected(found) && end < ENDS; end++)
        add(self, mixed_names[end], "", kind->name, kind->units, element.mixed[end]);
    snprintf(add(self, NULL, "", kind->name, kind->units, best), NAME_BYTES, "<f||%s||i>",
             kind->label);
    snprintf(add(self, NULL, "b_", kind->name, kind->strength_units, strength), NAME_BYTES, "B(%s)",
             kind->label);
    if (found->gamma_energy_mev > 0)
        snprintf(add(self, NULL, "width_", kind->name, "eV",
                     transition_width_ev(which, strength, found->gamma_energy_mev)),
                 NAME_BYTES, "width, %s", kind->label);
    return strength;
}

static void list_numbers(transition_report *self)
{
    const transition_record *found = &self->found;
    mc_estimate strengths[MULTIPOLES] = {{0}};
    for (int end = 0; end < ENDS; end++)
        add(self, end_names[end], "", "energy", "MeV", found->energy[end]);
    for (multipole k = 0; k < MULTIPOLES; k++)
        if (is_allowed(found, k))
            strengths[k] = add_multipole(self, k);
    if (found->asked[INITIAL].species.protons == found->asked[FINAL].species.protons)
        return;
    const mc_estimate ft =
        transition_ft_seconds(strengths[MULTIPOLE_FERMI], strengths[MULTIPOLE_GT]);
    snprintf(add(self, NULL, "", "ft", "s", ft), NAME_BYTES, "ft");
    snprintf(add(self, NULL, "", "log_ft", "",
                 (mc_estimate){log10(ft.value), ft.error / (ft.value * M_LN10), ft.reliable}),
             NAME_BYTES, "log ft");
}

static json_t *state_as_json(adlb_context *context, const request *asked, const doubts *doubted)
{
    json_t *object =
        json_pack("{ss sf sf}", "nucleus", asked->species.name, "spin",
                  asked->species.twice_j / 2.0, "isospin", asked->species.twice_t / 2.0);
    set_caveats(context, object, &asked->origin, doubted);
    return object;
}

static json_t *as_json(adlb_context *context, const transition_report *self)
{
    const transition_record *found = &self->found;
    json_t *object = heading_as_json(&found->asked[INITIAL], found->run.seconds);
    for (int end = 0; end < ENDS; end++)
        set_member(context, object, end_names[end],
                   state_as_json(context, &found->asked[end], &found->doubted[end]));
    for (const number *each = self->numbers; each < self->numbers + self->count; each++) {
        if (each->group && !json_object_get(object, each->group))
            set_member(context, object, each->group, json_object());
        json_t *owner = each->group ? json_object_get(object, each->group) : object;
        set_number(context, owner, each->name, each->values[0], each->values[1]);
    }
    set_member(context, object, "error_reliable", json_boolean(is_reliable(found)));
    set_member(context, object, "device", json_string(found->run.devices));
    set_member(context, object, "finished", json_boolean(found->run.finished));
    return object;
}

static void print_estimates(const transition_record *found, FILE *stream)
{
    fprintf(stream, "\n%-12s%20s%20s%20s%20s\n", "", "variational", "initial projected",
            "final projected", "extrapolated");
    for (multipole k = 0; k < MULTIPOLES; k++) {
        if (!is_allowed(found, k))
            continue;
        const element_estimates element = transition_element(found->means, k);
        const mc_estimate row[] = {element.variational, element.mixed[INITIAL],
                                   element.mixed[FINAL], element.extrapolated};
        fprintf(stream, "%-12s", multipoles[k].label);
        for (size_t column = 0; column < sizeof row / sizeof *row; column++)
            fprintf(stream, "%11.3f +-%6.3f", row[column].value, row[column].error);
        fputc('\n', stream);
    }
}

static bool print(adlb_context *context, const void *data, FILE *stream)
{
    const transition_report *self = data;
    const transition_record *found = &self->found;
    (void)context;
    if (!isfinite(found->energy[FINAL].value))
        return true;
    fprintf(stream, "%s with %s%s (%.1f s)\n", is_projected(found) ? "GFMC" : "VMC",
            found->asked[INITIAL].potential_name,
            found->asked[INITIAL].hamiltonian.electromagnetic ? "" : " and no Coulomb force",
            found->run.seconds);
    for (int end = 0; end < ENDS; end++) {
        const request *asked = &found->asked[end];
        char state[STATE_NAME_BYTES];
        fprintf(stream, "%-8s%s at %.3f +- %.3f MeV; trial parameters: %s%s\n", end_names[end],
                nucleus_state_name(&asked->species, state), found->energy[end].value,
                found->energy[end].error, asked->origin.source,
                asked->origin.borrowed ? ", borrowed" : "");
    }
    if (is_projected(found))
        print_estimates(found, stream);
    fputc('\n', stream);
    for (const number *each = self->numbers; each < self->numbers + self->count; each++)
        if (!each->group)
            fprintf(stream, "%-12s%11.5g +- %.2g%s%s\n", each->label, each->values[0],
                    each->values[1], *each->units ? " " : "", each->units);
    if (found->doubted[INITIAL].count + found->doubted[FINAL].count > 0)
        fputs("These are not reliable; see the warnings.\n", stream);
    if (!found->run.finished)
        fputs("The run is not finished.\n", stream);
    return true;
}

static bool save(adlb_context *context, const void *data, const char *path)
{
    const transition_report *self = data;
    const transition_record *found = &self->found;
    char lines[ENDS * MOST_DOUBTS * (NAME_BYTES + DOUBT_BYTES)] = "";
    for (int end = 0; end < ENDS; end++)
        for (int k = 0; k < found->doubted[end].count; k++)
            snprintf(lines + strlen(lines), sizeof lines - strlen(lines), "%s %s: %s\n",
                     end_names[end], found->doubted[end].cause[k], found->doubted[end].message[k]);
    result_file file = result_create(context, path, TRANSITION_FORMAT, TRANSITION_VERSION);
    result_set_text(&file, "inputs", self->inputs);
    result_set_text(&file, "device", found->run.devices);
    for (int end = 0; end < ENDS; end++)
        if (found->asked[end].origin.text[0])
            result_set_text(&file, end == FINAL ? "to_" TUNED_PARAMETERS : TUNED_PARAMETERS,
                            found->asked[end].origin.text);
    result_set_integer(&file, "seed", found->asked[INITIAL].engine.seed);
    result_set_integer(&file, "error_reliable", is_reliable(found));
    result_set_text(&file, "doubts", lines);
    if (found->gamma_energy_mev > 0)
        result_set_real(&file, "gamma_energy_mev", found->gamma_energy_mev);
    for (const number *each = self->numbers; each < self->numbers + self->count; each++)
        result_write(&file, each->path, H5T_NATIVE_DOUBLE, 1, &(hsize_t){2}, each->values,
                     each->units);
    return result_close(&file);
}

static void release(void *data)
{
    free(((transition_report *)data)->inputs);
    free(data);
}

adlb_result *report_transition(adlb_context *context, const transition_record *found,
                               const char *inputs)
{
    static const result_kind whole = {print, save, .release = release};
    static const result_kind stopped = {print, .release = release};
    transition_report *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return NULL;
    self->found = *found;
    self->inputs = memory_format(context, "%s", inputs);
    for (int end = 0; end < ENDS; end++) {
        request *asked = &self->found.asked[end];
        char state[STATE_NAME_BYTES];
        asked->engine = (adlb_montecarlo_options){.seed = asked->engine.seed};
        for (int k = 0; k < found->doubted[end].count; k++)
            context_warn(context, "%s: %s", nucleus_state_name(&asked->species, state),
                         found->doubted[end].message[k]);
    }
    list_numbers(self);
    adlb_result *result =
        result_new(context, found->run.finished ? &whole : &stopped, as_json(context, self), self);
    for (int k = 0; result && k < self->count; k++) {
        number *each = &self->numbers[k];
        result_add_array(context, result,
                         (adlb_array){each->path, each->units, 1, {2}, each->values});
    }
    if (context_ok(context))
        return result;
    adlb_result_free(result);
    return NULL;
}
