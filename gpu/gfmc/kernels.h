/* The nuclei's kernels. A thread is one lane of the CPU's vectors. Every pointer is the device's.
 */
#ifndef GPU_GFMC_KERNELS_H
#define GPU_GFMC_KERNELS_H

#include "gfmc/kernels/backend.h"
#include "gpu/gpu.h"

enum {
    NUCLEAR_THREADS = 256,
    OPERATOR_MOST_THREADS = 2 * NUCLEAR_THREADS, /* so that two blocks' registers fit together */
    MOST_SLOTS = 8,
    GROUP_ROWS = 3,
    GROUPS_A_WARP = 4, /* their entries are interleaved */
    CELL_THREADS = 512,
    CELL_SHARERS = 4,

    /* The sizes of the CPU's structures, in vectors. */
    QUARTET_VALUES = 8,
    OPERATOR_VALUES = 20,
    PION_VALUES = 33,
    ORBITAL_VALUES = 1 + 3 * MOST_P_NUCLEONS,
    FRAME_VALUES = 32,
    OVERLAP_VALUES = 32
};

/* An exchange of isospins, with rows that have much the same columns taken together: reading a
 * column from shared memory costs more than three rows' arithmetic on it. */
typedef struct {
    int rows[GROUP_ROWS]; /* negative for none */
    int first, end;       /* of its entries, which lie GROUPS_A_WARP apart */
} row_group;

typedef struct {
    double of_row[GROUP_ROWS] __attribute__((aligned(16)));
} group_values;

typedef struct {
    int group_count; /* for each pair */
    const row_group *groups;
    const int *columns;
    const group_values *values;
} grouped_exchanges;

/* The one-body part as a gather. A cell is a partition and a filling that has targets. */
typedef struct {
    int p_nucleons;
    const int *cell_start; /* by partition */
    const shell_filling *cell_fillings;
    const int *source_start; /* by amplitude at the pivots */
    const int *sources;      /* cells, complemented for a minus */
    double *cell_amplitudes;
} shell_gather;

typedef struct {
    const basis *space;
    grouped_exchanges exchanges;
    int lanes, slots;
    const double *factors;
    int state_count; /* which take the blocks in turn */
    int pair[2];
    double *out[2];
    bool from_the_end; /* every other launch starts where the last one has left the cache */
    const double *in;
    double *absorbed, strength;
} operator_arguments;

/* One pair's operator. A slot is one quartet of one walker, and a block holds `slots` of them in
 * all isospin states. Its threads are (group of rows, slot). */
GPU_DECLARE_KERNEL(nuclear_multiply);
GPU_DECLARE_KERNEL(nuclear_absorb); /* `absorbed` starts at zero */
GPU_DECLARE_KERNEL(nuclear_emit);

typedef struct {
    const basis *space;
    int lanes, proton;
    const double *first, *second, *factor;
    double *out;
} state_arguments;

/* Threads are (amplitude, lane). */
GPU_DECLARE_KERNEL(nuclear_combine); /* out = first + factor second */
GPU_DECLARE_KERNEL(nuclear_overlap); /* any count of blocks; out is [block][lane] */

typedef struct {
    const basis *space;
    shell_gather shell;
    int lanes;
    const shell_mixture *mixture;
    const double *orbitals;
    double *phi;
} one_body_arguments;

GPU_DECLARE_KERNEL(nuclear_fill_cells); /* a column of blocks a partition; each shares its minors */
GPU_DECLARE_KERNEL(nuclear_gather);     /* a block for each pattern of spins; shares its states */

typedef struct {
    const basis *space;
    int lanes;
    pair_states states;
    const double *frame;
    double *overlaps; /* [quartet][OVERLAP_VALUES][lane] */
} structure_arguments;

/* A block of whole warps for each slot, which it shares twice over. */
GPU_DECLARE_KERNEL(nuclear_structures);

#endif
