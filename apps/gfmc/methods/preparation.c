#include "gfmc/methods/preparation.h"

#include "base/memory.h"
#include "gfmc/methods/optimiser.h"
#include "gfmc/methods/state_mixtures.h"
#include "gfmc/trial/parameter_file.h"

#include <string.h>

enum { WARM_UP_GENERATIONS = 8 };

bool take_parameters(adlb_context *context, problem *nuclear, const trial_parameters *parameters)
{
    trial_function_destroy(&nuclear->trial);
    if (!trial_function_create(context, &nuclear->trial, &nuclear->species, &nuclear->hamiltonian,
                               nuclear->shell, parameters))
        return context_fail(context, "the tuned parameters give no trial function; use more "
                                     "--iterations, or --tuning off");
    return nuclear->time_step_per_mev == 0 ||
           problem_set_time_step(context, nuclear, nuclear->time_step_per_mev);
}

/* They are rounded as a file has them, so that a run from that file has the same bits. */
static mc_status tune(walk *walkers, const request *stage, problem *nuclear, request *tuned)
{
    optimum best;
    const mc_status status = optimise_trial(walkers, stage, nuclear, &best);
    tuned->origin = parameter_origin_of("tuned", &stage->species, stage->potential_name);
    if (status != MC_OK)
        return status;
    tuned->parameters = parameters_as_written(&best.parameters);
    FILE *stream = fmemopen(tuned->origin.text, sizeof tuned->origin.text - 1, "w");
    if (stream)
        request_print_parameters(tuned, nuclear, &tuned->parameters, best.energy_mev, stream);
    if (!stream || fclose(stream) != 0)
        memory_is_short(walkers->context);
    return take_parameters(walkers->context, nuclear, &tuned->parameters) ? MC_OK : MC_FAILED;
}

mc_status prepare_states(walk *walkers, const request *asked, problem *nuclear,
                         request states[MOST_STATES])
{
    const walk usual = *walkers;
    request stage = *asked;
    stage.layout = asked->preparation;
    if (stage.warm_up_generations > WARM_UP_GENERATIONS)
        stage.warm_up_generations = WARM_UP_GENERATIONS;
    walkers->pool = NULL;
    walkers->splits_energies = walkers->splits_stretches = false;

    char scope[32];
    snprintf(scope, sizeof scope, "%stuning ", asked->prefix);
    mc_session_scope(walkers->session, scope);
    states[0] = *asked;
    states[0].tunes = false;
    mc_status status = asked->tunes ? tune(walkers, &stage, nuclear, &states[0]) : MC_OK;
    for (int k = 1; k < asked->states; k++) {
        states[k] = states[0];
        states[k].state = k;
    }
    if (status == MC_OK && asked->states > 1) {
        double mixtures[MOST_COMPONENTS][MOST_COMPONENTS];
        mc_session_scope(walkers->session, "mixing ");
        status = find_state_mixtures(walkers, &stage, mixtures);
        for (int k = 0; status == MC_OK && k < asked->states; k++)
            memcpy(&states[k].parameters.value[PARAMETER_MIX], mixtures[k], sizeof mixtures[k]);
    }
    mc_session_scope(walkers->session, asked->prefix);
    *walkers = usual;
    return status;
}
