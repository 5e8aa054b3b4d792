#include "gfmc/calls/force_choice.h"

#include "base/context.h"
#include "gfmc/forces/catalogue.h"

bool force_choose(adlb_context *context, const adlb_gfmc_options *options, force *result)
{
    const char *name = options->potential;
    char list[FORCE_LIST_BYTES];
    if (!name || !force_from_name(name, result))
        return context_fail(context, "%s%.60s%s; the potentials are %s",
                            name ? "there is no potential \"" : "--potential is needed",
                            name ? name : "", name ? "\"" : "", force_list(list));
    result->electromagnetic = !options->no_coulomb;
    return true;
}
