/* Where a run's trial parameters come from: the built-in sets, a file, or its checkpoint. */
#ifndef GFMC_PARAMETER_CHOICE_H
#define GFMC_PARAMETER_CHOICE_H

#include "gfmc/methods/request.h"
#include "montecarlo/call.h"

/* Sets the parameters and their origin. `resumed` is the checkpoint's inputs, or NULL. */
bool choose_parameters(mc_call *call, const adlb_gfmc_options *options, const char *resumed,
                       request *self);

#endif
