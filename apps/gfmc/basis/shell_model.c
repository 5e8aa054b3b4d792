#include "gfmc/basis/shell_model.h"

#include "base/memory.h"

#include <math.h>

enum { Y_ORBITALS = 02222 };
#define NEGLIGIBLE 1e-9

static unsigned axes_of(unsigned determinant, int kind)
{
    return determinant >> AXES * kind & 7;
}

static int census_of(unsigned determinant)
{
    int census = 0;
    for (int kind = 0; kind < KINDS; kind++)
        census |= __builtin_popcount(axes_of(determinant, kind)) << 2 * kind;
    return census;
}

static int digit(int number, int place)
{
    return number >> 2 * place & 3;
}

/* Some of the nucleons with their kinds, and the sign of putting those in order. */
typedef struct {
    unsigned spins, charges;
    bool is_odd;
} placement;

/* The nucleons of `members` take the places that `digits` lists; place k has kind_at[k]. */
static placement place(unsigned members, int digits, const int *kind_at)
{
    placement result = {0, 0, false};
    for (int k = 0; members; members &= members - 1, k++) {
        const int kind = kind_at[digit(digits, k)];
        result.spins |= kind & SPIN_UP ? members & -members : 0;
        result.charges |= kind & IS_PROTON ? members & -members : 0;
        for (int earlier = 0; earlier < k; earlier++)
            result.is_odd ^= digit(digits, earlier) > digit(digits, k);
    }
    return result;
}

/* Every way to fill the core, with the sign of moving the core's nucleons to the front. */
static int place_core(const nucleus *species, unsigned core, placement orders[CORE_ORDERS])
{
    const int places = __builtin_popcount(core);
    int count = 0, moves = -places * (places - 1) / 2;
    for (unsigned rest = core; rest; rest &= rest - 1)
        moves += __builtin_ctz(rest);
    for (int digits = 0; digits < 1 << 2 * places; digits++) {
        int taken = 0;
        for (int k = 0; k < places; k++)
            taken |= 1 << digit(digits, k);
        if (taken != (1 << places) - 1)
            continue;
        orders[count] = place(core, digits, species->core);
        orders[count++].is_odd ^= moves % 2;
    }
    return count;
}

/* Of the p nucleons alone, whose kinds are the digits in base 4. False if a kind is overfull. */
static bool read_filling(int p_nucleons, int digits, shell_filling *filling, placement *placed)
{
    static const int own_kind[KINDS] = {0, 1, 2, 3};
    *filling = (shell_filling){{0}, 0};
    for (int i = 0; i < p_nucleons; i++) {
        const int kind = digit(digits, i);
        if (digit(filling->census, kind) == AXES)
            return false;
        filling->members[kind] |= (uint8_t)(1 << i);
        filling->census += 1 << 2 * kind;
    }
    *placed = place((1U << p_nucleons) - 1, digits, own_kind);
    return true;
}

static void mark_spin_flips(int census, bool *occurs)
{
    for (int kind = 0; kind < KINDS; kind++)
        if (digit(census, kind) > 0 && digit(census, kind ^ SPIN_UP) < AXES)
            occurs[census - (1 << 2 * kind) + (1 << 2 * (kind ^ SPIN_UP))] = true;
}

/* Lists the fillings that some component has, or that it has once turned by turned_mixture.h.
 * `charges` gets those of each run. */
static bool list_fillings(adlb_context *context, shell_model *self, bool turns, int *charges)
{
    const int count = self->p_nucleons, patterns = 1 << count;
    bool occurs[CENSUSES] = {false};
    for (int k = 0; k < self->components; k++)
        for (unsigned bits = 0; bits < DETERMINANTS; bits++)
            if (fabs(self->component[k].coefficient[bits]) > NEGLIGIBLE) {
                occurs[census_of(bits)] = true;
                if (turns && self->component[k].twice_s > 0)
                    mark_spin_flips(census_of(bits), occurs);
            }
    self->fillings = memory_allocate(context, (size_t)1 << 2 * count, sizeof *self->fillings);
    self->spins = memory_allocate(context, (size_t)1 << 2 * count, sizeof *self->spins);
    if (!self->fillings || !self->spins)
        return false;
    for (int protons = 0; protons < patterns; protons++) {
        for (int ups = 0; ups < patterns; ups++) {
            int digits = 0;
            for (int i = 0; i < count; i++)
                digits |= ((ups >> i & 1) * SPIN_UP | (protons >> i & 1) * IS_PROTON) << 2 * i;
            shell_filling filling;
            placement placed;
            if (!read_filling(count, digits, &filling, &placed) || !occurs[filling.census])
                continue;
            self->spins[self->filling_count] = (filling_spins){(uint8_t)ups, placed.is_odd};
            self->fillings[self->filling_count++] = filling;
        }
        if (self->filling_count > self->run_start[self->run_count]) {
            charges[self->run_count] = protons;
            self->run_start[++self->run_count] = self->filling_count;
        }
    }
    return true;
}

static bool list_core_fillings(adlb_context *context, shell_model *self, const nucleus *species,
                               const basis *space, const int *charges)
{
    const size_t cells = (size_t)self->partition_count * (size_t)self->run_count;
    int count = 0, *start = self->core_start = memory_allocate(context, cells + 1, sizeof(int));
    if (!start || !memory_resize(context, &self->core_fillings, cells * CORE_ORDERS,
                                 sizeof *self->core_fillings))
        return false;
    for (int partition = 0; partition < self->partition_count; partition++) {
        placement orders[CORE_ORDERS];
        int spread[1 << MOST_P_NUCLEONS];
        const int order_count = place_core(species, self->cores[partition], orders);
        shell_model_spread(self, partition, spread);
        for (int run = 0; run < self->run_count; run++) {
            for (const placement *inner = orders; inner < orders + order_count; inner++) {
                const int spins = (int)inner->spins;
                const int pivot = space->pivot_of[(int)inner->charges | spread[charges[run]]];
                if (pivot < 0 || spins >= space->spin_states)
                    continue;
                self->core_fillings[count++] =
                    (core_filling){(int16_t)spins, (int16_t)pivot, inner->is_odd ? -1 : 1};
            }
            *++start = count;
        }
    }
    return true;
}

static bool list_targets(adlb_context *context, shell_model *self, const basis *space)
{
    const size_t fillings = (size_t)self->filling_count;
    const int *cell = self->core_start;
    int count = 0;
    int *start = self->target_start =
        memory_allocate(context, (size_t)self->partition_count * fillings + 1, sizeof(int));
    for (int partition = 0; partition < self->partition_count; partition++) {
        int spread[1 << MOST_P_NUCLEONS];
        shell_model_spread(self, partition, spread);
        if (!start || !memory_resize(context, &self->targets,
                                     (size_t)count + fillings * CORE_ORDERS, sizeof(int)))
            return false;
        for (int run = 0; run < self->run_count; run++, cell++)
            for (int f = self->run_start[run]; f < self->run_start[run + 1]; f++) {
                const int spins = spread[self->spins[f].spins];
                for (int k = cell[0]; spins < space->spin_states && k < cell[1]; k++) {
                    const core_filling core = self->core_fillings[k];
                    const int index = (spins | core.spins) * space->isospin_states + core.pivot;
                    self->targets[count++] =
                        (core.sign < 0) == self->spins[f].is_odd ? index : ~index;
                }
                *++start = count;
            }
    }
    return true;
}

static bool list_partitions(adlb_context *context, shell_model *self, const nucleus *species)
{
    self->cores = memory_allocate(context, (size_t)1 << species->nucleons, sizeof *self->cores);
    for (unsigned core = 0; self->cores && core < 1U << species->nucleons; core++)
        if (__builtin_popcount(core) == species->nucleons - self->p_nucleons) {
            self->partition_of[core] = (int16_t)self->partition_count;
            self->cores[self->partition_count++] = core;
        }
    for (int k = 0; k < CORE_PLACES; k++)
        for (int earlier = 0; earlier < k; earlier++)
            self->core_is_odd ^= species->core[earlier] > species->core[k];
    return self->cores;
}

shell_model *shell_model_create(adlb_context *context, const nucleus *species, const basis *space,
                                bool with_targets)
{
    shell_model *self = memory_allocate(context, 1, sizeof *self);
    if (!self)
        return NULL;
    self->p_nucleons = nucleus_p_nucleons(species);
    self->times_i = space->time_reversed && species->twice_j / 2 % 2;
    self->components = p_shell_states(context, species, space->time_reversed ? 0 : species->twice_j,
                                      self->component);
    int charges[1 << MOST_P_NUCLEONS] = {0};
    if (self->components == 0)
        context_fail(context, "the p shell has no state with this spin and isospin");
    else if (list_partitions(context, self, species) &&
             ((!with_targets && self->p_nucleons > 0) ||
              (list_fillings(context, self, space->time_reversed && species->twice_j > 0,
                             charges) &&
               list_core_fillings(context, self, species, space, charges) &&
               list_targets(context, self, space))))
        return self;
    shell_model_destroy(self);
    return NULL;
}

void shell_model_destroy(shell_model *self)
{
    if (!self)
        return;
    free(self->cores);
    free(self->fillings);
    free(self->spins);
    free(self->core_start);
    free(self->core_fillings);
    free(self->target_start);
    free(self->targets);
    free(self);
}

void shell_model_mix(const shell_model *self, const double *weights, shell_mixture *mixture)
{
    static const double power_of_i[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static const uint8_t minor_of_axes[1 << AXES] = {0, 0, 1, 0, 2, 1, 2, 0};
    shell_term unsorted[MOST_SHELL_TERMS];
    int census[MOST_SHELL_TERMS], count = 0;
    for (unsigned bits = 0; bits < DETERMINANTS; bits++) {
        double sum = 0;
        for (int k = 0; k < self->components; k++)
            sum += weights[k] * self->component[k].coefficient[bits];
        if (fabs(sum) <= NEGLIGIBLE)
            continue;
        const double *phase =
            power_of_i[(__builtin_popcount(bits & Y_ORBITALS) + self->times_i) % 4];
        unsorted[count] = (shell_term){.re = sum * phase[0], .im = sum * phase[1]};
        for (int kind = 0; kind < KINDS; kind++)
            unsorted[count].minor[kind] = minor_of_axes[axes_of(bits, kind)];
        census[count++] = census_of(bits);
    }
    mixture->census_start[0] = 0;
    for (int wanted = 0, next = 0; wanted < CENSUSES; wanted++) {
        for (int k = 0; k < count; k++)
            if (census[k] == wanted)
                mixture->term[next++] = unsorted[k];
        mixture->census_start[wanted + 1] = next;
    }
}
