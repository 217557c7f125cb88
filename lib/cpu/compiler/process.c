#include "process.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* That of another namespace gives the same numbers to other processes. */
static bool is_own_proc(void) {
    char self[32] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

/* Stopped first, it starts no other child, and reaps none whose number could be used again. */
void process_end_tree(pid_t child) {
    kill(child, SIGSTOP);
    char path[64], numbers[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", child, child);
    FILE *file = is_own_proc() ? fopen(path, "re") : NULL;
    if (file) {
        numbers[fread(numbers, 1, sizeof numbers - 1, file)] = '\0';
        fclose(file);
    }
    /* Each whole number ends in a space. */
    char *at = numbers;
    for (long next; (next = strtol(at, &at, 10)) > 0 && *at == ' ';)
        process_end_tree((pid_t)next);
    kill(child, SIGKILL);
}
