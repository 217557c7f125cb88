/* CUB's blocks and warps, libcu++ and thrust::complex, in one source because they compile slowly.
 */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/limits>
#include <thrust/complex.h>

namespace cg = cooperative_groups;

constexpr int THREADS = 96, ITEMS = 4;

/* Rows of THREADS: the block's sum, its running sum, and the same within groups of 8 lanes. */
template <class T>
__global__ void sums(T *rows, const T *x) {
    using Reduce = cub::BlockReduce<T, THREADS>;
    using Scan = cub::BlockScan<T, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Reduce::TempStorage for_reduce;
    __shared__ typename Scan::TempStorage for_scan;
    __shared__ typename cub::WarpReduce<T, 8>::TempStorage for_lanes[THREADS / 8];
    __shared__ typename cub::WarpScan<T, 8>::TempStorage for_lane_scans[THREADS / 8];
    const int t = threadIdx.x;
    rows[t] = Reduce(for_reduce).Sum(x[t], THREADS - 5);
    Scan(for_scan).InclusiveSum(x[t], rows[THREADS + t]);
    rows[2 * THREADS + t] = cub::WarpReduce<T, 8>(for_lanes[t / 8]).Sum(x[t]);
    cub::WarpScan<T, 8>(for_lane_scans[t / 8]).ExclusiveSum(x[t], rows[3 * THREADS + t]);
}

__global__ void sort(float *x) {
    using Load = cub::BlockLoad<float, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<float, THREADS, ITEMS>;
    using Store = cub::BlockStore<float, THREADS, ITEMS, cub::BLOCK_STORE_VECTORIZE>;
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Store::TempStorage store;
    } memory;
    float keys[ITEMS];
    Load(memory.load).Load(x, keys);
    __syncthreads();
    Sort(memory.sort).Sort(keys);
    __syncthreads();
    Store(memory.store).Store(x, keys);
}

__global__ void atomics(int *totals, float *sum, int *tickets, const int *x) {
    using counter = cuda::atomic_ref<int, cuda::thread_scope_device>;
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    counter(totals[0]).fetch_add(x[i], cuda::memory_order_relaxed);
    counter(totals[1]).fetch_min(x[i]);
    counter(totals[2]) ^= x[i];
    for (int old = 0; !counter(totals[3]).compare_exchange_weak(old, old + 2);) {
    }
    cuda::atomic_ref<float>(*sum).fetch_add(float(x[i]));
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    cg::reduce_update_async(tile, counter(totals[4]), x[i], cg::greater<int>());
    tickets[i] = cg::exclusive_scan_update(tile, counter(totals[5]), 1);
}

__global__ void wait_for_last(int *out) {
    __shared__ int word;
    cuda::atomic_ref<int, cuda::thread_scope_block> flag(word);
    flag.store(0);
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        flag.store(5, cuda::memory_order_release);
    while (!(out[threadIdx.x] = flag.load(cuda::memory_order_acquire))) {
    }
}

__global__ void complex_numbers(double2 *rows, const double2 *z) {
    const int t = threadIdx.x;
    const thrust::complex<double> a(z[t].x, z[t].y), b = thrust::exp(a) / thrust::sqrt(a) * abs(a);
    const cuda::std::complex<double> c(z[t].x, z[t].y), d = cuda::std::log(c) / cuda::std::conj(c);
    rows[t] = make_double2(b.real(), b.imag());
    rows[blockDim.x + t] = make_double2(d.real(), d.imag());
}

__global__ void odds_and_ends(unsigned *out, unsigned x) {
    cuda::std::array<unsigned, 6> all = {unsigned(cuda::std::popcount(x)),
                                         unsigned(cuda::std::countl_zero(x)),
                                         unsigned(cuda::std::countr_zero(x)),
                                         cuda::std::rotl(x, 13),
                                         cuda::std::bit_ceil(x),
                                         cuda::std::numeric_limits<unsigned short>::max()};
    for (unsigned each : all)
        *out++ = each;
    NV_IF_ELSE_TARGET(NV_IS_DEVICE, (*out = 1;), (*out = 2;))
}

__global__ void reverse(int *x) {
    using barrier_type = cuda::barrier<cuda::thread_scope_device>;
    __shared__ long long memory[sizeof(barrier_type) / 8];
    barrier_type *barrier = reinterpret_cast<barrier_type *>(memory);
    if (threadIdx.x == 0)
        init(barrier, blockDim.x);
    __syncthreads();
    const int other = x[blockDim.x - 1 - threadIdx.x];
    barrier->arrive_and_wait();
    x[threadIdx.x] = other;
}
