/* Whether a run of vmc or gfmc tunes its trial function, and how much it spends before it measures.
 */
#ifndef GFMC_PREPARATION_PLAN_H
#define GFMC_PREPARATION_PLAN_H

#include "gfmc/methods/forecast.h"
#include "montecarlo/call.h"

/* Completes what plan_request has made. All ranks call it. */
bool plan_preparation(mc_call *call, const adlb_gfmc_options *options, request *self);

/* Adds the preparation, and the further states, to the forecast of one state. */
void forecast_preparation(forecast *expected);

#endif
