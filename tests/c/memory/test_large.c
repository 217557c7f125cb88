/* Copies large enough to be split into chunks and shared among threads. No extent divides a chunk,
 * so chunks begin and end inside rows. */
#include "../model.h"

#include <stdio.h>

enum { Z = 67, Y = 251, X = 263, ROW = 8 * X, PLANE = ROW * Y, VOLUME = PLANE * Z }; /* 34 MiB */

static const struct {
    place to, from;
} routes[] = {{IN_POOLED, IN_HOST},
              {IN_HOST, IN_POOLED},
              {IN_POOLED, IN_POOLED},
              {ON_OTHER_DEVICE, IN_POOLED}};

TEST_EACH(a_large_volume_is_copied_in_each_kind_of_layout, COUNT(routes)) {
    seed_random(_i);
    storage to = new_storage(routes[_i].to, VOLUME + 8);
    storage from = new_storage(routes[_i].from, VOLUME + 8);
    gsh_view whole = DENSE(GSH_FLOAT64, Z, Y, X), inner = DENSE(GSH_FLOAT64, Z, Y - 2, X - 2);
    gsh_view cropped = STRIDED(inner, ROW + 8, PLANE, ROW, 8);
    gsh_view fortran = STRIDED(whole, 0, 8, 8 * Z, 8 * Z * Y);
    gsh_view awkward = STRIDED(whole, 3 + VOLUME - 8, -PLANE, -ROW, -8);
    check_copy(&to, whole, &from, whole);
    check_copy(&to, inner, &from, cropped);
    check_copy(&to, cropped, &from, inner);
    check_copy(&to, fortran, &from, flagged(awkward, GSH_VIEW_BYTE_SWAPPED));
    check_copy(&to, whole, &from, STRIDED(whole, 0, 0, 8, 8 * Y));
}

TEST_EACH(a_large_copy_may_overlap_itself, 2) {
    seed_random(_i);
    storage memory = new_storage(_i ? IN_POOLED : IN_HOST, VOLUME + 8);
    gsh_view line = DENSE(GSH_FLOAT64, VOLUME / 8);
    check_copy(&memory, STRIDED(line, 8, 8), &memory, line);
    check_copy(&memory, line, &memory, STRIDED(line, VOLUME - 8, -8));
}

TEST(sizes_on_both_sides_of_each_power_of_two_make_the_round_trip) {
    seed_random(0);
    const int64_t most = 16 * MIB + 1;
    storage sent = new_storage(IN_HOST, most + 64);
    gsh_buffer buffer = new_buffer(most);
    uint8_t *received = new_host(most + 1);
    for (int64_t power = 4096, skip = 0; power < most; power *= 2) {
        for (int64_t n = power - 1; n <= power + 1; n++, skip++) {
            OK(copy(BUFFER(buffer, GSH_UINT8, n), HOST(sent.host + skip, GSH_UINT8, n)));
            OK(copy(HOST(received, GSH_UINT8, n), BUFFER(buffer, GSH_UINT8, n)));
            ck_assert_msg(memcmp(received, sent.host + skip, (size_t)n) == 0 && received[n] == 0,
                          "a copy of %lld bytes is wrong", (long long)n);
        }
    }
}

TEST(a_large_fill_reaches_the_last_element) {
    seed_random(0);
    storage memory = new_storage(IN_POOLED, VOLUME + 8);
    gsh_view line = DENSE(GSH_FLOAT64, VOLUME / 8);
    const double value = 0.1;
    OK(gsh_view_fill(stream, AT(in_storage(&memory, line)), &value));
    model_copy(memory.expected, line, &value, STRIDED(line, 0, 0));
    check_storage(&memory, line, line);
}

static const struct {
    int32_t ndim;
    int64_t shape[3];
} images[] = {{3, {Z, Y, 2 * X}}, {3, {3, 1201, 1303}}, {2, {2503, 2011}}};

TEST_EACH(a_large_array_is_written_and_read_in_pieces, (2 * COUNT(images))) {
    seed_random(_i);
    gsh_view image = dense(GSH_FLOAT32, images[_i / 2].ndim, images[_i / 2].shape);
    int64_t nbytes = 4 * element_count(image);
    place where = _i % 2 ? IN_POOLED : IN_HOST;
    storage from = new_storage(where, nbytes), to = new_storage(where, nbytes);
    gsh_view backwards = flagged(image, GSH_VIEW_STRIDED);
    backwards.offset = nbytes - 4;
    for (int64_t axis = image.ndim - 1, stride = -4; axis >= 0; stride *= image.shape[axis--])
        backwards.strides[axis] = stride;

    gsh_array array = new_array(in_storage(&from, image));
    OK(gsh_array_read(stream, array, NULL, AT(in_storage(&to, backwards))));
    model_copy(to.expected, backwards, from.expected, image);
    check_storage(&to, backwards, image);

    OK(gsh_array_write(stream, array, NULL, AT(in_storage(&from, backwards))));
    OK(gsh_array_read(stream, array, NULL, AT(in_storage(&from, image))));
    memcpy(from.expected, to.expected, (size_t)nbytes);
    check_storage(&from, image, backwards);
}

/* Checks a matrix of 32-bit words that were numbered in C order, or else in Fortran order. */
static void check_numbering(uint32_t *words, gsh_view matrix, bool fortran) {
    int64_t rows = matrix.shape[0], columns = matrix.shape[1];
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            if (words[row * columns + column] !=
                (fortran ? column * rows + row : row * columns + column))
                ck_abort_msg("[%lld, %lld] is wrong", (long long)row, (long long)column);
    memset(words, 0, (size_t)(4 * rows * columns));
}

TEST(data_larger_than_the_128_mib_of_scratch_memory_is_rearranged_in_slabs) {
    enum { ROWS = 5801, COLUMNS = 5807, NBYTES = 4 * ROWS * COLUMNS };
    uint32_t *words = new_host(NBYTES);
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
        words[i] = i;
    gsh_view host = HOST(words, GSH_FLOAT32, ROWS, COLUMNS);
    gsh_view transposed = STRIDED(host, 0, 4, 4 * ROWS);
    gsh_view here = BUFFER(new_buffer(NBYTES), GSH_FLOAT32, ROWS, COLUMNS);
    gsh_array array = new_array(transposed);
    OK(copy(here, transposed));
    memset(words, 0, NBYTES);

    OK(gsh_array_read(stream, array, NULL, &host));
    check_numbering(words, host, true);
    OK(copy(transposed, here));
    check_numbering(words, host, false);
    if (!is_gpu(device))
        return;
    gsh_view there = in_buffer(new_buffer_on(other_stream(), GSH_MEMORY_POOLED, NBYTES), here);
    OK(copy(there, here));
    OK(gsh_view_copy(other_stream(), &host, &there));
    check_numbering(words, host, true);
}

TEST(offsets_and_strides_past_4_gib_do_not_wrap) {
    const int64_t far = 4096 * MIB;
    if (property(device, "total_memory") < far + far / 2) {
        puts("Skipped offsets past 4 GiB: the device has less than 6 GiB");
        return;
    }
    gsh_buffer buffer = new_buffer(far + 16);
    const int32_t sent[] = {1, 2, 3, 4}, expected[] = {3, 9, 1, 2};
    int32_t result[4] = {0};
    gsh_view ends = STRIDED(BUFFER(buffer, GSH_INT32, 2, 2), 0, far, 8);
    gsh_view last = STRIDED(BUFFER(buffer, GSH_INT32, 1), far + 8, 4);
    OK(copy(ends, HOST(sent, GSH_INT32, 2, 2)));
    OK(gsh_view_fill(stream, &last, &(int32_t){9}));
    OK(copy(HOST(result, GSH_INT32, 2, 2), STRIDED(ends, far, -far, 8)));
    SAME_BYTES(result, expected, sizeof expected);
}
