/* What the library and a kernel compiled for the CPU device agree on. Modules bake it in, so a
 * struct only ever grows at its end, and the version grows with it. Blocks, and the threads of a
 * block, are numbered from 0 with x fastest. */
#ifndef GPUSHIM_CPU_ABI_H
#define GPUSHIM_CPU_ABI_H

#include <stdint.h>

/* A module defines a gsh_cpu_module whose name ends in its version, which the library thus reads
 * without running any of its code. The library loads every version up to its own. */
#define GSH_CPU_MODULE gpushim_cpu_module_v2

typedef struct gsh_cpu_votes {
    uint32_t yes, all;
} gsh_cpu_votes;

typedef struct gsh_cpu_lanes {
    uint64_t values[32]; /* of the lanes in `mask` */
    uint32_t mask;
} gsh_cpu_lanes;

/* One host thread's part in a launch. A block starts as a plain loop over its threads. The first of
 * them to need the library calls begin_block, and from then on the library runs the later ones. */
typedef struct gsh_cpu_launch {
    uint32_t grid[3], block[3];
    void **arguments; /* points to each value */
    void (*begin_block)(struct gsh_cpu_launch *self, int64_t block, uint32_t thread);
    /* For that same thread, once it has left the kernel. Waits for all the others. */
    void (*end_block)(struct gsh_cpu_launch *self);
    gsh_cpu_votes (*meet_block)(struct gsh_cpu_launch *self, uint32_t vote);
    /* The result lasts until the thread's next call. */
    const gsh_cpu_lanes *(*meet_lanes)(struct gsh_cpu_launch *self, uint32_t mask, uint64_t value);
    /* Gives the lanes that come to the same line of the source. */
    uint32_t (*converge)(struct gsh_cpu_launch *self, uint32_t line);
    /* Ends the launch, and does not return. */
    void (*stop)(struct gsh_cpu_launch *self, const char *reason);
    /* Returns once each other thread of the block has exited, waits or has paused. Gives 0. */
    uint32_t (*pause)(struct gsh_cpu_launch *self);
} gsh_cpu_launch;

/* The section "gsh_kernels" holds a pointer to one of these for each kernel. */
typedef struct gsh_cpu_kernel {
    const char *name;
    /* Runs `count` blocks, from number `first`. */
    void (*run)(gsh_cpu_launch *launch, int64_t first, int64_t count);
    int64_t parameter_count;
    const int64_t *parameter_sizes;
    /* Runs one thread of the block that has begun. */
    void (*run_thread)(gsh_cpu_launch *launch, uint32_t thread);
    const void *(*address)(void);
    const char *(*type)(void); /* a text that ends in "= TYPE]" */
    int64_t is_builtin;        /* 1 for one of the library's own */
} gsh_cpu_kernel;

/* Likewise the section "gsh_variables", in compiled source. */
typedef struct gsh_cpu_variable {
    const volatile void *address;
    const char *(*type)(void);
} gsh_cpu_variable;

/* The thread-local symbols that a module leaves undefined all name its dynamic shared memory. */
typedef struct gsh_cpu_module {
    const gsh_cpu_kernel *const *kernels, *const *kernels_end;
    const gsh_cpu_variable *const *variables, *const *variables_end;
} gsh_cpu_module;

/* The two handles are one type to a compiler, so only a tag tells a kernel that it has the other.
 */
enum { GSH_CPU_TEXTURE_TAG = 0x47534854, GSH_CPU_SURFACE_TAG = 0x47534853 };

/* A cudaTextureObject_t is the address of one of these. A fetch gives four channels, as the bits of
 * floats or of 32-bit integers. */
typedef struct gsh_cpu_texture {
    uint32_t tag;
    void (*fetch)(const struct gsh_cpu_texture *self, const float position[3], uint32_t texel[4]);
    /* For layers and cubemaps, whose position is a direction. */
    void (*fetch_layer)(const struct gsh_cpu_texture *self, const float position[3], uint32_t layer,
                        uint32_t texel[4]);
    /* For linear memory. */
    void (*fetch_index)(const struct gsh_cpu_texture *self, int32_t index, uint32_t texel[4]);
    /* Since version 2. Gives one channel of the four texels that a linear filter would blend. */
    void (*gather)(const struct gsh_cpu_texture *self, float x, float y, int32_t channel,
                   uint32_t texels[4]);
} gsh_cpu_texture;

/* A cudaSurfaceObject_t is the address of one of these. Layers and faces are planes. */
typedef struct gsh_cpu_surface {
    uint32_t tag;
    char *data; /* dense */
    int64_t row_bytes, rows, planes;
} gsh_cpu_surface;

#endif
