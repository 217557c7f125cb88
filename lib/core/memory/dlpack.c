#include "dlpack.h"

#include "span.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <core/device/ordering.h>
#include <core/device/wait.h>
#include <kernels/covers.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static uint8_t type_code_of(char kind) {
    enum { INT = 0, UINT = 1, FLOAT = 2, COMPLEX = 5, BOOL = 6 };
    return kind == 'i'   ? INT
           : kind == 'u' ? UINT
           : kind == 'f' ? FLOAT
           : kind == 'c' ? COMPLEX
                         : BOOL;
}

void dlpack_delete_unversioned(void *tensor) {
    dl_unversioned *self = tensor;
    if (self->deleter)
        self->deleter(self);
}

void dlpack_delete_versioned(void *tensor) {
    dl_versioned *self = tensor;
    if (self->deleter)
        self->deleter(self);
}

static void locate(const buffer *self, int32_t *type, int32_t *number) {
    *type = self->device->backend->is_host          ? DL_CPU
            : self->flags & GSH_BUFFER_HOST_VISIBLE ? DL_CUDA_HOST
                                                    : DL_CUDA;
    *number = *type == DL_CUDA ? self->device->index - 1 : 0;
}

gsh_status gsh_dlpack_get_device(gsh_buffer buffer, int32_t *type, int32_t *number) {
    REQUIRE(type);
    REQUIRE(number);
    HELD struct buffer *self = NULL;
    TRY(buffer_resolve(buffer, &self));
    locate(self, type, number);
    return GSH_OK;
}

/* The consumer gets one of the two headers, whose context is the whole. */
typedef struct exported {
    dl_versioned versioned;
    dl_unversioned unversioned;
    buffer *buffer;
    int64_t shape[GSH_MAX_NDIM], strides[GSH_MAX_NDIM];
} exported;

static void end_export(exported *self) {
    object_drop(self->buffer);
    free(self);
}

static void end_versioned(dl_versioned *header) {
    end_export(header->context);
}

static void end_unversioned(dl_unversioned *header) {
    end_export(header->context);
}

static gsh_status check_exportable(const span *data, int32_t flags) {
    const int32_t item = dtype_of(data->dtype)->size;
    if (data->swapped)
        return fail(GSH_NOT_SUPPORTED, "DLPack cannot describe byte-swapped data; copy it first");
    for (int32_t axis = 0; axis < data->ndim; axis++)
        if (data->strides[axis] % item != 0)
            return fail(GSH_NOT_SUPPORTED,
                        "DLPack cannot describe a stride of %" PRId64
                        " bytes between %d-byte elements; copy the data first",
                        data->strides[axis], item);
    if (data->read_only && flags & GSH_DLPACK_UNVERSIONED)
        return fail(GSH_NOT_SUPPORTED, "an unversioned DLPack tensor cannot say that the data is "
                                       "read-only; use a consumer of DLPack 1.0, or a copy");
    if (flags & GSH_DLPACK_AS_CPU && !span_on_host(data))
        return fail(GSH_NOT_SUPPORTED,
                    "memory of %s cannot be presented as the CPU's without a copy",
                    data->buffer->device->id);
    return GSH_OK;
}

static dl_tensor describe(const span *data, int32_t flags, exported *self) {
    const dtype_row *type = dtype_of(data->dtype);
    dl_tensor tensor = {.data = data->data,
                        .ndim = data->ndim,
                        .type_code = type_code_of(type->kind),
                        .type_bits = (uint8_t)(8 * type->size),
                        .type_lanes = 1,
                        .shape = self->shape,
                        .strides = self->strides};
    locate(data->buffer, &tensor.device_type, &tensor.device_number);
    if (flags & GSH_DLPACK_AS_CPU)
        tensor.device_type = DL_CPU;
    for (int32_t axis = 0; axis < data->ndim; axis++) {
        self->shape[axis] = data->shape[axis];
        self->strides[axis] = data->strides[axis] / type->size;
    }
    return tensor;
}

gsh_status gsh_dlpack_export(gsh_stream stream, const gsh_view *view, int32_t flags,
                             void **tensor) {
    QUEUE(queue);
    REQUIRE(tensor);
    *tensor = NULL;
    TRY(check_flags("gsh_dlpack_export", flags,
                    GSH_DLPACK_UNVERSIONED | GSH_DLPACK_NO_WAIT | GSH_DLPACK_COPIED |
                        GSH_DLPACK_AS_CPU));
    HELD span data = {0};
    TRY(queue_open_capturable(stream, queue));
    TRY(span_resolve(view, SPAN_INPUT, "the view", &data));
    TRY(span_expect_buffer(&data, "the view", queue));
    TRY(check_exportable(&data, flags));
    if (!(flags & GSH_DLPACK_NO_WAIT)) {
        usage *uses = &data.buffer->root->usage;
        TRY(span_on_host(&data) ? usage_join(uses, queue) : usage_hand_over(uses, queue));
        if (span_on_host(&data))
            TRY(stream_synchronize(queue));
    }
    exported *self = NULL;
    TRY(buffer_expose(data.buffer));
    TRY(host_allocate(sizeof *self, &self));
    self->buffer = object_hold(data.buffer);
    const dl_tensor described = describe(&data, flags, self);
    const uint64_t traits =
        (data.read_only ? DL_READ_ONLY : 0) | (flags & GSH_DLPACK_COPIED ? DL_COPIED : 0);
    self->versioned = (dl_versioned){1, 0, self, end_versioned, traits, described};
    self->unversioned = (dl_unversioned){described, self, end_unversioned};
    *tensor =
        flags & GSH_DLPACK_UNVERSIONED ? (void *)&self->unversioned : (void *)&self->versioned;
    return GSH_OK;
}

static gsh_status open_tensor(const void *tensor, int32_t flags, const dl_tensor **out) {
    REQUIRE(tensor);
    TRY(check_flags("a DLPack import", flags, GSH_DLPACK_UNVERSIONED));
    const dl_versioned *versioned = tensor;
    if (flags & GSH_DLPACK_UNVERSIONED)
        *out = &((const dl_unversioned *)tensor)->tensor;
    else if (versioned->major == 1)
        *out = &versioned->tensor;
    else
        return fail(GSH_NOT_SUPPORTED, "the tensor is of DLPack %u.%u; gpushim reads version 1",
                    versioned->major, versioned->minor);
    return GSH_OK;
}

static bool is_every_gpus(const dl_tensor *given) {
    return given->device_type == DL_CUDA_HOST || given->device_type == DL_CUDA_MANAGED;
}

gsh_status gsh_dlpack_find_device(const void *tensor, int32_t flags, gsh_device *out) {
    REQUIRE_OUT(out);
    const dl_tensor *given = NULL;
    TRY(open_tensor(tensor, flags, &given));
    if (given->device_type == DL_CPU)
        return gsh_device_find("cpu", out);
    if (given->device_type != DL_CUDA && !is_every_gpus(given))
        return fail(GSH_NOT_SUPPORTED,
                    "the tensor is on DLPack device type %d; gpushim takes CPU and CUDA memory",
                    given->device_type);
    /* DLPack's own rule is to number such memory 0, whichever GPU it is meant for. */
    if (is_every_gpus(given) && given->device_number == 0) {
        device *gpu = NULL;
        TRY(device_find_own_gpu(&gpu));
        *out = device_handle(device_find_home(gpu, given->data));
        return GSH_OK;
    }
    char name[32];
    snprintf(name, sizeof name, "cuda:%d", given->device_number);
    return gsh_device_find(name, out);
}

static gsh_status read_dtype(const dl_tensor *given, int32_t *dtype) {
    for (*dtype = 1; *dtype <= dtype_count(); ++*dtype)
        if (type_code_of(dtype_of(*dtype)->kind) == given->type_code &&
            8 * dtype_of(*dtype)->size == given->type_bits && given->type_lanes == 1)
            return GSH_OK;
    return fail(GSH_TYPE_MISMATCH,
                "gpushim has no element type for DLPack code %d%s with %d bits and %d lanes",
                given->type_code, given->type_code == 4 ? " (bfloat)" : "", given->type_bits,
                given->type_lanes);
}

/* CuPy divides a negative byte stride as an unsigned number, so its multiple wraps back to it. */
static bool to_bytes(int64_t stride, int32_t size, int64_t *nbytes) {
    uint64_t wrapped;
    return !__builtin_mul_overflow(stride, size, nbytes) ||
           !__builtin_mul_overflow(stride, size, &wrapped);
}

static gsh_status read_view(const dl_tensor *given, gsh_view *view) {
    *view = (gsh_view){.struct_size = sizeof *view,
                       .host = given->data,
                       .offset = (int64_t)given->byte_offset,
                       .ndim = given->ndim,
                       .flags = given->strides ? GSH_VIEW_STRIDED : 0};
    TRY(read_dtype(given, &view->dtype));
    if (given->ndim < 0 || given->ndim > GSH_MAX_NDIM || (given->ndim > 0 && !given->shape))
        return fail(GSH_INVALID_ARGUMENT, "the tensor has %d axes%s; a view has 0 to %d",
                    given->ndim, given->shape ? "" : " and no shape", GSH_MAX_NDIM);
    for (int32_t axis = 0; axis < given->ndim; axis++) {
        view->shape[axis] = given->shape[axis];
        if (given->strides && given->shape[axis] > 1 &&
            !to_bytes(given->strides[axis], dtype_of(view->dtype)->size, &view->strides[axis]))
            return fail(GSH_OUT_OF_RANGE, "the tensor's stride along axis %d overflows", axis);
    }
    return GSH_OK;
}

gsh_status gsh_dlpack_import(gsh_stream stream, void *tensor, int32_t flags, gsh_view *out) {
    QUEUE(queue);
    TRY(view_clear_output(out));
    const dl_tensor *given = NULL;
    gsh_device handle;
    device *home = NULL;
    TRY(queue_open_capturable(stream, queue));
    TRY(open_tensor(tensor, flags, &given));
    TRY(gsh_dlpack_find_device(tensor, flags, &handle));
    TRY(device_resolve(handle, &home));
    if (home != queue->device && given->device_type != DL_CUDA_HOST &&
        (given->device_type != DL_CUDA_MANAGED || queue->device->backend->is_host))
        return fail(GSH_WRONG_DEVICE, "the tensor is on %s, but the stream is on %s", home->id,
                    queue->device->id);
    gsh_view view;
    TRY(read_view(given, &view));
    gsh_import_desc desc = {sizeof desc, dlpack_delete_unversioned, tensor};
    if (!(flags & GSH_DLPACK_UNVERSIONED)) {
        desc.deleter = dlpack_delete_versioned;
        if (((const dl_versioned *)tensor)->flags & DL_READ_ONLY)
            view.flags |= GSH_VIEW_READ_ONLY;
    }
    return gsh_view_import(stream, &view, &desc, out);
}
