/* Checkpoints: one HDF5 file with the run's state and its walkers. It is written under another name
 * and then renamed, so a crash at any moment leaves a whole checkpoint. Only client 0 uses HDF5 on
 * it. All calls but the first two are collective, and leave their failure in the context. */
#ifndef MONTECARLO_CHECKPOINT_H
#define MONTECARLO_CHECKPOINT_H

#include "montecarlo/engine.h"

/* The caller frees them. */
char *mc_checkpoint_inputs(adlb_context *context, const char *path);

/* The value of the line "walkers=" in its inputs. */
uint64_t mc_checkpoint_walkers_asked(adlb_context *context, const char *path);

/* Fails if it is damaged, or belongs to another calculation. */
void mc_checkpoint_open(mc_session *session);

/* Each leaves its argument as it is if the checkpoint was written before that was made. */
void mc_checkpoint_restore_block(mc_session *session, mc_block *block);
void mc_checkpoint_restore_population(mc_population *population);

/* The `count` values that were kept as "owner/part", or NULL. The caller frees them. */
double *mc_checkpoint_read_kept(mc_session *session, const char *owner, const char *part,
                                size_t count);

/* What mc_session_keep_sums would hold, or NULL if there is none. The caller frees it. */
double *mc_checkpoint_read_sums(mc_session *session, const char *owner, const char *part,
                                size_t rows, size_t width);

/* Not collective. Fails if the disk has no room for the walkers and state that the session now has.
 */
void mc_checkpoint_check_room(const mc_session *session);

/* Sets settings.checkpoint to a free name from settings.checkpoint_stem. */
bool mc_checkpoint_choose_name(mc_session *session);

void mc_checkpoint_write(mc_session *session);

#endif
