/* What a walk sums, and what an observable is. The help text, the JSON, the HDF5 file, the text
 * report and the figure all follow from the rows of catalogue.c. */
#ifndef GFMC_OBSERVABLE_H
#define GFMC_OBSERVABLE_H

#include "gfmc/trial/problem.h"
#include "montecarlo/model.h"
#include "montecarlo/result.h"
#include "simd/instruction_set.h"

enum {
    SUM_CORRECTED = MC_FIRST_MODEL_SUM, /* the energy plus TERM_PERTURBATION */
    SUM_TERMS,
    SUM_TRIPLES = SUM_TERMS + TERM_COUNT,
    SUM_OBSERVED /* each observable's follow, in the catalogue's order */
};

_Static_assert(SUM_OBSERVED == 15, "stored checkpoints have the observables' sums from here on");

enum { MOST_PARTS = 4 };

/* The points at which a curve is known. */
typedef struct {
    const char *group, *name, *units; /* of its dataset, GROUP/NAME */
    int points;
    double (*at)(int point);
    int first_plotted;
    double (*plotted_reach)(const nucleus *species);
} curve_axis;

struct measured_packet;
struct lane_sums;

/* A few numbers, or a few curves that share a panel of the figure. */
typedef struct observable {
    const char *name, *help, *units;
    struct {
        const char *name;  /* of its dataset and JSON key; NULL after the last */
        const char *label; /* of a number that the text report shows */
        bool is_dashed;
    } parts[MOST_PARTS + 1];
    bool is_root; /* the means are the squares of what is reported */

    const curve_axis *axis; /* NULL for numbers */
    const char *x_label, *y_label;
    double least_plotted; /* if not 0, the figure has magnitudes on a logarithmic scale */

    /* Optional: experiment's curve for the first part, or NaN where there is none. */
    double (*experiment)(const nucleus *species, double place);

    /* `measure` adds to its own sums, which it counts from 0. Or it has none, and uses another's.
     */
    int sum_count;
    void (*measure)(const struct measured_packet *sample, const struct lane_sums *sums);
    const struct observable *source;

    /* Its last sum is the norm of the samples that it was measured in. A checkpoint from before an
     * observable was added has zeros for its sums, so every new one needs this. */
    bool has_own_norm;
    bool needs_momenta; /* it is measured only with that option */

    /* Fills means[part][point] from its sums over the norm. It must be linear, for the sake of
     * GFMC's extrapolation. The jackknife goes through it, so errors allow for correlated sums. */
    void (*average)(const nucleus *species, const double *sums, double *means);
} observable;

enum { MOST_OWN_SUMS = 256 };

static inline int observable_mean_count(const observable *row)
{
    int parts = 0;
    while (row->parts[parts].name)
        parts++;
    return parts * (row->axis ? row->axis->points : 1);
}

KERNEL_DECLARE(mc_function, means_function, (const nucleus *species));

/* Ended by NULL. */
KERNEL_DECLARE(const observable *const *, observables, (void));

static inline size_t measured_sum_count(void)
{
    int count = SUM_OBSERVED;
    for (const observable *const *row = KERNEL_BEST(observables)(); *row; row++)
        count += (*row)->sum_count;
    return (size_t)count;
}

/* The means of a calculation: each sum before SUM_OBSERVED over the norm, then the observables'. */
static inline mc_function measured_means(const nucleus *species)
{
    return KERNEL_BEST(means_function)(species);
}

#endif
