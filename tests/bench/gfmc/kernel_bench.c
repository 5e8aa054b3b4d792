/* gfmc_kernel_bench NUCLEUS...: a line of JSON for each operator kernel on each nucleus. */
#include "bench/gfmc/kernel_bench.h"

#include "cli/app.h"
#include "gfmc/basis/line.h"
#include "gfmc/basis/nucleus.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PLAIN_NUCLEONS = 8, TRIES = 5 };
#define SECONDS 0.1

/* As below, with 48 for each state of a couple. The recoupling at the two ends is not counted. */
static double flops_in_line(const basis *space)
{
    double couples = 0;
    for (int p = 0; p < space->pair_count; p++)
        couples += space->line->whole.links[line_place(&space->pairs[p])].couple_count;
    return space->spin_states / 4.0 *
           ((8 + 32 + 8.0) * space->pair_count * space->isospin_states + 2 * 48 * couples);
}

/* For one walker. A quartet takes 8 additions to load or store, 40 operations for a spin matrix (32
 * if it starts a sum), and 16 for each entry of an isospin row. Signs and set-up are not counted.
 */
static double flops_of(const basis *space, operation which)
{
    if (which == PAIR_PRODUCT && space->line)
        return flops_in_line(space);
    double entries = 0;
    for (int p = 0; p < space->pair_count; p++)
        entries += space->pairs[p].exchange.row_start[space->isospin_states];
    const double rows = (double)space->pair_count * space->isospin_states;
    const double first_sweep = 8 + 32 + 8 + 8 + 16, second_sweep = 32 + 104 + 8 + 24 + 16 + 8 + 16;
    const double fixed = which == PAIR_PRODUCT ? 8 + 32 + 40 + 8 - 8 : first_sweep + second_sweep;
    return space->spin_states / 4.0 * (fixed * rows + (which == PAIR_PRODUCT ? 16 : 32) * entries);
}

static double complex *random_state(const basis *space)
{
    random_stream random = random_stream_open(app.context, 1, 0);
    double complex *state = app_allocate((size_t)space->size, sizeof *state);
    random_normals(&random, (double *)state, 2 * (size_t)space->size);
    return state;
}

static double walkers_a_second(const basis *space, int threads, operation which)
{
    double complex *in = random_state(space), *out = random_state(space);
    const double seconds = KERNEL_BEST(time_kernel)(space, threads, which, SECONDS, in, out);
    free(in);
    free(out);
    return 1 / seconds;
}

/* Seconds for one walker. As in a run, threads share a large state, and otherwise take a
 * packet each. */
static double seconds_on(const basis *space, operation which, int threads)
{
    double rate = 0;
    if (basis_is_large(space))
        return 1 / walkers_a_second(space, threads, which);
#pragma omp parallel reduction(+ : rate) num_threads(threads)
    rate = walkers_a_second(space, 1, which);
    return 1 / rate;
}

/* Both on a basis without time reversal, where they must agree. */
static double speed_up(const nucleus *species, operation which)
{
    basis *space =
        basis_create(app.context, species->nucleons, species->protons, species->twice_t, false);
    double complex *in = random_state(space), *plain = random_state(space);
    double complex *fast = random_state(space);
    double plain_seconds = INFINITY, seconds = INFINITY;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        plain_seconds = fmin(plain_seconds, time_plain(space, which, SECONDS, in, plain));
        seconds = fmin(seconds, seconds_on(space, which, 1));
    }
    KERNEL_BEST(time_kernel)(space, 1, which, 1e-9, in, fast);
    for (int k = 0; k < space->size; k++)
        if (!(cabs(plain[k] - fast[k]) < 1e-10))
            app_fail("the plain operator and the kernel disagree on %s", species->name);
    free(in);
    free(plain);
    free(fast);
    basis_destroy(space);
    return plain_seconds / seconds;
}

int main(int argc, char **argv)
{
    double peak = 0;
    for (int attempt = 0; attempt < TRIES; attempt++)
        peak = fmax(peak, KERNEL_BEST(peak_flops)(SECONDS));
    for (int k = 1; k < argc; k++) {
        const nucleus *species = nucleus_from_name(argv[k]);
        if (!species)
            app_fail("there is no nucleus %s", argv[k]);
        const int a = species->nucleons;
        basis *space =
            basis_create(app.context, a, species->protons, species->twice_t, a % 2 == 0 && a > 2);
        for (operation which = 0; which < OPERATIONS; which++) {
            /* In turn, so that a slow spell of the machine falls on both. */
            double seconds = INFINITY, on_two = INFINITY;
            for (int attempt = 0; attempt < TRIES; attempt++) {
                seconds = fmin(seconds, seconds_on(space, which, 1));
                on_two = fmin(on_two, seconds_on(space, which, 2));
            }
            const double flops = flops_of(space, which) / seconds;
            json_t *line = json_pack("{ss ss sf sf sf sf sf}", "nucleus", species->name, "kernel",
                                     which == PAIR_PRODUCT ? "pair" : "triple", "seconds", seconds,
                                     "flops", flops, "peak", peak, "share", flops / peak,
                                     "two_threads", seconds / on_two);
            if (a <= MOST_PLAIN_NUCLEONS)
                json_object_set_new(line, "speed_up", json_real(speed_up(species, which)));
            app_print_json(line);
        }
        basis_destroy(space);
    }
    return 0;
}
