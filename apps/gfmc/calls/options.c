#include "gfmc/calls/options.h"

#include "base/call.h"
#include "gfmc/calls/force_choice.h"
#include "gfmc/methods/request.h"
#include "montecarlo/option_rows.h"

#include <adlb/pool.h>
#include <string.h>

static const char *const switches[] = {"auto", "on", "off", NULL};
static const char *const bases[] = {"isospin", "charge", NULL};
static const char *const methods[] = {[ADLB_GFMC_VMC] = "vmc", [ADLB_GFMC_GFMC] = "gfmc", NULL};

static bool set_memory(adlb_context *context, const option_row *row, const char *flag,
                       const char *text, void *field)
{
    (void)row;
    adlb_settings sizes = {0};
    const char *wanted = adlb_settings_set(&sizes, "server-memory", text);
    *(size_t *)field = sizes.server_memory;
    return !wanted || context_fail(context, "%s needs %s, not \"%.40s\"", flag, wanted, text);
}

#define AT(field) .offset = offsetof(adlb_gfmc_options, field)

// clang-format off
static const option_row table[] = {
    {{"potential", "NAME", "One of the potentials below"}, OPTION_TEXT, AT(potential)},
    {{"table", "FILE", "Your own factors for its operators, as potential prints them"},
     OPTION_TEXT, AT(table)},
    {{"no-coulomb", NULL, "Leave out every electromagnetic term"}, OPTION_SWITCH, AT(no_coulomb)},
    {{"three-body", "NAME=X,...", "Other strengths for the three-nucleon force"},
     OPTION_TEXT, AT(three_body)},
    {{"nucleus", "NAME", "One of the nuclei below"}, OPTION_TEXT, AT(nucleus)},
    {{"spin", "J", "The lowest p-shell state with this spin, such as 3 or 1/2"},
     OPTION_TEXT, AT(spin)},
    {{"isospin", "T", "The lowest p-shell state with this isospin"}, OPTION_TEXT, AT(isospin)},
    {{"states", "N", "The N lowest states with this spin and isospin (default 1)"},
     OPTION_INTEGER, AT(states), 1, MOST_STATES},
    {{"tuning", "auto|on|off", "Optimise the trial function first (auto: if it would be borrowed)"},
     OPTION_CHOICE, AT(tuning), .choices = switches},
    {{"parameters", "FILE", "Trial parameters, as optimise writes them, or a tuned result"},
     OPTION_TEXT, AT(parameters)},
    {{"untuned", NULL, "Start from a rough guess, not the built-in parameters"},
     OPTION_SWITCH, AT(untuned)},
    {{"basis", "isospin|charge", "States of one total isospin (default), or all"},
     OPTION_CHOICE, AT(basis), .choices = bases},
    {{"warm-up", "N", "Generations of VMC before measuring (default 24; p shell 10)"},
     OPTION_INTEGER, AT(warm_up), 1, 100000},
    {{"memory", "SIZE", "Refuse a run that needs more than this on a rank"},
     OPTION_OTHER, AT(memory), .set = set_memory},
    {{"split", "auto|on|off", "Share each sample's steps and energy among ranks"},
     OPTION_CHOICE, AT(split), .choices = switches},
    {{"momenta", NULL, "Also measure the nucleons' momentum distributions"},
     OPTION_SWITCH, AT(momenta)},
    {{"estimate", NULL, "Only predict the memory, the core-hours and the usable cores"},
     OPTION_SWITCH, AT(estimate)},
    {{"tau", "TIME", "Propagate this far, in 1/MeV"}, OPTION_REAL, AT(tau), 1e-6, 10},
    {{"average-from", "TIME", "Average after this time (default: 0.4 tau)"},
     OPTION_REAL, AT(average_from), 0, 10},
    {{"constraint", "auto|on|off", "Constrain the path (auto: where signs would be lost)"},
     OPTION_CHOICE, AT(constraint), .choices = switches},
    {{"release", "N", "Unconstrained steps before a measurement (default: 0.01 / MeV)"},
     OPTION_INTEGER, AT(release), 0, 100000},
    {{"to-nucleus", "NAME", "The nucleus after a beta decay (default: the same one)"},
     OPTION_TEXT, AT(to_nucleus)},
    {{"to-spin", "J", "The final state's spin (default: the ground state's)"},
     OPTION_TEXT, AT(to_spin)},
    {{"to-isospin", "T", "Its isospin (default: the ground state's)"}, OPTION_TEXT, AT(to_isospin)},
    {{"to-parameters", "FILE", "Its trial parameters"}, OPTION_TEXT, AT(to_parameters)},
    {{"method", "vmc|gfmc", "How both states are calculated (default gfmc)"},
     OPTION_CHOICE, AT(method), .choices = methods},
    {{"gamma-energy", "MEV", "Give the widths for a photon of this energy"},
     OPTION_REAL, AT(gamma_energy), 1e-6, 1000},
    {{"iterations", "N", "Steps of the optimiser (default 120; in tuning, 24 to 120)"},
     OPTION_INTEGER, AT(iterations), 2, 100000},
    {{"radius", "FM", "Keep the rms radius within this (default: near the real one)"},
     OPTION_REAL, AT(radius), 1, 20},
    {{"electromagnetic", NULL, "List AV18's electromagnetic terms"},
     OPTION_SWITCH, AT(electromagnetic)},
    MC_OPTION_ROWS(adlb_gfmc_options, montecarlo),
    {.kind = 0},
};
// clang-format on

enum {
    GFMC = 1 << ADLB_GFMC_GFMC,
    OPTIMISE = 1 << ADLB_GFMC_OPTIMISE,
    POTENTIAL = 1 << ADLB_GFMC_POTENTIAL,
    TRANSITION = 1 << ADLB_GFMC_TRANSITION,
    MEASURING = 1 << ADLB_GFMC_VMC | GFMC,
    SAMPLING = MEASURING | OPTIMISE | TRANSITION,
    ALL = (1 << ADLB_GFMC_CALLS) - 1
};

/* Any other option is for the SAMPLING calls. */
static const struct {
    int calls;
    const char *names[9];
} takers[] = {
    {ALL, {"potential", "table", "seed", "force"}},
    {ALL & ~POTENTIAL, {"no-coulomb", "three-body"}},
    {MEASURING | TRANSITION, {"split", "steps", "target-error", "tuning"}},
    {MEASURING, {"estimate", "plot", "states", "momenta"}},
    {GFMC | TRANSITION, {"tau", "average-from", "constraint", "release", "time-step"}},
    {TRANSITION,
     {"to-nucleus", "to-spin", "to-isospin", "to-parameters", "method", "gamma-energy"}},
    {OPTIMISE | MEASURING | TRANSITION, {"iterations"}},
    {OPTIMISE, {"radius"}},
    {POTENTIAL, {"electromagnetic"}},
};

bool adlb_gfmc_takes(adlb_gfmc_call call, const char *option_name)
{
    if ((unsigned)call >= ADLB_GFMC_CALLS || !option_name || !options_find(table, option_name))
        return false;
    for (size_t k = 0; k < sizeof takers / sizeof *takers; k++)
        for (const char *const *name = takers[k].names; *name; name++)
            if (strcmp(*name, option_name) == 0)
                return takers[k].calls >> call & 1;
    return SAMPLING >> call & 1;
}

adlb_gfmc_options adlb_gfmc_defaults(void)
{
    return (adlb_gfmc_options){.montecarlo = MC_DEFAULT_OPTIONS,
                               .average_from = -1,
                               .release = -1,
                               .method = ADLB_GFMC_GFMC};
}

const adlb_option *adlb_gfmc_option_at(size_t index)
{
    return options_at(table, index);
}

adlb_status adlb_gfmc_options_set(adlb_context *context, adlb_gfmc_options *options,
                                  const char *name, const char *text)
{
    if (call_begin(context))
        options_set(context, table, options, name, text);
    return call_end(context);
}

static bool is_set(const option_row *row, const void *options, const void *defaults)
{
    static const size_t bytes_of[] = {
        [OPTION_SWITCH] = sizeof(bool), [OPTION_INTEGER] = sizeof(long),
        [OPTION_REAL] = sizeof(double), [OPTION_DURATION] = sizeof(double),
        [OPTION_TEXT] = sizeof(char *), [OPTION_CHOICE] = sizeof(int),
        [OPTION_OTHER] = sizeof(size_t)};
    return memcmp((const char *)options + row->offset, (const char *)defaults + row->offset,
                  bytes_of[row->kind]) != 0;
}

bool options_suit_call(adlb_context *context, const adlb_gfmc_options *options, adlb_gfmc_call call,
                       force *hamiltonian)
{
    const adlb_gfmc_options defaults = adlb_gfmc_defaults();
    if (!options)
        return context_fail(context, "the options are NULL");
    for (const option_row *row = table; row->named.name; row++)
        if (is_set(row, options, &defaults) && !adlb_gfmc_takes(call, row->named.name))
            return context_fail(context, "--%s does not apply to the %s command", row->named.name,
                                adlb_gfmc_call_name(call));
    return force_choose(context, options, hamiltonian) &&
           options_check(context, table, options, &defaults);
}
