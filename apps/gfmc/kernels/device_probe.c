/* The trial function and each kind of piece of the energy at fixed positions, to compare devices
 * by. */
#include "gfmc/kernels/hamiltonian.h"
#include "gfmc/kernels/states.h"

void KERNEL(probe_states)(const workplace *where, bool with_energy, device_probe *result)
{
    const workspace work = workspace_in(where);
    const trial_function *trial = &where->nuclear->trial;
    packet *sample = work.guest;
    amplitude *bra = work.guest_bra;
    sample->order = pair_order_plain();
    random_normals(&(random_stream){.key = 1}, (double *)sample->positions,
                   3 * MOST_NUCLEONS * SIMD_LANES);
    wave_function(&work, trial, &sample->order, sample->positions, bra);
    simd_store(result->values[PROBE_NORM], state_overlap(&work, bra, bra));
    if (!with_energy)
        return;
    simd_store(result->values[PROBE_PROTON], state_proton_overlap(&work, bra, 0, bra));
    piece_result piece;
    const int last = problem_pieces(where->nuclear) - 1;
    sample->draw = simd_splat(0.5);
    state_copy(&work, bra, bra + work.size);
    hamiltonian_piece(&work, trial, sample, last, &piece, NULL);
    simd_store(result->values[PROBE_TWO_PION], piece.terms[TERM_TWO_PION]);
    hamiltonian_piece(&work, trial, sample, 0, &piece, NULL);
    simd_real energy = piece.terms[TERM_STATIC] + piece.terms[TERM_SPIN_ORBIT];
    hamiltonian_piece(&work, trial, sample, last - 1, &piece, NULL);
    simd_store(result->values[PROBE_PAIR_ENERGY], energy + piece.terms[TERM_QUADRATIC]);
}
