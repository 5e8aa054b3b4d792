/* What every report of a run begins with, and the means to add to its JSON. */
#ifndef GFMC_HEADING_H
#define GFMC_HEADING_H

#include "gfmc/reports/reports.h"

#include <jansson.h>

/* The attribute with the parameters that the run tuned, as a file of them has them. */
#define TUNED_PARAMETERS "trial_parameters_text"

json_t *heading_as_json(const request *asked, double seconds);

/* null, unless it is finite. */
json_t *finite_number(double value);

/* Takes over `value`, and fails the call if memory was short for either. */
void set_member(adlb_context *context, json_t *object, const char *key, json_t *value);
void append_item(adlb_context *context, json_t *list, json_t *value);

#endif
