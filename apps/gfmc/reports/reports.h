/* The results of the Monte Carlo calls. Each function gives NULL if the call fails. */
#ifndef GFMC_REPORTS_H
#define GFMC_REPORTS_H

#include "gfmc/methods/forecast.h"
#include "gfmc/methods/optimiser.h"

/* How a run went. */
typedef struct {
    int amplitudes;
    const char *devices; /* a constant */
    bool split, finished;
    double seconds;
} run_record;

/* Says, before the run, if its trial parameters will be tuned or are borrowed. */
void report_borrowing(adlb_context *context, const request *asked);

adlb_result *report_optimum(adlb_context *context, const request *asked, const problem *nuclear,
                            run_record run, const optimum *best);
adlb_result *report_forecast(adlb_context *context, const forecast *expected,
                             double set_up_seconds);

#endif
