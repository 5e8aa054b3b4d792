#include "gfmc/kernels/hamiltonian.h"

#include "gfmc/kernels/pair_sample.h"
#include "gfmc/kernels/states.h"
#include "gfmc/kernels/triples.h"

#include <math.h>

typedef struct {
    const workspace *work;
    const trial_function *trial;
    const packet *sample;
    const amplitude *bra, *ket;
    amplitude *applied;
    piece_result *result;
    separation pairs[MOST_PAIRS];
} piece_task;

/* The ket with each nucleon moved by its share of `shift`. */
static void displace(const piece_task *task, int point, const simd_real *shares, vector3 shift)
{
    const workspace *work = task->work;
    vector3 moved[MOST_NUCLEONS];
    for (int i = 0; i < work->space->nucleons; i++)
        moved[i] = vector_plus(task->sample->positions[i], shares[i], shift);
    wave_function(work, task->trial, &task->sample->order, moved,
                  work->derivatives + point * work->size);
}

/* `applied` is to gain `v` times the structures, with the channels of isospin 1 averaged. */
static void find_overlaps(const piece_task *task, int pair, int points, pair_frame *frame,
                          const simd_real *v, simd_real overlaps[POTENTIAL_COLUMNS])
{
    const workspace *work = task->work;
    memset(frame->factors, 0, sizeof frame->factors);
    for (int k = 0; task->applied && k < structures_from(points); k++)
        for (int c = 0; c < PAIR_CHANNELS; c++) {
            const simd_real part = work->nuclear->channel_share[c] / 4 * v[k * PAIR_CHANNELS + c];
            frame->factors[0][k] += part;
            frame->factors[1][k] += c == PAIR_T0 ? -part : part;
        }
    memset(overlaps, 0, POTENTIAL_COLUMNS * sizeof *overlaps);
    const pair_states states = {pair,         points, task->bra, task->ket, work->derivatives,
                                task->applied};
    state_pair_structures(work, &states, frame, overlaps);
}

static vector3 corner(int point)
{
    const simd_real x = simd_splat((point & 1 ? -1 : 1) / sqrt(3));
    const double y = point & 2 ? -1 : 1;
    return (vector3){x, simd_splat(y / sqrt(3)), y * x};
}

static energy_term term_of(int table, int structure)
{
    static const energy_term terms[LINEAR_TABLES] = {TERM_STATIC, TERM_CHARGE_DEPENDENT,
                                                     TERM_ELECTROMAGNETIC, TERM_PERTURBATION,
                                                     TERM_QUADRATIC};
    return table == TABLE_STRONG && structure == ON_SPIN_ORBIT ? TERM_SPIN_ORBIT : terms[table];
}

/* Half of the static potential, and the part of L.S that comes from this nucleon's momentum. */
static void add_half_pair(const piece_task *task, int nucleon, int other)
{
    const problem *nuclear = task->work->nuclear;
    const int pair = nuclear->space->pair_of[nucleon][other];
    const separation *apart = &task->pairs[pair];
    const double lever = (nucleon < other ? 0.75 : -0.75) / SHIFT_FM;
    const simd_real half_per_r = 0.5 / apart->r_fm;
    simd_real v[LINEAR_TABLES][LINEAR_COLUMNS], sum[LINEAR_COLUMNS], overlaps[POTENTIAL_COLUMNS];
    pair_frame frame = {.axis = apart->unit};
    for (int point = 0; point < TETRAHEDRON; point++)
        frame.lever[point] =
            vector_times(lever * apart->r_fm, vector_cross(apart->unit, corner(point)));
    table_lookup(&nuclear->linear, apart->r_fm, (simd_real *)v);
    for (int k = 0; task->applied && k < LINEAR_COLUMNS; k++)
        sum[k] = half_per_r * (v[TABLE_STRONG][k] + v[TABLE_CHARGE_DEPENDENT][k] +
                               v[TABLE_ELECTROMAGNETIC][k] + v[TABLE_REPROJECTION][k]);
    find_overlaps(task, pair, TETRAHEDRON, &frame, sum, overlaps);
    for (int k = 0; k < LINEAR_COLUMNS; k++) {
        const simd_real overlap = overlaps[k] / 2;
        for (int table = 0; table < LINEAR_TABLES; table++)
            task->result->terms[term_of(table, k / PAIR_CHANNELS)] +=
                v[table][k] * (half_per_r * overlap);
        if (k / PAIR_CHANNELS <= ON_AXIAL)
            task->result->channels[other][k % PAIR_CHANNELS] += overlap;
    }
}

static void add_kinetic(const piece_task *task, int nucleon)
{
    const workspace *work = task->work;
    const nucleus *species = &work->nuclear->species;
    const pair_force *masses = work->nuclear->hamiltonian.pair;
    const double per_change = 1.5 / (SHIFT_FM * SHIFT_FM);
    amplitude *change = work->derivatives;
    for (int point = 1; point < TETRAHEDRON; point++)
        state_add(work, simd_splat(1), change + point * work->size, change);
    state_add(work, simd_splat(-TETRAHEDRON), task->ket, change);

    /* The mean of tau_z suits `applied`, and is exact for a total isospin of zero. */
    const double proton_share = (double)species->protons / species->nucleons;
    const double factor =
        masses->mass_splitting * (2 * proton_share - 1) - masses->hbar2_over_mass / 2;
    const simd_real overlap = state_overlap(work, task->bra, change);
    task->result->terms[TERM_KINETIC] = per_change * factor * overlap;
    if (task->applied)
        state_add(work, simd_splat(per_change * factor), change, task->applied);
    if (masses->mass_splitting == 0 || work->space->twice_t == 0)
        return;
    const simd_real splitting =
        2 * per_change * masses->mass_splitting *
        (state_proton_overlap(work, task->bra, nucleon, change) - proton_share * overlap);
    task->result->terms[TERM_KINETIC] += splitting;
    task->result->terms[TERM_PERTURBATION] += splitting;
}

static void nucleon_piece(const piece_task *task, int nucleon)
{
    simd_real shares[MOST_NUCLEONS] = {0};
    shares[nucleon] = simd_splat(SHIFT_FM);
    for (int point = 0; point < TETRAHEDRON; point++)
        displace(task, point, shares, corner(point));
    for (int other = 0; other < task->work->space->nucleons; other++)
        if (other != nucleon)
            add_half_pair(task, nucleon, other);
    add_kinetic(task, nucleon);
}

/* The sign keeps the frame away from its singular direction, and makes it odd under inversion. */
static void complete_frame(vector3 n, vector3 across[2])
{
    const simd_real sign = simd_select(n.z < 0, simd_splat(-1), simd_splat(1));
    const simd_real a = -1 / (sign + n.z), b = n.x * n.y * a;
    across[0] = (vector3){sign + n.x * n.x * a, b, -n.x};
    across[1] = (vector3){b, sign + n.y * n.y * a, -n.y};
}

/* Turns each lane's own pair about five axes across it. */
static pair_frame turn_pairs(const piece_task *task, const sampled_pair *chosen, simd_real *r_fm)
{
    simd_real shares[MOST_NUCLEONS] = {0};
    pair_frame frame = {0};
    for (int lane = 0; lane < SIMD_LANES; lane++) {
        const nucleon_pair *pair = &task->work->space->pairs[chosen->pair[lane]];
        const separation *apart = &task->pairs[chosen->pair[lane]];
        (*r_fm)[lane] = apart->r_fm[lane];
        shares[pair->first][lane] = apart->r_fm[lane] / 2;
        shares[pair->second][lane] = -apart->r_fm[lane] / 2;
        frame.axis.x[lane] = apart->unit.x[lane];
        frame.axis.y[lane] = apart->unit.y[lane];
        frame.axis.z[lane] = apart->unit.z[lane];
    }
    vector3 across[2];
    complete_frame(frame.axis, across);
    const vector3 inwards =
        vector_times(simd_splat(-2 * pow(sin(TURN_RADIANS / 2), 2)), frame.axis);
    for (int point = 0; point < PENTAGON; point++) {
        const double angle = 2 * M_PI * point / PENTAGON;
        const vector3 about = vector_plus(vector_times(simd_splat(cos(angle)), across[0]),
                                          simd_splat(sin(angle)), across[1]);
        frame.lever[point] = vector_times(simd_splat(0.4 / TURN_RADIANS), about);
        displace(
            task, point, shares,
            vector_plus(inwards, simd_splat(sin(TURN_RADIANS)), vector_cross(about, frame.axis)));
    }
    return frame;
}

/* What is sampled is the pair's whole difference from the propagated force, in which the quadratic
 * terms mostly cancel. The nucleons' pieces take the linear part of that difference off again. */
static void sampled_piece(const piece_task *task, int index)
{
    const problem *nuclear = task->work->nuclear;
    const sampled_pair chosen = sample_pair(nuclear, task->pairs, task->sample->draw, index);
    simd_real r_fm = {0}, v[POTENTIAL_COLUMNS], own[POTENTIAL_COLUMNS], overlaps[POTENTIAL_COLUMNS];
    simd_real energy = {0};
    pair_frame frame = turn_pairs(task, &chosen, &r_fm);
    table_lookup(&nuclear->quadratic, r_fm, v);
    for (int pair = 0; pair < nuclear->space->pair_count; pair++) {
        simd_real weight = {0};
        for (int lane = 0; lane < SIMD_LANES; lane++)
            weight[lane] = chosen.pair[lane] == pair ? chosen.weight[lane] / r_fm[lane] : 0;
        if (simd_sum(weight) == 0)
            continue;
        for (int k = 0; k < POTENTIAL_COLUMNS; k++)
            own[k] = weight * v[k];
        find_overlaps(task, pair, PENTAGON, &frame, own, overlaps);
        for (int k = 0; k < POTENTIAL_COLUMNS; k++)
            energy += own[k] * overlaps[k];
    }
    task->result->terms[TERM_QUADRATIC] = task->result->terms[TERM_PERTURBATION] = energy / 2;
}

static void triples_piece(const piece_task *task)
{
    const workspace *work = task->work;
    piece_result *result = task->result;
    amplitude *image = work->derivatives;
    const triple_scalars scalars = triples_scalars(work, task->pairs);
    const simd_real norm = state_overlap(work, task->bra, task->ket);
    result->triples = scalars.repulsion * norm;
    result->terms[TERM_PERTURBATION] =
        -problem_added_repulsion_mev(work->nuclear) * result->triples;
    if (!work->nuclear->hamiltonian.triple)
        return;
    state_clear(work, image);
    triples_add(work, task->pairs, NULL, 1, task->ket, image);
    result->terms[TERM_TWO_PION] = state_overlap(work, task->bra, image);
    result->terms[TERM_REPULSION] = scalars.central_mev * norm;
    if (task->applied) {
        state_add(work, simd_splat(1), image, task->applied);
        state_add(work, scalars.central_mev, task->ket, task->applied);
    }
}

void hamiltonian_piece(const workspace *work, const trial_function *trial, const packet *sample,
                       int piece, piece_result *result, amplitude *applied)
{
    const int nucleons = work->space->nucleons;
    memset(result, 0, sizeof *result);
    if (!workspace_goes_on(work))
        return;
    piece_task task;
    task.work = work;
    task.trial = trial;
    task.sample = sample;
    task.bra = sample == work->own ? work->bra : work->guest_bra;
    task.ket = task.bra + work->size;
    task.applied = applied;
    task.result = result;
    separate_pairs(work->space, sample->positions, task.pairs);
    if (piece < nucleons)
        nucleon_piece(&task, piece);
    else if (piece < nucleons + work->nuclear->sampled_pairs)
        sampled_piece(&task, piece - nucleons);
    else
        triples_piece(&task);
}

void KERNEL(answer_piece)(const workplace *where, const void *common, int piece, void *answer)
{
    const workspace work = workspace_in(where);
    memcpy(work.guest, common, packet_bytes(work.space));
    states_from_packet(&work, work.guest, 2);
    hamiltonian_piece(&work, &where->nuclear->trial, work.guest, piece, answer, NULL);
}
