#include "operands.h"

#include "functions.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/exact.h>
#include <core/copy/copy.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name;
    int32_t dtype;
    double value;
} constants[] = {{"pi", GSH_FLOAT64, M_PI}, {"e", GSH_FLOAT64, M_E}, {"inf", GSH_FLOAT64, INFINITY},
                 {"nan", GSH_FLOAT64, NAN}, {"True", GSH_BOOL, 1},   {"False", GSH_BOOL, 0},
                 {"true", GSH_BOOL, 1},     {"false", GSH_BOOL, 0}};

gsh_status operands_check(const gsh_operand *given, int64_t count) {
    if (count < 0 || count > GSH_FORMULA_MAX_OPERANDS)
        return fail(count < 0 ? GSH_INVALID_ARGUMENT : GSH_OUT_OF_RANGE,
                    "the formula has %" PRId64 " operands; it may have up to %d", count,
                    GSH_FORMULA_MAX_OPERANDS);
    if (count > 0 && !given)
        return fail(GSH_INVALID_ARGUMENT, "the list of %" PRId64 " operands is null", count);
    for (int64_t i = 0; i < count; i++) {
        if (!given[i].name)
            return fail(GSH_INVALID_ARGUMENT, "operand %" PRId64 " has no name", i);
        TRY(check_reserved("gsh_operand", given[i].reserved));
        TRY(check_choice("GSH_OPERAND_", given[i].kind, GSH_OPERAND_COMPLEX));
        if ((given[i].kind == GSH_OPERAND_VIEW) != (given[i].view != NULL))
            return fail(GSH_INVALID_ARGUMENT,
                        "operand %.100s must have a view, or else the kind of its number",
                        given[i].name);
    }
    return GSH_OK;
}

void operands_open(operands *self, const gsh_operand *given, const span *const *spans,
                   int64_t count, bool is_fortran) {
    self->given = given;
    self->spans = spans;
    self->given_count = count;
    self->is_fortran = is_fortran;
    self->count = self->ndim = 0;
    memset(self->leaves, 0, (size_t)count * sizeof(void *));
}

void operands_close(operands *self) {
    for (int32_t i = 0; i < self->count; i++)
        object_drop(self->arrays[i].buffer);
}

phrase operands_shape_text(const operands *self, int32_t ndim, const int64_t *shape) {
    int64_t written[GSH_MAX_NDIM];
    for (int32_t axis = 0; axis < ndim; axis++)
        written[axis] = shape[self->is_fortran ? ndim - 1 - axis : axis];
    return text_tuple(ndim, written);
}

static const char *name_of(const operands *self, int64_t number) {
    static const char *const letters[] = {"a", "b", "c", "d"};
    return self->given ? self->given[number].name : letters[number];
}

static bool shapes_clash(const span *a, const span *b) {
    for (int32_t back = 1; back <= a->ndim && back <= b->ndim; back++) {
        const int64_t ours = a->shape[a->ndim - back], theirs = b->shape[b->ndim - back];
        if (ours != theirs && ours != 1 && theirs != 1)
            return true;
    }
    return false;
}

/* Takes in the last array. */
static gsh_status broadcast(operands *self) {
    const int32_t last = self->count - 1;
    const span *added = &self->arrays[last];
    for (const span *other = self->arrays; other < added; other++)
        if (shapes_clash(other, added))
            return fail(GSH_SHAPE_MISMATCH,
                        "%.100s has shape %s and %.100s has shape %s, which do not broadcast",
                        self->names[other - self->arrays],
                        operands_shape_text(self, other->ndim, other->shape).chars,
                        self->names[last],
                        operands_shape_text(self, added->ndim, added->shape).chars);
    const int32_t ndim = added->ndim > self->ndim ? added->ndim : self->ndim;
    for (int32_t back = 1; back <= ndim; back++) {
        const int64_t so_far = back <= self->ndim ? self->shape[self->ndim - back] : 1;
        self->shape[ndim - back] =
            so_far == 1 && back <= added->ndim ? added->shape[added->ndim - back] : so_far;
    }
    self->ndim = ndim;
    int64_t count = 0;
    return shape_measure("the formula", ndim, self->shape, 1, &count);
}

static constant read_element(const span *single) {
    char element[MAX_ITEM_BYTES];
    const span target = span_dense(element, single->dtype, 0, NULL);
    const plan copy = plan_make(&target, single);
    host_copy_serial(&copy);
    if (single->dtype == GSH_BOOL)
        return constant_from_whole(element[0] != 0);
    const gsh_number value = exact_load(single->dtype, element);
    return constant_from_public(&value);
}

static gsh_status add_array(operands *self, tree *nodes, int64_t number, const node **out) {
    span *array = &self->arrays[self->count];
    self->names[self->count++] = name_of(self, number);
    array->buffer = NULL;
    if (self->given) {
        TRY(span_resolve(self->given[number].view, SPAN_INPUT, name_of(self, number), array));
    } else {
        *array = *self->spans[number];
        object_hold(array->buffer);
    }
    if (!array->buffer && array->ndim == 0) {
        self->count--;
        return tree_add_constant(nodes, array->dtype, false, read_element(array), out);
    }
    TRY(broadcast(self));
    return tree_add_array(nodes, array->dtype, self->count - 1, out);
}

static gsh_status add_number(const gsh_operand *given, tree *nodes, const node **out) {
    static const int32_t widest[] = {0, GSH_BOOL, GSH_INT64, GSH_FLOAT64, GSH_COMPLEX128};
    const gsh_number *number = &given->number;
    const bool is_whole = number->real == floor(number->real);
    if ((number->imaginary != 0 && given->kind != GSH_OPERAND_COMPLEX) ||
        (given->kind == GSH_OPERAND_INTEGER && !is_whole) ||
        (given->kind == GSH_OPERAND_BOOL && number->real != 0 && number->real != 1))
        return fail(GSH_TYPE_MISMATCH,
                    "operand %.100s is %s, which is not of the kind that it names", given->name,
                    exact_text(number).chars);
    if (isinf(number->real) && number->rest != 0)
        return fail(GSH_OUT_OF_RANGE, "operand %.100s is %s", given->name,
                    exact_text(number).chars);
    return tree_add_constant(nodes, widest[given->kind], true, constant_from_public(number), out);
}

static gsh_status refuse_name(const operands *self, const char *name, int64_t length) {
    writer known = {0};
    for (int64_t i = 0; i < self->given_count; i++)
        writer_add(&known, "%s%.60s", i ? ", " : "", name_of(self, i));
    error_write("unknown name `%.*s`; %s%s, and the constants are pi, e, inf, nan, True and False",
                length < 100 ? (int)length : 100, name,
                known.chars ? "the operands are " : "there are no operands",
                known.chars ? known.chars : "");
    free(known.chars);
    return GSH_NOT_FOUND;
}

gsh_status operands_find(operands *self, tree *nodes, const char *name, int64_t length,
                         const node **out) {
    int64_t found = -1;
    for (int64_t i = 0; i < self->given_count; i++) {
        if (!name_is(name_of(self, i), name, length))
            continue;
        if (found >= 0)
            return fail(GSH_INVALID_ARGUMENT, "two operands are named %.100s", name_of(self, i));
        found = i;
    }
    if (found >= 0) {
        const node **leaf = &self->leaves[found];
        if (!*leaf)
            TRY(self->given && !self->given[found].view
                    ? add_number(&self->given[found], nodes, leaf)
                    : add_array(self, nodes, found, leaf));
        return *out = *leaf, GSH_OK;
    }
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (name_is(constants[i].name, name, length))
            return tree_add_constant(nodes, constants[i].dtype, true,
                                     constant_from_real(constants[i].value), out);
    return refuse_name(self, name, length);
}
