/* Other processes. */
#ifndef CPU_COMPILER_PROCESS_H
#define CPU_COMPILER_PROCESS_H

#include <sys/types.h>

/* Kills a child, and its descendants as far as /proc lists them. */
void process_end_tree(pid_t child);

#endif
