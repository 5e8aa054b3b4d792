/* The calls that sample: vmc, gfmc, optimise, and the estimate of the first two. */
#include "base/call.h"
#include "base/memory.h"
#include "gfmc/calls/planning.h"
#include "gfmc/calls/preparation_plan.h"
#include "gfmc/methods/preparation.h"
#include "gfmc/reports/states_report.h"
#include "gfmc/walk/split.h"

typedef struct {
    mc_call call;
    request asked;
    problem *nuclear;
    walk walkers;
    char *inputs;
    adlb_result *result;
} job;

static bool set_up(job *self)
{
    adlb_context *context = self->call.context;
    const request *asked = &self->asked;
    self->nuclear = problem_create(context, &asked->species, &asked->hamiltonian,
                                   &asked->parameters, asked->good_isospin);
    const int components = self->nuclear ? self->nuclear->shell->components : MOST_STATES;
    if (asked->states > components)
        return context_fail(context,
                            "--states can be at most %d: the shell model has no more with this "
                            "spin and isospin",
                            components);
    if (self->nuclear && (asked->action == ADLB_GFMC_GFMC || asked->estimate))
        problem_set_time_step(context, self->nuclear, asked->engine.time_step);
    return self->nuclear && context_ok(context);
}

static void estimate(job *self)
{
    adlb_context *context = self->call.context;
    const double began = clock_seconds();
    if (context->rank != 0 || !set_up(self))
        return;
    const double set_up_seconds = clock_seconds() - began;
    forecast expected;
    if (!forecast_make(context, &self->asked, self->nuclear, &expected))
        return;
    forecast_preparation(&expected);
    self->result = report_forecast(context, &expected, set_up_seconds);
}

/* True on the clients. */
static bool open_session(job *self)
{
    static const int served[] = {TYPE_PIECE, TYPE_STRAND, -1};
    adlb_context *context = self->call.context;
    request *asked = &self->asked;
    if (!set_up(self) || !check_memory(&self->call, asked, self->nuclear) ||
        !mc_call_check_files(&self->call, &asked->engine))
        return false;
    report_borrowing(context, asked);
    note_idle_cores(&self->call, asked, self->nuclear);
    walk *walkers = &self->walkers;
    *walkers = walk_create(context, self->nuclear);
    self->inputs = request_inputs(context, asked);
    const mc_settings settings = {.inputs = self->inputs,
                                  .own_types = END_OF_TYPES - TYPE_PIECE,
                                  .served_types = served,
                                  .serve = split_serve,
                                  .serve_context = walkers};
    if (!mc_call_open(&self->call, &asked->engine, settings))
        return false;
    direct_walkers(&self->call, asked, walkers);
    return true;
}

static void write_files(adlb_context *context, const adlb_result *result,
                        const adlb_montecarlo_options *engine)
{
    if (engine->output)
        adlb_result_save(context, result, engine->output, engine->force);
    if (engine->plot)
        adlb_result_plot(context, result, engine->plot, engine->force);
}

/* Saves a finished run, so that it can go on to a further goal. */
static run_record end_run(job *self, mc_status status)
{
    if (status == MC_OK)
        mc_session_save(self->call.session);
    const char *devices = mc_session_devices(self->call.session);
    return (run_record){self->nuclear->space->size, devices, self->walkers.splits_energies,
                        status == MC_OK, clock_seconds() - self->call.began_seconds};
}

static bool reports(const job *self, mc_status status)
{
    return self->call.context->rank == 0 && status != MC_FAILED && context_ok(self->call.context);
}

static mc_status optimise(job *self)
{
    optimum best;
    const mc_status status = optimise_trial(&self->walkers, &self->asked, self->nuclear, &best);
    const run_record record = end_run(self, status);
    if (reports(self, status))
        self->result =
            report_optimum(self->call.context, &self->asked, self->nuclear, record, &best);
    return status;
}

/* The lowest state has no scope, and so the random numbers of a run that has no other. */
static mc_status calculate_state(job *self, const request *state, outcome *found)
{
    static const char *const scopes[MOST_STATES] = {"",         "state 2 ", "state 3 ", "state 4 ",
                                                    "state 5 ", "state 6 ", "state 7 ", "state 8 "};
    mc_session_scope(self->call.session, scopes[state->state]);
    if (state->states > 1 &&
        !take_parameters(self->call.context, self->nuclear, &state->parameters))
        return MC_FAILED;
    return calculate_nucleus(&self->walkers, state, found);
}

static mc_status calculate(job *self)
{
    adlb_context *context = self->call.context;
    request states[MOST_STATES];
    outcome found[MOST_STATES] = {0};
    int begun = 0;
    mc_status status = prepare_states(&self->walkers, &self->asked, self->nuclear, states);
    if (status == MC_STOPPED)
        outcome_begin(context, states, &found[begun++]);
    for (; status == MC_OK && begun < self->asked.states; begun++)
        status = calculate_state(self, &states[begun], &found[begun]);
    const run_record record = end_run(self, status);
    if (reports(self, status))
        self->result = report_states(context, states, self->nuclear, record, found, begun);
    for (int k = 0; k < begun; k++)
        outcome_destroy(&found[k]);
    return status;
}

static mc_status run(job *self)
{
    const mc_status status =
        self->asked.action == ADLB_GFMC_OPTIMISE ? optimise(self) : calculate(self);
    if (self->result && status == MC_OK)
        write_files(self->call.context, self->result, &self->asked.engine);
    return status;
}

static adlb_status sample(adlb_context *context, const adlb_gfmc_options *options,
                          adlb_gfmc_call action, adlb_result **result)
{
    if (result)
        *result = NULL;
    if (!context)
        return ADLB_FAILED;
    job self = {0};
    mc_status status = MC_FAILED;
    if (mc_call_begin(&self.call, context, "adlb-gfmc") &&
        plan_request(&self.call, options, action, "", &self.asked) &&
        plan_preparation(&self.call, options, &self.asked)) {
        if (self.asked.estimate)
            estimate(&self);
        else if (open_session(&self))
            status = run(&self);
    }
    const adlb_status ended = mc_call_end(&self.call, status);
    walk_destroy(&self.walkers);
    problem_destroy(self.nuclear);
    force_release(&self.asked.hamiltonian);
    free(self.inputs);
    if (result)
        *result = self.result;
    else
        adlb_result_free(self.result);
    return ended;
}

adlb_status adlb_gfmc_vmc(adlb_context *context, const adlb_gfmc_options *options,
                          adlb_result **result)
{
    return sample(context, options, ADLB_GFMC_VMC, result);
}

adlb_status adlb_gfmc_gfmc(adlb_context *context, const adlb_gfmc_options *options,
                           adlb_result **result)
{
    return sample(context, options, ADLB_GFMC_GFMC, result);
}

adlb_status adlb_gfmc_optimise(adlb_context *context, const adlb_gfmc_options *options,
                               adlb_result **result)
{
    return sample(context, options, ADLB_GFMC_OPTIMISE, result);
}

adlb_status adlb_gfmc_estimate(adlb_context *context, const adlb_gfmc_options *options,
                               adlb_gfmc_call method, adlb_result **result)
{
    if (method == ADLB_GFMC_VMC || method == ADLB_GFMC_GFMC) {
        adlb_gfmc_options estimated = options ? *options : adlb_gfmc_defaults();
        estimated.estimate = true;
        return sample(context, &estimated, method, result);
    }
    if (result)
        *result = NULL;
    if (call_begin(context))
        context_fail(context, "only vmc and gfmc can be estimated");
    return call_end(context);
}
