/* Text for callers and for messages. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <gpushim.h>
#include <stdbool.h>

/* Copies as much as fits, and gives the whole length. */
int64_t text_copy(const char *value, char *text, int64_t capacity);

/* Short text returned by value, so that `.chars` can be an argument of fail(). */
typedef struct phrase {
    char chars[200];
} phrase;

phrase text_bytes(int64_t nbytes);                     /* "12.0 GiB" */
phrase text_shape(int32_t ndim, const int64_t *shape); /* "(3, 4)" */

/* What does not fit ends in "...", so that no parser takes its beginning for the whole. */
phrase text_trim_lower(const char *value);

/* Text that grows. Start from zero, and free `chars`. */
typedef struct writer {
    char *chars;
    int64_t length, capacity;
    bool failed; /* host memory ran out */
} writer;

void writer_add(writer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Reads a decimal number of at least 0, with nothing but blanks around it. */
bool text_parse_count(const char *value, int64_t *count);

/* Reads a number with a point, whatever the program's locale. False if anything follows it. */
bool text_parse_real(const char *text, double *value);

/* Whether an environment variable is set to anything but "", 0, false, no or off. */
bool environment_flag(const char *name);

#endif
