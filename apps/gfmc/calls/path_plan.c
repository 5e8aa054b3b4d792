#include "gfmc/calls/path_plan.h"

#include <math.h>

#define MEASUREMENT_INTERVAL_PER_MEV 0.02
#define RELEASE_PER_MEV 0.01
enum { MOST_GENERATION_STEPS = 1000000, LEAST_THINNED_WALKERS = 128, LEAST_CHECKED_WALKERS = 256 };

double usual_time_step_per_mev(const request *self)
{
    return self->species.nucleons > CORE_PLACES ? 0.001 : 0.0005;
}

bool plan_projection(adlb_context *context, const adlb_gfmc_options *options, request *self)
{
    const int nucleons = self->species.nucleons;
    const double usual_tau = nucleons < CORE_PLACES ? 0.1 : nucleons == CORE_PLACES ? 0.08 : 0.2;
    const double tau = options->tau > 0 ? options->tau : usual_tau;
    const double dt = self->engine.time_step;
    if (dt > 0.002 || dt * MOST_GENERATION_STEPS < MEASUREMENT_INTERVAL_PER_MEV)
        return context_fail(context, "--time-step needs a value from 2e-08 to 0.002, in 1/MeV");
    self->generations = (int)fmax(1, round(tau / MEASUREMENT_INTERVAL_PER_MEV));
    self->generation_steps = 2 * (int)fmax(1, round(tau / self->generations / dt / 2));
    const double from = options->average_from >= 0 ? options->average_from : 0.4 * tau;
    if (from > tau)
        return context_fail(context, "--average-from must be a number from 0 to %g, not '%.15g'",
                            tau, from);
    self->first_averaged = (int)fmin(from / tau * self->generations + 1e-6, self->generations - 1);

    const adlb_gfmc_switch constraint = options->constraint;
    const triple_force *triple = self->hamiltonian.triple;
    const bool loses_signs =
        nucleons > CORE_PLACES || (nucleons == CORE_PLACES && triple && triple->needs_constraint);
    self->constrained = constraint == ADLB_GFMC_AUTO ? loses_signs : constraint == ADLB_GFMC_ON;
    if (!self->constrained && options->release >= 0)
        return context_fail(context, "--release needs --constraint on");
    const int release = options->release >= 0 ? (int)options->release
                        : self->constrained   ? (int)round(RELEASE_PER_MEV / dt)
                                              : 0;
    self->release_steps = release + release % 2;

    self->branching_steps = self->constrained || nucleons > CORE_PLACES ? 10 : 20;

    self->thins_early_points =
        nucleons > CORE_PLACES && self->layout.walkers >= LEAST_THINNED_WALKERS;
    self->checks_release = self->release_steps > 0 && self->layout.walkers >= LEAST_CHECKED_WALKERS;
    return true;
}
