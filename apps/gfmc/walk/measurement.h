/* Adds a packet's energy and observables to the sums. */
#ifndef GFMC_MEASUREMENT_H
#define GFMC_MEASUREMENT_H

#include "gfmc/observables/measured_packet.h"
#include "gfmc/walk/walk.h"

#define measure_packet KERNEL(measure_packet)
#define sums_of_part KERNEL(sums_of_part)

/* Between the bra and the ket of work->own, whose lanes are the walkers of `part`. */
void measure_packet(const walk *self, const workspace *work, simd_real weight, mc_unit *part);

lane_sums sums_of_part(const walk *self, const mc_unit *part);

#endif
