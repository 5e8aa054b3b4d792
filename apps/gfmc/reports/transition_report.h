/* The result of a transition. */
#ifndef GFMC_TRANSITION_REPORT_H
#define GFMC_TRANSITION_REPORT_H

#include "gfmc/methods/doubts.h"
#include "gfmc/methods/transition.h"
#include "gfmc/reports/reports.h"

typedef struct {
    request asked[ENDS];
    mc_estimate energy[ENDS];
    doubts doubted[ENDS];
    partner_means means[ENDS];
    double gamma_energy_mev; /* 0 if it is not known */
    run_record run;
} transition_record;

/* Warns of any doubt about either state. NULL if the call fails. */
adlb_result *report_transition(adlb_context *context, const transition_record *found,
                               const char *inputs);

#endif
