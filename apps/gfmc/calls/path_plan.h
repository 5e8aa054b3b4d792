/* The part of a request that shapes GFMC's paths. */
#ifndef GFMC_PATH_PLAN_H
#define GFMC_PATH_PLAN_H

#include "gfmc/methods/request.h"

/* Needs the nucleus and the force. */
double usual_time_step_per_mev(const request *self);

/* Needs the layout too. */
bool plan_projection(adlb_context *context, const adlb_gfmc_options *options, request *self);

#endif
