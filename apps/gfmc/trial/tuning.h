/* The built-in sets of parameters, and what a set was optimised for. */
#ifndef GFMC_TUNING_H
#define GFMC_TUNING_H

#include "gfmc/forces/catalogue.h"
#include "gfmc/trial/parameters.h"

/* The built-in values that were optimised for the nearest nucleus and force. */
trial_parameters parameters_shipped(adlb_context *context, const nucleus *species,
                                    const force *hamiltonian);

/* The state and force that a set of parameters was optimised for. */
typedef struct {
    nucleus species;                  /* its name is NULL if that is not known */
    char potential[FORCE_NAME_BYTES]; /* as force_name has it */
} tuning;

tuning tuning_from_names(const char *nucleus_name, const char *potential);
tuning parameters_shipped_tuning(const nucleus *species, const force *hamiltonian);

/* Takes the values that `has` marks, which were optimised for `tuned_for` or, if its name is NULL,
 * for `species`. The mixture of another state is left out. */
void parameters_adopt(trial_parameters *self, const nucleus *species, const trial_parameters *from,
                      const bool has[PARAMETER_COUNT], const nucleus *tuned_for);

/* Whether it is of another state or force. Mirror nuclei have one trial function. */
bool tuning_is_borrowed(const tuning *self, const nucleus *species, const force *hamiltonian);

#endif
