/* Facts about the machine and the process. */
#ifndef BASE_HOST_H
#define BASE_HOST_H

#include <gpushim.h>
#include <stdbool.h>

int64_t host_total_memory(void);

/* Sets the pointer at `variable` to zeroed memory from calloc. */
gsh_status host_allocate(int64_t nbytes, void *variable);

/* The same for `count` of what that pointer points to. */
#define ALLOCATE_ARRAY(count, variable)                                                            \
    host_allocate((int64_t)(count) * (int64_t)sizeof **(variable), variable)

/* Copies `length` bytes of text, or all of it if that is negative, to memory from malloc. */
gsh_status host_copy_text(const char *text, int64_t length, char **copy);

/* Makes room for one more, zeroed item in the array at `variable`, which holds `count` and has only
 * ever been grown by this. */
gsh_status host_grow(void *variable, int64_t count, int64_t item_bytes);

/* `OWNED char *p = NULL;` is freed on every way out of the scope. */
void free_at(void *variable);
#define OWNED __attribute__((cleanup(free_at)))

/* Exit has begun once this is called, from an exit handler. */
void host_begin_exit(void);
/* Adds that handler, the first time. */
void host_watch_exit(void);
bool host_is_exiting(void);

#endif
