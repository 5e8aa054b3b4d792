#include "gfmc/forces/triple_shapes.h"

#include "gfmc/forces/argonne.h"

static void sample_shapes(const void *hamiltonian, int knot, double r, double *values)
{
    (void)hamiltonian;
    (void)knot;
    values[SHAPE_YUKAWA] = argonne_yukawa_shape(r);
    values[SHAPE_TENSOR] = argonne_tensor_shape(r);
}

radial_table triple_shapes_create(adlb_context *context, const force *hamiltonian)
{
    return radial_table_create(context, SHAPE_COLUMNS, sample_shapes, hamiltonian);
}
