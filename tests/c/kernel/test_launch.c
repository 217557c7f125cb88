/* Bound launches, what launches keep alive, and launches from many threads. */
#include "../kernels.h"
#include "../team.h"

TEST(a_bound_launch_runs_with_the_arguments_that_it_had_when_queued) {
    const gsh_stream busy = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view first = new_line(GSH_MEMORY_POOLED), second = new_line(GSH_MEMORY_PLAIN);
    const gsh_launch step = new_addition(new_kernel("add"), first, 1);
    ck_assert_int_eq(value_of(stream, first), 0);
    stall(busy);
    OK(gsh_launch_run(busy, step));
    OK(gsh_launch_run(busy, step));
    OK(gsh_launch_set_argument(step, 1, &INTEGER(10)));
    OK(gsh_launch_run(busy, step));
    OK(gsh_launch_set_argument(step, 0, &MEMORY(second)));
    OK(gsh_launch_run(busy, step));
    ck_assert_int_eq(value_of(stream, second), 10);
    ck_assert_int_eq(value_of(stream, first), 12);
}

TEST(a_refused_change_leaves_a_bound_launch_as_it_was) {
    const gsh_kernel add = new_kernel("add");
    const gsh_view line = new_line(GSH_MEMORY_POOLED);
    const gsh_launch step = new_addition(add, line, 3);
    REFUSED(GSH_OUT_OF_RANGE, gsh_launch_set_argument(step, 1, &INTEGER(INT64_MAX)));
    REFUSED(GSH_TYPE_MISMATCH, gsh_launch_set_argument(step, 0, &REAL(1)));
    REFUSED(GSH_OUT_OF_RANGE, gsh_launch_set_argument(step, 2, &INTEGER(1)));
    REFUSED(GSH_OUT_OF_RANGE, gsh_launch_set_argument(step, -1, &INTEGER(1)));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_launch_set_argument(step, 1, NULL));
    REFUSED_MAKING(GSH_TYPE_MISMATCH, gsh_launch,
                   gsh_launch_create(add, &over_line, ARGUMENTS(MEMORY(line), REAL(1)), &out));
    OK(gsh_launch_run(stream, step));
    ck_assert_int_eq(value_of(stream, line), 3);
}

TEST(a_bound_launch_holds_a_buffer_until_it_is_replaced) {
    const gsh_view held = allocate_line(stream, GSH_MEMORY_POOLED);
    const gsh_launch step = new_addition(new_kernel("add"), held, 1);
    const int64_t before = stats_of(device).live_count;
    OK(gsh_buffer_release(held.buffer));
    ck_assert_int_eq(stats_of(device).live_count, before);
    OK(gsh_launch_set_argument(step, 0, &NO_POINTER));
    ck_assert_int_eq(stats_of(device).live_count, before - 1);
}

enum { MODULE, KERNEL, LAUNCH, INPUT, PARTS, ORDERS = 4 * 3 * 2 };

TEST_EACH(everything_may_be_released_in_any_order_while_a_launch_is_queued, ORDERS) {
    const gsh_stream busy = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view out = new_line(GSH_MEMORY_POOLED), input = allocate_line(stream, _i % 3);
    const gsh_module module = compile_common(device);
    gsh_kernel sum;
    gsh_launch launch;
    fill(stream, input, 4);
    OK(gsh_kernel_find(module, "sum", NULL, &sum));
    OK(gsh_launch_create(sum, &over_line, ARGUMENTS(MEMORY(out), MEMORY(input), MEMORY(input)),
                         &launch));
    stall(busy);
    OK(gsh_launch_run(busy, launch));
    int left[PARTS] = {MODULE, KERNEL, LAUNCH, INPUT};
    for (int count = PARTS, order = _i; count > 0; order /= count--) {
        const int part = left[order % count];
        left[order % count] = left[count - 1];
        OK(part == MODULE   ? gsh_module_release(module)
           : part == KERNEL ? gsh_kernel_release(sum)
           : part == LAUNCH ? gsh_launch_release(launch)
                            : gsh_buffer_release(input.buffer));
    }
    fill(stream, new_line(_i % 3), -5);
    ck_assert_int_eq(value_of(stream, out), 8);
    REFUSED(GSH_INVALID_HANDLE, gsh_launch_run(stream, launch));
    REFUSED(GSH_INVALID_HANDLE, gsh_kernel_launch(stream, sum, &over_line, NULL, 0));
    REFUSED_MAKING(GSH_INVALID_HANDLE, gsh_kernel, gsh_kernel_find(module, "sum", NULL, &out));
}

TEST(a_variable_outlives_its_module_and_a_queued_copy_outlives_the_variable) {
    const gsh_stream busy = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view out = new_line(GSH_MEMORY_POOLED);
    const gsh_module module = compile_common(device);
    gsh_view total = {.struct_size = sizeof total};
    OK(gsh_module_get_variable(module, "total", &total));
    OK(gsh_module_release(module));
    stall(busy);
    OK(gsh_view_copy(busy, &out, AT(STRIDED(line_in(total.buffer), 0, 0))));
    OK(gsh_buffer_release(total.buffer));
    ck_assert_int_eq(value_of(stream, out), 3);
}

TEST(a_trap_on_the_cpu_fails_its_launch_alone) {
    if (is_gpu(device))
        return;
    const gsh_kernel give_up = new_kernel("give_up");
    REFUSED(GSH_KERNEL_FAILED, LAUNCH(give_up, &over_line, INTEGER(1)));
    MESSAGE_HAS("give_up");
    OK(LAUNCH(give_up, &over_line, INTEGER(0)));
}

enum { ROUNDS = 100 };

typedef struct workload {
    gsh_module module;
    gsh_launch launch;
    gsh_stream streams[THREADS];
    gsh_view lines[THREADS];
} workload;

static const char *find_and_launch(int rank, void *shared) {
    const workload *work = shared;
    for (int i = 0; i < ROUNDS; i++) {
        gsh_kernel add;
        if (gsh_kernel_find(work->module, "add", NULL, &add) ||
            gsh_kernel_launch(work->streams[rank], add, &over_line,
                              ARGUMENTS(MEMORY(work->lines[rank]), INTEGER(rank + 1))) ||
            gsh_kernel_release(add))
            return "a launch failed";
    }
    return NULL;
}

TEST(threads_launch_from_one_module_on_their_own_streams) {
    workload work = {.module = new_module()};
    for (int rank = 0; rank < THREADS; rank++) {
        work.streams[rank] = new_stream(GSH_STREAM_NON_BLOCKING);
        work.lines[rank] = new_line(GSH_MEMORY_POOLED);
    }
    run_together(find_and_launch, &work);
    for (int rank = 0; rank < THREADS; rank++)
        ck_assert_int_eq(value_of(stream, work.lines[rank]), (int64_t)ROUNDS * (rank + 1));
}

/* Ranks 0 to 2 each own an argument, which they leave as their line. The last only runs. */
static const char *set_or_run(int rank, void *shared) {
    const workload *work = shared;
    for (int i = 1; i <= 10 * ROUNDS; i++) {
        const gsh_view line = work->lines[i % 2 ? THREADS - 1 : rank];
        if (rank < 3 ? gsh_launch_set_argument(work->launch, rank, &MEMORY(line))
                     : gsh_launch_run(stream, work->launch))
            return "a call failed";
    }
    return NULL;
}

TEST(threads_that_set_different_arguments_lose_no_change) {
    workload work = {0};
    for (int rank = 0; rank < THREADS; rank++)
        work.lines[rank] = new_line(GSH_MEMORY_POOLED);
    const gsh_argument spare = MEMORY(work.lines[THREADS - 1]);
    OK(gsh_launch_create(new_kernel("sum"), &over_line, ARGUMENTS(spare, spare, spare),
                         &work.launch));
    *kept_launch() = work.launch;
    run_together(set_or_run, &work);
    fill(stream, work.lines[1], 20);
    fill(stream, work.lines[2], 3);
    OK(gsh_launch_run(stream, work.launch));
    ck_assert_int_eq(value_of(stream, work.lines[0]), 23);
}
