/* The host's C++ compiler, and a private folder for it to work in. */
#ifndef CPU_COMPILER_HOST_COMPILER_H
#define CPU_COMPILER_HOST_COMPILER_H

#include <base/text.h>
#include <base/text_list.h>
#include <sys/types.h>

/* Start from zero. */
typedef struct host_compiler {
    text_list command; /* the compiler's path, and any words that came with it */
    char *folder;
    /* For the exit of the process, and guarded by LOCK_COMPILER. */
    struct host_compiler *next;
    pid_t compiler; /* 0 unless one is running */
} host_compiler;

/* Fails with GSH_NO_COMPILER. */
gsh_status host_compiler_open(host_compiler *self);
/* Removes the folder. So does the exit of the process, after which all fails with GSH_EXITING. */
void host_compiler_close(host_compiler *self);

/* Writes `head` and `text` to `part`/`name` in the folder. */
gsh_status host_compiler_write(const host_compiler *self, const char *part, const char *name,
                               const char *head, const char *text);

/* Makes `part`/`name` a symbolic link, which the folder's removal does not follow. */
gsh_status host_compiler_link(const host_compiler *self, const char *part, const char *name,
                              const char *target);

/* Runs the compiler, adds what it says to `log`, and gives the file that it made, from malloc.
 * Fails with GSH_COMPILE_ERROR. */
gsh_status host_compiler_run(host_compiler *self, const text_list *arguments, writer *log,
                             char **made, int64_t *nbytes);

#endif
