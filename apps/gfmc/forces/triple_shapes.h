/* The functions of a pair's distance that a three-nucleon force is made of. */
#ifndef GFMC_TRIPLE_SHAPES_H
#define GFMC_TRIPLE_SHAPES_H

#include "gfmc/forces/force.h"
#include "gfmc/forces/radial_table.h"

radial_table triple_shapes_create(adlb_context *context, const force *hamiltonian);

#endif
