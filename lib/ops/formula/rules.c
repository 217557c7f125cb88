/* Gives a call its types by NumPy's rules, and turns it into operations that the machines have. */
#include "functions.h"

#include <base/error.h>

#include <string.h>

typedef struct function_call {
    tree *nodes;
    formula_function called;
    const char *symbol;
    const node *inputs[3];
} function_call;

static int32_t common_type(const node *const *inputs, int32_t count) {
    int32_t strong = 0, weak = 0;
    /* A float goes first, since int8 and uint8 each fit in float16, though int16 does not. */
    for (int32_t i = 0; i < count; i++)
        strong = !inputs[i]->is_weak && is_inexact(inputs[i]->dtype) ? inputs[i]->dtype : strong;
    for (int32_t i = 0; i < count; i++) {
        int32_t *so_far = inputs[i]->is_weak ? &weak : &strong;
        *so_far = *so_far ? promote_types(*so_far, inputs[i]->dtype) : inputs[i]->dtype;
    }
    return !strong ? weak : weak ? promote_with_number(strong, weak) : strong;
}

/* Each is made inexact first, for the same reason. */
static int32_t common_inexact_type(const function_call *self, int32_t common) {
    const node *a = self->inputs[0], *b = self->inputs[1];
    if (!b || a->is_weak || b->is_weak)
        return promote_to_inexact(common);
    return promote_types(promote_to_inexact(a->dtype), promote_to_inexact(b->dtype));
}

static gsh_status refuse_type(const function_call *self, int32_t dtype) {
    const formula_operation operation = self->called.operation;
    const char *hint = "convert it first";
    if (dtype == GSH_BOOL)
        hint = operation == OP_NEGATIVE   ? "use ~, or convert it first"
               : operation == OP_SUBTRACT ? "use ^, or convert it first"
                                          : hint;
    else if (operation == OP_XOR)
        hint = "a power is written **";
    else if (operation == OP_AND || operation == OP_OR)
        hint = "put the comparisons beside it in parentheses, or convert it first";
    else if (kind_of(dtype) == 'c')
        hint = "take its real(), imag() or abs() first";
    return fail(GSH_TYPE_MISMATCH, "%s does not take %s; %s",
                self->symbol ? self->symbol : self->called.name, dtype_of(dtype)->name, hint);
}

static gsh_status cast_inputs(function_call *self, int32_t dtype) {
    if (!strchr(self->called.kinds, kind_of(dtype)))
        return refuse_type(self, dtype);
    for (int32_t i = 0; i < self->called.arity; i++)
        TRY(tree_cast(self->nodes, dtype, &self->inputs[i]));
    return GSH_OK;
}

static gsh_status add_with_whole(tree *nodes, formula_operation operation, int32_t dtype,
                                 const node *a, int whole, const node **out) {
    const node *b = NULL;
    TRY(tree_add_constant(nodes, a->dtype, false, constant_from_whole(whole), &b));
    return tree_add(nodes, operation, dtype, a, b, out);
}

/* The inputs have been cast. */
static gsh_status add_operation(function_call *self, const node **out) {
    const node *a = self->inputs[0], *b = self->inputs[1];
    formula_operation operation = self->called.operation;
    if (a->dtype == GSH_BOOL && operation == OP_INVERT)
        return add_with_whole(self->nodes, OP_XOR, GSH_BOOL, a, 1, out);
    if (operation == OP_CONJUGATE && kind_of(a->dtype) != 'c')
        return *out = a, GSH_OK;
    if (!is_inexact(a->dtype) && (operation == OP_FMIN || operation == OP_FMAX))
        operation = operation == OP_FMIN ? OP_MINIMUM : OP_MAXIMUM;
    if (a->dtype == GSH_BOOL && operation == OP_ADD)
        operation = OP_OR;
    if (a->dtype == GSH_BOOL || self->called.rule == RULE_EXACT)
        return tree_add(self->nodes, operation, a->dtype, a, b, out);
    return tree_add_narrowed(self->nodes, operation, a->dtype, a, b, out);
}

static gsh_status add_in(function_call *self, int32_t dtype, const node **out) {
    TRY(cast_inputs(self, dtype));
    return add_operation(self, out);
}

/* Integers compare by their values, though no one type may hold both. */
static gsh_status add_comparison(function_call *self, int32_t common, const node **out) {
    const formula_operation operation = self->called.operation;
    const node *a = self->inputs[0], *b = self->inputs[1];
    const bool are_whole = !is_inexact(a->dtype) && !is_inexact(b->dtype);
    int order = 0;
    if (are_whole && common != GSH_BOOL && a->is_weak != b->is_weak)
        order = a->is_weak ? constant_compare_range(&a->value, common)
                           : -constant_compare_range(&b->value, common);
    if (order != 0) {
        const bool answer = operation == OP_NOT_EQUAL || (operation != OP_EQUAL && order < 0);
        return tree_add_constant(self->nodes, GSH_BOOL, false, constant_from_whole(answer), out);
    }
    if (are_whole && is_inexact(common)) {
        const bool signed_first = b->dtype == GSH_UINT64;
        const node *sign = NULL, *zero = NULL;
        TRY(tree_add(self->nodes, OP_ORDER, GSH_INT64, signed_first ? a : b, signed_first ? b : a,
                     &sign));
        TRY(tree_add_constant(self->nodes, GSH_INT64, false, constant_from_whole(0), &zero));
        return tree_add(self->nodes, operation, GSH_BOOL, signed_first ? sign : zero,
                        signed_first ? zero : sign, out);
    }
    TRY(cast_inputs(self, common));
    return tree_add(self->nodes, operation, GSH_BOOL, self->inputs[0], self->inputs[1], out);
}

static formula_operation find_power_shortcut(const node *exponent, int32_t dtype) {
    const double value = exponent->value.real;
    if (!node_is_constant(exponent) || exponent->value.imaginary != 0)
        return OP_POWER;
    if (value == 2)
        return OP_SQUARE;
    if (value == 3 && kind_of(dtype) == 'f')
        return OP_CUBE;
    if (is_inexact(dtype) && (value == 0.5 || value == -1))
        return value == 0.5 ? OP_SQRT : OP_RECIPROCAL;
    return OP_POWER;
}

static gsh_status add_power(function_call *self, int32_t common, const node **out) {
    const node *exponent = self->inputs[1];
    /* NumPy's operator calls square(), whose type for bools differs. */
    const bool squares_bools = self->symbol && self->inputs[0]->dtype == GSH_BOOL &&
                               exponent->is_weak && common == GSH_INT64 &&
                               exponent->value.real == 2;
    const int32_t dtype = common == GSH_BOOL || squares_bools ? GSH_INT8 : common;
    if (!is_inexact(dtype) && node_is_constant(exponent) && exponent->value.real < 0)
        return fail(GSH_INVALID_ARGUMENT, "an integer cannot be raised to a negative integer "
                                          "power; make one of the two a float");
    self->called.operation = find_power_shortcut(exponent, dtype);
    TRY(cast_inputs(self, dtype));
    if (self->called.operation != OP_POWER)
        self->inputs[1] = NULL;
    return add_operation(self, out);
}

static gsh_status add_part(function_call *self, int32_t dtype, const node **out) {
    const formula_operation operation = self->called.operation;
    TRY(cast_inputs(self, dtype));
    const node *a = self->inputs[0], *zero = NULL;
    const char kind = kind_of(dtype);
    if (kind == 'c' || (operation == OP_ABSOLUTE && (kind == 'i' || kind == 'f')))
        return tree_add_narrowed(self->nodes, operation, real_part_type(dtype), a, NULL, out);
    if (operation == OP_IMAG)
        return tree_add_constant(self->nodes, dtype, false, constant_from_whole(0), out);
    if (operation != OP_ANGLE)
        return *out = a, GSH_OK;
    const int32_t real = promote_to_inexact(promote_with_number(dtype, GSH_INT64));
    TRY(tree_cast(self->nodes, real, &a));
    TRY(tree_add_constant(self->nodes, real, false, constant_from_whole(0), &zero));
    return tree_add_narrowed(self->nodes, OP_ARCTAN2, real, zero, a, out);
}

static gsh_status add_sign(function_call *self, int32_t dtype, const node **out) {
    TRY(cast_inputs(self, dtype));
    if (is_inexact(dtype))
        return add_operation(self, out);
    TRY(add_with_whole(self->nodes, OP_MINIMUM, dtype, self->inputs[0], 1, out));
    return kind_of(dtype) == 'u' ? GSH_OK
                                 : add_with_whole(self->nodes, OP_MAXIMUM, dtype, *out, -1, out);
}

/* A bound that lies beyond all of an integer type's values holds nothing back. */
static gsh_status add_clip(function_call *self, int32_t dtype, const node **out) {
    const int32_t own = self->inputs[0]->dtype;
    *out = self->inputs[0];
    TRY(tree_cast(self->nodes, dtype, out));
    for (int side = -1; side <= 1; side += 2) {
        const node *bound = self->inputs[side < 0 ? 1 : 2];
        if (bound->is_weak && bound->dtype == GSH_INT64 && own != GSH_BOOL && !is_inexact(own) &&
            constant_compare_range(&bound->value, own) == side)
            continue;
        TRY(tree_cast(self->nodes, dtype, &bound));
        TRY(tree_add(self->nodes, side < 0 ? OP_MAXIMUM : OP_MINIMUM, dtype, *out, bound, out));
    }
    return GSH_OK;
}

static gsh_status add_where(function_call *self, const node **out) {
    const node **inputs = self->inputs;
    const int32_t dtype = common_type(inputs + 1, 2);
    for (int i = 0; i < 3; i++)
        TRY(tree_cast(self->nodes, i == 0 ? GSH_BOOL : dtype, &inputs[i]));
    return tree_add_selection(self->nodes, inputs[0], inputs[1], inputs[2], out);
}

static gsh_status add_by_rule(function_call *self, const node **out) {
    const formula_function *called = &self->called;
    const int32_t common = common_type(self->inputs, called->arity);
    switch (called->rule) {
    case RULE_ARITHMETIC:
    case RULE_EXACT:
        return add_in(self, common, out);
    case RULE_INEXACT:
        return add_in(self, common_inexact_type(self, common), out);
    case RULE_NUMERIC:
        return add_in(self, common == GSH_BOOL ? GSH_INT8 : common, out);
    case RULE_DIVISION:
        return add_in(self, is_inexact(common) ? common : GSH_FLOAT64, out);
    case RULE_LOGICAL:
        return add_in(self, GSH_BOOL, out);
    case RULE_WHOLE:
    case RULE_SAME:
        TRY(cast_inputs(self,
                        common == GSH_BOOL && called->operation == OP_RINT ? GSH_FLOAT16 : common));
        if (called->rule == RULE_SAME || !is_inexact(common))
            return *out = self->inputs[0], GSH_OK;
        return add_operation(self, out);
    case RULE_PREDICATE:
        TRY(cast_inputs(self, is_inexact(common) ? common : GSH_FLOAT32));
        return tree_add(self->nodes, called->operation, GSH_BOOL, self->inputs[0], NULL, out);
    case RULE_COMPARISON:
    case RULE_REVERSED:
        return add_comparison(self, common, out);
    case RULE_PART:
        return add_part(self, common, out);
    case RULE_POWER:
        return add_power(self, common, out);
    case RULE_SIGN:
        return add_sign(self, common, out);
    case RULE_WHERE:
        return add_where(self, out);
    case RULE_CLIP:
        break;
    }
    return add_clip(self, common, out);
}

gsh_status function_apply(tree *nodes, const formula_function *called, const char *symbol,
                          const node *arguments[3], const node **out) {
    const bool reversed = called->rule == RULE_REVERSED;
    function_call self = {
        nodes, *called, symbol, {arguments[reversed], arguments[!reversed], arguments[2]}};
    const node *a = self.inputs[0], *b = called->arity > 1 ? self.inputs[1] : a;
    if (symbol && a->is_weak && b->is_weak && called->rule != RULE_LOGICAL) {
        int32_t dtype = promote_types(a->dtype, b->dtype);
        constant result = a->value;
        if (called->rule == RULE_SAME)
            return tree_add_constant(nodes, promote_with_number(dtype, GSH_INT64), true, result,
                                     out);
        if (constant_operate(called->operation, &dtype, &result, &b->value))
            return tree_add_constant(nodes, dtype, true, result, out);
    }
    return add_by_rule(&self, out);
}
