#include "outline.h"

#include "vocabulary.h"
#include <base/error.h>
#include <base/host.h>

#include <stdlib.h>
#include <string.h>

enum { MAX_CLASS_DEPTH = 64 };

static const char class_keys[] = "struct class union enum";

int64_t outline_skip(const outline *self, int64_t i) {
    int64_t depth = 0;
    do
        depth += nesting(at(&self->sources, i++));
    while (depth > 0 && i < self->sources.count);
    return i;
}

int64_t outline_skip_angles(const outline *self, int64_t i) {
    const sources *row = &self->sources;
    int64_t depth = is(row, i, "<"), end = i + 1;
    for (; depth > 0 && end < row->count && !is(row, end, "; }"); end = outline_skip(self, end))
        if (is(row, end, "<") && is(row, end + 1, "< ="))
            end++;
        else
            depth += is(row, end, "<") - (is(row, end, ">") && !is(row, end - 1, "-"));
    return is(row, i, "<") && depth == 0 ? end : outline_skip(self, i);
}

/* The name that ends at `i`, with or without template arguments. */
static int64_t name_ending_at(const sources *row, int64_t i) {
    for (int64_t depth = 0; i > 0 && (depth > 0 || is(row, i, ">")) && !is(row, i, "; }"); i--)
        depth += is(row, i, ">") - is(row, i, "<");
    return i;
}

static bool is_scope_mark(const sources *row, int64_t i) {
    return is(row, i, ":") && is(row, i + 1, ":");
}

int64_t outline_qualifier(const outline *self, int64_t name) {
    const sources *row = &self->sources;
    name -= is(row, name - 1, "~");
    return is_scope_mark(row, name - 2) ? name_ending_at(row, name - 3) : -1;
}

/* Whether the word at `i` and its parentheses are no declarator. A macro may be, as in NAME(f)().
 */
static bool is_attribute(outline *self, int64_t i, bool in_class_head) {
    const sources *row = &self->sources;
    if (!is(row, i + 1, "("))
        return false;
    if (is(row, i,
           "__attribute__ __attribute __declspec alignas __align__ __launch_bounds__ "
           "__cluster_dims__ __maxnreg__ decltype __typeof__ typeof noexcept throw _Pragma"))
        return true;
    const token next = at(row, outline_skip(self, i + 1));
    return (word_at(self, i)->is_macro || (in_class_head && is(row, i - 1, class_keys))) &&
           (token_is(next, "{") ? in_class_head
                                : token_is_word(next) && !token_is_among(next, "const noexcept"));
}

/* The end of a definition that starts at a brace, or at the colon of a constructor. */
static int64_t skip_body(const outline *self, int64_t i) {
    const sources *row = &self->sources;
    if (is(row, i, ":"))
        while (i < row->count && !is(row, i, ";") && !(is(row, i, "{") && is(row, i - 1, ") } .")))
            i = outline_skip(self, i);
    for (i = outline_skip(self, i); is(row, i, "catch");)
        i = outline_skip(self, outline_skip(self, i + 1));
    return i;
}

static int64_t find_end(const outline *self, int64_t i) {
    while (i < self->sources.count && !is(&self->sources, i, "; }"))
        i = outline_skip(self, i);
    return i + is(&self->sources, i, ";");
}

/* Whether the "(" at `i` is that of (*name), or holds a constructor's arguments. */
static bool belongs_to_variable(const sources *row, int64_t i) {
    const token next = at(row, i + 1);
    return next.length && strchr("*&0123456789-+'\"", *next.chars);
}

/* Reads up to the body, the initializer or the end, and gives its place. */
static int64_t read_head(outline *self, declaration *out) {
    const sources *row = &self->sources;
    int64_t i = out->first, key = -1;
    bool is_variable = false;
    for (; i < row->count && !is(row, i, "; { } ="); i = outline_skip_angles(self, i)) {
        out->qualifiers |= words_traits(&self->words, at(row, i));
        out->is_implicit |= is(row, i, "operator ~ virtual override");
        if (is_attribute(self, i, key >= 0) || is_scope_mark(row, i)) {
            i++;
        } else if (is(row, i, ":") && (out->parameters >= 0 || key >= 0)) {
            break;
        } else if (is(row, i, "operator")) {
            out->name = i;
            for (i += 2; i < row->count && !is(row, i, "( ; {");)
                i++;
            out->parameters = i;
        } else if (is(row, i, "(") && out->parameters < 0) {
            is_variable |= belongs_to_variable(row, i);
            out->name = is_variable ? -1 : name_ending_at(row, i - 1);
            out->parameters = is_variable ? -1 : i;
        } else if (is(row, i, class_keys) && out->parameters < 0) {
            key = i;
        } else if (key >= 0 && out->parameters < 0 && token_is_word(at(row, i)) &&
                   !is(row, i, "final")) {
            out->name = i;
        }
    }
    const bool is_forward = is(row, i, ";") && out->name == key + 1 && out->name == i - 1;
    /* The second is a function that returns a pointer to one. */
    if (out->parameters >= 0 || (is_variable && is(row, i - 1, ")") && is(row, i, "{")))
        out->kind = DECLARES_FUNCTION;
    else if (key >= 0 && (is(row, i, "{ :") || is_forward))
        out->kind = DECLARES_TYPE;
    return i < row->count ? i : row->count;
}

/* Notes the names of variables and aliases from `i` on, such as a, b and c of `a[2] = {}, (*b)(),
 * c`.
 */
static void note_declarators(outline *self, int64_t i, int64_t end) {
    const sources *row = &self->sources;
    for (bool in_value = false; i < end; i = outline_skip_angles(self, i)) {
        in_value = is(row, i, "=") || (in_value && !is(row, i, ","));
        int64_t name = i;
        if (is(row, i, "(") && is(row, i + 1, "* &"))
            for (name++; is(row, name, "* & const");)
                name++;
        const int64_t next =
            is(row, name + 1, "<") ? outline_skip_angles(self, name + 1) : name + 1;
        if (!in_value && name < end && !is_attribute(self, name, false) &&
            !(is(row, next, "(") && is(row, next + 1, "* &")) &&
            (is(row, next, ", ; = [ { ( )") || is_attribute(self, next, false)))
            self->roles[name].declares = token_is_word(at(row, name));
    }
}

static void note_enumerators(outline *self, int64_t open) {
    const int64_t end = outline_skip(self, open);
    for (int64_t i = open + 1; i < end; i = outline_skip(self, i))
        self->roles[i].declares = is(&self->sources, i - 1, "{ ,");
}

static bool head_has(const outline *self, const declaration *of, int64_t end, const char *words) {
    for (int64_t i = of->first; i < end; i = outline_skip_angles(self, i))
        if (is(&self->sources, i, words))
            return true;
    return false;
}

static void read_type(outline *self, int64_t stop, declaration *out) {
    const sources *row = &self->sources;
    while (stop < out->end && !is(row, stop, "{ ;"))
        stop = outline_skip_angles(self, stop);
    if (out->name >= 0) {
        self->roles[out->name].declares = word_at(self, out->name)->is_class = true;
        out->is_specialization = is(row, out->name + 1, "<");
        word_at(self, out->name)->is_primary |= !out->is_specialization;
    }
    if (stop >= out->end || !is(row, stop, "{"))
        return;
    out->body = stop;
    if (head_has(self, out, stop, "enum"))
        note_enumerators(self, stop);
    note_declarators(self, outline_skip(self, stop), out->end);
}

/* A macro that holds whole statements needs no semicolon after it. */
static bool read_macro_use(outline *self, declaration *out) {
    const sources *row = &self->sources;
    const int64_t name = out->first,
                  end = is(row, name + 1, "(") ? outline_skip(self, name + 1) : name + 1;
    if (!token_is_word(at(row, name)) ||
        !(words_traits(&self->words, at(row, name)) & TRAIT_STATEMENT) || is(row, end, "{"))
        return false;
    out->kind = DECLARES_BY_MACRO;
    out->body = out->end = end + is(row, end, ";");
    for (int64_t i = name; i < end; i++)
        out->qualifiers |= words_traits(&self->words, at(row, i));
    return true;
}

/* Gives where the head ends. */
static int64_t read_declaration(outline *self, declaration *out) {
    const sources *row = &self->sources;
    if (read_macro_use(self, out))
        return out->end;
    const int64_t first = out->first, stop = read_head(self, out);
    const bool is_alias = head_has(self, out, stop, "typedef using namespace");
    const bool has_body = out->kind == DECLARES_FUNCTION && !is_alias && is(row, stop, "{ :");
    const int64_t end = has_body ? skip_body(self, stop) : find_end(self, stop);
    out->end = end <= first ? first + 1 : end < row->count ? end : row->count;
    out->body = has_body ? stop : out->end;
    const int64_t keyword = first + is(row, first, "extern");
    int64_t depth = 0;
    for (int64_t i = first; i < out->end; i++)
        depth += nesting(at(row, i));
    if (depth != 0) {
        out->kind = DECLARES_NONSENSE;
    } else if (is(row, first, "static_assert")) {
        out->kind = DECLARES_ASSERTION;
    } else if (is(row, first, "using") && is(row, first + 1, "namespace")) {
        out->kind = DECLARES_USING;
    } else if (is(row, keyword, "template") && !is(row, keyword + 1, "<")) {
        out->kind = DECLARES_INSTANCE;
    } else if (out->kind == DECLARES_TYPE) {
        read_type(self, stop, out);
    } else if (out->kind == DECLARES_FUNCTION && word_at(self, out->name)->is_macro &&
               (out->name == first || is(row, out->name - 1, ">"))) {
        out->kind = DECLARES_BY_MACRO;
    } else if (out->kind == DECLARES_FUNCTION && !is_alias) {
        if (out->name >= first)
            self->roles[out->name].declares = true;
    } else {
        out->kind = is_alias ? DECLARES_TYPE : DECLARES_VARIABLE;
        out->name = -1;
        note_declarators(self, first, out->end);
    }
    return stop < out->end ? stop : out->end;
}

static gsh_status add(outline *self, declaration *made, int64_t head_end) {
    for (int64_t i = made->first; i < made->end; i++) {
        self->roles[i].owner = self->count;
        if (i < head_end)
            made->head_traits |= words_traits(&self->words, at(&self->sources, i));
    }
    TRY(host_grow(&self->declarations, self->count, sizeof *made));
    self->declarations[self->count++] = *made;
    return GSH_OK;
}

static bool same_word(outline *self, int64_t a, int64_t b) {
    return a >= 0 && b >= 0 && token_is_word(at(&self->sources, a)) &&
           word_at(self, a) == word_at(self, b);
}

/* As against a data member that has parentheses, such as ALIGNED(16) float x. */
static bool is_surely_function(const outline *self, const declaration *member) {
    const sources *row = &self->sources;
    return member->kind == DECLARES_FUNCTION && token_is_word(at(row, member->name)) &&
           (member->name == member->first || !is(row, member->name - 1, ":") ||
            is(row, member->name - 2, ":")) &&
           (member->body < member->end ||
            is(row, outline_skip(self, member->parameters), "; = const noexcept override final"));
}

/* Only functions become declarations of their own, since all else may bear on the layout. */
static gsh_status read_members(outline *self, const declaration *type, int64_t parent, int depth) {
    const sources *row = &self->sources;
    if (type->kind != DECLARES_TYPE || !is(row, type->body, "{") || type->body == type->end ||
        depth > MAX_CLASS_DEPTH || head_has(self, type, type->body, "enum"))
        return GSH_OK;
    const int64_t end = outline_skip(self, type->body) - 1;
    for (int64_t i = type->body + 1; i < end;) {
        if (is(row, i, "; : public protected private")) {
            i++;
            continue;
        }
        declaration member = {.first = i, .name = -1, .parameters = -1, .parent = parent};
        const int64_t head_end = read_declaration(self, &member);
        for (; i < member.end && i < end; i++)
            self->roles[i].declares = false;
        member.is_implicit |= same_word(self, member.name, type->name);
        if (is_surely_function(self, &member) && member.end <= end)
            TRY(add(self, &member, head_end));
        TRY(read_members(self, &member, parent, depth + 1));
    }
    return GSH_OK;
}

/* Gives the place after the brace, if a namespace or an extern "C" opens at `i`, or else `i`. */
static int64_t enter_scope(outline *self, int64_t i) {
    const sources *row = &self->sources;
    if (is(row, i, "extern") && *at(row, i + 1).chars == '"' && is(row, i + 2, "{"))
        return i + 3;
    int64_t name = i + is(row, i, "inline");
    if (!is(row, name, "namespace"))
        return i;
    while (++name < row->count && !is(row, name, "{ = ;"))
        word_at(self, name)->is_namespace = true;
    return is(row, name, "{") ? name + 1 : i;
}

static gsh_status read_declarations(outline *self) {
    const sources *row = &self->sources;
    for (int64_t i = 0; i < row->count;) {
        const int64_t inside = is(row, i, "; }") ? i + 1 : enter_scope(self, i);
        if (inside > i) {
            i = inside;
            continue;
        }
        declaration made = {.first = i, .name = -1, .parameters = -1, .parent = -1};
        const int64_t head_end = read_declaration(self, &made);
        made.is_implicit |= same_word(self, made.name, outline_qualifier(self, made.name));
        TRY(add(self, &made, head_end));
        for (; i < made.end; i++)
            if (self->roles[i].declares && made.kind == DECLARES_TYPE)
                word_at(self, i)->traits |= made.qualifiers & TRAIT_REFERENCE;
        TRY(read_members(self, &made, self->count - 1, 0));
    }
    return GSH_OK;
}

/* Notes in the words how each is declared, and what uses it. */
static void note_token(outline *self, int64_t i) {
    const sources *row = &self->sources;
    if (self->roles[i].owner < 0)
        return;
    declaration *owner = &self->declarations[self->roles[i].owner];
    owner->traits |= words_traits(&self->words, at(row, i));
    const bool is_launched =
        starts_launch(at(row, i + 1)) ||
        (is(row, i + 1, "<") && starts_launch(at(row, outline_skip_angles(self, i + 1))));
    const bool on_device = owner->qualifiers & TRAIT_DEVICE;
    word *name = word_at(self, i);
    name->is_declared |= self->roles[i].declares;
    name->is_launched |= is_launched;
    name->is_more_than_launched |= !is_launched;
    name->is_device_function |= on_device && i == owner->name && !owner->is_implicit;
    name->is_in_host_code |= !on_device && !self->roles[i].declares;
}

gsh_status outline_make(const compile_request *request, outline *out) {
    const sources *row = &out->sources;
    TRY(sources_read(request, &out->sources));
    TRY(words_collect(row, &out->words));
    TRY(host_allocate((row->count + 1) * (int64_t)sizeof(role), &out->roles));
    for (int64_t i = 0; i < row->count; i++)
        out->roles[i].owner = -1;
    TRY(read_declarations(out));
    for (int64_t i = 0; i < row->alternative_count; i++) {
        const int64_t owner = outline_owner_before(out, row->alternatives[i].position);
        if (owner >= 0)
            out->declarations[owner].qualifiers |=
                words_traits(&out->words, row->alternatives[i].token) & TRAIT_DEVICE;
    }
    for (int64_t i = 0; i < row->count; i++)
        note_token(out, i);
    return GSH_OK;
}

void outline_clear(outline *self) {
    sources_clear(&self->sources);
    free(self->words.items);
    free(self->declarations);
    free(self->roles);
}
