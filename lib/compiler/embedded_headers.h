/* The headers that kernels may include, which the build embeds so that compiling needs no installed
 * file: gpushim/kernel.cuh and all under gpushim/cpu. A null name ends the list. */
#ifndef COMPILER_EMBEDDED_HEADERS_H
#define COMPILER_EMBEDDED_HEADERS_H

typedef struct embedded_header {
    const char *name; /* as #include names it, such as "gpushim/kernel.cuh" */
    const char *text;
} embedded_header;

extern const embedded_header embedded_headers[];
/* Of all their names and texts. */
extern const char embedded_headers_digest[];

#endif
