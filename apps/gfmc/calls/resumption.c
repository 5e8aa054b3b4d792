#include "gfmc/calls/resumption.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void keep_lines_with(const char *prefix, char *text)
{
    const size_t skipped = strlen(prefix);
    char *end = text;
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] != '\0';
        if (strncmp(text, prefix, skipped) == 0)
            end = (char *)memmove(end, text + skipped, length - skipped) + (length - skipped);
    }
    *end = '\0';
}

char *resumed_inputs(mc_call *call, const adlb_gfmc_options *options, adlb_gfmc_call action,
                     const char *prefix)
{
    char *inputs = mc_call_resumed_inputs(call, &options->montecarlo), method[32];
    const int length = snprintf(method, sizeof method, "method=%s\n", adlb_gfmc_call_name(action));
    if (inputs)
        keep_lines_with(prefix, inputs);
    if (inputs && strncmp(inputs, method, (size_t)length) == 0)
        return inputs;
    free(inputs);
    return NULL;
}

double resumed_number(const char *inputs, const char *name, double otherwise)
{
    char key[64];
    const int length = snprintf(key, sizeof key, "\n%s=", name);
    const char *line = inputs ? strstr(inputs, key) : NULL;
    return line ? strtod(line + length, NULL) : otherwise;
}

static void resume_count(const char *inputs, const char *name, long unset, long *field)
{
    const double stored = resumed_number(inputs, name, (double)unset);
    if (*field == unset && stored >= 0 && stored < 1e15)
        *field = (long)stored;
}

static void resume_paths(const char *inputs, adlb_gfmc_options *options)
{
    const double time_step = resumed_number(inputs, "time_step", 0);
    if (!(time_step > 0))
        return;
    if (options->montecarlo.time_step == 0)
        options->montecarlo.time_step = time_step;
    if (options->tau == 0)
        options->tau = time_step * resumed_number(inputs, "generations", 0) *
                       resumed_number(inputs, "generation_steps", 0);
    if (options->constraint == ADLB_GFMC_AUTO)
        options->constraint =
            resumed_number(inputs, "constraint", 0) != 0 ? ADLB_GFMC_ON : ADLB_GFMC_OFF;
    if (options->constraint == ADLB_GFMC_ON)
        resume_count(inputs, "release", -1, &options->release);
}

void resume_options(const char *inputs, adlb_gfmc_options *options)
{
    resume_count(inputs, "walkers", 0, &options->montecarlo.walkers);
    resume_count(inputs, "unit_walkers", 0, &options->montecarlo.unit_walkers);
    resume_count(inputs, "warm_up", 0, &options->warm_up);
    resume_count(inputs, "iterations", 0, &options->iterations);
    if (options->radius == 0)
        options->radius = resumed_number(inputs, "radius", 0);
    resume_paths(inputs, options);
}

bool resume_parameters(const char *inputs, const bool given[PARAMETER_COUNT],
                       trial_parameters *parameters)
{
    bool is_changed = false;
    for (int k = 0; inputs && k < PARAMETER_COUNT; k++) {
        /* The inputs are rounded, so a value that agrees with them keeps its last digits. */
        const double stored = resumed_number(inputs, parameter_descriptions[k].name, 0);
        char rounded[32];
        snprintf(rounded, sizeof rounded, STORED_PARAMETER, parameters->value[k]);
        if (!given[k] && strtod(rounded, NULL) != stored) {
            parameters->value[k] = stored;
            is_changed = true;
        }
    }
    return is_changed;
}
