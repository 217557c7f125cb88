#include "tree.h"

#include <base/error.h>
#include <base/host.h>

#include <stddef.h>

enum { MAX_SIZE = 2 * FORMULA_WORDS, MAX_NODES = 8192, NODES_PER_BYTE = 4, SPARE_NODES = 8 };

gsh_status tree_open(tree *self, int64_t text_length) {
    const int64_t wanted = NODES_PER_BYTE * text_length + SPARE_NODES;
    self->capacity = wanted < MAX_NODES ? (int32_t)wanted : MAX_NODES;
    return host_allocate(self->capacity * (int64_t)sizeof(node), &self->nodes);
}

gsh_status tree_refuse_size(void) {
    return fail(GSH_OUT_OF_RANGE, "the formula has too many operations for one pass, which takes "
                                  "some 800; work out a part of it first");
}

formula_machine machine_for(int32_t dtype) {
    if (kind_of(dtype) == 'c')
        return MACHINE_COMPLEX;
    return dtype_of(dtype)->size == 8 ? MACHINE_WIDE : MACHINE_NARROW;
}

int node_order_inputs(const node *self, int order[3]) {
    int count = 0;
    for (int number = 2; number >= 0; number--) {
        const node *input = self->inputs[number];
        /* A condition is always read from a slot. */
        if (!input || (node_is_leaf(input) && number != 2))
            continue;
        int at = count++;
        for (; at > 0 && self->inputs[order[at - 1]]->slots < input->slots; at--)
            order[at] = order[at - 1];
        order[at] = number;
    }
    return count;
}

static gsh_status add(tree *self, node made, const node **out) {
    made.machine = machine_for(made.dtype);
    made.size = !node_is_leaf(&made);
    for (int number = 0; number < 3; number++) {
        const node *input = made.inputs[number];
        made.size += input ? input->size : 0;
        if (input && input->machine > made.machine)
            made.machine = input->machine;
    }
    int order[3];
    const int count = node_order_inputs(&made, order);
    for (int at = 0; at < count; at++) {
        const int during = at + made.inputs[order[at]]->slots, after = at + (order[at] == 2);
        made.slots = made.slots > during ? made.slots : during;
        made.slots = made.slots > after ? made.slots : after;
    }
    if (self->count == self->capacity || made.size > MAX_SIZE || made.slots > FORMULA_SLOTS)
        return tree_refuse_size();
    self->nodes[self->count] = made;
    *out = &self->nodes[self->count++];
    return GSH_OK;
}

gsh_status tree_add_array(tree *self, int32_t dtype, int32_t number, const node **out) {
    return add(self, (node){.dtype = dtype, .works_in = dtype, .array = number}, out);
}

gsh_status tree_add_constant(tree *self, int32_t dtype, bool is_weak, constant value,
                             const node **out) {
    return add(
        self,
        (node){.dtype = dtype, .works_in = dtype, .array = -1, .is_weak = is_weak, .value = value},
        out);
}

gsh_status tree_add(tree *self, formula_operation operation, int32_t dtype, const node *a,
                    const node *b, const node **out) {
    const int32_t real = real_part_type(operation == OP_TO_REAL ? dtype : a->dtype);
    return add(self,
               (node){.operation = operation,
                      .dtype = dtype,
                      .works_in = a->dtype,
                      .is_single = real != GSH_FLOAT64,
                      .inputs = {a, b}},
               out);
}

gsh_status tree_add_selection(tree *self, const node *condition, const node *a, const node *b,
                              const node **out) {
    return add(self,
               (node){.operation = OP_SELECT,
                      .dtype = a->dtype,
                      .works_in = GSH_BOOL,
                      .inputs = {a, b, condition}},
               out);
}

/* These nodes work in the type that they give. A machine of that width skips them. */
static gsh_status narrow(tree *self, int32_t dtype, const node **value) {
    const formula_operation operation = is_inexact(dtype) ? OP_ROUND : OP_WRAP;
    return add(
        self, (node){.operation = operation, .dtype = dtype, .works_in = dtype, .inputs = {*value}},
        value);
}

gsh_status tree_add_narrowed(tree *self, formula_operation operation, int32_t dtype, const node *a,
                             const node *b, const node **out) {
    TRY(tree_add(self, operation, dtype, a, b, out));
    self->nodes[self->count - 1].size--; /* only a step counts, and the next node may be none */
    return narrow(self, dtype, out);
}

/* Changes the type of a value whose lanes stay as they are. */
static gsh_status relabel(tree *self, int32_t dtype, const node **value) {
    const formula_machine machine = (*value)->machine;
    node same = **value;
    same.was_unsigned |= same.dtype == GSH_BOOL || kind_of(same.dtype) == 'u';
    same.dtype = dtype;
    same.machine = machine > machine_for(dtype) ? machine : machine_for(dtype);
    if (self->count == self->capacity)
        return tree_refuse_size();
    self->nodes[self->count] = same;
    *value = &self->nodes[self->count++];
    return GSH_OK;
}

static gsh_status cast_constant(tree *self, int32_t dtype, const node **value) {
    constant converted = (*value)->value;
    TRY(constant_convert(&converted, dtype));
    return tree_add_constant(self, dtype, false, converted, value);
}

static gsh_status cast_to_integer(tree *self, int32_t dtype, const node **value) {
    if (is_inexact((*value)->dtype)) {
        const formula_operation operation = dtype == GSH_UINT64 ? OP_TO_UINT64
                                            : dtype == GSH_INT64 || dtype == GSH_UINT32
                                                ? OP_TO_INT64
                                                : OP_TO_INT32;
        return tree_add_narrowed(self, operation, dtype, *value, NULL, value);
    }
    return promote_types((*value)->dtype, dtype) == dtype ? relabel(self, dtype, value)
                                                          : narrow(self, dtype, value);
}

gsh_status tree_cast(tree *self, int32_t dtype, const node **value) {
    const int32_t from = (*value)->dtype;
    if ((*value)->is_weak)
        return cast_constant(self, dtype, value);
    if (from == dtype)
        return GSH_OK;
    if (dtype == GSH_BOOL)
        return tree_add(self, OP_TRUTH, dtype, *value, NULL, value);
    if (kind_of(from) == 'c' && kind_of(dtype) != 'c') {
        TRY(tree_add(self, OP_REAL, real_part_type(from), *value, NULL, value));
        return tree_cast(self, dtype, value);
    }
    if (!is_inexact(dtype))
        return cast_to_integer(self, dtype, value);
    if (!is_inexact(from)) {
        /* An integer is rounded once: to float32 on the way, unless that is not the result's type.
         * Those that float32 would round are beyond float16. */
        const int32_t real = real_part_type(dtype) == GSH_FLOAT64 ? GSH_FLOAT64 : GSH_FLOAT32;
        TRY(tree_add(self, OP_TO_REAL, real, *value, NULL, value));
    }
    const bool is_exact =
        promote_types(from, dtype) == dtype || promote_types((*value)->dtype, dtype) == dtype;
    return is_exact ? relabel(self, dtype, value) : narrow(self, dtype, value);
}
