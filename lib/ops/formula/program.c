#include "program.h"

#include <base/error.h>

#include <string.h>

/* Steps fill the argument's words from the start, and data from the end. */
typedef struct program_writer {
    formula_arguments *job;
    formula_machine machine;
    int32_t first_word;
    unsigned saves; /* 1 + the slot in which the next step, a load, puts the result, or 0 */
    formula_step arrays[GSH_FORMULA_MAX_OPERANDS]; /* how each is fetched */
} program_writer;

formula_class class_of(int32_t dtype) {
    const char kind = kind_of(dtype);
    return kind == 'i'   ? CLASS_SIGNED
           : kind == 'f' ? CLASS_REAL
           : kind == 'c' ? CLASS_COMPLEX
                         : CLASS_UNSIGNED;
}

static gsh_status add_words(program_writer *self, const void *words, int32_t count) {
    self->first_word -= count;
    if (2 * self->first_word < self->job->step_count)
        return tree_refuse_size();
    memcpy(self->job->words + self->first_word, words, (size_t)count * sizeof(int64_t));
    return GSH_OK;
}

static gsh_status add_step(program_writer *self, formula_step step) {
    if (self->job->step_count == 2 * self->first_word)
        return tree_refuse_size();
    self->job->steps[self->job->step_count++] = step;
    return GSH_OK;
}

static gsh_status add_array(program_writer *self, const span *array, formula_source source,
                            const int64_t *strides, int32_t count, formula_step *out) {
    TRY(add_words(self, strides, count));
    TRY(add_words(self, &array->data, 1));
    *out = (formula_step){
        .source = source, .dtype = (unsigned)array->dtype, .at = (unsigned)self->first_word};
    return GSH_OK;
}

static gsh_status add_array_of(program_writer *self, const span *array, formula_source source,
                               const space *axes, int32_t number, formula_step *out) {
    const int32_t count = source == SOURCE_STRIDED ? axes->ndim : 1;
    return add_array(self, array, source, axes->strides[number] + axes->ndim - count, count, out);
}

formula_source source_of(const space *axes, int32_t number, const span *array, int64_t pack) {
    if (!space_is_flat(axes, number))
        return SOURCE_STRIDED;
    const int64_t item = dtype_of(array->dtype)->size;
    const bool is_packed = pack > 0 && axes->strides[number][axes->ndim - 1] == item &&
                           ((uintptr_t)array->data & (uintptr_t)(pack * item - 1)) == 0;
    return is_packed ? SOURCE_PACKED : SOURCE_FLAT;
}

/* Says where a step finds a leaf. A constant's `works_in` is the type that it was made with. */
static gsh_status locate_leaf(program_writer *self, const node *leaf, formula_step *out) {
    if (!node_is_constant(leaf))
        return *out = self->arrays[leaf->array], GSH_OK;
    int64_t lane[2] = {0};
    if (!is_inexact(leaf->works_in))
        lane[0] = (int64_t)(uint64_t)leaf->value.whole;
    else if (self->machine == MACHINE_NARROW)
        memcpy(lane, &(float){(float)leaf->value.real}, sizeof(float));
    else
        memcpy(lane, (double[]){leaf->value.real, leaf->value.imaginary}, sizeof lane);
    TRY(add_words(self, lane, self->machine == MACHINE_COMPLEX ? 2 : 1));
    *out = (formula_step){.source = SOURCE_CONSTANT, .at = (unsigned)self->first_word};
    return GSH_OK;
}

static bool is_narrowing(const node *made) {
    return made->operation == OP_WRAP || made->operation == OP_ROUND;
}

static gsh_status add_load(program_writer *self, formula_step source) {
    source.swaps = 1;
    source.detail = self->saves;
    self->saves = 0;
    return add_step(self, source);
}

/* Leaves the node's value in the result, and uses the slots from `slot` on. */
static gsh_status write_node(program_writer *self, const node *made, unsigned slot) {
    formula_step step = {0}, places[3] = {0};
    if (node_is_leaf(made)) {
        TRY(locate_leaf(self, made, &step));
        return add_load(self, step);
    }
    int order[3], held = -1; /* the input that is in the result */
    const int count = node_order_inputs(made, order);
    for (int at = 0; at < count; at++, slot++) {
        TRY(write_node(self, made->inputs[order[at]], slot));
        if (at == count - 1 && order[at] != 2) {
            held = order[at];
        } else {
            self->saves = slot + 1;
            places[order[at]] = (formula_step){.source = SOURCE_SLOT, .at = slot};
        }
    }
    for (int number = 0; number < 2; number++)
        if (made->inputs[number] && node_is_leaf(made->inputs[number]))
            TRY(locate_leaf(self, made->inputs[number], &places[number]));
    if (held < 0)
        TRY(add_load(self, places[0]));
    step = places[held == 1 ? 0 : 1];
    step.swaps = held == 1;
    step.operation = made->operation;
    step.type = class_of(made->works_in);
    step.single = made->is_single;
    step.detail = places[2].at;
    if (!is_narrowing(made))
        return add_step(self, step);
    step.detail = (unsigned)dtype_of(real_part_type(made->works_in))->size;
    return step.detail < (self->machine == MACHINE_NARROW ? 4 : 8) ? add_step(self, step) : GSH_OK;
}

static formula_axis describe_axis(int64_t extent) {
    const int shift = extent == 1 ? 0 : 64 - __builtin_clzll((uint64_t)extent - 1);
    const whole_number excess = ((whole_number)1 << shift) - extent;
    return (formula_axis){extent, (uint64_t)((excess << 64) / extent) + 1, (uint64_t)shift};
}

gsh_status program_write(formula_arguments *job, const node *root, const operands *arrays,
                         const space *axes, const span *target, program_shape shape) {
    program_writer self;
    self.job = job;
    self.machine = root->machine;
    self.first_word = FORMULA_WORDS;
    self.saves = 0;
    job->ndim = axes->ndim;
    for (int32_t axis = 1; axis < axes->ndim; axis++)
        job->axes[axis] = describe_axis(axes->extents[axis]);
    for (int packed = 1; packed >= 0; packed--)
        for (int32_t i = 0; i < arrays->count; i++) {
            const formula_source source = source_of(axes, i, &arrays->arrays[i], shape.pack);
            if ((source == SOURCE_PACKED) != packed)
                continue;
            TRY(add_array_of(&self, &arrays->arrays[i], source, axes, i, &self.arrays[i]));
            job->packed_count += packed;
        }
    const formula_source source = source_of(axes, axes->count, target, shape.pack);
    TRY(shape.line_stride
            ? add_array(&self, target, SOURCE_FLAT, &shape.line_stride, 1, &job->target)
            : add_array_of(&self, target, source, axes, axes->count, &job->target));
    const bool store_narrows =
        shape.stores && is_narrowing(root) && root->works_in == target->dtype;
    return write_node(&self, store_narrows ? root->inputs[0] : root, 0);
}
