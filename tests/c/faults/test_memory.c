/* Faults in buffers, copies, streams, mappings, exchange and tracking. */
#include "sweep.h"

#include <stdlib.h>

static gsh_view make_line(gsh_stream on, int32_t memory) {
    return make_buffer(on, memory, line_at(NULL));
}

TEST(the_census_sees_what_a_buffer_holds) {
    gsh_buffer buffer;
    const census before = take_full_census();
    inject_begin(0, false);
    const gsh_status status = gsh_buffer_allocate(stream, 1, NULL, &buffer);
    inject_end();
    OK(status);
    const census during = take_full_census();
    OK(gsh_buffer_release(buffer));
    ck_assert_int_eq(during.objects, before.objects + 1);
    ck_assert_int_gt(during.blocks, before.blocks);
    ck_assert_int_gt(during.block_bytes, before.block_bytes);
    ck_assert_int_eq(take_full_census().objects, before.objects);
}

SWEEP(the_table_of_handles_grows) {
    gsh_buffer slices[300];
    const gsh_view line = make_line(stream, GSH_MEMORY_POOLED);
    set_line(stream, line, 7);
    for (int i = 0; i < COUNT(slices); i++)
        MAKE(slices[i], gsh_buffer_slice(line.buffer, 0, LINE_BYTES, &slices[i]));
    release(line);
    expect_line(stream, line_in(slices[0]), 7);
    for (int i = 0; i < COUNT(slices); i++)
        DO(gsh_buffer_release(slices[i]));
}

SWEEP_EACH(buffers_pass_between_streams_and_are_released_with_work_queued, BUFFER_MEMORIES) {
    const gsh_stream first = make_stream(GSH_STREAM_NON_BLOCKING), second = make_stream(0);
    const gsh_view source = make_line(first, _i), target = make_line(second, _i);
    const gsh_view exposed = make_line(stream, _i), alone = make_line(first, _i);
    void *pointer;
    int32_t done;
    DO(gsh_buffer_get_pointer(exposed.buffer, &pointer));
    set_line(first, alone, 4);
    release(alone);
    set_line(first, source, 5);
    DO(gsh_stream_wait_buffer(second, source.buffer));
    DO(gsh_view_copy(second, &exposed, &source));
    DO(gsh_view_copy(second, &target, &exposed));
    DO(gsh_stream_release(first));
    DO(gsh_buffer_poll(source.buffer, 0, &done));
    DO(gsh_buffer_poll_with_stream(source.buffer, stream, 0, &done));
    release(source);
    release(exposed);
    DO(gsh_stream_release(second));
    expect_line(stream, target, 5);
    release(target);
}

SWEEP(events_order_streams_and_measure_time) {
    const gsh_stream first = make_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view line = make_line(stream, GSH_MEMORY_PLAIN);
    gsh_stream adopted;
    gsh_event start, end;
    void *native;
    double seconds = -1;
    int32_t done = 0;
    DO(gsh_stream_get_native(first, &native));
    MAKE(adopted, gsh_stream_adopt(device, native, &adopted));
    MAKE(start, gsh_event_record(first, &start));
    set_line(adopted, line, 1);
    MAKE(end, gsh_event_record(adopted, &end));
    DO(gsh_stream_wait_event(stream, end));
    set_line(stream, line, 2);
    DO(gsh_stream_wait_event(cpu_stream, end));
    DO(gsh_event_measure(start, end, &seconds));
    DO(gsh_event_synchronize(end));
    DO(gsh_event_poll(end, 0, &done));
    ck_assert(seconds >= 0 && done);
    DO(gsh_stream_synchronize(stream));
    DO(gsh_stream_poll(first, 0, &done));
    DO(gsh_device_poll(device, 0, &done));
    expect_line(stream, line, 2);
    release(line);
    DO(gsh_event_release(start));
    DO(gsh_event_release(end));
    DO(gsh_stream_release(adopted));
    DO(gsh_stream_release(first));
}

/* Staged by several threads; then rearranged on the device, through scratch. */
SWEEP_EACH(large_data_crosses_to_the_device_and_back, 2) {
    enum { COLUMNS = 1000 };
    const int64_t rows = _i ? 70 : 800, nbytes = rows * (COLUMNS + 1) * 4;
    static int32_t given[800 * (COLUMNS + 1)], got[COUNT(given)];
    for (int i = given[1] ? COUNT(given) : 0; i < COUNT(given); i++)
        given[i] = i % (COLUMNS + 1) == COLUMNS ? 0 : i;
    memset(got, 0, (size_t)nbytes);
    const gsh_view layout = _i ? STRIDED(DENSE(GSH_INT32, COLUMNS, rows), 0, 4, 4 * (COLUMNS + 1))
                               : STRIDED(DENSE(GSH_INT32, rows, COLUMNS), 0, 4 * (COLUMNS + 1), 4);
    const gsh_view there = upload(in_host(given, layout));
    DO(copy(in_host(got, layout), there));
    SAME_BYTES(got, given, (size_t)nbytes);
    release(there);
}

SWEEP(host_data_is_converted_on_its_way_to_a_buffer) {
    double values[LINE];
    for (int i = 0; i < LINE; i++)
        values[i] = -7.5;
    const gsh_view line = make_line(stream, GSH_MEMORY_POOLED);
    DO(gsh_view_convert(stream, &line, AT(HOST(values, GSH_FLOAT64, LINE)), NULL));
    expect_line(stream, line, -7);
    release(line);
}

SWEEP(a_copy_overlaps_itself_or_reaches_another_device) {
    int32_t values[LINE], got[LINE] = {0};
    for (int i = 0; i < LINE; i++)
        values[i] = i;
    const gsh_view here = upload(line_at(values));
    const gsh_stream other = other_stream().id ? other_stream() : cpu_stream;
    const gsh_view there = make_line(other, GSH_MEMORY_POOLED);
    /* A failure may leave a part written, so the overlap is of elements that are not read. */
    const gsh_view half = BUFFER(here.buffer, GSH_INT32, LINE / 2);
    DO(copy(STRIDED(half, 0, 8), STRIDED(half, 4, 8)));
    DO(gsh_view_copy(is_gpu(device) ? stream : other, &there, &here));
    DO(gsh_view_copy(other, AT(line_at(got)), &there));
    for (int i = 0; i < LINE; i++)
        values[i] = i | 1;
    SAME_BYTES(got, values, sizeof got);
    release(here);
    release(there);
}

SWEEP_EACH(a_mapping_is_read_and_written_back, 4) {
    const gsh_view line = make_line(stream, _i / 2 ? GSH_MEMORY_PINNED : GSH_MEMORY_POOLED);
    gsh_event ready = {0}, done = {0};
    gsh_mapping mapping;
    gsh_view host = {.struct_size = sizeof host};
    set_line(stream, line, 3);
    MAKE(mapping, gsh_mapping_create(stream, &line, GSH_ACCESS_READ_WRITE, _i % 2 ? &ready : NULL,
                                     &mapping));
    if (ready.id)
        DO(gsh_event_synchronize(ready));
    DO(gsh_mapping_get_view(mapping, &host));
    for (int i = 0; i < LINE; i++)
        ((int32_t *)host.host)[i] *= 2;
    DO(gsh_mapping_unmap(stream, mapping, _i % 2 ? &done : NULL));
    DO(gsh_mapping_release(mapping));
    expect_line(stream, line, 6);
    DO(gsh_event_release(ready));
    DO(gsh_event_release(done));
    release(line);
}

static void count_call(void *calls) {
    ++*(int *)calls;
}

SWEEP(foreign_memory_is_given_back_once) {
    static int32_t host[2 * LINE];
    int calls = 0;
    const gsh_import_desc desc = {sizeof desc, count_call, &calls};
    const gsh_view owner = make_line(stream, GSH_MEMORY_PLAIN);
    gsh_view imported = owner, middle = owner, whole = owner;
    void *pointer;
    DO(gsh_buffer_get_pointer(owner.buffer, &pointer));
    MAKE(imported.buffer, gsh_view_import(stream, AT(line_at(pointer)), &desc, &imported));
    MAKE(middle.buffer, gsh_view_register(stream, AT(line_at(host + LINE / 2)), &desc, &middle));
    MAKE(whole.buffer,
         gsh_view_register(stream, AT(HOST(host, GSH_INT32, 2 * LINE)), NULL, &whole));
    set_line(stream, whole, 1);
    set_line(stream, imported, 9);
    DO(copy(middle, imported));
    ck_assert_int_eq(calls, 0);
    release(imported);
    release(middle);
    release(whole);
    DO(gsh_device_synchronize(device));
    ck_assert_int_eq(calls, 2);
    ck_assert(host[0] == 1 && value_at(host + LINE / 2) == 9);
    release(owner);
}

static gsh_status get_stream(void *context, void **native) {
    *native = context;
    return GSH_OK;
}

SWEEP(shared_memory_is_read_after_its_library_and_its_aliases) {
    const gsh_stream theirs = make_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view line = make_line(stream, GSH_MEMORY_POOLED);
    gsh_view alias = line;
    gsh_stream per_thread;
    void *native, *pointer;
    DO(gsh_stream_get_native(theirs, &native));
    DO(gsh_buffer_get_pointer(line.buffer, &pointer));
    DO(gsh_buffer_add_sharer(line.buffer, get_stream, native));
    MAKE(alias.buffer, gsh_view_import(stream, AT(line_at(pointer)), NULL, &alias));
    DO(gsh_buffer_copy_sharers(alias.buffer, line.buffer));
    set_line(theirs, alias, 4);
    expect_line(stream, line, 4);
    MAKE(per_thread, gsh_stream_adopt(device, (void *)2, &per_thread));
    set_line(per_thread, line, 5);
    expect_line(stream, alias, 5);
    release(alias);
    release(line);
    DO(gsh_stream_release(per_thread));
    DO(gsh_stream_release(theirs));
}

SWEEP_EACH(a_tensor_is_exported_and_imported, 2) {
    const int32_t flags = _i ? GSH_DLPACK_UNVERSIONED : 0;
    const gsh_stream consumer = make_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view line = make_line(stream, GSH_MEMORY_POOLED);
    gsh_view imported = line;
    void *tensor;
    set_line(stream, line, 8);
    DO(gsh_dlpack_export(consumer, &line, flags, &tensor));
    release(line);
    MAKE(imported.buffer, gsh_dlpack_import(consumer, tensor, flags, &imported));
    expect_line(consumer, imported, 8);
    release(imported);
    DO(gsh_stream_release(consumer));
}

SWEEP(a_device_is_described_and_its_memory_listed) {
    const gsh_view line = make_line(stream, GSH_MEMORY_POOLED);
    gsh_snapshot snapshot;
    gsh_device found;
    int64_t count = 0, nbytes = 0;
    int32_t capable = -1;
    char text[8192];
    MAKE(found, gsh_device_find(is_gpu(device) ? "cuda:0" : "cpu", &found));
    DO(gsh_device_get_integer(device, "total_memory", &nbytes));
    DO(gsh_device_has_capability(device, 1, 0, &capable));
    ck_assert(nbytes > 0 && capable == is_gpu(device));
    DO(gsh_device_get_memory_stats(device, SIZED(gsh_memory_stats)));
    DO(gsh_device_report_memory(device, text, sizeof text, NULL));
    CONTAINS(text, "\"swept\"");
    MAKE(snapshot, gsh_snapshot_create(device, &count, &snapshot));
    release(line);
    DO(gsh_snapshot_get_label(snapshot, count - 1, text, sizeof text, NULL));
    ck_assert_str_eq(text, "swept");
    DO(gsh_snapshot_release(snapshot));
    DO(gsh_device_trim(device));
}

TEST(an_allocation_that_finds_no_memory_trims_the_pool_and_is_tried_again) {
    gsh_buffer buffer;
    OK(gsh_buffer_allocate(stream, 256 * MIB, NULL, &buffer));
    OK(gsh_buffer_release(buffer));
    OK(gsh_device_synchronize(device));
    if (is_gpu(device) && !is_simulated())
        ck_assert_int_ge(stats_of(device).pooled_bytes, 256 * MIB);
    const gsh_buffer_desc plain = {sizeof plain, .memory = GSH_MEMORY_PLAIN};
    for (int64_t point = 1;; point++) {
        inject_begin(point, false);
        const gsh_status status = gsh_buffer_allocate(stream, 1, &plain, &buffer);
        const char *failed = inject_end();
        OK(gsh_buffer_release(buffer));
        ck_assert_ptr_nonnull(failed);
        if (strcmp(failed, "allocate") == 0) {
            OK(status);
            break;
        }
    }
    ck_assert_int_lt(stats_of(device).pooled_bytes, 128 * MIB);
}

static int64_t count_calls_of_upload(gsh_buffer target, const void *host, int64_t nbytes) {
    const int64_t before = inject_count(BACKEND_CALL);
    inject_begin(0, false);
    const gsh_status status =
        copy(BUFFER(target, GSH_UINT8, nbytes), HOST(host, GSH_UINT8, nbytes));
    inject_end();
    OK(status);
    return inject_count(BACKEND_CALL) - before;
}

TEST(a_large_source_is_staged_only_for_a_gpu_and_only_if_it_is_not_pinned) {
    const int64_t large = 8 * MIB;
    const gsh_buffer target = new_buffer(large);
    const void *pinned = pointer_of(new_buffer_on(stream, GSH_MEMORY_PINNED, large));
    const int64_t direct = count_calls_of_upload(target, pinned, 1);
    ck_assert_int_eq(count_calls_of_upload(target, pinned, large), direct);
    ck_assert_int_eq(count_calls_of_upload(target, new_host(large), large) > direct,
                     is_gpu(device));
}
