#include "macros.h"

#include "search_path.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static int name_length(const char *text) {
    int length = 0;
    if (isalpha((unsigned char)*text))
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
    return length;
}

/* Whether `text` would end where its line ends. */
static bool fits_a_line(const char *text) {
    size_t length = strlen(text);
    while (isspace((unsigned char)text[length - 1]))
        length--;
    return !strpbrk(text, "\r\n") && !strstr(text, "/*") && text[length - 1] != '\\';
}

bool macros_take(const string_list *options, int64_t *index, writer *header) {
    int64_t last = *index;
    const char *defined = option_value(options->items[last], "-D --define-macro");
    const char *text =
        defined ? defined : option_value(options->items[last], "-U --undefine-macro");
    if (text && !*text && last + 1 < options->count)
        text = options->items[++last];
    const int name = text ? name_length(text) : 0;
    if (name == 0 || strncmp(text, "NDEBUG", strlen("NDEBUG")) == 0 || !fits_a_line(text) ||
        !strchr(defined ? "=(" : "", text[name]))
        return false;
    writer_add(header, "#undef %.*s\n", name, text);
    const int head = (int)strcspn(text, "=");
    if (defined)
        writer_add(header, "#define %.*s %s\n", head, text, text[head] ? text + head + 1 : "1");
    *index = last;
    return true;
}

void macros_write_line(writer *out, int64_t line, const char *name) {
    writer_add(out, "#line %" PRId64 " \"", line);
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        if (*c < ' ' || strchr("\"\\?", *c))
            writer_add(out, "\\%03o", *c);
        else
            writer_add(out, "%c", *c);
    writer_add(out, "\"\n");
}
