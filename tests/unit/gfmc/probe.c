#include "unit/gfmc/probe.h"

#include "gfmc/kernels/guided_move.h"
#include "gfmc/kernels/hamiltonian.h"
#include "gfmc/kernels/pair_product.h"
#include "gfmc/kernels/pair_sample.h"
#include "gfmc/kernels/pion_matrices.h"
#include "gfmc/kernels/states.h"
#include "gfmc/kernels/triples.h"
#include "gfmc/walk/walk_device.h"

enum { LANE = SIMD_LANES - 1 };

typedef struct {
    walk walkers;
    workspace work;
    separation pairs[MOST_PAIRS];
} bench;

/* The other lanes hold other positions and states, which must not matter. */
static void open_bench(bench *self, const problem *nuclear, const configuration *where,
                       const double complex *state)
{
    self->walkers = walk_create(adlb_context_open(NULL), nuclear);
    const workplace place = walk_cpu(&self->walkers);
    self->work = workspace_in(&place);
    simd_real scale = simd_splat(0.5);
    scale[LANE] = 1;
    for (int i = 0; i < nuclear->space->nucleons; i++)
        self->work.own->positions[i] =
            (vector3){scale * where->at[i][0], scale * where->at[i][1], scale * where->at[i][2]};
    for (int k = 0; state && k < self->work.size; k++)
        self->work.bra[k] = (amplitude){scale * creal(state[k]), scale * cimag(state[k])};
    separate_pairs(nuclear->space, self->work.own->positions, self->pairs);
}

static void close_bench(bench *self, const amplitude *result, double complex *state)
{
    for (int k = 0; state && k < self->work.size; k++)
        state[k] = result[k].re[LANE] + I * result[k].im[LANE];
    walk_destroy(&self->walkers);
    adlb_context_close(self->walkers.context);
}

void KERNEL(probe_wave_function)(const problem *nuclear, const pair_order *order,
                                 const configuration *where, double complex *psi)
{
    bench self;
    open_bench(&self, nuclear, where, NULL);
    wave_function(&self.work, &nuclear->trial, order, self.work.own->positions, self.work.trial);
    close_bench(&self, self.work.trial, psi);
}

void KERNEL(probe_pair_product)(const problem *nuclear, const pair_order *order, bool reversed,
                                const configuration *where, const pair_numbers *numbers,
                                double complex *state)
{
    bench self;
    pair_operator factors[MOST_PAIRS];
    open_bench(&self, nuclear, where, state);
    for (int p = 0; p < nuclear->space->pair_count; p++) {
        simd_real f[6];
        for (int k = 0; k < 6; k++)
            f[k] = simd_splat(numbers->of[p][k]);
        pair_operator_set(&factors[p], axial_matrix(f[0], f[1], f[2], self.pairs[p].unit),
                          axial_matrix(f[3], f[4], f[5], self.pairs[p].unit));
    }
    pair_product(nuclear->space, self.work.store.threads, order, reversed, factors, self.work.bra);
    close_bench(&self, self.work.bra, state);
}

void KERNEL(probe_two_pion)(const problem *nuclear, const configuration *where,
                            const pair_numbers *numbers, double complex *state)
{
    bench self;
    pion_operator pions[MOST_PAIRS];
    open_bench(&self, nuclear, where, state);
    for (int p = 0; p < nuclear->space->pair_count; p++)
        pions[p] = (pion_operator){self.pairs[p].unit, simd_splat(numbers->of[p][0]),
                                   simd_splat(numbers->of[p][1])};
    state_clear(&self.work, self.work.trial);
    pion_matrices matrices[MOST_PAIRS];
    two_pion_matrices(self.work.space, pions, matrices);
    state_add_two_pion(&self.work, matrices, 1, self.work.bra, self.work.trial);
    close_bench(&self, self.work.trial, state);
}

void KERNEL(probe_hamiltonian)(const problem *nuclear, const pair_order *order,
                               const configuration *where, double complex *bra, double *terms)
{
    bench self;
    problem unsampled = *nuclear;
    unsampled.sampled_pairs = nuclear->sampled_pairs ? nuclear->space->pair_count : 0;
    open_bench(&self, &unsampled, where, bra);
    const workspace *work = &self.work;
    amplitude *applied = work->guest->states;
    work->own->order = *order;
    work->own->draw = simd_splat(0.5);
    state_clear(work, applied);
    memset(terms, 0, TERM_COUNT * sizeof *terms);

    /* The differences' error of first order is odd under inversion, and these states are even. */
    for (int side = 0; side < 2; side++) {
        wave_function(work, &nuclear->trial, order, work->own->positions, work->trial);
        for (int piece = 0; piece < problem_pieces(&unsampled); piece++) {
            piece_result result;
            hamiltonian_piece(work, &nuclear->trial, work->own, piece, &result, applied);
            for (int term = 0; term < TERM_COUNT; term++)
                terms[term] += result.terms[term][LANE] / 2;
        }
        for (int i = 0; i < nuclear->space->nucleons; i++)
            work->own->positions[i] = vector_times(simd_splat(-1), work->own->positions[i]);
    }
    state_scale(work, simd_splat(0.5), applied, applied);
    close_bench(&self, applied, bra);
}

void KERNEL(probe_pair_weights)(const problem *nuclear, const configuration *where, int draws,
                                double *weights)
{
    bench self;
    open_bench(&self, nuclear, where, NULL);
    for (int draw = 0; draw < draws; draw++)
        for (int index = 0; index < nuclear->sampled_pairs; index++) {
            const sampled_pair chosen =
                sample_pair(nuclear, self.pairs, simd_splat((draw + 0.5) / draws), index);
            weights[chosen.pair[LANE]] += chosen.weight[LANE] / draws;
        }
    close_bench(&self, NULL, NULL);
}

double KERNEL(probe_move)(const problem *nuclear, const guide *likeness, configuration *where,
                          random_stream *random)
{
    bench self;
    open_bench(&self, nuclear, where, NULL);
    const double factor = guided_move(&self.work, likeness, random)[LANE];
    for (int i = 0; i < nuclear->space->nucleons; i++) {
        const vector3 at = self.work.own->positions[i];
        memcpy(where->at[i], (double[]){at.x[LANE], at.y[LANE], at.z[LANE]}, sizeof where->at[i]);
    }
    close_bench(&self, NULL, NULL);
    return factor;
}

void KERNEL(probe_triples)(const problem *nuclear, const configuration *where, bool in_parts,
                           double complex *state)
{
    const double small = 1e-7;
    const pair_order plain = pair_order_plain();
    bench self;
    folded_pair folded[MOST_PAIRS];
    pair_operator factors[MOST_PAIRS];
    open_bench(&self, nuclear, where, state);
    const workspace *work = &self.work;
    state_clear(work, work->trial);
    if (in_parts) {
        triples_fold(work, self.pairs, folded);
        for (int p = 0; p < nuclear->space->pair_count; p++)
            pair_operator_set(&factors[p], folded_factor(&folded[p], small, 0),
                              folded_factor(&folded[p], small, 1));
        state_scale(work, simd_splat(1 / small), work->bra, work->trial);
        state_multiply(work, &plain, factors, work->trial, NULL);
        state_add(work, simd_splat(-1 / small), work->bra, work->trial);
    }
    triples_add(work, self.pairs, in_parts ? folded : NULL, 1, work->bra, work->trial);
    close_bench(&self, work->trial, state);
}
