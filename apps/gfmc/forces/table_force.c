#include "gfmc/forces/table_force.h"

#include "base/memory.h"
#include "gfmc/forces/reprojection.h"
#include "io/text_file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_ROWS = 100000, MOST_COLUMNS = 1 + ARGONNE_OPERATORS, STENCIL_ROWS = 4 };
#define STRONGEST_MEV 1e6
#define STRONGEST_AT_END_MEV 1e-3
#define NARROWEST_STEP_FM 1e-6

typedef struct {
    double r_fm, v_mev[ARGONNE_OPERATORS];
} table_row;

/* One block, which starts with the force that callers see. */
typedef struct {
    pair_force whole, propagated;
    char name[32];
    int row_count;
    table_row rows[];
} table;

typedef struct {
    size_t count;
    int operator_in[MOST_COLUMNS]; /* the first column has the distance instead */
} header;

/* The cubic through the four nearest rows. It is flat before the first row, and zero past the last.
 */
static void strong_part(const pair_force *self, double r_fm, double v_mev[OPERATOR_COUNT])
{
    const table *own = self->details;
    self->original->strong(self->original, r_fm, v_mev);
    memset(v_mev, 0, ARGONNE_OPERATORS * sizeof *v_mev);
    if (r_fm > own->rows[own->row_count - 1].r_fm)
        return;
    const double r = fmax(r_fm, own->rows[0].r_fm);
    int first = 0;
    for (int last = own->row_count - STENCIL_ROWS; first < last;) {
        const int middle = (first + last) / 2;
        if (own->rows[middle + 2].r_fm < r)
            first = middle + 1;
        else
            last = middle;
    }
    const table_row *near = &own->rows[first];
    for (int k = 0; k < STENCIL_ROWS; k++) {
        double weight = 1;
        for (int other = 0; other < STENCIL_ROWS; other++)
            if (other != k)
                weight *= (r - near[other].r_fm) / (near[k].r_fm - near[other].r_fm);
        for (int p = 0; p < ARGONNE_OPERATORS; p++)
            v_mev[p] += weight * near[k].v_mev[p];
    }
}

/* Such as "v7"; -1 for any other text. */
static int operator_named(const char *text)
{
    for (int p = 0; p < ARGONNE_OPERATORS; p++) {
        char name[16];
        snprintf(name, sizeof name, "v%d", p + 1);
        if (strcasecmp(text, name) == 0)
            return p;
    }
    return -1;
}

/* It may follow titles, and be a comment as NumPy writes it. */
static char *header_line(text_file *file)
{
    for (char *line; (line = text_line(file));) {
        line += strspn(line, "# \t\",;");
        if (strncasecmp(line, "r_fm", 4) == 0 && strchr(" \t\",;", line[4]))
            return line;
    }
    context_fail(file->context, "%s has no header that starts with r_fm, as in r_fm,v1,v2",
                 file->path);
    return NULL;
}

static bool read_header(text_file *file, header *columns)
{
    char *line = header_line(file), *fields[MOST_COLUMNS];
    bool is_seen[ARGONNE_OPERATORS] = {false};
    if (!line)
        return false;
    columns->count = text_split(file, line, fields, MOST_COLUMNS);
    if (columns->count < 2 || columns->count > MOST_COLUMNS)
        return text_fail(file, "the header must name 1 to 18 columns after r_fm");
    for (size_t k = 1; k < columns->count; k++) {
        const int p = columns->operator_in[k] = operator_named(fields[k]);
        if (p < 0)
            return text_fail(file, "there is no column \"%.40s\"; they are v1 to v18", fields[k]);
        if (is_seen[p])
            return text_fail(file, "v%d is given twice", p + 1);
        is_seen[p] = true;
    }
    return true;
}

static bool read_row(text_file *file, const header *columns, char **fields, table_row *row)
{
    *row = (table_row){.r_fm = text_real(file, fields[0], "r_fm") + 0.0};
    for (size_t k = 1; k < columns->count; k++) {
        const int p = columns->operator_in[k];
        row->v_mev[p] = text_real(file, fields[k], "a value") + 0.0; /* no minus zero */
        if (fabs(row->v_mev[p]) > STRONGEST_MEV)
            return text_fail(file, "v%d is beyond %g MeV", p + 1, STRONGEST_MEV);
    }
    return context_ok(file->context);
}

/* A cubic would bridge missing rows without a sign of trouble. */
static bool check_step(text_file *file, const table *self, double r_fm)
{
    const double before_fm = self->row_count ? self->rows[self->row_count - 1].r_fm : 0;
    const double widest_fm = 0.1 + 0.1 * before_fm;
    if (r_fm < before_fm + (self->row_count ? NARROWEST_STEP_FM / 2 : 0))
        return text_fail(file, "r_fm must rise from 0 or more by at least %g a row, but is %g",
                         NARROWEST_STEP_FM, r_fm);
    if (r_fm > before_fm + widest_fm + NARROWEST_STEP_FM)
        return text_fail(file, "the step from %g to %g fm is too wide; it may be %g fm here",
                         before_fm, r_fm, widest_fm);
    return true;
}

static bool check_end(text_file *file, const table *self)
{
    if (self->row_count < STENCIL_ROWS)
        return text_fail(file, "the table needs at least %d rows", STENCIL_ROWS);
    const table_row *last = &self->rows[self->row_count - 1];
    for (int p = 0; p < ARGONNE_OPERATORS; p++)
        if (fabs(last->v_mev[p]) > STRONGEST_AT_END_MEV)
            return text_fail(file,
                             "the table ends at %g fm, where v%d is still %g MeV; go on until all "
                             "are within %g MeV of zero",
                             last->r_fm, p + 1, last->v_mev[p], STRONGEST_AT_END_MEV);
    return true;
}

static bool read_rows(text_file *file, const header *columns, table **growing)
{
    char *fields[MOST_COLUMNS];
    int capacity = 0;
    for (size_t count; (count = text_fields(file, fields, MOST_COLUMNS));) {
        table_row row;
        if (count != columns->count)
            return text_fail(file, "the header has %zu columns, but this row has %zu",
                             columns->count, count);
        if (!read_row(file, columns, fields, &row) || !check_step(file, *growing, row.r_fm))
            return false;
        if ((*growing)->row_count == MOST_ROWS)
            return text_fail(file, "the table has more than %d rows", MOST_ROWS);
        if ((*growing)->row_count == capacity) {
            capacity = 2 * capacity + 256;
            if (!memory_resize(file->context, growing, 1,
                               sizeof(table) + (size_t)capacity * sizeof row))
                return false;
        }
        (*growing)->rows[(*growing)->row_count++] = row;
    }
    return context_ok(file->context) && check_end(file, *growing);
}

/* FNV-1a. */
static uint32_t checksum(const table *self)
{
    const unsigned char *bytes = (const unsigned char *)self->rows;
    uint32_t sum = 2166136261U;
    for (size_t k = 0; k < (size_t)self->row_count * sizeof(table_row); k++)
        sum = (sum ^ bytes[k]) * 16777619U;
    return sum;
}

static bool has_any(const table *self, int first_operator, int end_operator)
{
    for (int k = 0; k < self->row_count; k++)
        for (int p = first_operator; p < end_operator; p++)
            if (self->rows[k].v_mev[p] != 0)
                return true;
    return false;
}

static void describe(table *self, const pair_force *original)
{
    snprintf(self->name, sizeof self->name, "%s-table-%08" PRIx32, original->name, checksum(self));
    self->whole = *original;
    self->whole.name = self->name;
    self->whole.strong = strong_part;
    self->whole.is_infinite_at_origin = false;
    self->whole.original = original;
    self->whole.details = self;
    if (original->operator_count <= ARGONNE_OPERATORS)
        self->whole.operator_count =
            has_any(self, OP_TENSOR, ARGONNE_OPERATORS) ? ARGONNE_OPERATORS : OP_TENSOR;

    self->propagated = original->propagated ? *original->propagated : self->whole;
    if (!original->propagated)
        self->propagated.strong = reprojected_strong_part;
    self->propagated.details = &self->whole;
    self->whole.propagated = has_any(self, OP_L2, OP_ISOTENSOR) ? &self->propagated : NULL;
}

pair_force *table_force_read(adlb_context *context, const pair_force *original, const char *path)
{
    table *self = memory_allocate(context, 1, sizeof *self);
    text_file file = text_open(context, path);
    header columns = {0};
    const bool is_read = self && read_header(&file, &columns) && read_rows(&file, &columns, &self);
    if (!text_close(&file) || !is_read) {
        free(self);
        return NULL;
    }
    describe(self, original);
    return &self->whole;
}
