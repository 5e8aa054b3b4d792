#include "gfmc/reports/findings.h"

#include <math.h>

static void print_origin(const parameter_origin *origin, FILE *stream)
{
    fprintf(stream, "trial parameters: %s%s%s\n", origin->source,
            origin->optimised_for[0] ? ", optimised for " : "", origin->optimised_for);
    if (origin->borrowed)
        fprintf(stream, "They are borrowed: %s.\n", BORROWING_ADVICE);
}

static void print_terms(const findings *self, FILE *stream)
{
    const estimator *end = self->estimators + self->estimator_count;
    fprintf(stream, "\n%-18s", "MeV");
    for (const estimator *kind = self->estimators; kind < end; kind++)
        fprintf(stream, "%20s", kind->name);
    for (int term = 0; term < TERM_COUNT; term++) {
        if (fabs(self->found.variational[SUM_TERMS + term].value) < 1e-7 ||
            (term == TERM_PERTURBATION && self->estimator_count == 1))
            continue;
        fprintf(stream, "\n%-18s", energy_term_names[term]);
        for (const estimator *kind = self->estimators; kind < end; kind++)
            fprintf(stream, "%11.3f +-%6.3f", kind->means[SUM_TERMS + term].value,
                    kind->means[SUM_TERMS + term].error);
    }
    fputs("\n\n", stream);
}

static void print_history(const findings *self, FILE *stream)
{
    const outcome *found = &self->found;
    fprintf(stream, "%-18s%20s\n", "tau (1/MeV)", "E (MeV)");
    for (size_t k = 0; k < found->history_count; k++)
        fprintf(stream, "%-18.4g%11.3f +-%6.3f%s\n", found->tau_per_mev[k], found->history_mev[k],
                found->history_error_mev[k],
                k > (size_t)self->asked.first_averaged ? "  averaged" : "");
    fputc('\n', stream);
}

static void print_observable(const findings *self, const observable *row, FILE *stream)
{
    for (int part = 0; !row->axis && row->parts[part].name; part++) {
        const double *number = findings_best(self, NULL, row->parts[part].name, "");
        const bool is_forbidden = number[0] == 0 && number[1] == 0;
        if (row->parts[part].label && !is_forbidden && !isnan(number[0]))
            fprintf(stream, "%-20s %.3f +- %.3f %s\n", row->parts[part].label, number[0], number[1],
                    row->units);
    }
}

bool findings_print(adlb_context *context, const void *data, FILE *stream)
{
    const findings *self = data;
    const doubts *doubted = &self->doubted;
    const mc_estimate energy = self->found.energy;
    (void)context;
    if (!isfinite(energy.value))
        return true;
    print_heading(&self->asked, self->run.amplitudes, stream);
    print_origin(&self->asked.origin, stream);
    print_terms(self, stream);
    if (self->found.history_count > 0)
        print_history(self, stream);
    for (const observable *const *row = KERNEL_BEST(observables)(); *row; row++)
        print_observable(self, *row, stream);
    fprintf(stream, "%-4s energy          %.4f +- %.4f MeV   (%llu samples, %.1f s)\n",
            self->estimator_count > 1 ? "GFMC" : "VMC", energy.value, energy.error,
            (unsigned long long)self->found.samples, self->run.seconds);
    for (int k = 0; k < doubted->count; k++)
        fprintf(stream, "%s%s%s",
                k ? ", " : "This energy is not reliable; see the warning on: ", doubted->cause[k],
                k + 1 < doubted->count ? "" : ".\n");
    if (!self->run.finished)
        fputs("The run is not finished.\n", stream);
    return true;
}
