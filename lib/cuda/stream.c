/* Streams and events. */
#include "gpu.h"

static gsh_status report_progress(backend_device *device, cudaError_t code, bool *done) {
    *done = code != cudaErrorNotReady;
    return *done ? gpu_result(device, code, "ask for progress") : GSH_OK;
}

gsh_status gpu_stream_create(backend_device *device, bool blocking, native_stream *stream) {
    ENTER(device);
    const unsigned flags = blocking ? cudaStreamDefault : cudaStreamNonBlocking;
    return gpu_result(device, cudaStreamCreateWithFlags((cudaStream_t *)stream, flags),
                      "create a stream");
}

gsh_status gpu_stream_inspect(backend_device *device, native_stream stream, bool *blocking) {
    ENTER(device);
    uint64_t capture = 0;
    TRY(gpu_stream_get_capture(device, stream, &capture));
    /* The questions below would break a capture. Taken as non-blocking, it only gets more waits. */
    *blocking = false;
    if (capture)
        return GSH_OK;
    CUcontext context = NULL;
    unsigned flags = 0;
    TRY(gpu_result(device, driver.cuStreamGetCtx((CUstream)stream, &context), "adopt a stream"));
    if (context != gpu_of(device)->context)
        return fail(GSH_WRONG_DEVICE, "the stream %p is not in the primary context of %s",
                    (void *)stream, device->id);
    TRY(gpu_result(device, cudaStreamGetFlags((cudaStream_t)stream, &flags), "adopt a stream"));
    *blocking = !(flags & cudaStreamNonBlocking);
    return GSH_OK;
}

gsh_status gpu_stream_destroy(backend_device *device, native_stream stream) {
    ENTER(device);
    return gpu_result(device, cudaStreamDestroy((cudaStream_t)stream), "destroy a stream");
}

gsh_status gpu_stream_synchronize(backend_device *device, native_stream stream) {
    ENTER_ON(device, stream);
    return gpu_result(device, cudaStreamSynchronize((cudaStream_t)stream), "wait for a stream");
}

gsh_status gpu_stream_query(backend_device *device, native_stream stream, bool *done) {
    ENTER_ON(device, stream);
    return report_progress(device, cudaStreamQuery((cudaStream_t)stream), done);
}

gsh_status gpu_stream_wait(backend_device *device, native_stream stream, native_event event) {
    ENTER_ON(device, stream);
    return gpu_result(device, cudaStreamWaitEvent((cudaStream_t)stream, (cudaEvent_t)event, 0),
                      "make a stream wait");
}

gsh_status gpu_event_create(backend_device *device, bool timed, native_event *event) {
    ENTER(device);
    const unsigned flags = timed ? cudaEventDefault : cudaEventDisableTiming;
    return gpu_result(device, cudaEventCreateWithFlags((cudaEvent_t *)event, flags),
                      "create an event");
}

gsh_status gpu_event_destroy(backend_device *device, native_event event) {
    ENTER(device);
    return gpu_result(device, cudaEventDestroy((cudaEvent_t)event), "destroy an event");
}

gsh_status gpu_event_record(backend_device *device, native_stream stream, native_event event) {
    ENTER_ON(device, stream);
    return gpu_result(device, cudaEventRecord((cudaEvent_t)event, (cudaStream_t)stream),
                      "record an event");
}

gsh_status gpu_event_synchronize(backend_device *device, native_event event) {
    ENTER(device);
    return gpu_result(device, cudaEventSynchronize((cudaEvent_t)event), "wait for an event");
}

gsh_status gpu_event_query(backend_device *device, native_event event, bool *done) {
    ENTER(device);
    return report_progress(device, cudaEventQuery((cudaEvent_t)event), done);
}

gsh_status gpu_event_measure(backend_device *device, native_event start, native_event end,
                             double *seconds) {
    ENTER(device);
    float milliseconds = 0;
    const cudaError_t code =
        cudaEventElapsedTime(&milliseconds, (cudaEvent_t)start, (cudaEvent_t)end);
    *seconds = milliseconds * 1e-3;
    return gpu_result(device, code, "measure the time between events");
}
