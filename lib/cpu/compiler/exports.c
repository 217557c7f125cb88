/* No parser: it tells the declarations at namespace scope apart by their brackets, and looks only
 * at those that carry one of CUDA's qualifiers. */
#include "token_row.h"
#include <cpu/cpu.h>
#include <cpu/layout.h>

#include <base/error.h>
#include <base/host.h>
#include <string.h>

/* The brace that opens the members of the type whose keyword is at `i`, or -1 if it has none. */
static int64_t find_members(const source *self, int64_t i) {
    for (i++; is(self, i, attributes);)
        i = skip_in_head(self, i);
    i += token_is_word(at(self, i));
    i += is(self, i, "final");
    if (is(self, i, ":") && !is(self, i + 1, ":"))
        i = find(self, i, self->count, "{ ;");
    return is(self, i, "{") ? i : -1;
}

/* A declarator's name, with its qualifiers and template arguments; `stop` is the first of `words`
 * after it. */
static range find_name(const source *self, int64_t i, const char *words, int64_t *stop) {
    range name = {i, i};
    for (int64_t members = -1; i < self->count; i = skip_in_head(self, i)) {
        if (is(self, i, "struct class union enum"))
            members = find_members(self, i);
        const bool is_attribute =
            is(self, i, attributes) || (is(self, i, "[") && is(self, i + 1, "["));
        if (is_attribute || i == members)
            continue;
        if (is(self, i, words))
            break;
        if (token_is_word(at(self, i)) && !is(self, i - 1, ":"))
            name.first = i;
        name.end = skip_in_head(self, i);
    }
    *stop = i;
    return name;
}

/* Puts the address of the export that was just written into its kind's section. */
static void enlist(source *self, const char *kind, writer *out) {
    const int number = (int)self->exports++;
    writer_add(out,
               " __attribute__((used, section(\"gsh_%ss\"))) static const ::gsh_cpu_%s *const "
               "gsh_found_at_%d = &gsh_found_%d; ",
               kind, kind, number, number);
}

/* A function with the same parameters gives the type that picks the kernel among overloads. One
 * that is defined outside its namespace might not find its parameters' types here. */
static void export_kernel(source *self, range name, range parameters, writer *out) {
    const int number = (int)self->exports;
    const bool qualified = is(self, name.first + 1, ":");
    if (!qualified) {
        writer_add(out, " void gsh_like_%d", number);
        quote(self, parameters, out);
        writer_add(out, ";");
    }
    writer_add(out, " static constexpr auto gsh_found_%d = ::gsh::cpu::runner<", number);
    if (!qualified)
        writer_add(out, "static_cast<decltype(&gsh_like_%d)>", number);
    writer_add(out, "(&");
    quote(self, name, out);
    writer_add(out, ")>::describe(\"\");");
    enlist(self, "kernel", out);
}

static void export_variable(source *self, range name, bool is_constant, writer *out) {
    if (is_constant) {
        writer_add(
            out,
            " __attribute__((used)) static const volatile void *const %s%d = __builtin_addressof(",
            CONSTANT_POINTER, (int)self->exports);
        quote(self, name, out);
        writer_add(out, ");");
    }
    writer_add(out, " static const ::gsh_cpu_variable gsh_found_%d = {__builtin_addressof(",
               (int)self->exports);
    quote(self, name, out);
    writer_add(out, "), ::gsh::cpu::spell<decltype(");
    quote(self, name, out);
    writer_add(out, ")>};");
    enlist(self, "variable", out);
}

/* In the body, since the bound may depend on a template's arguments. */
static void record_bounds(source *self, int64_t first, int64_t body) {
    const int64_t bounds = find(self, first, body, "__launch_bounds__");
    if (bounds == body)
        return;
    writer *out = &self->tokens[body].addition;
    writer_add(out, " __attribute__((used)) static char %s[::gsh::cpu::first_bound",
               CPU_BOUNDS_ARRAY);
    quote(self, (range){bounds + 1, skip(self, bounds + 1)}, out);
    writer_add(out, "]; ");
}

/* An explicit instantiation need not repeat __global__. */
static gsh_status read_kernel(source *self, int64_t first, bool marked) {
    int64_t open = 0;
    const range name = find_name(self, first, "( ;", &open);
    const int64_t last = find(self, open, self->count, "{ ;");
    if (!is(self, open, "(") || last == self->count)
        return GSH_OK;
    const token bare = at(self, find(self, name.first, name.end, "<") - 1);
    OWNED char *word = NULL;
    TRY(host_copy_text(bare.chars, bare.length, &word));
    if (!marked && !text_list_has(&self->templates, word))
        return GSH_OK;
    const bool has_body = is(self, last, "{"), is_template = is(self, first, "template");
    const bool has_head = is_template && is(self, first + 1, "<");
    if (has_body)
        record_bounds(self, first, last);
    if (has_head && !is(self, first + 2, ">"))
        return text_list_add(&self->templates, "%s", word);
    if (has_body || (is_template && !has_head))
        export_kernel(self, name, (range){open, skip(self, open)},
                      &self->tokens[skip(self, last) - 1].addition);
    return GSH_OK;
}

/* At a "(" after a name, says whether a variable is declared: (*name)(...) or name(1). */
static bool read_parentheses(const source *self, int64_t open, bool is_constant, range *name) {
    const token next = at(self, open + 1);
    if (!is(self, open + 1, "*"))
        return is_constant || is(self, open + 1, "true false") ||
               (next.length && strchr("0123456789-+'", *next.chars)) ||
               (*next.chars == '.' && !is(self, open + 2, "."));
    int64_t stop = 0;
    *name = find_name(self, open + 1, "( ) [ ;", &stop);
    return is(self, stop, ") [");
}

static void read_variables(source *self, int64_t first, int64_t head_end) {
    if (find(self, first, head_end, "template typedef using thread_local operator") < head_end)
        return;
    const bool is_extern = find(self, first, head_end, "extern") < head_end;
    const bool is_constant = find(self, first, head_end, "__constant__") < head_end;
    for (int64_t i = first; i < self->count && !is(self, i - (i > first), ";"); i++) {
        range name = find_name(self, i, "( [ = { , ;", &i);
        if (is(self, i, "(") && !read_parentheses(self, i, is_constant, &name))
            return;
        const int64_t end = find(self, i, self->count, ";");
        bool initialized = false;
        for (; i < end && !is(self, i, ","); i = skip_in_head(self, i))
            initialized |= is(self, i, "= {");
        if (end < self->count && (initialized || !is_extern))
            export_variable(self, name, is_constant, &self->tokens[end].addition);
    }
}

/* What follows braces counts as a declaration of its own, which is harmless: it has no qualifier.
 */
gsh_status source_add_exports(source *self) {
    for (int64_t first = 0; first < self->count;) {
        const int64_t end = find(self, first, self->count, "{ } ;");
        const int64_t own_end = self->tokens[first].is_nvidias ? first : end;
        const bool is_kernel = find(self, first, own_end, "__global__") < own_end;
        if (is_kernel || (is(self, first, "template") && !is(self, first + 1, "<")))
            TRY(read_kernel(self, first, is_kernel));
        else if (find(self, first, own_end, "__device__") < own_end)
            read_variables(self, first, end);
        first = opens_scope(self, first, end) ? end + 1 : skip(self, end);
    }
    return GSH_OK;
}
