#include "gfmc/forces/catalogue.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* A new force is a file in this folder that defines NAME_force, and a row here. */
// clang-format off
#define PAIR_FORCES(ROW) \
    ROW(av18) \
    ROW(av8p) \
    ROW(av6p) \
    ROW(av4p) \
    ROW(n2lo_10) \
    ROW(n2lo_12) \
    ROW(norfolk_ia) \
    ROW(minnesota) \
    ROW(volkov) \
    ROW(malfliet_tjon)

#define TRIPLE_FORCES(ROW) \
    ROW(urbana_ix)
// clang-format on

#define DECLARE_PAIR(name) extern const pair_force name##_force;
#define DECLARE_TRIPLE(name) extern const triple_force name##_force;
#define ADDRESS(name) &name##_force,

PAIR_FORCES(DECLARE_PAIR)
TRIPLE_FORCES(DECLARE_TRIPLE)

static const pair_force *const pairs[] = {PAIR_FORCES(ADDRESS)};
static const triple_force *const triples[] = {TRIPLE_FORCES(ADDRESS)};
enum { PAIRS = sizeof pairs / sizeof pairs[0], TRIPLES = sizeof triples / sizeof triples[0] };

const pair_force *pair_force_at(size_t index)
{
    return index < PAIRS ? pairs[index] : NULL;
}

const triple_force *triple_force_at(size_t index)
{
    return index < TRIPLES ? triples[index] : NULL;
}

const char *force_name(const force *self, char name[FORCE_NAME_BYTES])
{
    int used = snprintf(name, FORCE_NAME_BYTES, "%s%s", self->pair->name,
                        self->triple ? self->triple->name : "");
    const int plain = used;
    for (const triple_constant *c = self->changed; c < self->changed + MOST_TRIPLE_CONSTANTS; c++)
        if (c->name)
            used += snprintf(name + used, FORCE_NAME_BYTES - (size_t)used, "%s%s=%.15g",
                             used == plain ? " (" : ", ", c->name, c->value);
    snprintf(name + used, FORCE_NAME_BYTES - (size_t)used, "%s", used == plain ? "" : ")");
    return name;
}

bool force_from_name(const char *name, force *result)
{
    for (size_t pair = 0; pair < PAIRS; pair++)
        for (size_t triple = 0; triple <= TRIPLES + 1; triple++) {
            const force candidate = {.pair = pairs[pair],
                                     .triple = triple > TRIPLES ? pairs[pair]->own_triple
                                                                : triple_force_at(triple),
                                     .electromagnetic = true};
            char spelt[FORCE_NAME_BYTES];
            if (strcasecmp(name, force_name(&candidate, spelt)) == 0) {
                *result = candidate;
                return true;
            }
        }
    return false;
}

static void append(char list[FORCE_LIST_BYTES], const char *separator, const char *name)
{
    const size_t used = strlen(list);
    snprintf(list + used, FORCE_LIST_BYTES - used, "%s%s", separator, name);
}

const char *force_list(char list[FORCE_LIST_BYTES])
{
    list[0] = '\0';
    for (size_t k = 0; k < PAIRS; k++)
        append(list, k == 0 ? "" : k + 1 < PAIRS ? ", " : " and ", pairs[k]->name);
    for (size_t k = 0; k < TRIPLES; k++)
        append(list, k == 0 ? ", each optionally with " : " or ", triples[k]->name);
    append(list, ", and the chiral ones with ", OWN_TRIPLE_NAME);
    return list;
}
