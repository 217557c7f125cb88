#include "guards.h"

#include <compiler/tokens.h>
#include <string.h>

static bool asks_for_newer(const char *at) {
    if (!token_is(token_next(&at), "#") || !token_is(token_next(&at), "if"))
        return false;
    const char *end = at + strcspn(at, "\n");
    for (token word; (word = token_next(&at)).length && at < end;)
        if (token_is(word, "__CUDA_ARCH__") && token_is(token_next(&at), ">"))
            return true;
    return false;
}

void guards_mark(const char *text, writer *out) {
    const char *at = strstr(text, "__CUDA_ARCH__") ? text : "";
    bool in_head = false;
    for (token word; (word = token_next(&at)).length;) {
        if (in_head && token_is(word, "{") && asks_for_newer(at)) {
            writer_add(out, "%.*s(void)" GUARD_MARK ";", (int)(at - text), text);
            text = at;
        }
        in_head = token_is(word, "__global__") || (in_head && !token_is_among(word, "{ ; #"));
    }
    writer_add(out, "%s", text);
}
