/* Foreign memory: imported from the device, or registered from the host. */
#include "../suite.h"

#include <sys/mman.h>

enum { IMPORTED, REGISTERED, WAYS, PAGE = 4096 };

/* Static, so that a deleter that runs after its test has failed writes to live memory. */
static struct owner {
    int calls;
    const void *watched; /* a line of host memory, whose value the deleter notes */
    int32_t seen;
    gsh_status reentered;
} owner;

static void note_deletion(void *context) {
    struct owner *self = context;
    gsh_buffer scratch;
    self->calls++;
    if (self->watched)
        self->seen = value_at(self->watched);
    self->reentered = gsh_buffer_allocate(stream, 4, NULL, &scratch);
    if (self->reentered == GSH_OK)
        self->reentered = gsh_buffer_release(scratch);
}

static const gsh_import_desc *new_owner(const void *watched) {
    static const gsh_import_desc desc = {sizeof desc, note_deletion, &owner};
    owner = (struct owner){.watched = watched};
    return &desc;
}

static gsh_status take(int way, gsh_stream on, gsh_view foreign, const gsh_import_desc *desc,
                       gsh_view *out) {
    *out = (gsh_view){.struct_size = sizeof *out};
    return (way == IMPORTED ? gsh_view_import : gsh_view_register)(on, &foreign, desc, out);
}

static gsh_view taken(int way, gsh_view foreign, const gsh_import_desc *desc) {
    gsh_view out;
    OK(take(way, stream, foreign, desc, &out));
    return out;
}

/* A line of zeros that the host can reach, and that can be taken in that way. */
static int32_t *foreign_line(int way) {
    return way == IMPORTED ? pointer_of(new_line(GSH_MEMORY_PINNED).buffer) : new_host(LINE_BYTES);
}

static void release_and_wait(gsh_view view) {
    OK(gsh_buffer_release(view.buffer));
    OK(gsh_device_synchronize(device));
}

TEST_EACH(foreign_memory_is_used_in_place_and_not_counted, WAYS) {
    int32_t *host = foreign_line(_i);
    gsh_memory_stats before = stats_of(device);
    gsh_view view = taken(_i, line_at(host), NULL);
    gsh_buffer_info info = info_of(view.buffer);
    ck_assert_ptr_null(view.host);
    ck_assert_ptr_eq(pointer_of(view.buffer), host);
    ck_assert_uint_eq(info.device.id, device.id);
    ck_assert_int_eq(info.nbytes, LINE_BYTES);
    ck_assert_int_eq(info.memory, _i == IMPORTED ? GSH_MEMORY_IMPORTED : GSH_MEMORY_REGISTERED);
    ck_assert_int_eq(info.flags, GSH_BUFFER_HOST_VISIBLE);
    ck_assert_int_eq(stats_of(device).live_bytes, before.live_bytes);
    ck_assert_int_eq(stats_of(device).live_count, before.live_count);
    fill(stream, view, 7);
    release_and_wait(view);
    ck_assert_int_eq(value_at(host), 7);
}

TEST_EACH(a_strided_view_gets_a_buffer_of_just_the_bytes_that_it_reaches, WAYS) {
    int32_t *host = foreign_line(_i), result[6] = {0};
    const int32_t expected[] = {50, 52, 54, 40, 42, 44};
    for (int i = 0; i < LINE; i++)
        host[i] = i;
    gsh_view view = taken(_i, STRIDED(HOST(host, GSH_INT32, 2, 3), 200, -40, 8), NULL);
    ck_assert_ptr_eq(pointer_of(view.buffer), host + 40);
    ck_assert_int_eq(info_of(view.buffer).nbytes, 4 * 15);
    ck_assert_int_eq(view.offset, 40);
    OK(copy(HOST(result, GSH_INT32, 2, 3), view));
    SAME_BYTES(result, expected, sizeof expected);
    release_and_wait(view);
}

TEST_EACH(an_empty_view_needs_no_address_and_its_deleter_runs, WAYS) {
    gsh_view view = taken(_i, DENSE(GSH_INT32, 3, 0), new_owner(NULL));
    ck_assert_int_eq(info_of(view.buffer).nbytes, 0);
    ck_assert_ptr_null(pointer_of(view.buffer));
    release_and_wait(view);
    ck_assert_int_eq(owner.calls, 1);
}

TEST_EACH(the_deleter_runs_once_after_the_last_slice_and_its_queued_work, WAYS) {
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING);
    int32_t *host = foreign_line(_i);
    gsh_view view = taken(_i, line_at(host), new_owner(host));
    gsh_buffer slice;
    OK(gsh_buffer_slice(view.buffer, 0, LINE_BYTES, &slice));
    release_and_wait(view);
    ck_assert_int_eq(owner.calls, 0);
    stall(writer);
    fill(writer, line_in(slice), 7);
    release_and_wait(line_in(slice));
    OK(gsh_device_trim(device));
    ck_assert_int_eq(owner.calls, 1);
    ck_assert_int_eq(owner.seen, 7);
    ck_assert_int_eq(owner.reentered, GSH_OK);
}

static void fail_in_deleter(void *context) {
    struct owner *self = context;
    self->calls++;
    self->reentered = gsh_buffer_allocate(stream, -1, NULL, &(gsh_buffer){0});
}

TEST_EACH(a_call_that_fails_in_a_deleter_leaves_the_message_alone, WAYS * 2) {
    gsh_import_desc desc = *new_owner(NULL);
    desc.deleter = fail_in_deleter;
    gsh_view view = taken(_i / 2, line_at(foreign_line(_i / 2)), &desc);
    if (_i % 2)
        fill(stream, view, 7);
    REFUSED_SOMEHOW(gsh_buffer_allocate(stream, -12345, NULL, &(gsh_buffer){0}));
    release_and_wait(view);
    ck_assert(owner.calls == 1 && owner.reentered != GSH_OK);
    MESSAGE_HAS("-12345");
}

TEST_EACH(a_refused_view_is_still_the_callers, WAYS) {
    int32_t *host = foreign_line(_i);
    const gsh_view bad[] = {HOST(host, 99, 4), HOST(host, GSH_INT32, -1), DENSE(GSH_INT32, 4),
                            STRIDED(HOST(host, GSH_INT32, 4), 0, INT64_MAX),
                            new_line(GSH_MEMORY_POOLED)};
    const gsh_import_desc *desc = new_owner(NULL);
    gsh_view out;
    for (int i = 0; i < COUNT(bad); i++) {
        REFUSED_SOMEHOW(take(_i, stream, bad[i], desc, &out));
        ck_assert_uint_eq(out.buffer.id, 0);
    }
    out.struct_size = 0;
    REFUSED(GSH_INVALID_ARGUMENT,
            (_i ? gsh_view_register : gsh_view_import)(stream, AT(line_at(host)), desc, &out));
    OK(gsh_device_synchronize(device));
    ck_assert_int_eq(owner.calls, 0);
}

TEST_EACH(read_only_memory_is_an_input_but_never_an_output, WAYS) {
    gsh_view view = taken(_i, flagged(line_at(foreign_line(_i)), GSH_VIEW_READ_ONLY), NULL);
    gsh_view target = new_line(GSH_MEMORY_POOLED);
    gsh_buffer slice;
    OK(gsh_buffer_slice(view.buffer, 0, LINE_BYTES, &slice));
    ck_assert(view.flags & GSH_VIEW_READ_ONLY);
    ck_assert(info_of(slice).flags & GSH_BUFFER_READ_ONLY);
    REFUSED(GSH_READ_ONLY, copy(line_in(slice), target));
    REFUSED(GSH_READ_ONLY, gsh_view_fill(stream, AT(line_in(view.buffer)), &(int32_t){1}));
    fill(stream, target, 7);
    OK(copy(target, view));
    ck_assert_int_eq(value_of(stream, target), 0);
    OK(gsh_buffer_release(slice));
    release_and_wait(view);
}

TEST_EACH(imported_device_memory_is_ready_in_the_order_of_its_producer, 2) {
    gsh_stream producer = new_stream(GSH_STREAM_NON_BLOCKING),
               consumer = new_stream(GSH_STREAM_NON_BLOCKING);
    gsh_view theirs = new_line(_i), target = new_line(GSH_MEMORY_POOLED), ours;
    stall(producer);
    fill(producer, theirs, 7);
    OK(take(IMPORTED, producer, line_at(pointer_of(theirs.buffer)), NULL, &ours));
    ck_assert_int_eq(info_of(ours.buffer).flags, is_gpu(device) ? 0 : GSH_BUFFER_HOST_VISIBLE);
    OK(gsh_view_copy(consumer, &target, &ours));
    ck_assert_int_eq(value_of(consumer, target), 7);
    release_and_wait(ours);
}

TEST(a_gpu_knows_its_own_memory_and_imports_no_other) {
    gsh_device found;
    gsh_view out;
    int32_t *host = new_host(2 * LINE_BYTES);
    REFUSED_SOMEHOW(gsh_pointer_get_device(host, &found));
    if (!is_gpu(device))
        return;
    REFUSED(GSH_NOT_FOUND, gsh_pointer_get_device(host, &found));
    OK(gsh_pointer_get_device((char *)pointer_of(new_buffer(100)) + 99, &found));
    ck_assert_uint_eq(found.id, device.id);
    REFUSED(GSH_WRONG_DEVICE, take(IMPORTED, stream, line_at(host), new_owner(NULL), &out));
    gsh_view middle = taken(REGISTERED, line_at(host + 1), NULL);
    REFUSED(GSH_WRONG_DEVICE, take(IMPORTED, stream, line_at(host), NULL, &out));
    REFUSED(GSH_WRONG_DEVICE, take(IMPORTED, stream, line_at(host + LINE), NULL, &out));
    release_and_wait(middle);
    ck_assert_int_eq(owner.calls, 0);
}

TEST(without_a_deleter_registered_memory_is_finished_with_at_release) {
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING);
    int32_t *host = new_host(LINE_BYTES);
    for (int round = 1; round <= 3; round++) {
        gsh_view view = taken(REGISTERED, line_at(host), NULL);
        stall(writer);
        fill(writer, view, round);
        OK(gsh_buffer_release(view.buffer));
        ck_assert_int_eq(value_at(host), round);
    }
}

TEST(a_range_is_registered_again_while_its_first_deleter_is_pending) {
    gsh_stream writer = new_stream(GSH_STREAM_NON_BLOCKING);
    int32_t *host = new_host(LINE_BYTES);
    gsh_view first = taken(REGISTERED, line_at(host), new_owner(NULL));
    stall(writer);
    fill(writer, first, 7);
    OK(gsh_buffer_release(first.buffer));
    gsh_view second = taken(REGISTERED, line_at(host), NULL);
    OK(gsh_device_synchronize(device));
    ck_assert_int_eq(owner.calls, 1);
    OK(copy(second, new_line(GSH_MEMORY_POOLED)));
    release_and_wait(second);
    ck_assert_int_eq(value_at(host), 0);
}

/* Every kind of transfer, since a copy, unlike a kernel, cannot span two page-locked ranges. */
static void check_transfers(gsh_view view, int32_t *host) {
    gsh_view on_device = new_line(GSH_MEMORY_POOLED);
    int32_t values[LINE];
    fill(stream, view, 0);
    ck_assert_int_eq(value_of(stream, view), 0);
    fill(stream, view, 1);
    OK(copy(on_device, view));
    ck_assert_int_eq(value_of(stream, on_device), 1);
    fill(stream, on_device, 2);
    OK(copy(view, on_device));
    ck_assert_int_eq(value_of(stream, view), 2);
    fill(cpu_stream, line_at(values), 3);
    OK(copy(view, line_at(values)));
    gsh_view texels = view;
    texels.dtype = GSH_FLOAT32;
    gsh_array array = new_array(texels);
    fill(stream, view, 4);
    OK(gsh_array_read(stream, array, NULL, &texels));
    OK(gsh_stream_synchronize(stream));
    ck_assert_int_eq(value_at(host), 3);
    OK(copy(on_device, line_at(host)));
    fill(cpu_stream, line_at(host), 5);
    OK(copy(line_at(host), on_device));
    ck_assert_int_eq(value_at(host), 3);
}

/* Where another range lies, in elements from the start of a line. */
static const struct {
    int first, count;
} neighbours[] = {{0, LINE},        {-10, 20}, {LINE - 10, 20}, {100, 50},
                  {-10, LINE + 20}, {LINE, 4}, {-8, 4}};

TEST_EACH(ranges_may_be_equal_overlap_nest_touch_or_share_a_page, COUNT(neighbours) * 2) {
    char *block = new_host(3 * PAGE);
    int32_t *host = (int32_t *)(block + (-(uintptr_t)block & (PAGE - 1)) + 48);
    const int seams = seams_are_reported() ? ~3 : ~0;
    const int first = neighbours[_i / 2].first & seams, count = neighbours[_i / 2].count & seams;
    gsh_view other = HOST(host + first, GSH_INT32, count);
    gsh_view earlier = _i % 2 ? (gsh_view){0} : taken(REGISTERED, other, NULL);
    gsh_view view = taken(REGISTERED, line_at(host), NULL);
    other = _i % 2 ? taken(REGISTERED, other, NULL) : earlier;
    check_transfers(view, host);
    release_and_wait(other);
    check_transfers(view, host);
    release_and_wait(view);
    REFUSED_SOMEHOW(gsh_pointer_get_device(host + 120, &(gsh_device){0}));
}

TEST(memory_that_is_page_locked_already_is_registered_and_stays_locked) {
    gsh_view pinned = new_line(GSH_MEMORY_PINNED);
    int32_t *host = pointer_of(pinned.buffer);
    gsh_view view = taken(REGISTERED, line_at(host), NULL);
    check_transfers(view, host);
    release_and_wait(view);
    check_transfers(pinned, host);
}

TEST(a_range_registered_read_only_can_be_registered_for_writing_too) {
    int32_t *host = new_host(LINE_BYTES);
    gsh_view reader = taken(REGISTERED, flagged(line_at(host), GSH_VIEW_READ_ONLY), NULL);
    gsh_view writer = taken(REGISTERED, line_at(host), NULL), source = new_line(GSH_MEMORY_POOLED);
    fill(stream, source, 7);
    OK(copy(writer, source));
    release_and_wait(writer);
    ck_assert_int_eq(value_of(stream, reader), 7);
    release_and_wait(reader);
}

TEST(write_protected_pages_are_registered_read_only) {
    gsh_view target = new_line(GSH_MEMORY_POOLED);
    void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(page, MAP_FAILED);
    fill(cpu_stream, line_at(page), 7);
    ck_assert_int_eq(mprotect(page, PAGE, PROT_READ), 0);
    gsh_view view = taken(REGISTERED, flagged(line_at(page), GSH_VIEW_READ_ONLY), NULL);
    OK(copy(target, view));
    OK(gsh_buffer_release(view.buffer));
    ck_assert_int_eq(munmap(page, PAGE), 0);
    ck_assert_int_eq(value_of(stream, target), 7);
}
