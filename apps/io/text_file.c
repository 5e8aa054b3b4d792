#include "io/text_file.h"

#include "base/memory.h"
#include "io/compressed_file.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char SEPARATORS[] = " \t\f,;\"", DIGITS[] = "0123456789";
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static text_file open_within(adlb_context *context, const char *path, uint64_t most_bytes)
{
    text_file self = {.context = context, .path = path};
    if (memory_resize(context, &self.line, TEXT_MOST_LINE_BYTES + 1, 1))
        self.stream = compressed_open(context, path, most_bytes);
    return self;
}

text_file text_open(adlb_context *context, const char *path)
{
    return open_within(context, path, MOST_SMALL_FILE_BYTES);
}

text_file text_open_large(adlb_context *context, const char *path)
{
    return open_within(context, path, MOST_LARGE_FILE_BYTES);
}

text_file text_open_memory(adlb_context *context, const char *path, char *text)
{
    text_file self = {.context = context, .path = path};
    if (memory_resize(context, &self.line, TEXT_MOST_LINE_BYTES + 1, 1) &&
        !(self.stream = fmemopen(text, strlen(text), "r")))
        memory_is_short(context);
    return self;
}

bool text_close(text_file *self)
{
    if (self->stream)
        fclose(self->stream);
    free(self->line);
    return context_ok(self->context);
}

/* Text copied from a page has typographic minus signs and no-break spaces. */
static void respell_in_ascii(char *line)
{
    static const char *const spellings[][2] = {{BYTE_ORDER_MARK, ""}, {"\u2212", "-"},
                                               {"\u2013", "-"},       {"\u00a0", " "},
                                               {"\u2009", " "},       {"\u202f", " "}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        size_t length = strlen(spellings[i][0]);
        char *to = line;
        for (const char *from = line; *from;)
            if (*from == *spellings[i][0] && strncmp(from, spellings[i][0], length) == 0) {
                to = mempcpy(to, spellings[i][1], strlen(spellings[i][1]));
                from += length;
            } else {
                *to++ = *from++;
            }
        *to = '\0';
    }
}

static char *refuse_line(const text_file *self, int byte)
{
    if (byte == 0)
        text_fail(self, "a zero byte: this is not UTF-8 text; if it is UTF-16, save it anew");
    else
        text_fail(self, "the line is longer than %d bytes", TEXT_MOST_LINE_BYTES);
    return NULL;
}

char *text_line(text_file *self)
{
    size_t length = 0;
    int byte = 0, all_bits = 0;
    if (!context_ok(self->context))
        return NULL;
    self->line_number++;
    while ((byte = getc_unlocked(self->stream)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == 0 || length == TEXT_MOST_LINE_BYTES)
            return refuse_line(self, byte);
        self->line[length++] = (char)byte;
        all_bits |= byte;
    }
    if (byte == EOF && length == 0) {
        self->line_number -= self->line_number > 1;
        return NULL;
    }
    self->line_ended = byte != EOF;
    if (byte == '\r' && (byte = getc_unlocked(self->stream)) != '\n')
        ungetc(byte, self->stream);
    self->line[length] = '\0';
    if (!isascii(all_bits))
        respell_in_ascii(self->line);
    return context_ok(self->context) ? self->line : NULL;
}

static bool may_hold_decimal_comma(const char *line)
{
    bool comma_in_number = false, other_separator = false;
    for (const char *at = line; *at && at[1]; at++) {
        if (!isdigit((unsigned char)*at))
            continue;
        comma_in_number |= at[1] == ',' && isdigit((unsigned char)at[2]);
        size_t gap = strspn(at + 1, " \t;\"");
        other_separator |= gap > 0 && at[1 + gap] && (at[1 + gap] != ',' || at[1] == '"');
    }
    return comma_in_number && other_separator;
}

/* A spreadsheet that writes decimal commas parts its cells by semicolons or tabs. */
static bool commas_are_decimal(const char *line)
{
    for (const char *at = line; (at = strchr(at, ',')); at++)
        if (at == line || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1]) ||
            at[1 + strcspn(at + 1, " \t,;\"")] == ',')
            return false;
    return strpbrk(line, ";\t");
}

static void resolve_commas(text_file *self, char *line)
{
    for (const char *at = line; !self->has_decimal_points && (at = strchr(at, '.')); at++)
        self->has_decimal_points = isdigit((unsigned char)at[1]);
    bool has_commas = strchr(line, ',') && may_hold_decimal_comma(line);
    self->has_decimal_commas |= has_commas;
    if (self->has_decimal_commas && self->has_decimal_points)
        text_fail(self, "the file has both decimal points and commas within numbers; write 0.5 "
                        "and 1000, not 0,5 and 1,000");
    if (has_commas && !commas_are_decimal(line))
        text_fail(self, "'%.60s' seems to use decimal commas; write 0.5, not 0,5", line);
    for (char *at = line; has_commas && (at = strchr(at, ','));)
        *at = '.';
}

/* A spreadsheet's cell that holds an error would pass for a comment, and its row go missing. */
static void cut_comment(const text_file *self, char *line)
{
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    char *comment = strchr(line, '#');
    for (size_t i = 0; comment && i < sizeof errors / sizeof *errors; i++)
        if (strncmp(comment, errors[i], strlen(errors[i])) == 0)
            text_fail(self, "a cell holds the spreadsheet's error %s", errors[i]);
    if (comment)
        memcpy(comment, " ", 2);
}

static bool is_title(const char *line)
{
    long numbers_over_words = 0;
    for (const char *at = line; *(at += strspn(at, SEPARATORS)); at += strcspn(at, SEPARATORS)) {
        bool numeric = isdigit((unsigned char)at[strspn(at, "+-.")]);
        if (numeric && at == line + strspn(line, SEPARATORS))
            return false;
        numbers_over_words += numeric ? 1 : -1;
    }
    return numbers_over_words <= 0;
}

size_t text_split(text_file *self, char *line, char **fields, size_t capacity)
{
    cut_comment(self, line);
    resolve_commas(self, line);
    size_t count = 0;
    char *rest = NULL;
    for (char *field = strtok_r(line, SEPARATORS, &rest); field;
         field = strtok_r(NULL, SEPARATORS, &rest), count++)
        if (count < capacity)
            fields[count] = field;
    return context_ok(self->context) ? count : 0;
}

size_t text_fields(text_file *self, char **fields, size_t capacity)
{
    size_t count = 0;
    for (char *line = NULL; count == 0 && (line = text_line(self));)
        count = text_split(self, line, fields, capacity);
    return count;
}

size_t text_fields_past_titles(text_file *self, char **fields, size_t capacity)
{
    for (char *line = NULL; (line = text_line(self));) {
        cut_comment(self, line);
        if (!is_title(line))
            return text_split(self, line, fields, capacity);
    }
    return 0;
}

void text_fail_at(adlb_context *context, const char *path, long line, const char *format,
                  va_list arguments)
{
    char cause[1024];
    vsnprintf(cause, sizeof cause, format, arguments);
    context_fail(context, "%s:%ld: %s", path, line, make_printable(cause));
}

void text_record_failure(const text_file *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_fail_at(self->context, self->path, self->line_number, format, arguments);
    va_end(arguments);
}

double text_scan_real(const char *text, char **rest)
{
    enum { MOST_MANTISSA_BYTES = 100 };
    double value = strtod(text, rest);
    size_t length = (size_t)(*rest - text);
    if (length == 0 || length > MOST_MANTISSA_BYTES || !**rest || !strchr("dD+-", **rest) ||
        strspn(text, " \t+-.0123456789") < length)
        return value;
    bool has_letter = isalpha((unsigned char)**rest);
    char *exponent = *rest + has_letter,
         *digits = exponent + (*exponent == '+' || *exponent == '-');
    char *end = digits + strspn(digits, DIGITS), respelled[MOST_MANTISSA_BYTES + 8];
    /* Fortran leaves out the letter to make room for a third digit. */
    bool is_exponent = has_letter ? end > digits && end - digits <= 4
                                  : end - digits == 3 && *end != '.' && memchr(text, '.', length);
    if (!is_exponent)
        return value;
    snprintf(respelled, sizeof respelled, "%.*se%.*s", (int)length, text, (int)(end - exponent),
             exponent);
    *rest = end;
    return strtod(respelled, NULL);
}

bool text_to_real(const char *text, double *value)
{
    char *rest = NULL;
    *value = text_scan_real(text, &rest);
    return rest != text && !*rest && isfinite(*value);
}

double text_real(const text_file *self, const char *field, const char *what)
{
    double value = 0;
    if (text_to_real(field, &value))
        return value;
    text_fail(self, "%s must be a finite number, not '%.60s'", what, field);
    return 0;
}

char *make_printable(char *text)
{
    json_t *valid = json_string(text);
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++)
        if (*byte < ' ' || *byte == 0x7f || (*byte > 0x7f && !valid))
            *byte = '?';
    json_decref(valid);
    return text;
}
