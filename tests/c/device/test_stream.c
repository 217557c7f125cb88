/* Streams, events and polls. What they keep in order is in test_order.c. */
#include "../suite.h"

#include <math.h>

static void *native_of(gsh_stream of) {
    void *native = &native;
    OK(gsh_stream_get_native(of, &native));
    return native;
}

static gsh_event record(gsh_stream on) {
    gsh_event event;
    OK(gsh_event_record(on, &event));
    return event;
}

TEST_EACH(a_stream_and_its_events_know_their_device_and_native_objects, 2) {
    gsh_stream made = new_stream(_i);
    gsh_event event = record(made);
    gsh_device of_stream, of_event;
    void *native = &native;
    OK(gsh_stream_get_device(made, &of_stream));
    OK(gsh_event_get_device(event, &of_event));
    OK(gsh_event_get_native(event, &native));
    OK(gsh_event_release(event));
    ck_assert(of_stream.id == device.id && of_event.id == device.id);
    ck_assert_int_eq(native != NULL, is_gpu(device));
    ck_assert_int_eq(native_of(made) != NULL, is_gpu(device));
    ck_assert_ptr_null(native_of(stream));
}

TEST(the_default_stream_survives_its_release) {
    OK(gsh_stream_release(stream));
    OK(gsh_stream_release(stream));
    ck_assert_int_eq(value_of(stream, new_line(GSH_MEMORY_POOLED)), 0);
}

TEST_EACH(work_queued_on_a_released_stream_still_runs_and_is_waited_for, BUFFER_MEMORIES) {
    gsh_stream reader = new_stream(GSH_STREAM_NON_BLOCKING), brief;
    gsh_stream_desc desc = {.struct_size = sizeof desc, .flags = GSH_STREAM_NON_BLOCKING};
    OK(gsh_stream_create(device, &desc, &brief));
    gsh_view line = line_in(new_buffer_on(brief, _i, LINE_BYTES));
    stall(brief);
    fill(brief, line, 7);
    OK(gsh_stream_release(brief));
    ck_assert_int_eq(value_of(reader, line), 7);
}

TEST_EACH(a_download_waits_for_each_of_many_short_lived_streams, 2) {
    enum { STREAMS = 200 };
    gsh_stream_desc desc = {.struct_size = sizeof desc, .flags = _i};
    gsh_buffer buffer = new_buffer(4 * STREAMS);
    int32_t result[STREAMS] = {0};
    for (int i = 0; i < STREAMS; i++) {
        gsh_stream brief;
        OK(gsh_stream_create(device, &desc, &brief));
        fill(brief, STRIDED(BUFFER(buffer, GSH_INT32, 1), 4 * i, 4), i + 1);
        OK(gsh_stream_release(brief));
    }
    OK(copy(HOST(result, GSH_INT32, STREAMS), BUFFER(buffer, GSH_INT32, STREAMS)));
    for (int i = 0; i < STREAMS; i++)
        ck_assert_int_eq(result[i], i + 1);
}

TEST_EACH(an_adopted_stream_is_the_same_queue_and_its_release_leaves_it_alive, 2) {
    gsh_stream original = new_stream(_i), adopted;
    gsh_view line = new_line(GSH_MEMORY_PINNED);
    void *host = pointer_of(line.buffer);
    OK(gsh_stream_adopt(device, native_of(original), &adopted));
    ck_assert_ptr_eq(native_of(adopted), native_of(original));
    stall(adopted);
    fill(adopted, line, 7);
    OK(gsh_stream_synchronize(original));
    ck_assert_int_eq(value_at(host), 7);

    stall(adopted);
    fill(adopted, line, 8);
    OK(gsh_stream_release(adopted));
    ck_assert_int_eq(value_of(stream, line), 8);
    fill(original, line, 9);
    ck_assert_int_eq(value_of(original, line), 9);
}

TEST_EACH(adopting_cudas_legacy_stream_gives_the_default_one, 2) {
    gsh_stream adopted;
    OK(gsh_stream_adopt(device, (void *)(intptr_t)_i, &adopted));
    ck_assert_uint_eq(adopted.id, stream.id);
}

TEST(the_per_thread_stream_is_one_of_its_own_on_a_gpu) {
    gsh_stream adopted;
    OK(gsh_stream_adopt(device, (void *)2, &adopted));
    ck_assert_ptr_eq(native_of(adopted), is_gpu(device) ? (void *)2 : NULL);
    gsh_view line = new_line(GSH_MEMORY_POOLED);
    fill(adopted, line, 7);
    ck_assert_int_eq(value_of(adopted, line), 7);
    OK(gsh_stream_release(adopted));
}

TEST(a_stream_of_another_device_is_not_adopted) {
    if (!is_gpu(device))
        return;
    void *native = native_of(new_stream(0));
    gsh_device other;
    OK(gsh_stream_get_device(other_stream(), &other));
    REFUSED_MAKING(GSH_WRONG_DEVICE, gsh_stream, gsh_stream_adopt(other, native, &out));
    REFUSED_MAKING(GSH_WRONG_DEVICE, gsh_stream, gsh_stream_adopt(cpu, native, &out));
}

/* Everything that can be polled, with work queued that sets a line of host memory to 7. */
enum {
    POLL_STREAM,
    POLL_EVENT,
    POLL_BUFFER,
    POLL_BUSY_BUFFER_WITH_IDLE_STREAM,
    POLL_IDLE_BUFFER_WITH_BUSY_STREAM,
    POLL_DEVICE,
    POLL_COUNT
};

typedef struct pending {
    gsh_stream stream;
    gsh_event event;
    gsh_buffer buffer, idle;
    void *host;
} pending;

static pending start_work(void) {
    pending work = {.stream = new_stream(GSH_STREAM_NON_BLOCKING)};
    work.buffer = new_line(GSH_MEMORY_PINNED).buffer;
    work.idle = new_line(GSH_MEMORY_PINNED).buffer;
    work.host = pointer_of(work.buffer);
    stall(work.stream);
    fill(work.stream, line_in(work.buffer), 7);
    work.event = record(work.stream);
    return work;
}

static gsh_status poll_for(int what, pending work, double seconds, int32_t *done) {
    if (what == POLL_BUSY_BUFFER_WITH_IDLE_STREAM)
        return gsh_buffer_poll_with_stream(work.buffer, stream, seconds, done);
    if (what == POLL_IDLE_BUFFER_WITH_BUSY_STREAM)
        return gsh_buffer_poll_with_stream(work.idle, work.stream, seconds, done);
    return what == POLL_STREAM   ? gsh_stream_poll(work.stream, seconds, done)
           : what == POLL_EVENT  ? gsh_event_poll(work.event, seconds, done)
           : what == POLL_BUFFER ? gsh_buffer_poll(work.buffer, seconds, done)
                                 : gsh_device_poll(device, seconds, done);
}

TEST_EACH(a_poll_with_time_enough_waits_for_the_work, 3 * POLL_COUNT) {
    const double seconds[] = {60, 1e300, INFINITY};
    pending work = start_work();
    int32_t done = -1;
    OK(poll_for(_i / 3, work, seconds[_i % 3], &done));
    ck_assert_int_eq(done, 1);
    ck_assert_int_eq(value_at(work.host), 7);
    OK(gsh_event_release(work.event));
}

TEST_EACH(a_poll_without_time_only_asks_and_says_done_only_when_it_is, POLL_COUNT) {
    pending work = start_work();
    int32_t done = -1;
    OK(poll_for(_i, work, 0, &done));
    /* Whether a real GPU has finished is a matter of timing. */
    if (is_simulated() || !is_gpu(device))
        ck_assert_int_eq(done, !is_gpu(device));
    for (int tries = 0; !done && tries < 20000; tries++)
        OK(poll_for(_i, work, 0.001, &done));
    ck_assert_int_eq(done, 1);
    ck_assert_int_eq(value_at(work.host), 7);
    OK(gsh_event_release(work.event));
}

TEST_EACH(a_negative_or_nan_time_out_is_refused, POLL_COUNT) {
    const double seconds[] = {-1e-9, -INFINITY, NAN};
    pending work = start_work();
    for (int i = 0; i < COUNT(seconds); i++)
        REFUSED(GSH_INVALID_ARGUMENT, poll_for(_i, work, seconds[i], &(int32_t){0}));
    OK(gsh_event_release(work.event));
}

TEST(an_event_stays_done_when_more_work_is_queued) {
    pending work = start_work();
    int32_t done = -1;
    OK(gsh_event_synchronize(work.event));
    ck_assert_int_eq(value_at(work.host), 7);
    stall(work.stream);
    fill(work.stream, line_in(work.buffer), 8);
    OK(gsh_event_poll(work.event, 0, &done));
    ck_assert_int_eq(done, 1);
    OK(gsh_event_release(work.event));
}

TEST(measuring_waits_for_both_events_and_changes_sign_with_their_order) {
    pending work = start_work();
    double forward = NAN, backward = NAN, none = NAN;
    stall(work.stream);
    fill(work.stream, line_in(work.buffer), 8);
    gsh_event later = record(work.stream);
    OK(gsh_event_measure(later, work.event, &backward));
    ck_assert_int_eq(value_at(work.host), 8);
    OK(gsh_event_measure(work.event, later, &forward));
    OK(gsh_event_measure(later, later, &none));
    ck_assert(forward > 0 && backward < 0 && none == 0);
    OK(gsh_event_release(later));
    OK(gsh_event_release(work.event));
}

TEST(events_and_buffers_of_another_device_are_not_measured_or_handed_over) {
    if (!other_stream().id)
        return;
    gsh_event here = record(stream), there = record(other_stream());
    REFUSED(GSH_WRONG_DEVICE, gsh_event_measure(here, there, &(double){0}));
    REFUSED(GSH_WRONG_DEVICE, gsh_stream_wait_buffer(other_stream(), new_buffer(4)));
    OK(gsh_event_release(here));
    OK(gsh_event_release(there));
}

TEST_EACH(a_stream_of_any_device_waits_for_an_event_that_is_then_released, 3) {
    gsh_stream waiters[] = {new_stream(GSH_STREAM_NON_BLOCKING), cpu_stream, other_stream()};
    if (!waiters[_i].id)
        return;
    pending work = start_work();
    OK(gsh_stream_wait_event(waiters[_i], work.event));
    OK(gsh_event_release(work.event));
    OK(gsh_stream_synchronize(waiters[_i]));
    ck_assert_int_eq(value_at(work.host), 7);
}

TEST(a_gpus_stream_waits_for_an_event_of_the_cpu) {
    gsh_event event = record(cpu_stream);
    OK(gsh_stream_wait_event(stream, event));
    OK(gsh_event_release(event));
    ck_assert_int_eq(value_of(stream, new_line(GSH_MEMORY_POOLED)), 0);
}

TEST(making_a_device_current_does_not_move_later_work) {
    OK(gsh_device_make_current(cpu));
    OK(gsh_device_make_current(device));
    ck_assert_uint_eq(info_of(new_buffer_on(cpu_stream, GSH_MEMORY_POOLED, 4)).device.id, cpu.id);
    ck_assert_int_eq(value_of(stream, new_line(GSH_MEMORY_POOLED)), 0);
}
