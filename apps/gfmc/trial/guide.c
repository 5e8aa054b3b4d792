#include "gfmc/trial/guide.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Features that the moves cannot tell apart share their factor. */
#define RIDGE 1e-7

guide guide_fit(const double sums[GUIDE_SUMS])
{
    double matrix[GUIDE_FEATURES][GUIDE_FEATURES];
    guide self;
    memcpy(matrix, sums, sizeof matrix);
    memcpy(self.factors, sums + GUIDE_FEATURES * GUIDE_FEATURES, sizeof self.factors);
    for (int k = 0; k < GUIDE_FEATURES; k++)
        matrix[k][k] *= 1 + RIDGE;
    if (LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', GUIDE_FEATURES, 1, matrix[0], GUIDE_FEATURES,
                      self.factors, GUIDE_FEATURES) != 0)
        return (guide){0};

    /* Rounded, so that a library's last bits do not reach the walkers. */
    for (int k = 0; k < GUIDE_FEATURES; k++)
        self.factors[k] = round(1e3 * self.factors[k]) / 1e3;
    return self;
}
