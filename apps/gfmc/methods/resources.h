/* How a run uses its ranks: what it splits among them, and the memory that they need. */
#ifndef GFMC_RESOURCES_H
#define GFMC_RESOURCES_H

#include "gfmc/methods/request.h"
#include "gfmc/walk/walk.h"
#include "montecarlo/call.h"

typedef struct {
    bool energies;  /* into pieces */
    bool stretches; /* into strands */
} splitting;

/* Left to itself, a run splits what is long beside a message, if whole units would leave some of
 * these clients idle. */
splitting splitting_on(const request *asked, const problem *nuclear, double clients, int threads);

/* Has them walk as asked, in the call's open session. */
void direct_walkers(const mc_call *call, const request *asked, walk *walkers);

/* The strands that a unit has under way at once. */
double strands_of_unit(const request *asked, const problem *nuclear);

typedef struct {
    double client, server;
} memory_bytes;

memory_bytes memory_needed(const adlb_context *context, const request *asked,
                           const problem *nuclear);

/* Fails the call if a rank would need more memory than it has. All ranks call it. */
bool check_memory(mc_call *call, const request *asked, const problem *nuclear);

/* Says so if there are too few walkers for the cores. */
void note_idle_cores(const mc_call *call, const request *asked, const problem *nuclear);

#endif
