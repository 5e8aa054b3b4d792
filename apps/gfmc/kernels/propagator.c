/* A step is a Gaussian move, and for each pair exp(-dt v / 2) at both ends with the
 * spin-orbit force between them. Steps come in twos: the pairs in a random order, then in reverse.
 *
 * Most of the three-nucleon force is folded into the pairs. The rest has a mean near zero and costs
 * as much as several steps, so it acts once in the middle of a few. */
#include "gfmc/kernels/propagator.h"

#include "gfmc/kernels/guided_move.h"
#include "gfmc/kernels/states.h"
#include "gfmc/kernels/triples.h"

enum { POLLED_STEPS = 256, STEPS_A_REST = 10 };

/* Where the nucleons are at one end of a step. */
typedef struct {
    separation pairs[MOST_PAIRS];
    simd_real radial[MOST_PAIRS][STEP_COLUMNS];
    folded_pair folded[MOST_PAIRS]; /* only with a three-nucleon force */
    simd_real central_mev;          /* of that force */
} step_end;

static void survey(const workspace *work, step_end *end)
{
    separate_pairs(work->space, work->own->positions, end->pairs);
    for (int p = 0; p < work->space->pair_count; p++)
        table_lookup(&work->nuclear->step, end->pairs[p].r_fm, end->radial[p]);
    end->central_mev = simd_splat(0);
    const double added_mev = problem_added_repulsion_mev(work->nuclear);
    if (work->nuclear->hamiltonian.triple || added_mev != 0) {
        const triple_scalars scalars = triples_scalars(work, end->pairs);
        end->central_mev = scalars.central_mev + added_mev * scalars.repulsion;
    }
    if (work->nuclear->hamiltonian.triple)
        triples_fold(work, end->pairs, end->folded);
}

/* On the Gaussian, exp(-dt v L.S) turns the triplet by the angle v (r x r') / (2 h). The rotation
 * is in Cayley's form. */
ALWAYS_INLINE spin_matrix pair_step(const step_end *from, const step_end *to, int pair, int isospin,
                                    vector3 swept)
{
    const simd_real *before = &from->radial[pair][STEP_DAMPING + 3 * isospin];
    const simd_real *after = &to->radial[pair][STEP_DAMPING + 3 * isospin];
    const vector3 axis = to->pairs[pair].unit;
    const vector3 half_angle = vector_times(from->radial[pair][STEP_SPIN_ORBIT + isospin] +
                                                to->radial[pair][STEP_SPIN_ORBIT + isospin],
                                            swept);
    const simd_real scale = 2 / (1 + vector_dot(half_angle, half_angle));
    spin_matrix m =
        axial_matrix(before[0] * after[0], before[1], before[2], from->pairs[pair].unit);
    for (int k = 0; k < 3; k++) {
        const vector3 once = vector_cross(half_angle, m.column[k]);
        const vector3 turned = vector_plus(
            m.column[k], scale, vector_plus(once, simd_splat(1), vector_cross(half_angle, once)));
        m.column[k] = vector_plus(vector_times(after[1], turned),
                                  (after[2] - after[1]) * vector_dot(axis, turned), axis);
    }
    return m;
}

static void apply_pairs(const workspace *work, const step_end *from, const step_end *to,
                        const pair_order *order, bool reversed)
{
    const double per_8h = 1 / (8 * work->nuclear->hamiltonian.pair->hbar2_over_mass);
    const double half_step = work->nuclear->time_step_per_mev / 2;
    pair_operator factors[MOST_PAIRS];
    for (int p = 0; p < work->space->pair_count; p++) {
        const vector3 swept = vector_times(per_8h * from->pairs[p].r_fm * to->pairs[p].r_fm,
                                           vector_cross(from->pairs[p].unit, to->pairs[p].unit));
        spin_matrix m[2] = {pair_step(from, to, p, 0, swept), pair_step(from, to, p, 1, swept)};
        for (int isospin = 0; work->nuclear->hamiltonian.triple && isospin < 2; isospin++) {
            const spin_matrix before = folded_factor(&from->folded[p], -half_step, isospin);
            const spin_matrix after = folded_factor(&to->folded[p], -half_step, isospin);
            const spin_matrix begun = matrix_product(&m[isospin], &before);
            m[isospin] = matrix_product(&after, &begun);
        }
        pair_operator_set(&factors[p], m[0], m[1]);
    }
    state_multiply(work, order, factors, reversed ? NULL : work->bra, reversed ? work->bra : NULL);
}

/* After `done` of the steps, if that is the middle of a run of them. */
static void apply_rest_of_triples(const workspace *work, const step_end *at, int done, int steps)
{
    const int first = done - done % STEPS_A_REST;
    const int count = steps - first < STEPS_A_REST ? steps - first : STEPS_A_REST;
    if (!work->nuclear->hamiltonian.triple || count == 0 || done != first + count / 2)
        return;
    state_copy(work, work->bra, work->backward);
    triples_add(work, at->pairs, at->folded, -count * work->nuclear->time_step_per_mev,
                work->backward, work->bra);
}

simd_real propagate_packet(const workspace *work, int steps, double reference_mev,
                           const guide *likeness, random_stream *random)
{
    const double dt = work->nuclear->time_step_per_mev;
    simd_real log_weight = simd_splat(steps * dt * reference_mev);
    step_end ends[2];
    simd_real factor = simd_splat(1);

    survey(work, &ends[0]);
    for (int step = 0; step < steps; step += 2) {
        if (step % POLLED_STEPS == POLLED_STEPS - 2 ? !context_goes_on(work->store.context)
                                                    : !context_ok(work->store.context))
            break;
        const pair_order order = pair_order_random(work->space, random);
        for (int half = 0; half < 2; half++) {
            const step_end *from = &ends[half];
            step_end *to = &ends[1 - half];
            factor *= guided_move(work, likeness, random);
            survey(work, to);
            log_weight -= dt / 2 * (from->central_mev + to->central_mev);
            apply_pairs(work, from, to, &order, half);
            apply_rest_of_triples(work, to, step + half + 1, steps);
        }
    }
    centre_positions(work->space->nucleons, work->own->positions);
    return factor * simd_exp(log_weight);
}
