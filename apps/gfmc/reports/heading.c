#include "gfmc/reports/heading.h"

#include "base/memory.h"

#include <math.h>

json_t *heading_as_json(const request *asked, double seconds)
{
    return json_pack("{ss ss sf sf ss sb sI sI sf}", "method", adlb_gfmc_call_name(asked->action),
                     "nucleus", asked->species.name, "spin", asked->species.twice_j / 2.0,
                     "isospin", asked->species.twice_t / 2.0, "potential", asked->potential_name,
                     "coulomb",
                     asked->hamiltonian.electromagnetic && asked->hamiltonian.pair->electromagnetic,
                     "seed", (json_int_t)asked->engine.seed, "walkers",
                     (json_int_t)asked->layout.walkers, "seconds", seconds);
}

json_t *finite_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void set_member(adlb_context *context, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        memory_is_short(context);
}

void append_item(adlb_context *context, json_t *list, json_t *value)
{
    if (json_array_append_new(list, value) != 0)
        memory_is_short(context);
}
