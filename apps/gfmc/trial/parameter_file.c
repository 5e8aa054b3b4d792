#include "gfmc/trial/parameter_file.h"

#include <stdlib.h>
#include <string.h>

#define WRITTEN "%.5g"

static bool read_value(const text_file *file, int parameter, char **fields, size_t count,
                       double *value)
{
    if (parameter < 0)
        return text_fail(file, "there is no parameter \"%.60s\"; a comment starts with #",
                         fields[0]);
    if (count != 2)
        return text_fail(file, "expected a name and one value, with a decimal point");
    const parameter_description *known = &parameter_descriptions[parameter];
    *value = text_real(file, fields[1], "a number");
    if (*value < known->least || *value > known->most)
        text_fail(file, "%s must be from %g to %g", known->name, known->least, known->most);
    return context_ok(file->context);
}

/* Reads the line that starts a file which optimise wrote, and leaves `version` alone at any other.
 */
static void read_version(const text_file *file, const char *line, int *version)
{
    if (strncmp(line, PARAMETERS_TITLE, strlen(PARAMETERS_TITLE)) != 0)
        return;
    const double stated = strtod(line + strlen(PARAMETERS_TITLE), NULL);
    if (stated > PARAMETERS_VERSION)
        text_fail(file, "a later release of adlb wrote this file");
    *version = stated < PARAMETERS_VERSION ? 1 : PARAMETERS_VERSION;
}

/* Reads "# 7Li (J = 3/2, T = 1/2) with av8p, ...", and leaves `found` alone at any other line. */
static void read_tuning(const char *line, tuning *found)
{
    char name[8], spin[8], isospin[8], potential[FORCE_NAME_BYTES];
    int start = 0;
    if (sscanf(line, "# %7s (J = %7[^,], T = %7[^)]) with %n", name, spin, isospin, &start) != 3 ||
        start == 0)
        return;
    line += start;
    size_t length = strcspn(line, ", ");
    if (strncmp(line + length, " (", 2) == 0) /* changed constants */
        length = strcspn(line, ")") + 1;
    snprintf(potential, sizeof potential, "%.*s", (int)length, line);
    *found = tuning_from_names(name, potential);
    const int factor = found->species.nucleons % 2 ? 1 : 2;
    found->species.twice_j = factor * (int)strtol(spin, NULL, 10);
    found->species.twice_t = factor * (int)strtol(isospin, NULL, 10);
}

parameter_file parameters_read(text_file file, const nucleus *species, trial_parameters *self)
{
    parameter_file found = {0};
    bool *seen = found.has, any = false, of_p_shell = false;
    int version = 0; /* of a whole set */
    trial_parameters read = *self;
    for (char *line, *fields[3]; (line = text_line(&file));) {
        read_version(&file, line, &version);
        read_tuning(line, &found.tuned_for);
        of_p_shell |= strncmp(line, "# mix_", 6) == 0;
        char *sign = strpbrk(line, "=:");
        if (sign)
            *sign = ' ';
        const size_t count = text_split(&file, line, fields, 3);
        if (count == 0)
            continue;
        double value = 0;
        const int parameter = parameter_index(fields[0]);
        if (!read_value(&file, parameter, fields, count, &value))
            break;
        if (seen[parameter])
            text_fail(&file, "%s is given twice", parameter_descriptions[parameter].name);
        if (version && !file.line_ended && value != self->value[parameter])
            text_fail(&file, "the file seems truncated; if it is whole, end it with a line break");
        read.value[parameter] = value;
        seen[parameter] = any = true;
    }
    if (!any)
        context_fail(file.context, "%s holds no parameters", file.path);
    const int last = (!of_p_shell    ? OPERATOR_RANGE
                      : version == 1 ? FIRST_PARAMETER_COUNT
                                     : PARAMETER_COUNT) -
                     1;
    if (version && !seen[last])
        text_fail(&file,
                  "the file is truncated: it ends before %s; to set only some parameters, remove "
                  "its first line",
                  parameter_descriptions[last].name);
    text_close(&file);
    parameters_adopt(self, species, &read, seen, &found.tuned_for.species);
    return found;
}

void parameters_write(const trial_parameters *self, const nucleus *species, FILE *stream)
{
    const int count = nucleus_p_nucleons(species) > 0 ? PARAMETER_COUNT : OPERATOR_RANGE;
    for (int k = 0; k < count; k++)
        fprintf(stream, "%s " WRITTEN "\n", parameter_descriptions[k].name, self->value[k]);
}

trial_parameters parameters_as_written(const trial_parameters *self)
{
    trial_parameters rounded;
    for (int k = 0; k < PARAMETER_COUNT; k++) {
        char text[32];
        snprintf(text, sizeof text, WRITTEN, self->value[k]);
        rounded.value[k] = strtod(text, NULL);
    }
    return rounded;
}
