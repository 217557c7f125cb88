/* An entry is a run of fields, each ending in a zero, and then the binary:
 *   the format; a path and a stamp for each input that the key does not cover, then "";
 *   the log; the two facts about function pointers;
 *   a kind, name, symbol and type for each of the program's entries, then "". */
#include "program_cache.h"

#include <base/error.h>
#include <base/host.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char format[] = "gpushim program 2";
static const char *const kinds[ENTRY_KIND_COUNT] = {"kernel",      "variable",  "use",
                                                    "other's use", "reference", "reference's use"};

static phrase stamp(const struct stat *facts) {
    phrase out;
    snprintf(out.chars, sizeof out.chars, "%jd %jd.%ld", (intmax_t)facts->st_size,
             (intmax_t)facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec);
    return out;
}

static void add_field(writer *out, const char *text) {
    writer_add(out, "%s%c", text, '\0');
}

/* Such inputs are the system's headers, which are too many to read at every hit. */
static bool add_inputs(writer *out, const fingerprint *print, const writer *inputs, time_t start) {
    OWNED char *paths = NULL;
    if (inputs->failed || host_copy_text(inputs->chars ? inputs->chars : "", -1, &paths) != GSH_OK)
        return false;
    char *rest = NULL;
    for (char *path = strtok_r(paths, "\n", &rest); path; path = strtok_r(NULL, "\n", &rest)) {
        struct stat facts;
        /* One that has gone was the backend's copy of text in memory. */
        if (stat(path, &facts) != 0 || fingerprint_covers(print, path))
            continue;
        if (facts.st_ctime >= start)
            return false;
        add_field(out, path);
        add_field(out, stamp(&facts).chars);
    }
    add_field(out, "");
    return true;
}

static void add_entries(writer *out, const program *self) {
    for (int64_t i = 0; i < self->entry_count; i++) {
        const program_entry *entry = &self->entries[i];
        add_field(out, kinds[entry->kind]);
        add_field(out, entry->name);
        add_field(out, entry->symbol);
        add_field(out, entry->type);
    }
    add_field(out, "");
}

void program_keep(const cache *store, const fingerprint *print, const program *self, time_t start) {
    writer fields = {0};
    add_field(&fields, format);
    const bool settled = add_inputs(&fields, print, &self->inputs, start);
    add_field(&fields, self->log ? self->log : "");
    add_field(&fields, self->gives_functions ? "gives" : "");
    add_field(&fields, self->takes_functions ? "takes" : "");
    add_entries(&fields, self);
    const int64_t nbytes = fields.length + self->binary_bytes;
    OWNED char *bytes = NULL;
    if (settled && !fields.failed && host_allocate(nbytes, &bytes) == GSH_OK) {
        memcpy(bytes, fields.chars, (size_t)fields.length);
        memcpy(bytes + fields.length, self->binary, (size_t)self->binary_bytes);
        cache_write(store, &print->key, bytes, nbytes);
    }
    free(fields.chars);
}

typedef struct reader {
    const char *at, *end;
} reader;

/* Past the last field, gives "" and leaves nothing for the binary. */
static const char *next_field(reader *self) {
    const char *field = self->at, *zero = memchr(field, 0, (size_t)(self->end - field));
    self->at = zero ? zero + 1 : self->end;
    return zero ? field : "";
}

static bool inputs_are_unchanged(reader *from) {
    for (const char *path; *(path = next_field(from));) {
        struct stat facts;
        if (stat(path, &facts) != 0 || strcmp(stamp(&facts).chars, next_field(from)) != 0)
            return false;
    }
    return true;
}

static gsh_status read_program(reader *from, program *out) {
    TRY(host_copy_text(next_field(from), -1, &out->log));
    out->gives_functions = *next_field(from);
    out->takes_functions = *next_field(from);
    for (const char *word; *(word = next_field(from));) {
        entry_kind kind = ENTRY_KIND_COUNT - 1;
        while (kind > 0 && strcmp(word, kinds[kind]) != 0)
            kind--;
        const char *name = next_field(from);
        const char *symbol = next_field(from);
        TRY(program_add_entry(out, kind, name, symbol, next_field(from)));
    }
    out->binary_bytes = from->end - from->at;
    TRY(host_allocate(out->binary_bytes + 1, &out->binary));
    memcpy(out->binary, from->at, (size_t)out->binary_bytes);
    return GSH_OK;
}

bool program_fetch(const cache *store, const fingerprint *print, program *out) {
    OWNED char *bytes = NULL;
    int64_t nbytes = 0;
    if (!cache_read(store, &print->key, &bytes, &nbytes))
        return false;
    reader from = {bytes, bytes + nbytes};
    const bool found = strcmp(next_field(&from), format) == 0 && inputs_are_unchanged(&from) &&
                       read_program(&from, out) == GSH_OK && out->binary_bytes > 0;
    if (!found)
        program_clear(out);
    return found;
}
