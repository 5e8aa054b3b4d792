/* Defaults change between releases, so a resumed run takes what its caller left open from the
 * checkpoint's inputs. What the caller gave stays, and the checkpoint refuses it if it differs. */
#ifndef GFMC_RESUMPTION_H
#define GFMC_RESUMPTION_H

#include "gfmc/methods/request.h"
#include "montecarlo/call.h"

/* The lines with that prefix, without it; NULL unless a run of this kind is resumed. All ranks call
 * it, and free what it gives. */
char *resumed_inputs(mc_call *call, const adlb_gfmc_options *options, adlb_gfmc_call action,
                     const char *prefix);

/* In all of these `inputs` may be NULL, for a run that is not resumed. */

/* The value of the line "name=value", or `otherwise`. */
double resumed_number(const char *inputs, const char *name, double otherwise);

void resume_options(const char *inputs, adlb_gfmc_options *options);

/* Sets those that are not `given`. Returns whether that changed any. */
bool resume_parameters(const char *inputs, const bool given[PARAMETER_COUNT],
                       trial_parameters *parameters);

#endif
