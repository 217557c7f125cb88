#include "../model.h"

TEST_EACH(any_layout_is_copied_between_any_two_places, (PLACE_COUNT * PLACE_COUNT)) {
    seed_random(_i);
    storage to = new_storage(_i / PLACE_COUNT, LAYOUT_BYTES);
    storage from = new_storage(_i % PLACE_COUNT, LAYOUT_BYTES);
    for (int round = 0; round < 3 * LAST_DTYPE; round++) {
        gsh_view shape = random_shape(1 + round % LAST_DTYPE, round % (GSH_MAX_NDIM + 1));
        gsh_view target = random_output(shape), source = random_input(shape);
        check_copy(&to, target, &from, source);
    }
    gsh_view whole = DENSE(GSH_UINT8, LAYOUT_BYTES);
    check_storage(&from, whole, whole);
}

TEST_EACH(overlapping_views_are_copied_as_if_through_a_temporary, PLACE_COUNT) {
    seed_random(_i);
    storage memory = new_storage(_i, LAYOUT_BYTES);
    for (int round = 0; round < 3 * LAST_DTYPE; round++) {
        gsh_view shape = random_shape(1 + round % LAST_DTYPE, round % (GSH_MAX_NDIM + 1));
        gsh_view target = random_output(shape), source = random_input(shape);
        scramble(&memory);
        check_copy(&memory, target, &memory, source);
    }
}

TEST_EACH(data_is_shifted_reversed_transposed_and_swapped_in_place, PLACE_COUNT) {
    seed_random(_i);
    storage memory = new_storage(_i, 4 * 101 * 101 + 4);
    gsh_view line = DENSE(GSH_INT32, 101 * 101), square = DENSE(GSH_INT32, 101, 101);
    check_copy(&memory, line, &memory, line);
    check_copy(&memory, STRIDED(line, 4, 4), &memory, line);
    check_copy(&memory, line, &memory, STRIDED(line, 1, 4));
    check_copy(&memory, line, &memory, STRIDED(line, 4 * 101 * 101 - 4, -4));
    check_copy(&memory, square, &memory, STRIDED(square, 0, 4, 4 * 101));
    check_copy(&memory, line, &memory, flagged(line, GSH_VIEW_BYTE_SWAPPED));
}

TEST(overlap_is_seen_through_different_slices_of_one_buffer) {
    seed_random(0);
    storage memory = new_storage(IN_POOLED, 40000);
    gsh_buffer tail;
    OK(gsh_buffer_slice(memory.buffer, 4, 39996, &tail));
    gsh_view line = DENSE(GSH_INT32, 9999);
    OK(copy(in_buffer(tail, line), in_storage(&memory, line)));
    OK(gsh_buffer_release(tail));
    memmove(memory.expected + 4, memory.expected, 39996);
    check_storage(&memory, line, line);
}

TEST(a_transposed_upload_follows_indices_and_not_memory_order) {
    const int16_t columns[] = {11, 21, 12, 22, 13, 23}, rows[] = {11, 12, 13, 21, 22, 23};
    int16_t result[6] = {0};
    gsh_view matrix = BUFFER(new_buffer(sizeof rows), GSH_INT16, 2, 3);
    OK(copy(matrix, STRIDED(HOST(columns, GSH_INT16, 2, 3), 0, 2, 4)));
    OK(copy(HOST(result, GSH_INT16, 2, 3), matrix));
    SAME_BYTES(result, rows, sizeof rows);
}

TEST(a_conversion_writes_the_other_byte_order_and_traps_on_nothing) {
    const double given[] = {1, -1e300, __builtin_nan("")};
    const uint8_t big_endian[] = {0x3f, 0x80, 0, 0, 0xff, 0x80, 0, 0};
    uint8_t result[8] = {0};
    int32_t overflowed = 0;
    gsh_view pair = BUFFER(new_buffer(8), GSH_FLOAT32, 2);
    OK(gsh_view_convert(stream, AT(flagged(pair, GSH_VIEW_BYTE_SWAPPED)),
                        AT(HOST(given, GSH_FLOAT64, 2)), &overflowed));
    ck_assert_int_eq(overflowed, 1);
    REFUSED(GSH_OUT_OF_RANGE, gsh_view_convert(stream, AT(BUFFER(pair.buffer, GSH_INT16, 3)),
                                               AT(HOST(given, GSH_FLOAT64, 3)), NULL));
    REFUSED(GSH_TYPE_MISMATCH,
            gsh_view_convert(stream, AT(HOST(result, GSH_INT8, 2)), &pair, NULL));
    OK(copy(HOST(result, GSH_FLOAT32, 2), pair));
    SAME_BYTES(result, big_endian, sizeof big_endian);
}

TEST(the_halves_of_a_complex_number_are_byte_swapped_separately) {
    const uint8_t bytes[] = {1, 2, 3, 4, 5, 6, 7, 8}, swapped[] = {4, 3, 2, 1, 8, 7, 6, 5};
    uint8_t result[8] = {0};
    gsh_view number = BUFFER(new_buffer(8), GSH_COMPLEX64, 1);
    OK(copy(number, flagged(HOST(bytes, GSH_COMPLEX64, 1), GSH_VIEW_BYTE_SWAPPED)));
    OK(copy(HOST(result, GSH_COMPLEX64, 1), number));
    SAME_BYTES(result, swapped, sizeof swapped);
}

TEST_EACH(an_input_may_be_a_sliding_window, PLACE_COUNT) {
    seed_random(_i);
    storage from = new_storage(_i, 4 * 60), to = new_storage(IN_POOLED, 4 * 50 * 11);
    gsh_view windows = DENSE(GSH_FLOAT32, 50, 11);
    check_copy(&to, windows, &from, STRIDED(windows, 0, 4, 4));
}

TEST_EACH(a_source_may_be_overwritten_as_soon_as_the_copy_returns, PLACE_COUNT) {
    seed_random(_i);
    storage from = new_storage(_i, LAYOUT_BYTES), to = new_storage(IN_POOLED, LAYOUT_BYTES);
    gsh_view whole = DENSE(GSH_UINT8, LAYOUT_BYTES);
    OK(gsh_view_copy(stream.id == cpu_stream.id ? from.stream : stream, AT(in_storage(&to, whole)),
                     AT(in_storage(&from, whole))));
    memcpy(to.expected, from.expected, LAYOUT_BYTES);
    scramble(&from);
    check_storage(&to, whole, whole);
}

TEST_EACH(a_copy_waits_for_the_work_queued_on_both_of_its_ends, (PLACE_COUNT * PLACE_COUNT)) {
    seed_random(_i);
    storage to = new_storage(_i / PLACE_COUNT, 4096), from = new_storage(_i % PLACE_COUNT, 4096);
    gsh_view whole = DENSE(GSH_UINT8, 4096);
    OK(gsh_view_fill(to.stream, AT(in_storage(&to, whole)), &(uint8_t){1}));
    OK(gsh_view_fill(from.stream, AT(in_storage(&from, whole)), &(uint8_t){2}));
    memset(from.expected, 2, 4096);
    check_copy(&to, whole, &from, whole);
}

TEST_EACH(a_source_may_be_released_while_its_copy_is_queued, 3) {
    const int32_t sent[] = {3, 1, 4, 1, 5};
    int32_t result[5] = {0};
    gsh_buffer_desc desc = {.struct_size = sizeof desc, .memory = _i};
    gsh_buffer source;
    OK(gsh_buffer_allocate(stream, sizeof sent, &desc, &source));
    gsh_view target = BUFFER(new_buffer(sizeof sent), GSH_INT32, 5);
    OK(copy(BUFFER(source, GSH_INT32, 5), HOST(sent, GSH_INT32, 5)));
    OK(copy(target, BUFFER(source, GSH_INT32, 5)));
    OK(gsh_buffer_release(source));
    gsh_view successor = BUFFER(new_buffer_on(stream, _i, sizeof sent), GSH_INT32, 5);
    OK(gsh_view_fill(stream, &successor, &(int32_t){-1}));
    OK(copy(HOST(result, GSH_INT32, 5), target));
    SAME_BYTES(result, sent, sizeof sent);
}

TEST(a_gpu_buffer_is_refused_on_the_stream_of_an_uninvolved_device) {
    gsh_stream other = other_stream();
    if (!other.id)
        return;
    gsh_stream owner = is_gpu(device) ? stream : other, outsider = is_gpu(device) ? other : stream;
    float value = 0;
    gsh_view host = HOST(&value, GSH_FLOAT32, 1);
    gsh_view on_gpu = BUFFER(new_buffer_on(owner, GSH_MEMORY_POOLED, 4), GSH_FLOAT32, 1);
    REFUSED(GSH_WRONG_DEVICE, gsh_view_copy(outsider, &on_gpu, &host));
    MESSAGE_HAS("cuda:");
    REFUSED(GSH_WRONG_DEVICE, gsh_view_copy(outsider, &host, &on_gpu));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_fill(outsider, &on_gpu, &value));
}

TEST_EACH(fill_sets_every_element_of_any_layout_and_nothing_else, PLACE_COUNT) {
    seed_random(_i);
    storage memory = new_storage(_i, LAYOUT_BYTES);
    for (int round = 0; round < 4 * LAST_DTYPE; round++) {
        gsh_view shape = random_shape(1 + round % LAST_DTYPE, round % (GSH_MAX_NDIM + 1));
        gsh_view target = random_output(shape);
        gsh_view repeated = STRIDED(shape, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        /* An element of equal bytes can be a memset. The odd offset leaves it unaligned. */
        uint8_t bytes[17], *element = bytes + 1;
        for (int i = 0; i < COUNT(bytes); i++)
            bytes[i] = (uint8_t)(round % 3 ? random_below(256) : round);
        model_copy(memory.expected, target, element, repeated);
        OK(gsh_view_fill(memory.stream, AT(in_storage(&memory, target)), element));
        memset(bytes, 0xEE, sizeof bytes);
        check_storage(&memory, target, repeated);
    }
}
