#include "gfmc/trial/parameters.h"

#include "gfmc/forces/deuteron.h"
#include "gfmc/trial/schematic_mixture.h"

#include <string.h>
#include <strings.h>

enum { LEAST_FOLDED_NUCLEONS = 7 };

const parameter_description parameter_descriptions[PARAMETER_COUNT] = {
    {"separation_00_mev", 16, 0.05, 100, 2, VARY_ALWAYS},
    {"well_radius_00_fm", 1, 0.2, 5, 0.2, VARY_ALWAYS},
    {"well_edge_00_fm", 0.4, 0.1, 1.5, 0.08, VARY_NEVER},
    {"tail_onset_00_fm", 1, 0.3, 6, 0.3, VARY_NEVER},
    {"scale_00", 1, 0, 4, 0.15, VARY_ALWAYS},
    {"separation_01_mev", 16, 0.05, 100, 2, VARY_ALWAYS},
    {"well_radius_01_fm", 1, 0.2, 5, 0.2, VARY_ALWAYS},
    {"well_edge_01_fm", 0.4, 0.1, 1.5, 0.08, VARY_ALWAYS},
    {"tail_onset_01_fm", 1, 0.3, 6, 0.3, VARY_ALWAYS},
    {"scale_01", 1, 0.1, 4, 0.1, VARY_ALWAYS},
    {"separation_10_mev", 16, 0.05, 100, 2, VARY_ALWAYS},
    {"well_radius_10_fm", 1, 0.2, 5, 0.2, VARY_ALWAYS},
    {"well_edge_10_fm", 0.4, 0.1, 1.5, 0.08, VARY_ALWAYS},
    {"tail_onset_10_fm", 1, 0.3, 6, 0.3, VARY_ALWAYS},
    {"scale_10", 1, 0.1, 4, 0.1, VARY_NEVER},
    {"separation_11_mev", 16, 0.05, 100, 2, VARY_ALWAYS},
    {"well_radius_11_fm", 1, 0.2, 5, 0.2, VARY_ALWAYS},
    {"well_edge_11_fm", 0.4, 0.1, 1.5, 0.08, VARY_NEVER},
    {"tail_onset_11_fm", 1, 0.3, 6, 0.3, VARY_ALWAYS},
    {"scale_11", 1, 0, 4, 0.15, VARY_ALWAYS},
    {"tensor_scale_10", 1, 0, 3, 0.1, VARY_WITH_TENSOR},
    {"tensor_screening_10_mev", 0, -50, 50, 1, VARY_WITH_TENSOR},
    {"tensor_radius_10_fm", 2, 0.3, 6, 0.3, VARY_WITH_TENSOR},
    {"tensor_scale_11", 1, -3, 5, 0.3, VARY_WITH_TENSOR},
    {"tensor_screening_11_mev", 0, -50, 50, 1, VARY_WITH_TENSOR},
    {"tensor_radius_11_fm", 2, 0.3, 6, 0.3, VARY_NEVER},
    {"quench_decay_per_fm", 0.1, 0, 3, 0.05, VARY_ALWAYS},
    {"quench_constant", 0, -5, 5, 0.15, VARY_ALWAYS},
    {"quench_linear", 0, -10, 10, 0.5, VARY_ALWAYS},
    {"quench_quadratic", 0, -20, 20, 1, VARY_ALWAYS},
    {"quench_contact", 0, -2, 2, 0.1, VARY_ALWAYS},
    {"quench_contact_radius_fm", 1, 0.3, 4, 0.15, VARY_ALWAYS},
    {"triangle_decay_per_fm", 1, 0.3, 4, 0.15, VARY_ALWAYS},
    {"triangle_constant", 0, -0.9, 5, 0.1, VARY_ALWAYS},
    {"triangle_shape_per_fm6", 0, -1, 1, 0.02, VARY_ALWAYS},
    {"two_pion_strength_per_mev", -0.0004, -0.01, 0.01, 0.0002, VARY_WITH_URBANA},
    {"two_pion_scale", 0.72, 0.3, 1.5, 0.05, VARY_WITH_URBANA},
    {"repulsion_strength_per_mev", -0.0004, -0.01, 0.01, 0.0003, VARY_WITH_URBANA},
    {"repulsion_scale", 0.72, 0.3, 1.5, 0.08, VARY_WITH_URBANA},
    {"propagator_repulsion_mev", 0, -0.01, 0.01, 0, VARY_NEVER},
    {"operator_range_fm", 5, 1, 30, 0.4, VARY_IN_P_SHELL},
    {"orbital_separation_mev", 0.6, 0.02, 30, 0.2, VARY_NEVER},
    {"orbital_radius_fm", 4, 0.5, 8, 0.2, VARY_IN_P_SHELL},
    {"orbital_edge_fm", 1.5, 0.2, 3, 0.15, VARY_IN_P_SHELL},
    {"sp_range_fm", 1.5, 0.5, 10, 0.2, VARY_IN_P_SHELL},
    {"sp_power", 0.15, -2, 2, 0.05, VARY_IN_P_SHELL},
    {"sp_share", 1, 0, 1, 0.05, VARY_NEVER},
    {"pp_range_fm", 2, 0.5, 10, 0.2, VARY_IN_P_SHELL},
    {"pp_power", 0, -2, 2, 0.05, VARY_IN_P_SHELL},
    {"pp_share", 0, -1, 1, 0.1, VARY_IN_P_SHELL},
    {"mix_1", 1, -1, 1, 0.2, VARY_NEVER},
    {"mix_2", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_3", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_4", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_5", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_6", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_7", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_8", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_9", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_10", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_11", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_12", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_13", 0, -1, 1, 0.2, VARY_NEVER},
    {"mix_14", 0, -1, 1, 0.2, VARY_NEVER},
};

int parameter_index(const char *name)
{
    for (int k = 0; k < PARAMETER_COUNT; k++)
        if (strcasecmp(name, parameter_descriptions[k].name) == 0)
            return k;
    return -1;
}

bool has_urbana_correlation(const nucleus *species, const force *hamiltonian)
{
    return hamiltonian->triple && species->nucleons > 2 &&
           !(species->has_unfolded_triples && species->nucleons > LEAST_FOLDED_NUCLEONS);
}

bool has_folded_correlation(const nucleus *species, const force *hamiltonian)
{
    return hamiltonian->triple && species->nucleons >= LEAST_FOLDED_NUCLEONS &&
           !species->has_unfolded_triples;
}

bool parameter_is_varied(int parameter, const nucleus *species, const force *hamiltonian)
{
    const parameter_use use = parameter_descriptions[parameter].use;
    return use == VARY_ALWAYS || (use == VARY_WITH_TENSOR && force_has_tensor(hamiltonian)) ||
           (use == VARY_WITH_URBANA && has_urbana_correlation(species, hamiltonian)) ||
           (use == VARY_IN_P_SHELL && nucleus_p_nucleons(species) > 0);
}

trial_parameters parameters_untuned(adlb_context *context, const nucleus *species,
                                    const force *hamiltonian)
{
    trial_parameters result;
    for (int k = 0; k < PARAMETER_COUNT; k++)
        result.value[k] = parameter_descriptions[k].start;

    deuteron exact;
    double separation_mev = species->nucleons == 3 ? 6 : result.value[SEPARATION];
    if (species->nucleons == 2 && deuteron_solve(context, hamiltonian, &exact))
        separation_mev = -exact.energy_mev;
    for (int first = PARAMETER_00; first <= PARAMETER_11; first += CHANNEL_PARAMETERS)
        result.value[first + SEPARATION] = separation_mev;

    double mixtures[MOST_COMPONENTS][MOST_COMPONENTS];
    if (nucleus_p_nucleons(species) > 0 && schematic_mixtures(context, species, mixtures) > 0)
        memcpy(&result.value[PARAMETER_MIX], mixtures[0], sizeof mixtures[0]);
    return result;
}
