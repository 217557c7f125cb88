/* Grids, blocks and shared memory, on both sides of each limit. */
#include "../kernels.h"

typedef struct census {
    uint32_t threads, grid[3], block[3];
} census;

static census run_census(gsh_kernel kernel, const gsh_launch_desc *shape) {
    const gsh_view out = BUFFER(new_buffer(sizeof(census)), GSH_UINT32, 7);
    census seen = {0};
    fill(stream, out, 0);
    OK(LAUNCH(kernel, shape, MEMORY(out)));
    OK(copy(HOST(&seen, GSH_UINT32, 7), out));
    return seen;
}

/* Checks a shape without running it. */
static gsh_status bind(gsh_kernel kernel, const gsh_launch_desc *shape) {
    return gsh_launch_create(kernel, shape, ARGUMENTS(NO_POINTER), kept_launch());
}

TEST(a_kernel_sees_the_shape_that_was_given) {
    const gsh_kernel kernel = new_kernel("census");
    census seen = run_census(kernel, SHAPE(.grid = {2, 3, 4}, .block = {5, 6, 7}));
    SAME_BYTES(&seen, (&(census){5040, {2, 3, 4}, {5, 6, 7}}), sizeof seen);
    seen = run_census(kernel, SHAPE(.grid = {2}, .block = {5}));
    SAME_BYTES(&seen, (&(census){10, {2, 1, 1}, {5, 1, 1}}), sizeof seen);
    seen = run_census(kernel, SHAPE(.threads = {17, 8}, .thread_ndim = 2, .block = {8, 4}));
    SAME_BYTES(&seen, (&(census){192, {3, 2, 1}, {8, 4, 1}}), sizeof seen);
}

TEST(threads_are_covered_by_the_fewest_whole_blocks) {
    static const int64_t cases[][3] = {{1, 1, 1},   {257, 1, 1}, {1, 999, 1},
                                       {1, 1, 999}, {33, 17, 1}, {70, 5, 9}};
    const gsh_kernel kernel = new_kernel("census");
    for (int i = 0; i < COUNT(cases); i++) {
        const int64_t *n = cases[i];
        const census seen =
            run_census(kernel, SHAPE(.threads = {n[0], n[1], n[2]}, .thread_ndim = 3));
        for (int axis = 0; axis < 3; axis++) {
            ck_assert_int_ge((int64_t)seen.grid[axis] * seen.block[axis], n[axis]);
            ck_assert_int_lt((int64_t)(seen.grid[axis] - 1) * seen.block[axis], n[axis]);
        }
    }
}

TEST(no_threads_launch_nothing) {
    const gsh_kernel kernel = new_kernel("census");
    ck_assert_uint_eq(run_census(kernel, SHAPE(.thread_ndim = 1)).threads, 0);
    ck_assert_uint_eq(run_census(kernel, SHAPE(.threads = {9, 0}, .thread_ndim = 2)).threads, 0);
}

TEST_EACH(each_axis_reaches_cudas_limit_and_is_refused_past_it, 3) {
    static const int64_t blocks[] = {1024, 1024, 64}, grids[] = {INT32_MAX, 65535, 65535};
    static const char *const block_texts[] = {"to 1024", "to 1024", "to 64"};
    const gsh_kernel kernel = new_kernel("census");
    gsh_launch_desc wide = *ONE_THREAD, many = *ONE_THREAD;
    wide.block[_i] = blocks[_i];
    ck_assert_int_eq(run_census(kernel, &wide).threads, blocks[_i]);
    wide.block[_i]++;
    REFUSED(GSH_OUT_OF_RANGE, bind(kernel, &wide));
    MESSAGE_HAS(block_texts[_i]);
    many.grid[_i] = grids[_i];
    if (_i == 0)
        OK(bind(kernel, &many));
    else
        ck_assert_int_eq(run_census(kernel, &many).threads, grids[_i]);
    many.grid[_i]++;
    REFUSED(GSH_OUT_OF_RANGE, bind(kernel, &many));
    MESSAGE_HAS(_i ? "65535" : "2147483647");
    many.grid[_i] = ((int64_t)1 << 32) + 1;
    REFUSED(GSH_OUT_OF_RANGE, bind(kernel, &many));
}

TEST(a_block_is_held_to_the_kernels_own_limit) {
    const gsh_kernel any = new_kernel("census"), narrow = new_kernel("narrow");
    ck_assert_uint_eq(run_census(any, SHAPE(.grid = {1}, .block = {32, 32})).threads, 1024);
    REFUSED(GSH_OUT_OF_RANGE, bind(any, SHAPE(.grid = {1}, .block = {41, 25})));
    MESSAGE_HAS("1025 threads");
    ck_assert_uint_eq(run_census(narrow, SHAPE(.grid = {1}, .block = {96})).threads, 96);
    ck_assert_uint_eq(run_census(narrow, &over_line).threads, 96);
    REFUSED(GSH_OUT_OF_RANGE, bind(narrow, SHAPE(.grid = {1}, .block = {97})));
    MESSAGE_HAS("limit of 96");
}

TEST(a_shape_that_makes_no_sense_is_refused) {
    const gsh_kernel kernel = new_kernel("census");
    const gsh_launch_desc *const wrong[] = {NULL,
                                            SHAPE(.grid = {1}),
                                            SHAPE(.block = {1}),
                                            SHAPE(.grid = {1, -1}, .block = {1}),
                                            SHAPE(.grid = {1}, .block = {-1}),
                                            SHAPE(.grid = {1}, .block = {1}, .shared_bytes = -1),
                                            SHAPE(.grid = {1}, .threads = {1}, .thread_ndim = 1),
                                            SHAPE(.threads = {1}),
                                            SHAPE(.threads = {1}, .thread_ndim = 4),
                                            SHAPE(.threads = {-1}, .thread_ndim = 1)};
    for (int i = 0; i < COUNT(wrong); i++)
        REFUSED(GSH_INVALID_ARGUMENT, bind(kernel, wrong[i]));
    const int64_t most = INT64_MAX;
    REFUSED(GSH_OUT_OF_RANGE, bind(kernel, SHAPE(.threads = {most}, .thread_ndim = 1)));
    REFUSED(GSH_OUT_OF_RANGE, bind(kernel, SHAPE(.threads = {most, most, most}, .thread_ndim = 3)));
}

TEST(dynamic_shared_memory_reaches_the_devices_most) {
    const gsh_kernel kernel = new_kernel("far_end");
    const int64_t most = property(device, "max_shared_memory_per_block");
    ck_assert_int_gt(most, 48 << 10);
    const gsh_view out = BUFFER(new_buffer(4), GSH_INT32, 1);
    gsh_launch_desc shape = *SHAPE(.grid = {1}, .block = {2}, .shared_bytes = most);
    int32_t got = 0;
    OK(LAUNCH(kernel, &shape, MEMORY(out), INTEGER(most / 4 - 1)));
    OK(copy(HOST(&got, GSH_INT32, 1), out));
    ck_assert_int_eq(got, 77);
    shape.shared_bytes++;
    REFUSED(GSH_OUT_OF_RANGE, LAUNCH(kernel, &shape, MEMORY(out), INTEGER(0)));
    MESSAGE_HAS("shared memory");
}

TEST(an_extent_past_thread_ndim_is_refused_unless_it_is_0_or_1) {
    const gsh_kernel kernel = new_kernel("census");
    OK(bind(kernel, SHAPE(.threads = {8, 1, 0}, .thread_ndim = 1)));
    REFUSED(GSH_INVALID_ARGUMENT, bind(kernel, SHAPE(.threads = {8, 4}, .thread_ndim = 1)));
    MESSAGE_HAS("4 along y, but thread_ndim is 1");
}
