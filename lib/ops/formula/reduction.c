#include "reduction.h"

#include "functions.h"
#include <base/error.h>

static const reduction_row rows[] = {
    {"sum", FOLD_SUM, END_VALUE, false},
    {"prod", FOLD_PRODUCT, END_VALUE, false},
    {"min", FOLD_LEAST, END_VALUE, false},
    {"max", FOLD_GREATEST, END_VALUE, false},
    {"mean", FOLD_SUM, END_QUOTIENT, false},
    {"var", FOLD_MOMENTS, END_QUOTIENT, false},
    {"std", FOLD_MOMENTS, END_ROOT_OF_QUOTIENT, false},
    {"any", FOLD_GREATEST, END_VALUE, true},
    {"all", FOLD_LEAST, END_VALUE, true},
    {"argmin", FOLD_LEAST, END_INDEX, false},
    {"argmax", FOLD_GREATEST, END_INDEX, false},
    {"norm", FOLD_SQUARES, END_VALUE, false},
};

enum { ROW_COUNT = sizeof rows / sizeof *rows };

const reduction_row *reduction_find(const char *name, int64_t length) {
    for (int i = 0; i < ROW_COUNT; i++)
        if (name_is(rows[i].name, name, length))
            return &rows[i];
    return NULL;
}

void reduction_list(writer *out) {
    for (int i = 0; i < ROW_COUNT; i++)
        writer_add(out, "%s%s", i ? ", " : "", rows[i].name);
}

static bool is_extreme(const reduction *self) {
    return self->row->operation == FOLD_LEAST || self->row->operation == FOLD_GREATEST;
}

bool reduction_takes_dtype(const reduction *self) {
    return !is_extreme(self) && self->row->operation != FOLD_SQUARES;
}

gsh_status reduction_add_axis(reduction *self, const operands *arrays, const node *axis) {
    if (!node_is_constant(axis) || is_inexact(axis->dtype) || axis->dtype == GSH_BOOL)
        return fail(GSH_TYPE_MISMATCH, "an axis must be one integer");
    const double given = axis->value.real, ndim = arrays->ndim;
    const double number = arrays->is_fortran ? ndim - given : given < 0 ? given + ndim : given;
    if (number < 0 || number >= ndim)
        return fail(GSH_OUT_OF_RANGE, "there is no axis %.0f in the shape %s", given,
                    operands_shape_text(arrays, arrays->ndim, arrays->shape).chars);
    if (self->axes >> (int)number & 1)
        return fail(GSH_INVALID_ARGUMENT, "axis %.0f is named twice", given);
    self->axes |= 1U << (int)number;
    return GSH_OK;
}

/* A fold works in 64 bits anyway, so a cast that keeps the values and the class can be left out,
 * and with it a wider machine. */
static gsh_status cast_unless_wider(tree *nodes, int32_t dtype, const node **value) {
    const int32_t from = (*value)->dtype;
    const bool same_class = is_inexact(from) ? kind_of(from) == kind_of(dtype)
                                             : !is_inexact(dtype) && dtype != GSH_BOOL;
    return same_class && promote_types(from, dtype) == dtype ? GSH_OK
                                                             : tree_cast(nodes, dtype, value);
}

static gsh_status type_total(reduction *self, tree *nodes, const node **value) {
    const int32_t from = (*value)->dtype;
    if (!self->dtype)
        self->dtype = is_inexact(from) ? from : kind_of(from) == 'u' ? GSH_UINT64 : GSH_INT64;
    return cast_unless_wider(nodes, self->dtype, value);
}

static gsh_status type_average(reduction *self, tree *nodes, const node **value) {
    const int32_t from = (*value)->dtype, own = is_inexact(from) ? from : GSH_FLOAT64;
    const int32_t dtype = self->dtype ? self->dtype : own;
    const bool is_mean = self->row->operation == FOLD_SUM;
    if (!is_inexact(dtype) || !can_store_as(is_mean ? own : GSH_FLOAT64, dtype))
        return fail(GSH_TYPE_MISMATCH, "the %s of %s cannot have the dtype %s", self->row->name,
                    dtype_of(from)->name, dtype_of(dtype)->name);
    self->dtype = is_mean ? dtype : real_part_type(dtype);
    if (is_mean && kind_of(dtype) == 'c' && kind_of(from) != 'c')
        return tree_cast(nodes, dtype, value);
    /* Small integers are exact in float32, and their sum in int64. */
    if (dtype_of(from)->size <= 2 && !is_inexact(from))
        return is_mean ? GSH_OK : tree_cast(nodes, GSH_FLOAT32, value);
    return tree_cast(nodes, own, value);
}

gsh_status reduction_finish(reduction *self, const operands *arrays, tree *nodes,
                            const node **value) {
    const reduction_row *row = self->row;
    if (!self->names_axes)
        self->axes = (1U << arrays->ndim) - 1;
    TRY(tree_cast(nodes, row->is_logical ? GSH_BOOL : (*value)->dtype, value));
    if (reduction_takes_dtype(self) && row->ending == END_VALUE)
        return type_total(self, nodes, value);
    if (!is_extreme(self))
        return type_average(self, nodes, value);
    self->dtype = row->ending == END_INDEX ? GSH_INT64 : (*value)->dtype;
    for (int32_t axis = 0; axis < arrays->ndim && !row->is_logical; axis++)
        if (self->axes >> axis & 1 && arrays->shape[axis] == 0)
            return fail(GSH_SHAPE_MISMATCH, "cannot take the %s of an empty %s, of shape %s",
                        row->operation == FOLD_LEAST ? "minimum" : "maximum",
                        self->names_axes ? "axis of an array" : "array",
                        operands_shape_text(arrays, arrays->ndim, arrays->shape).chars);
    return GSH_OK;
}
