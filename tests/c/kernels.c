#include "kernels.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char source[] =
    "#include <cuda_fp16.h>\n"
    "#include <gpushim/references.cuh>\n"
    "texture<float> samples;\n"
    "surface<void, 1> canvas;\n"
    "#define AT (blockIdx.x * blockDim.x + threadIdx.x)\n"
    "struct particle { double mass; int charge; short tag[2]; };\n"
    "__device__ int total = 3;\n"
    "__constant__ float weights[2][3];\n"
    "namespace ns { __device__ particle first; }\n"
    "extern \"C\" __global__ void add(int *line, int amount) { if (AT < 1000) line[AT] += amount; "
    "}\n"
    "__global__ void sum(int *out, const int *a, const int *b) {\n"
    "    if (AT < 1000) out[AT] = a[AT] + (b ? b[AT] : -1);\n"
    "}\n"
    "__global__ void tally(int amount) { atomicAdd(&total, amount); }\n"
    "__global__ void weigh(float *out) { *out = weights[1][2] + ns::first.charge; }\n"
    "template <typename T> __global__ void put(T *out, T value) { *out = value; }\n"
    "template <int N> __global__ void scale_total() { total *= N; }\n"
    "namespace ns { __global__ void twin(int *out) { *out = 1; }\n"
    "               __global__ void twin(float *out) { *out = 2; } }\n"
    "__global__ void fetch(float *out, cudaTextureObject_t t) { *out = tex1D<float>(t, 1.5f); }\n"
    "__global__ void census(unsigned *out) {\n"
    "    atomicAdd(out, 1u);\n"
    "    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z)\n"
    "        return;\n"
    "    out[1] = gridDim.x, out[2] = gridDim.y, out[3] = gridDim.z;\n"
    "    out[4] = blockDim.x, out[5] = blockDim.y, out[6] = blockDim.z;\n"
    "}\n"
    "__global__ void __launch_bounds__(96) narrow(unsigned *out) { *out = blockDim.x; }\n"
    "__global__ void far_end(int *out, int last) {\n"
    "    extern __shared__ int room[];\n"
    "    if (threadIdx.x == 1) room[last] = 77;\n"
    "    __syncthreads();\n"
    "    if (threadIdx.x == 0) *out = room[last];\n"
    "}\n"
    "__global__ void give_up(int really) { if (really) __trap(); }\n";

static const char *const instances[] = {
    "put<bool>",      "put<signed char>",   "put<short>",          "put<int>",
    "put<long long>", "put<unsigned char>", "put<unsigned short>", "put<unsigned int>",
    "put<__half>",    "put<float>",         "put<double>",         "put<unsigned long long>",
    "put<float2>",    "put<double2>",       "put<float4>",         "put<particle>"};

const gsh_launch_desc over_line = {sizeof over_line, .threads = {LINE}, .thread_ndim = 1};

static char scratch[PATH_MAX / 2];

void open_scratch(void) {
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/gpushim-test-XXXXXX",
             parent && *parent ? parent : "/tmp");
    if (!mkdtemp(scratch) || setenv("GPUSHIM_CACHE_DIR", scratch, 1) != 0) {
        perror(scratch);
        exit(EXIT_FAILURE);
    }
    unsetenv("GPUSHIM_CACHE_SIZE");
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void remove_scratch(void) {
    nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *write_scratch(const char *name, const void *bytes, int64_t nbytes) {
    char *path = new_host(PATH_MAX);
    snprintf(path, PATH_MAX, "%s/%s", scratch, name);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    const size_t written = fwrite(bytes, 1, (size_t)nbytes, file);
    ck_assert(fclose(file) == 0 && written == (size_t)nbytes);
    return path;
}

const char *ahead_path(bool for_cuda) {
    static char path[PATH_MAX];
    memset(path, 0, sizeof path);
    ck_assert_int_gt(readlink("/proc/self/exe", path, PATH_MAX / 2), 0);
    snprintf(strrchr(path, '/'), PATH_MAX / 2, "/ahead.%s", for_cuda ? "fatbin" : "so");
    return path;
}

gsh_module compile_common(gsh_device on) {
    const gsh_compile_desc desc = {sizeof desc, .instances = instances,
                                   .instance_count = COUNT(instances)};
    gsh_module module;
    OK(gsh_module_compile(on, source, &desc, &module));
    return module;
}

gsh_module new_module(void) {
    const gsh_module module = compile_common(device);
    return *kept_module() = module;
}

gsh_kernel kernel_in(gsh_module module, const char *name) {
    gsh_kernel *kernel = kept_kernel();
    OK(gsh_kernel_find(module, name, NULL, kernel));
    return *kernel;
}

gsh_kernel new_kernel(const char *name) {
    return kernel_in(new_module(), name);
}

gsh_view variable_in(gsh_module module, const char *name) {
    gsh_view view = {.struct_size = sizeof view};
    OK(gsh_module_get_variable(module, name, &view));
    *kept_buffer() = view.buffer;
    return view;
}

gsh_launch new_addition(gsh_kernel add, gsh_view line, int64_t amount) {
    gsh_launch *launch = kept_launch();
    OK(gsh_launch_create(add, &over_line, ARGUMENTS(MEMORY(line), INTEGER(amount)), launch));
    return *launch;
}
