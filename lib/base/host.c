#include "host.h"

#include "error.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t host_total_memory(void) {
    static _Atomic int64_t total;
    if (!total)
        total = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return total;
}

gsh_status host_allocate(int64_t nbytes, void *variable) {
    void *memory = nbytes > host_total_memory() ? NULL : calloc(1, nbytes ? (size_t)nbytes : 1);
    memcpy(variable, &memory, sizeof memory);
    return memory ? GSH_OK : fail_host_memory(nbytes); /* NOLINT(clang-analyzer-unix.Malloc) */
}

gsh_status host_copy_text(const char *text, int64_t length, char **copy) {
    length = length < 0 ? (int64_t)strlen(text) : length;
    *copy = strndup(text, (size_t)length);
    return *copy ? GSH_OK : fail_host_memory(length + 1);
}

gsh_status host_grow(void *variable, int64_t count, int64_t item_bytes) {
    char **items = variable;
    /* The capacity doubles, so it is full whenever the count is a power of two. */
    if ((count & (count - 1)) == 0) {
        const int64_t nbytes = (count ? 2 * count : 1) * item_bytes;
        char *larger = realloc(*items, (size_t)nbytes);
        if (!larger)
            return fail_host_memory(nbytes);
        *items = larger;
    }
    memset(*items + count * item_bytes, 0, (size_t)item_bytes);
    return GSH_OK;
}

void free_at(void *variable) {
    void *memory;
    memcpy(&memory, variable, sizeof memory);
    free(memory);
}

static _Atomic bool exiting;

void host_begin_exit(void) {
    exiting = true;
}

void host_watch_exit(void) {
    static atomic_flag watching = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&watching))
        atexit(host_begin_exit);
}

bool host_is_exiting(void) {
    return exiting;
}
