/* What a call asks for, with every default filled in. */
#ifndef GFMC_REQUEST_H
#define GFMC_REQUEST_H

#include "gfmc/forces/catalogue.h"
#include "gfmc/trial/problem.h"
#include "montecarlo/population.h"

#include <adlb/gfmc.h>

/* Where the trial parameters come from. */
typedef struct {
    const char *source; /* "exact", "untuned", "built-in", "file", "checkpoint" or "tuned" */
    char optimised_for[2 * STATE_NAME_BYTES + FORCE_NAME_BYTES]; /* empty if that is not known */
    bool borrowed;                                               /* it is another state or force */
    char text[4096]; /* as a file has them, once this run has tuned them; until then empty */
} parameter_origin;

/* Of parameters that were optimised for this state and force. Its name is NULL if none is known. */
parameter_origin parameter_origin_of(const char *source, const nucleus *species,
                                     const char *potential);

enum { MOST_STATES = 8 };

typedef struct {
    adlb_gfmc_call action;
    const char *prefix; /* of its inputs and names in a checkpoint; empty but in a transition */
    force hamiltonian;
    char potential_name[FORCE_NAME_BYTES];

    nucleus species;
    trial_parameters parameters;
    parameter_origin origin;
    bool good_isospin;
    adlb_montecarlo_options engine;
    mc_layout layout;
    int warm_up_generations, metropolis_steps; /* the second is of one generation */
    int iterations;                            /* of the optimiser, and of parting the states */

    /* See preparation.h. */
    bool tunes;
    int states, state; /* the second counts from 0, in a request for one of several */
    mc_layout preparation;

    /* GFMC measures `generations` times, once every `generation_steps`. */
    int generations, generation_steps, first_averaged;
    bool constrained;
    int branching_steps, release_steps; /* both even */
    bool thins_early_points, checks_release;

    adlb_gfmc_switch split;
    bool estimate, momenta;
    size_t memory_bytes; /* of a rank; 0: its share of the node */
} request;

static inline bool request_prepares(const request *self)
{
    return self->tunes || self->states > 1;
}

/* Whether its components take their signs from another M than their own. */
bool request_has_aligned_signs(const request *self);

/* The line that names the state and the force. */
void print_heading(const request *asked, int amplitudes, FILE *stream);

/* As a file for --parameters. */
void request_print_parameters(const request *self, const problem *nuclear,
                              const trial_parameters *parameters, double energy_mev, FILE *stream);

#define STORED_PARAMETER "%.10g"

/* The "name=value" lines that a checkpoint must agree with, or NULL. The caller frees them. */
char *request_inputs(adlb_context *context, const request *self);

#endif
