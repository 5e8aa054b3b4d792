/* Where states are kept, and the operations on them there. There are three back ends: packets on
 * the CPU, one walker on the CPU, and packets on a GPU.
 *
 * A state is a packet of walkers, in which every number is a vector with a lane for each. Pointers
 * to states are the back end's own. All else is the host's, and free again on return. */
#ifndef GFMC_BACKEND_H
#define GFMC_BACKEND_H

#include "gfmc/basis/shell_model.h"

/* A pair's piece of the energy. The states are a workspace's. */
typedef struct {
    int pair, points;
    const void *bra, *ket, *displaced; /* the last is the ket at each point */
    void *applied;                     /* unless NULL, it gains the piece times the ket */
} pair_states;

enum { NO_NUCLEON = -1 };

typedef struct state_backend state_backend;

typedef struct {
    const state_backend *backend;
    adlb_context *context;
    const basis *space;
    const shell_model *shell;
    int size;       /* of a state, in vectors of amplitudes */
    int threads;    /* that share a large state */
    void *device;   /* a GPU's own; NULL on the CPU */
    void *absorbed; /* a state a nucleon, for the two-pion force and the one-body part */
    int lane;       /* of a lone walker */
    void *scratch;  /* for a lone walker: room for DERIVATIVE_STATES packets */
} state_store;

struct state_backend {
    /* For a back end with memory of its own: its first state, and copies of states in a row. */
    void *(*first)(const state_store *store);
    void (*write)(const state_store *store, void *states, const void *host, int count);
    void (*read)(const state_store *store, void *host, const void *states, int count);

    void (*clear)(const state_store *store, void *state);

    /* out = addend + factor in; the addend is `out` or NULL. */
    void (*combine)(const state_store *store, const void *addend, const double *factor,
                    const void *in, void *out);

    /* The real part of the inner product. Unless `proton` is NO_NUCLEON, only the share in which
     * that nucleon is one. */
    void (*overlap)(const state_store *store, const void *bra, int proton, const void *ket,
                    double *result);

    void (*one_body)(const state_store *store, const shell_mixture *mixture,
                     const void *partition_orbitals, void *phi);

    /* Applies the pairs in their order to `forward`, and in reverse to `backward`. One may be NULL.
     */
    void (*multiply)(const state_store *store, const pair_order *order, const void *pair_operators,
                     void *forward, void *backward);

    /* See operators.h and pair_structures.h. */
    void (*two_pion)(const state_store *store, const void *pion_matrices, double strength,
                     const void *in, void *out);
    void (*pair_structures)(const state_store *store, const pair_states *states,
                            const void *pair_frame, double *overlaps);
};

#endif
