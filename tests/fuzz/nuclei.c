/* adlb-gfmc's parameters and options, and the sudoku example's puzzles. */
#include "gfmc/calls/planning.h"
#include "gfmc/trial/parameter_file.h"
#include "harness.h"
#include "sudoku/puzzle_file.h"

#include <stdlib.h>

static bool read_parameters(adlb_context *context, const char *path)
{
    parameters_read(text_open(context, path), nucleus_from_name("6Li"), &(trial_parameters){0});
    return true;
}

static bool read_options(adlb_context *context, const char *path)
{
    adlb_gfmc_options options = adlb_gfmc_defaults();
    char **words = read_words(path, &(int){0});
    for (const char *name = NULL, *value = NULL; (name = next_option(&words, &value));)
        adlb_gfmc_options_set(context, &options, name, value);
    mc_call call;
    bool planned = mc_call_begin(&call, context, "fuzzer") &&
                   plan_request(&call, &options, ADLB_GFMC_GFMC, &(request){0});
    mc_call_end(&call, MC_OK);
    return planned;
}

static bool read_sudoku(adlb_context *context, const char *path)
{
    (void)context;
    free(read_puzzles(path).givens);
    return true;
}

const fuzzed_reader READERS[] = {{"parameters.txt", read_parameters, 0},
                                 {"options", read_options, NAMES_FILES},
                                 {"puzzles.txt", read_sudoku, MAY_EXIT},
                                 {0}};
