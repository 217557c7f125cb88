#include "porting_hints.h"

#include "tokens.h"
#include <base/error.h>
#include <base/host.h>

#include <stddef.h>
#include <string.h>

/* Each test is given a word and the code after it. */

static bool is_opencl(token word, const char *at) {
    return token_is(word, "__kernel");
}

static bool is_host_thrust(token word, const char *at) {
    /* Headers and functions, which mostly share their names. Others, such as complex, are fine. */
    static const char names[] =
        "device_vector host_vector universal_vector device_ptr device_malloc raw_pointer_cast sort "
        "stable_sort sort_by_key stable_sort_by_key reduce reduce_by_key transform "
        "transform_reduce scan inclusive_scan exclusive_scan binary_search lower_bound upper_bound "
        "adjacent_difference copy copy_if fill sequence for_each count count_if unique gather "
        "scatter inner_product min_element max_element";
    if (!token_is(word, "thrust"))
        return false;
    const token mark = token_next(&at);
    return (token_is(mark, "/") || (token_is(mark, ":") && token_is(token_next(&at), ":"))) &&
           token_is_among(token_next(&at), names);
}

static const struct {
    bool (*applies)(token word, const char *at);
    const char *text;
} topics[] = {
    {is_opencl,
     "The source uses OpenCL's __kernel, but gpushim compiles CUDA C++, for the CPU too. Write "
     "__global__ for __kernel, __shared__ for __local, nothing for __global, and blockIdx.x * "
     "blockDim.x + threadIdx.x for get_global_id(0)."},
    {is_host_thrust,
     "The source uses Thrust's host side, but only device code is compiled. Hold the data in a "
     "buffer (gsh_buffer_allocate; in Python, dev.upload) instead of a device_vector, and call "
     "gpushim's sort, argsort, searchsorted, cumsum, diff or sum (in Python, gs.sort and so on) "
     "from the host."},
};

enum { TOPIC_COUNT = sizeof topics / sizeof *topics };

typedef struct findings {
    bool used[TOPIC_COUNT];
    bool defines_kernel; /* the source gives that name its own meaning */
} findings;

static gsh_status examine(const char *source, findings *found) {
    OWNED char *code = NULL;
    TRY(tokens_prepare(source, &code));
    const char *at = code;
    for (token last = {"", 0}, word; (word = token_next(&at)).length; last = word) {
        found->defines_kernel |=
            token_is(word, "__kernel") && token_is_among(last, "define struct class using");
        if (token_is(last, "include") && *word.chars == '"')
            at = word.chars + 1, word = token_next(&at);
        for (int i = 0; i < TOPIC_COUNT; i++)
            found->used[i] |= topics[i].applies(word, at);
    }
    return GSH_OK;
}

static bool is_file_name(const char *source) {
    const char *dot = strrchr(source, '.');
    return dot && !strpbrk(source, "\n;{#") &&
           token_is_among((token){dot, (int)strlen(dot)}, ".cu .cuh .cpp .c .h");
}

gsh_status porting_hints_write(const compile_request *request, writer *out) {
    if (is_file_name(request->source))
        writer_add(out, "The source is the name of a file. Give the file's text, or in Python its "
                        "name as a pathlib.Path.\n");
    findings found = {0};
    TRY(examine(request->source, &found));
    for (int64_t i = 0; i < request->header_texts.count; i++)
        TRY(examine(request->header_texts.items[i], &found));
    for (int i = 0; i < TOPIC_COUNT; i++) {
        const bool own = topics[i].applies == is_opencl && found.defines_kernel;
        if (found.used[i] && !own)
            writer_add(out, "%s\n", topics[i].text);
    }
    return GSH_OK;
}
