#include "../suite.h"

#define STATUS_ROW(constant, value, meaning) {#constant, meaning, value},
static const struct {
    const char *name, *meaning;
    gsh_status status;
} statuses[] = {GSH_STATUS_TABLE(STATUS_ROW)};

TEST_EACH(a_status_has_the_name_and_meaning_of_its_row, COUNT(statuses)) {
    char text[128];
    OK(gsh_status_get_name(statuses[_i].status, text, sizeof text, NULL));
    ck_assert_str_eq(text, statuses[_i].name);
    OK(gsh_status_get_meaning(statuses[_i].status, text, sizeof text, NULL));
    ck_assert_str_eq(text, statuses[_i].meaning);
}

TEST(a_number_that_is_no_status_is_not_found) {
    const gsh_status numbers[] = {-1, COUNT(statuses), INT32_MAX, INT32_MIN};
    for (int i = 0; i < COUNT(numbers); i++) {
        REFUSED(GSH_NOT_FOUND, gsh_status_get_name(numbers[i], NULL, 0, NULL));
        REFUSED(GSH_NOT_FOUND, gsh_status_get_meaning(numbers[i], NULL, 0, NULL));
    }
}

TEST(the_library_has_the_version_of_its_headers) {
    int32_t major = -1, minor = -1, patch = -1;
    gsh_library_get_version(&major, NULL, NULL);
    gsh_library_get_version(NULL, &minor, &patch);
    ck_assert_int_eq(major, GSH_VERSION_MAJOR);
    ck_assert_int_eq(minor, GSH_VERSION_MINOR);
    ck_assert_int_eq(patch, GSH_VERSION_PATCH);
}

TEST(successes_and_releases_leave_the_message_alone) {
    char before[512];
    gsh_buffer buffer;
    REFUSED_SOMEHOW(gsh_buffer_allocate(stream, -12345, NULL, &buffer));
    MESSAGE_HAS("-12345");
    gsh_error_get_message(before, sizeof before);

    /* Without a driver these two meet a failure on their way to success. */
    OK(gsh_device_get_count(&(int32_t){0}));
    OK(gsh_device_find(NULL, &(gsh_device){0}));
    OK(gsh_buffer_allocate(stream, 4, NULL, &buffer));
    OK(gsh_view_fill(stream, AT(BUFFER(buffer, GSH_INT32, 1)), &(int32_t){1}));
    OK(gsh_buffer_release(buffer));
    ck_assert_str_eq(message(), before);

    ck_assert_int_eq(gsh_buffer_release(buffer), GSH_INVALID_HANDLE);
    ck_assert_int_eq(gsh_array_release((gsh_array){buffer.id}), GSH_INVALID_HANDLE);
    ck_assert_int_eq(gsh_texture_release((gsh_texture){buffer.id}), GSH_INVALID_HANDLE);
    ck_assert_int_eq(gsh_snapshot_release((gsh_snapshot){buffer.id}), GSH_INVALID_HANDLE);
    ck_assert_str_eq(message(), before);
}

TEST(a_message_is_cut_to_fit_and_its_whole_length_returned) {
    REFUSED_SOMEHOW(gsh_device_get(-1, &(gsh_device){0}));
    int64_t length = (int64_t)strlen(message());
    char text[] = "########";
    ck_assert_int_eq(gsh_error_get_message(NULL, 0), length);
    ck_assert_int_eq(gsh_error_get_message(text, -1), length);
    ck_assert_int_eq(gsh_error_get_message(NULL, 8), length);
    ck_assert_str_eq(text, "########");
    ck_assert_int_eq(gsh_error_get_message(text, 5), length);
    SAME_BYTES(text, message(), 4);
    SAME_BYTES(text + 4, "\0###", 4);
}

TEST(a_users_text_stays_text_in_a_message_however_long) {
    int64_t value;
    REFUSED(GSH_NOT_FOUND, gsh_device_get_integer(device, "%s%n%d", &value));
    MESSAGE_HAS("%s%n%d");
    char *key = memset(new_host(100001), 'k', 100000);
    REFUSED(GSH_NOT_FOUND, gsh_device_get_integer(device, key, &value));
    MESSAGE_HAS("kkkk");
}

/* Calls each function that gives text. */
enum { TEXT_CALLS = 8 };

static gsh_status get_text(int call, gsh_snapshot snapshot, char *text, int64_t capacity,
                           int64_t *length) {
    switch (call) {
    case 0:
        return gsh_status_get_name(GSH_OK, text, capacity, length);
    case 1:
        return gsh_status_get_meaning(GSH_OK, text, capacity, length);
    case 2:
        return gsh_dtype_get_name(GSH_FLOAT32, text, capacity, length);
    case 3:
        return gsh_memory_get_name(GSH_MEMORY_PINNED, text, capacity, length);
    case 4:
        return gsh_device_get_text(device, "id", text, capacity, length);
    case 5:
        return gsh_device_report_memory(device, text, capacity, length);
    case 6:
        return gsh_snapshot_get_label(snapshot, 0, text, capacity, length);
    default:
        return gsh_snapshot_get_site(snapshot, 0, text, capacity, length);
    }
}

TEST_EACH(text_is_cut_to_every_capacity_and_always_terminated, TEXT_CALLS) {
    gsh_buffer_desc desc = {.struct_size = sizeof desc, .label = "rho", .site = "solver.c:88"};
    gsh_buffer buffer;
    gsh_snapshot snapshot;
    OK(gsh_buffer_allocate(stream, 1, &desc, &buffer));
    OK(gsh_snapshot_create(device, &(int64_t){0}, &snapshot));

    int64_t whole_length = 0, length = 0;
    OK(get_text(_i, snapshot, NULL, 0, &whole_length));
    ck_assert_int_gt(whole_length, 0);
    char *whole = new_host(whole_length + 1), *text = new_host(whole_length + 3);
    OK(get_text(_i, snapshot, whole, whole_length + 1, NULL));
    ck_assert_int_eq(strlen(whole), whole_length);
    for (int64_t capacity = 0; capacity <= whole_length + 2; capacity++) {
        memset(text, '#', (size_t)whole_length + 3);
        OK(get_text(_i, snapshot, text, capacity, &length));
        ck_assert(length == whole_length && text[capacity] == '#');
        size_t kept = (size_t)(capacity <= whole_length ? capacity - 1 : whole_length);
        ck_assert(capacity == 0 || (memcmp(text, whole, kept) == 0 && text[kept] == '\0'));
    }
    REFUSED(GSH_INVALID_ARGUMENT, get_text(_i, snapshot, NULL, 1, &length));
    REFUSED_SOMEHOW(get_text(_i, snapshot, text, -1, &length));
    OK(gsh_snapshot_release(snapshot));
    OK(gsh_buffer_release(buffer));
}
