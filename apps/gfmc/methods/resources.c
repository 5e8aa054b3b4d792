#include "gfmc/methods/resources.h"

#include "team/team.h"

#include <math.h>

enum { LEAST_SPLIT_AMPLITUDES = 1000, UNITS_TO_BALANCE = 8 };
enum { CLIENTS_A_SPLIT_ENERGY = 2 };
#define GIB 1073741824.0
#define PROGRAM_BYTES 6e7

/* The work of a packet's strands, with their messages, over the packet's own. */
#define STRAND_COST 1.4

double strands_of_unit(const request *asked, const problem *nuclear)
{
    return fmin((double)asked->layout.unit_walkers, KERNEL_BEST(sizes_of_packet)(nuclear).lanes);
}

splitting splitting_on(const request *asked, const problem *nuclear, double clients, int threads)
{
    const packet_sizes sizes = KERNEL_BEST(sizes_of_packet)(nuclear);
    if (asked->action == ADLB_GFMC_OPTIMISE || asked->split != ADLB_GFMC_AUTO)
        return (splitting){asked->split == ADLB_GFMC_ON,
                           asked->split == ADLB_GFMC_ON && sizes.has_lone_states};
    const double units = (double)asked->layout.walkers / (double)asked->layout.unit_walkers;
    const bool is_large = walk_threads_share(nuclear);
    const bool energies = clients > 1 && nuclear->space->size >= LEAST_SPLIT_AMPLITUDES &&
                          units < UNITS_TO_BALANCE * clients &&
                          (threads == 1 || is_large || units < clients);
    const double strand_rounds = ceil(strands_of_unit(asked, nuclear) * units / clients);
    return (splitting){energies,
                       energies && is_large && sizes.has_lone_states &&
                           STRAND_COST * strand_rounds < sizes.lanes * ceil(units / clients)};
}

memory_bytes memory_needed(const adlb_context *context, const request *asked,
                           const problem *nuclear)
{
    const packet_sizes sizes = KERNEL_BEST(sizes_of_packet)(nuclear);
    const bool splits = splitting_on(asked, nuclear, context->clients, context->threads).energies;
    const double threads = splits || walk_threads_share(nuclear) ? 1 : context->threads;
    const double walker =
        3.0 * sizeof(double) * nuclear->species.nucleons +
        (asked->action == ADLB_GFMC_GFMC ? (double)sizes.state_bytes / sizes.lanes : 0);
    const double family_sums = asked->action == ADLB_GFMC_GFMC
                                   ? MC_FAMILIES * (double)(measured_sum_count() * sizeof(double))
                                   : 0;
    const double units = (double)asked->layout.walkers / (double)asked->layout.unit_walkers;
    const double unit = walker * (double)asked->layout.unit_walkers;
    const double variants =
        (double)sizes.state_bytes * (asked->action == ADLB_GFMC_OPTIMISE || asked->tunes
                                         ? PARAMETER_MIX + nuclear->shell->components
                                     : asked->states > 1 ? nuclear->shell->components + 1
                                                         : 0);
    const double packets = splits ? 2.0 * (double)sizes.packet_bytes : 0;
    const double servers = fmax(1, context->ranks - context->clients);

    /* Units stay on their clients, which need as much again for the copies that branching sends. A
     * thread with a GPU keeps a copy of its unit. Servers hold only what is split. */
    const double held = (1 + asked->states) * ceil(units / context->clients) * unit;
    const double of_thread = (double)sizes.workspace_bytes + variants + unit + family_sums;
    return (memory_bytes){PROGRAM_BYTES + held + packets + threads * of_thread,
                          PROGRAM_BYTES + fmin(context->clients, units) * packets / servers};
}

static double share_of_node(const adlb_context *context)
{
    int ranks = 1;
    if (context->team)
        MPI_Comm_size(context->team->node, &ranks);
    double bytes = (double)adlb_memory_limit() / ranks;
    team_reduce(team_all(context), &bytes, 1, MPI_DOUBLE, MPI_MIN);
    return bytes;
}

bool check_memory(mc_call *call, const request *asked, const problem *nuclear)
{
    adlb_context *context = call->context;
    if (!mc_call_agree(call))
        return false;
    const memory_bytes needed = memory_needed(context, asked, nuclear);
    const double limit = asked->memory_bytes ? (double)asked->memory_bytes : share_of_node(context);
    const bool server_is_worse = needed.server > needed.client;
    if (fmax(needed.client, needed.server) > limit)
        return context_fail(
            context,
            "a %s would need %.3g GiB and has %.3g GiB; use fewer --walkers, more %s, or "
            "fewer ranks on a node%s",
            server_is_worse ? "server" : "client", fmax(needed.client, needed.server) / GIB,
            limit / GIB, server_is_worse ? "--servers" : "clients",
            asked->tunes ? "; or --tuning off" : "");
    return true;
}

void note_idle_cores(const mc_call *call, const request *asked, const problem *nuclear)
{
    const adlb_context *context = call->context;
    const size_t units = asked->layout.walkers / asked->layout.unit_walkers;
    const splitting splits = splitting_on(asked, nuclear, context->clients, context->threads);
    const size_t clients_a_unit = splits.stretches  ? (size_t)strands_of_unit(asked, nuclear)
                                  : splits.energies ? CLIENTS_A_SPLIT_ENERGY
                                                    : 1;
    const size_t threads = walk_threads_share(nuclear) ? (size_t)context->threads : 1;
    if (context->options.device != ADLB_DEVICE_GPU)
        mc_call_note_idle_cores(call, &asked->engine, asked->layout.walkers,
                                units * clients_a_unit * threads);
}

void direct_walkers(const mc_call *call, const request *asked, walk *walkers)
{
    const adlb_context *context = call->context;
    const splitting splits =
        splitting_on(asked, walkers->nuclear, context->clients, context->threads);
    walkers->session = call->session;
    walkers->pool = splits.energies ? call->pool : NULL;
    walkers->splits_energies = splits.energies;
    walkers->splits_stretches = splits.stretches;
    walkers->splits_from_gpu = asked->split == ADLB_GFMC_ON;
    walkers->measures_momenta = asked->momenta;
    walkers->constrained = asked->constrained;
    walkers->release_steps = asked->release_steps;
}
