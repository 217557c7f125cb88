/* Cache entries, with a wrong checksum and with a right one. */
#include "fuzz.h"

#include <compiler/program_cache.h>
#include <stdio.h>

static bool same_programs(const program *a, const program *b) {
    bool same = a->binary_bytes == b->binary_bytes && a->entry_count == b->entry_count &&
                memcmp(a->binary, b->binary, (size_t)a->binary_bytes) == 0 &&
                !strcmp(a->log, b->log) && a->gives_functions == b->gives_functions &&
                a->takes_functions == b->takes_functions;
    for (int64_t i = 0; same && i < a->entry_count; i++) {
        const program_entry *left = &a->entries[i], *right = &b->entries[i];
        same = left->kind == right->kind && !strcmp(left->name, right->name) &&
               !strcmp(left->symbol, right->symbol) && !strcmp(left->type, right->type);
    }
    return same;
}

static void overwrite(const digest *key, const char *bytes, int64_t nbytes) {
    char name[2 * DIGEST_LENGTH];
    snprintf(name, sizeof name, "%s.gsh", key->hex);
    FILE *file = fopen(name, "r+b");
    EXPECT(file && (int64_t)fwrite(bytes, 1, (size_t)nbytes, file) == nbytes && !fclose(file));
}

void fuzz(char *input, int64_t nbytes) {
    /* An entry names files, and these must stay within the scratch folder. */
    if (memchr(input, '/', (size_t)nbytes) || memmem(input, (size_t)nbytes, "..", 2))
        return;
    __attribute__((cleanup(cache_close))) cache store;
    EXPECT(setenv("GPUSHIM_CACHE_DIR", ".", 1) == 0 && unsetenv("GPUSHIM_CACHE_SIZE") == 0);
    EXPECT(cache_open(&store) == GSH_OK && store.folder >= 0);
    const fingerprint print = {.key = sha256_finish((sha256){0})};
    __attribute__((cleanup(program_clear))) program first = {0}, second = {0}, damaged = {0};

    cache_write(&store, &print.key, input, nbytes);
    if (program_fetch(&store, &print, &first)) {
        program_keep(&store, &print, &first, 0);
        EXPECT(program_fetch(&store, &print, &second) && same_programs(&first, &second));
    }
    /* No entry begins with a zero. */
    input[0] = '\0';
    overwrite(&print.key, input, nbytes + 1);
    EXPECT(!program_fetch(&store, &print, &damaged) && !damaged.binary);
}
