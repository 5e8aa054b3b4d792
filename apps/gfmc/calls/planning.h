/* Turns a caller's options into a request. */
#ifndef GFMC_PLANNING_H
#define GFMC_PLANNING_H

#include "gfmc/methods/request.h"
#include "montecarlo/call.h"

/* For vmc, gfmc or optimise. All ranks call it. */
bool plan_request(mc_call *call, const adlb_gfmc_options *given, adlb_gfmc_call action,
                  const char *prefix, request *self);

#endif
