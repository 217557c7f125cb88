#include "../suite.h"

enum { DEVICE, STREAM, BUFFER_KIND, ARRAY, TEXTURE, SNAPSHOT, EVENT, MAPPING, KIND_COUNT };

static const float texels[] = {10, 20, 30, 40};

static uint64_t make(int kind) {
    gsh_view source = HOST(texels, GSH_FLOAT32, 4);
    gsh_buffer buffer;
    gsh_array array;
    gsh_texture texture;
    gsh_snapshot snapshot;
    gsh_stream created;
    gsh_event event;
    gsh_mapping mapping;
    switch (kind) {
    case DEVICE:
        return device.id;
    case STREAM:
        OK(gsh_stream_create(device, NULL, &created));
        return created.id;
    case BUFFER_KIND:
        OK(gsh_buffer_allocate(stream, sizeof texels, NULL, &buffer));
        return buffer.id;
    case ARRAY:
        OK(gsh_array_create(stream, &source, NULL, &array));
        return array.id;
    case TEXTURE:
        OK(gsh_texture_upload(stream, &source, NULL, NULL, &texture));
        return texture.id;
    case EVENT:
        OK(gsh_event_record(stream, &event));
        return event.id;
    case MAPPING:
        OK(gsh_buffer_allocate(stream, LINE_BYTES, NULL, &buffer));
        OK(gsh_mapping_create(stream, AT(line_in(buffer)), GSH_ACCESS_READ, NULL, &mapping));
        OK(gsh_buffer_release(buffer));
        return mapping.id;
    default:
        OK(gsh_snapshot_create(device, &(int64_t){0}, &snapshot));
        return snapshot.id;
    }
}

/* Devices are not released, so this does nothing for them. */
static gsh_status release(int kind, uint64_t id) {
    return kind == BUFFER_KIND ? gsh_buffer_release((gsh_buffer){id})
           : kind == ARRAY     ? gsh_array_release((gsh_array){id})
           : kind == TEXTURE   ? gsh_texture_release((gsh_texture){id})
           : kind == SNAPSHOT  ? gsh_snapshot_release((gsh_snapshot){id})
           : kind == STREAM    ? gsh_stream_release((gsh_stream){id})
           : kind == EVENT     ? gsh_event_release((gsh_event){id})
           : kind == MAPPING   ? gsh_mapping_release((gsh_mapping){id})
                               : GSH_OK;
}

#define INVALID(call) REFUSED(GSH_INVALID_HANDLE, call)
#define INVALID_MAKING(type, call) REFUSED_MAKING(GSH_INVALID_HANDLE, type, call)

static void check_device_calls_refuse(gsh_device bad) {
    INVALID(gsh_device_check(bad));
    INVALID(gsh_device_synchronize(bad));
    INVALID(gsh_device_poll(bad, 0, &(int32_t){0}));
    INVALID(gsh_device_make_current(bad));
    INVALID(gsh_device_trim(bad));
    INVALID(gsh_device_set_memory_limit(bad, INT64_MAX));
    INVALID_MAKING(gsh_stream, gsh_stream_create(bad, NULL, &out));
    INVALID_MAKING(gsh_stream, gsh_stream_adopt(bad, NULL, &out));
    INVALID(gsh_device_has_capability(bad, 1, 0, &(int32_t){0}));
    INVALID(gsh_device_get_integer(bad, "cores", &(int64_t){0}));
    INVALID(gsh_device_get_text(bad, "name", NULL, 0, NULL));
    INVALID(gsh_device_get_memory_stats(bad, SIZED(gsh_memory_stats)));
    INVALID(gsh_device_report_memory(bad, NULL, 0, NULL));
    INVALID_MAKING(gsh_stream, gsh_device_get_stream(bad, &out));
    INVALID_MAKING(gsh_snapshot, gsh_snapshot_create(bad, &(int64_t){0}, &out));
}

static void check_image_calls_refuse(gsh_stream on, gsh_array array, gsh_texture texture) {
    float values[4] = {0};
    gsh_view line = HOST(values, GSH_FLOAT32, 4), points = HOST(texels, GSH_FLOAT32, 4, 1);
    INVALID(gsh_array_write(on, array, NULL, &line));
    INVALID(gsh_array_read(on, array, NULL, &line));
    INVALID(gsh_texture_sample(on, texture, &points, &line));
    INVALID(gsh_texture_resample(on, texture, &(double){1}, NULL, &line));
}

static void check_stream_calls_refuse(gsh_stream bad) {
    float values[4] = {0};
    gsh_view line = HOST(values, GSH_FLOAT32, 4);
    gsh_view held = BUFFER(new_buffer(16), GSH_FLOAT32, 4);
    INVALID(gsh_stream_synchronize(bad));
    INVALID(gsh_stream_poll(bad, 0, &(int32_t){0}));
    INVALID(gsh_stream_get_native(bad, &(void *){NULL}));
    INVALID(gsh_stream_wait_buffer(bad, held.buffer));
    INVALID(gsh_view_import(bad, &line, NULL, SIZED(gsh_view)));
    INVALID(gsh_view_register(bad, &line, NULL, SIZED(gsh_view)));
    INVALID(gsh_dlpack_export(bad, &held, 0, &(void *){NULL}));
    INVALID_MAKING(gsh_event, gsh_event_record(bad, &out));
    INVALID_MAKING(gsh_mapping, gsh_mapping_create(bad, &held, GSH_ACCESS_READ, NULL, &out));
    INVALID(gsh_view_copy(bad, &line, &line));
    INVALID(gsh_view_fill(bad, &line, texels));
    INVALID_MAKING(gsh_device, gsh_stream_get_device(bad, &out));
    INVALID_MAKING(gsh_buffer, gsh_buffer_allocate(bad, 4, NULL, &out));
    INVALID_MAKING(gsh_array, gsh_array_allocate(bad, GSH_UINT8, 1, INDICES(4), NULL, &out));
    INVALID_MAKING(gsh_array, gsh_array_create(bad, &line, NULL, &out));
    INVALID_MAKING(gsh_texture, gsh_texture_upload(bad, &line, NULL, NULL, &out));
    check_image_calls_refuse(bad, new_array(line), new_texture(line, (gsh_texture_desc){0}));
}

static void check_buffer_calls_refuse(gsh_buffer bad) {
    INVALID(gsh_buffer_get_info(bad, SIZED(gsh_buffer_info)));
    INVALID(gsh_buffer_get_pointer(bad, &(void *){NULL}));
    INVALID(gsh_buffer_poll(bad, 0, &(int32_t){0}));
    INVALID(gsh_stream_wait_buffer(stream, bad));
    INVALID(gsh_dlpack_get_device(bad, &(int32_t){0}, &(int32_t){0}));
    INVALID_MAKING(gsh_buffer, gsh_buffer_slice(bad, 0, 0, &out));
    if (!bad.id)
        return; /* In a view, null means host memory. */
    gsh_view view = BUFFER(bad, GSH_FLOAT32, 4), good = BUFFER(new_buffer(16), GSH_FLOAT32, 4);
    INVALID(copy(view, good));
    INVALID(copy(good, view));
    INVALID(gsh_view_fill(stream, &view, texels));
    INVALID_MAKING(gsh_array, gsh_array_create(stream, &view, NULL, &out));
}

static void check_calls_refuse(int kind, uint64_t id) {
    if (kind == DEVICE) {
        check_device_calls_refuse((gsh_device){id});
    } else if (kind == STREAM) {
        check_stream_calls_refuse((gsh_stream){id});
    } else if (kind == BUFFER_KIND) {
        check_buffer_calls_refuse((gsh_buffer){id});
    } else if (kind == ARRAY) {
        INVALID(gsh_array_get_info((gsh_array){id}, SIZED(gsh_array_info)));
        INVALID(gsh_array_get_native((gsh_array){id}, &(void *){NULL}));
        INVALID_MAKING(gsh_texture, gsh_texture_create((gsh_array){id}, NULL, &out));
        check_image_calls_refuse(stream, (gsh_array){id}, (gsh_texture){0});
    } else if (kind == TEXTURE) {
        INVALID(gsh_texture_get_info((gsh_texture){id}, SIZED(gsh_texture_info)));
        INVALID(gsh_texture_get_native((gsh_texture){id}, &(uint64_t){0}));
        INVALID_MAKING(gsh_array, gsh_texture_get_array((gsh_texture){id}, &out));
        check_image_calls_refuse(stream, (gsh_array){0}, (gsh_texture){id});
    } else if (kind == EVENT) {
        INVALID(gsh_event_synchronize((gsh_event){id}));
        INVALID(gsh_event_poll((gsh_event){id}, 0, &(int32_t){0}));
        INVALID(gsh_event_get_native((gsh_event){id}, &(void *){NULL}));
        INVALID(gsh_event_measure((gsh_event){id}, (gsh_event){id}, &(double){0}));
        INVALID(gsh_stream_wait_event(stream, (gsh_event){id}));
        INVALID_MAKING(gsh_device, gsh_event_get_device((gsh_event){id}, &out));
    } else if (kind == MAPPING) {
        INVALID(gsh_mapping_get_view((gsh_mapping){id}, SIZED(gsh_view)));
        INVALID_MAKING(gsh_event, gsh_mapping_unmap(stream, (gsh_mapping){id}, &out));
    } else {
        INVALID(gsh_snapshot_get_info((gsh_snapshot){id}, 0, SIZED(gsh_allocation_info)));
        INVALID(gsh_snapshot_get_label((gsh_snapshot){id}, 0, NULL, 0, NULL));
        INVALID(gsh_snapshot_get_site((gsh_snapshot){id}, 0, NULL, 0, NULL));
    }
    if (id && kind != DEVICE)
        ck_assert_int_eq(release(kind, id), GSH_INVALID_HANDLE);
}

TEST_EACH(a_null_handle_is_refused_by_everything_but_release, KIND_COUNT) {
    check_calls_refuse(_i, 0);
    OK(release(_i, 0));
}

TEST_EACH(a_forged_handle_is_refused, KIND_COUNT) {
    const uint64_t forged[] = {1, 0xDEADBEEF, UINT64_MAX, UINT64_C(1) << 63, (uintptr_t)&device};
    for (int i = 0; i < COUNT(forged); i++)
        check_calls_refuse(_i, forged[i]);
}

TEST_EACH(a_handle_of_another_kind_is_refused_and_survives, KIND_COUNT) {
    uint64_t id = make(_i);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (kind != _i)
            check_calls_refuse(kind, id);
    OK(release(_i, id));
}

TEST_EACH(a_released_handle_is_refused_even_when_a_successor_exists, KIND_COUNT - STREAM) {
    int kind = STREAM + _i;
    int64_t before = gsh_library_count_handles();
    uint64_t stale = make(kind);
    ck_assert_int_eq(gsh_library_count_handles(), before + 1);
    OK(release(kind, stale));
    ck_assert_int_eq(gsh_library_count_handles(), before);
    check_calls_refuse(kind, stale);
    uint64_t successor = make(kind);
    check_calls_refuse(kind, stale);
    OK(release(kind, successor));
}

TEST(no_single_flipped_bit_gives_a_live_handle) {
    gsh_buffer only = new_buffer(4);
    for (int bit = 0; bit < 64; bit++)
        INVALID(gsh_buffer_get_info((gsh_buffer){only.id ^ (UINT64_C(1) << bit)},
                                    SIZED(gsh_buffer_info)));
}

TEST(a_handle_does_not_come_back_after_more_reuses_than_16_bits_count) {
    gsh_buffer parent = new_buffer(4), first, later;
    OK(gsh_buffer_slice(parent, 0, 4, &first));
    OK(gsh_buffer_release(first));
    for (int i = 0; i < 70000; i++) {
        OK(gsh_buffer_slice(parent, 0, 4, &later));
        OK(gsh_buffer_release(later));
        if (later.id == first.id)
            ck_abort_msg("the handle came back after %d reuses", i);
    }
}

TEST(many_live_handles_each_keep_their_own_object) {
    enum { MANY = 20000 };
    gsh_buffer parent = new_buffer(MANY), *slices = new_host(MANY * sizeof *slices);
    for (int i = 0; i < MANY; i++)
        OK(gsh_buffer_slice(parent, 0, i, &slices[i]));
    for (int i = 0; i < MANY; i++) {
        gsh_buffer_info info = {.struct_size = sizeof info};
        OK(gsh_buffer_get_info(slices[i], &info));
        OK(gsh_buffer_release(slices[i]));
        if (info.nbytes != i)
            ck_abort_msg("slice %d has %lld bytes", i, (long long)info.nbytes);
    }
}

TEST_EACH(an_array_and_its_textures_are_released_in_any_order, 6) {
    gsh_array array = {make(ARRAY)};
    gsh_texture textures[2];
    OK(gsh_texture_create(array, NULL, &textures[0]));
    OK(gsh_texture_create(array, NULL, &textures[1]));
    uint64_t ids[] = {textures[0].id, textures[1].id, array.id};
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < 2; i++) {
            float values[4] = {0};
            if (!ids[i])
                continue;
            OK(gsh_texture_resample(stream, textures[i], &(double){1}, NULL,
                                    AT(HOST(values, GSH_FLOAT32, 4))));
            SAME_BYTES(values, texels, sizeof texels);
        }
        int next = (_i + step * (1 + _i / 3)) % 3;
        OK(release(next == 2 ? ARRAY : TEXTURE, ids[next]));
        ids[next] = 0;
    }
}

TEST(a_null_output_pointer_is_refused) {
#define NULL_REFUSED(call) REFUSED(GSH_INVALID_ARGUMENT, call)
    gsh_view line = HOST(texels, GSH_FLOAT32, 4);
    gsh_buffer buffer = new_buffer(4);
    gsh_array array = new_array(line);
    gsh_texture texture = new_texture(line, (gsh_texture_desc){0});
    NULL_REFUSED(gsh_device_get_count(NULL));
    NULL_REFUSED(gsh_device_get(0, NULL));
    NULL_REFUSED(gsh_device_find("cpu", NULL));
    NULL_REFUSED(gsh_device_has_capability(device, 1, 0, NULL));
    NULL_REFUSED(gsh_device_get_integer(device, "warp_size", NULL));
    NULL_REFUSED(gsh_device_get_stream(device, NULL));
    NULL_REFUSED(gsh_stream_get_device(stream, NULL));
    NULL_REFUSED(gsh_stream_create(device, NULL, NULL));
    NULL_REFUSED(gsh_stream_adopt(device, NULL, NULL));
    NULL_REFUSED(gsh_stream_get_native(stream, NULL));
    NULL_REFUSED(gsh_stream_poll(stream, 0, NULL));
    NULL_REFUSED(gsh_device_poll(device, 0, NULL));
    NULL_REFUSED(gsh_buffer_poll(buffer, 0, NULL));
    NULL_REFUSED(gsh_event_record(stream, NULL));
    NULL_REFUSED(gsh_view_import(stream, &line, NULL, NULL));
    NULL_REFUSED(gsh_view_register(stream, &line, NULL, NULL));
    NULL_REFUSED(gsh_dlpack_export(stream, AT(BUFFER(buffer, GSH_INT32, 1)), 0, NULL));
    NULL_REFUSED(
        gsh_mapping_create(stream, AT(BUFFER(buffer, GSH_INT32, 1)), GSH_ACCESS_READ, NULL, NULL));
    NULL_REFUSED(gsh_buffer_allocate(stream, 4, NULL, NULL));
    NULL_REFUSED(gsh_buffer_slice(buffer, 0, 4, NULL));
    NULL_REFUSED(gsh_buffer_get_pointer(buffer, NULL));
    NULL_REFUSED(gsh_snapshot_create(device, &(int64_t){0}, NULL));
    NULL_REFUSED(gsh_array_allocate(stream, GSH_UINT8, 1, INDICES(4), NULL, NULL));
    NULL_REFUSED(gsh_array_create(stream, &line, NULL, NULL));
    NULL_REFUSED(gsh_array_get_native(array, NULL));
    NULL_REFUSED(gsh_texture_create(array, NULL, NULL));
    NULL_REFUSED(gsh_texture_upload(stream, &line, NULL, NULL, NULL));
    NULL_REFUSED(gsh_texture_get_array(texture, NULL));
    NULL_REFUSED(gsh_texture_get_native(texture, NULL));
}
