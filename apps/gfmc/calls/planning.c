#include "gfmc/calls/planning.h"

#include "base/memory.h"
#include "gfmc/calls/options.h"
#include "gfmc/calls/parameter_choice.h"
#include "gfmc/calls/path_plan.h"
#include "gfmc/calls/resumption.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REPLICAS = 32, PACKET_WALKERS = 8 };
enum { WARM_UP_GENERATIONS = 24, P_SHELL_WARM_UP_GENERATIONS = 10, ITERATIONS = 120 };
enum { LEAST_SHARED_NUCLEONS = 10, CORES_A_SHARED_UNIT = 4 };

/* Reads "2", "1.5" or "3/2", unless the text is NULL, and sets twice that. */
static bool read_twice(adlb_context *context, const char *flag, const char *text, int nucleons,
                       int *result)
{
    if (!text)
        return true;
    char *end;
    const double number = strtod(text, &end), twice = strcmp(end, "/2") == 0 ? number : 2 * number;
    if (end == text || (*end && strcmp(end, "/2") != 0) || !(twice >= 0 && twice <= 40) ||
        fmod(twice + nucleons, 2) != 0)
        return context_fail(context, "%s needs %s for this nucleus, not \"%.40s\"", flag,
                            nucleons % 2 ? "1/2, 3/2 and so on" : "0, 1, 2 and so on", text);
    *result = (int)twice;
    return true;
}

static bool choose_nucleus(adlb_context *context, const adlb_gfmc_options *options, request *self)
{
    const char *name = options->nucleus;
    const nucleus *ground = name ? nucleus_from_name(name) : NULL;
    if (!ground)
        return context_fail(context,
                            "%s%.60s%s; the nuclei are 2H, 3H, 3He, and all from 4He to mass 12 "
                            "with 2 to 8 protons and 2 to 8 neutrons",
                            name ? "there is no nucleus \"" : "--nucleus is needed",
                            name ? name : "", name ? "\"" : "");
    nucleus *species = &self->species;
    *species = *ground;
    if (!read_twice(context, "--spin", options->spin, species->nucleons, &species->twice_j) ||
        !read_twice(context, "--isospin", options->isospin, species->nucleons, &species->twice_t))
        return false;
    if (options->radius > 0)
        species->radius_fm = options->radius;
    const int p_nucleons = nucleus_p_nucleons(species);
    if (p_nucleons == 0 &&
        (species->twice_j != ground->twice_j || species->twice_t != ground->twice_t))
        return context_fail(context, "%s has only its ground state here", species->name);
    if (species->twice_t < ground->twice_t || (p_nucleons > 0 && species->twice_t > p_nucleons))
        return context_fail(context, "the p shell has no state with this spin and isospin");
    if (species->nucleons == 2 && self->action == ADLB_GFMC_OPTIMISE)
        return context_fail(
            context, "the deuteron's trial function is exact, so there is nothing to optimise");
    if (species->decays_to)
        context_note(context,
                     "%s is unbound, and decays to %s: the trial function holds it together, and "
                     "GFMC's energy keeps falling slowly",
                     species->name, species->decays_to);
    if (strcmp(species->name, "11Be") == 0 && !options->spin && !options->isospin)
        context_note(
            context,
            "this is 11Be's 1/2- state at 0.32 MeV: its 1/2+ ground state is not in the p shell");
    return true;
}

/* VMC's errors come from the scatter between replicas, so units shrink before replicas become few.
 */
static mc_layout lay_out(const request *self, size_t walkers_asked)
{
    const int nucleons = self->species.nucleons;
    const size_t usual_unit = nucleons < 8 ? 64 : nucleons == 8 ? 16 : PACKET_WALKERS;
    mc_layout layout = {walkers_asked ? walkers_asked : REPLICAS * usual_unit,
                        .unit_walkers = (size_t)self->engine.unit_walkers};
    if (!walkers_asked && self->action == ADLB_GFMC_OPTIMISE)
        layout.walkers /= nucleons <= CORE_PLACES ? 2 : 4;
    if (!layout.unit_walkers) {
        layout.unit_walkers = usual_unit;
        while (layout.unit_walkers > PACKET_WALKERS &&
               layout.unit_walkers * REPLICAS > layout.walkers)
            layout.unit_walkers /= 2;
    }
    const size_t units = (layout.walkers + layout.unit_walkers - 1) / layout.unit_walkers;
    layout.replicas = units < REPLICAS ? units : REPLICAS;
    layout.walkers =
        (units + layout.replicas - 1) / layout.replicas * layout.replicas * layout.unit_walkers;
    return layout;
}

/* From 10B on a unit is shared well among several cores, so fewer walkers fill the machine. */
static bool fit_walkers(mc_call *call, request *self)
{
    const size_t asked =
        self->engine.walkers == ADLB_WALKERS_AUTO ? 0 : (size_t)self->engine.walkers;
    mc_layout usual = {lay_out(self, asked).walkers, lay_out(self, INT_MAX).unit_walkers, REPLICAS};
    if (self->species.nucleons >= LEAST_SHARED_NUCLEONS && self->action != ADLB_GFMC_OPTIMISE &&
        self->split != ADLB_GFMC_OFF && usual.unit_walkers % CORES_A_SHARED_UNIT == 0) {
        usual.unit_walkers /= CORES_A_SHARED_UNIT;
        usual.replicas *= CORES_A_SHARED_UNIT;
    }
    return mc_call_fit_walkers(call, &self->engine, usual, usual.unit_walkers);
}

static bool plan_walkers(mc_call *call, request *self)
{
    static const double usual_error_mev[] = {[2] = 0.002, [3] = 0.02, [4] = 0.05};
    adlb_context *context = call->context;
    const int nucleons = self->species.nucleons;
    if (self->engine.steps == 0 && self->engine.target_error == 0)
        self->engine.target_error =
            nucleons <= CORE_PLACES ? usual_error_mev[nucleons] : 0.05 * nucleons;
    if (self->estimate && self->engine.steps > 0)
        return context_fail(context, "--estimate takes --target-error, not --steps");
    if (!fit_walkers(call, self))
        return false;
    self->layout = lay_out(self, (size_t)self->engine.walkers);
    /* With fewer, the run would stop when their scatter happens to be small. */
    if (self->layout.replicas < REPLICAS && self->engine.target_error > 0 && !self->estimate &&
        self->action != ADLB_GFMC_OPTIMISE)
        return context_fail(
            context,
            "a target error needs %d units of walkers: use --walkers %zu or more, or --steps "
            "alone",
            REPLICAS, REPLICAS * self->layout.unit_walkers);
    if (self->engine.walkers && (size_t)self->engine.walkers != self->layout.walkers)
        context_note(context, "--walkers is rounded up to %zu", self->layout.walkers);
    return true;
}

bool plan_request(mc_call *call, const adlb_gfmc_options *given, adlb_gfmc_call action,
                  const char *prefix, request *self)
{
    adlb_context *context = call->context;
    if (!options_suit_call(context, given, action, &self->hamiltonian))
        return false;
    SCOPED char *resumed = resumed_inputs(call, given, action, prefix);
    if (call->has_failed)
        return false;
    adlb_gfmc_options completed = *given;
    const adlb_gfmc_options *options = &completed;
    resume_options(resumed, &completed);
    const force hamiltonian = self->hamiltonian;
    *self = (request){.action = action,
                      .prefix = prefix,
                      .hamiltonian = hamiltonian,
                      .good_isospin = options->basis == ADLB_GFMC_ISOSPIN,
                      .engine = options->montecarlo,
                      .warm_up_generations = (int)options->warm_up,
                      .iterations = options->iterations ? (int)options->iterations : ITERATIONS,
                      .generations = (int)resumed_number(resumed, "generations", 0),
                      .states = 1,
                      .split = options->split,
                      .momenta = options->momenta,
                      .estimate = options->estimate,
                      .memory_bytes = options->memory};
    force_name(&hamiltonian, self->potential_name);
    if (!choose_nucleus(context, options, self))
        return false;
    self->species.is_seeded_at_m = resumed && request_has_aligned_signs(self) &&
                                   resumed_number(resumed, "aligned_signs", 0) == 0;
    self->species.has_unfolded_triples =
        resumed && resumed_number(resumed, "folded_triples", 0) == 0;
    if (self->engine.time_step == 0)
        self->engine.time_step = usual_time_step_per_mev(self);
    if (self->warm_up_generations == 0)
        self->warm_up_generations = self->species.nucleons > CORE_PLACES
                                        ? P_SHELL_WARM_UP_GENERATIONS
                                        : WARM_UP_GENERATIONS;
    self->metropolis_steps = 8 * self->species.nucleons;
    return choose_parameters(call, options, resumed, self) && plan_walkers(call, self) &&
           (action != ADLB_GFMC_GFMC || plan_projection(context, options, self));
}
