/* Textures over buffers, pitched memory, and the lifetimes of surfaces. */
#include "../model.h"

#define SETTINGS(...) (&(gsh_texture_desc){.struct_size = sizeof(gsh_texture_desc), __VA_ARGS__})

static gsh_status try_wrapping(gsh_view view, int32_t channels, const gsh_texture_desc *desc) {
    gsh_texture texture = {UINT64_MAX};
    const gsh_status status = gsh_texture_wrap(&view, channels, desc, &texture);
    ck_assert_int_eq(texture.id != 0, status == GSH_OK);
    OK(gsh_texture_release(texture));
    return status;
}

static gsh_status allocate_pitched(gsh_view format, gsh_view *out) {
    *out = (gsh_view){.struct_size = sizeof *out, .buffer = {UINT64_MAX}};
    const gsh_status status =
        gsh_view_allocate_pitched(stream, format.dtype, format.ndim, format.shape, NULL, out);
    ck_assert_int_eq(out->buffer.id != 0, status == GSH_OK);
    return status;
}

static float fetch(gsh_texture texture, int64_t ndim, float x, float y) {
    float value = -1;
    OK(gsh_texture_sample(stream, texture, AT(HOST(((float[]){x, y}), GSH_FLOAT32, 1, ndim)),
                          AT(HOST(&value, GSH_FLOAT32, 1))));
    return value;
}

TEST_EACH(a_texture_reads_a_buffers_own_memory_and_keeps_it_alive, BUFFER_MEMORIES) {
    const int64_t before = stats_of(device).live_bytes;
    gsh_view line = allocate_line(stream, _i);
    gsh_texture texture;
    line.dtype = GSH_FLOAT32;
    OK(gsh_texture_wrap(&line, 0, NULL, &texture));
    OK(gsh_view_fill(stream, &line, &(float){7}));
    OK(gsh_buffer_release(line.buffer));
    ck_assert_int_eq(stats_of(device).live_bytes - before, LINE_BYTES);
    ck_assert_float_eq(fetch(texture, 1, LINE - 0.5F, 0), 7);
    REFUSED_MAKING(GSH_NOT_FOUND, gsh_array, gsh_texture_get_array(texture, &out));
    OK(gsh_texture_release(texture));
    ck_assert_int_eq(stats_of(device).live_bytes, before);
}

TEST_EACH(a_texture_can_start_at_any_row_of_pitched_memory, 3) {
    float values[3][5];
    for (int i = 0; i < 3 * 5; i++)
        values[i / 5][i % 5] = (float)i;
    gsh_view rows;
    gsh_texture texture;
    OK(allocate_pitched(DENSE(GSH_FLOAT32, 3, 5), &rows));
    *kept_buffer() = rows.buffer;
    OK(copy(rows, HOST(values, GSH_FLOAT32, 3, 5)));
    rows.offset += _i * rows.strides[0];
    rows.shape[0] -= _i;
    OK(gsh_texture_wrap(&rows, 1, SETTINGS(.filter = GSH_FILTER_LINEAR), &texture));
    ck_assert_float_eq(fetch(texture, 2, 2, 0.5F), values[_i][1] + 0.5F);
    ck_assert_float_eq(fetch(texture, 2, 9, 9), values[2][4]);
    OK(gsh_texture_release(texture));
}

TEST(pitched_memory_is_dense_but_for_its_first_stride) {
    gsh_view rows;
    OK(allocate_pitched(DENSE(GSH_INT16, 3, 65, 4), &rows));
    *kept_buffer() = rows.buffer;
    SAME_BYTES(rows.shape, INDICES(3, 65, 4), 3 * sizeof(int64_t));
    SAME_BYTES(rows.strides, INDICES(1024, 8, 2), 3 * sizeof(int64_t));
    ck_assert_int_eq(info_of(rows.buffer).nbytes, 3 * 1024);
    OK(try_wrapping(rows, 4, NULL));

    OK(allocate_pitched(DENSE(GSH_INT16, 3, 0), &rows));
    *kept_buffer() = rows.buffer;
    ck_assert_int_eq(info_of(rows.buffer).nbytes, 0);
}

TEST(pitched_memory_refuses_shapes_without_rows_or_past_63_bits) {
    gsh_view rows;
    REFUSED(GSH_SHAPE_MISMATCH, allocate_pitched(DENSE(GSH_UINT8, 5), &rows));
    REFUSED(GSH_INVALID_ARGUMENT, allocate_pitched(DENSE(GSH_UINT8, 5, -1), &rows));
    REFUSED(GSH_OUT_OF_RANGE, allocate_pitched(DENSE(GSH_UINT8, INT64_C(1) << 60, 1), &rows));
    REFUSED(GSH_OUT_OF_RANGE, allocate_pitched(DENSE(GSH_UINT8, 1, INT64_MAX), &rows));
    REFUSED_SOMEHOW(allocate_pitched(DENSE(0, 5, 5), &rows));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_allocate_pitched(stream, GSH_UINT8, 2, NULL, NULL, &rows));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_allocate_pitched(stream, GSH_UINT8, 2, INDICES(1, 1), NULL, NULL));
}

TEST(settings_that_linear_memory_or_a_cubemap_would_ignore_are_refused) {
    const gsh_texture_desc *ignored[] = {SETTINGS(.address = {GSH_ADDRESS_BORDER}),
                                         SETTINGS(.coords = GSH_COORDS_NORMALIZED),
                                         SETTINGS(.filter = GSH_FILTER_LINEAR)};
    const gsh_array_desc cubemap = {.struct_size = sizeof cubemap, .kind = GSH_ARRAY_CUBEMAP};
    gsh_view faces = BUFFER(new_buffer(24), GSH_FLOAT32, 6, 1, 1);
    for (int i = 0; i < COUNT(ignored); i++) {
        REFUSED(GSH_INVALID_ARGUMENT,
                try_wrapping(BUFFER(faces.buffer, GSH_FLOAT32, 6), 1, ignored[i]));
        MESSAGE_HAS("linear memory");
        OK(try_wrapping(BUFFER(faces.buffer, GSH_FLOAT32, 1, 6), 1, ignored[i]));
        if (ignored[i]->filter == GSH_FILTER_POINT)
            REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_texture,
                           gsh_texture_upload(stream, &faces, &cubemap, ignored[i], &out));
    }
}

TEST(memory_that_the_hardware_cannot_read_in_place_is_refused_by_name) {
    gsh_buffer buffer = new_buffer(4096);
    gsh_view line = BUFFER(buffer, GSH_FLOAT32, 8), image = BUFFER(buffer, GSH_FLOAT32, 4, 16);
    const struct {
        gsh_view view;
        int32_t channels;
        gsh_status status;
        const char *cause;
    } cases[] = {
        {HOST(new_host(32), GSH_FLOAT32, 8), 1, GSH_INVALID_ARGUMENT, "host memory"},
        {STRIDED(line, 256, 4), 1, GSH_INVALID_ARGUMENT, "starts 256 past"},
        {STRIDED(line, 0, 8), 1, GSH_INVALID_ARGUMENT, "contiguous"},
        {flagged(line, GSH_VIEW_BYTE_SWAPPED), 1, GSH_INVALID_ARGUMENT, "byte order"},
        {STRIDED(image, 0, 4, 16), 1, GSH_INVALID_ARGUMENT, "contiguous"},
        {STRIDED(image, 0, 68, 4), 1, GSH_INVALID_ARGUMENT, "68 bytes apart"},
        {STRIDED(image, 0, 32, 4), 1, GSH_INVALID_ARGUMENT, "holds a row"},
        {STRIDED(image, 512, -64, 4), 1, GSH_INVALID_ARGUMENT, "-64 bytes apart"},
        {BUFFER(buffer, GSH_FLOAT32, 8, 3), 3, GSH_INVALID_ARGUMENT, "3 channels"},
        {line, 5, GSH_INVALID_ARGUMENT, "not 5"},
        {image, 4, GSH_SHAPE_MISMATCH, "channels"},
        {BUFFER(buffer, GSH_FLOAT32, 2, 4, 8), 1, GSH_SHAPE_MISMATCH, "1 or 2 axes"},
        {BUFFER(buffer, GSH_FLOAT32, 0), 1, GSH_SHAPE_MISMATCH, "empty"},
        {BUFFER(buffer, GSH_BOOL, 8), 1, GSH_TYPE_MISMATCH, "bool"},
    };
    OK(try_wrapping(STRIDED(image, 512, 96, 4), 1, NULL));
    for (int i = 0; i < COUNT(cases); i++) {
        REFUSED(cases[i].status, try_wrapping(cases[i].view, cases[i].channels, NULL));
        MESSAGE_HAS(cases[i].cause);
    }
}

TEST_EACH(a_texture_over_a_buffer_may_reach_the_devices_limits_but_not_pass_them, 2) {
    const int64_t step = property(device, "texture_pitch_alignment");
    const int64_t texels = property(device, "max_texture_1d_linear") + _i;
    const int64_t columns = property(device, "max_texture_2d_linear_x") + _i;
    const int64_t rows = property(device, "max_texture_2d_linear_y") + _i;
    const int64_t pitch = property(device, "max_texture_2d_linear_pitch") + _i * step;
    gsh_buffer buffer = new_buffer_on(stream, GSH_MEMORY_PLAIN, texels);
    const gsh_view views[] = {BUFFER(buffer, GSH_UINT8, texels),
                              BUFFER(buffer, GSH_UINT8, 1, columns),
                              BUFFER(buffer, GSH_UINT8, rows, step),
                              STRIDED(BUFFER(buffer, GSH_UINT8, 2, 1), 0, pitch, 1)};
    for (int i = 0; i < COUNT(views); i++)
        ck_assert_int_eq(try_wrapping(views[i], 1, NULL), _i ? GSH_OUT_OF_RANGE : GSH_OK);
}

static gsh_array create_writable(void) {
    const gsh_array_desc desc = {.struct_size = sizeof desc, .writable = 1};
    gsh_array array;
    OK(gsh_array_create(stream, AT(HOST("hello", GSH_UINT8, 6)), &desc, &array));
    return array;
}

TEST(a_surface_needs_a_writable_array) {
    gsh_array array = new_array(HOST("hello", GSH_UINT8, 6));
    REFUSED_MAKING(GSH_READ_ONLY, gsh_surface, gsh_surface_create(array, &out));
    MESSAGE_HAS("writable");
    REFUSED(GSH_INVALID_ARGUMENT, gsh_surface_create(array, NULL));
}

TEST_EACH(an_array_lives_until_the_last_of_its_surface_and_texture_is_released, 2) {
    const int64_t before = stats_of(device).live_count;
    gsh_array array = create_writable();
    gsh_surface surface;
    gsh_texture texture;
    char result[6];
    OK(gsh_surface_create(array, &surface));
    OK(gsh_texture_create(array, NULL, &texture));
    OK(gsh_array_release(array));
    OK(_i ? gsh_surface_release(surface) : gsh_texture_release(texture));

    OK(_i ? gsh_texture_get_array(texture, &array) : gsh_surface_get_array(surface, &array));
    OK(gsh_array_read(stream, array, NULL, AT(HOST(result, GSH_UINT8, 6))));
    OK(gsh_array_release(array));
    ck_assert_str_eq(result, "hello");
    ck_assert_int_eq(stats_of(device).live_count, before + 1);
    OK(_i ? gsh_texture_release(texture) : gsh_surface_release(surface));
    ck_assert_int_eq(stats_of(device).live_count, before);
}

TEST(a_stale_surface_or_another_kind_of_handle_is_refused) {
    gsh_array array = create_writable();
    gsh_surface surface;
    uint64_t native = 0;
    OK(gsh_surface_create(array, &surface));
    OK(gsh_surface_get_native(surface, &native));
    ck_assert_uint_ne(native, 0);
    REFUSED(GSH_INVALID_ARGUMENT, gsh_surface_get_native(surface, NULL));
    OK(gsh_surface_release(surface));
    const gsh_surface bad[] = {surface, {array.id}, {0}};
    for (int i = 0; i < COUNT(bad); i++) {
        REFUSED(GSH_INVALID_HANDLE, gsh_surface_get_native(bad[i], &native));
        REFUSED_MAKING(GSH_INVALID_HANDLE, gsh_array, gsh_surface_get_array(bad[i], &out));
        ck_assert_int_eq(gsh_surface_release(bad[i]), bad[i].id ? GSH_INVALID_HANDLE : GSH_OK);
    }
    OK(gsh_array_release(array));
    REFUSED_MAKING(GSH_INVALID_HANDLE, gsh_surface, gsh_surface_create(array, &out));
}
