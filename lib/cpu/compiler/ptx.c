/* Turns an asm statement of NVIDIA's headers into calls of gpushim/cpu/ptx.hpp. Only the form is
 * read here; that header knows which instructions there are. */
#include "token_row.h"

#include <base/host.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PTX "::gsh::cpu::ptx::"

/* A plain, sequentially consistent operation is right for each of these. */
static const char idle_modifiers[] =
    "sync ftz volatile mmio relaxed acquire release acq_rel sc cta cluster gpu gl sys global nc ca "
    "cg cs cv wb wt v2 v4";

static const char *type_for(token modifier) {
    static const char *const types[][2] = {{"b8 u8", "unsigned char"},
                                           {"s8", "signed char"},
                                           {"b16 u16", "unsigned short"},
                                           {"s16", "short"},
                                           {"b32 u32", "unsigned"},
                                           {"s32", "int"},
                                           {"b64 u64", "unsigned long long"},
                                           {"s64", "long long"},
                                           {"f32", "float"},
                                           {"f64", "double"},
                                           {"pred", "bool"}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (token_is_among(modifier, types[i][0]))
            return types[i][1];
    return NULL;
}

/* Each reading function moves past what it takes, and gives false for a form that it lacks. */
typedef struct reader {
    const char *at;
    writer *out;
} reader;

static bool take(reader *self, const char *text) {
    self->at += strspn(self->at, " ");
    const bool found = strncmp(self->at, text, strlen(text)) == 0;
    self->at += found ? strlen(text) : 0;
    return found;
}

static token take_word(reader *self) {
    const char *start = self->at += strspn(self->at, " ");
    while (isalnum((unsigned char)*self->at) || *self->at == '_')
        self->at++;
    return (token){start, (int)(self->at - start)};
}

static bool read_value(reader *self) {
    const bool is_special = take(self, "%%"), is_operand = take(self, "%");
    const token word = take_word(self);
    if (is_special) {
        writer_add(self->out, PTX "special<" PTX "named(\"%.*s\")>()", word.length, word.chars);
    } else if (!is_operand && isdigit((unsigned char)*word.chars)) {
        char *end = NULL;
        writer_add(self->out, "%lluULL", strtoull(word.chars, &end, 0));
        return end == self->at;
    } else {
        char declared[64];
        snprintf(declared, sizeof declared, "reg gsh_%.*s =", word.length, word.chars);
        if (!self->out->length || !strstr(self->out->chars, declared))
            return false;
        writer_add(self->out, "gsh_%.*s", word.length, word.chars);
    }
    return true;
}

static bool read_values(reader *self, const char *separator) {
    writer_add(self->out, PTX "together(");
    bool is_read = read_value(self);
    while (is_read && take(self, separator)) {
        writer_add(self->out, ", ");
        is_read = read_value(self);
    }
    writer_add(self->out, ")");
    return is_read;
}

static bool read_operand(reader *self) {
    if (take(self, "["))
        return read_value(self) && take(self, "]");
    if (take(self, "{"))
        return read_values(self, ",") && take(self, "}");
    return self->at[strcspn(self->at, "|,;")] == '|' ? read_values(self, "|") : read_value(self);
}

static bool read_registers(reader *self) {
    if (!take(self, ".") || !type_for(take_word(self)))
        return false;
    do {
        const token name = take_word(self);
        writer_add(self->out, PTX "reg gsh_%.*s = 0; ", name.length, name.chars);
    } while (take(self, ","));
    return take(self, ";");
}

static bool read_instruction(reader *self) {
    if (take(self, "@")) {
        writer_add(self->out, "if (%s", take(self, "!") ? "!" : "");
        if (!read_value(self))
            return false;
        writer_add(self->out, ") ");
    }
    const token operation = take_word(self);
    writer_add(self->out, PTX "run<" PTX "named(\"%.*s", operation.length, operation.chars);
    const char *types[2] = {NULL, NULL};
    while (*self->at == '.' && take(self, ".")) {
        const token modifier = take_word(self);
        if (type_for(modifier) && !types[1])
            types[types[0] != NULL] = type_for(modifier);
        else if (!token_is_among(modifier, idle_modifiers))
            writer_add(self->out, ".%.*s", modifier.length, modifier.chars);
    }
    writer_add(self->out, "\")");
    for (int i = 0; i < 2 && types[i]; i++)
        writer_add(self->out, ", %s", types[i]);
    writer_add(self->out, ">(");
    for (bool is_first = true; !take(self, ";"); is_first = false) {
        writer_add(self->out, "%s", is_first ? "" : ", ");
        if ((!is_first && !take(self, ",")) || !read_operand(self))
            return false;
    }
    writer_add(self->out, "); ");
    return true;
}

static bool read_statements(reader *self) {
    int depth = 0;
    while (take(self, "") && *self->at) {
        const char first = *self->at;
        depth += (first == '{') - (first == '}');
        if (take(self, "{") || take(self, "}"))
            writer_add(self->out, "%c ", first);
        else if (!(take(self, ".reg") ? read_registers(self) : read_instruction(self)))
            return false;
    }
    return depth == 0;
}

/* Joins the string literals at `i`, with a blank for each escape. Gives the token after them. */
static int64_t join_strings(const source *self, int64_t i, writer *out) {
    for (; *at(self, i).chars == '"'; i++)
        for (const char *c = at(self, i).chars + 1; *c != '"'; c += 1 + (*c == '\\'))
            writer_add(out, "%c", *c == '\\' ? ' ' : *c);
    return i;
}

/* Gives each operand a register: "+r"(x) is read before the instructions and written after them. */
static bool bind_operands(const source *self, int64_t i, int64_t end, writer *before,
                          writer *after) {
    for (int number = 0; i < end; i = skip(self, i)) {
        if (is(self, i, "["))
            return false;
        if (!is(self, i, "("))
            continue;
        const token constraint = at(self, i - 1);
        const char mode = constraint.chars[1];
        if (memchr(constraint.chars, 'C', (size_t)constraint.length))
            return false;
        writer_add(before, "auto &&gsh_operand_%d = ", number);
        quote(self, (range){i, skip(self, i)}, before);
        writer_add(before, "; " PTX "reg gsh_%d = ", number);
        if (mode == '=')
            writer_add(before, "0; ");
        else
            writer_add(before, PTX "bits(gsh_operand_%d); ", number);
        if (mode == '=' || mode == '+')
            writer_add(after, PTX "give(gsh_operand_%d, gsh_%d); ", number, number);
        number++;
    }
    return true;
}

bool source_translate_ptx(const source *self, int64_t open, writer *out) {
    writer text = {0}, code = {0}, results = {0};
    const int64_t operands = join_strings(self, open + 1, &text);
    const bool is_read = text.length > 0 && !text.failed &&
                         bind_operands(self, operands, skip(self, open) - 1, &code, &results) &&
                         read_statements(&(reader){text.chars, &code});
    if (is_read && code.length)
        writer_add(out, "do { %s%s} while (0)", code.chars, results.length ? results.chars : "");
    out->failed |= text.failed || code.failed || results.failed;
    free(text.chars);
    free(code.chars);
    free(results.chars);
    return is_read;
}
