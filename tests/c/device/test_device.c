#include "../suite.h"

#include <stdio.h>
#include <stdlib.h>

static int32_t count_devices(void) {
    int32_t count = 0;
    OK(gsh_device_get_count(&count));
    ck_assert_int_ge(count, 1);
    return count;
}

static uint64_t find(const char *name) {
    gsh_device found;
    OK(gsh_device_find(name, &found));
    return found.id;
}

TEST(the_gpus_are_listed_first_and_each_device_is_found_by_its_id) {
    int32_t count = count_devices();
    for (int32_t i = 0; i < count; i++) {
        gsh_device listed;
        char id[32], kind[32], name[256], expected[32];
        OK(gsh_device_get(i, &listed));
        OK(gsh_device_get_text(listed, "id", id, sizeof id, NULL));
        OK(gsh_device_get_text(listed, "kind", kind, sizeof kind, NULL));
        OK(gsh_device_get_text(listed, "name", name, sizeof name, NULL));
        snprintf(expected, sizeof expected, "cuda:%d", i);
        ck_assert_str_eq(id, i < count - 1 ? expected : "cpu");
        ck_assert_str_eq(kind, i < count - 1 ? "cuda" : "cpu");
        ck_assert_str_ne(name, "");
        if (gsh_device_check(listed) == GSH_OK)
            ck_assert_uint_eq(find(id), listed.id);
    }
}

TEST(an_index_outside_the_list_is_out_of_range) {
    const int32_t indices[] = {-1, count_devices(), INT32_MAX, INT32_MIN};
    for (int i = 0; i < COUNT(indices); i++) {
        gsh_device out = device;
        REFUSED(GSH_OUT_OF_RANGE, gsh_device_get(indices[i], &out));
        ck_assert_uint_eq(out.id, 0);
    }
}

TEST(a_name_may_have_any_case_and_blanks_around_it) {
    ck_assert_uint_eq(find("CPU"), cpu.id);
    ck_assert_uint_eq(find(" \tCpu \n"), cpu.id);
    if (gsh_cuda_check() == GSH_OK)
        ck_assert_uint_eq(find(" CUDA "), find("cuda"));
}

TEST(no_name_means_the_environments_device_or_else_the_best) {
    const char *asked = getenv("GPUSHIM_DEVICE");
    const char *best = gsh_cuda_check() == GSH_OK ? "cuda" : "cpu";
    uint64_t expected = find(asked && *asked ? asked : best);
    ck_assert_uint_eq(find(NULL), expected);
    ck_assert_uint_eq(find(""), expected);
}

static const char *const no_devices[] = {"tpu",     "cudax",    "cuda:",   "cuda:x", "cuda:-1",
                                         "cuda:0x", "cuda:0:0", "cpu cpu", "c",      "%s%n"};

TEST_EACH(a_name_that_is_no_device_is_refused_and_quoted, COUNT(no_devices)) {
    gsh_device out = device;
    REFUSED_SOMEHOW(gsh_device_find(no_devices[_i], &out));
    MESSAGE_HAS(no_devices[_i]);
    ck_assert_uint_eq(out.id, 0);
}

TEST(a_long_name_is_not_taken_for_its_beginning) {
    char name[400];
    snprintf(name, sizeof name, "cuda:%0300d", 77);
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_device, gsh_device_find(name, &out));
    snprintf(name, sizeof name, "cuda:0%300s", "x");
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_device, gsh_device_find(name, &out));
}

TEST(a_missing_gpu_is_an_error_and_never_another_device) {
    gsh_status cuda = gsh_cuda_check();
    char past[32];
    gsh_device out;
    snprintf(past, sizeof past, "cuda:%d", count_devices() - 1);
    REFUSED(cuda == GSH_OK ? GSH_NO_DEVICE : cuda, gsh_device_find(past, &out));
    REFUSED_SOMEHOW(gsh_device_find("cuda:4294967296", &out));
    REFUSED_SOMEHOW(gsh_device_find("cuda:18446744073709551616", &out));
    if (cuda != GSH_OK) {
        REFUSED(cuda, gsh_cuda_check());
        REFUSED(cuda, gsh_device_find("cuda", &out));
    }
}

TEST(the_cuda_versions_agree_with_the_cuda_check) {
    int32_t toolkit = -1, driver = -1;
    gsh_cuda_get_versions(&toolkit, NULL);
    gsh_cuda_get_versions(NULL, &driver);
    gsh_status cuda = gsh_cuda_check();
    ck_assert_int_eq(toolkit == 0, cuda == GSH_NOT_SUPPORTED);
    ck_assert(toolkit == 0 || toolkit >= 12080);
    ck_assert_int_ge(driver, cuda == GSH_OK ? toolkit / 1000 * 1000 : 0);
}

TEST(a_device_has_one_default_stream_which_is_not_counted) {
    int64_t handles = gsh_library_count_handles();
    gsh_stream again;
    gsh_device owner;
    OK(gsh_device_get_stream(device, &again));
    OK(gsh_stream_get_device(again, &owner));
    ck_assert_uint_eq(again.id, stream.id);
    ck_assert_uint_eq(owner.id, device.id);
    ck_assert_int_eq(gsh_library_count_handles(), handles);
}

TEST_EACH(synchronizing_finishes_the_work_that_was_queued, 2) {
    gsh_buffer pinned = new_buffer_on(stream, GSH_MEMORY_PINNED, MIB);
    uint8_t *bytes = NULL;
    OK(gsh_buffer_get_pointer(pinned, (void **)&bytes));
    bytes[MIB - 1] = 0;
    gsh_view on_device = BUFFER(new_buffer(MIB), GSH_UINT8, MIB);
    OK(gsh_view_fill(stream, &on_device, &(uint8_t){42}));
    OK(copy(BUFFER(pinned, GSH_UINT8, MIB), on_device));
    OK(_i ? gsh_device_synchronize(device) : gsh_stream_synchronize(stream));
    ck_assert_int_eq(bytes[MIB - 1], 42);
}

static const struct {
    const char *text;
    int32_t major, minor;
} capabilities[] = {{"8.6", 8, 6},   {"8", 8, 0},       {"86", 8, 6},   {"sm_86", 8, 6},
                    {"12.0", 12, 0}, {"sm_120", 12, 0}, {"100", 10, 0}, {"2.0", 2, 0}};

TEST_EACH(a_capability_is_read_in_each_spelling, COUNT(capabilities)) {
    int32_t major = -1, minor = -1;
    OK(gsh_capability_parse(capabilities[_i].text, &major, &minor));
    ck_assert_int_eq(major, capabilities[_i].major);
    ck_assert_int_eq(minor, capabilities[_i].minor);
}

static const char *const no_capabilities[] = {"",      ".",    "8.",  ".6",         "8.6.1",
                                              "-8.6",  "8.-6", "8,6", "sm_",        "8 6",
                                              "eight", "8.6x", "1e1", "4294967304", "8.4294967302"};

TEST_EACH(anything_else_is_no_capability, COUNT(no_capabilities)) {
    int32_t major = -1, minor = -1;
    REFUSED(GSH_INVALID_ARGUMENT, gsh_capability_parse(no_capabilities[_i], &major, &minor));
    MESSAGE_HAS(no_capabilities[_i]);
    ck_assert(major == -1 && minor == -1);
}

TEST(null_arguments_are_refused_by_the_readers_of_text) {
    int32_t number;
    REFUSED(GSH_INVALID_ARGUMENT, gsh_capability_parse(NULL, &number, &number));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_capability_parse("8.6", NULL, &number));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_capability_parse("8.6", &number, NULL));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_device_get_integer(device, NULL, &(int64_t){0}));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_device_get_text(device, NULL, NULL, 0, NULL));
}

static int32_t has_capability(gsh_device which, int64_t major, int64_t minor) {
    int32_t answer = -1;
    OK(gsh_device_has_capability(which, (int32_t)major, (int32_t)minor, &answer));
    return answer;
}

TEST(a_gpu_has_every_capability_up_to_its_own_and_the_cpu_has_none) {
    ck_assert_int_eq(has_capability(cpu, 0, 0), 0);
    if (!is_gpu(device))
        return;
    int64_t major = property(device, "compute_capability_major");
    int64_t minor = property(device, "compute_capability_minor");
    ck_assert_int_eq(has_capability(device, major, minor), 1);
    ck_assert_int_eq(has_capability(device, major - 1, minor + 11), 1);
    ck_assert_int_eq(has_capability(device, major, minor + 1), 0);
    ck_assert_int_eq(has_capability(device, major + 1, 0), 0);
}

static gsh_property_info describe(int32_t index) {
    gsh_property_info info = {.struct_size = sizeof info};
    OK(gsh_property_get_info(index, &info));
    return info;
}

TEST(each_property_has_a_key_of_its_own_a_name_and_a_known_unit) {
    int32_t count = gsh_property_get_count();
    ck_assert_int_gt(count, 0);
    for (int32_t i = 0; i < count; i++) {
        gsh_property_info info = describe(i);
        char unit[32];
        snprintf(unit, sizeof unit, "[%s]", info.unit);
        CONTAINS("[bytes] [bytes/s] [kHz] [bits] []", unit);
        ck_assert(info.key[0] && info.name[0]);
        for (int32_t j = 0; j < i; j++)
            if (strcmp(describe(j).key, info.key) == 0)
                ck_abort_msg("%s is listed twice", info.key);
    }
    gsh_property_info info = {.struct_size = sizeof info};
    REFUSED(GSH_OUT_OF_RANGE, gsh_property_get_info(-1, &info));
    REFUSED(GSH_OUT_OF_RANGE, gsh_property_get_info(count, &info));
}

TEST(each_property_is_read_as_its_own_type_only) {
    for (int32_t i = 0; i < gsh_property_get_count(); i++) {
        gsh_property_info info = describe(i);
        int64_t number = -1, length = 0;
        gsh_status as_number = gsh_device_get_integer(device, info.key, &number);
        gsh_status as_text = gsh_device_get_text(device, info.key, NULL, 0, &length);
        bool is_text = info.type == GSH_PROPERTY_TEXT;
        if ((is_text ? as_text : as_number) == GSH_NOT_SUPPORTED)
            continue;
        OK(is_text ? as_text : as_number);
        ck_assert_int_eq(is_text ? as_number : as_text, GSH_TYPE_MISMATCH);
        ck_assert_msg(is_text ? length > 0 : number >= 0, "%s has no value", info.key);
        ck_assert(info.type != GSH_PROPERTY_BOOLEAN || number <= 1);
    }
}

TEST(an_unknown_key_differs_from_one_that_the_device_lacks) {
    REFUSED(GSH_NOT_FOUND, gsh_device_get_integer(device, "colour", &(int64_t){0}));
    MESSAGE_HAS("colour");
    REFUSED(GSH_NOT_FOUND, gsh_device_get_text(device, "", NULL, 0, NULL));
    REFUSED(GSH_NOT_SUPPORTED, gsh_device_get_integer(cpu, "pci_bus", &(int64_t){0}));
    MESSAGE_HAS("pci_bus");
    REFUSED(GSH_NOT_SUPPORTED, gsh_device_get_text(cpu, "uuid", NULL, 0, NULL));
}

TEST(the_properties_that_every_cuda_gpu_shares_hold) {
    ck_assert_int_eq(property(device, "warp_size"), 32);
    ck_assert_int_eq(property(device, "max_threads_per_block"), 1024);
    ck_assert_int_eq(property(device, "max_grid_x"), INT32_MAX);
    ck_assert_int_gt(property(device, "free_memory"), 0);
    ck_assert_int_le(property(device, "free_memory"), property(device, "total_memory"));
}
