#include "../model.h"

#include <stdio.h>

#define STORAGE(...) ((gsh_array_desc){.struct_size = sizeof(gsh_array_desc), __VA_ARGS__})

static gsh_status try_allocating_as(gsh_view format, gsh_array_desc desc) {
    gsh_array array = {UINT64_MAX};
    gsh_status status =
        gsh_array_allocate(stream, format.dtype, format.ndim, format.shape, &desc, &array);
    ck_assert_int_eq(array.id != 0, status == GSH_OK);
    OK(gsh_array_release(array));
    return status;
}

static gsh_status try_allocating(gsh_view format) {
    return try_allocating_as(format, STORAGE(.kind = GSH_ARRAY_PLAIN));
}

/* Every kind, with a different extent on each axis that may have one. */
static const struct {
    int32_t kind, ndim;
    int64_t shape[GSH_MAX_NDIM];
} kinds[] = {{GSH_ARRAY_PLAIN, 1, {37}},
             {GSH_ARRAY_PLAIN, 2, {9, 13}},
             {GSH_ARRAY_PLAIN, 3, {3, 5, 7}},
             {GSH_ARRAY_LAYERED, 2, {9, 13}},
             {GSH_ARRAY_LAYERED, 3, {3, 5, 7}},
             {GSH_ARRAY_CUBEMAP, 3, {6, 5, 5}},
             {GSH_ARRAY_LAYERED_CUBEMAP, 4, {4, 6, 3, 3}}};

static gsh_view format_of(int row, int32_t dtype, int32_t channels) {
    gsh_view format = dense(dtype, kinds[row].ndim, kinds[row].shape);
    if (channels > 1)
        format.shape[format.ndim++] = channels;
    return format;
}

TEST_EACH(an_array_describes_itself_and_is_tracked_as_stored, (4 * COUNT(kinds))) {
    const int32_t channels = 1 + _i % 4, kind = kinds[_i / 4].kind, writable = _i % 3 == 0;
    const int64_t before = stats_of(device).live_bytes;
    gsh_view format = format_of(_i / 4, GSH_INT16, channels);
    gsh_array array;
    gsh_array_info info = {.struct_size = sizeof info};
    OK(gsh_array_allocate(stream, GSH_INT16, format.ndim, format.shape,
                          &STORAGE(.kind = kind, .channels = channels, .writable = writable),
                          &array));
    OK(gsh_array_get_info(array, &info));
    ck_assert_int_eq(stats_of(device).live_bytes - before, info.nbytes);
    OK(gsh_array_release(array));
    ck_assert_uint_eq(info.device.id, device.id);
    ck_assert_int_eq(info.nbytes,
                     2 * element_count(format) / channels * (channels + (channels == 3)));
    ck_assert_int_eq(info.dtype, GSH_INT16);
    ck_assert_int_eq(info.ndim, format.ndim);
    SAME_BYTES(info.shape, format.shape, sizeof info.shape);
    ck_assert(info.kind == kind && info.channels == channels && info.writable == writable);
}

TEST(three_channels_are_stored_as_four_of_which_the_last_is_zero) {
    gsh_array array;
    void *native = NULL;
    OK(gsh_array_create(cpu_stream, AT(HOST("rgbRGB", GSH_UINT8, 2, 3)), &STORAGE(.channels = 3),
                        &array));
    OK(gsh_array_get_native(array, &native));
    SAME_BYTES(native, "rgb\0RGB", 8);
    OK(gsh_array_release(array));
}

TEST(the_native_array_of_the_cpu_is_its_dense_data) {
    void *native = NULL;
    OK(gsh_array_get_native(new_array(STRIDED(HOST("adbecf", GSH_UINT8, 2, 3), 0, 1, 2)), &native));
    ck_assert_ptr_nonnull(native);
    if (!is_gpu(device))
        SAME_BYTES(native, "abcdef", 6);
}

TEST_EACH(an_array_holds_every_type_but_bool, LAST_DTYPE) {
    if (_i + 1 != GSH_BOOL) {
        OK(try_allocating(DENSE(_i + 1, 4)));
    } else {
        REFUSED(GSH_TYPE_MISMATCH, try_allocating(DENSE(_i + 1, 4)));
        MESSAGE_HAS("bool");
    }
}

TEST(an_array_has_one_to_three_axes_and_none_is_empty) {
    gsh_array out;
    REFUSED(GSH_SHAPE_MISMATCH, try_allocating(dense(GSH_UINT8, 0, NULL)));
    REFUSED(GSH_SHAPE_MISMATCH, try_allocating(DENSE(GSH_UINT8, 2, 2, 2, 2)));
    REFUSED(GSH_SHAPE_MISMATCH, try_allocating(DENSE(GSH_UINT8, 0)));
    REFUSED(GSH_SHAPE_MISMATCH, try_allocating(DENSE(GSH_UINT8, 0, 4, 4)));
    REFUSED_SOMEHOW(try_allocating(DENSE(GSH_UINT8, 4, -4)));
    REFUSED_SOMEHOW(try_allocating(DENSE(0, 4)));
    REFUSED_SOMEHOW(gsh_array_allocate(stream, GSH_UINT8, -1, INDICES(1), NULL, &out));
    REFUSED_SOMEHOW(gsh_array_allocate(stream, GSH_UINT8, INT32_MAX, INDICES(1), NULL, &out));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_array_allocate(stream, GSH_UINT8, 1, NULL, NULL, &out));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_array_create(stream, NULL, NULL, &out));
    REFUSED(GSH_SHAPE_MISMATCH, gsh_array_create(stream, AT(DENSE(GSH_UINT8, 3, 0)), NULL, &out));
}

TEST(a_shape_that_does_not_fit_the_kind_or_the_channels_is_refused) {
#define MISFIT(view, ...) REFUSED(GSH_SHAPE_MISMATCH, try_allocating_as(view, STORAGE(__VA_ARGS__)))
    MISFIT(DENSE(GSH_UINT8, 4), .kind = GSH_ARRAY_LAYERED);
    MISFIT(DENSE(GSH_UINT8, 2, 3, 4, 5), .kind = GSH_ARRAY_LAYERED);
    MISFIT(DENSE(GSH_UINT8, 0, 4), .kind = GSH_ARRAY_LAYERED);
    MISFIT(DENSE(GSH_UINT8, 5, 4, 4), .kind = GSH_ARRAY_CUBEMAP);
    MISFIT(DENSE(GSH_UINT8, 6, 4, 5), .kind = GSH_ARRAY_CUBEMAP);
    MESSAGE_HAS("(6, n, n)");
    MISFIT(DENSE(GSH_UINT8, 12, 4, 4), .kind = GSH_ARRAY_LAYERED_CUBEMAP);
    MISFIT(DENSE(GSH_UINT8, 6, 2, 4, 4), .kind = GSH_ARRAY_LAYERED_CUBEMAP);
    MISFIT(DENSE(GSH_UINT8, 4), .channels = 4);
    MISFIT(DENSE(GSH_UINT8, 5, 3), .channels = 4);
    MISFIT(dense(GSH_UINT8, 0, NULL), .channels = 2);
    MISFIT(DENSE(GSH_UINT8, 5, 6, 7, 3), .channels = 1);
    MESSAGE_HAS("channels");
}

TEST(unknown_settings_and_texels_of_over_16_bytes_are_refused) {
    const gsh_array_desc unknown[] = {STORAGE(.kind = 4),     STORAGE(.kind = -1),
                                      STORAGE(.channels = 5), STORAGE(.channels = -1),
                                      STORAGE(.writable = 2), STORAGE(.reserved = 1)};
    for (int i = 0; i < COUNT(unknown); i++)
        REFUSED(GSH_INVALID_ARGUMENT, try_allocating_as(DENSE(GSH_UINT8, 5, 5), unknown[i]));
    REFUSED(GSH_TYPE_MISMATCH, try_allocating_as(DENSE(GSH_FLOAT64, 5, 3), STORAGE(.channels = 3)));
    REFUSED(GSH_TYPE_MISMATCH,
            try_allocating_as(DENSE(GSH_COMPLEX128, 5, 2), STORAGE(.channels = 2)));
    MESSAGE_HAS("16 bytes");
}

/* A property's ending, the row of `kinds` that it limits, and the axis. */
static const struct {
    const char *key;
    int row, axis;
} limits[] = {{"1d", 0, 0},
              {"2d_y", 1, 0},
              {"2d_x", 1, 1},
              {"3d_z", 2, 0},
              {"3d_y", 2, 1},
              {"3d_x", 2, 2},
              {"1d_layers", 3, 0},
              {"1d_layered_x", 3, 1},
              {"2d_layers", 4, 0},
              {"2d_layered_y", 4, 1},
              {"2d_layered_x", 4, 2},
              {"cubemap", 5, 1},
              {"cubemap_layers", 6, 0},
              {"cubemap_layered", 6, 2}};

/* The smallest shape with that extent on the limit's axis. */
static gsh_view stretched(int limit, int64_t extent) {
    const int row = limits[limit].row, axis = limits[limit].axis;
    gsh_view format = dense(GSH_UINT8, kinds[row].ndim, INDICES(1, 1, 1, 1));
    format.shape[axis] = extent;
    if (kinds[row].kind >= GSH_ARRAY_CUBEMAP) {
        format.shape[format.ndim - 3] = 6;
        format.shape[format.ndim - 1] = format.shape[format.ndim - 2];
    }
    return format;
}

TEST_EACH(an_axis_may_reach_the_devices_limit_but_not_pass_it, (2 * COUNT(limits))) {
    char key[64];
    snprintf(key, sizeof key, "max_%s_%s", _i % 2 ? "surface" : "texture", limits[_i / 2].key);
    const int64_t limit = property(device, key);
    const gsh_array_desc desc = STORAGE(.kind = kinds[limits[_i / 2].row].kind, .writable = _i % 2);
    REFUSED(GSH_OUT_OF_RANGE, try_allocating_as(stretched(_i / 2, limit + 1), desc));
    REFUSED(GSH_OUT_OF_RANGE, try_allocating_as(stretched(_i / 2, (INT64_C(1) << 32) + 1), desc));
    MESSAGE_HAS("4294967297");

    gsh_view format = stretched(_i / 2, limit);
    if (element_count(format) > MIB) { /* the largest cubemap takes gigabytes */
        OK(gsh_device_set_memory_limit(device, MIB));
        const gsh_status status = try_allocating_as(format, desc);
        OK(gsh_device_set_memory_limit(device, INT64_MAX));
        ck_assert_int_eq(status, GSH_OUT_OF_MEMORY);
        return;
    }
    seed_random(_i);
    storage sent = new_storage(IN_HOST, element_count(format));
    uint8_t *received = new_host(sent.nbytes);
    gsh_array array;
    OK(gsh_array_create(stream, AT(in_storage(&sent, format)), &desc, &array));
    OK(gsh_array_read(stream, array, NULL, AT(in_host(received, format))));
    OK(gsh_array_release(array));
    SAME_BYTES(received, sent.host, (size_t)sent.nbytes);
}

TEST(an_array_within_the_limits_may_still_be_out_of_memory) {
    REFUSED(GSH_OUT_OF_MEMORY, try_allocating(DENSE(GSH_FLOAT32, 16384, 16384, 16384)));
    MESSAGE_HAS("16.0 TiB");
    REFUSED(GSH_OUT_OF_RANGE, try_allocating(DENSE(GSH_FLOAT32, INT64_MAX, INT64_MAX, 2)));
}

/* Picks a region of a dense array: its origin, and its layout within the array. */
static gsh_view random_region(gsh_view whole, int32_t channels, int64_t *origin) {
    gsh_view region = flagged(whole, GSH_VIEW_STRIDED);
    int64_t stride = dtype_size(whole.dtype);
    for (int axis = whole.ndim - 1; axis >= 0; stride *= whole.shape[axis--]) {
        const bool all = (channels > 1 && axis == whole.ndim - 1) || random_below(4) == 0;
        origin[axis] = all ? 0 : random_below(whole.shape[axis]);
        if (!all)
            region.shape[axis] = 1 + random_below(whole.shape[axis] - origin[axis]);
        region.strides[axis] = stride;
        region.offset += origin[axis] * stride;
    }
    return region;
}

/* The bytes are random, so the floating types meet NaNs with payloads. */
static void check_round_trip(const storage *memory, gsh_view whole, gsh_array_desc desc) {
    static uint8_t texels[LAYOUT_BYTES];
    gsh_view source = random_input(whole);
    int64_t origin[GSH_MAX_NDIM];
    gsh_array array;
    scramble(memory);
    OK(gsh_array_create(stream, AT(in_storage(memory, source)), &desc, &array));
    model_copy(texels, whole, memory->expected, source);

    gsh_view region = random_region(whole, desc.channels, origin);
    source = random_input(region);
    OK(gsh_array_write(stream, array, origin, AT(in_storage(memory, source))));
    model_copy(texels, region, memory->expected, source);

    for (int part = 0; part < 2; part++) {
        region = part ? random_region(whole, desc.channels, origin) : whole;
        gsh_view target = random_output(region);
        OK(gsh_array_read(stream, array, part ? origin : NULL, AT(in_storage(memory, target))));
        model_copy(memory->expected, target, texels, region);
        check_storage(memory, target, region);
    }
    OK(gsh_array_release(array));
}

TEST_EACH(any_region_of_any_array_is_written_and_read_in_any_layout, (PLACE_COUNT * COUNT(kinds))) {
    seed_random(_i);
    const int row = _i / PLACE_COUNT;
    storage memory = new_storage(_i % PLACE_COUNT, LAYOUT_BYTES);
    for (int32_t dtype = GSH_BOOL + 1; dtype <= LAST_DTYPE; dtype++)
        for (int32_t channels = 1; channels <= 4 && channels * dtype_size(dtype) <= 16; channels++)
            check_round_trip(&memory, format_of(row, dtype, channels),
                             STORAGE(.kind = kinds[row].kind, .channels = channels,
                                     .writable = (int32_t)random_below(2)));
}

TEST(a_region_has_all_the_channels) {
    uint8_t data[5 * 4] = {0};
    gsh_array array;
    OK(gsh_array_create(stream, AT(HOST(data, GSH_UINT8, 5, 4)), &STORAGE(.channels = 4), &array));
    REFUSED(GSH_SHAPE_MISMATCH,
            gsh_array_write(stream, array, INDICES(0, 0), AT(HOST(data, GSH_UINT8, 5, 2))));
    MESSAGE_HAS("all 4 channels");
    REFUSED(GSH_OUT_OF_RANGE,
            gsh_array_read(stream, array, INDICES(0, 1), AT(HOST(data, GSH_UINT8, 5, 4))));
    OK(gsh_array_release(array));
}

TEST_EACH(a_download_waits_for_another_streams_write, 2) {
    const int32_t channels = 3 + _i;
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING);
    int32_t result[LINE] = {0};
    gsh_view source = BUFFER(new_buffer(LINE_BYTES), GSH_INT32, LINE / 4, channels);
    gsh_array array;
    OK(gsh_array_create(stream, AT(HOST(result, GSH_INT32, LINE / 4, channels)),
                        &STORAGE(.channels = channels), &array));
    stall(writer);
    fill(writer, source, 7);
    OK(gsh_array_write(writer, array, NULL, &source));
    OK(gsh_array_read(stream, array, NULL, AT(HOST(result, GSH_INT32, LINE / 4, channels))));
    OK(gsh_array_release(array));
    ck_assert(result[0] == 7 && result[LINE / 4 * channels - 1] == 7);
}

TEST(a_region_outside_the_array_is_refused_and_changes_nothing) {
    uint8_t zeros[4 * 6] = {0}, ones[4 * 6], result[4 * 6];
    memset(ones, 1, sizeof ones);
    gsh_array array = new_array(HOST(zeros, GSH_UINT8, 4, 6));
    gsh_view patch = HOST(ones, GSH_UINT8, 2, 3);
    const int64_t origins[][2] = {{3, 3}, {2, 4}, {-1, 0}, {0, -1}, {INT64_MAX, 0}, {0, INT64_MIN}};
    for (int i = 0; i < COUNT(origins); i++) {
        REFUSED(GSH_OUT_OF_RANGE, gsh_array_write(stream, array, origins[i], &patch));
        REFUSED(GSH_OUT_OF_RANGE, gsh_array_read(stream, array, origins[i], &patch));
    }
    OK(gsh_array_write(stream, array, INDICES(1, 1), AT(DENSE(GSH_UINT8, 0, 3))));
    OK(gsh_array_read(stream, array, NULL, AT(HOST(result, GSH_UINT8, 4, 6))));
    SAME_BYTES(result, zeros, sizeof zeros);
    OK(gsh_array_write(stream, array, INDICES(2, 3), &patch));
}

TEST(a_view_that_does_not_match_the_array_is_refused) {
    uint8_t data[4 * 6] = {0};
    gsh_view whole = HOST(data, GSH_UINT8, 4, 6);
    gsh_array array = new_array(whole);
    __typeof__(&gsh_array_read) calls[] = {gsh_array_read, gsh_array_write};
    for (int i = 0; i < COUNT(calls); i++) {
        REFUSED(GSH_SHAPE_MISMATCH, calls[i](stream, array, NULL, AT(HOST(data, GSH_UINT8, 6, 4))));
        REFUSED(GSH_SHAPE_MISMATCH, calls[i](stream, array, NULL, AT(HOST(data, GSH_UINT8, 2, 6))));
        REFUSED(GSH_SHAPE_MISMATCH,
                calls[i](stream, array, INDICES(0, 0), AT(HOST(data, GSH_UINT8, 4))));
        REFUSED(GSH_TYPE_MISMATCH, calls[i](stream, array, NULL, AT(HOST(data, GSH_INT8, 4, 6))));
        REFUSED(GSH_OUT_OF_RANGE,
                calls[i](stream, array, NULL, AT(BUFFER(new_buffer(23), GSH_UINT8, 4, 6))));
        REFUSED(GSH_INVALID_ARGUMENT, calls[i](stream, array, NULL, NULL));
        if (other_stream().id)
            REFUSED(GSH_WRONG_DEVICE, calls[i](other_stream(), array, NULL, &whole));
    }
    REFUSED(GSH_READ_ONLY,
            gsh_array_read(stream, array, NULL, AT(flagged(whole, GSH_VIEW_READ_ONLY))));
}

TEST(an_array_may_be_released_while_a_read_of_it_is_queued) {
    char result[6];
    gsh_view target = BUFFER(new_buffer(6), GSH_UINT8, 6);
    gsh_array array;
    OK(gsh_array_create(stream, AT(HOST("hello", GSH_UINT8, 6)), NULL, &array));
    OK(gsh_array_read(stream, array, NULL, &target));
    OK(gsh_array_release(array));
    new_array(HOST("other", GSH_UINT8, 6));
    OK(copy(HOST(result, GSH_UINT8, 6), target));
    ck_assert_str_eq(result, "hello");
}
