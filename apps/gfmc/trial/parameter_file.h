/* Trial parameters as lines of "name value". */
#ifndef GFMC_PARAMETER_FILE_H
#define GFMC_PARAMETER_FILE_H

#include "gfmc/trial/tuning.h"

#include <stdio.h>

typedef struct {
    bool has[PARAMETER_COUNT];
    tuning tuned_for; /* as the title that optimise writes names it */
} parameter_file;

/* Sets those that the file has, adapted to `species` if its title names another state. Any fault in
 * it fails the call. */
parameter_file parameters_read(adlb_context *context, const nucleus *species,
                               trial_parameters *self, const char *path);
void parameters_write(const trial_parameters *self, const nucleus *species, FILE *stream);

/* A whole set, as optimise writes it, starts with this and the version. */
#define PARAMETERS_TITLE "# adlb-gfmc parameters, version "
enum { PARAMETERS_VERSION = 2 }; /* version 1 ends with mix_8 */

#endif
