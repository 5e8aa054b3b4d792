/* A cheap function of the positions that rises and falls like the size of the trial function. GFMC
 * chooses its moves by it and makes up for that in the weights, so it changes only the noise. */
#ifndef GFMC_GUIDE_H
#define GFMC_GUIDE_H

/* Its logarithm is a sum of factors times features; kernels/guided_move.c defines those. */
enum { GUIDE_FEATURES = 11 };

typedef struct {
    double factors[GUIDE_FEATURES];
} guide;

/* The normal equations of the fit: a row for each feature, and then the right-hand side. */
enum { GUIDE_SUMS = GUIDE_FEATURES * (GUIDE_FEATURES + 1) };

/* It is flat if the equations have no solution. */
guide guide_fit(const double sums[GUIDE_SUMS]);

#endif
