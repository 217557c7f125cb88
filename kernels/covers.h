/* Ties code that chooses among a public enum's constants to that enum.
 *
 *     COVERS(gsh_method_constant, GSH_METHOD_CG, GSH_METHOD_GMRES)
 *
 * says that the code below it handles, or refuses, each constant from the first to the last. A new
 * constant stops the build at each of these, with an error that names it. Unlike a switch, this
 * also serves tables, chains of tests and rules such as "a float of 2 bytes is a float16". */
#ifndef KERNELS_COVERS_H
#define KERNELS_COVERS_H

#ifdef __NVCC__
/* The host compiler checks the same files. */
#define COVERS(tag, first, last)
#else
#define COVERS(tag, first, last) COVERS_NUMBERED(__COUNTER__, tag, first, last)
#define COVERS_NUMBERED(number, ...) COVERS_AS(number, __VA_ARGS__)
#define COVERS_AS(number, tag, first, last)                                                        \
    __attribute__((unused)) static inline void covers_##number(enum tag any) {                     \
        switch (any) {                                                                             \
        case first ... last:                                                                       \
            break;                                                                                 \
        }                                                                                          \
    }
#endif

#endif
