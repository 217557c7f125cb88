/* Several kinds of GPU with one cache, as a cluster's nodes have in a shared home. This needs NVRTC
 * and no GPU. */
#include "../suite.h"
#include "target.h"

#include <stdio.h>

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
