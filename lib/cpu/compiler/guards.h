/* A kernel may be wholly under a test such as `#if __CUDA_ARCH__ >= 800`. A GPU passes it, and the
 * CPU would run an empty kernel. So such a body gets a mark, and one that has nothing else after
 * preprocessing stops its launch. */
#ifndef CPU_COMPILER_GUARDS_H
#define CPU_COMPILER_GUARDS_H

#include <base/text.h>

/* The mark is the statement (void)GUARD_MARK; */
#define GUARD_MARK "\"gsh_guarded\""

/* Writes a source with its marks. Every line keeps its number. */
void guards_mark(const char *text, writer *out);

#endif
