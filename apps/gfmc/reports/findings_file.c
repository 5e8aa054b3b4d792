#include "gfmc/reports/findings.h"
#include "io/result_file.h"

#include <string.h>

static void write_caveats(result_file *file, const parameter_origin *origin, const doubts *doubted)
{
    char lines[MOST_DOUBTS * (NAME_BYTES + DOUBT_BYTES)] = "";
    for (size_t k = 0, used = 0; k < (size_t)doubted->count; k++, used = strlen(lines))
        snprintf(lines + used, sizeof lines - used, "%s: %s\n", doubted->cause[k],
                 doubted->message[k]);
    result_set_integer(file, "error_reliable", doubted->reliable);
    result_set_text(file, "doubts", lines);
    result_set_text(file, "trial_parameters_source", origin->source);
    result_set_text(file, "trial_parameters_optimised_for", origin->optimised_for);
    result_set_integer(file, "trial_parameters_borrowed", origin->borrowed);
    if (origin->borrowed)
        result_set_text(file, "trial_parameters_advice", BORROWING_ADVICE);
}

bool findings_save(adlb_context *context, const void *data, const char *path)
{
    const findings *self = data;
    result_file file = result_create(context, path, RESULT_FORMAT, RESULT_VERSION);
    result_set_text(&file, "inputs", self->inputs);
    result_set_text(&file, "device", self->run.devices);
    result_set_integer(&file, "seed", self->asked.engine.seed);
    result_set_integer(&file, "samples", (int64_t)self->found.samples);
    write_caveats(&file, &self->asked.origin, &self->doubted);
    if (self->asked.origin.text[0])
        result_set_text(&file, TUNED_PARAMETERS, self->asked.origin.text);
    result_set_real(&file, "energy_mev", self->found.energy.value);
    result_set_real(&file, "energy_error_mev", self->found.energy.error);
    for (const dataset *each = self->datasets; each < self->datasets + self->dataset_count; each++)
        result_write(&file, each->name, H5T_NATIVE_DOUBLE, 1, &(hsize_t){each->count}, each->values,
                     each->units);
    return result_close(&file);
}
