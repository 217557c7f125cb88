/* Faults in sorts, searches, scans, reductions and selections. */
#include "sweep.h"

/* Short data and long take different routes. */
enum { SHORT = 50, LONG = 5000, LENGTHS = 2 };

static int64_t keys[LONG], got[LONG], other[LONG];

static gsh_view row(const int64_t *numbers, int64_t count) {
    return HOST(numbers, GSH_INT64, count);
}

/* Gives the keys count - 1 down to 0. */
static gsh_view falling_keys(int length) {
    const int64_t count = length ? LONG : SHORT;
    for (int64_t i = 0; i < count; i++)
        keys[i] = count - 1 - i;
    return row(keys, count);
}

/* Also wipes them, for the next call. */
static void expect_steps(int64_t *numbers, int64_t count, int64_t first, int64_t step) {
    int64_t i = 0;
    while (i < count && numbers[i] == first + i * step)
        i++;
    ck_assert_int_eq(i, count);
    memset(numbers, 0x55, sizeof got);
}

SWEEP_EACH(keys_are_sorted_and_searched, LENGTHS) {
    const gsh_view host = falling_keys(_i), there = upload(host);
    const int64_t count = host.shape[0];
    const gsh_view out = row(got, count);
    DO(gsh_view_argsort(stream, &host, GSH_ORDER_ASCENDING, 0, &out));
    expect_steps(got, count, count - 1, -1);
    DO(gsh_view_sort_by_key(stream, &there, &host, GSH_ORDER_ASCENDING, &out,
                            AT(row(other, count))));
    expect_steps(got, count, 0, 1);
    expect_steps(other, count, 0, 1);
    DO(gsh_view_sort(stream, &there, GSH_ORDER_ASCENDING, &there));
    DO(gsh_view_searchsorted(stream, &there, &host, GSH_ORDER_ASCENDING, GSH_SIDE_RIGHT, 0, &out));
    expect_steps(got, count, count, -1);
    DO(gsh_view_searchsorted(stream, &there, AT(HOST(((double[]){0.5, 1}), GSH_FLOAT64, 2)),
                             GSH_ORDER_ASCENDING, GSH_SIDE_RIGHT, 0, AT(row(got, 2))));
    expect_steps(got, 2, 1, 1);
    const gsh_number queries[] = {{.real = -1}, {.real = 1e300}};
    DO(gsh_view_search_numbers(stream, &there, queries, 1, INDICES(2), GSH_ORDER_ASCENDING,
                               GSH_SIDE_LEFT, 0, AT(row(got, 2))));
    expect_steps(got, 2, 0, count);
    release(there);
}

SWEEP(numbers_are_converted_and_a_stream_is_chosen) {
    const int64_t label = INT64_MAX - 2;
    gsh_number number = {0};
    DO(gsh_view_get_numbers(AT(row(&label, 1)), 1, &number));
    int64_t stored = 0;
    DO(gsh_number_convert(&number, GSH_INT64, &stored));
    ck_assert_int_eq(stored, label);
    gsh_resample_desc resampling = {.struct_size = sizeof resampling};
    DO(gsh_resample_set_cval(&resampling, &number));
    DO(gsh_filter_set_cval(&(gsh_filter_desc){.struct_size = sizeof(gsh_filter_desc)}, &number));
    ck_assert_uint_eq(resampling.cval_magnitude, label);
    gsh_texture_desc sampling = {.struct_size = sizeof sampling};
    DO(gsh_texture_set_border(&sampling, GSH_FLOAT32, 2, &number, 1));
    ck_assert_double_eq(sampling.border[1], 0x1p63);

    const gsh_view there = upload(falling_keys(0));
    gsh_stream chosen = {0};
    DO(gsh_stream_choose((const uint64_t[]){there.buffer.id, stream.id}, 2, 0, NULL, &chosen));
    ck_assert_uint_eq(chosen.id, stream.id);
    release(there);
}

SWEEP_EACH(numbers_are_scanned_and_reduced, LENGTHS) {
    const gsh_view host = falling_keys(_i), sums = make_buffer(stream, GSH_MEMORY_POOLED, host);
    const int64_t count = host.shape[0];
    int64_t result = 0;
    const gsh_view one = in_host(&result, dense(GSH_INT64, 0, NULL));
    DO(gsh_view_scan(stream, &host, GSH_SCAN_INCLUSIVE, &sums));
    DO(gsh_view_diff_adjacent(stream, &sums, AT(row(got, count))));
    expect_steps(got, count, count - 1, -1);
    DO(gsh_view_diff(stream, &sums, 2, AT(row(got, count - 2))));
    expect_steps(got, count - 2, -1, 0);
    DO(gsh_view_reduce(stream, &sums, GSH_REDUCE_MAX, &one));
    ck_assert_int_eq(result, count * (count - 1) / 2);
    DO(gsh_view_dot(stream, &host, &host, &one));
    ck_assert_int_eq(result, (count - 1) * count * (2 * count - 1) / 6);
    release(sums);
}

SWEEP_EACH(lines_are_sorted_and_scanned, LENGTHS) {
    const int64_t half = falling_keys(_i).shape[0] / 2;
    const gsh_view table = HOST(keys, GSH_INT64, half, 2), out = HOST(got, GSH_INT64, half, 2);
    DO(gsh_view_sort_axis(stream, &table, GSH_ORDER_DESCENDING, 0, &out));
    expect_steps(got, 2 * half, 2 * half - 1, -1);
    DO(gsh_view_argsort_axis(stream, AT(HOST(keys, GSH_INT64, 2, half)), GSH_ORDER_ASCENDING, 0, 1,
                             AT(HOST(got, GSH_INT64, 2, half))));
    expect_steps(got, half, half - 1, -1);
    DO(gsh_view_scan_axis(stream, &table, GSH_SCAN_INCLUSIVE, 0, &out));
    ck_assert_int_eq(got[2 * half - 2], half * half);
}

static void expect_made(gsh_view made, int64_t first, int64_t step) {
    gsh_view on_host = made;
    on_host.buffer.id = 0;
    on_host.host = got;
    DO(gsh_view_copy(stream, &on_host, &made));
    expect_steps(got, SHORT - 1, first, step);
    release(made);
}

SWEEP(elements_are_selected_and_counted) {
    const gsh_view host = falling_keys(0), out = row(got, SHORT);
    DO(gsh_view_take(stream, &host, &host, 0, GSH_AXES_C, &out));
    expect_steps(got, SHORT, 0, 1);
    gsh_view made = {.struct_size = sizeof made};
    MAKE(made.buffer, gsh_view_compress(stream, &host, &host, 0, NULL, &made));
    expect_made(made, SHORT - 1, -1);
    MAKE(made.buffer, gsh_view_find_nonzero(stream, &host, 1, NULL, &made));
    expect_made(made, 1, 1);

    double edges[6];
    const gsh_view bounds = HOST(edges, GSH_FLOAT64, 6);
    DO(gsh_view_histogram(stream, &host, NULL, &bounds, AT(row(got, 5))));
    expect_steps(got, 5, SHORT / 5, 0);
    DO(gsh_view_histogram_between(stream, &host, &bounds, AT(row(got, 5))));
    expect_steps(got, 5, SHORT / 5, 0);
    DO(gsh_view_arange(stream, &(gsh_number){.real = 7}, &(gsh_number){.real = -3}, &out));
    expect_steps(got, SHORT, 7, -3);
    DO(gsh_view_linspace(stream, AT(row(INDICES(0, 2 * SHORT), 2)), 0, &out));
    expect_steps(got, SHORT, 0, 2);
}
