#include "gfmc/basis/nucleus.h"

#include <stdio.h>
#include <strings.h>

enum { N_DOWN, N_UP, P_DOWN, P_UP };

// clang-format off
#define ALPHA {P_UP, N_UP, P_DOWN, N_DOWN}

/* Mirror nuclei share a radius: near the measured one, or if they are unbound a little above their
 * neighbours'. */
const nucleus nuclei[NUCLEUS_COUNT] = {
    {"2H", 2, 1, 2, 0, {P_UP, N_UP}, 9, .decays_to = NULL},
    {"3H", 3, 1, 1, 1, {P_UP, N_UP, N_DOWN}, 9, .decays_to = NULL},
    {"3He", 3, 2, 1, 1, {P_UP, N_UP, P_DOWN}, 9, .decays_to = NULL},
    {"4He", 4, 2, 0, 0, ALPHA, 9, .decays_to = NULL},
    {"5He", 5, 2, 3, 1, ALPHA, 2.3, .decays_to = "4He + n"},
    {"5Li", 5, 3, 3, 1, ALPHA, 2.3, .decays_to = "4He + p"},
    {"6He", 6, 2, 0, 2, ALPHA, 2.55, .decays_to = NULL},
    {"6Li", 6, 3, 2, 0, ALPHA, 2.45, .decays_to = NULL},
    {"6Be", 6, 4, 0, 2, ALPHA, 2.55, .decays_to = "4He + 2p"},
    {"7He", 7, 2, 3, 3, ALPHA, 2.7, .decays_to = "6He + n"},
    {"7Li", 7, 3, 3, 1, ALPHA, 2.35, .decays_to = NULL},
    {"7Be", 7, 4, 3, 1, ALPHA, 2.35, .decays_to = NULL},
    {"7B", 7, 5, 3, 3, ALPHA, 2.7, .decays_to = "4He + 3p"},
    {"8He", 8, 2, 0, 4, ALPHA, 2.55, .decays_to = NULL},
    {"8Li", 8, 3, 4, 2, ALPHA, 2.35, .decays_to = NULL},
    {"8Be", 8, 4, 0, 0, ALPHA, 2.45, .decays_to = "two 4He"},
    {"8B", 8, 5, 4, 2, ALPHA, 2.35, .decays_to = NULL},
    {"8C", 8, 6, 0, 4, ALPHA, 2.55, .decays_to = "4He + 4p"},
    {"9He", 9, 2, 1, 5, ALPHA, 2.8, .decays_to = "8He + n"},
    {"9Li", 9, 3, 3, 3, ALPHA, 2.35, .decays_to = NULL},
    {"9Be", 9, 4, 3, 1, ALPHA, 2.45, .decays_to = NULL},
    {"9B", 9, 5, 3, 1, ALPHA, 2.45, .decays_to = "two 4He + p"},
    {"9C", 9, 6, 3, 3, ALPHA, 2.35, .decays_to = NULL},
    {"9N", 9, 7, 1, 5, ALPHA, 2.8, .decays_to = "4He + 5p"},
    {"10He", 10, 2, 0, 6, ALPHA, 2.9, .decays_to = "8He + 2n"},
    {"10Li", 10, 3, 2, 4, ALPHA, 2.8, .decays_to = "9Li + n"},
    {"10Be", 10, 4, 0, 2, ALPHA, 2.35, .decays_to = NULL},
    {"10B", 10, 5, 6, 0, ALPHA, 2.35, .decays_to = NULL},
    {"10C", 10, 6, 0, 2, ALPHA, 2.35, .decays_to = NULL},
    {"10N", 10, 7, 2, 4, ALPHA, 2.8, .decays_to = "9C + p"},
    {"10O", 10, 8, 0, 6, ALPHA, 2.9, .decays_to = "4He + 6p"},
    {"11Li", 11, 3, 3, 5, ALPHA, 3.1, .decays_to = NULL},
    {"11Be", 11, 4, 1, 3, ALPHA, 2.7, .decays_to = NULL},
    {"11B", 11, 5, 3, 1, ALPHA, 2.3, .decays_to = NULL},
    {"11C", 11, 6, 3, 1, ALPHA, 2.3, .decays_to = NULL},
    {"11N", 11, 7, 1, 3, ALPHA, 2.7, .decays_to = "10C + p"},
    {"11O", 11, 8, 3, 5, ALPHA, 3.1, .decays_to = "9C + 2p"},
    {"12Be", 12, 4, 0, 4, ALPHA, 2.55, .decays_to = NULL},
    {"12B", 12, 5, 2, 2, ALPHA, 2.35, .decays_to = NULL},
    {"12C", 12, 6, 0, 0, ALPHA, 2.35, .decays_to = NULL},
    {"12N", 12, 7, 2, 2, ALPHA, 2.35, .decays_to = NULL},
    {"12O", 12, 8, 0, 4, ALPHA, 2.55, .decays_to = "10C + 2p"},
};
// clang-format on

const nucleus *nucleus_from_name(const char *name)
{
    for (const nucleus *candidate = nuclei; candidate < nuclei + NUCLEUS_COUNT; candidate++) {
        const char *element = candidate->name + (candidate->nucleons < 10 ? 1 : 2);
        char joined[24], hyphenated[24];
        snprintf(joined, sizeof joined, "%s%d", element, candidate->nucleons);
        snprintf(hyphenated, sizeof hyphenated, "%s-%d", element, candidate->nucleons);
        if (!strcasecmp(name, candidate->name) || !strcasecmp(name, joined) ||
            !strcasecmp(name, hyphenated))
            return candidate;
    }
    return NULL;
}

const char *nucleus_state_name(const nucleus *self, char name[STATE_NAME_BYTES])
{
    const int divisor = self->nucleons % 2 ? 1 : 2;
    const char *half = self->nucleons % 2 ? "/2" : "";
    snprintf(name, STATE_NAME_BYTES, "%s (J = %d%s, T = %d%s)", self->name, self->twice_j / divisor,
             half, self->twice_t / divisor, half);
    return name;
}
