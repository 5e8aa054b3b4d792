/* VMC, and GFMC from its samples. */
#ifndef GFMC_CALCULATION_H
#define GFMC_CALCULATION_H

#include "gfmc/methods/request.h"
#include "gfmc/walk/walk.h"
#include "montecarlo/result.h"

/* With AV18, VMC gives <H - H'> to this share of the error that GFMC aims at. */
#define PERTURBATION_SHARE (1.0 / 3)

/* The arrays hold measured_means. Whatever is not yet measured is NaN. */
typedef struct {
    mc_estimate energy;
    size_t sum_count;
    mc_estimate *variational, *mixed;
    mc_estimate *best; /* variational, or in GFMC twice the mixed less that */
    uint64_t samples;  /* measured positions in VMC, or paths in GFMC */

    /* The session's, while it lasts; NULL until then. */
    const mc_result *variational_sums, *mixed_sums;

    /* What the energy's reliability is judged by. */
    mc_sets variational_sets, families;
    mc_estimate drift;          /* how far E(tau) has still to go, beyond its average */
    mc_estimate release_change; /* of the last point, with a release CHECKED_RELEASES as long */
    bool branched_in_units;

    /* GFMC's energy at time 0 and after each generation. */
    size_t history_count;
    double *tau_per_mev, *history_mev, *history_error_mev;
} outcome;

/* A population of positions, with its step tuned and its walkers in equilibrium. */
mc_status warm_up_positions(const walk *walkers, const request *asked, const mc_model *model,
                            mc_population **population);

/* An outcome with nothing measured. */
bool outcome_begin(adlb_context *context, const request *asked, outcome *result);

/* `result` is filled on MC_STOPPED too, and is always to be destroyed. */
mc_status calculate_nucleus(walk *walkers, const request *asked, outcome *result);
void outcome_destroy(outcome *self);

#endif
