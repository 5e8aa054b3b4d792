#include "gfmc/forces/triple_shapes.h"

#include "gfmc/forces/argonne.h"

static void sample_shapes(const void *hamiltonian, int knot, double r, double *values)
{
    const triple_force *triple = ((const force *)hamiltonian)->triple;
    (void)knot;
    if (triple)
        triple->shapes(triple, r, values);
    values[SHAPE_REPULSION] = argonne_tensor_shape(r);
}

radial_table triple_shapes_create(adlb_context *context, const force *hamiltonian)
{
    return radial_table_create(context, SHAPE_COLUMNS, sample_shapes, hamiltonian);
}
