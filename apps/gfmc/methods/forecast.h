/* What a run will need: memory, time for the error that is asked for, and the cores it can use. */
#ifndef GFMC_FORECAST_H
#define GFMC_FORECAST_H

#include "gfmc/methods/rehearsal.h"
#include "gfmc/methods/resources.h"

/* Generations of one kind. All walkers finish one before any begins the next. */
typedef struct {
    const char *name;
    double count;
    double metropolis_steps, time_steps; /* of the stretch; a trial function counts as two moves */
    int states_out, states_back;         /* of a strand */
    bool measures;
} phase;

enum { PHASE_METROPOLIS, PHASE_VMC, PHASE_STEPS, PHASE_RELEASE, PHASE_CHECK, PHASES };

typedef struct {
    const request *asked;
    const problem *nuclear;
    packet_sizes sizes;
    packet_costs costs;
    spreads spread;
    double samples, passes; /* the second are of GFMC */
    phase phases[PHASES];

    memory_bytes memory;
    double energy_seconds; /* of a packet */
    double sample_seconds; /* of one walker's VMC sample, and in GFMC its path */
    double core_seconds, usable_cores, wall_seconds; /* of the run; the last is on those cores */
} forecast;

/* Times a few samples and steps on one thread of this rank. */
bool forecast_make(adlb_context *context, const request *asked, const problem *nuclear,
                   forecast *self);

double stretch_seconds(const phase *kind, step_seconds step);

#endif
