/* Cooperative groups. A kernel writes rows that have a column for each thread. */
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda.h>

namespace cg = cooperative_groups;

template <class T>
struct column {
    T *next;

    __device__ column(T *rows) : next(rows + cg::this_grid().thread_rank()) {}
    __device__ column &operator<<(T value) {
        *next = value;
        next += cg::this_grid().size();
        return *this;
    }
};

/* As programs did before there was cg::reduce. */
__device__ int sum_of(cg::thread_group group, int *shared, int value) {
    const int rank = int(group.thread_rank());
    shared[rank] = value;
    group.sync();
    int sum = 0;
    for (int i = 0; i < int(group.size()); i++)
        sum += shared[i];
    cg::sync(group);
    return sum;
}

__global__ void blocks(int *rows, const int *x) {
    __shared__ int shared[72], copy[72];
    const cg::thread_block block = cg::this_thread_block();
    const int rank = block.thread_rank();
    cg::memcpy_async(block, copy, x + cg::this_grid().block_rank() * 72, sizeof copy);
    cg::wait(block);
    column<int> out(rows);
    out << rank << block.group_index().y << sum_of(block, shared, copy[71 - rank]);
    const cg::thread_group tile = cg::tiled_partition(block, 8);
    out << sum_of(tile, shared + rank / 8 * 8, copy[rank]);
}

template <unsigned Size>
__global__ void tiles(int *rows, const int *x) {
    __shared__ cg::block_tile_memory<256> memory;
    const cg::thread_block_tile<Size> tile =
        cg::tiled_partition<Size>(cg::this_thread_block(memory));
    const int own = x[cg::this_grid().thread_rank()];
    column<int> out(rows);
    out << tile.thread_rank() << tile.meta_group_rank() << tile.meta_group_size();
    out << tile.shfl(own, Size - 3) << tile.any(own > 97) << tile.all(own > 1);
    out << cg::reduce(tile, own, cg::plus<int>()) << cg::reduce(tile, own, cg::less<int>());
    out << cg::inclusive_scan(tile, own, cg::greater<int>()) << cg::exclusive_scan(tile, own);
}

__global__ void shuffles(int *rows, const int *x) {
    auto tile = cg::tiled_partition<8>(cg::tiled_partition<32>(cg::this_thread_block()));
    const int own = x[threadIdx.x];
    column<int> out(rows);
    out << tile.meta_group_rank() << tile.shfl_down(own, 3) << tile.shfl_up(own, 2);
    out << tile.shfl_xor(make_int3(0, 0, own), 5).z << tile.ballot(own & 1);
    out << tile.match_any(own % 3) << cg::invoke_one_broadcast(tile, [] { return 7; });
}

__global__ void float_sums(float *rows, const float *x) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    column<float> out(rows);
    out << cg::reduce(warp, x[threadIdx.x], cg::plus<float>());
    out << cg::inclusive_scan(warp, x[threadIdx.x]);
}

__device__ void describe(const cg::coalesced_group &group, int own, column<int> out) {
    out << group.size() << group.thread_rank() << group.shfl(own, group.size() - 1);
    out << group.shfl_down(own, 1) << group.ballot(own > 50);
    out << cg::reduce(group, own, cg::plus<int>()) << cg::exclusive_scan(group, own);
}

__global__ void branches(int *rows, const int *x) {
    const int own = x[threadIdx.x];
    if (own % 3 == 0)
        describe(cg::coalesced_threads(), own, rows);
}

/* One atomic for all the lanes that want a slot. */
__device__ __forceinline__ int take_slot(int *count) {
    const cg::coalesced_group active = cg::coalesced_threads();
    const int first = active.thread_rank() == 0 ? atomicAdd(count, int(active.size())) : 0;
    return active.shfl(first, 0) + int(active.thread_rank());
}

__device__ __forceinline__ void append(int *list, int value) {
    list[1 + take_slot(list)] = value;
}

__global__ void two_lists(int *rows, const int *x) {
    const int own = x[threadIdx.x];
    if (own % 3 == 0)
        append(rows, own);
    else
        append(rows + blockDim.x, -own);
}

__global__ void halves(int *rows, const int *x) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    describe(cg::binary_partition(warp, x[threadIdx.x] % 3 == 0), x[threadIdx.x], rows);
}

__global__ void labels(int *rows, const int *x) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    describe(cg::labeled_partition(warp, x[threadIdx.x] % 3), x[threadIdx.x], rows);
}

__global__ void set_bits(unsigned *out, const unsigned *mask, const int *base, const int *offset) {
    out[threadIdx.x] = __fns(mask[threadIdx.x], base[threadIdx.x], offset[threadIdx.x]);
}

/* Each half of the block reverses its values, the second one three times. */
__global__ void numbered_barriers(int *x, unsigned threads) {
    __shared__ int shared[128];
    const unsigned half = threadIdx.x / 64;
    int own = x[threadIdx.x];
    for (unsigned i = 0; i < 1 + 2 * half; i++) {
        shared[threadIdx.x] = own;
        __barrier_sync_count(1 + half, threads);
        own = shared[threadIdx.x ^ 63];
        __barrier_sync_count(1 + half, threads);
    }
    shared[threadIdx.x] = own;
    __barrier_sync(0);
    x[threadIdx.x] = shared[threadIdx.x ^ 64];
}

__global__ void wait_for_last(int *out) {
    __shared__ int flag;
    flag = 0;
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        atomicExch(&flag, 5);
    while (atomicAdd(&flag, 0) == 0)
        __nanosleep(20);
    out[threadIdx.x] = flag;
}

__global__ void fetch(float *out, CUtexObject texture) {
    out[threadIdx.x] = tex1D<float>(texture, threadIdx.x + 0.5f);
}

__global__ void whole_grid() {
    cg::this_grid().sync();
}
