#include "gfmc/calls/parameter_choice.h"

#include "base/memory.h"
#include "gfmc/calls/resumption.h"
#include "gfmc/reports/findings.h"
#include "gfmc/trial/parameter_file.h"
#include "io/result_file.h"

#include <string.h>
#include <strings.h>

static bool names_result(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".h5") == 0 || strcasecmp(ending, ".hdf5") == 0);
}

static char *tuned_parameters_in(adlb_context *context, const char *path)
{
    result_file file = result_open(context, path, RESULT_FORMAT, RESULT_VERSION);
    char *text = NULL;
    {
        HOLD_SHARED_LIBRARIES(context);
        if (context_ok(context) && H5Aexists(file.file, TUNED_PARAMETERS) <= 0)
            context_fail(context, "%s holds no parameters: its run did not tune them", path);
    }
    if (context_ok(context))
        text = result_text(&file, TUNED_PARAMETERS);
    result_close(&file);
    return text;
}

static parameter_file read_file(mc_call *call, const char *path, request *self)
{
    adlb_context *context = call->context;
    if (!mc_call_agree(call))
        return (parameter_file){0};
    if (!names_result(path))
        return parameters_read(text_open(context, path), &self->species, &self->parameters);
    SCOPED char *text =
        mc_call_share_text(call, context->rank == 0 ? tuned_parameters_in(context, path) : NULL);
    if (!text)
        return (parameter_file){0};
    return parameters_read(text_open_memory(context, path, text), &self->species,
                           &self->parameters);
}

bool choose_parameters(mc_call *call, const adlb_gfmc_options *options, const char *resumed,
                       request *self)
{
    const nucleus *species = &self->species;
    const force *hamiltonian = &self->hamiltonian;
    const bool untuned = options->untuned;
    tuning tuned_for = untuned ? (tuning){0} : parameters_shipped_tuning(species, hamiltonian);
    self->parameters =
        (untuned ? parameters_untuned : parameters_shipped)(call->context, species, hamiltonian);
    const char *source = species->nucleons == 2   ? "exact"
                         : tuned_for.species.name ? "built-in"
                                                  : "untuned";
    bool given[PARAMETER_COUNT] = {false};
    for (int k = 0; k < PARAMETER_MIX; k++)
        given[k] = untuned;
    if (options->parameters) {
        const parameter_file file = read_file(call, options->parameters, self);
        bool is_whole = true;
        for (int k = 0; k < PARAMETER_COUNT; k++)
            is_whole &= file.has[k] || !parameter_is_varied(k, species, hamiltonian);
        if (is_whole || file.tuned_for.species.name)
            tuned_for = file.tuned_for;
        source = "file";
        /* Those of the p shell are adapted if they are borrowed. */
        const bool is_adapted = tuning_is_borrowed(&file.tuned_for, species, hamiltonian);
        for (int k = 0; k < PARAMETER_COUNT; k++)
            given[k] = (untuned && k < PARAMETER_MIX) || file.has[k];
        for (int k = OPERATOR_RANGE; is_adapted && k < PARAMETER_COUNT; k++)
            given[k] = false;
    }
    if (resume_parameters(resumed, given, &self->parameters) && !options->parameters && !untuned) {
        source = "checkpoint";
        tuned_for = (tuning){0};
    }
    self->origin = parameter_origin_of(source, &tuned_for.species, tuned_for.potential);
    self->origin.borrowed = tuning_is_borrowed(&tuned_for, species, hamiltonian);
    return context_ok(call->context);
}
