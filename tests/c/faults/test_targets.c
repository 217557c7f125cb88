/* Several kinds of GPU with one cache, as a cluster's nodes have in a shared home. This needs NVRTC
 * and no GPU. */
#include "../suite.h"
#include "target.h"

#include <stdio.h>
#include <stdlib.h>

static bool needs_compiling(int architecture) {
    binary_facts binary;
    bool compiled = false;
    char expected[32];
    OK(compile_for(architecture, &binary, &compiled));
    snprintf(expected, sizeof expected, "a cubin for sm_%d", architecture);
    ck_assert_str_eq(binary.description.chars, expected);
    return compiled;
}

TEST(each_kind_of_gpu_has_its_own_entry_in_the_cache) {
    static const int architectures[] = {80, 86, 90};
    for (int i = 0; i < COUNT(architectures); i++)
        ck_assert(needs_compiling(architectures[i]));
    for (int i = 0; i < COUNT(architectures); i++)
        ck_assert(!needs_compiling(architectures[i]));
}

TEST(a_gpus_program_tells_which_references_each_kernel_uses) {
    static const char source[] =
        "#include <pycuda-helpers.hpp>\n"
        "texture<fp_tex_double, 3> volume, unused;\n"
        "surface<void, 2> canvas;\n"
        "__device__ __noinline__ void draw() { surf2Dwrite(1, canvas, 0, 0); }\n"
        "extern \"C\" __global__ void a(double *out) { *out = fp_tex3D(volume, 0, 0, 0); }\n"
        "extern \"C\" __global__ void b() { draw(); }\n"
        "extern \"C\" __global__ void c() {}\n";
    writer uses = {0};
    OK(list_reference_uses(source, &uses));
    ck_assert_str_eq(uses.chars, "a volume\nb canvas\n");
    free(uses.chars);
}
