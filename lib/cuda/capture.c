/* Other libraries' stream captures. */
#include "gpu.h"

/* CUDA 13 added a parameter. */
#if CUDART_VERSION >= 13000
#define GET_CAPTURE(stream, ...)                                                                   \
    cudaStreamGetCaptureInfo((cudaStream_t)(stream), __VA_ARGS__, NULL, NULL, NULL)
#else
#define GET_CAPTURE(stream, ...)                                                                   \
    cudaStreamGetCaptureInfo((cudaStream_t)(stream), __VA_ARGS__, NULL, NULL)
#endif

static gsh_status refuse_default_stream(backend_device *device) {
    return fail(GSH_CAPTURING,
                "another library is capturing a blocking stream of %s, and work on the default "
                "stream would break that; name a stream, or capture a non-blocking one",
                device->id);
}

gsh_status gpu_check_uncaptured(backend_device *device, native_stream stream) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult code = driver.cuStreamIsCapturing((CUstream)stream, &state);
    if (code == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return refuse_default_stream(device);
    TRY(gpu_result(device, code, "use a stream"));
    if (state != CU_STREAM_CAPTURE_STATUS_NONE)
        return fail(GSH_CAPTURING,
                    "another library is capturing the stream %p, and this would "
                    "break the capture; do it before or after",
                    (void *)stream);
    return GSH_OK;
}

gsh_status gpu_stream_get_capture(backend_device *device, native_stream stream, uint64_t *id) {
    ENTER_AS(device, IN_CONTEXT);
    CUstreamCaptureStatus quick = CU_STREAM_CAPTURE_STATUS_NONE;
    *id = 0;
    TRY(gpu_result(device, driver.cuStreamIsCapturing((CUstream)stream, &quick), "use a stream"));
    if (quick == CU_STREAM_CAPTURE_STATUS_NONE)
        return GSH_OK;
    if (quick == CU_STREAM_CAPTURE_STATUS_INVALIDATED)
        return fail(GSH_CAPTURING, "another library's capture of the stream %p has failed; end it",
                    (void *)stream);
    enum cudaStreamCaptureStatus state;
    unsigned long long number = 0;
    TRY(gpu_result(device, GET_CAPTURE(stream, &state, &number, NULL), "look at a capture"));
    *id = number + 1; /* CUDA does not say that none is 0 */
    return GSH_OK;
}

/* Forks `witness` from the captured stream, and joins it again, as the capture's end demands. It
 * stays part of the capture until then. */
static cudaError_t enlist(cudaStream_t stream, cudaStream_t witness) {
    cudaEvent_t event = NULL;
    cudaError_t code = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    code = code ? code : cudaEventRecord(event, stream);
    code = code ? code : cudaStreamWaitEvent(witness, event, 0);
    code = code ? code : cudaEventRecord(event, witness);
    code = code ? code : cudaStreamWaitEvent(stream, event, 0);
    if (event)
        cudaEventDestroy(event);
    return code;
}

/* A user object is handed on to every clone and instantiation of the graph. */
gsh_status gpu_capture_watch(backend_device *device, native_stream stream,
                             void (*ended)(void *context), void *context, native_stream *witness) {
    ENTER(device);
    enum cudaStreamCaptureStatus state;
    cudaGraph_t graph = NULL;
    cudaUserObject_t watch = NULL;
    cudaStream_t made = NULL;
    cudaError_t code = GET_CAPTURE(stream, &state, NULL, &graph);
    code = code ? code : cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
    /* After a failure the stream is left, since it may be part of the capture. */
    code = code ? code : enlist((cudaStream_t)stream, made);
    code = code ? code
                : cudaUserObjectCreate(&watch, context, ended, 1, cudaUserObjectNoDestructorSync);
    /* If this fails, the object is left, since its release would call `ended`. */
    code = code ? code : cudaGraphRetainUserObject(graph, watch, 1, cudaGraphUserObjectMove);
    TRY(gpu_result(device, code, "follow a capture"));
    *witness = (native_stream)made;
    return GSH_OK;
}
