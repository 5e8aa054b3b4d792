/* One packet of walkers, run outside the engine to find what a sample costs and how noisy it is.
 * Both functions can fail the call. */
#ifndef GFMC_REHEARSAL_H
#define GFMC_REHEARSAL_H

#include "gfmc/methods/request.h"
#include "gfmc/walk/walk.h"

/* Standard deviations of one sample. */
typedef struct {
    double energy_mev, perturbation_mev;
} spreads;

enum { MOST_SAMPLED_NUCLEONS = 8 };

/* Beyond 8Be they are scaled from there, as A. */
spreads find_spreads(adlb_context *context, const request *asked, const problem *nuclear);

/* Of one step. That in imaginary time has its share of the ket at a branching. */
typedef struct {
    double metropolis, imaginary_time;
} step_seconds;

/* Seconds of one core, or of one core with its GPU. */
typedef struct {
    step_seconds packet, strand; /* the second is zero where there are no strands */
    double piece, triples_piece; /* the first is the mean of all the others */
    bool on_gpu;
} packet_costs;

packet_costs find_costs(adlb_context *context, const request *asked, const problem *nuclear);

#endif
