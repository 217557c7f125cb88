#include "fuzz.h"

#include <compiler/embedded_headers.h>
#include <stdio.h>

/* In place of the list that the build generates. */
const embedded_header embedded_headers[] = {{NULL, NULL}};

void give_up(const char *file, int line, const char *claim) {
    fprintf(stderr, "%s:%d: expected %s; the last message was: %s\n", file, line, claim,
            error_message());
    abort();
}

bool accepted(gsh_status status, gsh_status refusal) {
    EXPECT(status == GSH_OK || (status == refusal && *error_message()));
    error_write("%s", "");
    return status == GSH_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    OWNED char *input = NULL;
    EXPECT(host_allocate((int64_t)size + 1, &input) == GSH_OK);
    memcpy(input, data, size);
    fuzz(input, (int64_t)size);
    return 0;
}
