#include "../model.h"

static gsh_mapping map(gsh_view view, int32_t access) {
    gsh_mapping mapping;
    OK(gsh_mapping_create(stream, &view, access, NULL, &mapping));
    return mapping;
}

static gsh_view view_of(gsh_mapping mapping) {
    gsh_view host = {.struct_size = sizeof host};
    OK(gsh_mapping_get_view(mapping, &host));
    ck_assert(!host.buffer.id && host.offset == 0 && (host.flags & GSH_VIEW_STRIDED));
    return host;
}

static void finish(gsh_mapping mapping) {
    OK(gsh_mapping_unmap(stream, mapping, NULL));
    OK(gsh_mapping_release(mapping));
}

static bool is_in_place(gsh_view view) {
    return info_of(view.buffer).flags & GSH_BUFFER_HOST_VISIBLE;
}

TEST_EACH(each_access_reads_and_writes_as_it_says, BUFFER_MEMORIES * 3) {
    const int32_t access = 1 + _i % 3;
    gsh_view line = new_line(_i / 3);
    fill(stream, line, 7);
    gsh_mapping mapping = map(line, access);
    gsh_view host = view_of(mapping);
    ck_assert(host.dtype == GSH_INT32 && host.ndim == 1 && host.shape[0] == LINE &&
              host.strides[0] == 4);
    ck_assert_int_eq(!!(host.flags & GSH_VIEW_READ_ONLY), access == GSH_ACCESS_READ);
    ck_assert_int_eq(host.host == pointer_of(line.buffer), is_in_place(line));
    if (access & GSH_ACCESS_READ)
        ck_assert_int_eq(value_at(host.host), 7);
    if (access & GSH_ACCESS_WRITE)
        fill(cpu_stream, host, 8);
    else
        fill(stream, line, 9); /* which writing the mapping back would undo */
    finish(mapping);
    ck_assert_int_eq(value_of(stream, line), access & GSH_ACCESS_WRITE ? 8 : 9);
}

TEST_EACH(any_layout_is_mapped_and_only_its_elements_are_written_back, BUFFER_MEMORIES) {
    seed_random(_i);
    storage memory = new_storage(IN_POOLED + _i, LAYOUT_BYTES),
            fresh = new_storage(IN_HOST, LAYOUT_BYTES);
    uint8_t *got = new_host(LAYOUT_BYTES), *expected = new_host(LAYOUT_BYTES);
    for (int round = 0; round < 2 * LAST_DTYPE; round++) {
        gsh_view shape = random_shape(1 + round % LAST_DTYPE, round % (GSH_MAX_NDIM + 1));
        gsh_view layout = random_output(shape);
        gsh_mapping mapping = map(in_storage(&memory, layout), GSH_ACCESS_READ_WRITE);
        gsh_view host = view_of(mapping);
        model_copy(got, shape, host.host, host);
        model_copy(expected, shape, memory.expected, layout);
        SAME_BYTES(got, expected, LAYOUT_BYTES);
        model_copy(host.host, host, fresh.expected, shape);
        model_copy(memory.expected, layout, fresh.expected, shape);
        finish(mapping);
        check_storage(&memory, layout, host);
    }
}

static int64_t live_bytes(void) {
    return stats_of(device).live_bytes + (is_gpu(device) ? stats_of(cpu).live_bytes : 0);
}

TEST_EACH(a_mapping_in_place_keeps_its_strides_and_a_copy_is_dense_and_tracked, BUFFER_MEMORIES) {
    gsh_view view = STRIDED(BUFFER(new_line(_i).buffer, GSH_INT32, 2, 3), 200, -40, 8);
    int64_t live = live_bytes();
    gsh_mapping mapping = map(view, GSH_ACCESS_READ);
    gsh_view host = view_of(mapping);
    ck_assert_int_eq(host.strides[0], is_in_place(view) ? -40 : 12);
    ck_assert_int_eq(host.strides[1], is_in_place(view) ? 8 : 4);
    ck_assert_int_eq(live_bytes(), live + (is_in_place(view) ? 0 : 24));
    finish(mapping);
}

TEST_EACH(an_empty_view_is_mapped, BUFFER_MEMORIES * 3) {
    gsh_mapping mapping =
        map(BUFFER(new_buffer_on(stream, _i / 3, 0), GSH_INT32, 3, 0), 1 + _i % 3);
    gsh_view host = view_of(mapping);
    ck_assert(host.ndim == 2 && host.shape[0] == 3 && host.shape[1] == 0);
    finish(mapping);
}

TEST_EACH(a_mapping_follows_the_work_of_every_stream, BUFFER_MEMORIES * 3) {
    const int32_t access = 1 + _i % 3;
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING);
    gsh_view line = new_line(_i / 3);
    stall(writer);
    fill(writer, line, 7);
    gsh_mapping mapping = map(line, access);
    if (access & GSH_ACCESS_READ)
        ck_assert_int_eq(value_at(view_of(mapping).host), 7);
    if (access & GSH_ACCESS_WRITE)
        fill(cpu_stream, view_of(mapping), 8);
    finish(mapping);
    ck_assert_int_eq(value_of(stream, line), access & GSH_ACCESS_WRITE ? 8 : 7);
}

TEST_EACH(events_say_when_a_mapping_is_ready_and_when_it_is_written_back, BUFFER_MEMORIES) {
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING),
               mapper = new_stream(GSH_STREAM_NON_BLOCKING);
    gsh_view line = new_line(_i), target = new_line(GSH_MEMORY_POOLED);
    gsh_mapping mapping;
    gsh_event ready, done;
    stall(writer);
    fill(writer, line, 7);
    OK(gsh_mapping_create(mapper, &line, GSH_ACCESS_READ_WRITE, &ready, &mapping));
    OK(gsh_event_synchronize(ready));
    ck_assert_int_eq(value_at(view_of(mapping).host), 7);
    fill(cpu_stream, view_of(mapping), 8);
    stall(mapper);
    OK(gsh_mapping_unmap(mapper, mapping, &done));
    OK(gsh_mapping_release(mapping));
    OK(gsh_stream_wait_event(writer, done));
    OK(gsh_view_copy(writer, &target, &line));
    ck_assert_int_eq(value_of(writer, target), 8);
    OK(gsh_event_release(ready));
    OK(gsh_event_release(done));
}

TEST_EACH(mapped_memory_outlives_the_buffer_and_the_unmapping, BUFFER_MEMORIES) {
    gsh_view line = allocate_line(stream, _i);
    fill(stream, line, 7);
    gsh_mapping mapping = map(line, GSH_ACCESS_READ_WRITE);
    OK(gsh_buffer_release(line.buffer));
    gsh_view successor = new_line(_i);
    ck_assert_int_eq(value_at(view_of(mapping).host), 7);
    OK(gsh_mapping_unmap(stream, mapping, NULL));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_event, gsh_mapping_unmap(stream, mapping, &out));
    new_line(GSH_MEMORY_PINNED);
    ck_assert_int_eq(value_at(view_of(mapping).host), 7);
    ck_assert_int_eq(value_of(stream, successor), 0);
    OK(gsh_mapping_release(mapping));
}

TEST_EACH(a_copy_is_not_written_back_without_an_unmapping, BUFFER_MEMORIES) {
    gsh_view line = new_line(_i);
    gsh_mapping mapping = map(line, GSH_ACCESS_READ_WRITE);
    fill(cpu_stream, view_of(mapping), 8);
    OK(gsh_mapping_release(mapping));
    ck_assert_int_eq(value_of(stream, line), is_in_place(line) ? 8 : 0);
}

#define MAP_REFUSED(status, on, view, access)                                                      \
    REFUSED_MAKING(status, gsh_mapping, gsh_mapping_create(on, AT(view), access, NULL, &out))

TEST(what_cannot_be_mapped_is_refused) {
    gsh_view line = new_line(GSH_MEMORY_POOLED), read_only = flagged(line, GSH_VIEW_READ_ONLY);
    MAP_REFUSED(GSH_INVALID_ARGUMENT, stream, line, 0);
    MAP_REFUSED(GSH_INVALID_ARGUMENT, stream, line, 4);
    MAP_REFUSED(GSH_READ_ONLY, stream, read_only, GSH_ACCESS_WRITE);
    MAP_REFUSED(GSH_READ_ONLY, stream, read_only, GSH_ACCESS_READ_WRITE);
    MAP_REFUSED(GSH_OUT_OF_RANGE, stream, STRIDED(line, 4, 4), GSH_ACCESS_READ);
    MAP_REFUSED(ANY_FAILURE, stream, STRIDED(line, 0, 0), GSH_ACCESS_WRITE);
    MAP_REFUSED(ANY_FAILURE, stream, line_at(new_host(LINE_BYTES)), GSH_ACCESS_READ);
    gsh_mapping mapping = map(read_only, GSH_ACCESS_READ);
    if (other_stream().id) {
        MAP_REFUSED(GSH_WRONG_DEVICE, other_stream(), line, GSH_ACCESS_READ);
        REFUSED(GSH_WRONG_DEVICE, gsh_mapping_unmap(other_stream(), mapping, NULL));
    }
    finish(mapping);
}
