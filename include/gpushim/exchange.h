/* Sharing memory with other libraries, without a copy. */
#ifndef GPUSHIM_EXCHANGE_H
#define GPUSHIM_EXCHANGE_H

#include "view.h"

/* Tells the owner that gpushim and its queued work are done with the memory. It runs once, inside a
 * gpushim call on any thread, with no lock held, so it may call gpushim. It never runs for a call
 * that was refused, or once the process has begun to exit. */
typedef void (*gsh_deleter)(void *context);

typedef struct gsh_import_desc {
    int64_t struct_size;
    gsh_deleter deleter; /* may be null */
    void *context;
} gsh_import_desc;

/* Gives the cudaStream_t on which another library would now queue work, on the calling thread. It
 * runs inside a gpushim call, with no lock held, and its failure is that call's. */
typedef gsh_status (*gsh_stream_getter)(void *context, void **native);

/* Says that another library also works on the buffer's memory. From now on, work on that memory on
 * the default stream comes after the library's earlier work on its current stream, and before its
 * later work there. If that stream is being captured, the work is treated as if it had been named.
 * On any stream, what waits for all of a buffer's work waits for the library's too.
 * `context` must last as long as the memory. Adding one pair twice is as adding it once. */
GSH_API gsh_status gsh_buffer_add_sharer(gsh_buffer buffer, gsh_stream_getter getter,
                                         void *context);

/* Adds the sharers that `source` has now to `target`, as for memory that was imported again. Their
 * contexts must last as long as the target's memory. Fails with GSH_WRONG_DEVICE. */
GSH_API gsh_status gsh_buffer_copy_sharers(gsh_buffer target, gsh_buffer source);

/* Finds the GPU that knows `pointer`. Starts CUDA. Every GPU can use managed and page-locked
 * memory. That gets the GPU under which it was made, unless that is cuda:0, which libraries use
 * where nobody chose; then it gets the default device if that is a GPU, and else "cuda". Fails with
 * GSH_NOT_FOUND if none does, or as gsh_cuda_check. */
GSH_API gsh_status gsh_pointer_get_device(const void *pointer, gsh_device *out);

/* Makes a buffer over foreign memory of the stream's device. `foreign` describes it, with its
 * address in `host` even if it is a GPU's; `out` gets the same view, read-only flag included, of a
 * new buffer that spans just the bytes it reaches. The caller releases out->buffer.
 * The data is ready in the order of `stream`, the producer's, which other streams wait for.
 * Fails with GSH_WRONG_DEVICE if a GPU does not own the first or the last byte. */
GSH_API gsh_status gsh_view_import(gsh_stream stream, const gsh_view *foreign,
                                   const gsh_import_desc *desc, gsh_view *out);

/* Likewise for the caller's host memory, which on a GPU is page-locked until the deleter runs, so
 * that kernels work on it in place and copies of it are asynchronous. Ranges may share pages,
 * overlap, or be page-locked already. The release of the last handle waits for queued work. Without
 * a deleter, the memory may then be freed, unless a launch, graph or texture still holds it.
 * Fails with GSH_NOT_SUPPORTED for memory that CUDA cannot lock, such as a writable mapped file. */
GSH_API gsh_status gsh_view_register(gsh_stream stream, const gsh_view *host,
                                     const gsh_import_desc *desc, gsh_view *out);

enum {
    GSH_DLPACK_UNVERSIONED = 1, /* a DLManagedTensor, not a DLManagedTensorVersioned */
    GSH_DLPACK_NO_WAIT = 2,     /* export: the consumer keeps the order itself */
    GSH_DLPACK_COPIED = 4,      /* export: tell the consumer that the data is its own copy */
    GSH_DLPACK_AS_CPU = 8       /* export: present page-locked memory as the CPU's */
};

/* Gives the DLDeviceType and number under which a buffer is exported: kDLCPU (1), kDLCUDA (2), or
 * kDLCUDAHost (3) for a GPU's pinned and registered memory. */
GSH_API gsh_status gsh_dlpack_get_device(gsh_buffer buffer, int32_t *type, int32_t *number);

/* Makes a DLPack 1.x tensor of a view of a buffer, with strides always given. It keeps the memory
 * alive until its deleter is called, once, from any thread. `stream` is the consumer's, on the
 * buffer's device, and is made to wait for the buffer's work; for host memory the call waits.
 * Fails with GSH_NOT_SUPPORTED for what DLPack cannot say: swapped bytes, strides that are not
 * whole elements, or read-only data in an unversioned tensor. */
GSH_API gsh_status gsh_dlpack_export(gsh_stream stream, const gsh_view *view, int32_t flags,
                                     void **tensor);

/* Finds the device of a tensor's memory. Page-locked and managed memory that the tensor does not
 * number is placed as by gsh_pointer_get_device.
 * Fails with GSH_NOT_SUPPORTED for another major version of DLPack, or another kind of device. */
GSH_API gsh_status gsh_dlpack_find_device(const void *tensor, int32_t flags, gsh_device *out);

/* As gsh_view_import, for a DLPack tensor that is ready in the order of `stream`. On success
 * gpushim owns the tensor and will call its deleter; after a refusal it is still the caller's.
 * Fails with GSH_TYPE_MISMATCH for an element type that gpushim lacks, such as bfloat16. */
GSH_API gsh_status gsh_dlpack_import(gsh_stream stream, void *tensor, int32_t flags, gsh_view *out);

#endif
