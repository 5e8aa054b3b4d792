/* Text files as people save them, plain or compressed, read a line at a time, with errors that name
 * file and line. docs/limits.md lists what is understood. Once the call has failed, a file
 * seems to end, and text_close says so. */
#ifndef APPS_IO_TEXT_FILE_H
#define APPS_IO_TEXT_FILE_H

#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_MOST_LINE_BYTES = 1 << 20 };

typedef struct {
    adlb_context *context;
    const char *path;
    long line_number;
    bool line_ended; /* false for a last line that has no line ending */
    FILE *stream;
    char *line;

    bool has_decimal_points, has_decimal_commas;
} text_file;

/* They differ in the limit on the file's size. Close the result even if it could not be opened. */
text_file text_open(adlb_context *context, const char *path);
text_file text_open_large(adlb_context *context, const char *path);

/* Text that is not copied; `path` names it in messages. */
text_file text_open_memory(adlb_context *context, const char *path, char *text);

/* Returns context_ok. */
bool text_close(text_file *self);

/* The next line without its ending (LF, CRLF or CR) or a UTF-8 byte-order mark; NULL at the end.
 * The caller may change it, until the next call. */
char *text_line(text_file *self);

/* Splits the current line at blanks, commas, semicolons and quotes; '#' starts a comment. Stores up
 * to `capacity` fields and returns how many there are. Commas between digits are decimal where
 * semicolons or tabs part the fields, and are refused beside other separators. */
size_t text_split(text_file *self, char *line, char **fields, size_t capacity);

/* text_split of the next line that has any fields; 0 at the end. */
size_t text_fields(text_file *self, char **fields, size_t capacity);

/* The same, past any titles: lines that start with no number, and in which most fields are none. */
size_t text_fields_past_titles(text_file *self, char **fields, size_t capacity);

/* Fails with "path:line: message". Its value is false. */
#define text_fail(self, ...) (text_record_failure(self, __VA_ARGS__), context_false())
void text_record_failure(const text_file *self, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
void text_fail_at(adlb_context *context, const char *path, long line, const char *format,
                  va_list arguments);

/* strtod that also reads Fortran's 1.5D-3 and 1.5-103. */
double text_scan_real(const char *text, char **rest);

/* Whether all of `text` is one finite number. */
bool text_to_real(const char *text, double *value);

/* The same for a field of the current line; anything else fails, naming `what`, and gives 0. */
double text_real(const text_file *self, const char *field, const char *what);

/* Replaces control characters, and all but ASCII if the text is no UTF-8, by '?'. */
char *make_printable(char *text);

#endif
