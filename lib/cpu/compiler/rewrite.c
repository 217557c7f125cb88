/* Splits a source into tokens, and writes them out in the host compiler's dialect. */
#include "rewrite.h"

#include "nvidia.h"
#include "token_row.h"

#include <base/error.h>
#include <base/host.h>
#include <stdlib.h>
#include <string.h>

/* Reads `# line "path" flags`, where flag 1 enters a file and flag 3 marks the system's. */
static void read_marker(const char *line, const char *end, edited_token *origin, writer *inputs) {
    const char *open = memchr(line, '"', (size_t)(end - line));
    const char *close = memrchr(line, '"', (size_t)(end - line));
    if (line[1] != ' ' || open == close)
        return;
    origin->file = (token){open + 1, (int)(close - open - 1)};
    origin->line = strtol(line + 1, NULL, 10) - 1;
    origin->is_nvidias = memmem(open, (size_t)(close - open), NVIDIA_FOLDER, strlen(NVIDIA_FOLDER));
    origin->is_users =
        !memchr(close, '3', (size_t)(end - close)) &&
        !memmem(open, (size_t)(close - open), "gpushim/cpu/", strlen("gpushim/cpu/"));
    if (strncmp(close, "\" 1", 3) != 0 || open[1] == '<')
        return;
    source_write_path(origin->file, inputs);
    writer_add(inputs, "\n");
}

static gsh_status split(source *self, const char *code, writer *inputs) {
    edited_token origin = {0};
    const char *counted = code;
    for (token next; (next = token_next(&code)).length;) {
        for (; counted < next.chars; counted++)
            origin.line += *counted == '\n';
        if (*next.chars == '#') {
            code += strcspn(code, "\n");
            read_marker(next.chars, code, &origin, inputs);
            continue;
        }
        TRY(host_grow(&self->tokens, self->count, sizeof(edited_token)));
        origin.token = next;
        self->tokens[self->count++] = origin;
    }
    return GSH_OK;
}

/* Newer GCCs take an `extern __shared__` name in an unnamed namespace for one that the linker can
 * place, and an instance cannot share what is in one. So such namespaces get a name: the one that
 * they have in symbols anyway. */
static void name_namespaces(source *self) {
    bool needed = self->templates.count > 0;
    for (int64_t i = 0; i < self->count; i++)
        needed |=
            self->tokens[i].is_users && is(self, i, "extern") &&
            find(self, i, self->count, "thread_local ; {") < find(self, i, self->count, "; {");
    for (int64_t i = 1; needed && i < self->count; i++) {
        if (!self->tokens[i].is_users || !is(self, i, "namespace") || !is(self, i + 1, "{"))
            continue;
        writer_add(&self->tokens[i - 1].addition, "%s", is(self, i - 1, "inline") ? "" : " inline");
        writer_add(&self->tokens[i].addition, " _GLOBAL__N_1");
    }
}

/* The end of the asm statement at `i`, or `i` if there is none or it has no instructions. */
static int64_t skip_ptx(const source *self, int64_t i) {
    if (!(self->tokens[i].is_users || self->tokens[i].is_nvidias) ||
        !is(self, i, "asm __asm __asm__"))
        return i;
    const int64_t open = i + 1 + is(self, i + 1, "volatile __volatile __volatile__");
    const bool is_empty = is(self, open + 1, "\"\"") && is(self, open + 2, ": )");
    return is(self, open, "(") && !is_empty ? skip(self, open) : i;
}

/* Sources for bare NVRTC define int64_t themselves, as long long. The host's is a long. */
static bool is_surplus_long(const source *self, int64_t i) {
    if (!self->tokens[i].is_users || !is(self, i, "long") || !is(self, i + 1, "long"))
        return false;
    const int64_t name = i + 2 + is(self, i + 2, "int");
    return is(self, name, "int64_t uint64_t") && is(self, name + 1, ";");
}

/* C++ has no place for alignas after what __shared__ stands for, which ends in its model. */
static bool is_shared_alignas(const source *self, int64_t i) {
    return self->tokens[i].is_users && is(self, i, "alignas") && is(self, i + 1, "(") &&
           is(self, i - 4, "\"global-dynamic\"");
}

static gsh_status write_pieces(source *self, char *code, writer *out) {
    const char *written = code;
    for (int64_t i = 0, blank_end = 0; i < self->count; i++) {
        edited_token *each = &self->tokens[i];
        if ((is(self, i, "__global__ __device__ __constant__") || is_surplus_long(self, i) ||
             each->is_dropped) &&
            blank_end <= i)
            blank_end = i + 1;
        else if (is_shared_alignas(self, i)) {
            blank_end = i + 1;
            writer_add(&each->addition, "__attribute__((aligned");
            writer_add(&self->tokens[skip(self, i + 1) - 1].addition, "))");
        } else if (is(self, i, "__launch_bounds__"))
            blank_end = skip(self, i + 1);
        else if (skip_ptx(self, i) > i) {
            blank_end = skip_ptx(self, i);
            const int64_t open = find(self, i, blank_end, "(");
            if (!each->is_nvidias || !source_translate_ptx(self, open, &each->addition))
                writer_add(&each->addition, "::gsh::cpu::inline_ptx()");
        }
        const char *end = each->token.chars + each->token.length;
        for (char *c = code + (each->token.chars - code); i < blank_end && c < end; c++)
            *c = *c == '\n' ? '\n' : ' ';
        if (each->becomes_inline) {
            writer_add(out, "%.*sinline ", (int)(each->token.chars - written), written);
            written = each->token.chars;
        }
        out->failed |= each->addition.failed;
        if (each->addition.length) {
            writer_add(out, "%.*s%s", (int)(end - written), written, each->addition.chars);
            written = end;
        }
    }
    writer_add(out, "%s", written);
    return out->failed ? fail_host_memory((int64_t)strlen(code)) : GSH_OK;
}

gsh_status rewrite_source(const compile_request *request, char *code, writer *out, writer *inputs,
                          source_facts *facts) {
    source self = {0};
    gsh_status status = split(&self, code, inputs);
    if (status == GSH_OK && request->is_checked)
        source_test_indices(&self);
    if (status == GSH_OK)
        status = source_add_exports(&self);
    if (status == GSH_OK)
        status = source_guard_gaps(&self, request);
    *facts = (source_facts){.has_templates = self.templates.count > 0,
                            .may_need_lockstep = source_prepare_lockstep(&self)};
    /* After lockstep's marks, which end where a statement begins. */
    if (status == GSH_OK)
        status = source_number_calls(&self);
    if (status == GSH_OK) {
        if (facts->has_templates)
            source_widen_linkage(&self);
        name_namespaces(&self);
        status = write_pieces(&self, code, out);
    }
    for (int64_t i = 0; i < self.count; i++)
        free(self.tokens[i].addition.chars);
    free(self.tokens);
    text_list_clear(&self.templates);
    return status;
}
