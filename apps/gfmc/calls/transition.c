/* The call for a transition: each of its two states is calculated in turn, in one session. */
#include "base/memory.h"
#include "gfmc/calls/options.h"
#include "gfmc/calls/planning.h"
#include "gfmc/calls/preparation_plan.h"
#include "gfmc/methods/preparation.h"
#include "gfmc/reports/transition_report.h"
#include "gfmc/walk/partner.h"
#include "gfmc/walk/split.h"

#include <math.h>
#include <string.h>

static const char *const prefixes[ENDS] = {"from_", "to_"};

typedef struct {
    mc_call call;
    transition_record found;
    problem *nuclear[ENDS];
    partner partners[ENDS]; /* of each end's walkers */
    walk walkers[ENDS];
    walk *served; /* those whose turn it is */
    char *inputs;
    adlb_result *result;
} job;

/* The options of a call of vmc or gfmc for that state alone. */
static adlb_gfmc_options options_of(const adlb_gfmc_options *both, int end)
{
    adlb_gfmc_options one = *both;
    if (end == FINAL) {
        one.nucleus = both->to_nucleus ? both->to_nucleus : both->nucleus;
        one.spin = both->to_spin;
        one.isospin = both->to_isospin;
        one.parameters = both->to_parameters;
    }
    one.to_nucleus = one.to_spin = one.to_isospin = one.to_parameters = NULL;
    one.method = adlb_gfmc_defaults().method;
    one.gamma_energy = 0;
    return one;
}

/* What was written for one state names the initial one's flags. The value is false. */
static bool blame(adlb_context *context, int end)
{
    char cause[CONTEXT_MESSAGE_BYTES];
    if (end == INITIAL || context->status != ADLB_FAILED)
        return false;
    memcpy(cause, context->message, sizeof cause);
    const bool is_flag = strncmp(cause, "--spin", 6) == 0 || strncmp(cause, "--isospin", 9) == 0;
    snprintf(context->message, sizeof context->message, "%s%.2000s",
             is_flag ? "--to-" : "in the final state, ", cause + (is_flag ? 2 : 0));
    return false;
}

static bool check_connection(adlb_context *context, const transition_record *found)
{
    const nucleus *from = &found->asked[INITIAL].species, *to = &found->asked[FINAL].species;
    char names[ENDS][STATE_NAME_BYTES];
    bool is_connected = false;
    for (multipole k = 0; k < MULTIPOLES; k++)
        is_connected |= multipole_connects(k, from, to);
    if (!is_connected)
        return context_fail(context, "no E2, M1, Fermi or Gamow-Teller operator connects %s to %s",
                            nucleus_state_name(from, names[INITIAL]),
                            nucleus_state_name(to, names[FINAL]));
    if (found->gamma_energy_mev > 0 && from->protons != to->protons)
        return context_fail(context, "--gamma-energy needs two states of one nucleus");
    return true;
}

static bool plan(job *self, const adlb_gfmc_options *options)
{
    adlb_context *context = self->call.context;
    force checked = {0};
    const bool suits = options_suit_call(context, options, ADLB_GFMC_TRANSITION, &checked);
    force_release(&checked);
    if (!suits)
        return false;
    self->found.gamma_energy_mev = options->gamma_energy;
    for (int end = 0; end < ENDS; end++) {
        const adlb_gfmc_options one = options_of(options, end);
        request *asked = &self->found.asked[end];
        if (!plan_request(&self->call, &one, options->method, prefixes[end], asked) ||
            !plan_preparation(&self->call, &one, asked))
            return blame(context, end);
    }
    return check_connection(context, &self->found);
}

/* The engine looks for the walkers without a prefix. */
static char *list_inputs(adlb_context *context, const request asked[ENDS])
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = memory_open_stream(context, &text, &length);
    if (!stream)
        return NULL;
    fprintf(stream, "method=transition\nwalkers=%zu\n", asked[INITIAL].layout.walkers);
    for (int end = 0; end < ENDS; end++) {
        SCOPED char *lines = request_inputs(context, &asked[end]);
        for (const char *line = lines; line && *line; line += strcspn(line, "\n") + 1)
            fprintf(stream, "%s%.*s\n", prefixes[end], (int)strcspn(line, "\n"), line);
    }
    memory_close_stream(context, stream, &text);
    return text;
}

static void serve(void *task, const adlb_unit *unit)
{
    split_serve(((job *)task)->served, unit);
}

static bool open_session(job *self)
{
    static const int served[] = {TYPE_PIECE, TYPE_STRAND, -1};
    adlb_context *context = self->call.context;
    request *asked = self->found.asked;
    for (int end = 0; end < ENDS; end++) {
        self->nuclear[end] = problem_create(context, &asked[end].species, &asked[end].hamiltonian,
                                            &asked[end].parameters, asked[end].good_isospin);
        if (!self->nuclear[end] ||
            (asked[end].action == ADLB_GFMC_GFMC &&
             !problem_set_time_step(context, self->nuclear[end], asked[end].engine.time_step)) ||
            !check_memory(&self->call, &asked[end], self->nuclear[end]))
            return false;
    }
    if (!mc_call_check_files(&self->call, &asked[INITIAL].engine))
        return false;
    for (int end = 0; end < ENDS; end++) {
        report_borrowing(context, &asked[end]);
        self->walkers[end] = walk_create(context, self->nuclear[end]);
        self->partners[end].place = walk_create(context, self->nuclear[!end]);
        multipole_plan_create(context, &self->partners[end].plan, self->nuclear[end],
                              self->nuclear[!end], end == FINAL);
    }
    self->inputs = list_inputs(context, asked);
    const mc_settings settings = {.inputs = self->inputs,
                                  .own_types = END_OF_TYPES - TYPE_PIECE,
                                  .served_types = served,
                                  .serve = serve,
                                  .serve_context = self};
    return mc_call_open(&self->call, &asked[INITIAL].engine, settings);
}

static mc_status prepare_end(job *self, int end)
{
    request *asked = &self->found.asked[end], tuned[MOST_STATES];
    walk *walkers = self->served = &self->walkers[end];
    direct_walkers(&self->call, asked, walkers);
    const mc_status status = prepare_states(walkers, asked, self->nuclear[end], tuned);
    *asked = tuned[0];
    return status;
}

static mc_status calculate_end(job *self, int end)
{
    const request *asked = &self->found.asked[end];
    walk *walkers = self->served = &self->walkers[end];
    walkers->measure_instead = KERNEL_BEST(measure_partner);
    walkers->subject = &self->partners[end];
    mc_session_scope(self->call.session, asked->prefix);

    outcome found = {0};
    const mc_status status = calculate_nucleus(walkers, asked, &found);
    if (status != MC_FAILED) {
        self->found.energy[end] = found.energy;
        self->found.doubted[end] = doubts_about(asked, &found);
        self->found.means[end] = partner_means_of(&found);
    }
    outcome_destroy(&found);
    return status;
}

static mc_status run(job *self)
{
    adlb_context *context = self->call.context;
    transition_record *found = &self->found;
    mc_status status = MC_OK;
    for (int end = 0; end < ENDS; end++) {
        found->means[end] = partner_means_of(&(outcome){0});
        found->energy[end] = (mc_estimate){NAN, NAN, false};
    }
    for (int end = 0; status == MC_OK && end < ENDS; end++)
        status = prepare_end(self, end);
    for (int end = 0; status == MC_OK && end < ENDS; end++)
        status = calculate_end(self, end);
    if (status == MC_OK)
        mc_session_save(self->call.session);
    found->run = (run_record){.devices = mc_session_devices(self->call.session),
                              .finished = status == MC_OK,
                              .seconds = clock_seconds() - self->call.began_seconds};
    if (context->rank == 0 && status != MC_FAILED && context_ok(context))
        self->result = report_transition(context, found, self->inputs);
    const adlb_montecarlo_options *engine = &found->asked[INITIAL].engine;
    if (self->result && status == MC_OK && engine->output)
        adlb_result_save(context, self->result, engine->output, engine->force);
    return status;
}

adlb_status adlb_gfmc_transition(adlb_context *context, const adlb_gfmc_options *options,
                                 adlb_result **result)
{
    if (result)
        *result = NULL;
    if (!context)
        return ADLB_FAILED;
    job self = {0};
    mc_status status = MC_FAILED;
    if (mc_call_begin(&self.call, context, "adlb-gfmc") && plan(&self, options) &&
        open_session(&self))
        status = run(&self);
    const adlb_status ended = mc_call_end(&self.call, status);
    for (int end = 0; end < ENDS; end++) {
        walk_destroy(&self.walkers[end]);
        walk_destroy(&self.partners[end].place);
        multipole_plan_destroy(&self.partners[end].plan);
        problem_destroy(self.nuclear[end]);
        force_release(&self.found.asked[end].hamiltonian);
    }
    free(self.inputs);
    if (result)
        *result = self.result;
    else
        adlb_result_free(self.result);
    return ended;
}
