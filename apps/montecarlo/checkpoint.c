#include "montecarlo/checkpoint.h"

#include "base/memory.h"
#include "io/output_claim.h"
#include "montecarlo/checkpoint_parts.h"
#include "montecarlo/checkpoint_walkers.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char FORMAT[] = "adlb-checkpoint";

/* Version 2 has families: see checkpoint_parts.c, and adopt_replicas in projection.c. Version 3 has
 * the walkers in the same file. Since version 4 a projection's rows may be of any width. */
enum { FORMAT_VERSION = 4, DATASET_NAME_BYTES = 2 * MC_NAME_BYTES };

/* The dataset /populations/NAME. The first four fix the layout. */
enum {
    WALKERS,
    UNIT_WALKERS,
    REPLICAS,
    WALKER_BYTES,
    GENERATION,
    ALL_GENERATIONS,
    STEPS,
    TIME_STEP,
    REFERENCE_ENERGY,
    POPULATION_FIELDS
};

static void describe(const mc_population *population, double fields[POPULATION_FIELDS])
{
    fields[WALKERS] = (double)population->layout.walkers;
    fields[UNIT_WALKERS] = (double)population->layout.unit_walkers;
    fields[REPLICAS] = (double)population->layout.replicas;
    fields[WALKER_BYTES] = (double)population->model.walker_bytes;
    fields[GENERATION] = (double)population->generation;
    fields[ALL_GENERATIONS] = (double)population->all_generations;
    fields[STEPS] = population->stride.steps;
    fields[TIME_STEP] = population->stride.time_step;
    fields[REFERENCE_ENERGY] = population->stride.reference_energy;
}

/* The first line of `lines` that `others` lacks, or NULL. */
static const char *first_own_line(const char *lines, const char *others)
{
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        const char *other = others;
        while (*other && (strcspn(other, "\n") != length || strncmp(other, lines, length) != 0))
            other = *strchrnul(other, '\n') ? strchrnul(other, '\n') + 1 : "";
        if (!*other)
            return lines;
    }
    return NULL;
}

static void compare_inputs(mc_session *session, const char *saved)
{
    const char *theirs = first_own_line(saved, session->settings.inputs);
    const char *ours = first_own_line(session->settings.inputs, saved);
    if (!theirs && !ours)
        return;
    theirs = theirs ? theirs : "nothing";
    ours = ours ? ours : "nothing";
    context_fail(session->context,
                 "%s is from another calculation: it has %.*s where this run has %.*s",
                 session->settings.resume, (int)strcspn(theirs, "\n"), theirs,
                 (int)strcspn(ours, "\n"), ours);
}

char *mc_checkpoint_inputs(adlb_context *context, const char *path)
{
    result_file file = result_open(context, path, FORMAT, FORMAT_VERSION);
    char *inputs = result_text(&file, "inputs");
    result_close(&file);
    return inputs;
}

uint64_t mc_checkpoint_walkers_asked(adlb_context *context, const char *path)
{
    static const char KEY[] = "\nwalkers=";
    SCOPED char *inputs = mc_checkpoint_inputs(context, path);
    const char *line = inputs ? strstr(inputs, KEY) : NULL;
    return line ? strtoull(line + strlen(KEY), NULL, 10) : 0;
}

static void open_state(mc_session *session)
{
    const mc_settings *settings = &session->settings;
    result_file *file = &session->resumed;
    *file = result_open(session->context, settings->resume, FORMAT, FORMAT_VERSION);
    session->origin = (mc_origin){file->format_version, result_real(file, "stamp"), 0, 0};
    if (file->format_version < 3) {
        session->origin.part_serial = result_integer(file, "part_serial");
        session->origin.part_count = result_integer(file, "part_count");
        result_checked(file, session->origin.part_count > 0 ? 0 : -1, "part_count");
    }
    int64_t seed = result_integer(file, "seed");
    if ((uint64_t)seed != settings->seed)
        context_fail(session->context, "%s was written with --seed %lld", file->path,
                     (long long)seed);
    char *inputs = result_text(file, "inputs");
    if (inputs)
        compare_inputs(session, inputs);
    free(inputs);
}

void mc_checkpoint_open(mc_session *session)
{
    if (session->rank == 0)
        open_state(session);
    if (mc_session_agree(session))
        team_broadcast(session->comm, &session->origin, sizeof session->origin, 0);
}

/* Rows that were saved narrower than `width` end in zeros. */
static double *read_widened(result_file *file, const char *name, size_t rows, size_t width)
{
    size_t count = 0;
    SCOPED double *saved = result_read(file, name, H5T_NATIVE_DOUBLE, &count);
    size_t saved_width = count / rows;
    if (count % rows != 0 || saved_width < MC_FIRST_MODEL_SUM)
        context_fail(file->context, "%s is from another calculation: %s does not hold %zu rows",
                     file->path, name, rows);
    else if (saved_width > width)
        context_fail(file->context,
                     "%s is from a later release: it has %zu sums a row, and this one knows %zu",
                     file->path, saved_width, width);
    double *values = context_ok(file->context)
                         ? memory_allocate(file->context, rows * width, sizeof *values)
                         : NULL;
    for (size_t row = 0; values && row < rows; row++)
        memcpy(values + row * width, saved + row * saved_width, saved_width * sizeof *values);
    return values;
}

/* NULL if the dataset is not there, or on failure. If `rows` is not 0, the values are that many
 * rows of sums. */
static double *read_state(mc_session *session, const char *folder, const char *name, size_t count,
                          size_t rows)
{
    char path[DATASET_NAME_BYTES];
    snprintf(path, sizeof path, "/%s/%s", folder, name);
    if (!mc_session_agree(session))
        return NULL;
    bool is_there = session->rank == 0 && result_has(&session->resumed, path);
    team_broadcast(session->comm, &is_there, sizeof is_there, 0);
    double *values = NULL;
    if (is_there && session->rank != 0)
        values = memory_allocate(session->context, count, sizeof *values);
    else if (is_there)
        values = rows > 0 ? read_widened(&session->resumed, path, rows, count / rows)
                          : mc_read_exactly(&session->resumed, path, H5T_NATIVE_DOUBLE, count);
    if (!mc_session_agree(session) || !values) {
        free(values);
        return NULL;
    }
    team_broadcast(session->comm, values, count * sizeof *values, 0);
    return values;
}

static double *read_part(mc_session *session, const char *owner, const char *part, size_t count,
                         size_t rows)
{
    char name[MC_NAME_BYTES];
    snprintf(name, sizeof name, "%s/%s", owner, part);
    return read_state(session, "kept", name, count, rows);
}

double *mc_checkpoint_read_kept(mc_session *session, const char *owner, const char *part,
                                size_t count)
{
    return read_part(session, owner, part, count, 0);
}

double *mc_checkpoint_read_sums(mc_session *session, const char *owner, const char *part,
                                size_t rows, size_t width)
{
    return read_part(session, owner, part, rows * width, rows);
}

void mc_checkpoint_restore_block(mc_session *session, mc_block *block)
{
    double *values = read_state(session, "kept", block->name, block->count, block->sum_rows);
    if (values)
        memcpy(block->values, values, block->count * sizeof *values);
    free(values);
}

void mc_checkpoint_restore_population(mc_population *population)
{
    mc_session *session = population->session;
    double *saved = read_state(session, "populations", population->name, POPULATION_FIELDS, 0);
    if (!saved)
        return;
    double own[POPULATION_FIELDS];
    describe(population, own);
    bool is_in_replicas = population->model.has_families && session->origin.version == 1;
    size_t replicas = (size_t)saved[REPLICAS];
    if (is_in_replicas) {
        own[REPLICAS] = saved[REPLICAS];
        own[WALKER_BYTES] -= sizeof(mc_tag);
    }
    for (int field = 0; field < GENERATION; field++)
        if (saved[field] != own[field])
            context_fail(
                session->context,
                "%s is from another calculation: it has %.0f walkers of %.0f bytes in units "
                "of %.0f, and this run %.0f of %.0f in units of %.0f",
                session->settings.resume, saved[WALKERS], saved[WALKER_BYTES], saved[UNIT_WALKERS],
                own[WALKERS], own[WALKER_BYTES], own[UNIT_WALKERS]);
    population->generation = (uint64_t)saved[GENERATION];
    population->all_generations = (uint64_t)saved[ALL_GENERATIONS];
    population->stride = (mc_stride){(int)saved[STEPS], saved[TIME_STEP], saved[REFERENCE_ENERGY]};
    free(saved);
    if (population->generation > 0 && context_ok(session->context))
        mc_population_go_home(population);
    if (!mc_session_agree(session) || population->generation == 0)
        return;
    if (session->origin.version < 3)
        mc_parts_read(population, is_in_replicas, replicas);
    else
        mc_walkers_read(population);
}

static void write_array(result_file *file, const char *name, hid_t type, size_t count,
                        const void *values)
{
    result_write(file, name, type, 1, &(hsize_t){count}, values, NULL);
}

/* Returns the name of the draft, which is closed and lacks only the walkers' bytes. */
static char *write_state(const mc_session *session, double stamp, uint64_t *offsets)
{
    result_file file = result_create_checkpoint(session->context, session->settings.checkpoint,
                                                FORMAT, FORMAT_VERSION);
    result_set_text(&file, "inputs", session->settings.inputs);
    result_set_integer(&file, "seed", (int64_t)session->settings.seed);
    result_set_real(&file, "stamp", stamp);
    char name[DATASET_NAME_BYTES];
    for (const mc_block *block = session->blocks; block; block = block->next) {
        snprintf(name, sizeof name, "/kept/%s", block->name);
        if (block->name[0])
            write_array(&file, name, H5T_NATIVE_DOUBLE, block->count, block->values);
    }
    for (const mc_population *each = session->populations; each; each = each->next) {
        double fields[POPULATION_FIELDS];
        describe(each, fields);
        snprintf(name, sizeof name, "/populations/%s", each->name);
        write_array(&file, name, H5T_NATIVE_DOUBLE, POPULATION_FIELDS, fields);
        *offsets++ = each->generation > 0 ? mc_walkers_make_room(&file, each) : 0;
    }
    HOLD_SHARED_LIBRARIES(session->context);
    if (file.file >= 0)
        result_checked(&file, H5Fclose(file.file), "the file");
    return file.draft_name;
}

void mc_checkpoint_check_room(const mc_session *session)
{
    if (session->rank != 0 || !session->settings.checkpoint)
        return;
    double bytes = 0;
    for (const mc_block *block = session->blocks; block; block = block->next)
        bytes += block->name[0] ? (double)(block->count * sizeof(double)) : 0;
    for (const mc_population *each = session->populations; each; each = each->next)
        bytes += (double)mc_walkers_bytes(each);
    /* The last checkpoint stays until the next is whole. */
    const char *path = session->settings.checkpoint;
    output_check_room(session->context,
                      &(planned_output){path, bytes, access(path, F_OK) == 0 ? 1 : 2}, 1);
}

/* A name that cannot be claimed for another reason fails later, with its cause. */
static bool is_taken(adlb_context *context, const char *path, bool may_replace)
{
    return (!may_replace && access(path, F_OK) == 0) ||
           (!output_claim(context, path) && errno == EWOULDBLOCK);
}

bool mc_checkpoint_choose_name(mc_session *session)
{
    const char *stem = session->settings.checkpoint_stem;
    char *path = mc_session_allocate(session, PATH_MAX, 1);
    if (!mc_session_agree(session))
        return false;
    snprintf(path, PATH_MAX, "%s.checkpoint", stem);
    for (int number = 2;
         session->rank == 0 && is_taken(session->context, path, session->settings.may_replace);)
        snprintf(path, PATH_MAX, "%s.%d.checkpoint", stem, number++);
    team_broadcast(session->comm, path, PATH_MAX, 0);
    session->settings.checkpoint = path;
    return true;
}

/* A run that was killed while it saved has left one, which may be large. */
static void remove_drafts(adlb_context *context, const char *checkpoint)
{
    const char *name = basename(checkpoint);
    SCOPED char *folder = memory_format(context, "%.*s.", (int)(name - checkpoint), checkpoint);
    SCOPED char *start = memory_format(context, "%s.draft-", name);
    if (folder && start)
        mc_remove_files(folder, start, "*-+([0-9])");
}

void mc_checkpoint_write(mc_session *session)
{
    const char *path = session->settings.checkpoint;
    size_t count = 0;
    for (const mc_population *each = session->populations; each; each = each->next)
        count++;
    struct {
        double stamp;
        char name[PATH_MAX];
    } draft = {clock_seconds(), ""};
    SCOPED uint64_t *offsets = memory_allocate(session->context, count, sizeof *offsets);
    char *draft_name = NULL;
    if (session->rank == 0 && context_ok(session->context)) {
        if (!session->has_saved)
            remove_drafts(session->context, path);
        draft_name = write_state(session, draft.stamp, offsets);
        snprintf(draft.name, sizeof draft.name, "%s", draft_name ? draft_name : "");
    }
    if (mc_session_agree(session)) {
        team_broadcast(session->comm, &draft, sizeof draft, 0);
        team_broadcast(session->comm, offsets, count * sizeof *offsets, 0);
        const uint64_t *offset = offsets;
        for (const mc_population *each = session->populations; each; each = each->next, offset++)
            if (each->generation > 0)
                mc_walkers_write(each, draft.name, *offset, draft.stamp);
    }
    if (output_publish(session->context, draft_name, path) && !session->has_saved)
        mc_parts_remove(session->context, path);
    session->has_saved = true;
}
