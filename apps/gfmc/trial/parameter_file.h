/* Trial parameters as lines of "name value". */
#ifndef GFMC_PARAMETER_FILE_H
#define GFMC_PARAMETER_FILE_H

#include "gfmc/trial/tuning.h"
#include "io/text_file.h"

#include <stdio.h>

typedef struct {
    bool has[PARAMETER_COUNT];
    tuning tuned_for; /* as the title that optimise writes names it */
} parameter_file;

/* Sets those that the file has, adapted to `species` if its title names another state, and closes
 * it. Any fault in it fails the call. */
parameter_file parameters_read(text_file file, const nucleus *species, trial_parameters *self);
void parameters_write(const trial_parameters *self, const nucleus *species, FILE *stream);

/* Rounded to the digits that a file has. */
trial_parameters parameters_as_written(const trial_parameters *self);

/* A whole set, as optimise writes it, starts with this and the version. */
#define PARAMETERS_TITLE "# adlb-gfmc parameters, version "
enum { PARAMETERS_VERSION = 2 }; /* version 1 ends with mix_8 */

#endif
