#include "gfmc/reports/heading.h"
#include "gfmc/reports/text_result.h"

#define GIB 1073741824.0

/* For a replay in the simulator. */
static json_t *phases_to_json(adlb_context *context, const forecast *self)
{
    const json_int_t state = (json_int_t)self->sizes.state_bytes / self->sizes.lanes;
    const json_int_t positions = 3 * (json_int_t)sizeof(double) * self->nuclear->species.nucleons;
    json_t *list = json_array();
    for (const phase *kind = self->phases; kind < self->phases + PHASES; kind++)
        if (kind->count > 0)
            append_item(context, list,
                        json_pack("{ss sf sb sf sf sI sI}", "name", kind->name, "generations",
                                  kind->count, "measures", kind->measures, "packet_seconds",
                                  stretch_seconds(kind, self->costs.packet), "strand_seconds",
                                  stretch_seconds(kind, self->costs.strand), "walker_bytes",
                                  positions + kind->states_out * state, "strand_answer_bytes",
                                  positions + kind->states_back * state));
    return list;
}

static json_t *forecast_as_json(adlb_context *context, const forecast *self, double set_up_seconds)
{
    const request *asked = self->asked;
    const packet_costs *costs = &self->costs;
    const double cores = self->usable_cores;
    const double unsplit = asked->generations ? (asked->generation_steps + asked->release_steps) *
                                                    costs->packet.imaginary_time
                                              : asked->metropolis_steps * costs->packet.metropolis;
    json_t *result = json_pack(
        "{si sf sf sf sf sf sf sI sf sf}", "amplitudes", self->nuclear->space->size, "client_bytes",
        self->memory.client, "server_bytes", self->memory.server, "target_error",
        asked->engine.target_error, "energy_spread", self->spread.energy_mev, "samples",
        self->samples, "core_hours", self->core_seconds / 3600, "usable_cores", (json_int_t)cores,
        "hours_on_usable_cores", self->wall_seconds / 3600, "sample_seconds", self->sample_seconds);
    json_t *details =
        json_pack("{sf sf sf sf si si sf sf sI sI so ss}", "energy_seconds",
                  self->energy_seconds / self->sizes.lanes, "step_seconds",
                  costs->packet.imaginary_time / self->sizes.lanes, "unsplit_seconds", unsplit,
                  "set_up_seconds", set_up_seconds, "packet_walkers", self->sizes.lanes, "pieces",
                  problem_pieces(self->nuclear), "piece_seconds", costs->piece, "triples_seconds",
                  costs->triples_piece, "common_bytes", (json_int_t)self->sizes.packet_bytes,
                  "answer_bytes", (json_int_t)self->sizes.answer_bytes, "phases",
                  phases_to_json(context, self), "device", costs->on_gpu ? "gpu" : "cpu");
    if (json_object_update_new(result, details) != 0)
        context_fail(context, "the result holds a value that JSON cannot carry");
    return result;
}

typedef struct {
    const forecast *expected;
    int clients;
} subject;

static void print_forecast(const void *printed, FILE *stream)
{
    const forecast *self = ((const subject *)printed)->expected;
    const int clients = ((const subject *)printed)->clients;
    const request *asked = self->asked;
    const char *worker = self->costs.on_gpu ? "GPU" : "core";
    const double cores = self->usable_cores;
    fprintf(stream, "%d amplitudes, %zu walkers, %d client%s\n", self->nuclear->space->size,
            asked->layout.walkers, clients, clients > 1 ? "s" : "");
    fprintf(stream, "memory      %.3g GiB a client, %.3g GiB a server\n", self->memory.client / GIB,
            self->memory.server / GIB);
    fprintf(stream, "one %-8s%.3g s an energy, %.3g s a GFMC step, %.3g s a whole sample\n", worker,
            self->energy_seconds / self->sizes.lanes,
            self->costs.packet.imaginary_time / self->sizes.lanes, self->sample_seconds);
    fprintf(stream, "spread      %.3g MeV a sample%s\n", self->spread.energy_mev,
            self->nuclear->species.nucleons > MOST_SAMPLED_NUCLEONS ? ", scaled from 8Be" : "");
    fprintf(stream, "+-%g MeV    %.0f samples, about %.2g %s-hours\n", asked->engine.target_error,
            self->samples, self->core_seconds / 3600, worker);
    fprintf(stream, "can use     %.0f %ss, for about %.2g hours; more walkers can use more\n",
            cores, worker, self->wall_seconds / 3600);
}

adlb_result *report_forecast(adlb_context *context, const forecast *expected, double set_up_seconds)
{
    return text_result(context, forecast_as_json(context, expected, set_up_seconds), print_forecast,
                       &(subject){expected, context->clients}, false);
}
