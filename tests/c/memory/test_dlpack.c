#include "../suite.h"

#include <pthread.h>
#include <stdlib.h>

/* DLPack 1.x's layouts and numbers, spelled out apart from the library's. */
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_OPENCL = 4 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_COMPLEX = 5, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

typedef struct tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} tensor;

typedef struct unversioned {
    tensor body;
    void *context;
    void (*deleter)(struct unversioned *self);
} unversioned;

typedef struct versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct versioned *self);
    uint64_t flags;
    tensor body;
} versioned;

/* As flags, so that a test's `_i` picks one. */
enum { VERSIONED = 0, UNVERSIONED = GSH_DLPACK_UNVERSIONED, FORMS };

static tensor *body_of(void *managed, int form) {
    return form == VERSIONED ? &((versioned *)managed)->body : &((unversioned *)managed)->body;
}

static void delete_tensor(void *managed, int form) {
    if (form == VERSIONED)
        ((versioned *)managed)->deleter(managed);
    else
        ((unversioned *)managed)->deleter(managed);
}

static void *exported(gsh_view view, int32_t flags) {
    void *managed = NULL;
    OK(gsh_dlpack_export(stream, &view, flags, &managed));
    return managed;
}

static int32_t own_number(void) {
    char id[32];
    OK(gsh_device_get_text(device, "id", id, sizeof id, NULL));
    return is_gpu(device) ? (int32_t)strtol(id + strlen("cuda:"), NULL, 10) : 0;
}

TEST_EACH(an_export_describes_the_view_in_elements, BUFFER_MEMORIES *FORMS) {
    const int form = _i % FORMS, memory = _i / FORMS;
    gsh_buffer buffer = new_line(memory).buffer;
    int32_t type = -1, number = -1;
    OK(gsh_dlpack_get_device(buffer, &type, &number));
    ck_assert_int_eq(type, !is_gpu(device)               ? DL_CPU
                           : memory == GSH_MEMORY_PINNED ? DL_CUDA_HOST
                                                         : DL_CUDA);
    ck_assert_int_eq(number, type == DL_CUDA ? own_number() : 0);

    void *managed = exported(STRIDED(BUFFER(buffer, GSH_INT32, 2, 3), 200, -40, 8), form);
    tensor *body = body_of(managed, form);
    ck_assert_ptr_eq((char *)body->data + body->byte_offset, (char *)pointer_of(buffer) + 200);
    ck_assert(body->device_type == type && body->device_id == number && body->ndim == 2);
    SAME_BYTES(body->shape, INDICES(2, 3), 16);
    SAME_BYTES(body->strides, INDICES(-10, 2), 16);
    if (form == VERSIONED)
        ck_assert(((versioned *)managed)->major == 1 && ((versioned *)managed)->flags == 0);
    delete_tensor(managed, form);

    managed = exported(BUFFER(buffer, GSH_INT16, 2, 3, 5), form);
    SAME_BYTES(body_of(managed, form)->strides, INDICES(15, 5, 1), 24);
    delete_tensor(managed, form);
}

static const struct {
    int32_t dtype;
    uint8_t code, bits;
} types[] = {{GSH_BOOL, DL_BOOL, 8},          {GSH_INT8, DL_INT, 8},
             {GSH_INT16, DL_INT, 16},         {GSH_INT32, DL_INT, 32},
             {GSH_INT64, DL_INT, 64},         {GSH_UINT8, DL_UINT, 8},
             {GSH_UINT16, DL_UINT, 16},       {GSH_UINT32, DL_UINT, 32},
             {GSH_UINT64, DL_UINT, 64},       {GSH_FLOAT16, DL_FLOAT, 16},
             {GSH_FLOAT32, DL_FLOAT, 32},     {GSH_FLOAT64, DL_FLOAT, 64},
             {GSH_COMPLEX64, DL_COMPLEX, 64}, {GSH_COMPLEX128, DL_COMPLEX, 128}};

TEST_EACH(every_element_type_goes_out_and_comes_back_empty_or_as_a_scalar, COUNT(types) * 2) {
    const int32_t dtype = types[_i / 2].dtype;
    gsh_view view = _i % 2 ? BUFFER(new_buffer(0), dtype, 3, 0)
                           : in_buffer(new_buffer(16), dense(dtype, 0, NULL));
    gsh_view back = {.struct_size = sizeof back};
    versioned *managed = exported(view, VERSIONED);
    ck_assert_int_eq(managed->body.code, types[_i / 2].code);
    ck_assert_int_eq(managed->body.bits, types[_i / 2].bits);
    ck_assert_int_eq(managed->body.lanes, 1);
    ck_assert_ptr_nonnull(managed->body.strides);
    OK(gsh_dlpack_import(stream, managed, VERSIONED, &back));
    ck_assert(back.dtype == dtype && back.ndim == view.ndim);
    SAME_BYTES(back.shape, view.shape, sizeof view.shape);
    ck_assert_ptr_eq(pointer_of(back.buffer), pointer_of(view.buffer));
    OK(gsh_buffer_release(back.buffer));
}

TEST(flags_mark_an_export_read_only_copied_or_as_the_cpus) {
    gsh_view line = new_line(GSH_MEMORY_PINNED);
    versioned *managed = exported(flagged(line, GSH_VIEW_READ_ONLY), 0);
    ck_assert_uint_eq(managed->flags, DL_READ_ONLY);
    managed->deleter(managed);
    managed = exported(line, GSH_DLPACK_COPIED | GSH_DLPACK_AS_CPU);
    ck_assert_uint_eq(managed->flags, DL_IS_COPIED);
    ck_assert(managed->body.device_type == DL_CPU && managed->body.device_id == 0);
    managed->deleter(managed);
}

static void *delete_versioned(void *managed) {
    delete_tensor(managed, VERSIONED);
    return NULL;
}

TEST_EACH(an_export_keeps_the_memory_until_another_thread_deletes_it, BUFFER_MEMORIES) {
    int64_t live = stats_of(device).live_bytes;
    gsh_view line = allocate_line(stream, _i);
    void *managed = exported(line, VERSIONED);
    pthread_t thread;
    OK(gsh_buffer_release(line.buffer));
    OK(gsh_device_synchronize(device));
    ck_assert_int_eq(stats_of(device).live_bytes, live + LINE_BYTES);
    ck_assert_int_eq(pthread_create(&thread, NULL, delete_versioned, managed), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    OK(gsh_device_synchronize(device));
    ck_assert_int_eq(stats_of(device).live_bytes, live);
}

TEST(the_consumers_stream_waits_for_the_buffers_work) {
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING),
               consumer = new_stream(GSH_STREAM_NON_BLOCKING);
    gsh_view line = new_line(GSH_MEMORY_POOLED), back = {.struct_size = sizeof back};
    void *managed = NULL;
    stall(writer);
    fill(writer, line, 7);
    OK(gsh_dlpack_export(consumer, &line, 0, &managed));
    OK(gsh_dlpack_import(consumer, managed, 0, &back));
    ck_assert_int_eq(value_of(consumer, back), 7);
    OK(gsh_buffer_release(back.buffer));
}

TEST_EACH(exporting_host_memory_waits_for_its_work_unless_told_not_to, 2) {
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING);
    gsh_view line = new_line(GSH_MEMORY_PINNED);
    stall(writer);
    fill(writer, line, 7);
    versioned *managed = exported(line, _i ? GSH_DLPACK_NO_WAIT : 0);
    const void *host = (char *)managed->body.data + managed->body.byte_offset;
    if (!_i || is_simulated())
        ck_assert_int_eq(value_at(host), _i ? 0 : 7);
    managed->deleter(managed);
}

static void check_export_refused(gsh_status status, gsh_stream on, gsh_view view, int32_t flags) {
    void *managed = &managed;
    REFUSED(status, gsh_dlpack_export(on, &view, flags, &managed));
    ck_assert_ptr_null(managed);
}

TEST(what_dlpack_cannot_say_is_not_exported) {
    gsh_view line = new_line(GSH_MEMORY_POOLED);
    check_export_refused(GSH_NOT_SUPPORTED, stream, flagged(line, GSH_VIEW_BYTE_SWAPPED), 0);
    check_export_refused(GSH_NOT_SUPPORTED, stream,
                         STRIDED(BUFFER(line.buffer, GSH_INT32, 4), 0, 6), 0);
    check_export_refused(GSH_NOT_SUPPORTED, stream, flagged(line, GSH_VIEW_READ_ONLY), UNVERSIONED);
    check_export_refused(GSH_OUT_OF_RANGE, stream, STRIDED(line, 4, 4), 0);
    check_export_refused(GSH_INVALID_ARGUMENT, stream, line, 2 * GSH_DLPACK_AS_CPU);
    check_export_refused(ANY_FAILURE, stream, line_at(new_host(LINE_BYTES)), 0);
    if (is_gpu(device)) {
        check_export_refused(ANY_FAILURE, stream, line, GSH_DLPACK_AS_CPU);
        check_export_refused(GSH_WRONG_DEVICE, other_stream(), line, 0);
    }
}

/* Another library's tensor: 2 by 3 of a line on the device that holds 0, 1, 2 and so on. */
static struct producer {
    versioned with_version;
    unversioned without;
    int64_t shape[GSH_MAX_NDIM + 1];
    int deletions;
} producer;

static void count_versioned(versioned *self) {
    ++*(int *)self->context;
}

static void count_unversioned(unversioned *self) {
    ++*(int *)self->context;
}

static void *produce(int form) {
    int32_t values[LINE];
    for (int i = 0; i < LINE; i++)
        values[i] = i;
    gsh_view line = new_line(GSH_MEMORY_POOLED);
    OK(copy(line, line_at(values)));
    tensor body = {pointer_of(line.buffer),
                   is_gpu(device) ? DL_CUDA : DL_CPU,
                   own_number(),
                   2,
                   DL_INT,
                   32,
                   1,
                   producer.shape,
                   NULL,
                   0};
    producer = (struct producer){{1, 0, &producer.deletions, count_versioned, 0, body},
                                 {body, &producer.deletions, count_unversioned},
                                 {2, 3, 1, 1, 1, 1, 1, 1, 1},
                                 0};
    return form == VERSIONED ? (void *)&producer.with_version : &producer.without;
}

static void check_import(void *managed, int form, const int32_t expected[6]) {
    gsh_view view = {.struct_size = sizeof view};
    gsh_device found;
    int32_t result[6] = {0};
    OK(gsh_dlpack_find_device(managed, form, &found));
    ck_assert_uint_eq(found.id, device.id);
    OK(gsh_dlpack_import(stream, managed, form, &view));
    OK(copy(HOST(result, GSH_INT32, 2, 3), view));
    SAME_BYTES(result, expected, sizeof result);
    ck_assert_int_eq(producer.deletions, 0);
    OK(gsh_buffer_release(view.buffer));
    OK(gsh_device_synchronize(device));
}

TEST_EACH(null_strides_mean_c_order_and_the_deleter_runs_once, FORMS) {
    check_import(produce(_i), _i, (const int32_t[]){0, 1, 2, 3, 4, 5});
    ck_assert_int_eq(producer.deletions, 1);
}

TEST(a_negative_stride_may_be_written_as_cupy_writes_it) {
    versioned *managed = produce(VERSIONED);
    int64_t strides[] = {(int64_t)((uint64_t)-12 / sizeof(int32_t)), 1};
    managed->body.strides = strides;
    managed->body.byte_offset = 12;
    check_import(managed, VERSIONED, (const int32_t[]){3, 4, 5, 0, 1, 2});
}

TEST_EACH(strides_count_elements_and_the_offset_counts_bytes, FORMS) {
    void *managed = produce(_i);
    int64_t strides[] = {-10, 2};
    body_of(managed, _i)->strides = strides;
    body_of(managed, _i)->byte_offset = 200;
    check_import(managed, _i, (const int32_t[]){50, 52, 54, 40, 42, 44});
    ck_assert_int_eq(producer.deletions, 1);
}

TEST_EACH(a_tensor_may_lack_a_deleter_or_have_a_later_minor_version, FORMS) {
    void *managed = produce(_i);
    producer.with_version.minor = 99;
    producer.with_version.deleter = NULL;
    producer.without.deleter = NULL;
    check_import(managed, _i, (const int32_t[]){0, 1, 2, 3, 4, 5});
}

TEST(a_read_only_tensor_stays_read_only_when_passed_on) {
    versioned *theirs = produce(VERSIONED);
    gsh_view view = {.struct_size = sizeof view};
    theirs->flags = DL_READ_ONLY;
    OK(gsh_dlpack_import(stream, theirs, VERSIONED, &view));
    REFUSED(GSH_READ_ONLY, gsh_view_fill(stream, &view, &(int32_t){1}));
    versioned *ours = exported(BUFFER(view.buffer, GSH_INT32, 6), VERSIONED);
    OK(gsh_buffer_release(view.buffer));
    ck_assert_uint_eq(ours->flags, DL_READ_ONLY);
    ck_assert_int_eq(producer.deletions, 0);
    ours->deleter(ours);
    OK(gsh_device_synchronize(device));
    ck_assert_int_eq(producer.deletions, 1);
}

#define REFUSED_WITH(status, field, value)                                                         \
    do {                                                                                           \
        tensor sound = *body;                                                                      \
        body->field = (value);                                                                     \
        REFUSED(status, gsh_dlpack_import(stream, managed, _i, SIZED(gsh_view)));                  \
        *body = sound;                                                                             \
    } while (0)

TEST_EACH(a_refused_tensor_is_still_the_callers, FORMS) {
    void *managed = produce(_i);
    tensor *body = body_of(managed, _i);
    int64_t negative[] = {2, -3}, huge[] = {INT64_MAX, 1};
    REFUSED_WITH(GSH_TYPE_MISMATCH, code, DL_BFLOAT);
    REFUSED_WITH(GSH_TYPE_MISMATCH, bits, 4);
    REFUSED_WITH(GSH_TYPE_MISMATCH, lanes, 4);
    REFUSED_WITH(GSH_NOT_SUPPORTED, device_type, DL_OPENCL);
    REFUSED_WITH(ANY_FAILURE, ndim, GSH_MAX_NDIM + 1);
    REFUSED_WITH(ANY_FAILURE, ndim, -1);
    REFUSED_WITH(ANY_FAILURE, data, NULL);
    REFUSED_WITH(ANY_FAILURE, shape, NULL);
    REFUSED_WITH(ANY_FAILURE, shape, negative);
    REFUSED_WITH(ANY_FAILURE, strides, huge);
    REFUSED_WITH(ANY_FAILURE, byte_offset, UINT64_C(1) << 63);
    REFUSED(GSH_INVALID_ARGUMENT, gsh_dlpack_import(stream, NULL, _i, SIZED(gsh_view)));
    if (other_stream().id)
        REFUSED(GSH_WRONG_DEVICE, gsh_dlpack_import(other_stream(), managed, _i, SIZED(gsh_view)));
    check_import(managed, _i, (const int32_t[]){0, 1, 2, 3, 4, 5});
    ck_assert_int_eq(producer.deletions, 1);
}

TEST(another_major_version_is_not_supported) {
    versioned *managed = produce(VERSIONED);
    managed->major = 2;
    REFUSED_MAKING(GSH_NOT_SUPPORTED, gsh_device, gsh_dlpack_find_device(managed, VERSIONED, &out));
    REFUSED(GSH_NOT_SUPPORTED, gsh_dlpack_import(stream, managed, VERSIONED, SIZED(gsh_view)));
    ck_assert_int_eq(producer.deletions, 0);
}
