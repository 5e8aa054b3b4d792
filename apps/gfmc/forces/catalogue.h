/* The forces by name. */
#ifndef GFMC_CATALOGUE_H
#define GFMC_CATALOGUE_H

#include "gfmc/forces/force.h"

#include <stddef.h>

/* NULL past the last. */
const pair_force *pair_force_at(size_t index);
const triple_force *triple_force_at(size_t index);

/* Reads "av18" or "av18+uix", in either letter case. False if there is no such force. */
bool force_from_name(const char *name, force *result);

enum { FORCE_NAME_BYTES = 256, FORCE_LIST_BYTES = 512 };

/* Changed constants follow it, as in "av18+uix (repulsion=0.005)". */
const char *force_name(const force *self, char name[FORCE_NAME_BYTES]);

/* All names, for a message. */
const char *force_list(char list[FORCE_LIST_BYTES]);

#endif
