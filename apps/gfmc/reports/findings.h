/* What the result of VMC or GFMC holds, and the forms that it takes. */
#ifndef GFMC_FINDINGS_H
#define GFMC_FINDINGS_H

#include "gfmc/methods/doubts.h"
#include "gfmc/reports/heading.h"

enum { NAME_BYTES = 96 };

#define RESULT_FORMAT "adlb-gfmc result"
enum { RESULT_VERSION = 2 };

#define BORROWING_ADVICE "use --tuning on, or run optimise and give its output to --parameters"

/* The kinds of estimate that a calculation has; the last is its best. The mixed energy needs no
 * extrapolation, so the extrapolated terms add up to nothing of use. */
enum { VARIATIONAL, MIXED, EXTRAPOLATED, ESTIMATORS };

typedef struct {
    const char *name;
    const mc_estimate *means; /* see measured_means */
} estimator;

/* An array of the result, and a dataset of its file. */
typedef struct {
    char name[NAME_BYTES];
    const char *units;
    size_t count;
    double *values;
} dataset;

typedef struct {
    request asked; /* without the caller's names of files */
    char *inputs;
    run_record run;
    outcome found;
    doubts doubted;
    estimator estimators[ESTIMATORS];
    int estimator_count;
    dataset *datasets;
    size_t dataset_count;
} findings;

/* Takes over `found`, and warns of any doubt about it. NULL if the call fails. */
findings *findings_create(adlb_context *context, const request *asked, run_record run,
                          outcome *found);
void findings_destroy(findings *self);

/* Adds the dataset GROUP/NAME. */
void findings_add_copy(adlb_context *context, findings *self, const char *group, const char *name,
                       const char *units, size_t count, const double *values);

/* The best estimator's values of GROUP/NAME with that suffix; of NAME if `axis` is NULL. A number
 * is followed by its error. */
const double *findings_best(const findings *self, const curve_axis *axis, const char *name,
                            const char *suffix);

/* Experiment's curve on the observable's axis, or NULL. */
const double *findings_experiment(const findings *self, const observable *row);

/* Members of a JSON object: NAME and NAME_error; and why a result may not be trusted. */
void set_number(adlb_context *context, json_t *object, const char *name, double value,
                double error);
void set_caveats(adlb_context *context, json_t *object, const parameter_origin *origin,
                 const doubts *doubted);

json_t *findings_as_json(adlb_context *context, const findings *self);
bool findings_print(adlb_context *context, const void *data, FILE *stream);
bool findings_save(adlb_context *context, const void *data, const char *path);
bool findings_plot(adlb_context *context, const void *data, const char *path);

#endif
