/* A chain of launches as a CUDA graph. It is built node by node: a stream capture would make every
 * other thread's device-wide wait fail while it lasted. */
#include "gpu.h"

static CUresult add_steps(CUgraph graph, const graph_step *steps, int64_t count) {
    CUgraphNode previous = NULL, node = NULL;
    CUresult code = CUDA_SUCCESS;
    for (int64_t i = 0; code == CUDA_SUCCESS && i < count; i++, previous = node) {
        const launch_shape *shape = &steps[i].shape;
        const CUDA_KERNEL_NODE_PARAMS launch = {.func = (CUfunction)steps[i].kernel,
                                                .gridDimX = shape->grid[0],
                                                .gridDimY = shape->grid[1],
                                                .gridDimZ = shape->grid[2],
                                                .blockDimX = shape->block[0],
                                                .blockDimY = shape->block[1],
                                                .blockDimZ = shape->block[2],
                                                .sharedMemBytes = shape->shared_bytes,
                                                .kernelParams = steps[i].arguments};
        code = driver.cuGraphAddKernelNode(&node, graph, previous ? &previous : NULL,
                                           previous ? 1 : 0, &launch);
    }
    return code;
}

gsh_status gpu_graph_create(backend_device *device, const graph_step *steps, int64_t count,
                            native_graph *graph) {
    ENTER(device);
    cudaGraph_t plan = NULL;
    cudaGraphExec_t executable = NULL;
    TRY(gpu_result(device, cudaGraphCreate(&plan, 0), "create a graph"));
    int code = add_steps(plan, steps, count);
    code = code ? code : (int)cudaGraphInstantiate(&executable, plan, 0);
    cudaGraphDestroy(plan);
    *graph = code ? NULL : (native_graph)executable;
    return gpu_result(device, code, "create a graph");
}

gsh_status gpu_graph_launch(backend_device *device, native_stream stream, native_graph graph) {
    ENTER_ON(device, stream);
    return gpu_result(device, cudaGraphLaunch((cudaGraphExec_t)graph, (cudaStream_t)stream),
                      "run a graph");
}

gsh_status gpu_graph_destroy(backend_device *device, native_graph graph) {
    ENTER(device);
    return gpu_result(device, cudaGraphExecDestroy((cudaGraphExec_t)graph), "destroy a graph");
}
