#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t text_copy(const char *value, char *text, int64_t capacity) {
    const int64_t length = (int64_t)strlen(value);
    if (capacity > 0) {
        const int64_t kept = length < capacity ? length : capacity - 1;
        memcpy(text, value, (size_t)kept);
        text[kept] = '\0';
    }
    return length;
}

phrase text_bytes(int64_t nbytes) {
    phrase out;
    if (nbytes < 1024) {
        snprintf(out.chars, sizeof out.chars, "%" PRId64 " byte%s", nbytes, nbytes == 1 ? "" : "s");
        return out;
    }
    int unit = 0;
    double amount = (double)nbytes / 1024;
    for (; amount >= 1023.95; unit++)
        amount /= 1024;
    /* Not %f, whose decimal mark follows the program's locale. */
    const int tenths = (int)(amount * 10 + 0.5);
    snprintf(out.chars, sizeof out.chars, "%d.%d %ciB", tenths / 10, tenths % 10, "KMGTPE"[unit]);
    return out;
}

phrase text_tuple(int32_t ndim, const int64_t *numbers) {
    phrase out = {"("};
    size_t at = 1;
    for (int32_t axis = 0; axis < ndim && axis < GSH_MAX_NDIM; axis++)
        at += (size_t)snprintf(out.chars + at, sizeof out.chars - at, "%s%" PRId64,
                               axis ? ", " : "", numbers[axis]);
    snprintf(out.chars + at, sizeof out.chars - at, "%s)", ndim == 1 ? "," : "");
    return out;
}

static wordings spell_both(int32_t ndim, const int64_t *numbers, int64_t base) {
    int64_t reversed[GSH_MAX_NDIM];
    const int32_t count = ndim < GSH_MAX_NDIM ? ndim : GSH_MAX_NDIM;
    for (int32_t axis = 0; axis < count; axis++)
        reversed[count - 1 - axis] = numbers[axis] + (numbers[axis] < INT64_MAX ? base : 0);
    wordings out;
    snprintf(out.chars, sizeof out.chars, BY_ORDER("%.190s", "%.190s"),
             text_tuple(count, numbers).chars, text_tuple(count, reversed).chars);
    return out;
}

wordings text_shape(int32_t ndim, const int64_t *shape) {
    return spell_both(ndim, shape, 0);
}

wordings text_place(int32_t ndim, const int64_t *index) {
    return spell_both(ndim, index, 1);
}

wordings text_axis(int32_t ndim, int32_t axis) {
    wordings out;
    snprintf(out.chars, sizeof out.chars, BY_ORDER("%d", "%" PRId64), axis, (int64_t)ndim - axis);
    return out;
}

enum { MARK_BYTES = sizeof ORDER_C - 1 };

static bool is_mark(const char *at, const char *mark) {
    return strncmp(at, mark, MARK_BYTES) == 0;
}

int64_t text_choose(const char *message, int32_t axes, char *text, int64_t capacity) {
    const char *unwanted = axes == GSH_AXES_FORTRAN ? ORDER_C : ORDER_FORTRAN;
    int64_t length = 0;
    bool skipping = false;
    for (const char *at = message; *at;) {
        if (is_mark(at, ORDER_C) || is_mark(at, ORDER_FORTRAN) || is_mark(at, ORDER_BOTH)) {
            skipping = is_mark(at, unwanted);
            at += MARK_BYTES;
            continue;
        }
        if (!skipping && ++length < capacity)
            text[length - 1] = *at;
        at++;
    }
    if (capacity > 0)
        text[length < capacity ? length : capacity - 1] = '\0';
    return length;
}

phrase text_trim_lower(const char *value) {
    while (isspace((unsigned char)*value))
        value++;
    size_t length = strlen(value);
    while (length > 0 && isspace((unsigned char)value[length - 1]))
        length--;
    phrase out = {{0}};
    for (size_t i = 0; i < length && i < sizeof out.chars - 1; i++)
        out.chars[i] = (char)(value[i] >= 'A' && value[i] <= 'Z' ? value[i] + 32 : value[i]);
    if (length >= sizeof out.chars)
        memset(out.chars + sizeof out.chars - 4, '.', 3);
    return out;
}

void writer_add(writer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int64_t more = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (out->failed || more < 0) {
        out->failed = true;
        return;
    }
    if (out->length + more >= out->capacity) {
        const int64_t capacity = 2 * (out->length + more) + 64;
        char *chars = realloc(out->chars, (size_t)capacity);
        if (!chars) {
            out->failed = true;
            return;
        }
        out->chars = chars;
        out->capacity = capacity;
    }
    va_start(arguments, format);
    vsnprintf(out->chars + out->length, (size_t)(out->capacity - out->length), format, arguments);
    va_end(arguments);
    out->length += more;
}

bool text_parse_count(const char *value, int64_t *count) {
    const phrase digits = text_trim_lower(value);
    if (!isdigit((unsigned char)digits.chars[0]))
        return false;
    char *end = NULL;
    errno = 0;
    *count = strtoll(digits.chars, &end, 10);
    return errno == 0 && *end == '\0';
}

bool text_parse_real(const char *text, double *value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = NULL;
    *value = plain ? strtod_l(text, &end, plain) : strtod(text, &end);
    if (plain)
        freelocale(plain);
    return *end == '\0';
}

bool environment_flag(const char *name) {
    static const char *const off[] = {"", "0", "false", "no", "off"};
    const char *value = getenv(name);
    const phrase word = text_trim_lower(value ? value : "");
    for (size_t i = 0; i < sizeof off / sizeof *off; i++)
        if (strcmp(word.chars, off[i]) == 0)
            return false;
    return true;
}
