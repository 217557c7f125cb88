/* The order that the library keeps between streams. Each test holds a stream back, so that a
 * missing wait gives a wrong value. */
#include "../suite.h"

#include <math.h>

enum { FREE = GSH_STREAM_NON_BLOCKING };

TEST_EACH(a_blocking_stream_and_the_default_one_wait_for_each_other, 2) {
    gsh_stream pair[] = {stream, new_stream(0)}, writer = pair[_i], reader = pair[!_i];
    gsh_view source = new_line(GSH_MEMORY_POOLED), target = new_line(GSH_MEMORY_POOLED);
    stall(writer);
    fill(writer, source, 7);
    OK(gsh_view_copy(reader, &target, &source));
    ck_assert_int_eq(value_of(reader, target), 7);
}

TEST_EACH(a_download_waits_for_every_stream_that_used_any_slice, BUFFER_MEMORIES * 3) {
    gsh_stream users[] = {new_stream(FREE), new_stream(FREE), stream};
    gsh_view line = new_line(_i / 3);
    for (int half = 0; half < 2; half++) {
        gsh_buffer slice;
        OK(gsh_buffer_slice(line.buffer, half * LINE_BYTES / 2, LINE_BYTES / 2, &slice));
        stall(users[half]);
        fill(users[half], BUFFER(slice, GSH_INT32, LINE / 2), 7);
        OK(gsh_buffer_release(slice));
    }
    ck_assert_int_eq(value_of(users[_i % 3], line), 7);
}

TEST_EACH(a_streams_first_use_waits_for_the_maker, BUFFER_MEMORIES * 2) {
    gsh_stream maker = _i % 2 ? stream : new_stream(FREE), user = new_stream(FREE);
    gsh_view target = line_in(new_buffer_on(user, GSH_MEMORY_POOLED, LINE_BYTES));
    gsh_view source = line_in(new_buffer_on(maker, _i / 2, LINE_BYTES));
    stall(maker);
    fill(maker, source, 7);
    OK(gsh_view_copy(user, &target, &source));
    ck_assert_int_eq(value_of(user, target), 7);
}

TEST_EACH(the_default_stream_waits_for_every_use_on_another, BUFFER_MEMORIES) {
    gsh_stream writer = new_stream(FREE);
    gsh_view source = new_line(_i), target = new_line(GSH_MEMORY_POOLED);
    for (int round = 1; round <= 3; round++) {
        stall(writer);
        fill(writer, source, round);
        OK(copy(target, source));
        ck_assert_int_eq(value_of(stream, target), round);
    }
}

TEST(the_default_stream_waits_for_work_on_the_same_bytes_under_another_handle) {
    enum { ALIASES = 40, PART = LINE / ALIASES };
    gsh_stream writer = new_stream(FREE);
    gsh_view source = new_line(GSH_MEMORY_POOLED), target = new_line(GSH_MEMORY_POOLED);
    int32_t *start = pointer_of(source.buffer);
    gsh_view aliases[ALIASES];
    for (int i = 0; i < ALIASES; i++) {
        aliases[i] = source;
        OK(gsh_view_import(stream, AT(HOST(start + (ptrdiff_t)i * PART, GSH_INT32, PART)), NULL,
                           &aliases[i]));
    }
    for (int round = 1; round <= 3; round++) {
        stall(writer);
        for (int i = 0; i < ALIASES; i++)
            fill(writer, aliases[i], round);
        OK(copy(target, source));
        ck_assert_int_eq(value_of(stream, target), round);
    }
    for (int i = 0; i < ALIASES; i++)
        OK(gsh_buffer_release(aliases[i].buffer));
}

TEST(the_default_streams_upload_comes_after_a_use_on_another) {
    gsh_stream writer = new_stream(FREE);
    gsh_view target = new_line(GSH_MEMORY_POOLED);
    stall(writer);
    fill(writer, target, -5);
    OK(copy(target, line_at(new_host(LINE_BYTES))));
    OK(gsh_stream_synchronize(stream));
    ck_assert_int_eq(value_of(writer, target), 0);
}

/* The default stream of a second GPU, or null. */
static gsh_stream other_gpus_stream(void) {
    gsh_stream other = other_stream();
    return is_gpu(device) && other.id != cpu_stream.id ? other : (gsh_stream){0};
}

TEST_EACH(a_copy_from_another_gpu_waits_for_every_use_of_both_ends, BUFFER_MEMORIES * 2) {
    gsh_stream far = other_gpus_stream(), user = new_stream(FREE);
    if (!far.id)
        return;
    const bool leaves = _i % 2;
    gsh_view here = new_line(GSH_MEMORY_POOLED);
    gsh_view there = line_in(new_buffer_on(far, _i / 2, LINE_BYTES));
    fill(far, there, 8);
    stall(user);
    fill(user, here, 7);
    OK(leaves ? gsh_view_copy(far, &there, &here) : gsh_view_copy(far, &here, &there));
    ck_assert_int_eq(value_of(user, here), leaves ? 7 : 8);
    ck_assert_int_eq(value_of(far, there), leaves ? 7 : 8);
}

TEST_EACH(a_copy_to_another_gpu_has_arrived_once_its_own_stream_is_done, BUFFER_MEMORIES) {
    gsh_stream far = other_gpus_stream(), reader = new_stream(FREE);
    if (!far.id)
        return;
    gsh_view source = line_in(new_buffer_on(far, _i, LINE_BYTES));
    gsh_view target = line_in(new_buffer_on(reader, GSH_MEMORY_POOLED, LINE_BYTES));
    gsh_view seen = line_in(new_buffer_on(reader, GSH_MEMORY_POOLED, LINE_BYTES));
    fill(far, source, 7);
    stall(stream);
    OK(gsh_view_copy(far, &target, &source));
    OK(gsh_stream_synchronize(far));
    OK(gsh_view_copy(reader, &seen, &target));
    ck_assert_int_eq(value_of(reader, seen), 7);
}

TEST(an_arrays_copy_is_done_with_page_locked_host_memory_when_it_returns) {
    gsh_stream busy = new_stream(FREE);
    gsh_array array = new_array(new_line(GSH_MEMORY_POOLED));
    gsh_view host = line_at(pointer_of(new_line(GSH_MEMORY_PINNED).buffer));
    fill(cpu_stream, host, 7);
    stall(busy);
    OK(gsh_array_write(busy, array, NULL, &host));
    fill(cpu_stream, host, -5);
    stall(busy);
    OK(gsh_array_read(busy, array, NULL, &host));
    ck_assert_int_eq(value_at(host.host), 7);
}

static gsh_status refuse_to_tell(void *calls, void **native) {
    *native = NULL;
    ++*(int *)calls;
    return GSH_NOT_FOUND;
}

TEST(a_sharer_is_asked_only_by_calls_that_wait_for_it_and_its_failure_is_theirs) {
    static int calls;
    gsh_stream named = new_stream(FREE);
    gsh_view line = new_line(GSH_MEMORY_POOLED);
    OK(gsh_buffer_add_sharer(line.buffer, refuse_to_tell, &calls));
    fill(named, line, 7);
    ck_assert_int_eq(calls, 0);
    if (is_gpu(device)) {
        REFUSED(GSH_NOT_FOUND, gsh_view_fill(stream, &line, &(int32_t){8}));
        REFUSED(GSH_NOT_FOUND, gsh_stream_wait_buffer(named, line.buffer));
        REFUSED(GSH_NOT_FOUND, gsh_buffer_poll(line.buffer, INFINITY, &(int32_t){0}));
    }
    ck_assert_int_eq(calls, is_gpu(device) ? 3 : 0);
    gsh_view copied = new_line(GSH_MEMORY_POOLED);
    OK(gsh_view_copy(named, &copied, &line));
    ck_assert_int_eq(value_of(named, copied), 7);
}

TEST(a_stream_that_waits_for_a_buffer_follows_all_of_its_users) {
    gsh_stream writer = new_stream(FREE), reader = new_stream(FREE);
    gsh_view source = new_line(GSH_MEMORY_POOLED), target = new_line(GSH_MEMORY_POOLED);
    stall(writer);
    fill(writer, source, 7);
    OK(gsh_stream_wait_buffer(reader, source.buffer));
    OK(gsh_view_copy(reader, &target, &source));
    ck_assert_int_eq(value_of(reader, target), 7);
}

TEST_EACH(a_source_released_mid_copy_is_not_reused_until_the_copy_is_done, BUFFER_MEMORIES * 2) {
    gsh_stream maker = _i % 2 ? stream : new_stream(FREE), reader = new_stream(FREE);
    gsh_view target = new_line(GSH_MEMORY_POOLED), source = allocate_line(maker, _i / 2);
    fill(maker, source, 7);
    stall(reader);
    OK(gsh_view_copy(reader, &target, &source));
    OK(gsh_buffer_release(source.buffer));
    for (int i = 0; i < 4; i++)
        fill(maker, line_in(new_buffer_on(maker, _i / 2, LINE_BYTES)), -5);
    OK(gsh_stream_synchronize(maker));
    ck_assert_int_eq(value_of(reader, target), 7);
}

TEST_EACH(a_late_write_to_released_memory_does_not_reach_its_successor, BUFFER_MEMORIES) {
    gsh_stream writer = new_stream(FREE);
    gsh_view gone = allocate_line(stream, _i);
    stall(writer);
    fill(writer, gone, -5);
    OK(gsh_buffer_release(gone.buffer));
    gsh_view successor = new_line(_i);
    OK(gsh_device_synchronize(device));
    ck_assert_int_eq(value_of(stream, successor), 0);
}

TEST_EACH(memory_whose_address_was_given_out_outlasts_work_that_used_the_address, BUFFER_MEMORIES) {
    gsh_stream reader = new_stream(FREE);
    gsh_view target = new_line(GSH_MEMORY_POOLED), source = allocate_line(stream, _i);
    gsh_view alias = {.struct_size = sizeof alias};
    fill(stream, source, 7);
    OK(gsh_stream_synchronize(stream));
    OK(gsh_view_import(reader, AT(line_at(pointer_of(source.buffer))), NULL, &alias));
    stall(reader);
    OK(gsh_view_copy(reader, &target, &alias));
    OK(gsh_buffer_release(source.buffer));
    new_line(_i);
    ck_assert_int_eq(value_of(reader, target), 7);
    OK(gsh_buffer_release(alias.buffer));
}

TEST(trimming_and_synchronizing_wait_for_non_blocking_streams) {
    gsh_stream writer = new_stream(FREE);
    gsh_view line = new_line(GSH_MEMORY_PINNED);
    void *host = pointer_of(line.buffer);
    for (int round = 1; round <= 2; round++) {
        stall(writer);
        fill(writer, line, round);
        OK(round == 1 ? gsh_device_trim(device) : gsh_device_synchronize(device));
        ck_assert_int_eq(value_at(host), round);
    }
}

TEST(memory_runs_out_only_after_the_work_that_holds_released_memory_is_done) {
    gsh_stream reader = new_stream(FREE);
    gsh_view target = new_line(GSH_MEMORY_PINNED), gone = allocate_line(stream, GSH_MEMORY_PLAIN);
    void *host = pointer_of(target.buffer);
    stall(reader);
    fill(reader, gone, 7);
    OK(gsh_view_copy(reader, &target, &gone));
    OK(gsh_buffer_release(gone.buffer));
    REFUSED_MAKING(GSH_OUT_OF_MEMORY, gsh_buffer,
                   gsh_buffer_allocate(stream, MIB << 30, NULL, &out));
    ck_assert_int_eq(value_at(host), 7);
}
