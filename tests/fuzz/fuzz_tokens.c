/* The tokenizer, and the two readers of raw source: the search for headers, and the advice. */
#include "fuzz.h"

#include <compiler/fingerprint.h>
#include <compiler/porting_hints.h>
#include <compiler/tokens.h>

void fuzz(char *input, int64_t nbytes) {
    OWNED char *code = NULL;
    EXPECT(tokens_prepare(input, &code) == GSH_OK);
    const char *at = code, *end = code + strlen(code), *before = code;
    for (token next; (next = token_next(&at)).length; before = at)
        EXPECT(next.chars >= before && next.chars + next.length == at && at <= end);
    EXPECT(at == end);

    const compile_request request = {.source = input, .file_name = "kernel.cu"};
    writer advice = {0};
    EXPECT(porting_hints_write(&request, &advice) == GSH_OK);
    free(advice.chars);

    /* Headers are looked for on disk, and must stay within the scratch folder. */
    if (strstr(code, "\"/") || strstr(code, "</") || strstr(code, ".."))
        return;
    __attribute__((cleanup(fingerprint_clear))) fingerprint print = {0};
    accepted(fingerprint_take(&request, "", &print), GSH_NOT_SUPPORTED);
}
