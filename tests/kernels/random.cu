/* cuRAND's generators. Thread t takes subsequence t, and writes a row. */
#include <curand_kernel.h>

template <class State>
__global__ void words(unsigned *rows, unsigned long long seed, unsigned long long offset) {
    State state;
    curand_init(seed, threadIdx.x, offset, &state);
    for (int i = 0; i < 8; i++)
        rows[8 * threadIdx.x + i] = curand(&state);
}

__global__ void mrg_uniform(double *rows) {
    curandStateMRG32k3a_t state;
    curand_init(0, threadIdx.x, 0, &state);
    for (int i = 0; i < 8; i++)
        rows[8 * threadIdx.x + i] = curand_uniform_double(&state);
}

__global__ void floats(float4 *rows, unsigned long long seed) {
    curandStatePhilox4_32_10_t state;
    curand_init(seed, threadIdx.x, 0, &state);
    rows[2 * threadIdx.x] = curand_uniform4(&state);
    rows[2 * threadIdx.x + 1] = curand_normal4(&state);
}

__global__ void counts(unsigned *out, double mean) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(1, i, 0, &state);
    out[i] = curand_poisson(&state, mean);
}
