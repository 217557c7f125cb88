#include "../suite.h"

#include <math.h>

enum { UP = GSH_ORDER_ASCENDING, DOWN = GSH_ORDER_DESCENDING, MANY = 70001 };

static gsh_view uploaded(gsh_view host, int64_t nbytes) {
    gsh_view there = in_buffer(new_buffer(nbytes), dense(host.dtype, host.ndim, host.shape));
    OK(copy(there, host));
    return there;
}

/* Each of 0 to MANY - 1 once, since the step and MANY have no common factor. */
static int32_t *new_shuffle(void) {
    int32_t *numbers = new_host(sizeof(int32_t[MANY]));
    for (int64_t i = 0; i < MANY; i++)
        numbers[i] = (int32_t)(i * 40503 % MANY);
    return numbers;
}

TEST_EACH(a_sort_is_stable_and_puts_every_nan_last, 2) {
    const float keys[] = {-NAN, 0.0F, INFINITY, -0.0F, NAN, -2};
    const float expected[2][6] = {{-2, 0.0F, -0.0F, INFINITY, -NAN, NAN},
                                  {INFINITY, 0.0F, -0.0F, -2, -NAN, NAN}};
    float sorted[6] = {0};
    OK(gsh_view_sort(stream, AT(HOST(keys, GSH_FLOAT32, 6)), _i, AT(HOST(sorted, GSH_FLOAT32, 6))));
    SAME_BYTES(sorted, expected[_i], sizeof sorted);
}

TEST(keys_that_differ_in_one_byte_sort_in_place) {
    int32_t keys[] = {3, 1, 2};
    const gsh_view view = HOST(keys, GSH_INT32, 3);
    OK(gsh_view_sort(stream, &view, UP, &view));
    SAME_BYTES(keys, ((int32_t[]){1, 2, 3}), sizeof keys);
}

TEST_EACH(argsort_counts_from_the_base, 4) {
    const int32_t base = _i % 2, count = _i < 2 ? 100 : MANY;
    int32_t *keys = new_shuffle();
    int64_t *indices = new_host(sizeof(int64_t[MANY]));
    OK(gsh_view_argsort(stream, AT(HOST(keys, GSH_INT32, count)), DOWN, base,
                        AT(HOST(indices, GSH_INT64, count))));
    bool right = true;
    for (int32_t i = 0; right && i < count; i++)
        right = indices[i] >= base && indices[i] < base + count &&
                (i == 0 || keys[indices[i - 1] - base] > keys[indices[i] - base]);
    ck_assert(right);
}

TEST_EACH(searchsorted_counts_from_the_base, 2) {
    const int16_t keys[] = {-5, 2, 2, 9}, queries[2][2] = {{INT16_MIN, 2}, {3, INT16_MAX}};
    const int64_t left[] = {_i, 1 + _i, 3 + _i, 4 + _i}, right[] = {_i, 3 + _i, 3 + _i, 4 + _i};
    int64_t found[4] = {0};
    for (int32_t side = GSH_SIDE_LEFT; side <= GSH_SIDE_RIGHT; side++) {
        OK(gsh_view_searchsorted(stream, AT(HOST(keys, GSH_INT16, 4)),
                                 AT(HOST(queries, GSH_INT16, 2, 2)), UP, side, _i,
                                 AT(HOST(found, GSH_INT64, 2, 2))));
        SAME_BYTES(found, side == GSH_SIDE_LEFT ? left : right, sizeof found);
    }
}

TEST(a_sort_and_a_search_on_a_stream_precede_a_download_on_another) {
    int32_t *numbers = new_shuffle();
    int64_t *found = new_host(sizeof(int64_t[MANY]));
    gsh_view keys = uploaded(HOST(numbers, GSH_INT32, MANY), sizeof(int32_t[MANY]));
    gsh_view queries = uploaded(HOST(numbers, GSH_INT32, MANY), sizeof(int32_t[MANY]));
    gsh_view indices = BUFFER(new_buffer(sizeof(int64_t[MANY])), GSH_INT64, MANY);
    OK(gsh_device_synchronize(device));
    gsh_stream side = new_stream(GSH_STREAM_NON_BLOCKING);
    stall(side);
    OK(gsh_view_sort(side, &keys, UP, &keys));
    OK(gsh_view_searchsorted(side, &keys, &queries, UP, GSH_SIDE_LEFT, 0, &indices));
    OK(copy(HOST(found, GSH_INT64, MANY), indices));
    int64_t wrong = 0;
    for (int64_t i = 0; i < MANY; i++)
        wrong += found[i] != numbers[i];
    ck_assert_int_eq(wrong, 0);
}

TEST(the_fields_of_records_sort_together_in_place) {
    struct {
        int16_t key;
        uint8_t value, other;
    } records[] = {{7, 1, 10}, {-1, 2, 20}, {7, 3, 30}, {0, 4, 40}},
      expected[] = {{-1, 2, 10}, {0, 4, 20}, {7, 1, 30}, {7, 3, 40}};
    gsh_view keys = STRIDED(HOST(records, GSH_INT16, 4), 0, 4);
    gsh_view values = STRIDED(HOST(records, GSH_UINT8, 4), 2, 4);
    gsh_view inside_keys = STRIDED(HOST(records, GSH_UINT8, 4), 1, 4);
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_sort_by_key(stream, &keys, &values, UP, &keys, &inside_keys));
    MESSAGE_HAS("overlap");
    OK(gsh_view_sort_by_key(stream, &keys, &values, UP, &keys, &values));
    SAME_BYTES(records, expected, sizeof records);
}

TEST(a_sort_with_no_room_for_scratch_leaves_its_keys_whole) {
    int32_t *numbers = new_shuffle(), *after = new_host(sizeof(int32_t[MANY]));
    gsh_view keys = uploaded(HOST(numbers, GSH_INT32, MANY), sizeof(int32_t[MANY]));
    OK(gsh_device_set_memory_limit(device, stats_of(device).live_bytes + MANY));
    REFUSED(GSH_OUT_OF_MEMORY, gsh_view_sort(stream, &keys, UP, &keys));
    OK(gsh_device_set_memory_limit(device, INT64_MAX));
    OK(copy(HOST(after, GSH_INT32, MANY), keys));
    SAME_BYTES(after, numbers, sizeof(int32_t[MANY]));
}

TEST(views_of_nothing_need_no_memory) {
    gsh_view none = DENSE(GSH_INT64, 0);
    int64_t index = -1;
    OK(gsh_view_sort(stream, &none, UP, &none));
    OK(gsh_view_argsort(stream, &none, UP, 0, &none));
    OK(gsh_view_sort_by_key(stream, &none, &none, UP, &none, &none));
    OK(gsh_view_searchsorted(stream, &none, &none, UP, GSH_SIDE_LEFT, 0, &none));
    gsh_view one = HOST(&index, GSH_INT64, 1);
    OK(gsh_view_searchsorted(stream, &none, &one, UP, GSH_SIDE_RIGHT, 1, &one));
    ck_assert_int_eq(index, 1);
}

TEST(unknown_choices_and_null_views_are_refused) {
    int64_t numbers[] = {3, 1, 2};
    gsh_view a = HOST(numbers, GSH_INT64, 3);
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_sort(stream, &a, 2, &a));
    MESSAGE_HAS("GSH_ORDER_");
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_argsort(stream, &a, UP, 2, &a));
    MESSAGE_HAS("base is 2");
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_searchsorted(stream, &a, &a, UP, -1, 0, &a));
    MESSAGE_HAS("GSH_SIDE_");
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_searchsorted(stream, &a, &a, UP, 0, -1, &a));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_sort(stream, NULL, UP, &a));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_sort_by_key(stream, &a, &a, UP, &a, NULL));
    MESSAGE_HAS("out_values");
    SAME_BYTES(numbers, INDICES(3, 1, 2), sizeof numbers);
}

TEST(a_buffer_of_another_device_is_refused) {
    gsh_stream other = other_stream();
    if (!other.id)
        return;
    int64_t numbers[] = {3, 1, 2};
    gsh_view here = STRIDED(HOST(numbers, GSH_INT64, 3), 16, -8);
    gsh_view there = BUFFER(new_buffer_on(other, GSH_MEMORY_POOLED, 24), GSH_INT64, 3);
    REFUSED(GSH_WRONG_DEVICE, gsh_view_sort(stream, &here, UP, &there));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_argsort(stream, &there, UP, 0, &here));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_searchsorted(stream, &here, &there, UP, 0, 0, &here));
}
