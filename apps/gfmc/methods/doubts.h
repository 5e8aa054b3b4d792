/* Why a result should not be trusted, and what to change. */
#ifndef GFMC_DOUBTS_H
#define GFMC_DOUBTS_H

#include "gfmc/methods/calculation.h"

enum { MOST_DOUBTS = 4, DOUBT_BYTES = 320 };

typedef struct {
    bool reliable; /* a pass is whole, and there is no doubt */
    int count;
    const char *cause[MOST_DOUBTS]; /* sets, weights, signs, plateau, release or checkpoint */
    char message[MOST_DOUBTS][DOUBT_BYTES];
} doubts;

doubts doubts_about(const request *asked, const outcome *result);

#endif
