/* Faults in compiling source, and in the cache. */
#include "../kernels.h"
#include "sweep.h"

#include <base/host.h>
#include <compiler/revise/revise.h>
#include <string.h>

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

static void compile_file(int unused) {
    (void)unused;
    gsh_module module;
    const char *path = write_scratch("put.cu", source, sizeof source - 1);
    MAKE(module, gsh_module_compile_file(device, path, &desc, &module));
    DO(gsh_module_release(module));
}

TEST(a_file_is_compiled) {
    run_unharmed(compile_file, 0);
    inject_thin(true);
    sweep(compile_file, 0);
    inject_thin(false);
}

/* Takes only the strictest revision, so that every step is swept with no real compiler to run. */
static gsh_status refuse_host_code(void *context, const compile_request *request, program *out) {
    if (strstr(request->source, context)) {
        const gsh_status status = host_copy_text("app.cu(3): error: FLT_MAX", -1, &out->log);
        return status == GSH_OK ? GSH_COMPILE_ERROR : status;
    }
    return strstr(request->source, "__global__ void k()") ? GSH_OK : GSH_NOT_FOUND;
}

static gsh_status revise_program(void) {
    const compile_request request = {"#include \"amount.h\"\n#include \"absent.h\"\n"
                                     "const int FLT_MAX = 1; void step() { timer(); }\n"
                                     "__global__ void k() { step(); }\n"
                                     "#if A\nint main() {\n#else\nint main(int) {\n#endif\n"
                                     "k<<<1, 1>>>(); }",
                                     "app.cu", .header_names = {desc.header_names, 1},
                                     .header_texts = {desc.header_texts, 1}};
    __attribute__((cleanup(program_clear))) program made = {0};
    return compile_or_revise(&(compiler){refuse_host_code, "timer"}, &request, &made);
}

static void revise(int unused) {
    (void)unused;
    DO(revise_program());
}

TEST(a_whole_program_is_revised) {
    sweep(revise, 0);
}
