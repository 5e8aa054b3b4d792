/* adlb-gfmc's parameters, tables and options, and the sudoku example's puzzles. */
#include "gfmc/calls/planning.h"
#include "gfmc/forces/catalogue.h"
#include "gfmc/forces/table_force.h"
#include "gfmc/trial/parameter_file.h"
#include "harness.h"
#include "sudoku/puzzle_file.h"

#include <stdlib.h>

static bool read_parameters(adlb_context *context, const char *path)
{
    parameters_read(text_open(context, path), nucleus_from_name("6Li"), &(trial_parameters){0});
    return true;
}

static bool read_table(adlb_context *context, const char *path)
{
    double v_mev[OPERATOR_COUNT];
    pair_force *own = table_force_read(context, pair_force_at(0), path);
    for (int k = 0; own && k < 20; k++)
        force_operators(own, 1e-3 + 0.02 * k * k, v_mev);
    free(own);
    return true;
}

static bool read_options(adlb_context *context, const char *path)
{
    adlb_gfmc_options options = adlb_gfmc_defaults();
    char **words = read_words(path, &(int){0});
    for (const char *name = NULL, *value = NULL; (name = next_option(&words, &value));)
        adlb_gfmc_options_set(context, &options, name, value);
    mc_call call;
    request asked = {0};
    bool planned = mc_call_begin(&call, context, "fuzzer") &&
                   plan_request(&call, &options, ADLB_GFMC_GFMC, "", &asked);
    mc_call_end(&call, MC_OK);
    force_release(&asked.hamiltonian);
    return planned;
}

static bool read_sudoku(adlb_context *context, const char *path)
{
    (void)context;
    free(read_puzzles(path).givens);
    return true;
}

const fuzzed_reader READERS[] = {{"parameters.txt", read_parameters, 0},
                                 {"force.csv", read_table, 0},
                                 {"options", read_options, NAMES_FILES},
                                 {"puzzles.txt", read_sudoku, MAY_EXIT},
                                 {0}};
