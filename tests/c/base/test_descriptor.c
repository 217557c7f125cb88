/* Structs that start with their size, as older and newer programs pass them. Each is given exactly
 * its size of heap, so that AddressSanitizer sees any access beyond it. */
#include "../suite.h"

#include <stddef.h>

enum { GROWTH = 24, UNTOUCHED = 0xA5 };

static const float texels[] = {1, 2, 3, 4};

static void *resized(const void *known, size_t known_size, size_t size) {
    int64_t *block = new_host((int64_t)size);
    memcpy(block, known, size < known_size ? size : known_size);
    *block = (int64_t)size;
    return block;
}

#define RESIZED(known, size) resized(&(known), sizeof(known), size)

static gsh_status pass_buffer_desc(const void *desc) {
    gsh_buffer made = {UINT64_MAX};
    gsh_status status = gsh_buffer_allocate(stream, 4, desc, &made);
    ck_assert_int_eq(made.id != 0, status == GSH_OK);
    OK(gsh_buffer_release(made));
    return status;
}

static gsh_status pass_array_desc(const void *desc) {
    gsh_array made = {UINT64_MAX};
    gsh_status status = gsh_array_allocate(stream, GSH_UINT8, 1, INDICES(4), desc, &made);
    ck_assert_int_eq(made.id != 0, status == GSH_OK);
    OK(gsh_array_release(made));
    return status;
}

static gsh_status pass_texture_desc(const void *desc) {
    gsh_texture made = {UINT64_MAX};
    gsh_status status =
        gsh_texture_upload(stream, AT(HOST(texels, GSH_FLOAT32, 4)), NULL, desc, &made);
    ck_assert_int_eq(made.id != 0, status == GSH_OK);
    OK(gsh_texture_release(made));
    return status;
}

static gsh_status pass_stream_desc(const void *desc) {
    gsh_stream made = {UINT64_MAX};
    gsh_status status = gsh_stream_create(device, desc, &made);
    ck_assert_int_eq(made.id != 0, status == GSH_OK);
    OK(gsh_stream_release(made));
    return status;
}

static gsh_status pass_import_desc(const void *desc) {
    gsh_view made = {.struct_size = sizeof made};
    gsh_status status = gsh_view_import(cpu_stream, AT(HOST(texels, GSH_FLOAT32, 4)), desc, &made);
    ck_assert_int_eq(made.buffer.id != 0, status == GSH_OK);
    OK(gsh_buffer_release(made.buffer));
    return status;
}

static gsh_status pass_view(const void *view) {
    return gsh_view_fill(stream, view, texels);
}

static const gsh_buffer_desc buffer_desc = {.struct_size = sizeof buffer_desc};
static const gsh_array_desc array_desc = {.struct_size = sizeof array_desc};
static const gsh_texture_desc texture_desc = {.struct_size = sizeof texture_desc};
static const gsh_stream_desc stream_desc = {.struct_size = sizeof stream_desc};
static const gsh_import_desc import_desc = {.struct_size = sizeof import_desc};
static const gsh_view empty_view = {.struct_size = sizeof empty_view, .dtype = GSH_INT8, .ndim = 1};

static const struct {
    gsh_status (*pass)(const void *);
    const void *valid;
    size_t size;
} inputs[] = {{pass_buffer_desc, &buffer_desc, sizeof buffer_desc},
              {pass_array_desc, &array_desc, sizeof array_desc},
              {pass_texture_desc, &texture_desc, sizeof texture_desc},
              {pass_stream_desc, &stream_desc, sizeof stream_desc},
              {pass_import_desc, &import_desc, sizeof import_desc},
              {pass_view, &empty_view, sizeof empty_view}};

TEST_EACH(a_newer_descriptor_is_accepted_only_if_its_unknown_bytes_are_zero, COUNT(inputs)) {
    size_t size = inputs[_i].size;
    uint8_t *newer = resized(inputs[_i].valid, size, size + GROWTH);
    OK(inputs[_i].pass(newer));
    for (size_t at = size; at < size + GROWTH; at++) {
        newer[at] = 1;
        REFUSED_SOMEHOW(inputs[_i].pass(newer));
        newer[at] = 0;
    }
}

static const int64_t impossible_sizes[] = {0, 7, 12, -1, INT64_MIN, INT64_MAX};

TEST_EACH(a_descriptor_with_an_impossible_size_is_refused, COUNT(inputs)) {
    int64_t *desc = resized(inputs[_i].valid, inputs[_i].size, inputs[_i].size);
    for (int i = 0; i < COUNT(impossible_sizes); i++) {
        *desc = impossible_sizes[i];
        REFUSED(GSH_INVALID_ARGUMENT, inputs[_i].pass(desc));
        MESSAGE_HAS("struct_size");
    }
}

TEST(the_fields_that_an_older_descriptor_lacks_are_defaults) {
    gsh_buffer_desc nonsense = {.struct_size = offsetof(gsh_buffer_desc, memory), .memory = 99};
    OK(pass_buffer_desc(&nonsense));
    OK(pass_buffer_desc(RESIZED(nonsense, sizeof(int64_t))));
    OK(pass_array_desc(RESIZED(array_desc, sizeof(int64_t))));

    gsh_texture_desc desc = {.filter = GSH_FILTER_LINEAR, .address = {GSH_ADDRESS_BORDER}};
    gsh_texture texture;
    gsh_texture_info info = {.struct_size = sizeof info};
    OK(gsh_texture_create(new_array(HOST(texels, GSH_FLOAT32, 4)),
                          RESIZED(desc, offsetof(gsh_texture_desc, read)), &texture));
    OK(gsh_texture_get_info(texture, &info));
    OK(gsh_texture_release(texture));
    ck_assert_int_eq(info.filter, GSH_FILTER_LINEAR);
    ck_assert_int_eq(info.address[0], GSH_ADDRESS_CLAMP);

    float values[4] = {0};
    gsh_view view = HOST(values, GSH_FLOAT32, 4);
    OK(pass_view(RESIZED(view, offsetof(gsh_view, strides))));
    ck_assert_float_eq(values[3], texels[0]);
}

#define FIELD_REFUSED(pass, valid, field, value)                                                   \
    do {                                                                                           \
        __typeof__(valid) *changed = RESIZED(valid, sizeof(valid));                                \
        memcpy((void *)&changed->field, &(int32_t){value}, sizeof(int32_t));                       \
        REFUSED(GSH_INVALID_ARGUMENT, pass(changed));                                              \
    } while (0)

TEST_EACH(unknown_constants_flags_and_reserved_bits_are_refused, 2) {
    FIELD_REFUSED(pass_buffer_desc, buffer_desc, memory, _i ? -1 : 99);
    FIELD_REFUSED(pass_buffer_desc, buffer_desc, memory, GSH_MEMORY_ARRAY);
    FIELD_REFUSED(pass_buffer_desc, buffer_desc, memory,
                  _i ? GSH_MEMORY_IMPORTED : GSH_MEMORY_REGISTERED);
    FIELD_REFUSED(pass_buffer_desc, buffer_desc, reserved, 1);
    FIELD_REFUSED(pass_stream_desc, stream_desc, flags,
                  _i ? INT32_MIN : 2 * GSH_STREAM_NON_BLOCKING);
    FIELD_REFUSED(pass_stream_desc, stream_desc, reserved, 1);
    FIELD_REFUSED(pass_texture_desc, texture_desc, filter, _i ? -1 : GSH_FILTER_LINEAR + 1);
    FIELD_REFUSED(pass_texture_desc, texture_desc, coords, _i ? -1 : GSH_COORDS_NORMALIZED + 1);
    FIELD_REFUSED(pass_texture_desc, texture_desc, read, _i ? -1 : GSH_READ_NORMALIZED + 1);
    FIELD_REFUSED(pass_texture_desc, texture_desc, address[0], _i ? -1 : GSH_ADDRESS_MIRROR + 1);
    FIELD_REFUSED(pass_view, empty_view, flags, _i ? INT32_MIN : 2 * GSH_VIEW_FIELD);
    FIELD_REFUSED(pass_view, empty_view, reserved, 1);
}

static gsh_status get_buffer_info(void *info) {
    return gsh_buffer_get_info(new_buffer(4), info);
}

static gsh_status get_array_info(void *info) {
    return gsh_array_get_info(new_array(HOST(texels, GSH_FLOAT32, 4)), info);
}

static gsh_status get_texture_info(void *info) {
    gsh_texture texture = new_texture(HOST(texels, GSH_FLOAT32, 4), texture_desc);
    return gsh_texture_get_info(texture, info);
}

static gsh_status get_property_info(void *info) {
    return gsh_property_get_info(0, info);
}

static gsh_status get_memory_stats(void *stats) {
    return gsh_device_get_memory_stats(device, stats);
}

static gsh_status get_allocation_info(void *info) {
    gsh_snapshot snapshot;
    new_buffer(4);
    OK(gsh_snapshot_create(device, &(int64_t){0}, &snapshot));
    gsh_status status = gsh_snapshot_get_info(snapshot, 0, info);
    OK(gsh_snapshot_release(snapshot));
    return status;
}

static const struct {
    gsh_status (*get)(void *);
    size_t size;
} outputs[] = {{get_buffer_info, sizeof(gsh_buffer_info)},
               {get_array_info, sizeof(gsh_array_info)},
               {get_texture_info, sizeof(gsh_texture_info)},
               {get_property_info, sizeof(gsh_property_info)},
               {get_memory_stats, sizeof(gsh_memory_stats)},
               {get_allocation_info, sizeof(gsh_allocation_info)}};

TEST_EACH(an_output_is_written_up_to_the_callers_size_and_no_further, COUNT(outputs)) {
    size_t known = outputs[_i].size, room = known + GROWTH + 8;
    int64_t *words = new_host((int64_t)room);
    uint8_t *bytes = (uint8_t *)words, *untouched = memset(new_host(GROWTH), UNTOUCHED, GROWTH);
    for (size_t size = 8; size <= known + GROWTH; size += 8) {
        memset(bytes, UNTOUCHED, room);
        if (size > known)
            memset(bytes + known, 0, size - known);
        words[0] = (int64_t)size;
        OK(outputs[_i].get(words));
        ck_assert_int_eq(words[0], size);
        for (size_t at = 8; at < room; at += 8)
            if ((memcmp(bytes + at, untouched, 8) == 0) != (at >= size))
                ck_abort_msg("the word at %zu is wrong for a struct_size of %zu", at, size);
    }
}

TEST_EACH(an_output_with_an_impossible_size_or_no_address_is_refused, COUNT(outputs)) {
    int64_t *words = new_host((int64_t)outputs[_i].size);
    for (int i = 0; i < COUNT(impossible_sizes); i++) {
        words[0] = impossible_sizes[i];
        REFUSED(GSH_INVALID_ARGUMENT, outputs[_i].get(words));
        ck_assert_int_eq(words[1], 0);
    }
    REFUSED(GSH_INVALID_ARGUMENT, outputs[_i].get(NULL));
}
