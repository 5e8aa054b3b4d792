/* A user's own pair force, from a file like the output of `adlb-gfmc potential`. */
#ifndef GFMC_TABLE_FORCE_H
#define GFMC_TABLE_FORCE_H

#include "gfmc/forces/force.h"

#include <adlb/context.h>

/* `original` with the table in place of its first 18 operators. The name holds a checksum of the
 * numbers. Free the result; it is NULL if the call fails. */
pair_force *table_force_read(adlb_context *context, const pair_force *original, const char *path);

#endif
