/* The public calls: what they refuse, and that no failure or cancellation leaks or hangs. */
#include "support/context.h"
#include "support/unit_test.h"

#include <adlb/gfmc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef adlb_status sampler(adlb_context *, const adlb_gfmc_options *, adlb_result **);

typedef struct {
    sampler *call;
    adlb_gfmc_options options;
} job;

static job tiny(sampler *call, const char *nucleus)
{
    job self = {call, adlb_gfmc_defaults()};
    self.options.nucleus = nucleus;
    self.options.potential = "volkov";
    self.options.warm_up = 1;
    self.options.montecarlo.walkers = self.options.montecarlo.unit_walkers = 2;
    if (call == adlb_gfmc_optimise)
        self.options.iterations = 2;
    else
        self.options.montecarlo.steps = 1;
    if (call == adlb_gfmc_gfmc || call == adlb_gfmc_transition)
        self.options.tau = 0.001;
    return self;
}

static bool perform(adlb_context *context, void *argument)
{
    const job *self = argument;
    adlb_result *result = NULL;
    const adlb_status status = self->call(context, &self->options, &result);
    CU_ASSERT(status != ADLB_OK || result);
    adlb_result_free(result);
    return status == ADLB_OK;
}

static double energy_of(adlb_context *context, job self)
{
    adlb_result *result = NULL;
    self.call(context, &self.options, &result);
    const double energy = adlb_result_number(result, "energy");
    adlb_result_free(result);
    return energy;
}

static void no_call_leaks_when_memory_is_short(void)
{
    job path = tiny(adlb_gfmc_gfmc, "3H");
    job pair = {adlb_gfmc_deuteron, adlb_gfmc_defaults()};
    pair.options.potential = "volkov";
    path.options.constraint = ADLB_GFMC_ON;
    path.options.release = 2;
    CU_ASSERT(fail_each_allocation(perform, &pair) > 5);
    CU_ASSERT(fail_each_allocation(perform, &path) > 50);
}

/* These take too long, or allocate too often, to be refused at every turn. The estimate's count of
 * allocations also depends on the clock. */
static void fail_some_allocations(job self, long first, long last, long stride)
{
    for (long turn = first; turn <= last; turn += stride) {
        adlb_context *context = adlb_context_open(&(adlb_context_options){.threads = 1});
        context->allocations_until_failure = turn;
        const bool succeeded = perform(context, &self);
        CU_ASSERT_EQUAL(succeeded, context->allocations_until_failure > 0);
        CU_ASSERT_EQUAL(context->status, succeeded ? ADLB_OK : ADLB_OUT_OF_MEMORY);
        adlb_context_close(context);
        if (succeeded)
            return;
    }
}

static void nor_do_the_longer_ones(void)
{
    const char *asked = getenv("ALLOCATION_STRIDE");
    const long stride = asked ? strtol(asked, NULL, 10) : 47;
    job strands = tiny(adlb_gfmc_gfmc, "6Li"), estimate = tiny(adlb_gfmc_gfmc, "2H");
    strands.options.split = ADLB_GFMC_ON;
    estimate.options.estimate = true;
    estimate.options.montecarlo.steps = 0;
    fail_some_allocations(tiny(adlb_gfmc_optimise, "3H"), 1, 1000, stride);
    fail_some_allocations(tiny(adlb_gfmc_transition, "3H"), 1, 1000, stride);
    fail_some_allocations(strands, 1, 1000, stride);
    fail_some_allocations(estimate, 1, 1000, stride);
}

static adlb_wish cancel_in_turn(void *polls_left)
{
    return --*(int *)polls_left > 0 ? ADLB_GO_ON : ADLB_CANCEL;
}

/* Each would take hours, and the second polls come in the middle of a unit. */
static void a_cancelled_call_gives_nothing_and_the_next_works(void)
{
    job jobs[] = {tiny(adlb_gfmc_vmc, "3H"), tiny(adlb_gfmc_gfmc, "6Li"),
                  tiny(adlb_gfmc_gfmc, "6Li"), tiny(adlb_gfmc_optimise, "3H")};
    jobs[0].options.montecarlo.steps = 1L << 40;
    jobs[1].options.release = jobs[2].options.release = 100000;
    jobs[1].options.montecarlo.steps = jobs[2].options.montecarlo.steps = 1000;
    jobs[2].options.split = ADLB_GFMC_ON;
    jobs[3].options.iterations = 100000;
    const double usual = energy_of(test_context(), tiny(adlb_gfmc_vmc, "3H"));
    for (size_t k = 0; k < sizeof jobs / sizeof *jobs; k++) {
        int polls_left = 4;
        adlb_context *context = adlb_context_open(
            &(adlb_context_options){.threads = 2, .user = &polls_left, .poll = cancel_in_turn});
        adlb_result *result = NULL;
        CU_ASSERT_EQUAL(jobs[k].call(context, &jobs[k].options, &result), ADLB_CANCELLED);
        CU_ASSERT_PTR_NULL(result);
        polls_left = 1 << 30;
        CU_ASSERT_EQUAL(energy_of(context, tiny(adlb_gfmc_vmc, "3H")), usual);
        adlb_context_close(context);
    }
}

static void assert_refused(job self, const char *cause)
{
    adlb_context *context = test_context();
    CU_ASSERT_FALSE(perform(context, &self));
    CU_ASSERT_PTR_NOT_NULL(strstr(adlb_context_message(context), cause));
}

static void bad_options_are_refused(void)
{
    job self = tiny(adlb_gfmc_vmc, "3H");
    self.options.warm_up = -3;
    assert_refused(self, "--warm-up must be a whole number from 1 to 100000, not '-3'");
    self = tiny(adlb_gfmc_vmc, "3H");
    self.options.release = 0;
    assert_refused(self, "--release does not apply to the vmc command");
    self = tiny(adlb_gfmc_gfmc, "6Li");
    self.options.spin = "4";
    assert_refused(self, "no state with this spin");
    assert_refused(tiny(adlb_gfmc_vmc, NULL), "--nucleus is needed");
    CU_ASSERT_EQUAL(adlb_gfmc_vmc(test_context(), NULL, NULL), ADLB_FAILED);
    CU_ASSERT_EQUAL(adlb_gfmc_vmc(NULL, &self.options, NULL), ADLB_FAILED);
    CU_ASSERT_EQUAL(adlb_gfmc_estimate(test_context(), &self.options, ADLB_GFMC_OPTIMISE, NULL),
                    ADLB_FAILED);
}

static void bad_files_are_refused(void)
{
    static const char *const cases[][2] = {{"scale 2\n", ":1: there is no parameter"},
                                           {"\nscale_01\n", ":2: expected a name and one value"},
                                           {"scale_01 x\n", ":1: "},
                                           {"# nothing\n", "holds no parameters"}};
    char path[] = "/tmp/adlb-gfmc-test-XXXXXX";
    close(mkstemp(path));
    job reads = tiny(adlb_gfmc_vmc, "3H"), resumes = reads, writes = reads;
    reads.options.parameters = resumes.options.montecarlo.resume =
        writes.options.montecarlo.output = path;
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        FILE *file = fopen(path, "w");
        fputs(cases[k][0], file);
        fclose(file);
        assert_refused(reads, cases[k][1]);
    }
    assert_refused(resumes, path);
    assert_refused(writes, "exists");
    unlink(path);
    assert_refused(reads, path);
}

static void the_potential_fills_the_callers_array_and_no_more(void)
{
    adlb_gfmc_options options = adlb_gfmc_defaults();
    double values[2 * ADLB_GFMC_OPERATORS + 1] = {[2 * ADLB_GFMC_OPERATORS] = 7};
    options.potential = "volkov";
    CU_ASSERT_EQUAL(adlb_gfmc_potential(test_context(), &options, (double[]){1, 0}, 2, values),
                    ADLB_OK);
    ASSERT_NEAR(values[ADLB_GFMC_OPERATORS], 144.86 - 83.34, 1e-12);
    CU_ASSERT_EQUAL(values[2 * ADLB_GFMC_OPERATORS], 7);
    CU_ASSERT_EQUAL(adlb_gfmc_potential(test_context(), &options, (double[]){NAN}, 1, values),
                    ADLB_FAILED);
}

static void calls_run_at_once_within_the_callers_parallel_region(void)
{
    job shared = tiny(adlb_gfmc_vmc, "6Li");
    shared.options.split = ADLB_GFMC_ON;
    double energies[2];
#pragma omp parallel for num_threads(2)
    for (int k = 0; k < 2; k++) {
        adlb_context *context = adlb_context_open(&(adlb_context_options){.threads = 1});
        energies[k] = energy_of(context, shared);
        adlb_context_close(context);
    }
    const double alone = energy_of(test_context(), tiny(adlb_gfmc_vmc, "6Li"));
    CU_ASSERT(energies[0] == alone && energies[1] == alone);
}

int main(void)
{
    return RUN_TESTS(TEST(no_call_leaks_when_memory_is_short), TEST(nor_do_the_longer_ones),
                     TEST(a_cancelled_call_gives_nothing_and_the_next_works),
                     TEST(bad_options_are_refused), TEST(bad_files_are_refused),
                     TEST(the_potential_fills_the_callers_array_and_no_more),
                     TEST(calls_run_at_once_within_the_callers_parallel_region));
}
