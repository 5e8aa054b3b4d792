/* Derivatives are finite differences taken a pair at a time: stretch the pair, and turn it about
 * axes at right angles to it. The turns give L and its squares directly, and the same points give
 * the pair's Laplacian. */
#include "gfmc/kernels/hamiltonian.h"

#include "gfmc/kernels/states.h"
#include "gfmc/kernels/triples.h"

#include <math.h>

#define STRETCH_FM 5e-4
#define TURN_RADIANS 5e-4

typedef struct {
    pair_frame frame;
    pair_states states;
    const workspace *work;
    const trial_function *trial;
    const packet *sample;
} pair_view;

/* The sign keeps the frame away from its singular direction. */
static void complete_frame(vector3 n, vector3 across[2])
{
    const simd_real sign = simd_select(n.z < 0, simd_splat(-1), simd_splat(1));
    const simd_real a = -1 / (sign + n.z), b = n.x * n.y * a;
    across[0] = (vector3){1 + sign * n.x * n.x * a, sign * b, -sign * n.x};
    across[1] = (vector3){b, sign + n.y * n.y * a, -n.y};
}

static void evaluate_shifted(const pair_view *view, vector3 shift, amplitude *psi)
{
    const nucleon_pair *pair = &view->work->space->pairs[view->states.pair];
    vector3 moved[MOST_NUCLEONS];
    memcpy(moved, view->sample->positions, (size_t)view->work->space->nucleons * sizeof *moved);
    moved[pair->first] = vector_plus(moved[pair->first], simd_splat(0.5), shift);
    moved[pair->second] = vector_plus(moved[pair->second], simd_splat(-0.5), shift);
    wave_function(view->work, view->trial, &view->sample->order, moved, psi);
}

/* Derivatives along a path on which the separation changes by even +- odd in one step. It is not
 * inlined, or those sums would be fused with the callers' products and round differently. */
__attribute__((noinline)) static void differentiate(const pair_view *view, vector3 even,
                                                    vector3 odd, double step, int first_derivative,
                                                    int second_derivative)
{
    const workspace *work = view->work;
    amplitude *first = work->derivatives + first_derivative * work->size;
    amplitude *second = work->derivatives + second_derivative * work->size;
    evaluate_shifted(view, vector_plus(even, simd_splat(1), odd), first);
    evaluate_shifted(view, vector_minus(even, odd), second);
    state_differentiate(work, first, second, view->states.ket, step);
}

static void turn(const pair_view *view, vector3 axis, int first, int second)
{
    const vector3 r = vector_times(view->frame.r_fm, view->frame.axis);
    differentiate(view, vector_times(simd_splat(-2 * pow(sin(TURN_RADIANS / 2), 2)), r),
                  vector_times(simd_splat(sin(TURN_RADIANS)), vector_cross(axis, r)), TURN_RADIANS,
                  first, second);
}

static void differentiate_pair(const pair_view *view)
{
    const vector3 diagonal =
        vector_times(simd_splat(M_SQRT1_2),
                     vector_plus(view->frame.across[0], simd_splat(1), view->frame.across[1]));
    if (view->states.derivative_count > BEND_DIAGONAL)
        turn(view, diagonal, STRETCH, BEND_DIAGONAL);
    differentiate(view, (vector3){{0}, {0}, {0}},
                  vector_times(simd_splat(STRETCH_FM), view->frame.axis), STRETCH_FM, STRETCH,
                  STRETCH_TWICE);
    turn(view, view->frame.across[0], TURN_1, BEND_11);
    turn(view, view->frame.across[1], TURN_2, BEND_22);
}

static energy_term term_of(int table, int structure)
{
    if (table == TABLE_PERTURBATION)
        return TERM_PERTURBATION;
    if (structure == ON_LAPLACIAN)
        return TERM_KINETIC;
    if (table != TABLE_STRONG)
        return table == TABLE_ELECTROMAGNETIC ? TERM_ELECTROMAGNETIC : TERM_CHARGE_DEPENDENT;
    if (structure == ON_SPIN_ORBIT)
        return TERM_SPIN_ORBIT;
    return structure < ON_SPIN_ORBIT ? TERM_STATIC : TERM_QUADRATIC;
}

static void pair_piece(pair_view *view, piece_result *result)
{
    const problem *nuclear = view->work->nuclear;
    const simd_real per_r = 1 / view->frame.r_fm;
    simd_real v[POTENTIAL_TABLES][POTENTIAL_COLUMNS], overlaps[POTENTIAL_COLUMNS] = {0};

    for (int table = 0; table < POTENTIAL_TABLES; table++)
        table_lookup(&nuclear->potential[table], view->frame.r_fm, v[table]);
    for (int k = 0; view->states.applied && k < POTENTIAL_COLUMNS; k++) {
        const int c = k / PAIR_STRUCTURES;
        const simd_real part =
            nuclear->channel_share[c] / 4 * per_r *
            (v[TABLE_STRONG][k] + v[TABLE_CHARGE_DEPENDENT][k] + v[TABLE_ELECTROMAGNETIC][k]);
        view->frame.factors[0][k % PAIR_STRUCTURES] += part;
        view->frame.factors[1][k % PAIR_STRUCTURES] += c == PAIR_T0 ? -part : part;
    }
    differentiate_pair(view);
    state_pair_structures(view->work, &view->states, &view->frame, overlaps);
    for (int k = 0; k < POTENTIAL_COLUMNS; k++) {
        for (int table = 0; table < POTENTIAL_TABLES; table++)
            result->terms[term_of(table, k % PAIR_STRUCTURES)] += v[table][k] * per_r * overlaps[k];
        if (k % PAIR_STRUCTURES <= ON_AXIAL)
            result->channels[k / PAIR_STRUCTURES] += overlaps[k];
    }
}

static void triples_piece(const workspace *work, const packet *sample, const amplitude *bra,
                          piece_result *result, amplitude *applied)
{
    const problem *nuclear = work->nuclear;
    const amplitude *psi = bra + work->size;
    amplitude *image = work->derivatives;
    separation pairs[MOST_PAIRS];

    separate_pairs(work->space, sample->positions, pairs);
    const triple_scalars scalars = triples_scalars(work, pairs);
    const simd_real norm = state_overlap(work, bra, psi);
    result->triples = scalars.repulsion * norm;
    result->terms[TERM_PERTURBATION] = -problem_added_repulsion_mev(nuclear) * result->triples;
    if (!nuclear->hamiltonian.triple)
        return;
    state_clear(work, image);
    triples_add(work, pairs, 1, psi, image);
    result->terms[TERM_TWO_PION] = state_overlap(work, bra, image);
    result->terms[TERM_REPULSION] = scalars.central_mev * norm;
    if (applied) {
        state_add(work, simd_splat(1), image, applied);
        state_add(work, scalars.central_mev, psi, applied);
    }
}

void hamiltonian_piece(const workspace *work, const trial_function *trial, const packet *sample,
                       int piece, piece_result *result, amplitude *applied)
{
    const amplitude *bra = sample == work->own ? work->bra : work->guest_bra;
    memset(result, 0, sizeof *result);
    if (!workspace_goes_on(work))
        return;
    if (piece == work->space->pair_count) {
        triples_piece(work, sample, bra, result, applied);
        return;
    }
    const nucleon_pair *pair = &work->space->pairs[piece];
    const vector3 r = vector_minus(sample->positions[pair->first], sample->positions[pair->second]);
    const simd_real length = simd_sqrt(vector_dot(r, r));
    const bool quadratic = force_has_quadratic_terms(&work->nuclear->hamiltonian);
    pair_view view = {{.r_fm = length, .axis = vector_times(1 / length, r)},
                      {piece, quadratic ? DERIVATIVE_STATES : BEND_DIAGONAL, bra, bra + work->size,
                       work->derivatives, applied},
                      work,
                      trial,
                      sample};
    complete_frame(view.frame.axis, view.frame.across);
    pair_piece(&view, result);
}

void KERNEL(answer_piece)(const workplace *where, const void *common, int piece, void *answer)
{
    const workspace work = workspace_in(where);
    memcpy(work.guest, common, packet_bytes(work.space));
    states_from_packet(&work, work.guest, 2);
    hamiltonian_piece(&work, &where->nuclear->trial, work.guest, piece, answer, NULL);
}
