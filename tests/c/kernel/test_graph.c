#include "../kernels.h"
#include "../team.h"

static gsh_graph new_graph(void) {
    gsh_graph *graph = kept_graph();
    OK(gsh_graph_create(device, graph));
    return *graph;
}

TEST_EACH(a_graph_runs_nothing_when_recorded_and_its_steps_in_order_each_time, BUFFER_MEMORIES) {
    const gsh_kernel add = new_kernel("add");
    const gsh_view count = new_line(GSH_MEMORY_POOLED), saved = new_line(_i), reset = new_line(_i);
    const gsh_graph graph = new_graph();
    int32_t element = 50;
    OK(gsh_graph_add_fill(graph, &reset, &element));
    element = -1;
    OK(gsh_graph_add_launch(graph, new_addition(add, reset, 2)));
    OK(gsh_graph_add_copy(graph, &saved, &count));
    OK(gsh_graph_add_launch(graph, new_addition(add, count, 7)));
    ck_assert_int_eq(value_of(stream, reset), 0);
    const gsh_stream streams[] = {stream, new_stream(0), new_stream(GSH_STREAM_NON_BLOCKING)};
    for (int64_t run = 0; run < COUNT(streams); run++) {
        stall(streams[run]);
        OK(gsh_graph_run(streams[run], graph));
        ck_assert_int_eq(value_of(stream, saved), 7 * run);
        ck_assert_int_eq(value_of(stream, count), 7 * (run + 1));
        ck_assert_int_eq(value_of(stream, reset), 52);
    }
}

TEST(objects_without_an_info_tell_their_device) {
    const gsh_view line = new_line(GSH_MEMORY_POOLED);
    const gsh_array_desc writable = {.struct_size = sizeof writable, .writable = 1};
    gsh_mapping mapping;
    gsh_array array;
    gsh_surface surface;
    gsh_device found[4] = {0};
    OK(gsh_mapping_create(stream, &line, GSH_ACCESS_READ, NULL, &mapping));
    OK(gsh_array_create(stream, &line, &writable, &array));
    OK(gsh_surface_create(array, &surface));
    OK(gsh_graph_get_device(new_graph(), &found[0]));
    OK(gsh_launch_get_device(new_addition(new_kernel("add"), line, 1), &found[1]));
    OK(gsh_mapping_get_device(mapping, &found[2]));
    OK(gsh_surface_get_device(surface, &found[3]));
    for (int64_t i = 0; i < COUNT(found); i++)
        ck_assert_uint_eq(found[i].id, device.id);
    OK(gsh_mapping_release(mapping));
    OK(gsh_array_release(array));
    OK(gsh_surface_release(surface));
    REFUSED_MAKING(GSH_INVALID_HANDLE, gsh_device, gsh_mapping_get_device(mapping, &out));
    REFUSED_MAKING(GSH_INVALID_HANDLE, gsh_device, gsh_surface_get_device(surface, &out));
}

TEST(a_graph_keeps_a_launchs_arguments_as_they_were_when_added) {
    const gsh_view line = new_line(GSH_MEMORY_POOLED);
    const gsh_launch step = new_addition(new_kernel("add"), line, 1);
    const gsh_graph graph = new_graph();
    OK(gsh_graph_add_launch(graph, step));
    OK(gsh_launch_set_argument(step, 1, &INTEGER(10)));
    OK(gsh_graph_add_launch(graph, step));
    OK(gsh_launch_set_argument(step, 1, &INTEGER(100)));
    OK(gsh_graph_run(stream, graph));
    ck_assert_int_eq(value_of(stream, line), 11);
}

TEST(a_copy_in_a_graph_may_be_strided_and_overlap) {
    int32_t values[] = {1, 2, 3, 4, 5};
    const gsh_view all = BUFFER(new_buffer(sizeof values), GSH_INT32, 5);
    const gsh_view four = BUFFER(all.buffer, GSH_INT32, 4);
    const gsh_graph graph = new_graph();
    OK(copy(all, HOST(values, GSH_INT32, 5)));
    OK(gsh_graph_add_copy(graph, AT(STRIDED(four, 4, 4)), &four));
    OK(gsh_graph_add_copy(graph, &all, AT(STRIDED(all, 16, -4))));
    OK(gsh_graph_run(stream, graph));
    OK(gsh_graph_run(stream, graph));
    OK(copy(HOST(values, GSH_INT32, 5), all));
    SAME_BYTES(values, ((int32_t[]){1, 2, 3, 4, 4}), sizeof values);
}

TEST(a_graph_and_all_that_it_names_may_be_released_while_it_is_queued) {
    const gsh_stream busy = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view out = new_line(GSH_MEMORY_POOLED), between = allocate_line(stream, 0);
    const gsh_module module = compile_common(device);
    gsh_kernel add;
    gsh_launch launch;
    gsh_graph graph;
    OK(gsh_kernel_find(module, "add", NULL, &add));
    OK(gsh_launch_create(add, &over_line, ARGUMENTS(MEMORY(between), INTEGER(2)), &launch));
    OK(gsh_graph_create(device, &graph));
    OK(gsh_graph_add_fill(graph, &between, &(int32_t){40}));
    OK(gsh_graph_add_launch(graph, launch));
    OK(gsh_graph_add_copy(graph, &out, &between));
    OK(gsh_module_release(module));
    OK(gsh_kernel_release(add));
    OK(gsh_launch_release(launch));
    OK(gsh_buffer_release(between.buffer));
    stall(busy);
    OK(gsh_graph_run(busy, graph));
    OK(gsh_graph_release(graph));
    const gsh_view successor = new_line(GSH_MEMORY_POOLED);
    ck_assert_int_eq(value_of(stream, out), 42);
    ck_assert_int_eq(value_of(stream, successor), 0);
    REFUSED(GSH_INVALID_HANDLE, gsh_graph_run(stream, graph));
}

TEST(a_refused_step_leaves_the_graph_as_it_was) {
    const gsh_view line = new_line(GSH_MEMORY_POOLED), other = new_line(GSH_MEMORY_POOLED);
    const gsh_graph graph = new_graph();
    OK(gsh_graph_add_fill(graph, &line, &(int32_t){6}));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_graph_add_copy(graph, &line, AT(line_at(new_host(LINE_BYTES)))));
    MESSAGE_HAS("pinned");
    REFUSED(GSH_SHAPE_MISMATCH,
            gsh_graph_add_copy(graph, &line, AT(BUFFER(other.buffer, GSH_INT32, 9))));
    REFUSED(GSH_TYPE_MISMATCH,
            gsh_graph_add_copy(graph, &line, AT(BUFFER(other.buffer, GSH_FLOAT32, LINE))));
    REFUSED(GSH_READ_ONLY,
            gsh_graph_add_fill(graph, AT(flagged(line, GSH_VIEW_READ_ONLY)), &(int32_t){1}));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_graph_add_fill(graph, &line, NULL));
    REFUSED(GSH_INVALID_HANDLE, gsh_graph_add_launch(graph, (gsh_launch){graph.id}));
    OK(gsh_graph_run(stream, graph));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_graph_add_copy(graph, &line, &other));
    MESSAGE_HAS("has run");
    OK(gsh_graph_run(stream, graph));
    ck_assert_int_eq(value_of(stream, line), 6);
}

TEST(a_graph_of_no_work_runs) {
    const gsh_view line = new_line(GSH_MEMORY_POOLED);
    const gsh_graph graph = new_graph();
    gsh_launch *nothing = kept_launch();
    OK(gsh_launch_create(new_kernel("add"), SHAPE(.thread_ndim = 1),
                         ARGUMENTS(MEMORY(line), INTEGER(1)), nothing));
    OK(gsh_graph_add_launch(graph, *nothing));
    OK(gsh_graph_add_fill(graph, AT(BUFFER(line.buffer, GSH_INT32, 0)), &(int32_t){1}));
    OK(gsh_graph_run(stream, graph));
    ck_assert_int_eq(value_of(stream, line), 0);
}

TEST(a_graph_refuses_what_is_of_another_device) {
    const gsh_stream other = other_stream();
    if (!other.id)
        return;
    gsh_device elsewhere;
    gsh_graph *graph = kept_graph();
    const gsh_view line = new_line(GSH_MEMORY_POOLED);
    OK(gsh_stream_get_device(other, &elsewhere));
    OK(gsh_graph_create(elsewhere, graph));
    REFUSED(GSH_WRONG_DEVICE,
            gsh_graph_add_launch(*graph, new_addition(new_kernel("add"), line, 1)));
    REFUSED(GSH_WRONG_DEVICE, gsh_graph_add_fill(*graph, &line, &(int32_t){1}));
    REFUSED(GSH_WRONG_DEVICE, gsh_graph_run(stream, *graph));
}

enum { RUNS = 50 };

static const char *run_often(int rank, void *shared) {
    (void)rank;
    for (int i = 0; i < RUNS; i++)
        if (gsh_graph_run(stream, *(const gsh_graph *)shared))
            return "a run failed";
    return NULL;
}

TEST(threads_may_race_to_a_graphs_first_run) {
    const gsh_module module = new_module();
    gsh_graph graph = new_graph();
    gsh_launch *tally = kept_launch();
    OK(gsh_launch_create(kernel_in(module, "tally"), ONE_THREAD, ARGUMENTS(INTEGER(1)), tally));
    OK(gsh_graph_add_launch(graph, *tally));
    run_together(run_often, &graph);
    int32_t total = 0;
    OK(copy(in_host(&total, dense(GSH_INT32, 0, NULL)), variable_in(module, "total")));
    ck_assert_int_eq(total, 3 + THREADS * RUNS);
}
