/* Phi is found for one pivot at a time: one choice of the nucleons that are protons. A determinant
 * is then a neutrons' part times a protons' part, so the sum over determinants is two small
 * products of matrices for each core, and all that is added to stays in the cache. */
#include "gfmc/kernels/one_body.h"

#include "gfmc/kernels/lane_rows.h"
#include "gfmc/kernels/quartet.h"

#include <omp.h>

enum { NEUTRONS, PROTONS, SPECIES };
enum { MOST_ALIKE = 2 + 2 * AXES, MOST_PATTERNS = 20, PRODUCTS = AXES * AXES };

/* The spins that the p nucleons of one species may have, by their count of ups. */
typedef struct {
    int count, p_count; /* nucleons */
    int start[AXES + 2];
    int ups[MOST_PATTERNS];
    double sign[MOST_PATTERNS]; /* of putting the downs first */
} spin_patterns;

/* The mixture's determinants of one census, by the neutrons' product and the protons'. */
typedef struct {
    bool occurs;
    double re[PRODUCTS][PRODUCTS], im[PRODUCTS][PRODUCTS];
} census_weights;

typedef struct {
    const state_store *store;
    const partition_orbitals *orbitals;
    spin_patterns of[SPECIES];
    int stored_neutron_spins; /* with time reversal, those with the last neutron down */
    bool is_lone;
    census_weights weights[AXES + 1][AXES + 1]; /* by the ups of the neutrons and of the protons */
} one_body_task;

/* A pivot's nucleons by species. */
typedef struct {
    int nucleon[SPECIES][MOST_ALIKE];
    double sign; /* of putting the neutrons first */
} pivot_members;

/* One species' side of a choice of the core. Places count among the species' own nucleons. */
typedef struct {
    int first, second;
    int spins[MOST_PATTERNS];
    simd_real products[MOST_PATTERNS][PRODUCTS]; /* a minor of the downs times one of the ups */
} core_side;

static spin_patterns list_patterns(int count)
{
    spin_patterns self = {count, .p_count = count - 2};
    int listed = 0;
    for (int ups = 0; ups <= AXES; self.start[++ups] = listed)
        for (int bits = 0; self.p_count - ups <= AXES && bits < 1 << self.p_count; bits++) {
            if (__builtin_popcount((unsigned)bits) != ups)
                continue;
            int inversions = 0;
            for (int rest = bits; rest; rest &= rest - 1)
                inversions += __builtin_popcount(~(unsigned)bits & -(unsigned)(rest & -rest) &
                                                 ((1U << self.p_count) - 1));
            self.sign[listed] = inversions % 2 ? -1 : 1;
            self.ups[listed++] = bits;
        }
    return self;
}

static pivot_members members_of(const basis *space, const shell_model *shell, int pivot)
{
    pivot_members self = {0};
    int count[SPECIES] = {0}, inversions = shell->core_is_odd;
    for (int i = 0; i < space->nucleons; i++) {
        const int species = (int)(space->pivot_charges[pivot] >> i & 1);
        inversions += species == NEUTRONS ? count[PROTONS] : 0;
        self.nucleon[species][count[species]++] = i;
    }
    self.sign = inversions % 2 ? -1 : 1;
    return self;
}

static int minors_of(int nucleons)
{
    return nucleons % AXES ? AXES : 1;
}

static void sort_weights(const shell_mixture *mixture, one_body_task *task)
{
    for (int ups = 0; ups <= AXES; ups++)
        for (int proton_ups = 0; proton_ups <= AXES; proton_ups++) {
            const int downs = task->of[NEUTRONS].p_count - ups;
            const int proton_downs = task->of[PROTONS].p_count - proton_ups;
            census_weights *weights = &task->weights[ups][proton_ups];
            weights->occurs = false;
            if (downs < 0 || downs > AXES || proton_downs < 0 || proton_downs > AXES)
                continue;
            const int *census =
                &mixture->census_start[downs | ups << 2 | proton_downs << 4 | proton_ups << 6];
            *weights = (census_weights){.occurs = census[0] < census[1]};
            for (int t = census[0]; t < census[1]; t++) {
                const shell_term *term = &mixture->term[t];
                const int neutrons = term->minor[0] * minors_of(ups) + term->minor[1];
                const int protons = term->minor[2] * minors_of(proton_ups) + term->minor[3];
                weights->re[neutrons][protons] = term->re;
                weights->im[neutrons][protons] = term->im;
            }
        }
}

/* The core's scale, and the p waves of the neutrons outside it and then of the protons. In a lone
 * walker each lane has a pivot of its own. */
static void gather_orbitals(const one_body_task *task, const pivot_members *members,
                            const core_side *sides, partition_orbitals *own)
{
    const int from = task->store->lane;
    for (int lane = 0; lane < (task->is_lone ? SIMD_LANES : 1); lane++, members++) {
        unsigned core = 0;
        for (int s = 0; s < SPECIES; s++)
            core |= 1U << members->nucleon[s][sides[s].first] |
                    1U << members->nucleon[s][sides[s].second];
        const partition_orbitals *all = &task->orbitals[task->store->shell->partition_of[core]];
        vector3 *next = own->p;
        if (task->is_lone)
            own->scale[lane] = members->sign * all->scale[from];
        else
            own->scale = members->sign * all->scale;
        for (int s = 0; s < SPECIES; s++)
            for (int k = 0; k < task->of[s].count; k++) {
                if (k == sides[s].first || k == sides[s].second)
                    continue;
                const vector3 *wave =
                    &all->p[__builtin_popcount(~core & ((1U << members->nucleon[s][k]) - 1))];
                if (task->is_lone) {
                    next->x[lane] = wave->x[from];
                    next->y[lane] = wave->y[from];
                    next->z[lane] = wave->z[from];
                } else {
                    *next = *wave;
                }
                next++;
            }
    }
}

static int with_gap(int bits, int place)
{
    return (bits >> place << (place + 1)) | (bits & ((1 << place) - 1));
}

static void find_products(const spin_patterns *of, const vector3 *p, simd_real scale,
                          core_side *side)
{
    simd_real minors[AXES << 2 * AXES];
    find_minors(p, of->p_count, minors, 1);
    for (int ups = 0; ups <= AXES; ups++)
        for (int k = of->start[ups]; k < of->start[ups + 1]; k++) {
            const simd_real *up = minors + AXES * of->ups[k];
            const simd_real *down = minors + AXES * (((1 << of->p_count) - 1) ^ of->ups[k]);
            const int up_count = minors_of(ups);
            side->spins[k] = with_gap(with_gap(of->ups[k], side->first), side->second);
            for (int d = 0; d < minors_of(of->p_count - ups); d++)
                for (int u = 0; u < up_count; u++)
                    side->products[k][d * up_count + u] = of->sign[k] * scale * down[d] * up[u];
        }
}

ALWAYS_INLINE void add_to(amplitude *sum, double sign, amplitude term)
{
    *sum = amplitude_plus(*sum, simd_splat(sign), term);
}

/* Of one spin pattern of the neutrons with the protons' from `begin` to `end`. In each species the
 * core is down and up, less up and down; `rows` are the neutrons' two, of which the first may be
 * NULL. */
ALWAYS_INLINE void add_protons(int count, const census_weights *weights, const simd_real *neutrons,
                               int neutron_count, const core_side *side, int begin, int end,
                               amplitude *const rows[2])
{
    amplitude factors[PRODUCTS] = {0};
    for (int n = 0; n < neutron_count; n++)
        for (int d = 0; d < count; d++)
            factors[d] = (amplitude){factors[d].re + weights->re[n][d] * neutrons[n],
                                     factors[d].im + weights->im[n][d] * neutrons[n]};
    const int first_up = 1 << side->first, second_up = 1 << side->second;
    for (int k = begin; k < end; k++) {
        amplitude sum = amplitude_times(side->products[k][0], factors[0]);
        for (int d = 1; d < count; d++)
            sum = amplitude_plus(sum, side->products[k][d], factors[d]);
        if (rows[0]) {
            add_to(&rows[0][side->spins[k] | second_up], 1, sum);
            add_to(&rows[0][side->spins[k] | first_up], -1, sum);
        }
        add_to(&rows[1][side->spins[k] | second_up], -1, sum);
        add_to(&rows[1][side->spins[k] | first_up], 1, sum);
    }
}

static void add_neutron_pattern(const one_body_task *task, const core_side *sides, int ups,
                                int pattern, amplitude *sums)
{
    const spin_patterns *protons = &task->of[PROTONS];
    const core_side *own = &sides[NEUTRONS];
    const int down_up = own->spins[pattern] | 1 << own->second;
    const int up_down = own->spins[pattern] | 1 << own->first;
    if (up_down >= task->stored_neutron_spins)
        return;
    amplitude *const rows[2] = {
        down_up < task->stored_neutron_spins ? sums + (down_up << protons->count) : NULL,
        sums + (up_down << protons->count)};
    const simd_real *products = own->products[pattern];
    const int own_count = minors_of(task->of[NEUTRONS].p_count - ups) * minors_of(ups);
    for (int proton_ups = 0; proton_ups <= AXES; proton_ups++) {
        const census_weights *weights = &task->weights[ups][proton_ups];
        if (!weights->occurs)
            continue;
        const int begin = protons->start[proton_ups], end = protons->start[proton_ups + 1];
        const int count = minors_of(protons->p_count - proton_ups) * minors_of(proton_ups);
        if (count == PRODUCTS)
            add_protons(PRODUCTS, weights, products, own_count, &sides[PROTONS], begin, end, rows);
        else if (count == AXES)
            add_protons(AXES, weights, products, own_count, &sides[PROTONS], begin, end, rows);
        else
            add_protons(1, weights, products, own_count, &sides[PROTONS], begin, end, rows);
    }
}

static bool next_core(const spin_patterns *of, core_side *side)
{
    if (++side->first == side->second) {
        side->first = 0;
        side->second = side->second + 1 < of->count ? side->second + 1 : 1;
    }
    return side->first != 0 || side->second != 1;
}

/* `sums` is by the neutrons' spins, then the protons'. This is one copy of the code, so that a lone
 * walker is rounded as in a packet. */
static __attribute__((noinline)) void sum_over_cores(const one_body_task *task,
                                                     const pivot_members *members, amplitude *sums)
{
    const spin_patterns *neutrons = &task->of[NEUTRONS], *protons = &task->of[PROTONS];
    partition_orbitals own = {0};
    core_side sides[SPECIES];
    for (int s = 0; s < SPECIES; s++) {
        sides[s].first = 0;
        sides[s].second = 1;
    }
    memset(sums, 0, (size_t)task->store->space->spin_states * sizeof *sums);
    do {
        const int moves = sides[0].first + sides[0].second + sides[1].first + sides[1].second;
        gather_orbitals(task, members, sides, &own);
        find_products(neutrons, own.p, moves % 2 ? -own.scale : own.scale, &sides[NEUTRONS]);
        find_products(protons, own.p + neutrons->p_count, simd_splat(1), &sides[PROTONS]);
        for (int ups = 0; ups <= AXES; ups++)
            for (int k = neutrons->start[ups]; k < neutrons->start[ups + 1]; k++)
                add_neutron_pattern(task, sides, ups, k, sums);
    } while (next_core(protons, &sides[PROTONS]) || next_core(neutrons, &sides[NEUTRONS]));
}

/* Puts a pivot's sums into the state: those of all lanes, or of one into a lone state. */
static void place_sums(const one_body_task *task, int pivot, int lane, const amplitude *sums,
                       void *phi)
{
    const basis *space = task->store->space;
    const int proton_bits = (int)space->pivot_charges[pivot];
    const int neutron_bits = ((1 << space->nucleons) - 1) ^ proton_bits;
    int neutrons = 0, protons = 0;
    for (int n = 0; n < task->stored_neutron_spins;
         n++, neutrons = next_subset(neutrons, neutron_bits))
        for (int p = 0; p < 1 << space->protons; p++, protons = next_subset(protons, proton_bits)) {
            int spins = neutrons | protons;
            amplitude value = *sums++;
            if (spins >= space->spin_states) {
                const double sign = __builtin_parity((unsigned)spins) ? -1 : 1;
                value = (amplitude){sign * value.re, -sign * value.im};
                spins ^= 2 * space->spin_states - 1;
            }
            const int index = spins * space->isospin_states + pivot;
            if (task->is_lone) {
                ((double *)phi)[2 * index] = value.re[lane];
                ((double *)phi)[2 * index + 1] = value.im[lane];
            } else {
                ((amplitude *)phi)[index] = value;
            }
        }
}

static void sum_pivots(const one_body_task *task, int first, int thread, void *phi)
{
    const basis *space = task->store->space;
    const int lanes = task->is_lone ? SIMD_LANES : 1, last = space->isospin_states - 1;
    amplitude *sums = (amplitude *)task->store->absorbed + thread * space->spin_states;
    pivot_members members[SIMD_LANES];
    for (int lane = 0; lane < lanes; lane++)
        members[lane] =
            members_of(space, task->store->shell, first + lane < last ? first + lane : last);
    sum_over_cores(task, members, sums);
    for (int lane = 0; lane < lanes && first + lane <= last; lane++)
        place_sums(task, first + lane, lane, sums, phi);
}

/* Each needs room for one pivot's sums. */
static int sharers_of(const state_store *store)
{
    const int pivots = store->space->isospin_states;
    return store->threads < pivots ? store->threads : pivots;
}

static void sum_at_pivots(const state_store *store, const shell_mixture *mixture,
                          const partition_orbitals *orbitals, bool is_lone, void *phi)
{
    const basis *space = store->space;
    const int neutrons = space->nucleons - space->protons, step = is_lone ? SIMD_LANES : 1;
    one_body_task task;
    task.store = store;
    task.orbitals = orbitals;
    task.of[NEUTRONS] = list_patterns(neutrons);
    task.of[PROTONS] = list_patterns(space->protons);
    task.stored_neutron_spins = 1 << (neutrons - space->time_reversed);
    task.is_lone = is_lone;
    sort_weights(mixture, &task);
    if (!basis_is_large(space)) {
        for (int first = 0; first < space->isospin_states; first += step)
            sum_pivots(&task, first, 0, phi);
        return;
    }
#pragma omp parallel for schedule(dynamic) num_threads(sharers_of(store))
    for (int first = 0; first < space->isospin_states; first += step)
        sum_pivots(&task, first, omp_get_thread_num(), phi);
}

/* Without p nucleons there is one term, and the shell model lists where it goes. */
static void place_core(const state_store *store, const shell_term *term, simd_real scale,
                       amplitude *phi)
{
    const shell_model *shell = store->shell;
    memset(phi, 0, (size_t)store->size * sizeof *phi);
    for (int k = 0; k < shell->target_start[1]; k++) {
        const int target = shell->targets[k];
        const simd_real value = target < 0 ? -scale : scale;
        phi[target < 0 ? ~target : target] = (amplitude){term->re * value, term->im * value};
    }
}

static __attribute__((noinline)) void expand_pivots(const state_store *store, amplitude *row)
{
    const basis *space = store->space;
    amplitude *at_pivots = store->absorbed;
    for (int t = 0; t < space->isospin_states; t++)
        at_pivots[t] = row[t];
    for (int t = 0; t < space->isospin_states; t++)
        row[t] = isospin_row(&space->from_pivots, t, at_pivots);
}

void one_body_sum(const state_store *store, const shell_mixture *mixture, const void *orbitals,
                  void *phi)
{
    const basis *space = store->space;
    if (store->shell->p_nucleons == 0)
        place_core(store, mixture->term, ((const partition_orbitals *)orbitals)->scale, phi);
    else
        sum_at_pivots(store, mixture, orbitals, false, phi);
    for (int spins = 0; spins < space->spin_states; spins++)
        expand_pivots(store, (amplitude *)phi + spins * space->isospin_states);
}

/* In the expansion, lanes are patterns of spins. */
void lone_one_body_sum(const state_store *store, const shell_mixture *mixture, const void *orbitals,
                       void *phi)
{
    const basis *space = store->space;
    const int values = 2 * space->isospin_states;
    amplitude row[space->isospin_states];
    sum_at_pivots(store, mixture, orbitals, true, phi);
    for (int first = 0; first < space->spin_states; first += SIMD_LANES) {
        lane_rows rows;
        for (int lane = 0; lane < SIMD_LANES; lane++)
            rows.of_lane[lane] = (double *)phi + (first + lane) * values;
        rows_to_lanes(rows, values, (simd_real *)row);
        expand_pivots(store, row);
        lanes_to_rows((simd_real *)row, values, rows);
    }
}
