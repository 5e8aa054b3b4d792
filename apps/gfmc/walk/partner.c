/* The two states have different bases, which no back end knows together. So the bra is fetched to
 * the host, and both are written out with all their spins. Every operator but the orbital angular
 * momentum then needs one trial function of the partner. */
#include "gfmc/walk/partner.h"

#include "base/memory.h"
#include "gfmc/forces/argonne.h"
#include "gfmc/kernels/states.h"
#include "gfmc/kernels/wave_function.h"
#include "gfmc/observables/measured_packet.h"
#include "gfmc/walk/walk_device.h"

#include <math.h>

/* A state with all its spins, whatever its basis stores. */
typedef struct {
    const basis *space;
    amplitude *values;
} whole_state;

typedef struct {
    const workspace *work; /* the partner's */
    const packet *sample;  /* the walked state's order, positions and bra */
    const multipole_plan *plan;
    vector3 positions[MOST_NUCLEONS], axis; /* in the partner's frame */
    whole_state bra, mapped;                /* turned; and then with one nucleon's isospin map */
    whole_state ket, slope;
} meeting;

static size_t whole_size(const basis *space)
{
    return (size_t)space->isospin_states << space->nucleons;
}

static amplitude *row_of(whole_state state, int spins)
{
    return state.values + spins * state.space->isospin_states;
}

static void write_out(const amplitude *stored, whole_state whole)
{
    const basis *space = whole.space;
    const int patterns = 1 << space->nucleons;
    memcpy(whole.values, stored, state_bytes(space));
    for (int spins = space->spin_states; spins < patterns; spins++) {
        const double sign = __builtin_parity((unsigned)spins) ? -1 : 1;
        const amplitude *reversed = row_of(whole, patterns - 1 - spins);
        for (int t = 0; t < space->isospin_states; t++)
            row_of(whole, spins)[t] = (amplitude){sign * reversed[t].re, -sign * reversed[t].im};
    }
}

static void turn_spin(whole_state state, int nucleon, double angle)
{
    const simd_real cosine = simd_splat(cos(angle / 2)), sine = simd_splat(sin(angle / 2));
    for (int spins = 0; spins < 1 << state.space->nucleons; spins++) {
        if (spins >> nucleon & 1)
            continue;
        amplitude *down = row_of(state, spins), *up = row_of(state, spins | 1 << nucleon);
        for (int t = 0; t < state.space->isospin_states; t++) {
            const amplitude was_up = up[t];
            up[t] = amplitude_plus(amplitude_times(cosine, was_up), -sine, down[t]);
            down[t] = amplitude_plus(amplitude_times(cosine, down[t]), sine, was_up);
        }
    }
}

static void enter_frame(meeting *self, const multipole_frame *frame)
{
    const double angle = frame->turn_radians, cosine = cos(angle), sine = sin(angle);
    const double re = frame->factor_re, im = frame->factor_im;
    write_out(self->sample->states, self->bra);
    for (int i = 0; i < self->work->space->nucleons; i++) {
        const vector3 r = self->sample->positions[i];
        self->positions[i] = (vector3){cosine * r.x + sine * r.z, r.y, cosine * r.z - sine * r.x};
        turn_spin(self->bra, i, angle);
    }
    for (amplitude *a = self->bra.values; a < self->bra.values + whole_size(self->bra.space); a++)
        *a = (amplitude){re * a->re - im * a->im, re * a->im + im * a->re};
    self->axis = (vector3){simd_splat(frame->axis[0]), simd_splat(frame->axis[1]),
                           simd_splat(frame->axis[2])};
}

static void map_bra(const meeting *self, const isospin_map *map)
{
    memset(self->mapped.values, 0, whole_size(self->mapped.space) * sizeof(amplitude));
    for (int spins = 0; spins < 1 << self->bra.space->nucleons; spins++) {
        const amplitude *in = row_of(self->bra, spins);
        amplitude *out = row_of(self->mapped, spins);
        for (const isospin_entry *e = map->entries; e < map->entries + map->count; e++)
            out[e->to] = amplitude_plus(out[e->to], simd_splat(e->value), in[e->from]);
    }
}

static amplitude inner_product(size_t count, const amplitude *bra, const amplitude *ket)
{
    amplitude sum = {{0}, {0}};
    for (size_t k = 0; k < count; k++) {
        sum.re += bra[k].re * ket[k].re + bra[k].im * ket[k].im;
        sum.im += bra[k].re * ket[k].im - bra[k].im * ket[k].re;
    }
    return sum;
}

static amplitude overlap_with(const meeting *self, whole_state ket)
{
    return inner_product(whole_size(ket.space), self->mapped.values, ket.values);
}

/* Of the nucleon's Pauli matrix along the axis. */
static simd_real spin_element(const meeting *self, int nucleon)
{
    const size_t count = (size_t)self->ket.space->isospin_states;
    vector3 sum = {{0}, {0}, {0}};
    for (int spins = 0; spins < 1 << self->ket.space->nucleons; spins++) {
        const double sign = spins >> nucleon & 1 ? 1 : -1;
        const amplitude *bra = row_of(self->mapped, spins);
        const amplitude flipped =
            inner_product(count, bra, row_of(self->ket, spins ^ 1 << nucleon));
        sum.x += flipped.re;
        sum.y += sign * flipped.im;
        sum.z += sign * inner_product(count, bra, row_of(self->ket, spins)).re;
    }
    return vector_dot(sum, self->axis);
}

static void evaluate(const meeting *self, const vector3 *positions, amplitude *psi)
{
    wave_function(self->work, &self->work->nuclear->trial, &self->sample->order, positions, psi);
}

/* Of the nucleon's angular momentum about the centre of mass, which is at the origin. */
static simd_real orbital_element(const meeting *self, int nucleon)
{
    const workspace *work = self->work;
    const vector3 here = self->positions[nucleon], along = vector_cross(self->axis, here);
    vector3 moved[MOST_NUCLEONS];
    memcpy(moved, self->positions, sizeof moved);
    moved[nucleon] = vector_plus(here, simd_splat(TURN_RADIANS), along);
    evaluate(self, moved, work->trial);
    moved[nucleon] = vector_plus(here, simd_splat(-TURN_RADIANS), along);
    evaluate(self, moved, work->bra);
    state_add(work, simd_splat(-1), work->bra, work->trial);
    write_out(work->trial, self->slope);
    return overlap_with(self, self->slope).im / (2 * TURN_RADIANS);
}

static simd_real nucleon_element(const meeting *self, multipole which, int nucleon, bool is_proton)
{
    if (which == MULTIPOLE_FERMI)
        return overlap_with(self, self->ket).re;
    if (which == MULTIPOLE_GT)
        return spin_element(self, nucleon);
    if (which == MULTIPOLE_M1)
        return sqrt(3 / (4 * M_PI)) * (is_proton ? PROTON_MOMENT * spin_element(self, nucleon) +
                                                       orbital_element(self, nucleon)
                                                 : NEUTRON_MOMENT * spin_element(self, nucleon));
    const vector3 r = self->positions[nucleon];
    const simd_real along = vector_dot(r, self->axis);
    return sqrt(5 / (16 * M_PI)) * (3 * along * along - vector_dot(r, r)) *
           overlap_with(self, self->ket).re;
}

static simd_real reduced_element(meeting *self, multipole which)
{
    const basis *space = self->work->space;
    simd_real sum = {0};
    enter_frame(self, &self->plan->frames[which]);
    evaluate(self, self->positions, self->work->trial);
    write_out(self->work->trial, self->ket);
    for (int i = 0; i < space->nucleons && workspace_goes_on(self->work); i++)
        for (int is_proton = which == MULTIPOLE_E2; is_proton < 2; is_proton++) {
            if (self->plan->maps[i][is_proton].count == 0)
                continue;
            map_bra(self, &self->plan->maps[i][is_proton]);
            sum += nucleon_element(self, which, i, is_proton);
        }
    /* The norm is a sum over the stored spins alone. */
    return space->time_reversed ? sum / 2 : sum;
}

void KERNEL(measure_partner)(const void *subject, const measured_packet *sample,
                             const lane_sums *sums)
{
    const partner *other = subject;
    const workspace *walked = sample->work;
    const workplace where = walk_cpu(&other->place);
    const basis *space = where.nuclear->space;
    const size_t own_size = whole_size(walked->space), size = whole_size(space);
    SCOPED amplitude *room = memory_allocate(where.context, own_size + 3 * size, sizeof *room);
    if (!room || !where.memory)
        return;
    const workspace work = workspace_in(&where);
    meeting self = {&work,
                    walked->own,
                    &other->plan,
                    .bra = {walked->space, room + 3 * size},
                    .mapped = {space, room},
                    .ket = {space, room + size},
                    .slope = {space, room + 2 * size}};
    states_to_own_packet(walked, 1);
    evaluate(&self, walked->own->positions, work.trial);
    add_to_sum(sums, SUM_BRIDGE,
               sample->weight * simd_sqrt(state_overlap(walked, walked->trial, walked->trial)) *
                   simd_sqrt(state_overlap(&work, work.trial, work.trial)));
    for (multipole k = 0; k < MULTIPOLES; k++)
        if (other->plan.frames[k].is_allowed)
            add_to_sum(sums, SUM_ELEMENTS + (int)k, sample->weight * reduced_element(&self, k));
}
