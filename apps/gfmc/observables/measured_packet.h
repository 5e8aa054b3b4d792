/* What an observable measures, and where that goes. Only kernel files include this. */
#ifndef GFMC_MEASURED_PACKET_H
#define GFMC_MEASURED_PACKET_H

#include "gfmc/kernels/hamiltonian.h"
#include "gfmc/observables/observable.h"

#define add_energy KERNEL(add_energy)
#define add_observables KERNEL(add_observables)

/* Matrix elements are between work->bra and work->trial, at the positions of work->own. */
typedef struct measured_packet {
    const workspace *work;
    const piece_result *pieces; /* of the energy */
    simd_real weight;           /* which multiplies every matrix element */
    simd_real norm;             /* the weighted overlap */
    random_stream *random;
    bool with_momenta;
    bool is_mixed;                   /* the bra is projected */
    simd_real proton[MOST_NUCLEONS]; /* its share in which that nucleon is a proton */
} measured_packet;

/* Random numbers for one use, which leave the walk's own as they are. */
enum { ASIDE_FOR_MOMENT = 0xa0, ASIDE_FOR_MOMENTA };
static inline random_stream stream_aside(const measured_packet *sample, uint64_t use)
{
    return random_stream_fork(sample->random, use << 56 | sample->random->position);
}

/* Where each lane's walker adds what it measures. */
typedef struct lane_sums {
    double *of_lane[SIMD_LANES];
} lane_sums;

static inline void add_to_sum(const lane_sums *sums, int sum, simd_real value)
{
    for (int lane = 0; lane < SIMD_LANES; lane++)
        sums->of_lane[lane][sum] += value[lane];
}

/* From the answers of all pieces. Returns what it adds to the norm. */
simd_real add_energy(const workspace *work, const piece_result *pieces, simd_real weight,
                     const lane_sums *sums);

/* Needs all of the sample but `proton`. */
void add_observables(measured_packet *sample, lane_sums sums);

#endif
