#include "../suite.h"

#include <math.h>

static const int32_t digits[] = {3, 1, 4, 1, 5};

static gsh_view uploaded(gsh_view host) {
    gsh_view on_device = BUFFER(new_buffer(8 * host.shape[0]), host.dtype, host.shape[0]);
    OK(copy(on_device, host));
    return on_device;
}

TEST(running_sums_widen_and_may_leave_each_element_out) {
    const int8_t values[] = {100, 100, -128, 100};
    const int64_t inclusive[] = {100, 200, 72, 172}, exclusive[] = {0, 100, 200, 72};
    int64_t sums[4];
    const gsh_view in = HOST(values, GSH_INT8, 4), out = HOST(sums, GSH_INT64, 4);
    OK(gsh_view_scan(stream, &in, GSH_SCAN_INCLUSIVE, &out));
    SAME_BYTES(sums, inclusive, sizeof sums);
    OK(gsh_view_scan(stream, &in, GSH_SCAN_EXCLUSIVE, &out));
    SAME_BYTES(sums, exclusive, sizeof sums);
}

TEST(differences_of_each_order_are_one_shorter) {
    const int32_t expected[][5] = {{3, 1, 4, 1, 5}, {-2, 3, -3, 4}, {5, -6, 7},
                                   {-11, 13},       {24},           {0}};
    for (int order = 0; order < COUNT(expected); order++) {
        int32_t result[5] = {0};
        OK(gsh_view_diff(stream, AT(HOST(digits, GSH_INT32, 5)), order,
                         AT(HOST(result, GSH_INT32, 5 - order))));
        SAME_BYTES(result, expected[order], sizeof result);
    }
}

TEST(differences_are_taken_along_either_axis) {
    const int32_t grid[2][3] = {{3, 1, 4}, {1, 5, 9}}, down[] = {-2, 4, 5}, along[] = {5, 0};
    const gsh_view in = HOST(grid, GSH_INT32, 2, 3);
    int32_t result[3];
    const gsh_view row = HOST(result, GSH_INT32, 1, 3), column = HOST(result, GSH_INT32, 2, 1);
    OK(gsh_view_diff_axis(stream, &in, 1, 0, &row));
    SAME_BYTES(result, down, sizeof down);
    OK(gsh_view_diff_axis(stream, &in, 2, 1, &column));
    SAME_BYTES(result, along, sizeof along);
    REFUSED(GSH_SHAPE_MISMATCH, gsh_view_diff_axis(stream, &in, 1, 1, &column));
    REFUSED(GSH_OUT_OF_RANGE, gsh_view_diff_axis(stream, &in, 1, 2, &column));
}

static const int64_t lengths[] = {1, 7, 2048, 4096, 4097, 65536, 65537, 3 * 65536 + 5};

TEST_EACH(a_chain_of_calls_in_place_runs_in_its_streams_order, COUNT(lengths)) {
    const int64_t count = lengths[_i];
    const gsh_stream side = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view line =
        BUFFER(new_buffer_on(side, GSH_MEMORY_POOLED, 4 * count), GSH_INT32, count);
    int64_t sum = 0;
    const gsh_view out = HOST(&sum, GSH_INT64, 1);
    fill(side, line, -3);
    OK(gsh_view_scan(side, &line, GSH_SCAN_INCLUSIVE, &line));
    OK(gsh_view_reduce(side, &line, GSH_REDUCE_SUM, &out));
    ck_assert_int_eq(sum, -3 * count * (count + 1) / 2);
    OK(gsh_view_diff_adjacent(side, &line, &line));
    OK(gsh_view_reduce(side, &line, GSH_REDUCE_SUM, &out));
    ck_assert_int_eq(sum, -3 * count);
}

TEST(each_reduction_gives_the_type_that_it_announces) {
    const double real[] = {3, -4, 12}, expected[] = {11, -4, 12, 13};
    const int32_t of_uint16[] = {GSH_UINT64, GSH_UINT16, GSH_UINT16, GSH_FLOAT64};
    for (int32_t reduction = GSH_REDUCE_SUM; reduction <= GSH_REDUCE_NORM; reduction++) {
        int32_t dtype = 0;
        double result = 0;
        OK(gsh_reduction_get_dtype(reduction, GSH_UINT16, &dtype));
        ck_assert_int_eq(dtype, of_uint16[reduction]);
        OK(gsh_reduction_get_dtype(reduction, GSH_FLOAT64, &dtype));
        OK(gsh_view_reduce(stream, AT(HOST(real, GSH_FLOAT64, 3)), reduction,
                           AT(HOST(&result, dtype, 1))));
        ck_assert_double_eq(result, expected[reduction]);
    }
}

TEST(a_dot_product_pairs_elements_by_index_and_wraps) {
    const int32_t large[] = {INT32_MAX, 0, 0, 0, INT32_MAX};
    const gsh_view forwards = HOST(digits, GSH_INT32, 5);
    int32_t result = 0;
    const gsh_view out = HOST(&result, GSH_INT32, 1);
    OK(gsh_view_dot(stream, &forwards, AT(STRIDED(forwards, 16, -4)), &out));
    ck_assert_int_eq(result, 15 + 1 + 16 + 1 + 15);
    OK(gsh_view_dot(stream, &forwards, AT(HOST(large, GSH_INT32, 5)), &out));
    ck_assert_int_eq(result, -8);
}

TEST(a_dot_product_of_two_types_is_refused) {
    int32_t result = 0;
    REFUSED(GSH_TYPE_MISMATCH,
            gsh_view_dot(stream, AT(HOST(digits, GSH_INT32, 5)), AT(HOST(digits, GSH_FLOAT32, 5)),
                         AT(HOST(&result, GSH_INT32, 1))));
    MESSAGE_HAS("float32");
}

TEST(views_of_no_elements_need_no_memory) {
    const gsh_view none = DENSE(GSH_FLOAT32, 0);
    float result = NAN;
    const gsh_view out = HOST(&result, GSH_FLOAT32, 1);
    OK(gsh_view_scan(stream, &none, GSH_SCAN_EXCLUSIVE, &none));
    OK(gsh_view_diff(stream, &none, INT64_MAX, &none));
    OK(gsh_view_diff_adjacent(stream, &none, &none));
    REFUSED(GSH_SHAPE_MISMATCH, gsh_view_reduce(stream, &none, GSH_REDUCE_MIN, &out));
    MESSAGE_HAS("minimum of an empty array");
    OK(gsh_view_dot(stream, &none, &none, &out));
    ck_assert_float_eq(result, 0);
}

TEST(unknown_constants_and_null_arguments_are_refused) {
    const gsh_view line = uploaded(HOST(digits, GSH_INT32, 5));
    int32_t dtype = 0;
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_scan(stream, &line, 2, &line));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_reduce(stream, &line, GSH_REDUCE_NORM + 1, &line));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_diff(stream, &line, -1, &line));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_diff_adjacent(stream, &line, NULL));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_dot(stream, &line, NULL, &line));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_reduction_get_dtype(GSH_REDUCE_SUM, 0, &dtype));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_reduction_get_dtype(GSH_REDUCE_SUM, GSH_INT8, NULL));
    REFUSED(GSH_INVALID_HANDLE, gsh_view_scan((gsh_stream){0}, &line, GSH_SCAN_INCLUSIVE, &line));
}

TEST(a_buffer_of_another_device_is_refused) {
    const gsh_stream other = other_stream();
    if (!other.id)
        return;
    const gsh_view line = uploaded(HOST(digits, GSH_INT32, 5));
    int32_t result[5];
    const gsh_view many = HOST(result, GSH_INT32, 5), one = HOST(result, GSH_INT32, 1);
    REFUSED(GSH_WRONG_DEVICE, gsh_view_scan(other, &line, GSH_SCAN_INCLUSIVE, &many));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_diff(other, &line, 0, &many));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_diff(other, &many, 0, &line));
    REFUSED(GSH_WRONG_DEVICE,
            gsh_view_diff(other, &many, 5, AT(BUFFER(line.buffer, GSH_INT32, 0))));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_diff_adjacent(other, &many, &line));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_reduce(other, &line, GSH_REDUCE_MAX, &one));
    REFUSED(GSH_WRONG_DEVICE, gsh_view_dot(other, &many, &line, &one));
}

TEST(a_scan_with_no_room_for_scratch_changes_nothing_and_the_next_one_works) {
    const gsh_view line = uploaded(HOST(digits, GSH_INT32, 5));
    const int32_t sums[] = {3, 4, 8, 9, 14};
    int32_t result[5];
    OK(gsh_device_set_memory_limit(device, stats_of(device).live_bytes));
    REFUSED(GSH_OUT_OF_MEMORY, gsh_view_scan(stream, &line, GSH_SCAN_INCLUSIVE, &line));
    OK(gsh_device_set_memory_limit(device, INT64_MAX));
    OK(gsh_view_scan(stream, &line, GSH_SCAN_INCLUSIVE, &line));
    OK(copy(HOST(result, GSH_INT32, 5), line));
    SAME_BYTES(result, sums, sizeof sums);
}
