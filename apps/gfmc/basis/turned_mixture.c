/* A determinant is a set of bits, as in p_shell.h, but its orbitals are x, y and z. */
#include "gfmc/basis/turned_mixture.h"

#include <math.h>

enum { X, Y, Z, MINOR_CHOICES = AXES * AXES * AXES * AXES };
#define NEGLIGIBLE 1e-12

static int count_of(int census, int kind)
{
    return census >> 2 * kind & 3;
}

/* -1 if the census has no such minors. */
static int determinant_of(int census, const shell_term *term)
{
    static const int axes[AXES + 1][AXES] = {{0, -1, -1}, {1, 2, 4}, {3, 5, 6}, {7, -1, -1}};
    int bits = 0;
    for (int kind = 0; kind < KINDS; kind++) {
        const int own = axes[count_of(census, kind)][term->minor[kind]];
        if (own < 0)
            return -1;
        bits |= own << AXES * kind;
    }
    return bits;
}

/* Adds to `sum`, whose determinant is `bits`, what comes of moving a nucleon from one orbital to
 * another. */
static void add_move(const shell_mixture *mixture, int census, int bits, int from, int to,
                     double element, shell_term *sum)
{
    if (bits >> from & 1)
        return;
    const int others = bits ^ 1 << to, passed = others & (((1 << from) - 1) ^ ((1 << to) - 1));
    const double factor = __builtin_parity((unsigned)passed) ? -element : element;
    census += (1 << 2 * (from / AXES)) - (1 << 2 * (to / AXES));
    for (int k = mixture->census_start[census]; k < mixture->census_start[census + 1]; k++)
        if (determinant_of(census, &mixture->term[k]) == (others | 1 << from)) {
            sum->re += factor * mixture->term[k].re;
            sum->im += factor * mixture->term[k].im;
        }
}

/* -i l_y takes z to x and x to -z; -i s_y takes up to down / 2, and down to -up / 2. */
static void gather(const shell_mixture *mixture, int census, int bits, shell_term *sum)
{
    for (int to = 0; to < P_ORBITALS; to++) {
        const int kind = to / AXES, axis = to % AXES;
        if (!(bits >> to & 1))
            continue;
        if (axis != Y)
            add_move(mixture, census, bits, AXES * kind + Z - axis, to, axis == X ? 1 : -1, sum);
        add_move(mixture, census, bits, AXES * (kind ^ SPIN_UP) + axis, to,
                 kind & SPIN_UP ? -0.5 : 0.5, sum);
    }
}

void mixture_turn_about_y(const shell_mixture *mixture, int p_nucleons, shell_mixture *turned)
{
    int count = turned->census_start[0] = 0;
    for (int census = 0; census < CENSUSES; census++) {
        int nucleons = 0;
        for (int kind = 0; kind < KINDS; kind++)
            nucleons += count_of(census, kind);
        for (int choice = 0; nucleons == p_nucleons && choice < MINOR_CHOICES; choice++) {
            shell_term term = {0};
            for (int kind = 0, digits = choice; kind < KINDS; kind++, digits /= AXES)
                term.minor[kind] = (uint8_t)(digits % AXES);
            const int bits = determinant_of(census, &term);
            if (bits >= 0)
                gather(mixture, census, bits, &term);
            if (fabs(term.re) + fabs(term.im) > NEGLIGIBLE)
                turned->term[count++] = term;
        }
        turned->census_start[census + 1] = count;
    }
}

void mixture_turn_about_z(const shell_mixture *mixture, double m, shell_mixture *turned)
{
    *turned = *mixture;
    for (int k = 0; k < mixture->census_start[CENSUSES]; k++) {
        turned->term[k].re = m * mixture->term[k].im;
        turned->term[k].im = -m * mixture->term[k].re;
    }
}
