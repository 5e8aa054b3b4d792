/* The one-body operators of a transition, and how to measure them between two given states.
 *
 * A state has one projection M, and between two such states many operators vanish: M1 and
 * Gamow-Teller do between any two with M = 0 and equal J. So one state is turned, and each operator
 * is taken along an axis, both chosen to make the matrix element as large as it can be. */
#ifndef GFMC_MULTIPOLES_H
#define GFMC_MULTIPOLES_H

#include "gfmc/trial/problem.h"

typedef enum { MULTIPOLE_E2, MULTIPOLE_M1, MULTIPOLE_FERMI, MULTIPOLE_GT, MULTIPOLES } multipole;

typedef struct {
    const char *name, *label; /* in files, and in text */
    const char *units, *strength_units;
    int rank;
    bool is_weak; /* it turns a neutron into a proton, or the reverse */
} multipole_description;

extern const multipole_description multipoles[MULTIPOLES];

/* By the selection rules of spin, isospin and charge. */
bool multipole_connects(multipole which, const nucleus *one, const nucleus *other);

/* The reduced element is Re <factor turned bra| operator along the axis |ket>. */
typedef struct {
    bool is_allowed;
    double turn_radians; /* about y */
    double axis[3];
    double factor_re, factor_im;
} multipole_frame;

/* One nucleon's isospin operator, from the bra's isospin states to the ket's. */
typedef struct {
    int from, to;
    double value;
} isospin_entry;

typedef struct {
    int count;
    isospin_entry *entries;
} isospin_map;

typedef struct {
    multipole_frame frames[MULTIPOLES];

    /* By nucleon, and by whether it is a proton in the bra. It is the same in the ket if the two
     * nuclei are, and otherwise only the map that makes up their difference has entries. */
    isospin_map maps[MOST_NUCLEONS][2];
} multipole_plan;

/* For <final||O||initial> in Edmonds's convention, whichever of the two the bra is. The plan is to
 * be destroyed even if this fails. */
bool multipole_plan_create(adlb_context *context, multipole_plan *self, const problem *bra,
                           const problem *ket, bool bra_is_final);
void multipole_plan_destroy(multipole_plan *self);

#endif
