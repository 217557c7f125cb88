#include <cuda_bf16.h>

__global__ void arithmetic(nv_bfloat16 *rows, const nv_bfloat16 *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const nv_bfloat16 a = x[i], b = __ldg(&x[n + i]), c = x[2 * n + i];
    rows[i] = a + b;
    rows[n + i] = a * b;
    rows[2 * n + i] = __hfma(a, b, c);
    const nv_bfloat162 pair = __halves2bfloat162(a, b) - __bfloat162bfloat162(c);
    rows[3 * n + i] = __high2bfloat16(pair);
    rows[4 * n + i] = __hmax(a, __shfl_xor_sync(~0U, a, 1));
}

__global__ void conversions(nv_bfloat16 *rows, float *back, const float *x, const long long *whole,
                            int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    rows[i] = x[i];
    rows[n + i] = __float2bfloat16_rz(x[i]);
    rows[2 * n + i] = __ll2bfloat16_rn(whole[i]);
    back[i] = __bfloat1622float2(__floats2bfloat162_rn(0, x[i])).y;
}

__global__ void count(nv_bfloat162 *totals) {
    atomicAdd(totals, __floats2bfloat162_rn(1, -2));
}
