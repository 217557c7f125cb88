#include "../suite.h"

#include <stdio.h>

static gsh_buffer labelled(int64_t nbytes, int32_t memory, const char *label, const char *site) {
    gsh_buffer_desc desc = {sizeof desc, label, site, memory, 0, 0};
    gsh_buffer buffer;
    OK(gsh_buffer_allocate(stream, nbytes, &desc, &buffer));
    return buffer;
}

static void check_entry(gsh_snapshot snapshot, int64_t index, int64_t nbytes, int32_t memory,
                        const char *label, const char *site) {
    gsh_allocation_info info = {.struct_size = sizeof info};
    char text[2048];
    OK(gsh_snapshot_get_info(snapshot, index, &info));
    ck_assert_int_eq(info.nbytes, nbytes);
    ck_assert_int_eq(info.memory, memory);
    OK(gsh_snapshot_get_label(snapshot, index, text, sizeof text, NULL));
    ck_assert_str_eq(text, label);
    OK(gsh_snapshot_get_site(snapshot, index, text, sizeof text, NULL));
    ck_assert_str_eq(text, site);
}

TEST(live_bytes_are_as_requested_and_a_slice_or_texture_adds_none) {
    gsh_memory_stats before = stats_of(device);
    gsh_buffer slice;
    gsh_texture texture;
    new_buffer_on(stream, GSH_MEMORY_PLAIN, 1);
    new_buffer_on(stream, GSH_MEMORY_PINNED, 20);
    OK(gsh_buffer_slice(new_buffer(300), 0, 100, &slice));
    OK(gsh_texture_create(new_array(HOST(new_host(4000), GSH_INT16, 40, 50)), NULL, &texture));
    ck_assert_int_eq(stats_of(device).live_bytes, before.live_bytes + 4321);
    ck_assert_int_eq(stats_of(device).live_count, before.live_count + 4);
    OK(gsh_buffer_release(slice));
    OK(gsh_texture_release(texture));
}

TEST(each_device_counts_its_own_memory) {
    if (!other_stream().id)
        return;
    int64_t before = stats_of(device).live_bytes;
    new_buffer_on(other_stream(), GSH_MEMORY_POOLED, 1000);
    ck_assert_int_eq(stats_of(device).live_bytes, before);
}

TEST(the_peak_rises_with_live_bytes_and_never_falls) {
    gsh_memory_stats before = stats_of(device);
    int64_t headroom = before.peak_bytes - before.live_bytes;
    OK(gsh_buffer_release(labelled(headroom / 2, GSH_MEMORY_POOLED, NULL, NULL)));
    ck_assert_int_eq(stats_of(device).peak_bytes, before.peak_bytes);
    OK(gsh_buffer_release(labelled(headroom + 7, GSH_MEMORY_POOLED, NULL, NULL)));
    ck_assert_int_eq(stats_of(device).peak_bytes, before.peak_bytes + 7);
    ck_assert_int_eq(stats_of(device).live_bytes, before.live_bytes);
    ck_assert_int_ge(stats_of(device).pooled_bytes, 0);
}

TEST(a_snapshot_lists_oldest_first_and_outlives_what_it_lists) {
    int64_t first = stats_of(device).live_count, count = 0;
    char label[] = "density";
    gsh_array_desc desc = {.struct_size = sizeof desc, .label = "scan", .site = "load.c:7"};
    gsh_array array;
    gsh_snapshot snapshot;
    gsh_buffer gone = labelled(5, GSH_MEMORY_POOLED, "gone", NULL);
    gsh_buffer small = labelled(10, GSH_MEMORY_PINNED, label, "main.c:12");
    OK(gsh_array_allocate(stream, GSH_FLOAT32, 2, INDICES(30, 5), &desc, &array));
    OK(gsh_buffer_release(gone));
    gsh_buffer unnamed = labelled(40, GSH_MEMORY_PLAIN, NULL, NULL);
    label[0] = '#';

    OK(gsh_snapshot_create(device, &count, &snapshot));
    OK(gsh_buffer_release(small));
    OK(gsh_buffer_release(unnamed));
    OK(gsh_array_release(array));
    ck_assert_int_eq(stats_of(device).live_count, first);
    ck_assert_int_eq(count, first + 3);
    check_entry(snapshot, first, 10, GSH_MEMORY_PINNED, "density", "main.c:12");
    check_entry(snapshot, first + 1, 600, GSH_MEMORY_ARRAY, "scan", "load.c:7");
    check_entry(snapshot, first + 2, 40, GSH_MEMORY_PLAIN, "", "");
    OK(gsh_snapshot_release(snapshot));
}

TEST(an_index_outside_a_snapshot_is_out_of_range) {
    gsh_snapshot snapshot;
    int64_t count = -1;
    OK(gsh_snapshot_create(device, &count, &snapshot));
    const int64_t indices[] = {-1, count, INT64_MAX, INT64_MIN};
    for (int i = 0; i < COUNT(indices); i++) {
        gsh_allocation_info info = {.struct_size = sizeof info};
        REFUSED(GSH_OUT_OF_RANGE, gsh_snapshot_get_info(snapshot, indices[i], &info));
        REFUSED(GSH_OUT_OF_RANGE, gsh_snapshot_get_label(snapshot, indices[i], NULL, 0, NULL));
        REFUSED(GSH_OUT_OF_RANGE, gsh_snapshot_get_site(snapshot, indices[i], NULL, 0, NULL));
    }
    OK(gsh_snapshot_release(snapshot));
}

TEST(a_long_label_is_kept_whole_and_gsh_site_names_the_line) {
    char *label = memset(new_host(1001), 'x', 1000), site[1024];
    gsh_snapshot snapshot;
    int64_t count = 0;
    gsh_buffer buffer = labelled(1, GSH_MEMORY_POOLED, label, GSH_SITE);
    snprintf(site, sizeof site, "%s:%d", __FILE__, __LINE__ - 1);
    OK(gsh_snapshot_create(device, &count, &snapshot));
    OK(gsh_buffer_release(buffer));
    check_entry(snapshot, count - 1, 1, GSH_MEMORY_POOLED, label, site);
    OK(gsh_snapshot_release(snapshot));
}

TEST(the_report_lists_live_allocations_largest_first) {
    gsh_buffer buffers[] = {labelled(2000, GSH_MEMORY_POOLED, "middling", "a.c:1"),
                            labelled(10, GSH_MEMORY_PINNED, "100%s \xCF\x81", NULL),
                            labelled(300000, GSH_MEMORY_PLAIN, "greatest", "c.c:3")};
    char *report = new_host(MIB);
    OK(gsh_buffer_release(labelled(50, GSH_MEMORY_POOLED, "departed", NULL)));
    OK(gsh_device_report_memory(device, report, MIB, NULL));
    for (int i = 0; i < COUNT(buffers); i++)
        OK(gsh_buffer_release(buffers[i]));
    CONTAINS(report, "greatest");
    CONTAINS(report, "c.c:3");
    CONTAINS(strstr(report, "greatest"), "middling");
    CONTAINS(strstr(report, "middling"), "100%s \xCF\x81");
    ck_assert_ptr_null(strstr(report, "departed"));
}

TEST(trimming_gives_back_the_pools_unused_memory_and_keeps_the_rest) {
    gsh_view kept = new_line(GSH_MEMORY_POOLED);
    OK(gsh_buffer_release(labelled(256 * MIB, GSH_MEMORY_POOLED, NULL, NULL)));
    OK(gsh_device_synchronize(device));
    if (is_gpu(device) && !is_simulated())
        ck_assert_int_ge(stats_of(device).pooled_bytes, 256 * MIB);
    fill(stream, kept, 7);
    OK(gsh_device_trim(device));
    ck_assert_int_lt(stats_of(device).pooled_bytes, 128 * MIB);
    ck_assert_int_eq(value_of(stream, kept), 7);
}

static void allow(int64_t nbytes) {
    int64_t limit = stats_of(device).live_bytes + nbytes;
    OK(gsh_device_set_memory_limit(device, limit));
    ck_assert_int_eq(stats_of(device).limit_bytes, limit);
}

TEST_EACH(the_limit_can_be_reached_but_not_passed_until_it_is_lifted, 2) {
    gsh_buffer_desc desc = {.struct_size = sizeof desc, .memory = _i};
    allow(1000);
    REFUSED_MAKING(GSH_OUT_OF_MEMORY, gsh_buffer, gsh_buffer_allocate(stream, 1001, &desc, &out));
    MESSAGE_HAS("limit");
    new_buffer_on(stream, _i, 1000);
    new_buffer_on(stream, _i, 0);
    REFUSED_MAKING(GSH_OUT_OF_MEMORY, gsh_buffer, gsh_buffer_allocate(stream, 1, &desc, &out));
    OK(gsh_device_set_memory_limit(device, INT64_MAX));
    ck_assert_int_eq(stats_of(device).limit_bytes, INT64_MAX);
    new_buffer_on(stream, _i, 1);
}

TEST(the_limit_counts_arrays_but_not_pinned_memory_or_another_device) {
    allow(1000);
    new_buffer_on(stream, GSH_MEMORY_PINNED, 5000);
    if (other_stream().id)
        new_buffer_on(other_stream(), GSH_MEMORY_POOLED, 5000);
    REFUSED_MAKING(GSH_OUT_OF_MEMORY, gsh_array,
                   gsh_array_allocate(stream, GSH_UINT8, 1, INDICES(1001), NULL, &out));
    new_array(HOST(new_host(600), GSH_UINT8, 600));
    new_buffer(400);
    REFUSED_MAKING(GSH_OUT_OF_MEMORY, gsh_buffer, gsh_buffer_allocate(stream, 1, NULL, &out));
}

TEST_EACH(memory_released_with_work_queued_makes_room_under_the_limit, 2) {
    allow(LINE_BYTES);
    for (int round = 0; round < 5; round++) {
        gsh_view line = allocate_line(stream, _i);
        fill(stream, line, round);
        OK(gsh_buffer_release(line.buffer));
    }
}

TEST(a_limit_below_what_is_alive_takes_nothing_and_a_negative_one_is_refused) {
    gsh_view line = new_line(GSH_MEMORY_POOLED);
    OK(gsh_device_set_memory_limit(device, 0));
    REFUSED_SOMEHOW(gsh_device_set_memory_limit(device, -1));
    ck_assert_int_eq(stats_of(device).limit_bytes, 0);
    REFUSED_MAKING(GSH_OUT_OF_MEMORY, gsh_buffer, gsh_buffer_allocate(stream, 1, NULL, &out));
    fill(stream, line, 7);
    ck_assert_int_eq(value_of(stream, line), 7);
}
