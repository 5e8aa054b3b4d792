/* The walkers of VMC, of the optimiser and of GFMC, as models for the walker engine. */
#ifndef GFMC_WALK_H
#define GFMC_WALK_H

#include "gfmc/kernels/workplace.h"
#include "gfmc/observables/observable.h"
#include "gfmc/trial/guide.h"
#include "montecarlo/session.h"

/* The optimiser has these in place of observables: rows of one sum for each variant as the bra.
 * The kets are each variant at the bra's order, then the first `kets` of them at another order,
 * then H times those, then the mean square radius times the first of those. */
enum { SUM_MATRICES = SUM_OBSERVED };

/* One walker in so many is measured at a thinned point; the check releases so many times as long.
 */
enum { EARLY_THINNING = 4, CHECKED_RELEASES = 2 };

typedef struct {
    adlb_context *context;
    const problem *nuclear;
    int sharing_threads; /* of a large state */
    mc_session *session; /* unless NULL, it is told which devices have worked */

    bool splits_energies;
    bool splits_stretches; /* unless the packet is on a GPU */
    bool splits_from_gpu;  /* a GPU does a piece in about the time that sending it takes */
    adlb_pool *pool;       /* where what is split goes; NULL: it stays here */

    size_t sum_count;
    bool measures_momenta;
    bool constrained;
    int release_steps; /* even */
    bool thins_early_points;
    guide likeness;
    bool
        fits_guide; /* a variational generation finds its sums, from SUM_OBSERVED on, and no more */

    /* Optional. It is measured in place of the observables, in the sums from SUM_OBSERVED on. */
    void (*measure_instead)(const void *subject, const struct measured_packet *sample,
                            const struct lane_sums *sums);
    const void *subject;

    const trial_function *variants;
    int variant_count, kets;

    struct walk_thread *threads; /* see walk_device.h; NULL if the call has failed */
    int callers_level;           /* of OpenMP's nesting */
} walk;

walk walk_create(adlb_context *context, const problem *nuclear);
void walk_destroy(walk *self);

/* A VMC walker is its positions; a GFMC walker is those, its amplitudes and a tag. */
mc_model walk_variational_model(walk *self);
mc_model walk_optimiser_model(walk *self, size_t most_sums);
mc_model walk_projection_model(walk *self);

/* Whether the threads share one packet, for want of cache, rather than taking one each. */
bool walk_threads_share(const problem *nuclear);

/* Computes a piece of the packet at `common`, which need not be aligned. */
bool walk_answer_piece(const walk *self, const void *common, int piece, void *answer);

/* The kernels of a generation. */
KERNEL_DECLARE(void, walk_variationally, (const walk *self, const workplace *where, mc_unit *unit));
KERNEL_DECLARE(void, start_projection,
               (const walk *self, const workplace *where, mc_unit *unit, const double *sources));
KERNEL_DECLARE(void, walk_in_time, (const walk *self, const workplace *where, mc_unit *unit));

/* Returns the answer, of *bytes, for the caller to free; NULL if the call fails. */
KERNEL_DECLARE(void *, answer_strand, (const walk *self, const void *task, size_t *bytes));

#endif
