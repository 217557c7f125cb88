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

phrase text_bytes(int64_t nbytes);                       /* "12.0 GiB" */
phrase text_tuple(int32_t ndim, const int64_t *numbers); /* "(3, 4)" */

/* A message holds two wordings of each shape, axis and index, one for each GSH_AXES_ constant, and
 * whoever reads it picks one. So no call needs to be told its caller's language, and a message can
 * pass between threads and ranks. The marks are noncharacters, which Unicode keeps for a program's
 * own use. */
#define ORDER_C "\xef\xb7\x90"
#define ORDER_FORTRAN "\xef\xb7\x91"
#define ORDER_BOTH "\xef\xb7\x92"

/* Joins two string literals, which may be parts of a format. */
#define BY_ORDER(c, fortran) ORDER_C c ORDER_FORTRAN fortran ORDER_BOTH

typedef struct wordings {
    char chars[400];
} wordings;

wordings text_shape(int32_t ndim, const int64_t *shape); /* "(3, 4)" or "(4, 3)" */
wordings text_place(int32_t ndim, const int64_t *index); /* "(0, 2)" or "(3, 1)" */
wordings text_axis(int32_t ndim, int32_t axis);          /* of three axes, "0" or "3" */

/* As text_copy, with the wording for `axes`. */
int64_t text_choose(const char *message, int32_t axes, char *text, int64_t capacity);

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
