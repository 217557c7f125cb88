/* Kernels that count on a warp's lockstep. Each takes a row of ints for each block, and gives one.
 */
#define KERNEL(name) __global__ void name(const int *in, int *out)
#define PLACE (blockIdx.x * blockDim.x * blockDim.y + t)
#define LOAD(array)                                                                                \
    const int t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % 32;                           \
    (void)lane;                                                                                    \
    array[t] = in[PLACE]

/* These give the sum of a block of 64. */

KERNEL(sum_chain) {
    __shared__ volatile int s[64];
    LOAD(s);
    __syncthreads();
    if (t < 32)
        s[t] += s[t + 32], s[t] += s[t + 16], s[t] += s[t + 8], s[t] += s[t + 4], s[t] += s[t + 2],
            s[t] += s[t + 1];
    __syncthreads();
    out[PLACE] = s[0];
}

#define FOLD(by)                                                                                   \
    if (Size >= 2 * by)                                                                            \
    v[t] = mine = mine + v[t + by]

template <int Size, class T>
__device__ __noinline__ void fold(volatile T *v, int t) {
    T mine = v[t];
    FOLD(32);
    FOLD(16);
    FOLD(8);
    FOLD(4);
    FOLD(2);
    FOLD(1);
}

KERNEL(sum_template) {
    extern __shared__ int dynamic[];
    LOAD(dynamic);
    __syncthreads();
    if (t < 32)
        fold<64>(dynamic, t);
    __syncthreads();
    out[PLACE] = dynamic[0];
}

KERNEL(sum_shrinking) {
    __shared__ int s[64];
    LOAD(s);
    __syncthreads();
    volatile int *v = s;
    for (int by = 32; by > 0; by /= 2)
        if (t < by)
            v[t] += v[t + by];
    __syncthreads();
    out[PLACE] = s[0];
}

/* These give each warp's sum. */

KERNEL(warp_butterfly) {
    __shared__ volatile int s[64];
    LOAD(s);
    for (int by = 1; by < 32; by *= 2)
        s[t] += s[t ^ by];
    out[PLACE] = s[t];
}

KERNEL(warp_in_turns) {
    __shared__ volatile int total[2], s[64];
    LOAD(s);
    total[t / 32] = 0;
    int turn = 32;
    while (turn > 16 || (turn > 0 && in[0] != -12345))
        if (--turn == lane)
            total[t / 32] += s[t];
    out[PLACE] = total[t / 32];
}

KERNEL(warp_after_uneven_work) {
    __shared__ int s[64];
    LOAD(s);
    typedef volatile int steady;
    steady *v = s;
    if (lane == 31) {
        int sum = 0;
        for (int again = 0; again < 200; again++)
            for (int i = 0; i < 32; i++)
                sum += v[t - i];
        v[t] = sum / 200;
    }
    out[PLACE] = s[t | 31];
}

/* These give each warp's running sums. */

KERNEL(scan_guarded) {
    __shared__ volatile int s[64];
    LOAD(s);
#define ADD(by)                                                                                    \
    if (lane >= by)                                                                                \
    s[t] += s[t - by]
    ADD(1);
    ADD(2);
    ADD(4);
    ADD(8);
    ADD(16);
    out[PLACE] = s[t];
}

__device__ __attribute__((noinline)) void add_from(volatile int &to, volatile int &from) {
    to += from;
}

KERNEL(scan_in_calls) {
    __shared__ int s[64];
    LOAD(s);
    for (int by = 1; by < 32; by *= 2) {
        if (lane < by)
            continue;
        add_from(s[t], s[t - by]);
    }
    out[PLACE] = s[t];
}

KERNEL(scan_up_and_down) {
    __shared__ volatile int s[64];
    LOAD(s);
    volatile int *v = s + t - lane;
    for (int by = 1; by < 32; by *= 2)
        if (lane % (2 * by) == 2 * by - 1)
            v[lane] += v[lane - by];
    int by = 8;
    do {
        const int to = (lane + 1) * 2 * by - 1 + by;
        if (to < 32)
            add_from(v[to], v[to - by]);
    } while (by /= 2);
    out[PLACE] = s[t];
}

KERNEL(scan_diagonals) {
    __shared__ volatile int s[64];
    LOAD(s);
    for (int high = 0; high < 4; high++)
        for (int low = 0; low < 8; low++) {
            if (lane != 8 * high + low || lane == 0)
                continue;
            s[t] += s[t - 1];
        }
    out[PLACE] = s[t];
}

/* A lane that waits for a lock, or for another warp, must not hold up the one that it waits for. */

KERNEL(sum_under_lock) {
    __shared__ int lock, s[64];
    __shared__ volatile int total;
    LOAD(s);
    lock = total = 0;
    __syncthreads();
    for (bool done = false; !done;)
        if ((done = atomicCAS(&lock, 0, 1) == 0)) {
            __threadfence_block();
            total += s[t];
            __threadfence_block();
            atomicExch(&lock, 0);
        }
    __syncthreads();
    out[PLACE] = total;
}

KERNEL(warp_after_waiting) {
    __shared__ volatile int s[64], is_open;
    LOAD(s);
    is_open = 0;
    __syncthreads();
    if (t == 63)
        is_open = 1;
    while (t < 32 && !is_open) {
    }
    for (int by = 1; by < 32; by *= 2)
        s[t] += s[t ^ by];
    out[PLACE] = s[t];
}

/* One kernel of each kind uses the module's variables. */

__constant__ int factor;
__device__ int launches;

KERNEL(scaled_in_lockstep) {
    __shared__ volatile int s[64];
    LOAD(s);
    out[PLACE] = s[t ^ 1] * factor;
    if (PLACE == 0)
        launches++;
}

KERNEL(scaled_plainly) {
    const int t = threadIdx.x;
    out[PLACE] = in[PLACE ^ 1] * factor;
    if (PLACE == 0)
        launches++;
}

template <class T>
__global__ void scaled_on_demand(const T *in, T *out) {
    __shared__ volatile T s[64];
    LOAD(s);
    out[PLACE] = s[t ^ 1] * factor;
    if (PLACE == 0)
        launches++;
}
