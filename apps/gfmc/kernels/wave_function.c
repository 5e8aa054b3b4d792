/* Psi = (1 + sum U_ijk) (prod f_ijk) Sym(prod F_ij) Phi. From seven nucleons on, U is folded into
 * F. */
#include "gfmc/kernels/wave_function.h"

#include "gfmc/kernels/states.h"
#include "gfmc/kernels/triples.h"

/* Keeps a triangle's shape defined as it shrinks to a point. */
#define SHAPE_SOFTENING_FM2 0.25

typedef struct {
    separation pairs[MOST_PAIRS];
    simd_real radial[MOST_PAIRS][TRIAL_COLUMNS];
    simd_real quench[MOST_PAIRS]; /* scales the spin and isospin dependence of F_ij */
    simd_real central;            /* the product of f_ijk */
} correlations;

/* A third nucleon changes a pair's operator correlations, by how long a side the pair is. */
static void correlate_triangle(const double *value, const int side[3], correlations *c)
{
    simd_real square[3], quench_decay = simd_splat(1), triangle_decay = quench_decay;
    simd_real total = {0}, contacts = {0};
    for (int k = 0; k < 3; k++) {
        square[k] = c->pairs[side[k]].r_fm * c->pairs[side[k]].r_fm;
        total += square[k];
        contacts += c->radial[side[k]][TRIAL_CONTACT];
        quench_decay *= c->radial[side[k]][TRIAL_QUENCH_DECAY];
        triangle_decay *= c->radial[side[k]][TRIAL_TRIANGLE_DECAY];
    }
    const simd_real per_total = 1 / (total + SHAPE_SOFTENING_FM2);
    simd_real corners = simd_splat(1); /* the product of the dot products of sides that meet */
    for (int k = 0; k < 3; k++) {
        const simd_real share = square[k] * per_total;
        const simd_real shape = value[QUENCH_CONSTANT] +
                                share * (value[QUENCH_LINEAR] + share * value[QUENCH_QUADRATIC]);
        const simd_real others = contacts - c->radial[side[k]][TRIAL_CONTACT];
        c->quench[side[k]] *= 1 - quench_decay * shape - value[QUENCH_CONTACT] * others;
        corners *= total / 2 - square[k];
    }
    c->central *= 1 + triangle_decay * (value[TRIANGLE_CONSTANT] + value[TRIANGLE_SHAPE] * corners);
}

static void correlate(const basis *space, const trial_function *trial, const vector3 *positions,
                      correlations *c)
{
    separate_pairs(space, positions, c->pairs);
    for (int p = 0; p < space->pair_count; p++) {
        table_lookup(&trial->table, c->pairs[p].r_fm, c->radial[p]);
        c->quench[p] = simd_splat(1);
    }
    c->central = simd_splat(1);
    for (int k = 2; k < space->nucleons; k++)
        for (int j = 1; j < k; j++)
            for (int i = 0; i < j; i++) {
                const int side[3] = {space->pair_of[i][j], space->pair_of[j][k],
                                     space->pair_of[i][k]};
                correlate_triangle(trial->parameters.value, side, c);
            }
}

/* Quenching pulls every eigenvalue towards the mean central function of the two S waves. */
static void pair_factor(const correlations *c, int pair, const folded_pair *folded,
                        pair_operator *factor)
{
    const simd_real *f = c->radial[pair], mean = S_WAVE_MEAN(f);
    simd_real q[6];
    for (int k = 0; k < 6; k++)
        q[k] = mean + c->quench[pair] * (f[k] - mean);
    spin_matrix m[2] = {axial_matrix(q[0], q[1], q[2], c->pairs[pair].unit),
                        axial_matrix(q[3], q[4], q[5], c->pairs[pair].unit)};
    for (int isospin = 0; folded && isospin < 2; isospin++) {
        const spin_matrix half = folded_factor(&folded[pair], 0.5, isospin);
        const spin_matrix after = matrix_product(&m[isospin], &half);
        m[isospin] = matrix_product(&half, &after);
    }
    pair_operator_set(factor, m[0], m[1]);
}

static void find_orbitals(const basis *space, const trial_function *trial, const vector3 *positions,
                          unsigned core, vector3 *p)
{
    vector3 centre = {{0}, {0}, {0}};
    for (int i = 0; i < space->nucleons; i++)
        if (core >> i & 1)
            centre = vector_plus(centre, simd_splat(1.0 / CORE_PLACES), positions[i]);
    for (int i = 0; i < space->nucleons; i++) {
        if (core >> i & 1)
            continue;
        const vector3 r = vector_minus(positions[i], centre);
        simd_real radial[TABLE_GROUP];
        table_lookup(&trial->orbital, simd_sqrt(vector_dot(r, r)), radial);
        *p++ = vector_times(radial[0], r);
    }
}

static simd_real partition_jastrow(const basis *space, const correlations *c, unsigned core)
{
    simd_real sum = {0};
    for (int p = 0; p < space->pair_count; p++) {
        const unsigned inside =
            (core >> space->pairs[p].first & 1) + (core >> space->pairs[p].second & 1);
        if (inside < 2)
            sum += c->radial[p][inside ? TRIAL_LOG_SP : TRIAL_LOG_PP];
    }
    return space->nucleons > CORE_PLACES ? simd_exp(sum) : simd_splat(1);
}

/* Phi with its central factors, times `scale`. */
static void one_body_part(const workspace *work, const trial_function *trial, const correlations *c,
                          const vector3 *positions, simd_real scale, amplitude *phi)
{
    const shell_model *shell = work->nuclear->shell;
    for (int k = 0; k < shell->partition_count; k++) {
        find_orbitals(work->space, trial, positions, shell->cores[k], work->orbitals[k].p);
        work->orbitals[k].scale = scale * partition_jastrow(work->space, c, shell->cores[k]);
    }
    state_set_one_body(work, &trial->mixture, phi);
}

void wave_function(const workspace *work, const trial_function *trial, const pair_order *order,
                   const vector3 *positions, amplitude *psi)
{
    const pair_order plain = pair_order_plain();
    const bool is_folded = trial->is_folded;
    const bool with_urbana = order && trial->has_urbana && !is_folded;
    folded_pair folded[MOST_PAIRS];
    amplitude *forward = with_urbana ? work->forward : psi, *backward = work->backward;
    correlations c;
    pair_operator factors[MOST_PAIRS];

    if (!context_ok(work->store.context))
        return;
    correlate(work->space, trial, positions, &c);
    if (is_folded)
        c.central *=
            triples_fold_correlation(work, trial, c.pairs, (const simd_real *)c.radial, folded);
    for (int p = 0; p < work->space->pair_count; p++)
        pair_factor(&c, p, is_folded ? folded : NULL, &factors[p]);
    one_body_part(work, trial, &c, positions, order ? c.central / 2 : c.central, forward);
    if (!order) {
        state_multiply(work, &plain, factors, psi, NULL);
        return;
    }
    state_copy(work, forward, backward);
    state_multiply(work, order, factors, forward, backward);
    state_add(work, simd_splat(1), backward, forward);
    if (with_urbana)
        triples_correlate(work, trial, c.pairs, (const simd_real *)c.radial, forward, psi);
}
