#include "gfmc/kernels/workspace.h"

#include "gfmc/kernels/hamiltonian.h"

packet_sizes KERNEL(sizes_of_packet)(const problem *nuclear)
{
    const basis *space = nuclear->space;
    return (packet_sizes){.lanes = SIMD_LANES,
                          .states = workspace_states(space),
                          .has_lone_states =
                              space->nucleons > CORE_PLACES && lone_tile_width(space) >= 2,
                          .state_bytes = state_bytes(space),
                          .packet_bytes = packet_bytes(space),
                          .answer_bytes = sizeof(piece_result),
                          .workspace_bytes = workspace_bytes(nuclear)};
}
