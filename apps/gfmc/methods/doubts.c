#include "gfmc/methods/doubts.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Below this mean sign, a collapse is put down to the signs. */
#define LEAST_MEAN_SIGN 0.5

/* A drift counts if it is beyond so many errors and also such a share of the energy. Good trial
 * functions leave a little, so a small one has to be beyond doubt. */
static const struct {
    double errors, share;
} DRIFT_LIMITS[] = {{3, 7e-3}, {5, 2e-4}};

enum { LEAST_PLATEAU_POINTS = 3, LEAST_WALKERS_TO_CONSTRAIN = 64 };

__attribute__((format(printf, 3, 4))) static void add(doubts *self, const char *cause,
                                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->message[self->count], DOUBT_BYTES, format, arguments);
    va_end(arguments);
    self->cause[self->count++] = cause;
}

static void judge_sample(const request *asked, const outcome *result, doubts *self)
{
    const mc_sets vmc = result->variational_sets, paths = result->families;
    if (vmc.too_few)
        add(self, "sets",
            "too few independent sets of walkers (%zu) for a reliable error; use --walkers %zu%s",
            vmc.count, MC_FAMILIES * asked->layout.unit_walkers,
            asked->layout.unit_walkers > 1 ? ", or a smaller --unit-walkers" : "");
    else if (vmc.collapsed)
        add(self, "weights",
            "VMC's weights have collapsed: %zu sets of walkers count as %.1f; use more --steps or "
            "--warm-up, or a better trial function (optimise)",
            vmc.count, vmc.effective);
    else if (paths.collapsed && paths.mean_sign < LEAST_MEAN_SIGN)
        add(self, "signs",
            "the signs have collapsed: their mean is %.2f, and %zu families of walkers count as "
            "%.1f; use %s, or many more --walkers",
            paths.mean_sign, paths.count, paths.effective,
            asked->constrained ? "a shorter --release" : "--constraint on, a shorter --tau");
    else if (paths.collapsed)
        add(self, "weights",
            "the weights have collapsed: %zu families of walkers count as %.1f; use more --walkers "
            "or --steps, or a better trial function (optimise)",
            paths.count, paths.effective);
}

static bool is_beyond_doubt(mc_estimate change, const outcome *result)
{
    bool counts = false;
    for (size_t k = 0; k < sizeof DRIFT_LIMITS / sizeof *DRIFT_LIMITS; k++)
        counts |= fabs(change.value) > DRIFT_LIMITS[k].errors * change.error &&
                  fabs(change.value) > DRIFT_LIMITS[k].share * fabs(result->energy.value);
    return counts;
}

static void judge_release(const request *asked, const outcome *result, doubts *self)
{
    const mc_estimate change = result->release_change;
    if (is_beyond_doubt(change, result))
        add(self, "release",
            "the constraint still shows: a release %d times as long changes the energy by %.3g +- "
            "%.2g MeV; use --release %d, or a better trial function (optimise)",
            CHECKED_RELEASES, change.value, change.error, CHECKED_RELEASES * asked->release_steps);
}

static void judge_plateau(const request *asked, const outcome *result, doubts *self)
{
    const int points = asked->generations - asked->first_averaged;
    const double change = fabs(result->drift.value);
    if (points < LEAST_PLATEAU_POINTS)
        add(self, "plateau",
            "E(tau) shows no plateau: that needs %d averaged measurements, and there %s; use a "
            "longer --tau",
            LEAST_PLATEAU_POINTS, points == 1 ? "is one" : "are two");
    else if (is_beyond_doubt(result->drift, result))
        add(self, "plateau",
            "E(tau) has no plateau: it is still %s, with about %.3g +- %.2g MeV to go; use a "
            "longer "
            "--tau, a later --average-from, or a better trial function (optimise)",
            result->drift.value > 0 ? "rising" : "falling", change, result->drift.error);
}

doubts doubts_about(const request *asked, const outcome *result)
{
    doubts self = {0};
    if (result->samples == 0)
        return self;
    judge_sample(asked, result, &self);
    if (asked->action == ADLB_GFMC_GFMC) {
        judge_plateau(asked, result, &self);
        judge_release(asked, result, &self);
    }
    if (result->branched_in_units && asked->constrained &&
        asked->layout.unit_walkers < LEAST_WALKERS_TO_CONSTRAIN)
        add(&self, "checkpoint",
            "the checkpoint holds paths that an earlier release constrained within units of %zu "
            "walkers, which biases them; start again without --resume",
            asked->layout.unit_walkers);
    self.reliable = self.count == 0 && result->energy.reliable;
    return self;
}
