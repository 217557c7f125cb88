// Uses what release 1.0's headers bake into a binary: the layouts of typed textures and surfaces,
// and on the CPU the calls for barriers, warps and fetches.
#include <gpushim/kernel.cuh>

__global__ void halve(gsh::surface<double, 2> out, gsh::texture<double, 2> in) {
    const int x = threadIdx.x, y = threadIdx.y;
    out.store(in.linear(2 * x + 1.0, 2 * y + 1.0), x, y);
}
GSH_EXPORT_KERNEL(halve)

__global__ void sum_row(float *total, cudaTextureObject_t image, int row) {
    __shared__ float of_warp[2];
    float sum = tex2D<float>(image, threadIdx.x + 0.5f, row + 0.5f);
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(total, of_warp[0] + of_warp[1]);
}
GSH_EXPORT_KERNEL(sum_row)
