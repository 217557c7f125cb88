#include "selection.h"

#include "vocabulary.h"
#include <base/error.h>
#include <base/host.h>

#include <stdlib.h>
#include <string.h>

static bool is_marked(const declaration *self) {
    const unsigned marks = TRAIT_DEVICE | (self->kind == DECLARES_VARIABLE ? TRAIT_REFERENCE : 0);
    return (self->qualifiers & marks) || (self->traits & TRAIT_KERNEL);
}

bool outline_has_host_code(const outline *self) {
    for (int64_t i = 0; i < self->count; i++) {
        const declaration *each = &self->declarations[i];
        if (!is_marked(each) && (each->traits & TRAIT_HOST))
            return true;
    }
    return false;
}

bool outline_is_program(const outline *self) {
    bool for_device = false, for_host = outline_has_host_code(self);
    for (int64_t i = 0; i < self->count; i++)
        for_device |= is_marked(&self->declarations[i]);
    for (int64_t i = 0; i < self->sources.directive_count; i++) {
        const directive *line = &self->sources.directives[i];
        for_host |= line->kind == DIRECTIVE_INCLUDE && line->header < 0 &&
                    header_kind_of(line->subject) >= HEADER_SYSTEM;
    }
    return for_device && for_host;
}

bool selection_keeps(const selection *self, const outline *from, int64_t i) {
    const int64_t owner = from->roles[i].owner;
    return owner < 0 || self->fates[owner] == FATE_KEPT ||
           (self->fates[owner] != FATE_DROPPED && i < from->declarations[owner].body);
}

/* Whether the tokens name a class that is left out. No device code can then be concerned. */
static bool names_unused_class(outline *from, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++) {
        const word *name = word_at(from, i);
        if (name->is_class && !name->is_used)
            return true;
    }
    return false;
}

static bool is_of_unused_class(outline *from, int64_t name) {
    const int64_t qualifier = outline_qualifier(from, name);
    return names_unused_class(from, qualifier, qualifier + 1);
}

/* Whether it declares a name that is in use, and whether host code could change such a one. */
static bool declares_used(outline *from, const declaration *each, bool *is_shared) {
    bool found = false;
    for (int64_t i = each->first; i < each->end; i++)
        if (from->roles[i].declares && word_at(from, i)->is_used && !is_of_unused_class(from, i)) {
            found = true;
            *is_shared |= word_at(from, i)->is_in_host_code;
        }
    return found;
}

static bool is_function_wanted(outline *from, const declaration *each) {
    const sources *row = &from->sources;
    const bool is_constant = each->qualifiers & TRAIT_CONSTEXPR;
    if (each->parent >= 0)
        return each->is_implicit || is_constant || word_at(from, each->name)->is_used;
    if (word_at(from, outline_qualifier(from, each->name))->is_class)
        return each->is_implicit || is_constant || word_at(from, each->name)->is_used;
    if (is(row, each->name, "operator"))
        return !names_unused_class(from, each->parameters, outline_skip(from, each->parameters));
    /* `const T name(value);` looks like a function, and so does a deduction guide. */
    const word *name = word_at(from, each->name);
    return (each->qualifiers & TRAIT_CONST) || name->is_device_function || name->is_class
               ? name->is_used
               : name->is_called;
}

static bool is_virtual(const sources *row, const declaration *each) {
    for (int64_t i = each->first; i < each->parameters; i++)
        if (is(row, i, "virtual"))
            return true;
    return false;
}

static fate judge_function(outline *from, const declaration *each, bool strict) {
    const sources *row = &from->sources;
    const bool is_qualified = outline_qualifier(from, each->name) >= 0;
    if (is_of_unused_class(from, each->name))
        return FATE_DROPPED;
    if (is_marked(each) || (word_at(from, each->name)->is_launched && each->parent < 0 &&
                            !word_at(from, each->name)->is_device_function))
        return FATE_KEPT;
    /* Without its one virtual function, a class would have another layout. */
    if (!is_function_wanted(from, each) ||
        ((each->head_traits & TRAIT_HOST) && !is_virtual(row, each)))
        return FATE_DROPPED;
    const bool on_host = each->traits & TRAIT_HOST;
    const bool was_marked = is_qualified && word_at(from, each->name)->is_device_function;
    if (each->body == each->end || (each->qualifiers & TRAIT_CONSTEXPR) ||
        (!on_host && (!strict || was_marked)))
        return FATE_KEPT;
    /* A launch here ends its arguments' lives on the device, where nvcc's does so on the host. */
    if (on_host && is(row, each->name - 1, "~"))
        return FATE_EMPTIED;
    return is_qualified ? FATE_DROPPED : FATE_DECLARED;
}

/* Whether a specialization is for a class that is left out, as an argument of its own. */
static bool is_for_unused_class(outline *from, const declaration *each) {
    const sources *row = &from->sources;
    const int64_t end = outline_skip_angles(from, each->name + 1);
    const bool is_full = is(row, each->first + 2, ">");
    for (int64_t i = each->name + 2; i < end; i = outline_skip_angles(from, i))
        if ((is(row, i + 1, "<") ? is(row, outline_skip_angles(from, i + 1), ", >")
                                 : is_full && is(row, i + 1, ", > * &")) &&
            names_unused_class(from, i, i + 1))
            return true;
    return false;
}

/* A name that kept code uses is no sign of the host: it may be a `vector` of the user's own. */
static bool is_for_host_type(outline *from, const declaration *each) {
    const sources *row = &from->sources;
    for (int64_t i = each->first; i < each->body; i++)
        if ((words_traits(&from->words, at(row, i)) & TRAIT_HOST) &&
            (is(row, i, "std") || !word_at(from, i)->is_used))
            return true;
    return false;
}

/* A library may use its own template, such as numeric_limits, where no source names it. */
static bool is_type_wanted(outline *from, const declaration *each, bool strict) {
    const word *name = word_at(from, each->name);
    if (each->is_specialization)
        return (name->is_used || !name->is_primary) && !is_for_host_type(from, each) &&
               !is_for_unused_class(from, each);
    return declares_used(from, each, &(bool){false}) && !(strict && (each->traits & TRAIT_HOST));
}

/* One that is not constant would lack the value that the host gives it. */
static bool is_variable_wanted(outline *from, const declaration *each, bool strict) {
    bool is_shared = false, is_constant = each->qualifiers & TRAIT_CONST;
    if (!declares_used(from, each, &is_shared) || (each->traits & TRAIT_HOST))
        return false;
    for (int64_t i = each->first; i < each->end; i++)
        is_constant &= !from->roles[i].declares || !is(&from->sources, i - 1, "*");
    return is_constant || (each->qualifiers & TRAIT_CONSTEXPR) || (!strict && !is_shared);
}

static bool is_namespace_known(outline *from, const declaration *each) {
    const sources *row = &from->sources;
    const token name = at(row, each->end - 2);
    for (int64_t i = 0; i < row->directive_count; i++) {
        const directive *line = &row->directives[i];
        if (line->kind == DIRECTIVE_INCLUDE && header_kind_of(line->subject) == HEADER_DEVICE &&
            strncmp(line->subject.chars, name.chars, (size_t)name.length) == 0)
            return true;
    }
    const word *known = words_find(&from->words, name);
    return known->is_namespace || known->is_used || is_device_namespace(name);
}

static bool names_unused(outline *from, const declaration *each) {
    for (int64_t i = each->first; i < each->end; i++)
        if (word_at(from, i)->is_declared && !word_at(from, i)->is_used)
            return true;
    return false;
}

static bool is_wanted(outline *from, const declaration *each, bool strict) {
    const bool on_host = each->traits & TRAIT_HOST;
    switch (each->kind) {
    case DECLARES_VARIABLE:
        return is_variable_wanted(from, each, strict);
    case DECLARES_TYPE:
        return is_type_wanted(from, each, strict);
    case DECLARES_INSTANCE:
        return each->parameters >= 0 && !on_host && word_at(from, each->name)->is_device_function &&
               !is_of_unused_class(from, each->name);
    case DECLARES_USING:
        return is_namespace_known(from, each);
    case DECLARES_ASSERTION:
        return !on_host && !names_unused(from, each);
    case DECLARES_BY_MACRO:
        /* A kernel's instance can still be had on demand. */
        if ((each->traits & (TRAIT_INSTANTIATION | TRAIT_TYPE)) == TRAIT_INSTANTIATION)
            return false;
        return !on_host && (!strict || (each->traits & (TRAIT_TYPE | TRAIT_CONST)) ||
                            each->end - each->first == 1);
    default:
        return true;
    }
}

static fate judge(const selection *self, outline *from, const declaration *each) {
    if (self->policy == POLICY_ALL)
        return FATE_KEPT;
    if (each->parent >= 0 && self->fates[each->parent] == FATE_DROPPED)
        return FATE_DROPPED;
    const bool strict = self->policy == POLICY_STRICT;
    if (each->kind == DECLARES_FUNCTION)
        return judge_function(from, each, strict);
    return is_marked(each) || is_wanted(from, each, strict) ? FATE_KEPT : FATE_DROPPED;
}

static void use(outline *from, token name, bool may_be_called) {
    word *used = words_find(&from->words, name);
    used->is_used = true;
    used->is_called |= may_be_called;
}

static void use_declaration(const selection *self, outline *from, int64_t index) {
    const sources *row = &from->sources;
    const declaration *each = &from->declarations[index];
    for (int64_t i = each->first; i < each->end; i++) {
        const bool is_member = is(row, i - 1, ".") || (is(row, i - 2, "-") && is(row, i - 1, ">"));
        if (from->roles[i].owner == index && selection_keeps(self, from, i))
            use(from, at(row, i), !is_member && i != each->name && is(row, i + 1, "( <"));
    }
    for (int64_t i = 0; i < row->alternative_count; i++) {
        const lexeme *other = &row->alternatives[i];
        if (outline_owner_before(from, other->position) == index)
            use(from, other->token, true);
    }
}

/* Whether anything that is kept depends on which branch is taken. */
static bool decides_anything(const selection *self, const outline *from, int64_t test) {
    const directive *lines = from->sources.directives;
    for (int64_t i = test + 1; i < lines[test].closer; i++)
        if (self->counts[i])
            return true;
    for (int64_t i = lines[test].position; i < lines[lines[test].closer].position; i++)
        if (from->roles[i].owner >= 0 && selection_keeps(self, from, i))
            return true;
    return false;
}

static bool counts(const selection *self, outline *from, int64_t index) {
    const directive *line = &from->sources.directives[index];
    if (line->kind == DIRECTIVE_MACRO)
        return words_find(&from->words, line->subject)->is_used;
    return line->kind == DIRECTIVE_TEST ? decides_anything(self, from, index)
                                        : token_is(line->subject, "pack");
}

/* Gives whether it kept anything more. Most uses are of what came earlier, so it goes backwards. */
static bool keep_more(selection *self, outline *from) {
    bool changed = false;
    for (int64_t i = from->count - 1; i >= 0; i--) {
        const fate next =
            self->fates[i] == FATE_KEPT ? FATE_KEPT : judge(self, from, &from->declarations[i]);
        if (next <= self->fates[i])
            continue;
        changed = true;
        self->fates[i] = next;
        use_declaration(self, from, i);
    }
    for (int64_t i = from->sources.directive_count - 1; i >= 0; i--) {
        if (self->counts[i] || !counts(self, from, i))
            continue;
        changed = self->counts[i] = true;
        const directive *line = &from->sources.directives[i];
        const char *place = after(line->keyword);
        for (token next; (next = directive_next(line, &place)).length;)
            use(from, next, place == line->end || token_is_among(token_after(next), "( <"));
    }
    return changed;
}

gsh_status selection_make(outline *from, policy chosen, const string_list *instances,
                          selection *out) {
    out->policy = chosen;
    TRY(host_allocate((from->count + 1) * (int64_t)sizeof(fate), &out->fates));
    TRY(host_allocate(from->sources.directive_count + 1, &out->counts));
    for (int64_t i = 0; i < from->words.count; i++)
        from->words.items[i].is_used = from->words.items[i].is_called = false;
    for (int64_t i = 0; i < instances->count; i++) {
        const char *place = instances->items[i];
        for (token next; (next = token_next(&place)).length;)
            use(from, next, true);
    }
    while (keep_more(out, from)) {
    }
    return GSH_OK;
}

void selection_clear(selection *self) {
    free(self->fates);
    free(self->counts);
}
