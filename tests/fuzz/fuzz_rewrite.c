/* The CPU device's rewriter of preprocessed source. */
#include "fuzz.h"

#include <cpu/compiler/rewrite.h>

static int64_t count_lines(const char *text) {
    int64_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

void fuzz(char *input, int64_t nbytes) {
    const int64_t lines = count_lines(input);
    writer out = {0}, inputs = {0};
    const compile_request request = {.source = "", .file_name = "kernel.cu"};
    EXPECT(rewrite_source(&request, input, &out, &inputs, &(source_facts){0}) == GSH_OK);
    EXPECT(count_lines(out.chars) == lines);
    free(out.chars);
    free(inputs.chars);
}
