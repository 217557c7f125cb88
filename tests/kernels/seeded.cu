/* Correct kernels, most with a fault that `bad` turns on. FAULT marks its line and gives part of
 * its message, and OTHER marks a second line that the message names. Each runs as 4 blocks of 64
 * threads with 256 bytes of dynamic shared memory. `in` is read-only and holds n = 250 numbers from
 * 0 to 249, `out` n zeros, and `fresh` 256 that are unset. */
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

/* clang-format off */
#define KERNEL(name) __global__ void name(const int *in, int *out, int *fresh, int n, bool bad)
#define t int(threadIdx.x)
#define i int(blockIdx.x * blockDim.x + threadIdx.x)
#define SYNC_UNLESS_BAD if (!bad) __syncthreads()

KERNEL(copy_without_guard) {
    if (i < n || bad) out[i] = 1; // FAULT writes 4-byte element 250 of 250 in "out"
}
KERNEL(stencil_before_start) {
    if (i < n && (i > 0 || bad))
        out[i] = in[i - 1] + in[i]; // FAULT reads 4-byte element -1 of 250 in wrapped memory
}
KERNEL(wrong_pitch) {
    if (t < 10) out[t * (bad ? 25000 : 25) + blockIdx.x] = 1; // FAULT element 25000 of 250 in "out"
}
KERNEL(grid_stride_inclusive) {
    int sum = 0;
    for (int j = i; j < n + bad; j += 256)
        sum += __ldg(out + j); // FAULT reads 4-byte element 250 of 250
    fresh[i] = sum;
}
KERNEL(histogram_bin) {
    if (i < n)
        atomicAdd(&out[in[i] + bad], 1); // FAULT atomically updates 4-byte element 250 of 250
}
KERNEL(vector_tail) {
    if (4 * i + (bad ? 0 : 3) < n)
        reinterpret_cast<int4 *>(out)[i] = make_int4(1, 2, 3, 4); // FAULT of 1000 in "out"|of 250 in "out"
}
KERNEL(clear_too_much) {
    if (i == 0) memset(out, 0, 4 * n + bad); // FAULT 1001 bytes at byte 0 of 1000
}
KERNEL(optional_argument) {
    const int *weights = bad ? nullptr : in;
    if (i < n) out[i] = weights[i]; // FAULT null pointer
}
KERNEL(misaligned_vector) {
    if (i == 0) fresh[0] = reinterpret_cast<const int4 *>(out + 4 + bad)->w; // FAULT multiple of 16 bytes
}
KERNEL(misaligned_atomic) {
    atomicAdd(reinterpret_cast<unsigned long long *>(out + bad), 1ULL); // FAULT multiple of 8 bytes
}
KERNEL(const_cast_away) {
    if (i < n) (bad ? const_cast<int *>(in) : out)[i] = 1; // FAULT read-only
}
__constant__ int weights[4];
__device__ int table[16], other_table[16];
KERNEL(writes_constant) {
    int *to = bad ? weights : table;
    if (i == 0) to[1] = 1; // FAULT __constant__ "weights", which is read-only
}
KERNEL(module_table) {
    const int *from = n > 0 ? table : other_table;
    fresh[i] = from[t % (16 + bad)]; // FAULT element 16 of 16 in variable "table"
}
KERNEL(heap_block) {
    int *own = new int[3];
    for (int j = 0; j < 3 + bad; j++) own[j] = j; // FAULT a block from malloc
    fresh[i] = own[t % 3];
    delete[] own;
}

KERNEL(tile_without_halo) {
    __shared__ int tile[65];
    tile[t + 1 + bad] = t; // FAULT element 65 of 65 in __shared__ "tile"
}
KERNEL(tile_by_flat_index) {
    __shared__ int tile[9][8];
    tile[0][t + 8 + bad] = t; // FAULT element 72 of 72 in __shared__ "tile"
}
__device__ void put(int *to, int at) {
    to[at] = at; // FAULT shared_by_pointer: element 64 of 64 in __shared__ "first"
}
KERNEL(shared_by_pointer) {
    __shared__ int first[64], second[64];
    put(n > 0 ? first : second, t + bad);
}
KERNEL(dynamic_too_small) {
    extern __shared__ double wide[];
    if (t < 32 || bad) wide[t] = t; // FAULT 8-byte element 32 of 32 in the dynamic shared memory
}
KERNEL(local_window) {
    int window[3] = {};
    for (int j = 0; j < 3 + bad; j++) window[j] = j; // FAULT index 3 of 3 in "window"
    fresh[i] = window[t % 3];
}
KERNEL(local_before_start) {
    int first[2] = {1, 2}, rows[3][3] = {};
    for (int dy = -1; dy <= 1; dy++) rows[dy + !bad][1] = first[t % 2]; // FAULT index -1 of 3
    fresh[i] = rows[t % 3][1];
}
KERNEL(local_by_flat_index) {
    int rows[2][3];
    for (int j = 0; j < 6 + bad; j++) rows[0][j] = j; // FAULT local array
    fresh[i] = rows[1][t % 3 - 1];
}
template <class T> struct small_stack {
    T items[2];
    int top;
    __device__ void push(T x) { items[top++] = x; } // FAULT stack_in_struct: index 2 of 2 in "items"
};
KERNEL(stack_in_struct) {
    small_stack<int> stack = {};
    for (int j = 0; j < 2 + bad; j++) stack.push(j);
    fresh[i] = stack.items[t % 2];
}
KERNEL(member_into_the_next) {
    __shared__ struct { int keys[64], values[64]; } s;
    s.keys[t + bad] = t; // FAULT index 64 of 64 in "keys"
}
__device__ void count_up(int *to, int count) {
    for (int j = 0; j < count; j++) to[j] = j; // FAULT local_by_pointer: bounds
}
KERNEL(local_by_pointer) {
    int window[3];
    count_up(window, 3 + bad);
    fresh[i] = window[t % 3];
}
KERNEL(local_walked_over) {
    int window[4];
    for (int *to = window, j = 0; j < (bad ? n : 4); j++) *to++ = j; // FAULT local array
    fresh[i] = window[t % 4];
}
KERNEL(result_through_pointer) {
    frexpf(float(t), fresh + i + bad); // FAULT element 256 of 256
    if (!bad) fresh[i] += 1;
}

KERNEL(transpose) {
    __shared__ int tile[8][9];
    tile[t / 8][t % 8] = t;
    __syncthreads();
    tile[t / 8][t % 8] += 1; // FAULT race
    SYNC_UNLESS_BAD;
    fresh[i] = tile[t % 8][t / 8]; // OTHER
}
KERNEL(tiled_product) {
    __shared__ int tile[64];
    int sum = 0;
    for (int step = 0; step < 3; step++) {
        tile[t] = in[step * 64 + t]; // FAULT race
        __syncthreads();
        for (int j = 0; j < 64; j++) sum += tile[j]; // OTHER
        SYNC_UNLESS_BAD;
    }
    fresh[i] = sum;
}
KERNEL(tree_sum) {
    extern __shared__ int part[];
    part[t] = t;
    __syncthreads();
    for (int by = 32; by > 0; by /= 2) {
        if (t < by) part[t] += part[t + by]; // FAULT race
        if (by > 16 || !bad) __syncthreads();
    }
}
KERNEL(scan_in_place) {
    __shared__ int sums[64];
    sums[t] = 1;
    for (int by = 1; by < 64; by *= 2) {
        __syncthreads();
        const int before = t >= by ? sums[t - by] : 0; // FAULT race
        SYNC_UNLESS_BAD;
        sums[t] += before; // OTHER
    }
}
KERNEL(half_warp) {
    __shared__ int s[64];
    s[t] = 0;
    __syncthreads();
    s[t] = t; // FAULT race
    __syncwarp(t % 32 < 16 ? 0xffffu : 0xffff0000u);
    fresh[i] = s[t ^ (bad ? 16 : 8)]; // OTHER
}
KERNEL(volatile_across_warps) {
    __shared__ volatile int s[64];
    s[t] = 0;
    __syncthreads();
    s[t] = t; // FAULT race
    SYNC_UNLESS_BAD;
    if (t < 32) for (int by = 32; by > 0; by /= 2) s[t] += s[t + by]; // OTHER
}
KERNEL(bytes_and_words) {
    __shared__ __align__(4) char letters[64];
    letters[t] = 0;
    __syncthreads();
    letters[t] = char(t); // FAULT race
    SYNC_UNLESS_BAD;
    fresh[i] = reinterpret_cast<int *>(letters)[t / 4]; // OTHER
}
KERNEL(shared_histogram) {
    __shared__ int bins[64];
    bins[t] = 0;
    __syncthreads();
    atomicAdd(&bins[t / 2], 1); // FAULT race
    SYNC_UNLESS_BAD;
    atomicAdd(&out[t], bins[t]); // OTHER
}
KERNEL(sum_over_blocks) {
    if (t == 0) bad ? void(out[0] += 1) : void(atomicAdd(out, 1)); // FAULT blocks run in any order
}
KERNEL(jacobi_in_place) {
    if (i > 0 && i < n - 1) (bad ? out : fresh)[i] = out[i - 1] + out[i + 1]; // FAULT race
}
KERNEL(found_flag) {
    out[0] = bad ? 1 + i / 200 : 1; // FAULT block \(3, 0, 0\), thread \(8, 0, 0\) writes
}
KERNEL(ticket_from_counter) {
    const int seen = bad ? out[0] : 0; // FAULT race
    fresh[seen + atomicAdd(out, 1) * !bad] = 1; // OTHER
}
KERNEL(fence_is_no_barrier) {
    if (i < n) out[i] = i; // FAULT race
    __threadfence();
    SYNC_UNLESS_BAD;
    if (i < 192) fresh[i] = out[i ^ 32]; // OTHER
}
KERNEL(last_block_sums) {
    __shared__ bool is_last;
    if (t == 0) {
        fresh[blockIdx.x] = 1; // OTHER
        if (!bad) __threadfence();
        is_last = atomicAdd(out, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && t < 4) out[1 + t] = fresh[t]; // FAULT race
    if (is_last && t == 9) out[0] = 0;
}
KERNEL(locked_sum) {
    if (t != 0) return;
    while (atomicCAS(out, 0, 1) != 0) {}
    out[1] += 1; // FAULT race
    if (!bad) __threadfence();
    bad ? void(atomicExch(out, 0)) : void(out[0] = 0);
}
KERNEL(tiles_of_groups) {
    __shared__ int s[64];
    s[t] = 0;
    __syncthreads();
    s[t] = t; // FAULT race
    if (bad) cg::tiled_partition<32>(cg::this_thread_block()).sync();
    else __barrier_sync_count(1, 64);
    fresh[i] = s[63 - t]; // OTHER
}

KERNEL(padding_unset) {
    __shared__ int s[64];
    if (i < n || !bad) s[t] = 1;
    __syncthreads();
    fresh[i] = s[63 - t]; // FAULT block \(3, 0, 0\).* __shared__ "s", which nothing has written
}
KERNEL(counter_unset) {
    __shared__ int count;
    if (t == 0 && !bad) count = 0;
    __syncthreads();
    atomicAdd(&count, 1); // FAULT nothing has written
}
KERNEL(accumulates_into_empty) {
    if (!bad) atomicExch(&fresh[i], 0);
    fresh[i] += 1; // FAULT "fresh" .*, which nothing has written
}

KERNEL(barrier_in_branches) {
    if (t < 32 || !bad)
        __syncthreads(); // OTHER
    else
        __syncthreads(); // FAULT thread \(32, 0, 0\) waits at this barrier
}
KERNEL(barrier_in_uneven_loop) {
    for (int j = bad ? t : 0; j < 100; j += 64)
        __syncthreads(); // OTHER
    __syncthreads(); // FAULT waits at another
}
KERNEL(barrier_of_the_grid) {
    if (t != 0) return;
    atomicAdd(out, 1);
    while (atomicAdd(out, 0) < (bad ? gridDim.x : blockIdx.x)) {} // FAULT wait for a later block
}
KERNEL(mean_of_nothing) {
    if (i < n) out[i] = 100 / (in[i] + !bad); // FAULT divides an integer by zero
}

/* These have no fault to turn on. */

KERNEL(early_exits) {
    __shared__ int s[64];
    s[t] = t;
    if (t >= 40) return;
    __syncthreads();
    fresh[i] = s[63 - t];
}
KERNEL(all_store_one_value) {
    __shared__ int base;
    base = in[blockIdx.x];
    fresh[i] = __shfl_xor_sync(~0u, base, 1) + base;
}
KERNEL(peeks_before_atomics) {
    if (i < n && in[i] > out[0]) atomicMax(out, in[i]);
    int old = out[1], assumed;
    do old = atomicCAS(out + 1, assumed = old, old + 2); while (old != assumed);
}
KERNEL(warp_hands_to_warp) {
    __shared__ volatile int ready[4];
    __shared__ int data;
    if (t < 4) ready[t] = 0;
    __syncthreads();
    if (t == 63) data = 7, __threadfence_block(), ready[2] = 1;
    if (t == 0) {
        while (!ready[2]);
        fresh[i] = data;
    }
}
KERNEL(reads_what_it_polled) {
    if (i == 63) atomicExch(out, 5);
    while (atomicAdd(out, 0) == 0) {}
    fresh[i] = out[0];
}
KERNEL(block_hands_to_block) {
    volatile int *flags = out;
    if (t == 0 && blockIdx.x > 0) while (!flags[blockIdx.x - 1]) {}
    __syncthreads();
    fresh[i] = blockIdx.x > 0 ? fresh[(i - 64) ^ 1] + 1 : 0;
    __syncthreads();
    if (t == 0) __threadfence(), flags[blockIdx.x] = 1;
}
KERNEL(addresses_outside) {
    __shared__ int s[64], rows[8][8];
    int own[4] = {}, pairs[2][2] = {};
    s[t] = rows[0][t] = t;
    __syncthreads();
    const int *left = &s[t - 1], *far = &s[t + 9], *above = rows[t / 8 - 1], &maybe = s[t - 1];
    const int *from_one = &own[-1], *past = (const int *)&(own[t]), *last = pairs[t];
    int sum = from_one[1] + past[-t] + last[-2 * t] + left[1] + far[-9] + above[8];
    const int *before = &own[t % 4 - 1];
    sum += before[1];
    for (const int *at = s; at != &s[64]; at++) sum += *at;
    fresh[i] = t ? sum + maybe : sum;
}
KERNEL(names_that_hide_an_array) {
    int a[2] = {1, 2}, sum = 0;
    struct { int a[4]; unsigned bit : 1; } with = {};
    { const int *a = in + 1; sum += a[-1]; }
    { int a[8] = {}; sum += a[7] + with.a[3]; }
    const auto [x, y] = a;
    fresh[i] = sum + a[with.bit] + a[a[0]] + x + y + [&] { return a[1]; }();
}
KERNEL(vector_with_unset_end) {
    if (t < 3) fresh[4 * blockIdx.x + t] = t;
    __syncthreads();
    const int4 loaded = reinterpret_cast<int4 *>(fresh)[blockIdx.x];
    if (i < n) out[i] = loaded.x + loaded.z;
}
struct alignas(32) overaligned { int value; };
KERNEL(aligned_enough_for_a_gpu) {
    if (i < 2) reinterpret_cast<overaligned *>(out + 4 * i)->value = 1;
}
struct padded { char tag; double value; };
KERNEL(structs_and_literals) {
    __shared__ padded s[64];
    static const short primes[] = {2, 3, 5, 7};
    s[t].tag = "abcd"[t % 4];
    s[t].value = primes[t % 4];
    __syncthreads();
    const padded copy = s[63 - t];
    reinterpret_cast<char *>(out)[i] = copy.tag + char(copy.value);
}
/* clang-format on */
