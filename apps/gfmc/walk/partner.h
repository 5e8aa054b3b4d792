/* Matrix elements between the state that is walked and the trial function of another, its partner.
 */
#ifndef GFMC_PARTNER_H
#define GFMC_PARTNER_H

#include "gfmc/trial/multipoles.h"
#include "gfmc/walk/walk.h"

enum {
    /* The product of the lengths of the two trial functions. The walks of both states measure this
     * same integral, each over its own norm, which gives the ratio of the norms. Unlike the
     * partner's norm itself, it has a finite variance. */
    SUM_BRIDGE = SUM_OBSERVED,
    SUM_ELEMENTS /* reduced, by multipole; the two trial functions are not normalised */
};

typedef struct {
    walk place; /* the partner's workspaces, which are on the CPU */
    multipole_plan plan;
} partner;

/* For a walk's measure_instead. */
KERNEL_DECLARE(void, measure_partner,
               (const void *subject, const struct measured_packet *sample,
                const struct lane_sums *sums));

#endif
