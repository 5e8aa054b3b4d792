/* The rows of the catalogues, for help texts. */
#include "gfmc/forces/catalogue.h"
#include "gfmc/observables/observable.h"

#include <adlb/gfmc.h>

typedef struct {
    const char *name, *help;
} entry;

static entry potential_at(size_t index)
{
    for (size_t k = 0; pair_force_at(k); k++)
        if (index-- == 0)
            return (entry){pair_force_at(k)->name, pair_force_at(k)->help};
    if (index-- == 0)
        return (entry){OWN_TRIPLE_NAME, OWN_TRIPLE_HELP};
    const triple_force *triple = triple_force_at(index);
    return triple ? (entry){triple->name, triple->help} : (entry){0};
}

static entry observable_at(size_t index)
{
    for (const observable *const *row = KERNEL_BEST(observables)(); *row; row++)
        if (index-- == 0)
            return (entry){(*row)->name, (*row)->help};
    return (entry){0};
}

const char *adlb_gfmc_name_at(adlb_gfmc_list list, size_t index, const char **help)
{
    entry found = {0};
    if (list == ADLB_GFMC_NUCLEI && index < NUCLEUS_COUNT)
        found = (entry){nuclei[index].name, ""};
    else if (list == ADLB_GFMC_POTENTIALS)
        found = potential_at(index);
    else if (list == ADLB_GFMC_OBSERVABLES)
        found = observable_at(index);
    if (help)
        *help = found.help;
    return found.name;
}
