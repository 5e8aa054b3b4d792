/* A force without its L^2 and (L.S)^2, which GFMC cannot propagate. As in Argonne v8', they are
 * folded into the first eight operators so that the S and P waves and 3D1 stay as they were. */
#ifndef GFMC_REPROJECTION_H
#define GFMC_REPROJECTION_H

#include "gfmc/forces/force.h"

enum { REPROJECTED_OPERATORS = OP_L2 };

/* The strong part of a force whose `details` are the pair_force to reproject. Terms that depend on
 * charge are dropped. */
void reprojected_strong_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT]);

#endif
