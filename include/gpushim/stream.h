/* Streams are queues of work that runs in order, and events are points in them. The CPU device
 * finishes each piece of work before the call that queued it returns.
 *
 * Each allocation notes the streams that use it. Work on the default stream waits for them all, as
 * do a copy to the host, a mapping and the memory's reuse. Another stream's first use waits for the
 * stream that made it. Any other order between those streams is the caller's to make, with events.
 *
 * On a stream that another library is capturing, launches, graphs, fills, and copies within the GPU
 * that do not overlap are captured. What they use lasts as long as that library's graph. Other work
 * fails with GSH_CAPTURING and leaves the capture whole, as does any on the default stream while a
 * blocking stream is being captured. */
#ifndef GPUSHIM_STREAM_H
#define GPUSHIM_STREAM_H

#include "status.h"

/* Without this flag, a stream's work and the default stream's wait for each other. */
enum { GSH_STREAM_NON_BLOCKING = 1 };

typedef struct gsh_stream_desc {
    int64_t struct_size;
    int32_t flags;    /* GSH_STREAM_ bits */
    int32_t reserved; /* must be 0 */
} gsh_stream_desc;

/* Gives the device's default stream, which on a GPU is CUDA's legacy default stream. It lives as
 * long as the process; releasing it does nothing. */
GSH_API gsh_status gsh_device_get_stream(gsh_device device, gsh_stream *out);

/* For a copy, whose buffers may be on any devices. */
enum { GSH_CHOOSE_FOR_COPY = 1 };

/* Decides where work runs, for a binding whose user need not say. `handles` has the ids of the
 * work's buffers and other objects, and of the device and the stream that the user named, if any.
 * It runs on the device that they all share, or with no handles on the default device. A copy for
 * which only buffers are given runs on the first GPU among theirs, or else on the CPU.
 *
 * `stream` gets the first stream of `handles`, or else the device's default stream, and is no new
 * handle. Either output may be null. Fails with GSH_WRONG_DEVICE, and names the two that differ. */
GSH_API gsh_status gsh_stream_choose(const uint64_t *handles, int64_t count, int32_t flags,
                                     gsh_device *device, gsh_stream *stream);

GSH_API gsh_status gsh_stream_create(gsh_device device, const gsh_stream_desc *desc,
                                     gsh_stream *out);

/* Gives a handle to another library's cudaStream_t, which must outlive the handle. The values 0 and
 * 1 give the device's default stream. The value 2 is the per-thread default stream of whichever
 * thread uses the handle. Fails with GSH_WRONG_DEVICE for a stream of another device; the CPU takes
 * only those three, as its default stream. */
GSH_API gsh_status gsh_stream_adopt(gsh_device device, void *native, gsh_stream *out);

/* Gives the device that the stream's work runs on. */
GSH_API gsh_status gsh_stream_get_device(gsh_stream stream, gsh_device *out);

/* Gives the cudaStream_t, which is null for a default stream and on the CPU. */
GSH_API gsh_status gsh_stream_get_native(gsh_stream stream, void **native);

/* Waits for all work queued on the stream. */
GSH_API gsh_status gsh_stream_synchronize(gsh_stream stream);

/* Waits until the stream's work is done or the time is up, and sets *done to 1 or 0. A time-out of
 * 0 only asks, and infinity is allowed. Fails with GSH_INVALID_ARGUMENT for a negative one or NaN.
 */
GSH_API gsh_status gsh_stream_poll(gsh_stream stream, double timeout_seconds, int32_t *done);

/* Makes work queued from now on wait for the event, which may be of any device. Only a stream of
 * the CPU blocks the caller. */
GSH_API gsh_status gsh_stream_wait_event(gsh_stream stream, gsh_event event);

/* Likewise, for the work queued so far on every stream that has used the buffer's memory. This is
 * how a buffer is handed to another library's stream. Fails with GSH_WRONG_DEVICE. */
GSH_API gsh_status gsh_stream_wait_buffer(gsh_stream stream, gsh_buffer buffer);

/* Releases the handle. Queued work still runs. */
GSH_API gsh_status gsh_stream_release(gsh_stream stream);

/* Makes an event that is done when the work queued on the stream so far is. It never changes. */
GSH_API gsh_status gsh_event_record(gsh_stream stream, gsh_event *out);

GSH_API gsh_status gsh_event_get_device(gsh_event event, gsh_device *out);

/* Gives the cudaEvent_t, or null on the CPU. */
GSH_API gsh_status gsh_event_get_native(gsh_event event, void **native);

/* As for a stream. */
GSH_API gsh_status gsh_event_synchronize(gsh_event event);
GSH_API gsh_status gsh_event_poll(gsh_event event, double timeout_seconds, int32_t *done);

/* Waits for both events, and gives the time from `start` to `end`, which may be negative.
 * Fails with GSH_WRONG_DEVICE unless they are of one device. */
GSH_API gsh_status gsh_event_measure(gsh_event start, gsh_event end, double *seconds);

GSH_API gsh_status gsh_event_release(gsh_event event);

#endif
