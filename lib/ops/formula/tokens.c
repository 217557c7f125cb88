#include "tokens.h"

#include <base/error.h>
#include <base/host.h>

#include <string.h>

/* What pasted text carries beside ASCII's blanks: a byte-order mark, and wide or thin spaces. */
static const char *const blanks[] = {"\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x89", "\xe2\x80\x8b",
                                     "\xe2\x80\xaf"};

/* Longer ones first. */
static const char *const symbols[] = {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_tail(char c) {
    return (c & 0xc0) == 0x80;
}

static size_t measure_blank(const char *at) {
    if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
        return 1;
    if (*at == '#')
        return strcspn(at, "\n\r");
    for (size_t i = 0; *at & 0x80 && i < sizeof blanks / sizeof *blanks; i++)
        if (strncmp(at, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    return 0;
}

/* Any letter beyond ASCII may be in a name, but not the punctuation and signs from U+2000 on. */
static bool is_in_name(const char *at) {
    const char c = *at;
    if (c & 0x80)
        return c != '\xe2' && !measure_blank(at);
    return c == '_' || is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static int digit_value(char c) {
    return is_digit(c)                              ? c - '0'
           : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10
                                                    : 99;
}

static const char *skip_digits(const char *at, int base) {
    while (digit_value(*at) < base || (*at == '_' && digit_value(at[1]) < base))
        at++;
    return at;
}

static constant read_whole(const char *at, const char *end, int base) {
    constant value = constant_from_whole(0);
    for (int32_t dtype = GSH_INT64; at < end; at++) {
        if (*at == '_')
            continue;
        const constant scale = constant_from_whole(base),
                       digit = constant_from_whole(digit_value(*at));
        if (value.real < 0x1p90) {
            value = constant_from_whole(value.whole * base + digit.whole);
        } else {
            constant_operate(OP_MULTIPLY, &dtype, &value, &scale);
            constant_operate(OP_ADD, &dtype, &value, &digit);
        }
    }
    return value;
}

static gsh_status read_real(const char *at, const char *end, double *value) {
    OWNED char *plain = NULL;
    TRY(host_allocate(end - at + 1, &plain));
    for (char *to = plain; at < end; at++)
        if (*at != '_')
            *to++ = (char)((*at | 0x20) == 'd' ? 'e' : *at);
    text_parse_real(plain, value);
    return GSH_OK;
}

/* As Python writes numbers. Fortran's `1d-3` is one too. */
static gsh_status read_number(formula_word *self) {
    const char *start = self->start, prefix = (char)(start[0] == '0' ? start[1] | 0x20 : 0);
    int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    base = base != 10 && digit_value(start[2]) < base ? base : 10;
    const char *digits = base == 10 ? start : start + 2, *whole_end = skip_digits(digits, base);
    const char *end = base == 10 && *whole_end == '.' ? skip_digits(whole_end + 1, 10) : whole_end;
    if (base == 10 && ((*end | 0x20) == 'e' || (*end | 0x20) == 'd')) {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = is_digit(*exponent) ? skip_digits(exponent, 10) : end;
    }
    const bool is_imaginary = base == 10 && (*end | 0x20) == 'j';
    self->kind = WORD_NUMBER;
    self->length = end + is_imaginary - start;
    self->dtype = is_imaginary ? GSH_COMPLEX128 : end == whole_end ? GSH_INT64 : GSH_FLOAT64;
    if (self->dtype == GSH_INT64)
        self->value = read_whole(digits, end, base);
    if (self->dtype == GSH_INT64 && (base != 10 || self->value.real < 0x1p99))
        return GSH_OK;
    double real = 0;
    TRY(read_real(start, end, &real));
    self->value = is_imaginary ? (constant){.imaginary = real} : constant_from_real(real);
    return GSH_OK;
}

gsh_status word_next(formula_word *self) {
    const char *at = self->start + self->length;
    for (size_t blank; (blank = measure_blank(at));)
        at += blank;
    self->start = at;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return read_number(self);
    self->kind = !*at ? WORD_END : is_in_name(at) ? WORD_NAME : WORD_SYMBOL;
    if (self->kind == WORD_NAME) {
        self->start += strncmp(at, "np.", 3) == 0 ? 3 : strncmp(at, "numpy.", 6) == 0 ? 6 : 0;
        for (at = self->start; is_in_name(at);)
            at++;
    } else if (self->kind == WORD_SYMBOL) {
        for (size_t i = 0; i < sizeof symbols / sizeof *symbols && at == self->start; i++)
            at += at[0] == symbols[i][0] && at[1] == symbols[i][1];
        do
            at++;
        while (is_tail(*at));
    }
    self->length = at - self->start;
    return self->kind == WORD_NAME && self->length == 0 ? word_refuse(self, "a name") : GSH_OK;
}

bool word_is(const formula_word *self, const char *spelling) {
    /* Typeset text has a minus sign of its own. */
    if (*self->start == '\xe2' && strncmp(self->start, "\xe2\x88\x92", 3) == 0)
        return strcmp(spelling, "-") == 0;
    return *self->start == *spelling && strncmp(self->start, spelling, (size_t)self->length) == 0 &&
           !spelling[self->length];
}

gsh_status word_blame(const formula_word *self, gsh_status status) {
    enum { REACH = 48 };
    const char *from = self->start - self->text > REACH ? self->start - REACH : self->text;
    const char *to = self->start + strnlen(self->start, REACH);
    while (from < self->start && is_tail(*from))
        from++;
    while (to > self->start && is_tail(*to))
        to--;
    char line[2 * REACH + 1] = {0};
    int place = 1, indent = 0;
    for (const char *at = self->text; at < to; at++) {
        place += at < self->start && !is_tail(*at);
        indent += at >= from && at < self->start && !is_tail(*at);
        if (at >= from)
            line[at - from] = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    }
    const char *before = from > self->text ? "..." : "";
    return fail(status, "%s\nat character %d of the formula:\n    %s%s%s\n    %*s^",
                error_message(), place, before, line, *to ? "..." : "",
                indent + (int)strlen(before), "");
}

gsh_status word_refuse(const formula_word *self, const char *expected) {
    const char *hint = word_is(self, "&&")   ? "; write `and`, or & between parentheses"
                       : word_is(self, "||") ? "; write `or`, or | between parentheses"
                       : word_is(self, "!")  ? "; write `not`, or ~"
                       : word_is(self, "=")  ? "; a comparison is written =="
                       : word_is(self, "[")  ? "; slice the array first, and pass the slice"
                       : word_is(self, ".")  ? "; a formula has functions, but no methods"
                                             : "";
    if (self->kind == WORD_END)
        error_write("syntax error: expected %s, but the formula ends", expected);
    else
        error_write("syntax error: expected %s, not `%.*s`%s", expected,
                    self->length < 40 ? (int)self->length : 40, self->start, hint);
    return word_blame(self, GSH_INVALID_ARGUMENT);
}
