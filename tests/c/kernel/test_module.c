/* Images, compilation, names, declared types and variables. */
#include "../kernels.h"

#include <limits.h>
#include <stdio.h>

typedef struct file {
    char path[PATH_MAX];
    char *bytes;
    int64_t nbytes;
} file;

static bool takes_cuda_images(void) {
    return is_gpu(device) && !is_simulated();
}

static file read_image(bool for_cuda) {
    file image = {.bytes = new_host(MIB)};
    snprintf(image.path, sizeof image.path, "%s", ahead_path(for_cuda));
    FILE *source = fopen(image.path, "rb");
    ck_assert_msg(source, "cannot read %s", image.path);
    image.nbytes = (int64_t)fread(image.bytes, 1, MIB, source);
    fclose(source);
    return image;
}

static gsh_module load_ahead(void) {
    const file image = read_image(takes_cuda_images());
    gsh_module *module = kept_module();
    OK(gsh_module_load(device, image.bytes, image.nbytes, module));
    memset(image.bytes, 0, (size_t)image.nbytes);
    return *module;
}

static gsh_module_info module_info(gsh_module module) {
    gsh_module_info info = {.struct_size = sizeof info};
    OK(gsh_module_get_info(module, &info));
    return info;
}

static const char *parameter_of(gsh_kernel kernel, int64_t index) {
    char *text = new_host(64);
    OK(gsh_kernel_get_parameter(kernel, index, text, 64, NULL));
    return text;
}

static int32_t int_in(gsh_view view) {
    int32_t value = 0;
    OK(copy(HOST(&value, GSH_INT32, 1), BUFFER(view.buffer, GSH_INT32, 1)));
    return value;
}

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry seven(.param .u64 out) {\n"
                          "  .reg .b64 address;\n  .reg .b32 value;\n"
                          "  ld.param.u64 address, [out];\n  mov.b32 value, 7;\n"
                          "  st.u32 [address], value;\n  ret;\n}\n";

TEST_EACH(an_image_runs_from_memory_or_from_a_file, 2) {
    gsh_module *module = kept_module();
    const file image = read_image(takes_cuda_images());
    if (_i)
        OK(gsh_module_load_file(device, write_scratch("a b's é", image.bytes, image.nbytes),
                                module));
    else
        OK(gsh_module_load(device, image.bytes, image.nbytes, module));
    ck_assert_int_eq(module_info(*module).kernel_count, 2);
    ck_assert_int_eq(module_info(*module).compilations, 0);
    ck_assert_uint_eq(module_info(*module).device.id, device.id);
    gsh_view out = new_line(GSH_MEMORY_POOLED), in = new_line(GSH_MEMORY_POOLED);
    fill(stream, in, 100);
    OK(LAUNCH(kernel_in(*module, "untyped_add"), SHAPE(.grid = {10}, .block = {LINE / 10}),
              MEMORY(out), MEMORY(in), SCALAR(GSH_INT32, int32_t, 20)));
    ck_assert_int_eq(value_of(stream, out), 125);
}

TEST_EACH(a_truncated_image_is_refused, 5) {
    const file image = read_image(takes_cuda_images());
    const int64_t lengths[] = {4, 15, 100, image.nbytes / 2, image.nbytes - 1};
    REFUSED_MAKING(GSH_INVALID_IMAGE, gsh_module,
                   gsh_module_load(device, image.bytes, lengths[_i], &out));
    MESSAGE_HAS("truncated");
}

TEST_EACH(a_foreign_file_is_refused_as_what_it_is, 3) {
    static const char *const cases[][2] = {
        {"", "empty"}, {"\x89PNG\r\n", "not a fatbin"}, {"__global__ void f() {}", "compile it"}};
    const char *path = write_scratch("foreign", cases[_i][0], (int64_t)strlen(cases[_i][0]));
    REFUSED_MAKING(GSH_INVALID_IMAGE, gsh_module, gsh_module_load_file(device, path, &out));
    MESSAGE_HAS(cases[_i][1]);
    MESSAGE_HAS(path);
}

TEST(a_missing_file_and_impossible_arguments_are_refused) {
    REFUSED_MAKING(GSH_NOT_FOUND, gsh_module, gsh_module_load_file(device, "no/such.fatbin", &out));
    MESSAGE_HAS("no/such.fatbin");
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_module, gsh_module_load_file(device, NULL, &out));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_module, gsh_module_load(device, NULL, 8, &out));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_module, gsh_module_load(device, ptx, -1, &out));
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_module, gsh_module_compile(device, NULL, NULL, &out));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_module_compile(device, "",
                               &(gsh_compile_desc){sizeof(gsh_compile_desc), .flags = 2},
                               &(gsh_module){0}));
    const gsh_compile_desc no_list = {sizeof no_list, .option_count = 1};
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_module,
                   gsh_module_compile(device, "", &no_list, &out));
}

TEST(an_image_for_the_other_kind_of_device_is_refused_by_name) {
    REFUSED_MAKING(GSH_WRONG_ARCHITECTURE, gsh_module, gsh_module_load(cpu, ptx, sizeof ptx, &out));
    MESSAGE_HAS("PTX for sm_75");
    if (!takes_cuda_images())
        return;
    REFUSED_MAKING(GSH_WRONG_ARCHITECTURE, gsh_module,
                   gsh_module_load_file(cpu, read_image(true).path, &out));
    MESSAGE_HAS("a fatbin");
    REFUSED_MAKING(GSH_WRONG_ARCHITECTURE, gsh_module,
                   gsh_module_load_file(device, read_image(false).path, &out));
    MESSAGE_HAS("code for a CPU");
}

TEST(ptx_with_no_terminator_runs_on_a_gpu_and_only_there) {
    gsh_module *module = kept_module();
    const gsh_status status = gsh_module_load(device, ptx, sizeof ptx - 1, module);
    ck_assert_int_eq(status, takes_cuda_images() ? GSH_OK : GSH_WRONG_ARCHITECTURE);
    if (status != GSH_OK)
        return;
    gsh_view out = new_line(GSH_MEMORY_POOLED);
    OK(LAUNCH(kernel_in(*module, "seven"), ONE_THREAD, MEMORY(out)));
    ck_assert_int_eq(int_in(out), 7);
}

TEST(kernels_are_listed_in_order_by_their_names_in_the_source) {
    const gsh_module module = load_ahead();
    char name[64];
    OK(gsh_module_get_kernel_name(module, 0, name, sizeof name, NULL));
    ck_assert_str_eq(name, "ns::halve");
    OK(gsh_module_get_kernel_name(module, 1, name, sizeof name, NULL));
    ck_assert_str_eq(name, "untyped_add");
    REFUSED(GSH_OUT_OF_RANGE, gsh_module_get_kernel_name(module, 2, name, sizeof name, NULL));
    REFUSED(GSH_OUT_OF_RANGE, gsh_module_get_kernel_name(module, -1, name, sizeof name, NULL));
    REFUSED_MAKING(GSH_NOT_FOUND, gsh_kernel, gsh_kernel_find(module, "halv", NULL, &out));
    MESSAGE_HAS("ns::halve, untyped_add");
    ck_assert_str_eq(parameter_of(kernel_in(module, "ns::halve"), 0), "float *");
}

TEST(an_overload_is_chosen_by_its_parameter_list) {
    const gsh_module module = new_module();
    REFUSED_MAKING(GSH_NOT_FOUND, gsh_kernel, gsh_kernel_find(module, "ns::twin", NULL, &out));
    MESSAGE_HAS("overloaded");
    gsh_view out = new_line(GSH_MEMORY_POOLED);
    OK(LAUNCH(kernel_in(module, "ns::twin( int * )"), ONE_THREAD, MEMORY(out)));
    ck_assert_int_eq(int_in(out), 1);
    ck_assert_str_eq(parameter_of(kernel_in(module, "ns::twin(float*)"), 0), "float *");
}

TEST(compiled_source_tells_the_types_of_a_kernel_with_c_linkage) {
    const gsh_kernel add = new_kernel("add");
    ck_assert_str_eq(parameter_of(add, 0), "int *");
    ck_assert_str_eq(parameter_of(add, 1), "int");
    REFUSED(GSH_OUT_OF_RANGE, gsh_kernel_get_parameter(add, 2, NULL, 0, NULL));
    gsh_kernel_info info = {.struct_size = sizeof info};
    OK(gsh_kernel_get_info(add, &info));
    ck_assert_int_eq(info.parameter_count, 2);
    ck_assert_int_eq(info.max_block_threads, 1024);
    ck_assert(info.best_block_threads >= 32 && info.best_block_threads <= 1024);
    ck_assert_int_eq(info.registers > 0, takes_cuda_images());
    void *native = NULL;
    OK(gsh_kernel_get_native(add, &native));
    ck_assert_int_eq(native != NULL, takes_cuda_images());
}

TEST(a_module_has_a_native_handle_where_cuda_loaded_it) {
    void *native = &native;
    OK(gsh_module_get_native(load_ahead(), &native));
    ck_assert(native != &native);
    ck_assert_int_eq(native != NULL, takes_cuda_images());
    REFUSED(GSH_INVALID_HANDLE, gsh_module_get_native((gsh_module){0}, &native));
    ck_assert_ptr_null(native);
}

TEST(a_bare_number_is_never_guessed_but_types_may_be_declared) {
    const gsh_module module = load_ahead();
    gsh_view line = new_line(GSH_MEMORY_POOLED);
    const gsh_kernel found = kernel_in(module, "untyped_add");
    ck_assert_str_eq(parameter_of(found, 2), is_gpu(device) ? "" : "int");
    if (is_gpu(device)) {
        REFUSED(GSH_TYPE_MISMATCH,
                LAUNCH(found, ONE_THREAD, MEMORY(line), MEMORY(line), INTEGER(1)));
        MESSAGE_HAS("declare");
        REFUSED(GSH_TYPE_MISMATCH, LAUNCH(found, ONE_THREAD, MEMORY(line), MEMORY(line),
                                          SCALAR(GSH_INT64, int64_t, 1)));
        MESSAGE_HAS("8 bytes, but it takes 4");
    }
    REFUSED(GSH_TYPE_MISMATCH, LAUNCH(found, ONE_THREAD, MEMORY(line), MEMORY(line), MEMORY(line)));
    gsh_kernel *declared = kept_kernel();
    OK(gsh_kernel_find(module, "untyped_add", "int*out, int const *__restrict__ in,\n int32_t n",
                       declared));
    ck_assert_str_eq(parameter_of(*declared, 1), "const int *");
    OK(LAUNCH(*declared, ONE_THREAD, MEMORY(line), MEMORY(line), INTEGER(1)));
    ck_assert_int_eq(int_in(line), 6);
}

TEST(a_declaration_cannot_contradict_what_is_known) {
    const gsh_module module = load_ahead();
    static const char *const wrong[][3] = {{"untyped_add", "int *, int *", "3 parameters"},
                                           {"untyped_add", "int *, int *, double", "parameter 3"},
                                           {"ns::halve", "double *", "float *"},
                                           {"ns::halve", "const float *", "parameter 1"}};
    for (int i = 0; i < COUNT(wrong); i++) {
        REFUSED_MAKING(GSH_TYPE_MISMATCH, gsh_kernel,
                       gsh_kernel_find(module, wrong[i][0], wrong[i][1], &out));
        MESSAGE_HAS(wrong[i][2]);
    }
    static const char *const no_types[] = {"float @", "short long *", "long long long *",
                                           "signed unsigned *", "short char *"};
    for (int i = 0; i < COUNT(no_types); i++) {
        REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_kernel,
                       gsh_kernel_find(module, "ns::halve", no_types[i], &out));
        MESSAGE_HAS("not a C type");
    }
}

TEST(options_and_headers_reach_the_source_and_only_the_first_load_compiles) {
    static const char source[] = "#include \"on_disk.h\"\n#include \"in/memory.h\"\n"
                                 "__device__ int answer = A + B + C;\n";
    char *folder = (char *)write_scratch("on_disk.h", "#define A 100\n", 14);
    *strrchr(folder, '/') = '\0';
    const gsh_compile_desc desc = {sizeof desc,
                                   .options = (const char *[]){"-DC=3"},
                                   .option_count = 1,
                                   .include_dirs = (const char *[]){folder},
                                   .include_dir_count = 1,
                                   .header_names = (const char *[]){"in/memory.h"},
                                   .header_texts = (const char *[]){"#define B 20"},
                                   .header_count = 1};
    for (int load = 0; load < 2; load++) {
        gsh_module *module = kept_module();
        OK(gsh_module_compile(device, source, &desc, module));
        ck_assert_int_eq(module_info(*module).compilations, load == 0);
        ck_assert_int_eq(module_info(*module).kernel_count, 0);
        ck_assert_int_eq(int_in(variable_in(*module, "answer")), 123);
    }
}

TEST(a_compile_error_names_the_users_file_and_line) {
    const gsh_compile_desc desc = {sizeof desc, .file_name = "mine.cu"};
    REFUSED_MAKING(
        GSH_COMPILE_ERROR, gsh_module,
        gsh_module_compile(device, "\n\n__global__ void f() { missing(); }", &desc, &out));
    MESSAGE_HAS(takes_cuda_images() ? "mine.cu(3)" : "mine.cu:3");
    MESSAGE_HAS("missing");
}

TEST(variables_have_their_type_and_shape_and_kernels_see_what_is_written) {
    const gsh_module module = new_module();
    const gsh_view total = variable_in(module, "total"), weights = variable_in(module, "weights");
    const gsh_view first = variable_in(module, "ns::first");
    ck_assert(total.dtype == GSH_INT32 && total.ndim == 0);
    ck_assert(weights.dtype == GSH_FLOAT32 && weights.ndim == 2);
    ck_assert(weights.shape[0] == 2 && weights.shape[1] == 3);
    ck_assert(first.dtype == GSH_UINT8 && first.ndim == 1 && first.shape[0] == 16);
    OK(copy(weights, HOST(((float[]){0, 1, 2, 3, 4, 5.5f}), GSH_FLOAT32, 2, 3)));
    OK(copy(first, HOST(((int32_t[]){0, 0, 40, 0}), GSH_UINT8, 16)));
    float weighed = 0;
    const gsh_view out = BUFFER(new_buffer(4), GSH_FLOAT32, 1);
    OK(LAUNCH(kernel_in(module, "weigh"), ONE_THREAD, MEMORY(out)));
    OK(copy(HOST(&weighed, GSH_FLOAT32, 1), out));
    ck_assert_float_eq(weighed, 45.5f);
    REFUSED(GSH_NOT_FOUND, gsh_module_get_variable(module, "totl", SIZED(gsh_view)));
    MESSAGE_HAS("total");
}

TEST(each_load_has_its_own_variables) {
    const gsh_view one = variable_in(load_ahead(), "bias"), two = variable_in(load_ahead(), "bias");
    fill(stream, BUFFER(one.buffer, GSH_INT32, 1), 9);
    ck_assert_int_eq(int_in(one), 9);
    ck_assert_int_eq(int_in(two), 5);
}

TEST(reading_a_variable_waits_for_the_modules_kernels_on_every_stream) {
    const gsh_module module = new_module();
    const gsh_view total = variable_in(module, "total");
    const gsh_kernel tally = kernel_in(module, "tally");
    const gsh_stream busy = new_stream(GSH_STREAM_NON_BLOCKING);
    stall(busy);
    OK(gsh_kernel_launch(busy, tally, SHAPE(.grid = {2}, .block = {5}), ARGUMENTS(INTEGER(4))));
    ck_assert_int_eq(int_in(total), 3 + 2 * 5 * 4);
}

TEST(an_instance_is_compiled_once_on_demand_and_shares_the_variables) {
    const gsh_module module = new_module();
    const int64_t before = module_info(module).compilations;
    OK(LAUNCH(kernel_in(module, "tally"), ONE_THREAD, INTEGER(1)));
    OK(gsh_kernel_launch(stream, kernel_in(module, "scale_total<5>"), ONE_THREAD, NULL, 0));
    OK(gsh_kernel_launch(stream, kernel_in(module, "scale_total< 5 >"), ONE_THREAD, NULL, 0));
    ck_assert_int_eq(int_in(variable_in(module, "total")), (3 + 1) * 5 * 5);
    ck_assert_int_eq(module_info(module).compilations, before + 1);
}
