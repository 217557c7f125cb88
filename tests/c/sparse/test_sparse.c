#include "../matrices.h"

#include <math.h>

/* [2 0 5; 0 0 0; 0 3 0], with its first row unsorted and its 5 in two parts. */
typedef struct arrays {
    int32_t offsets[4], indices[4];
    double values[4];
} arrays;

static const arrays messy = {{0, 3, 3, 4}, {2, 0, 2, 1}, {1, 2, 4, 3}};

static gsh_status create(const arrays *given, const gsh_csr_desc *desc, gsh_csr *out) {
    return gsh_csr_create(stream, 3, 3, AT(HOST(given->offsets, GSH_INT32, 4)),
                          AT(HOST(given->indices, GSH_INT32, 4)), DOUBLES(given->values, 4), desc,
                          out);
}

TEST(a_matrix_is_stored_in_canonical_form_in_views_that_outlive_it) {
    const arrays expected = {{0, 2, 2, 3}, {0, 2, 1}, {2, 5, 3}};
    arrays got = {0};
    void *const targets[] = {got.offsets, got.indices, got.values};
    gsh_view views[3];
    gsh_csr matrix;
    gsh_csr_info *info = SIZED(gsh_csr_info);
    OK(create(&messy, NULL, &matrix));
    OK(gsh_csr_get_info(matrix, info));
    SAME_BYTES(INDICES(info->rows, info->columns, info->entries, info->given_entries),
               INDICES(3, 3, 3, 4), sizeof(int64_t[4]));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_csr_get_view(matrix, 3, SIZED(gsh_view)));
    for (int32_t which = GSH_CSR_OFFSETS; which <= GSH_CSR_VALUES; which++) {
        views[which] = *SIZED(gsh_view);
        OK(gsh_csr_get_view(matrix, which, &views[which]));
        *kept_buffer() = views[which].buffer;
    }
    OK(gsh_csr_release(matrix));
    REFUSED(GSH_INVALID_HANDLE, gsh_csr_get_info(matrix, info));
    for (int i = 0; i < COUNT(views); i++)
        OK(copy(HOST(targets[i], views[i].dtype, views[i].shape[0]), views[i]));
    SAME_BYTES(&got, &expected, sizeof got);
    REFUSED(GSH_READ_ONLY, copy(views[2], HOST(got.values, GSH_FLOAT64, 3)));
}

TEST(a_product_scales_adds_and_may_be_in_place) {
    gsh_csr *matrix = kept_csr();
    double x[] = {1, 10, 100}, y[] = {NAN, NAN, NAN};
    OK(create(&messy, NULL, matrix));
    OK(gsh_csr_multiply(stream, *matrix, 2, DOUBLES(x, 3), 0, DOUBLES(y, 3)));
    SAME_BYTES(y, ((double[]){1004, 0, 60}), sizeof y);
    OK(gsh_csr_multiply(stream, *matrix, 1, DOUBLES(x, 3), -1, DOUBLES(x, 3)));
    SAME_BYTES(x, ((double[]){501, -10, -70}), sizeof x);
}

TEST(a_matrix_like_another_has_its_own_values_and_outlives_it) {
    gsh_csr pattern, *like = kept_csr();
    double values[] = {10, 20, 40, 30}, x[] = {1, 1, 1};
    OK(create(&messy, NULL, &pattern));
    REFUSED_MAKING(GSH_SHAPE_MISMATCH, gsh_csr,
                   gsh_csr_create_like(stream, pattern, DOUBLES(values, 2), &out));
    OK(gsh_csr_create_like(stream, pattern, DOUBLES(values, 4), like));
    OK(gsh_csr_release(pattern));
    OK(gsh_csr_multiply(stream, *like, 1, DOUBLES(x, 3), 0, DOUBLES(x, 3)));
    SAME_BYTES(x, ((double[]){70, 0, 30}), sizeof x);
}

static void expect_product(gsh_csr pattern, const gsh_view *values, int32_t order,
                           const double *expected) {
    gsh_csr like;
    double x[] = {1, 10, 100};
    OK(gsh_csr_create_like_ordered(stream, pattern, values, order, &like));
    OK(gsh_csr_multiply(stream, like, 1, DOUBLES(x, 3), 0, DOUBLES(x, 3)));
    OK(gsh_csr_release(like));
    SAME_BYTES(x, expected, sizeof x);
}

TEST(with_duplicates_the_length_of_new_values_tells_their_order) {
    gsh_csr *pattern = kept_csr();
    const double stored[] = {2, 5, 3}, product[] = {502, 0, 30};
    OK(create(&messy, NULL, pattern));
    expect_product(*pattern, DOUBLES(stored, 3), 0, product);
    expect_product(*pattern, DOUBLES(messy.values, 4), 0, product);
    REFUSED_MAKING(GSH_SHAPE_MISMATCH, gsh_csr,
                   gsh_csr_create_like_ordered(stream, *pattern, DOUBLES(stored, 3),
                                               GSH_ENTRY_ORDER_GIVEN, &out));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_csr,
                   gsh_csr_create_like_ordered(stream, *pattern, DOUBLES(stored, 3), 3, &out));
}

TEST_EACH(new_values_need_their_order_once_the_stored_one_has_been_viewed, 2) {
    const arrays unsorted = {{0, 2, 3, 4}, {2, 0, 1, 2}, {1, 2, 4, 3}};
    const double stored[] = {2, 1, 4, 3}, product[] = {102, 40, 300};
    const gsh_view *given = DOUBLES(unsorted.values, 4);
    gsh_csr *pattern = kept_csr(), sibling;
    gsh_solver solver;
    gsh_view *view = SIZED(gsh_view);
    OK(create(&unsorted, NULL, pattern));
    OK(gsh_solver_create(stream, *pattern, NULL, &solver));
    expect_product(*pattern, given, 0, product);
    OK(gsh_solver_set_values(stream, solver, given));

    OK(gsh_csr_create_like(stream, *pattern, given, &sibling));
    OK(gsh_csr_get_view(sibling, _i ? GSH_CSR_VALUES : GSH_CSR_INDICES, view));
    *kept_buffer() = view->buffer;
    OK(gsh_csr_release(sibling));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_csr,
                   gsh_csr_create_like(stream, *pattern, given, &out));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_solver_set_values(stream, solver, given));

    expect_product(*pattern, given, GSH_ENTRY_ORDER_GIVEN, product);
    expect_product(*pattern, DOUBLES(stored, 4), GSH_ENTRY_ORDER_STORED, product);
    OK(gsh_solver_set_values_ordered(stream, solver, given, GSH_ENTRY_ORDER_GIVEN));
    OK(gsh_solver_release(solver));
}

TEST(a_broken_matrix_is_refused_with_its_row) {
    arrays falling = messy, outside = messy, cut = messy, infinite = messy;
    falling.offsets[2] = 2;
    outside.indices[3] = 3;
    cut.offsets[3] = 3;
    infinite.values[3] = INFINITY;
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_csr, create(&falling, NULL, &out));
    MESSAGE_HAS("row 1 ");
    REFUSED_MAKING(GSH_OUT_OF_RANGE, gsh_csr, create(&outside, NULL, &out));
    MESSAGE_HAS("row 2 ");
    REFUSED_MAKING(GSH_SHAPE_MISMATCH, gsh_csr, create(&cut, NULL, &out));
    MESSAGE_HAS("row 2 ");
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_csr, create(&infinite, NULL, &out));
    MESSAGE_HAS("row 2 ");
}

TEST(a_bad_descriptor_a_null_view_and_a_negative_shape_are_refused) {
    const gsh_csr_desc reserved = {.struct_size = sizeof reserved, .reserved = 1};
    const gsh_view none = DENSE(GSH_INT32, 0), no_values = DENSE(GSH_FLOAT32, 0);
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_csr, create(&messy, &reserved, &out));
    REFUSED(GSH_INVALID_ARGUMENT, create(&messy, NULL, NULL));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_csr,
                   gsh_csr_create(stream, 0, 0, NULL, &none, &no_values, NULL, &out));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_csr,
                   gsh_csr_create(stream, -1, 0, &none, &none, &no_values, NULL, &out));
}

TEST(a_queued_product_keeps_its_matrix_and_precedes_a_download_on_another_stream) {
    enum { ROWS = 5001 };
    const gsh_view x = BUFFER(new_buffer(sizeof(double[ROWS])), GSH_FLOAT64, ROWS);
    const gsh_view y = BUFFER(new_buffer(sizeof(double[ROWS])), GSH_FLOAT64, ROWS);
    double *host = new_host(sizeof(double[3 * ROWS]));
    for (int i = 0; i < 3 * ROWS; i++)
        host[i] = 1;
    gsh_csr ones;
    const gsh_csr pattern = new_tridiagonal(stream, ROWS, 2);
    OK(gsh_csr_create_like(stream, pattern, DOUBLES(host, 3 * ROWS - 2), &ones));
    OK(copy(x, HOST(host, GSH_FLOAT64, ROWS)));
    OK(gsh_device_synchronize(device));
    const gsh_stream side = new_stream(GSH_STREAM_NON_BLOCKING);
    stall(side);
    OK(gsh_csr_multiply(side, ones, 1, &x, 0, &y));
    OK(gsh_csr_release(ones));
    new_tridiagonal(stream, ROWS, 7); /* which would take the memory, if that were free */
    OK(copy(HOST(host, GSH_FLOAT64, ROWS), y));
    int wrong = 0;
    for (int i = 0; i < ROWS; i++)
        wrong += host[i] != (i == 0 || i == ROWS - 1 ? 2 : 3);
    ck_assert_int_eq(wrong, 0);
}

TEST(a_matrix_or_a_vector_of_another_device_is_refused) {
    const gsh_stream other = other_stream();
    if (!other.id)
        return;
    double x[3] = {0};
    const gsh_csr matrix = new_tridiagonal(stream, 3, 2);
    const gsh_view there = BUFFER(new_buffer_on(other, GSH_MEMORY_POOLED, 24), GSH_FLOAT64, 3);
    REFUSED(GSH_WRONG_DEVICE, gsh_csr_multiply(other, matrix, 1, DOUBLES(x, 3), 0, DOUBLES(x, 3)));
    REFUSED(GSH_WRONG_DEVICE, gsh_csr_multiply(stream, matrix, 1, &there, 0, DOUBLES(x, 3)));
    REFUSED_MAKING(GSH_WRONG_DEVICE, gsh_solver, gsh_solver_create(other, matrix, NULL, &out));
}
