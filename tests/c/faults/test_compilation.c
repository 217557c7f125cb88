/* Faults in compiling source, and in the cache. */
#include "../kernels.h"
#include "sweep.h"

static const char source[] = "#include \"amount.h\"\n"
                             "__device__ int start[2] = {0, 5};\n"
                             "template <typename T> __global__ void put(T *line, T value) {\n"
                             "    __syncthreads();\n"
                             "    line[blockIdx.x * 4 + threadIdx.x] = value + start[1] + AMOUNT;\n"
                             "}\n";

static const gsh_compile_desc desc = {sizeof desc,
                                      .options = (const char *const[]){"-DTEN=10"},
                                      .option_count = 1,
                                      .header_names = (const char *const[]){"amount.h"},
                                      .header_texts =
                                          (const char *const[]){"#define AMOUNT 2 * TEN\n"},
                                      .header_count = 1};

static gsh_kernel put;

static void launch(int value) {
    const gsh_view line = make_buffer(stream, GSH_MEMORY_POOLED, line_at(NULL));
    DO(LAUNCH(put, SHAPE(.grid = {LINE / 4}, .block = {4}), MEMORY(line), INTEGER(value)));
    expect_line(stream, line, value + 25);
    release(line);
}

/* On the CPU, the first barrier makes a scheduler and stacks. */
TEST(a_kernel_with_a_barrier_is_launched) {
    gsh_module *module = kept_module();
    OK(gsh_module_compile(device, source, &desc, module));
    put = kernel_in(*module, "put<int>");
    sweep(launch, 7);
}

static gsh_module compile(void) {
    gsh_module module;
    MAKE(module, gsh_module_compile(device, source, &desc, &module));
    return module;
}

static void empty_the_cache(void) {
    remove_scratch();
    open_scratch();
}

static void compile_and_launch(int value) {
    empty_the_cache();
    const gsh_module first = compile(), second = compile();
    gsh_view start = {.struct_size = sizeof start};
    MAKE(start.buffer, gsh_module_get_variable(second, "start", &start));
    ck_assert(start.dtype == GSH_INT32 && start.shape[0] == 2);
    MAKE(put, gsh_kernel_find(first, "put<int>", NULL, &put));
    launch(value);
    DO(gsh_kernel_release(put));
    DO(gsh_module_release(first));
    DO(gsh_module_release(second));
    release(start);
}

TEST(source_is_compiled_and_cached_and_an_instance_is_added) {
    run_unharmed(compile_and_launch, 100);
    inject_thin(true);
    sweep(compile_and_launch, 100);
    inject_thin(false);
}
