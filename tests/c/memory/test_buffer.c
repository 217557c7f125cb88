#include "../suite.h"

TEST(each_kind_of_memory_has_a_name) {
    const char *names[] = {"pooled", "plain", "pinned", "array", "imported", "registered"};
    char name[32];
    for (int32_t memory = 0; memory < COUNT(names); memory++) {
        OK(gsh_memory_get_name(memory, name, sizeof name, NULL));
        ck_assert_str_eq(name, names[memory]);
    }
    REFUSED_SOMEHOW(gsh_memory_get_name(-1, name, sizeof name, NULL));
    REFUSED_SOMEHOW(gsh_memory_get_name(99, name, sizeof name, NULL));
}

TEST_EACH(a_buffer_describes_itself_and_is_aligned_to_512_bytes, BUFFER_MEMORIES) {
    const int64_t sizes[] = {1, 3, 511, 513, 100001, 3 * MIB + 1};
    for (int i = 0; i < COUNT(sizes); i++) {
        gsh_buffer buffer = new_buffer_on(stream, _i, sizes[i]);
        gsh_buffer_info info = info_of(buffer);
        bool visible = _i == GSH_MEMORY_PINNED || !is_gpu(device);
        ck_assert_uint_eq(info.device.id, device.id);
        ck_assert_int_eq(info.nbytes, sizes[i]);
        ck_assert_int_eq(info.memory, _i);
        ck_assert_int_eq(info.flags, visible ? GSH_BUFFER_HOST_VISIBLE : 0);
        ck_assert_ptr_nonnull(pointer_of(buffer));
        ck_assert_uint_eq((uintptr_t)pointer_of(buffer) & 511, 0);
    }
}

TEST_EACH(an_empty_buffer_has_no_address, BUFFER_MEMORIES) {
    gsh_buffer empty = new_buffer_on(stream, _i, 0), slice;
    ck_assert_int_eq(info_of(empty).nbytes, 0);
    ck_assert_ptr_null(pointer_of(empty));
    OK(gsh_buffer_slice(new_buffer_on(stream, _i, 8), 4, 0, &slice));
    ck_assert_ptr_null(pointer_of(slice));
    OK(gsh_buffer_release(slice));
}

TEST(what_the_host_writes_at_a_pinned_buffers_address_is_its_data) {
    gsh_buffer pinned = new_buffer_on(stream, GSH_MEMORY_PINNED, 6);
    gsh_view on_device = BUFFER(new_buffer(6), GSH_UINT8, 6);
    char result[6];
    memcpy(pointer_of(pinned), "hello", 6);
    OK(copy(on_device, BUFFER(pinned, GSH_UINT8, 6)));
    OK(copy(HOST(result, GSH_UINT8, 6), on_device));
    ck_assert_str_eq(result, "hello");
}

TEST(pinned_memory_given_as_a_host_pointer_is_finished_with_on_return) {
    const int64_t n = 16 * MIB;
    uint8_t *pinned = pointer_of(new_buffer_on(stream, GSH_MEMORY_PINNED, n));
    gsh_view on_device = BUFFER(new_buffer(n), GSH_UINT8, n);
    memset(pinned, 7, (size_t)n);
    OK(copy(on_device, HOST(pinned, GSH_UINT8, n)));
    pinned[n - 1] = 0;
    OK(copy(HOST(pinned, GSH_UINT8, n), on_device));
    ck_assert_int_eq(pinned[n - 1], 7);
}

TEST_EACH(a_negative_or_impossible_size_is_refused, BUFFER_MEMORIES) {
    const int64_t sizes[] = {-1, INT64_MIN, INT64_MAX, INT64_MAX - 511, INT64_C(1) << 50};
    gsh_buffer_desc desc = {.struct_size = sizeof desc, .memory = _i};
    gsh_memory_stats before = stats_of(device);
    for (int i = 0; i < COUNT(sizes); i++) {
        gsh_buffer out = {UINT64_MAX};
        REFUSED(sizes[i] < 0 ? ANY_FAILURE : GSH_OUT_OF_MEMORY,
                gsh_buffer_allocate(stream, sizes[i], &desc, &out));
        ck_assert_uint_eq(out.id, 0);
    }
    ck_assert_int_eq(stats_of(device).peak_bytes, before.peak_bytes);
    OK(gsh_view_fill(stream, AT(BUFFER(new_buffer_on(stream, _i, 4), GSH_INT32, 1)),
                     &(int32_t){1}));
}

TEST(out_of_memory_names_the_request_what_is_free_and_the_largest_holder) {
    gsh_buffer_desc desc = {.struct_size = sizeof desc, .label = "rho", .site = "solver.c:88"};
    gsh_buffer holder, out;
    for (int i = 0; i < 20; i++)
        new_buffer(100);
    OK(gsh_buffer_allocate(stream, 3 * MIB, &desc, &holder));
    new_buffer(100);
    REFUSED(GSH_OUT_OF_MEMORY, gsh_buffer_allocate(stream, INT64_C(900) << 40, NULL, &out));
    OK(gsh_buffer_release(holder));
    MESSAGE_HAS("900.0 TiB");
    MESSAGE_HAS("free");
    MESSAGE_HAS("rho");
    MESSAGE_HAS("solver.c:88");
    MESSAGE_HAS("3.0 MiB");
}

static const struct {
    int64_t offset, nbytes;
    bool fits;
} ranges[] = {{0, 100, true},        {0, 101, false},       {1, 100, false}, {99, 1, true},
              {100, 0, true},        {100, 1, false},       {101, 0, false}, {-1, 1, false},
              {INT64_MAX, 2, false}, {2, INT64_MAX, false}, {50, -1, false}, {INT64_MIN, 0, false}};

TEST_EACH(a_slice_may_touch_its_parents_bounds_but_not_pass_them, COUNT(ranges)) {
    gsh_buffer parent, slice = {UINT64_MAX};
    OK(gsh_buffer_slice(new_buffer(1000), 300, 100, &parent));
    if (ranges[_i].fits) {
        OK(gsh_buffer_slice(parent, ranges[_i].offset, ranges[_i].nbytes, &slice));
        ck_assert_int_eq(info_of(slice).nbytes, ranges[_i].nbytes);
    } else {
        REFUSED(GSH_OUT_OF_RANGE,
                gsh_buffer_slice(parent, ranges[_i].offset, ranges[_i].nbytes, &slice));
        ck_assert_uint_eq(slice.id, 0);
    }
    OK(gsh_buffer_release(slice));
    OK(gsh_buffer_release(parent));
}

TEST_EACH(a_slice_of_a_slice_shares_the_memory_and_keeps_it_alive, BUFFER_MEMORIES) {
    gsh_buffer_desc desc = {.struct_size = sizeof desc, .memory = _i};
    gsh_buffer whole, middle, inner;
    char result[4] = "";
    int64_t live = stats_of(device).live_bytes;
    OK(gsh_buffer_allocate(stream, 10, &desc, &whole));
    OK(gsh_buffer_slice(whole, 2, 7, &middle));
    OK(gsh_buffer_slice(middle, 3, 3, &inner));
    ck_assert_ptr_eq(pointer_of(inner), (char *)pointer_of(whole) + 5);
    ck_assert_int_eq(info_of(inner).memory, _i);
    OK(copy(BUFFER(whole, GSH_UINT8, 10), HOST("0123456789", GSH_UINT8, 10)));
    OK(gsh_buffer_release(whole));
    OK(gsh_buffer_release(middle));
    ck_assert_int_eq(stats_of(device).live_bytes, live + 10);
    OK(copy(HOST(result, GSH_UINT8, 3), BUFFER(inner, GSH_UINT8, 3)));
    ck_assert_str_eq(result, "567");
    OK(gsh_buffer_release(inner));
}

TEST_EACH(an_address_is_a_multiple_of_any_alignment_and_of_16, BUFFER_MEMORIES) {
    const int64_t alignments[] = {1, 3, 1056, 4096, 2 * MIB + 1};
    for (int i = 0; i < 3 * COUNT(alignments); i++) {
        gsh_buffer_desc desc = {
            .struct_size = sizeof desc, .memory = _i, .alignment = alignments[i / 3]};
        gsh_buffer buffer;
        int64_t live = stats_of(device).live_bytes;
        new_buffer_on(stream, _i, 1); /* so that the next address is another */
        OK(gsh_buffer_allocate(stream, LINE_BYTES, &desc, &buffer));
        ck_assert_int_eq((int64_t)pointer_of(buffer) / desc.alignment * desc.alignment,
                         (int64_t)pointer_of(buffer));
        ck_assert_uint_eq((uintptr_t)pointer_of(buffer) & 15, 0);
        ck_assert_int_eq(info_of(buffer).nbytes, LINE_BYTES);
        ck_assert_int_eq(stats_of(device).live_bytes, live + 1 + LINE_BYTES);
        fill(stream, line_in(buffer), i);
        ck_assert_int_eq(value_of(stream, line_in(buffer)), i);
        OK(gsh_buffer_release(buffer));
    }
}

TEST_EACH(a_negative_or_absurd_alignment_is_refused, BUFFER_MEMORIES) {
    const int64_t alignments[] = {
        -1, INT64_MIN, INT64_MAX, INT64_C(1) << 62, (INT64_C(1) << 60) + 1, INT64_C(1) << 50};
    for (int i = 0; i < COUNT(alignments); i++) {
        gsh_buffer_desc desc = {
            .struct_size = sizeof desc, .memory = _i, .alignment = alignments[i]};
        REFUSED_MAKING(ANY_FAILURE, gsh_buffer, gsh_buffer_allocate(stream, 8, &desc, &out));
    }
}
