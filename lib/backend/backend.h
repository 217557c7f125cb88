/* The table of functions through which core reaches a device. Core has checked every argument.
 * A function that fails leaves a message with fail(). All are thread-safe.
 *
 * Only `synchronize` can break another library's stream capture. A function that is given a stream
 * fails with GSH_CAPTURING, and does nothing, if that stream is being captured, or is the default
 * one while a blocking stream is. The exceptions are `launch` on the captured stream itself, and
 * those that only ask about a stream. */
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include "property_table.h"
#include "scan_job.h"
#include "sort_job.h"
#include <compiler/program.h>

#include <gpushim.h>
#include <stdbool.h>
#include <string.h>

typedef struct backend backend;

/* What a backend's allocations usually have. CUDA promises less, so core checks. */
enum { BACKEND_ALIGNMENT = 512 };

typedef struct backend_device {
    const backend *backend;
    void *state; /* the backend's own */
    char id[16]; /* "cpu" or "cuda:N" */
} backend_device;

/* Null is the default stream, with the rules of CUDA's legacy stream: its work and that of
 * blocking streams wait for each other. */
typedef struct native_stream_s *native_stream;

/* The calling thread's own default stream, which is a blocking one. */
#define PER_THREAD_STREAM ((native_stream)2)

/* Whether another library's stream is the default one, which CUDA writes as 0 or 1. */
static inline bool is_legacy_stream(const void *foreign) {
    return (uintptr_t)foreign <= 1;
}

typedef struct native_event_s *native_event;
typedef struct native_array_s *native_array;
typedef struct native_kernel_s *native_kernel;
typedef struct native_module_s *native_module;
typedef struct native_graph_s *native_graph;
typedef uint64_t native_texture;
typedef uint64_t native_surface;

#define PROPERTY_CONSTANT(key, ...) PROPERTY_##key,
typedef enum property { PROPERTY_TABLE(PROPERTY_CONSTANT) PROPERTY_COUNT } property;

typedef struct property_value {
    bool known; /* false if this kind of device has no such property */
    int64_t number;
    char text[256];
} property_value;

typedef enum direction { TO_DEVICE, TO_HOST } direction;

/* What a GPU knows of a byte that gpushim did not allocate. */
typedef struct pointer_place {
    char *address;     /* by which its kernels reach the byte */
    bool host_visible; /* at that same address */
    bool anywhere;     /* page-locked or managed, so that every GPU can use it */
    int32_t maker;     /* the ordinal of the GPU under which it was allocated or locked */
} pointer_place;

typedef struct array_format {
    int32_t dtype;
    int32_t ndim; /* of one image: 2 for a cubemap */
    int64_t texel_bytes;
    /* x, y, z; 1 for an axis that the array lacks. Layers and faces lie along z, faces fastest. */
    int64_t extent[3];
    int32_t kind;
    /* How the hardware sees a texel: 1, 2 or 4 words of at most 32 bits. A 64-bit number is two of
     * GSH_INT32, a complex64 two of GSH_FLOAT32, and 3 channels are 4. */
    int32_t word_dtype, words;
    bool writable;
} array_format;

typedef struct array_region {
    int64_t origin[3], extent[3]; /* x, y, z, in texels */
} array_region;

/* What a texture reads: an array, or else linear memory, which with 2 axes has a pitch in bytes. */
typedef struct texture_source {
    native_array array;
    void *memory;
    int64_t pitch;
} texture_source;

/* As the hardware takes it. */
typedef struct texture_format {
    bool linear, normalized_coords, normalized_values;
    int32_t address[3]; /* x, y, z */
    uint32_t border[4]; /* each word as a fetch gives it: the bits of a float, or an integer */
} texture_format;

/* The bytes that a kernel's argument stands for. */
typedef struct lent_memory {
    uintptr_t start;
    uint64_t nbytes;
    bool is_read_only;
} lent_memory;

typedef struct launch_shape {
    uint32_t grid[3], block[3];
    uint32_t shared_bytes;
    /* Unless 0, the arguments' values lie in a block of this size, at kernel_facts' offsets. */
    uint32_t packed_bytes;
    const lent_memory *lent; /* for each parameter of a checked kernel, or else null */
} launch_shape;

enum { MAX_PARAMETERS = 256 };

typedef struct kernel_facts {
    int64_t registers, local_bytes, shared_bytes;
    int64_t max_block_threads, best_block_threads, max_dynamic_shared_bytes;
    const char *types; /* the parameter list, as a program_entry has it, or null */
    int64_t parameter_count;
    int64_t parameter_sizes[MAX_PARAMETERS];
    bool has_offsets; /* the device takes the arguments faster as one block, which the first starts
                       */
    int64_t parameter_offsets[MAX_PARAMETERS];
} kernel_facts;

/* A binary's `symbol` is to mean `target` of a module that is loaded. */
typedef struct symbol_link {
    const char *symbol;
    native_module module;
    const char *target;
} symbol_link;

typedef struct link_list {
    symbol_link *items;
    int64_t count;
} link_list;

static inline const symbol_link *link_list_find(const link_list *self, const char *symbol) {
    for (int64_t i = 0; i < self->count; i++)
        if (strcmp(self->items[i].symbol, symbol) == 0)
            return &self->items[i];
    return NULL;
}

typedef struct graph_step {
    native_kernel kernel;
    launch_shape shape;
    void **arguments;
} graph_step;

struct backend {
    /* The device's memory is the host's, and its work is done when the call that queues it returns.
     * Core then copies by itself and keeps no order between streams. */
    bool is_host;
    /* Its modules are shared objects, not CUDA binaries. */
    bool runs_host_code;

    /* Fails if no work can run: the device is unusable or lost, or the process forked or exits. */
    gsh_status (*check)(backend_device *device);
    gsh_status (*get_property)(backend_device *device, property key, property_value *value);
    /* Fails if the device serves one process at a time, and another has it. Or else keeps it. */
    gsh_status (*reserve)(backend_device *device);
    /* Both wait for all work, other libraries' included. */
    gsh_status (*synchronize)(backend_device *device);
    gsh_status (*drain)(backend_device *device);
    gsh_status (*make_current)(backend_device *device);

    /* Pooled memory is allocated and freed in the stream's order. Other kinds, and all on a device
     * without pools, ignore the stream, and no queued work uses them when they are freed. nbytes is
     * positive, and the same in both calls. */
    gsh_status (*allocate)(backend_device *device, native_stream stream, int32_t memory,
                           int64_t nbytes, void **pointer);
    gsh_status (*deallocate)(backend_device *device, native_stream stream, int32_t memory,
                             void *pointer, int64_t nbytes);
    /* Lets the GPUs that can reach this one's plain memory reach its pool too. */
    gsh_status (*pool_share)(backend_device *device);
    gsh_status (*pool_trim)(backend_device *device);
    gsh_status (*pool_count_idle)(backend_device *device, int64_t *nbytes);
    /* Whether the whole range is page-locked, by any library. */
    bool (*is_pinned)(backend_device *device, const void *host, int64_t nbytes);

    /* Whether this device can use the byte at `pointer`. Only `to_use` may start the device, and
     * gives the place's address and `host_visible`. */
    bool (*owns)(backend_device *device, const void *pointer, bool to_use, pointer_place *place);
    /* Page-locks a range, of which no byte is locked yet, for all of the backend's devices at its
     * own address. Ranges may share a page. No queued work uses one when it is unpinned. */
    gsh_status (*pin)(backend_device *device, void *host, int64_t nbytes, bool read_only);
    gsh_status (*unpin)(backend_device *device, void *host);

    /* Queues a copy between device or pinned memory. The ends do not overlap.
     * Fails with GSH_NOT_SUPPORTED if one spans several page-locked ranges; a kernel can do that.
     */
    gsh_status (*copy)(backend_device *device, native_stream stream, void *target,
                       const void *source, int64_t nbytes);
    /* Copies from or to any host memory, in the stream's order, and is done with it on return.
     * Fails with GSH_NOT_SUPPORTED if only a part of it is page-locked. */
    gsh_status (*copy_host)(backend_device *device, native_stream stream, direction way,
                            void *target, const void *source, int64_t nbytes);

    /* Queued work still runs after its stream or event is destroyed. */
    gsh_status (*stream_create)(backend_device *device, bool blocking, native_stream *stream);
    /* Checks that another library's stream is this device's, and says whether it is blocking. */
    gsh_status (*stream_inspect)(backend_device *device, native_stream stream, bool *blocking);
    gsh_status (*stream_destroy)(backend_device *device, native_stream stream);
    gsh_status (*stream_synchronize)(backend_device *device, native_stream stream);
    gsh_status (*stream_query)(backend_device *device, native_stream stream, bool *done);
    gsh_status (*stream_wait)(backend_device *device, native_stream stream, native_event event);

    /* Gives the id of the capture that the stream is part of, or 0. It is not the default stream.
     */
    gsh_status (*stream_get_capture)(backend_device *device, native_stream stream, uint64_t *id);
    /* Calls `ended`, on any thread, once that capture's graph and every run of it are gone.
     * Gives a new stream that is part of the capture until that ends, and takes no work. */
    gsh_status (*capture_watch)(backend_device *device, native_stream stream,
                                void (*ended)(void *context), void *context,
                                native_stream *witness);

    /* An event that was never recorded is done. A wait is for the latest record before it. */
    gsh_status (*event_create)(backend_device *device, bool timed, native_event *event);
    gsh_status (*event_destroy)(backend_device *device, native_event event);
    gsh_status (*event_record)(backend_device *device, native_stream stream, native_event event);
    gsh_status (*event_synchronize)(backend_device *device, native_event event);
    gsh_status (*event_query)(backend_device *device, native_event event, bool *done);
    gsh_status (*event_measure)(backend_device *device, native_event start, native_event end,
                                double *seconds);

    /* No queued work uses an array, a texture or a surface when it is destroyed. */
    gsh_status (*array_create)(backend_device *device, const array_format *format,
                               native_array *array);
    gsh_status (*array_destroy)(backend_device *device, native_array array);
    /* Queues a copy between a region and dense texels in device or pinned memory. */
    gsh_status (*array_copy)(backend_device *device, native_stream stream, native_array array,
                             const array_format *format, const array_region *region, void *texels,
                             bool into_array);
    gsh_status (*texture_create)(backend_device *device, const texture_source *source,
                                 const array_format *format, const texture_format *sampling,
                                 native_texture *texture);
    gsh_status (*texture_destroy)(backend_device *device, native_texture texture);
    gsh_status (*surface_create)(backend_device *device, native_array array,
                                 const array_format *format, native_surface *surface);
    gsh_status (*surface_destroy)(backend_device *device, native_surface surface);

    /* As in CUB, a call with null `scratch` only sets *scratch_bytes. One with that much of the
     * device's memory queues the work, and is done with `job` on return. */
    gsh_status (*sort)(backend_device *device, native_stream stream, const sort_job *job,
                       void *scratch, int64_t *scratch_bytes);
    gsh_status (*scan)(backend_device *device, native_stream stream, const scan_job *job,
                       void *scratch, int64_t *scratch_bytes);

    /* Finds kernel `name` of kernels/`file`.cu. */
    gsh_status (*builtin_find)(backend_device *device, const char *file, const char *name,
                               native_kernel *kernel);
    /* Queues a launch. `arguments` points to each value, and is done with on return. */
    gsh_status (*launch)(backend_device *device, native_stream stream, native_kernel kernel,
                         const launch_shape *shape, void **arguments);

    /* Fails with GSH_NO_COMPILER. */
    gsh_status (*compiler_find)(backend_device *device, compiler_facts *facts);
    /* Fails with GSH_COMPILE_ERROR, and then leaves the compiler's errors in out->log. */
    gsh_status (*compile)(backend_device *device, const compile_request *request, program *out);

    /* The binary is whole, is of this backend's kind, and has a zero after its last byte. Each load
     * has variables of its own. No queued work uses a module when it is unloaded. */
    gsh_status (*module_load)(backend_device *device, const void *binary, int64_t nbytes,
                              native_module *module);
    /* Likewise for a program that was compiled on demand, whose binary it may change. The modules
     * of `links` outlive it. Fails with GSH_NOT_SUPPORTED if one of them cannot be made. */
    gsh_status (*module_link)(backend_device *device, void *binary, int64_t nbytes,
                              const link_list *links, native_module *module);
    gsh_status (*module_unload)(backend_device *device, native_module module);
    /* Calls `visit` with each kernel's symbol, until one fails. A symbol is mangled, or is a name
     * as in the source; one that ends in a parameter list tells overloads apart. */
    gsh_status (*module_visit_kernels)(backend_device *device, native_module module,
                                       gsh_status (*visit)(void *context, const char *symbol),
                                       void *context);
    /* The kernel lives as long as the module, and can have its most dynamic shared memory. */
    gsh_status (*kernel_find)(backend_device *device, native_module module, const char *symbol,
                              native_kernel *kernel, kernel_facts *facts);
    /* Fails with GSH_NOT_FOUND. */
    gsh_status (*variable_find)(backend_device *device, native_module module, const char *symbol,
                                void **pointer, int64_t *nbytes, bool *writable);

    /* A chain of at least one launch. Where these three are null, core launches the steps itself.
     * One thread at a time launches a graph. Queued work still runs after it is destroyed. */
    gsh_status (*graph_create)(backend_device *device, const graph_step *steps, int64_t count,
                               native_graph *graph);
    gsh_status (*graph_launch)(backend_device *device, native_stream stream, native_graph graph);
    gsh_status (*graph_destroy)(backend_device *device, native_graph graph);
};

/* The CPU device's table. Its arrays are dense host memory, and a native_array is its address. */
extern const backend cpu_backend;

#endif
