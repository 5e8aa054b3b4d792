/* The nuclei that have a trial function. */
#ifndef GFMC_NUCLEUS_H
#define GFMC_NUCLEUS_H

#include <stdbool.h>
#include <stdlib.h>

enum { CORE_PLACES = 4, NUCLEUS_COUNT = 42 };

/* A nucleon's kind is a sum of these. */
enum { SPIN_UP = 1, IS_PROTON = 2, KINDS = 4 };

typedef struct {
    const char *name;
    int nucleons, protons;
    int twice_j, twice_t;
    int core[CORE_PLACES]; /* the kinds that fill the s shell */
    double radius_fm;      /* the optimiser keeps the rms radius of all nucleons within this */
    const char *decays_to; /* NULL if its ground state is bound */

    /* For checkpoints from when the signs of the p-shell components depended on M. */
    bool is_seeded_at_m;

    /* Likewise: there 7 nucleons had the whole three-nucleon correlation, and more had none. */
    bool has_unfolded_triples;
} nucleus;

/* In their lowest states of natural parity, by mass and then by charge. */
extern const nucleus nuclei[NUCLEUS_COUNT];

/* Reads "4He", "He4" or "he-4". NULL if there is no such nucleus. */
const nucleus *nucleus_from_name(const char *name);

/* Such as "7Li (J = 3/2, T = 1/2)". */
enum { STATE_NAME_BYTES = 64 };
const char *nucleus_state_name(const nucleus *self, char name[STATE_NAME_BYTES]);

static inline int nucleus_p_nucleons(const nucleus *self)
{
    return self->nucleons > CORE_PLACES ? self->nucleons - CORE_PLACES : 0;
}

/* Neutrons less protons, or the reverse. */
static inline int nucleus_excess(const nucleus *self)
{
    return abs(self->nucleons - 2 * self->protons);
}

#endif
