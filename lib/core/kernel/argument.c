/* Checks a kernel's arguments against its parameters. */
#include "call.h"

#include <base/error.h>
#include <base/number.h>
#include <core/copy/copy.h>
#include <core/memory/guard.h>
#include <core/memory/span.h>
#include <kernels/covers.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_COMPONENTS = 4 };

static gsh_status copy_bytes(const parameter *slot, const char *what, const void *data,
                             int64_t nbytes, void *value) {
    if (nbytes != slot->size)
        return fail(GSH_TYPE_MISMATCH, "got %s of %" PRId64 " bytes, but it takes %" PRId64, what,
                    nbytes, slot->size);
    memcpy(value, data, (size_t)nbytes);
    return GSH_OK;
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* A pair of floats, such as float2, is how CUDA spells a complex number. */
static int32_t complex_form(const c_type *type) {
    if (type->components != 2)
        return 0;
    return type->dtype == GSH_FLOAT32   ? GSH_COMPLEX64
           : type->dtype == GSH_FLOAT64 ? GSH_COMPLEX128
                                        : 0;
}

static bool is_vector(const c_type *type) {
    return type->kind == TYPE_NUMBER && type->components > 1;
}

static int32_t number_form(const c_type *type) {
    return type->kind != TYPE_NUMBER ? 0 : type->components == 1 ? type->dtype : complex_form(type);
}

static bool is_named(const c_type *type, const char *start) {
    return strncmp(type->text, start, strlen(start)) == 0;
}

/* Says what a parameter takes, after something else was given. */
static phrase remedy(const parameter *slot) {
    const c_type *type = &slot->type;
    phrase out = {"pass a number"};
    if (type->kind == TYPE_UNKNOWN)
        out = (phrase){"the type is not known, so declare the kernel's types, or pass a scalar of "
                       "the right size"};
    else if (type->kind == TYPE_POINTER)
        out = (phrase){"pass a buffer, or import the address as one"};
    else if (is_named(type, "gsh::texture<"))
        out = (phrase){"pass a texture"};
    else if (is_named(type, "gsh::surface<"))
        out = (phrase){"pass a surface"};
    else if (type->kind == TYPE_NUMBER && type->is_handle && type->components == 1)
        out = (phrase){"pass a number or, if this is CUDA's handle of one, a texture or a surface"};
    else if (type->kind == TYPE_OTHER)
        out = (phrase){"pass a struct; for an enum or a typedef, declare the kernel's types with "
                       "the number type that it stands for"};
    else if (is_vector(type))
        snprintf(out.chars, sizeof out.chars, "pass a row of %d numbers", type->components);
    return out;
}

static gsh_status expect_pointer(const parameter *slot, const char *what) {
    if (slot->type.kind == TYPE_POINTER ||
        (slot->type.kind == TYPE_UNKNOWN && slot->size == sizeof(void *)))
        return GSH_OK;
    return fail(GSH_TYPE_MISMATCH, "got %s, but the parameter is no pointer; %s", what,
                remedy(slot).chars);
}

static gsh_status check_elements(const c_type *type, int32_t dtype, const char *address) {
    /* A module's own table of pointers is a row of bytes. */
    if (type->to_pointers && dtype && dtype != GSH_UINT64 && dtype != GSH_INT64 &&
        dtype != GSH_UINT8)
        return fail(GSH_TYPE_MISMATCH, "got a %s buffer; pass one of addresses, as uint64",
                    dtype_of(dtype)->name);
    if (type->kind != TYPE_POINTER || !type->dtype)
        return GSH_OK;
    if (dtype && dtype != type->dtype && dtype != complex_form(type) &&
        !(dtype == GSH_BOOL && type->dtype == GSH_UINT8))
        return fail(GSH_TYPE_MISMATCH, "got a %s buffer; upload it as %s", dtype_of(dtype)->name,
                    dtype_of(type->dtype)->name);
    const int32_t whole =
        dtype_of(type->dtype)->size * (type->components == 3 ? 1 : type->components);
    const uintptr_t alignment = whole < MAX_ITEM_BYTES ? (uintptr_t)whole : MAX_ITEM_BYTES;
    if ((uintptr_t)address & (alignment - 1))
        return fail(GSH_INVALID_ARGUMENT, "got memory that is not aligned to %d bytes; copy it",
                    (int)alignment);
    return GSH_OK;
}

static gsh_status pass_memory(const kernel *target, const parameter *slot, buffer *memory,
                              char *address, int32_t dtype, bool read_only, void *value,
                              claim *held) {
    TRY(expect_pointer(slot, "a buffer"));
    if (memory->device != target->device)
        return fail(GSH_WRONG_DEVICE,
                    "got a buffer on %s, but the kernel is on %s; upload it there",
                    memory->device->id, target->device->id);
    if (read_only && !slot->type.is_const)
        return fail(GSH_READ_ONLY, "got a read-only buffer; copy it, or %s",
                    slot->type.kind == TYPE_UNKNOWN ? "declare the kernel's types, with const here"
                                                    : "make the pointer const");
    TRY(check_elements(&slot->type, dtype, address));
    TRY(guard_lend(memory->root));
    if (!target->module->is_checked && !slot->type.is_const)
        live_note_all_written(&memory->root->live);
    memcpy(value, &address, sizeof address);
    held->uses = &memory->root->usage;
    held->is_buffer = true;
    return GSH_OK;
}

static gsh_status pass_buffer(const kernel *target, const parameter *slot,
                              const gsh_argument *argument, void *value, claim *held) {
    TRY(handle_resolve(KIND_BUFFER, argument->handle, &held->object));
    buffer *memory = held->object;
    if (argument->dtype)
        TRY(dtype_check(argument->dtype));
    if (argument->integer < 0 || argument->integer > memory->nbytes)
        return fail(GSH_OUT_OF_RANGE, "offset %" PRId64 " is outside a buffer of %" PRId64 " bytes",
                    argument->integer, memory->nbytes);
    return pass_memory(target, slot, memory, memory->data ? memory->data + argument->integer : NULL,
                       argument->dtype, memory->flags & GSH_BUFFER_READ_ONLY, value, held);
}

static gsh_status pass_components(const parameter *slot, const span *data, char *value) {
    const c_type *type = &slot->type;
    if (!is_vector(type) || data->ndim != 1 || data->shape[0] != type->components)
        return fail(GSH_TYPE_MISMATCH, "got a host array of shape %s; %s",
                    text_shape(data->ndim, data->shape).chars, remedy(slot).chars);
    char row[MAX_COMPONENTS * MAX_ITEM_BYTES];
    const span dense = span_dense(row, data->dtype, 1, data->shape);
    const plan gather = plan_make(&dense, data);
    TRY(host_copy(&gather));
    for (int64_t i = 0; i < type->components; i++) {
        const number each = number_load(data->dtype, row + i * dense.strides[0]);
        TRY(number_store(&each, type->dtype, value + i * dtype_of(type->dtype)->size));
    }
    return GSH_OK;
}

static gsh_status pass_view(const kernel *target, const parameter *slot, const gsh_view *view,
                            void *value, claim *held) {
    HELD span data = {0};
    TRY(span_resolve(view, SPAN_INPUT, "the view", &data));
    if (!data.buffer && (slot->type.kind == TYPE_NUMBER || slot->type.kind == TYPE_OTHER))
        return pass_components(slot, &data, value);
    if (!data.buffer)
        return fail(GSH_TYPE_MISMATCH, "got a host array; upload it, or register it");
    if (span_count(&data) > 0 && !span_is_plain(&data))
        return fail(GSH_SHAPE_MISMATCH, "got a view that is %s; copy it",
                    data.swapped ? "byte-swapped" : "not contiguous in C order, or not aligned");
    held->object = object_hold(data.buffer);
    return pass_memory(target, slot, data.buffer, data.data, data.dtype, data.read_only, value,
                       held);
}

static gsh_status pass_number(const parameter *slot, number given, void *value) {
    if (number_form(&slot->type))
        return number_store(&given, number_form(&slot->type), value);
    return fail(GSH_TYPE_MISMATCH, "got %s; %s", number_text(&given).chars, remedy(slot).chars);
}

static gsh_status pass_scalar(const parameter *slot, const gsh_argument *argument, void *value) {
    TRY(dtype_check(argument->dtype));
    /* An integer's bits may be an enum, and a complex number's a struct. A float's are neither. */
    const bool as_bits = slot->type.kind == TYPE_UNKNOWN ||
                         (slot->type.kind == TYPE_OTHER && dtype_of(argument->dtype)->kind != 'f');
    if (!as_bits)
        return pass_number(slot, number_load(argument->dtype, argument->data), value);
    return copy_bytes(slot, "a scalar", argument->data, dtype_of(argument->dtype)->size, value);
}

static gsh_status pass_struct(const parameter *slot, const gsh_argument *argument, void *value) {
    const c_type *type = &slot->type;
    if (type->kind == TYPE_POINTER)
        return fail(GSH_TYPE_MISMATCH, "got a struct by value; upload its bytes to a buffer");
    if (type->kind == TYPE_NUMBER && type->components == 1 && dtype_of(type->dtype)->kind != 'c')
        return fail(GSH_TYPE_MISMATCH, "got a struct; pass a number");
    if (argument->integer > 0 && argument->integer < slot->size && type->kind == TYPE_OTHER)
        return fail(GSH_TYPE_MISMATCH,
                    "got a struct of %" PRId64 " bytes, but it takes %" PRId64
                    "; pad its fields as C does (in NumPy, with align=True)",
                    argument->integer, slot->size);
    return copy_bytes(slot, "a struct", argument->data, argument->integer, value);
}

/* A value in a field that its kind does not read would reach the kernel as 0. */
static gsh_status check_fields(const gsh_argument *argument) {
    enum { DTYPE = 1, HANDLE = 2, INTEGER = 4, REAL = 8, DATA = 16 };
    static const char *const fields[] = {"dtype", "handle", "integer", "real", "data"};
#define READS(kind, used) [GSH_ARGUMENT_##kind] = { "GSH_ARGUMENT_" #kind, used }
    static const struct {
        const char *name;
        unsigned reads;
    } kinds[] = {READS(NULL, 0),
                 READS(BUFFER, DTYPE | HANDLE | INTEGER),
                 READS(VIEW, DATA),
                 READS(INTEGER, INTEGER),
                 READS(UNSIGNED, HANDLE),
                 READS(REAL, REAL),
                 READS(COMPLEX, DATA),
                 READS(SCALAR, DTYPE | DATA),
                 READS(BYTES, INTEGER | DATA),
                 READS(TEXTURE, HANDLE),
                 READS(SURFACE, HANDLE)};
    const int32_t kind = argument->kind;
    if ((size_t)kind >= sizeof kinds / sizeof *kinds)
        return fail(GSH_INVALID_ARGUMENT, "%d is none of the GSH_ARGUMENT_ constants", kind);
    const unsigned set = (argument->dtype ? DTYPE : 0) | (argument->handle ? HANDLE : 0) |
                         (argument->integer ? INTEGER : 0) | (argument->real != 0 ? REAL : 0) |
                         (argument->data ? DATA : 0);
    const unsigned unread = set & ~kinds[kind].reads;
    if (unread)
        return fail(GSH_INVALID_ARGUMENT, "its `%s` is set, which kind %s does not read",
                    fields[__builtin_ctz(unread)], kinds[kind].name);
    if (kinds[kind].reads & ~set & DATA)
        return fail(GSH_INVALID_ARGUMENT, "its `data` is null");
    return GSH_OK;
}

static gsh_status convert(const kernel *target, const parameter *slot, const gsh_argument *argument,
                          void *value, claim *held) {
    TRY(check_fields(argument));
    switch (argument->kind) {
    case GSH_ARGUMENT_BUFFER:
        return pass_buffer(target, slot, argument, value, held);
    case GSH_ARGUMENT_VIEW:
        return pass_view(target, slot, argument->data, value, held);
    case GSH_ARGUMENT_INTEGER:
        return pass_number(slot, number_from_signed(argument->integer), value);
    case GSH_ARGUMENT_UNSIGNED:
        return pass_number(slot, number_from_unsigned(argument->handle), value);
    case GSH_ARGUMENT_REAL:
        return pass_number(slot, (number){.kind = 'f', .real = argument->real}, value);
    case GSH_ARGUMENT_COMPLEX:
        return pass_number(slot, number_load(GSH_COMPLEX128, argument->data), value);
    case GSH_ARGUMENT_SCALAR:
        return pass_scalar(slot, argument, value);
    case GSH_ARGUMENT_BYTES:
        return pass_struct(slot, argument, value);
    case GSH_ARGUMENT_TEXTURE:
        return argument_pass_texture(target, slot, argument->handle, value, held);
    case GSH_ARGUMENT_SURFACE:
        return argument_pass_surface(target, slot, argument->handle, value, held);
    default:
        TRY(expect_pointer(slot, "a null pointer"));
        memset(value, 0, sizeof(void *));
        return GSH_OK;
    }
}

gsh_status argument_convert(const kernel *target, int64_t index, const gsh_argument *argument,
                            void *value, claim *held) {
    const parameter *slot = &target->parameters[index];
    const gsh_status status = convert(target, slot, argument, value, held);
    if (status == GSH_OK)
        return GSH_OK;
    return fail(status, "kernel \"%s\", argument %" PRId64 " (%s): %s", target->name, index + 1,
                slot->type.text[0] ? slot->type.text : text_bytes(slot->size).chars,
                error_message());
}

gsh_status argument_measure(const gsh_argument *argument, const claim *held, lent_memory *out) {
    *out = (lent_memory){0};
    if (held->is_buffer && argument->kind == GSH_ARGUMENT_BUFFER) {
        const buffer *memory = held->object;
        *out = (lent_memory){(uintptr_t)memory->data + (uintptr_t)argument->integer,
                             (uint64_t)(memory->nbytes - argument->integer),
                             memory->flags & GSH_BUFFER_READ_ONLY};
    } else if (held->is_buffer && argument->kind == GSH_ARGUMENT_VIEW) {
        HELD span data = {0};
        TRY(span_resolve(argument->data, SPAN_INPUT, "the view", &data));
        *out = (lent_memory){(uintptr_t)data.data,
                             (uint64_t)(span_count(&data) * dtype_of(data.dtype)->size),
                             data.read_only};
    }
    return GSH_OK;
}
