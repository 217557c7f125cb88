/* The revision of whole programs, under a compiler that refuses everything. */
#include "fuzz.h"

#include <compiler/revise/revise.h>

static int64_t count_lines(const char *text) {
    int64_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static gsh_status refuse(void *source, const compile_request *request, program *out) {
    EXPECT(count_lines(request->source) == count_lines(source));
    return fail(GSH_COMPILE_ERROR, "k.cu(1): dynamic initialization is not supported");
}

void fuzz(char *input, int64_t nbytes) {
    const char *const names[] = {"a.h"}, *const texts[] = {input + strlen(input) / 2};
    const compile_request request = {input, "k.cu", .header_names = {names, 1},
                                     .header_texts = {texts, 1}};
    program made = {0};
    EXPECT(compile_or_revise(&(compiler){refuse, input}, &request, &made) == GSH_COMPILE_ERROR);
    program_clear(&made);
}
