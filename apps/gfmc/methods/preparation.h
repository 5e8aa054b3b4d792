/* What a run does to its trial functions before it measures: tuning, and parting several states. */
#ifndef GFMC_PREPARATION_H
#define GFMC_PREPARATION_H

#include "gfmc/methods/calculation.h"

/* Fills `states` with a request for each state alone, which has its final parameters; so far as
 * they are known, if the run stops. It replaces the problem's trial function as it goes. */
mc_status prepare_states(walk *walkers, const request *asked, problem *nuclear,
                         request states[MOST_STATES]);

/* Gives the problem the trial function of these parameters. */
bool take_parameters(adlb_context *context, problem *nuclear, const trial_parameters *parameters);

#endif
