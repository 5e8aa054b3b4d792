#include "gfmc/trial/tuning.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

typedef struct {
    const char *name;
    double value;
} named_value;

typedef struct {
    const char *nucleus, *potential;
    named_value values[PARAMETER_COUNT];
} shipped_set;

/* The build makes these from the files in parameters/. */
static const shipped_set shipped[] = {
#include "shipped_parameters.inc"
};

static bool is_same_state(const nucleus *a, const nucleus *b)
{
    return a->nucleons == b->nucleons && nucleus_excess(a) == nucleus_excess(b) &&
           a->twice_j == b->twice_j && a->twice_t == b->twice_t;
}

/* In nucleons: another pair force is further than any other nucleus of the p shell. */
static double force_distance(const force *a, const force *b)
{
    const double of_triples = a->triple == b->triple ? 0 : 0.5;
    if (a->pair == b->pair || a->pair == b->pair->original)
        return of_triples;
    if (force_for_propagation(a).pair == force_for_propagation(b).pair)
        return 1 + of_triples;
    return force_has_tensor(a) && force_has_tensor(b) ? 20 + of_triples : INFINITY;
}

/* The alpha particle has no p-shell parameters, and so is the p shell's last resort. */
static double state_distance(const nucleus *tuned_for, const nucleus *species)
{
    if (nucleus_p_nucleons(species) == 0)
        return tuned_for->nucleons == species->nucleons ? 0 : INFINITY;
    if (nucleus_p_nucleons(tuned_for) == 0)
        return tuned_for->nucleons == CORE_PLACES ? 100 : INFINITY;
    return abs(tuned_for->nucleons - species->nucleons) +
           0.7 * abs(tuned_for->twice_t - species->twice_t) +
           (is_same_state(tuned_for, species) ? 0 : 0.3);
}

/* NULL if none is of use. */
static const shipped_set *closest_set(const nucleus *species, const force *hamiltonian)
{
    const shipped_set *best = NULL;
    double least = INFINITY;
    for (const shipped_set *set = shipped; set < shipped + sizeof shipped / sizeof *shipped;
         set++) {
        const nucleus *of_set = nucleus_from_name(set->nucleus);
        force tuned_with;
        const double distance =
            of_set && force_from_name(set->potential, &tuned_with)
                ? state_distance(of_set, species) + force_distance(&tuned_with, hamiltonian)
                : INFINITY;
        if (distance < least) {
            best = set;
            least = distance;
        }
    }
    return best;
}

tuning tuning_from_names(const char *nucleus_name, const char *potential)
{
    const nucleus *species = nucleus_from_name(nucleus_name);
    tuning result = {0};
    if (species)
        result.species = *species;
    snprintf(result.potential, sizeof result.potential, "%s", potential);
    return result;
}

tuning parameters_shipped_tuning(const nucleus *species, const force *hamiltonian)
{
    const shipped_set *best = closest_set(species, hamiltonian);
    return best ? tuning_from_names(best->nucleus, best->potential) : (tuning){0};
}

bool tuning_is_borrowed(const tuning *self, const nucleus *species, const force *hamiltonian)
{
    char name[FORCE_NAME_BYTES];
    return self->species.name && (!is_same_state(&self->species, species) ||
                                  strcasecmp(self->potential, force_name(hamiltonian, name)) != 0);
}

/* A p nucleon is held in by each of the others, so the same pair function would squeeze a fuller
 * shell. Its tail, exp(-decay r) / r^(1/3), is weakened by the root of their number, which gives
 * 12C its measured radius from 8Be's parameters. */
static void keep_radius(trial_parameters *self, int p_nucleons, int tuned_p_nucleons)
{
    if (p_nucleons < 2 || tuned_p_nucleons < 2 || p_nucleons == tuned_p_nucleons)
        return;
    static const double without_tail[RELEASE_PARAMETERS] = {
        [RELEASE_POWER] = 1.0 / 6, [RELEASE_SHARE] = 1};
    const double kept = sqrt((tuned_p_nucleons - 1.0) / (p_nucleons - 1));
    for (int k = RELEASE_POWER; k <= RELEASE_SHARE; k++) {
        const parameter_description *known = &parameter_descriptions[PARAMETER_PP + k];
        double *value = &self->value[PARAMETER_PP + k];
        *value = fmax(known->least,
                      fmin(without_tail[k] + kept * (*value - without_tail[k]), known->most));
    }
}

void parameters_adopt(trial_parameters *self, const nucleus *species, const trial_parameters *from,
                      const bool has[PARAMETER_COUNT], const nucleus *tuned_for)
{
    const bool is_own = !tuned_for->name || is_same_state(tuned_for, species);
    for (int k = 0; k < (is_own ? PARAMETER_COUNT : PARAMETER_MIX); k++)
        if (has[k])
            self->value[k] = from->value[k];
    if (!is_own && has[PARAMETER_PP + RELEASE_POWER] && has[PARAMETER_PP + RELEASE_SHARE])
        keep_radius(self, nucleus_p_nucleons(species), nucleus_p_nucleons(tuned_for));
    const bool has_whole_mixture = is_own && has[PARAMETER_MIX] && has[FIRST_PARAMETER_COUNT - 1];
    for (int k = FIRST_PARAMETER_COUNT; has_whole_mixture && k < PARAMETER_COUNT; k++)
        if (!has[k])
            self->value[k] = 0;
}

trial_parameters parameters_shipped(adlb_context *context, const nucleus *species,
                                    const force *hamiltonian)
{
    trial_parameters result = parameters_untuned(context, species, hamiltonian);
    const shipped_set *best = closest_set(species, hamiltonian);
    if (!best)
        return result;

    trial_parameters values = result;
    bool has[PARAMETER_COUNT] = {false};
    for (int k = 0; k < PARAMETER_COUNT && best->values[k].name; k++) {
        const int parameter = parameter_index(best->values[k].name);
        if (parameter >= 0) {
            values.value[parameter] = best->values[k].value;
            has[parameter] = true;
        }
    }
    parameters_adopt(&result, species, &values, has, nucleus_from_name(best->nucleus));
    return result;
}
