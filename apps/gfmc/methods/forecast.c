#include "gfmc/methods/forecast.h"

#include "gfmc/methods/calculation.h"

#include <math.h>

/* The variance of a measurement on a path over that of a VMC sample, as found for 4He, and for the
 * nuclei from 6He to 8Be. */
#define PATH_VARIANCE 8.0
#define P_SHELL_PATH_VARIANCE 25.0

/* Cores count as usable while the run keeps them this busy. */
#define LEAST_EFFICIENCY 0.8

static double passes_for(const request *asked, double samples)
{
    return fmax(1, ceil(samples / (double)asked->layout.walkers));
}

static void plan_phases(forecast *self)
{
    const request *asked = self->asked;
    const spreads spread = self->spread;
    const double target = asked->engine.target_error, moves = asked->metropolis_steps + 1;
    double vmc_passes = passes_for(asked, pow(spread.energy_mev / target, 2));
    double passes = 0, branchings = 1;
    self->samples = vmc_passes * (double)asked->layout.walkers;
    if (asked->action == ADLB_GFMC_GFMC) {
        const double variance =
            (asked->species.nucleons > CORE_PLACES ? P_SHELL_PATH_VARIANCE : PATH_VARIANCE) *
            (pow(spread.energy_mev, 2) + pow(spread.perturbation_mev, 2));
        const int averaged = asked->generations - asked->first_averaged;
        if (asked->hamiltonian.pair->propagated)
            vmc_passes =
                passes_for(asked, pow(spread.perturbation_mev / (PERTURBATION_SHARE * target), 2));
        passes = passes_for(asked, variance / (averaged * target * target));
        branchings = ceil((double)asked->generation_steps / asked->branching_steps);
        self->samples = passes * (double)asked->layout.walkers;
    }
    const double points = passes * asked->generations;
    phase *phases = self->phases;
    phases[PHASE_METROPOLIS] =
        (phase){"metropolis", asked->warm_up_generations + passes, moves, 0, 0, 0, false};
    phases[PHASE_VMC] = (phase){"vmc", vmc_passes, moves + 4, 0, 0, 2, true};
    phases[PHASE_STEPS] =
        (phase){"steps", points * branchings, 0, asked->generation_steps / branchings, 1, 1, false};
    const double early =
        asked->first_averaged * (asked->thins_early_points ? 1.0 / EARLY_THINNING : 1);
    const double measured = early + asked->generations - asked->first_averaged;
    phases[PHASE_RELEASE] =
        (phase){"release", passes * measured, 0, asked->release_steps, 1, 2, true};
    phases[PHASE_CHECK] = (phase){
        "check", passes * asked->checks_release, 0, CHECKED_RELEASES * asked->release_steps, 1, 2,
        true};
    self->passes = passes;
}

double stretch_seconds(const phase *kind, step_seconds step)
{
    return kind->metropolis_steps * step.metropolis + kind->time_steps * step.imaginary_time;
}

/* Of a packet, as are the next two. */
static double energy_seconds(const forecast *self)
{
    return (problem_pieces(self->nuclear) - 1) * self->costs.piece + self->costs.triples_piece;
}

static double whole_seconds(const forecast *self, const phase *kind)
{
    return stretch_seconds(kind, self->costs.packet) + kind->measures * energy_seconds(self);
}

static double run_seconds(const forecast *self)
{
    double seconds = 0;
    for (const phase *kind = self->phases; kind < self->phases + PHASES; kind++)
        seconds += kind->count * whole_seconds(self, kind);
    return seconds;
}

static double unit_count(const forecast *self)
{
    return (double)self->asked->layout.walkers / (double)self->asked->layout.unit_walkers;
}

/* A unit takes them one after another. */
static double packets_of_unit(const forecast *self)
{
    return ceil((double)self->asked->layout.unit_walkers / self->sizes.lanes);
}

/* Work goes in rounds, and messages take no time. */
static double wall_seconds(const forecast *self, double cores)
{
    const splitting splits = splitting_on(self->asked, self->nuclear, cores, 1);
    const double share = unit_count(self) / cores;
    const double strand_rounds = ceil(share * strands_of_unit(self->asked, self->nuclear));
    const int pieces = problem_pieces(self->nuclear) - 1;
    const double energy = splits.energies && !self->costs.on_gpu
                              ? ceil(share * pieces) / pieces * energy_seconds(self)
                              : ceil(share) * energy_seconds(self);
    double seconds = 0;
    for (const phase *kind = self->phases; kind < self->phases + PHASES; kind++)
        seconds += kind->count * (kind->measures * energy +
                                  (splits.stretches && !self->costs.on_gpu
                                       ? strand_rounds * stretch_seconds(kind, self->costs.strand)
                                       : ceil(share) * stretch_seconds(kind, self->costs.packet)));
    return packets_of_unit(self) * seconds;
}

static double core_seconds(const forecast *self)
{
    return unit_count(self) * packets_of_unit(self) * run_seconds(self);
}

static double usable_cores(const forecast *self)
{
    double usable = unit_count(self);
    for (int times = 2; times <= problem_pieces(self->nuclear); times *= 2) {
        const double cores = times * unit_count(self);
        if (core_seconds(self) >= LEAST_EFFICIENCY * cores * wall_seconds(self, cores))
            usable = cores;
    }
    return usable;
}

/* One walker's VMC sample, and in GFMC its path. */
static double sample_seconds(const forecast *self)
{
    double seconds = whole_seconds(self, &self->phases[PHASE_VMC]);
    for (int k = PHASE_STEPS; self->passes > 0 && k < PHASES; k++)
        seconds += self->phases[k].count / self->passes * whole_seconds(self, &self->phases[k]);
    return seconds / self->sizes.lanes;
}

bool forecast_make(adlb_context *context, const request *asked, const problem *nuclear,
                   forecast *self)
{
    *self = (forecast){asked, nuclear, .sizes = KERNEL_BEST(sizes_of_packet)(nuclear)};
    self->memory = memory_needed(context, asked, nuclear);
    self->costs = find_costs(context, asked, nuclear);
    self->spread = find_spreads(context, asked, nuclear);
    if (!context_ok(context))
        return false;
    plan_phases(self);
    self->energy_seconds = energy_seconds(self);
    self->sample_seconds = sample_seconds(self);
    self->core_seconds = core_seconds(self);
    self->usable_cores = usable_cores(self);
    self->wall_seconds = wall_seconds(self, self->usable_cores);
    return true;
}
