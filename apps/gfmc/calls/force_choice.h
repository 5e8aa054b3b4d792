/* The force that a caller's options name. */
#ifndef GFMC_FORCE_CHOICE_H
#define GFMC_FORCE_CHOICE_H

#include "gfmc/forces/force.h"

#include <adlb/gfmc.h>

/* `result` starts as zeros, and is to be released either way. */
bool force_choose(adlb_context *context, const adlb_gfmc_options *options, force *result);

#endif
