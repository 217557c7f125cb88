/* Buffers: tracked linear memory. A buffer is bytes; a gsh_view gives them a type and a shape.
 *
 * With GPUSHIM_CHECK=1 when the process first allocates, new memory is filled with bytes 0xff (NaN,
 * or -1), and each buffer lies between guard bytes. A changed guard is reported once, with the
 * buffer's label and site: as GSH_OVERRUN from the next gsh_stream_synchronize,
 * gsh_device_synchronize or copy of the buffer to the host, or else on standard error at release.
 * The CPU device's buffers have guards without it, once a kernel or another library has had them.
 */
#ifndef GPUSHIM_BUFFER_H
#define GPUSHIM_BUFFER_H

#include "status.h"

/* Constant, permanent number, name. */
#define GSH_MEMORY_TABLE(X)                                                                        \
    X(GSH_MEMORY_POOLED, 0, "pooled")     /* device memory from the stream-ordered pool */         \
    X(GSH_MEMORY_PLAIN, 1, "plain")       /* device memory from cudaMalloc */                      \
    X(GSH_MEMORY_PINNED, 2, "pinned")     /* page-locked host memory, which kernels can use too */ \
    X(GSH_MEMORY_ARRAY, 3, "array")       /* the storage of a gsh_array */                         \
    X(GSH_MEMORY_IMPORTED, 4, "imported") /* another library's, from exchange.h */                 \
    X(GSH_MEMORY_REGISTERED, 5, "registered") /* the caller's host memory, from exchange.h */

enum { GSH_MEMORY_TABLE(GSH_TABLE_CONSTANT) };

/* Gives the name of a kind of memory, as in the table above. */
GSH_API gsh_status gsh_memory_get_name(int32_t memory, char *text, int64_t capacity,
                                       int64_t *length);

enum {
    GSH_BUFFER_READ_ONLY = 1,   /* refused as an output */
    GSH_BUFFER_HOST_VISIBLE = 2 /* the host can read and write it at its pointer */
};

typedef struct gsh_buffer_desc {
    int64_t struct_size;
    const char *label; /* what it holds, for memory reports; may be null */
    const char *site;  /* where it was made, such as GSH_SITE; may be null */
    int32_t memory;    /* GSH_MEMORY_POOLED, GSH_MEMORY_PLAIN or GSH_MEMORY_PINNED */
    int32_t reserved;  /* must be 0 */
    int64_t alignment; /* the address is a multiple of this, from 1 to 2^30, and of 16 */
} gsh_buffer_desc;

typedef struct gsh_buffer_info {
    int64_t struct_size;
    gsh_device device;
    int64_t nbytes;
    int32_t memory; /* a GSH_MEMORY_ constant */
    int32_t flags;  /* GSH_BUFFER_ bits */
} gsh_buffer_info;

/* Allocates `nbytes` (0 is allowed) of uninitialized memory, on the stream's device. Any stream of
 * that device may use it. The default alignment is 512 bytes. For aligned host memory, allocate on
 * the CPU device. Fails with GSH_OUT_OF_MEMORY, whose message names the request, what is free or
 * the limit, and the largest holders. */
GSH_API gsh_status gsh_buffer_allocate(gsh_stream stream, int64_t nbytes,
                                       const gsh_buffer_desc *desc, gsh_buffer *out);

/* Makes a buffer that shares `nbytes` of `parent`, starting `offset` bytes in.
 * The memory lives until both are released, in either order.
 * Fails with GSH_OUT_OF_RANGE if the range leaves the parent. */
GSH_API gsh_status gsh_buffer_slice(gsh_buffer parent, int64_t offset, int64_t nbytes,
                                    gsh_buffer *out);

GSH_API gsh_status gsh_buffer_get_info(gsh_buffer buffer, gsh_buffer_info *info);

/* Gives the address of the buffer's first byte, or null if it is empty. gpushim cannot see what
 * uses the address, so the memory is from now on reused only after a device-wide wait. */
GSH_API gsh_status gsh_buffer_get_pointer(gsh_buffer buffer, void **pointer);

/* As gsh_stream_poll, for every stream that has used the buffer's memory, and for the current
 * streams of its sharers. */
GSH_API gsh_status gsh_buffer_poll(gsh_buffer buffer, double timeout_seconds, int32_t *done);

/* As gsh_buffer_poll and then gsh_stream_poll, in one call. That is the work which a copy of the
 * buffer to the host, on that stream, would wait for. */
GSH_API gsh_status gsh_buffer_poll_with_stream(gsh_buffer buffer, gsh_stream stream,
                                               double timeout_seconds, int32_t *done);

/* Releases the handle. The memory is reused once all work queued on it has finished.
 * Host memory that the caller can still read, because it is registered, imported or mapped or its
 * address was given out, is never left with work in flight. The release of its last handle waits,
 * for other libraries' work too if its address was given out, and so does every later run of a
 * launch or graph that holds it. */
GSH_API gsh_status gsh_buffer_release(gsh_buffer buffer);

#endif
