#include "gfmc/methods/request.h"

#include "base/memory.h"
#include "gfmc/trial/parameter_file.h"

const char *adlb_gfmc_call_name(adlb_gfmc_call call)
{
    static const char *const names[] = {"vmc",       "gfmc",     "optimise",
                                        "potential", "deuteron", "transition"};
    return (unsigned)call < ADLB_GFMC_CALLS ? names[call] : NULL;
}

parameter_origin parameter_origin_of(const char *source, const nucleus *species,
                                     const char *potential)
{
    parameter_origin self = {.source = source};
    char state[STATE_NAME_BYTES];
    if (species->name)
        snprintf(self.optimised_for, sizeof self.optimised_for, "%s with %s",
                 nucleus_state_name(species, state), potential);
    return self;
}

void print_heading(const request *asked, int amplitudes, FILE *stream)
{
    char state[STATE_NAME_BYTES];
    fprintf(stream, "%s with %s%s, %d amplitudes\n", nucleus_state_name(&asked->species, state),
            asked->potential_name,
            asked->hamiltonian.electromagnetic ? "" : " and no Coulomb force", amplitudes);
}

void request_print_parameters(const request *self, const problem *nuclear,
                              const trial_parameters *parameters, double energy_mev, FILE *stream)
{
    const shell_model *shell = nuclear->shell;
    fprintf(stream, PARAMETERS_TITLE "%d\n# ", PARAMETERS_VERSION);
    print_heading(self, nuclear->space->size, stream);
    fprintf(stream, "# %.2f MeV while optimising\n", energy_mev);
    for (int k = 0; shell->p_nucleons > 0 && k < shell->components; k++)
        fprintf(stream, "# mix_%d is %s\n", k + 1, shell->component[k].label);
    parameters_write(parameters, &self->species, stream);
}

bool request_has_aligned_signs(const request *self)
{
    const nucleus *species = &self->species;
    return !self->good_isospin && nucleus_p_nucleons(species) > 0 && species->nucleons % 2 == 0 &&
           species->twice_j > 0 && !species->is_seeded_at_m;
}

char *request_inputs(adlb_context *context, const request *self)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = memory_open_stream(context, &text, &length);
    if (!stream)
        return NULL;
    fprintf(stream,
            "method=%s\nnucleus=%s\nspin=%g\nisospin=%g\npotential=%s\ncoulomb=%d\nbasis=%s\n"
            "walkers=%zu\nunit_walkers=%zu\nwarm_up=%d\n",
            adlb_gfmc_call_name(self->action), self->species.name, self->species.twice_j / 2.0,
            self->species.twice_t / 2.0, self->potential_name, self->hamiltonian.electromagnetic,
            self->good_isospin ? "isospin" : "charge", self->layout.walkers,
            self->layout.unit_walkers, self->warm_up_generations);
    if (self->action == ADLB_GFMC_GFMC)
        fprintf(stream,
                "time_step=%.15g\ngenerations=%d\ngeneration_steps=%d\nconstraint=%d\nrelease=%d\n",
                self->engine.time_step, self->generations, self->generation_steps,
                self->constrained, self->release_steps);
    if (self->action == ADLB_GFMC_OPTIMISE)
        fprintf(stream, "iterations=%d\nradius=%g\n", self->iterations, self->species.radius_fm);
    /* A line that earlier releases lacked is left out while it has the value that they implied. */
    if (self->tunes)
        fputs("tune=1\n", stream);
    if (self->states > 1)
        fprintf(stream, "states=%d\n", self->states);
    if (request_prepares(self))
        fprintf(stream, "preparation_walkers=%zu\niterations=%d\n", self->preparation.walkers,
                self->iterations);
    if (request_has_aligned_signs(self))
        fputs("aligned_signs=1\n", stream);
    if (has_folded_correlation(&self->species, &self->hamiltonian))
        fputs("folded_triples=1\n", stream);
    for (int k = 0; k < PARAMETER_COUNT; k++)
        if (k < FIRST_PARAMETER_COUNT || self->parameters.value[k] != 0)
            fprintf(stream, "%s=" STORED_PARAMETER "\n", parameter_descriptions[k].name,
                    self->parameters.value[k]);
    memory_close_stream(context, stream, &text);
    return text;
}
