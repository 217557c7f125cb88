/* Faults in binding texture and surface references, and in the launches that use them. */
#include "../kernels.h"
#include "sweep.h"

static const char source[] = "#include <gpushim/references.cuh>\n"
                             "static texture<int> in;\n"
                             "surface<void, 1> kept;\n"
                             "__global__ void relay(int *line) {\n"
                             "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "    surf1Dwrite(line[i] = tex1Dfetch(in, i), kept, 4 * i);\n"
                             "}\n";

static const gsh_launch_desc whole_line = {sizeof whole_line, .grid = {10}, .block = {LINE / 10}};

static void bind_and_launch(int value) {
    const gsh_stream other = make_stream(0);
    const gsh_view first = make_buffer(stream, GSH_MEMORY_PLAIN, line_at(NULL));
    const gsh_view second = make_buffer(stream, GSH_MEMORY_PLAIN, first);
    const gsh_view out = make_buffer(stream, GSH_MEMORY_POOLED, first);
    const gsh_array_desc writable = {sizeof writable, .writable = 1};
    gsh_module module;
    gsh_kernel relay;
    gsh_array array;
    gsh_surface surface;
    gsh_texture texture;
    gsh_launch launch;
    gsh_graph graph;
    MAKE(module, gsh_module_compile(device, source, NULL, &module));
    MAKE(relay, gsh_kernel_find(module, "relay", NULL, &relay));
    MAKE(array, gsh_array_allocate(stream, GSH_INT32, 1, first.shape, &writable, &array));
    MAKE(surface, gsh_surface_create(array, &surface));
    MAKE(texture, gsh_texture_wrap(&second, 1, NULL, &texture));
    set_line(stream, first, value);
    set_line(stream, second, value + 1);
    DO(gsh_module_bind_surface(module, "kept", surface));
    DO(gsh_module_bind_view(module, "in", &first));
    MAKE(launch, gsh_launch_create(relay, &whole_line, ARGUMENTS(MEMORY(out)), &launch));
    MAKE(graph, gsh_graph_create(device, &graph));
    DO(gsh_graph_add_launch(graph, launch));
    DO(gsh_module_bind_texture(module, "in", texture));
    DO(gsh_launch_run(other, launch));
    expect_line(stream, out, value + 1);
    DO(gsh_module_unbind(module, "in"));
    DO(gsh_graph_run(stream, graph));
    expect_line(stream, out, value);
    DO(gsh_module_release(module));
    DO(gsh_kernel_release(relay));
    DO(gsh_array_release(array));
    DO(gsh_surface_release(surface));
    DO(gsh_texture_release(texture));
    DO(gsh_launch_release(launch));
    DO(gsh_graph_release(graph));
    DO(gsh_stream_release(other));
    release(first);
    release(second);
    release(out);
}

TEST(references_are_bound_and_used_by_a_launch_and_a_graph) {
    run_unharmed(bind_and_launch, 7);
    inject_thin(true);
    sweep(bind_and_launch, 7);
    inject_thin(false);
}
