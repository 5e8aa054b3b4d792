#include "gfmc/calls/force_choice.h"

#include "base/memory.h"
#include "gfmc/forces/catalogue.h"
#include "gfmc/forces/table_force.h"
#include "io/text_file.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define LARGEST_CONSTANT 100.0

static int constant_named(adlb_context *context, const triple_force *triple, const char *name)
{
    char names[FORCE_NAME_BYTES] = "";
    for (int k = 0; k < MOST_TRIPLE_CONSTANTS && triple->constants[k].name; k++) {
        if (strcasecmp(name, triple->constants[k].name) == 0)
            return k;
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, k ? ", %s" : "%s", triple->constants[k].name);
    }
    context_fail(context, "--three-body: %s has no \"%.40s\", only %s", triple->name, name, names);
    return -1;
}

static bool change_constants(adlb_context *context, const char *text, force *self)
{
    if (!self->triple)
        return context_fail(context,
                            "--three-body needs a potential with +uix or " OWN_TRIPLE_NAME);
    SCOPED char *list = memory_format(context, "%s", text);
    bool is_given[MOST_TRIPLE_CONSTANTS] = {false};
    for (char *rest = list, *item; (item = strsep(&rest, ","));) {
        char *words = NULL;
        const char *name = strtok_r(item, " =", &words), *number = strtok_r(NULL, " =", &words);
        double value = 0;
        if (!name || !number || strtok_r(NULL, " =", &words) || !text_to_real(number, &value) ||
            fabs(value) > LARGEST_CONSTANT)
            return context_fail(context,
                                "--three-body needs NAME=X,... with each X from %g to %g, not "
                                "\"%.60s\"",
                                -LARGEST_CONSTANT, LARGEST_CONSTANT, text);
        const int k = constant_named(context, self->triple, name);
        if (k < 0)
            return false;
        if (is_given[k])
            return context_fail(context, "--three-body gives %s twice", name);
        is_given[k] = true;
        if (value != self->triple->constants[k].value)
            self->changed[k] = (triple_constant){self->triple->constants[k].name, value + 0.0};
    }
    return context_ok(context);
}

bool force_choose(adlb_context *context, const adlb_gfmc_options *options, force *result)
{
    const char *name = options->potential;
    char list[FORCE_LIST_BYTES];
    if (!name || !force_from_name(name, result))
        return context_fail(
            context, "%s%.60s%s; the potentials are %s; --table FILE changes one into your own",
            name ? "there is no potential \"" : "--potential is needed", name ? name : "",
            name ? "\"" : "", force_list(list));
    result->electromagnetic = !options->no_coulomb;
    if (options->three_body && !change_constants(context, options->three_body, result))
        return false;
    if (options->table)
        result->pair = result->owned = table_force_read(context, result->pair, options->table);
    return context_ok(context);
}
