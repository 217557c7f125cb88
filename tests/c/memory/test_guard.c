/* GPUSHIM_CHECK=1. These run only in a process that starts with it. */
#include "../suite.h"

#include <stdio.h>
#include <unistd.h>

static gsh_buffer guarded(int32_t memory, int64_t nbytes, int64_t alignment) {
    gsh_buffer_desc desc = {sizeof desc, "rho", "solver.c:88", memory, 0, alignment};
    gsh_buffer buffer;
    OK(gsh_buffer_allocate(stream, nbytes, &desc, &buffer));
    return buffer;
}

/* Queues a write of one byte, at any distance from the buffer's start, as a faulty kernel would. */
static void write_at(gsh_stream on, gsh_buffer buffer, int64_t offset) {
    gsh_view stray = {.struct_size = sizeof stray};
    OK(gsh_view_import(on, AT(HOST((char *)pointer_of(buffer) + offset, GSH_UINT8, 1)), NULL,
                       &stray));
    OK(gsh_view_fill(on, &stray, &(uint8_t){7}));
    OK(gsh_buffer_release(stray.buffer));
}

/* Releases the buffer, and gives what that wrote on standard error. */
static const char *release_and_listen(gsh_buffer buffer) {
    static char text[1024];
    FILE *log = tmpfile();
    int saved = dup(STDERR_FILENO);
    ck_assert(log && saved >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    gsh_status released = gsh_buffer_release(buffer), synchronized = gsh_device_synchronize(device);
    dup2(saved, STDERR_FILENO);
    close(saved);
    rewind(log);
    text[fread(text, 1, sizeof text - 1, log)] = '\0';
    fclose(log);
    ck_assert(released == GSH_OK && synchronized == GSH_OK);
    return text;
}

TEST_EACH(new_memory_is_all_ones_even_when_it_is_reused, BUFFER_MEMORIES) {
    for (int round = 0; round < 3; round++) {
        gsh_view line = allocate_line(stream, _i);
        ck_assert_int_eq(value_of(stream, line), -1);
        fill(stream, line, 7);
        OK(gsh_buffer_release(line.buffer));
    }
}

TEST(poison_does_not_land_on_what_the_host_writes_to_new_pinned_memory) {
    gsh_stream maker = new_stream(GSH_STREAM_NON_BLOCKING);
    stall(maker);
    gsh_buffer pinned = new_buffer_on(maker, GSH_MEMORY_PINNED, LINE_BYTES);
    fill(cpu_stream, line_at(pointer_of(pinned)), 7);
    ck_assert_int_eq(value_of(maker, line_in(pinned)), 7);
}

TEST_EACH(guards_change_no_size_or_alignment_and_allow_the_first_and_last_byte,
          BUFFER_MEMORIES * 2) {
    const int64_t live = stats_of(device).live_bytes, alignment = _i % 2 ? 1056 : 512;
    gsh_buffer buffer = guarded(_i / 2, 1001, _i % 2 ? alignment : 0);
    const int64_t misalignment = (int64_t)pointer_of(buffer) % alignment;
    ck_assert_int_eq(misalignment, 0);
    ck_assert_int_eq(info_of(buffer).nbytes, 1001);
    ck_assert_int_eq(stats_of(device).live_bytes, live + 1001);
    write_at(stream, buffer, 0);
    write_at(stream, buffer, 1000);
    OK(gsh_stream_synchronize(stream));
    ck_assert_str_eq(release_and_listen(buffer), "");
}

static gsh_status look(int way, gsh_buffer buffer) {
    return way == 0 ? gsh_stream_synchronize(stream)
           : way == 1
               ? gsh_device_synchronize(device)
               : copy(HOST(new_host(1001), GSH_UINT8, 1001), BUFFER(buffer, GSH_UINT8, 1001));
}

TEST_EACH(a_byte_past_either_end_is_reported_once_with_the_label_and_site, BUFFER_MEMORIES * 6) {
    gsh_buffer buffer = guarded(_i / 6, 1001, 0);
    write_at(stream, buffer, _i % 2 ? -1 : 1001);
    REFUSED(GSH_OVERRUN, look(_i % 3, buffer));
    MESSAGE_HAS("rho");
    MESSAGE_HAS("solver.c:88");
    for (int way = 0; way < 3; way++)
        OK(look(way, buffer));
    ck_assert_str_eq(release_and_listen(buffer), "");
}

TEST_EACH(an_overrun_that_is_still_queued_on_another_stream_is_reported, BUFFER_MEMORIES) {
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING);
    gsh_buffer buffer = guarded(_i, 1001, 0);
    stall(writer);
    write_at(writer, buffer, 1001);
    REFUSED(GSH_OVERRUN, gsh_stream_synchronize(stream));
    OK(gsh_buffer_release(buffer));
}

TEST(an_overrun_by_the_host_is_reported_too) {
    gsh_buffer buffer = guarded(GSH_MEMORY_PINNED, 1001, 0);
    ((char *)pointer_of(buffer))[1001] = 7;
    REFUSED(GSH_OVERRUN, gsh_device_synchronize(device));
    OK(gsh_buffer_release(buffer));
}

TEST_EACH(an_overrun_that_no_call_reported_goes_to_standard_error_at_release, BUFFER_MEMORIES) {
    gsh_buffer buffer = guarded(_i, 1001, 0);
    write_at(stream, buffer, 1001);
    const char *text = release_and_listen(buffer);
    CONTAINS(text, "rho");
    CONTAINS(text, "solver.c:88");
}
