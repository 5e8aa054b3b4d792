/* The result of a run of vmc or gfmc, with its tuned parameters and its higher states. */
#ifndef GFMC_STATES_REPORT_H
#define GFMC_STATES_REPORT_H

#include "gfmc/reports/reports.h"

/* Of the `count` states that were begun. Takes over `found`, and warns of any doubt about them.
 * NULL if the call fails. */
adlb_result *report_states(adlb_context *context, const request *states, const problem *nuclear,
                           run_record run, outcome *found, int count);

#endif
