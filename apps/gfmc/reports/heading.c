#include "gfmc/reports/heading.h"

#include "base/memory.h"
#include "gfmc/trial/parameter_file.h"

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

void print_heading(const request *asked, int amplitudes, FILE *stream)
{
    char state[STATE_NAME_BYTES];
    fprintf(stream, "%s with %s%s, %d amplitudes\n", nucleus_state_name(&asked->species, state),
            asked->potential_name,
            asked->hamiltonian.electromagnetic ? "" : " and no Coulomb force", amplitudes);
}

void print_parameters(const request *asked, const problem *nuclear, const optimum *best,
                      FILE *stream)
{
    const shell_model *shell = nuclear->shell;
    fprintf(stream, PARAMETERS_TITLE "%d\n# ", PARAMETERS_VERSION);
    print_heading(asked, nuclear->space->size, stream);
    if (isfinite(best->energy_mev))
        fprintf(stream, "# %.2f MeV while optimising\n", best->energy_mev);
    for (int k = 0; shell->p_nucleons > 0 && k < shell->components; k++)
        fprintf(stream, "# mix_%d is %s\n", k + 1, shell->component[k].label);
    parameters_write(&best->parameters, &asked->species, stream);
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
