#include "signature.h"

#include "tokens.h"
#include <base/dtype.h>
#include <base/error.h>
#include <base/host.h>
#include <base/text.h>
#include <kernels/covers.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static const struct {
    const char *name;
    int32_t dtype;
    bool has_vectors;
} numbers[] = {{"bool", GSH_BOOL, false},
               {"_Bool", GSH_BOOL, false},
               {"char", GSH_INT8, true},
               {"uchar", GSH_UINT8, true},
               {"short", GSH_INT16, true},
               {"ushort", GSH_UINT16, true},
               {"int", GSH_INT32, true},
               {"uint", GSH_UINT32, true},
               {"long", GSH_INT64, true},
               {"ulong", GSH_UINT64, true},
               {"longlong", GSH_INT64, true},
               {"ulonglong", GSH_UINT64, true},
               {"float", GSH_FLOAT32, true},
               {"double", GSH_FLOAT64, true},
               {"half", GSH_FLOAT16, true},
               {"__half", GSH_FLOAT16, true},
               {"int8_t", GSH_INT8, false},
               {"int16_t", GSH_INT16, false},
               {"int32_t", GSH_INT32, false},
               {"int64_t", GSH_INT64, false},
               {"uint8_t", GSH_UINT8, false},
               {"uint16_t", GSH_UINT16, false},
               {"uint32_t", GSH_UINT32, false},
               {"uint64_t", GSH_UINT64, false},
               {"size_t", GSH_UINT64, false},
               {"ptrdiff_t", GSH_INT64, false},
               {"cudaTextureObject_t", GSH_UINT64, false},
               {"cudaSurfaceObject_t", GSH_UINT64, false},
               {"cuComplex", GSH_COMPLEX64, false},
               {"cuFloatComplex", GSH_COMPLEX64, false},
               {"cuDoubleComplex", GSH_COMPLEX128, false},
               {"complex<float>", GSH_COMPLEX64, false},
               {"complex<double>", GSH_COMPLEX128, false}};

/* What has been read of a type so far. */
typedef struct reading {
    const char *at, *end;
    char base[96];
    int longs, stars;
    bool is_unsigned, is_signed, is_short, has_int, is_function, in_parentheses;
    bool constant, pointee_constant; /* since the last star, and before it */
} reading;

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == ':' || c == '$' || (unsigned char)c > 127;
}

static int nesting_of(char c) {
    return (c == '<' || c == '(' || c == '[' || c == '{') -
           (c == '>' || c == ')' || c == ']' || c == '}');
}

/* Moves past the bracket at `at` and all that it encloses. */
static bool skip_group(reading *self) {
    int depth = 0;
    do
        depth += nesting_of(*self->at++);
    while (depth > 0 && self->at < self->end);
    return depth == 0;
}

static bool has_integer_words(const reading *self) {
    return self->longs || self->is_unsigned || self->is_signed || self->is_short || self->has_int;
}

static bool contradicts_itself(const reading *self) {
    const int widths = self->is_short + (self->longs > 0) + (strcmp(self->base, "char") == 0);
    return widths > 1 || self->longs > 2 || (self->is_signed && self->is_unsigned);
}

static void take_word(reading *self, const char *start) {
    static const char *const ignored[] = {"volatile",         "restrict", "__restrict",
                                          "__restrict__",     "struct",   "enum",
                                          "__grid_constant__"};
    char word[sizeof self->base];
    snprintf(word, sizeof word, "%.*s", (int)(self->at - start), start);
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        if (strcmp(word, ignored[i]) == 0)
            return;
    if (strcmp(word, "const") == 0)
        self->constant = true;
    else if (strcmp(word, "long") == 0)
        self->longs++;
    else if (strcmp(word, "unsigned") == 0)
        self->is_unsigned = true;
    else if (strcmp(word, "signed") == 0)
        self->is_signed = true;
    else if (strcmp(word, "short") == 0)
        self->is_short = true;
    else if (strcmp(word, "int") == 0)
        self->has_int = true;
    else if (!self->base[0] && (!has_integer_words(self) || strcmp(word, "char") == 0 ||
                                strcmp(word, "double") == 0 || strcmp(word, "__int128") == 0))
        memcpy(self->base, word, sizeof word);
}

static bool read_name(reading *self) {
    const char *start = self->at;
    while (self->at < self->end) {
        if (*self->at == '<' || *self->at == '{') {
            if (!skip_group(self))
                return false;
        } else if (is_name_character(*self->at)) {
            self->at++;
        } else {
            break;
        }
    }
    take_word(self, start);
    return true;
}

static bool read_extent(reading *self, c_type *out) {
    const char *digits = self->at + 1;
    if (!skip_group(self) || out->ndim == GSH_MAX_NDIM)
        return false;
    out->shape[out->ndim++] = strtoll(digits, NULL, 10);
    return true;
}

static bool read_token(reading *self, c_type *out) {
    const char c = *self->at;
    if (is_name_character(c) || c == '{')
        return read_name(self);
    if (c == '[')
        return read_extent(self, out);
    if (c == '(' && self->stars > 0) {
        self->is_function = true;
        return skip_group(self);
    }
    if (c == '=') {
        self->at = self->end;
        return true;
    }
    self->at++;
    self->in_parentheses |= c == '(';
    if (c == '*') {
        self->stars++;
        self->pointee_constant = self->constant;
        self->constant = false;
    }
    return c == '*' || c == '(' || c == ')' || isspace((unsigned char)c);
}

/* Spells a type of C's integer keywords, and gives its row's name in `numbers`. */
static const char *name_integer(reading *self, c_type *out) {
    const bool is_char = strcmp(self->base, "char") == 0;
    const char *width = is_char          ? "char"
                        : self->is_short ? "short"
                        : self->longs    ? (self->longs > 1 ? "long long" : "long")
                                         : "int";
    const char *sign = self->is_unsigned            ? "unsigned "
                       : is_char && self->is_signed ? "signed "
                                                    : "";
    snprintf(self->base, sizeof self->base, "%s%s", sign, width);
    out->is_handle = self->is_unsigned && self->longs > 1;
    if (!self->is_unsigned)
        return self->longs ? "long" : width;
    return is_char ? "uchar" : self->is_short ? "ushort" : self->longs ? "ulong" : "uint";
}

static void identify(reading *self, c_type *out) {
    const char *name = self->base;
    if (has_integer_words(self) && (!name[0] || strcmp(name, "char") == 0))
        name = name_integer(self, out);
    else if (has_integer_words(self))
        return;
    /* Whichever library's it is, complex<float> is two floats. */
    const char *complex_name = strstr(name, "::complex<");
    if (complex_name && !memchr(name, '<', (size_t)(complex_name - name)))
        name = complex_name + 2;
    if (strncmp(name, "std::", 5) == 0)
        name += 5;
    if (strcmp(name, "dim3") == 0)
        name = "uint3";
    out->is_handle |= strncmp(name, "cuda", 4) == 0 && strstr(name, "Object_t");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers && !out->dtype; i++) {
        const size_t length = strlen(numbers[i].name);
        if (strncmp(name, numbers[i].name, length) != 0)
            continue;
        const char *rest = name + length;
        const bool vector = numbers[i].has_vectors && rest[0] >= '1' && rest[0] <= '4' &&
                            (!rest[1] || !strcmp(rest + 1, "_16a") || !strcmp(rest + 1, "_32a"));
        if (vector || !rest[0]) {
            out->dtype = numbers[i].dtype;
            out->components = vector ? rest[0] - '0' : 1;
        }
    }
}

static gsh_status parse(const char *text, int64_t length, bool is_parameter, c_type *out) {
    reading self = {.at = text, .end = text + length};
    *out = (c_type){0};
    bool valid = true;
    while (valid && self.at < self.end)
        valid = read_token(&self, out);
    if (!valid || contradicts_itself(&self) || !(self.base[0] || has_integer_words(&self)))
        return fail(GSH_INVALID_ARGUMENT, "\"%.*s\" is not a C type",
                    (int)(length < 200 ? length : 200), text);
    /* In "float (*rows)[4]" the parameter is the pointer, and no array. */
    if (is_parameter && out->ndim > 0 && !self.in_parentheses) {
        self.stars++;
        self.pointee_constant = self.constant;
    }
    identify(&self, out);
    out->kind = self.stars ? TYPE_POINTER : out->dtype ? TYPE_NUMBER : TYPE_OTHER;
    out->is_const = self.stars && self.pointee_constant;
    out->to_pointers = self.stars > 1;
    if (self.stars > 1 || self.is_function || (self.stars && strcmp(self.base, "char") == 0))
        out->dtype = out->components = 0;
    snprintf(out->text, sizeof out->text, "%s%s%s%.*s%s",
             out->is_const && self.stars == 1 ? "const " : "", self.base, self.stars ? " " : "",
             self.stars, "********", self.is_function ? "(...)" : "");
    return GSH_OK;
}

gsh_status type_parse(const char *text, int64_t length, c_type *out) {
    return parse(text, length, false, out);
}

/* Blanks out the comments, and any parentheses around the whole. */
static void strip_list(char *text) {
    char *first = NULL, *last = NULL;
    for (const char *at = text; *at;) {
        char *gap = text + (at - text);
        const token word = token_next(&at);
        memset(gap, ' ', (size_t)(word.chars - gap));
        if (word.length)
            last = gap + (word.chars - gap);
        first = first ? first : last;
    }
    if (first && *first == '(' && *last == ')' && strncmp(first, "(anonymous", 10) != 0)
        *first = *last = ' ';
}

gsh_status signature_parse(const char *list, c_type **types, int64_t *count) {
    *types = NULL;
    *count = 0;
    OWNED char *text = NULL;
    TRY(tokens_prepare(list, &text));
    strip_list(text);
    const phrase whole = text_trim_lower(text);
    if (!whole.chars[0] || strcmp(whole.chars, "void") == 0)
        return GSH_OK;
    int depth = 0;
    for (const char *start = text, *at = text;; at++) {
        depth += nesting_of(*at);
        if (*at && (*at != ',' || depth > 0))
            continue;
        TRY(host_grow(types, *count, sizeof(c_type)));
        TRY(parse(start, at - start, true, &(*types)[(*count)++]));
        if (!*at)
            return GSH_OK;
        start = at + 1;
    }
}
