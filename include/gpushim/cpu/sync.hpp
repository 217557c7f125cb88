/* Barriers, warp functions, fences and traps: all that makes a thread wait for others, or stop. */
#ifndef GPUSHIM_CPU_SYNC_HPP
#define GPUSHIM_CPU_SYNC_HPP

#include "launch.hpp"

#include <assert.h>
#include <stdio.h>

namespace gsh::cpu {

static inline unsigned thread_number() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

static inline unsigned lane_number() {
    return thread_number() % warpSize;
}

/* For barrier.hpp. A block that failed leaves its barriers as they were, and one in which the count
 * of signs stands still is stuck. */
static thread_local bool barriers_are_clear;
static thread_local unsigned signs_of_life;

__attribute__((noinline, cold, unused)) static void begin_block() {
    block_has_begun = true;
    barriers_are_clear = false;
    const int64_t row = int64_t(blockIdx.z) * gridDim.y + blockIdx.y;
    this_launch->begin_block(this_launch, row * gridDim.x + blockIdx.x, thread_number());
}

/* Calls an entry of the launch, during which other threads of the block may run. */
template <class Entry, class... Arguments>
static inline auto call(Entry gsh_cpu_launch::*entry, Arguments... arguments) {
    if (!block_has_begun)
        begin_block();
    const uint3 self = threadIdx;
    const auto result = (this_launch->*entry)(this_launch, arguments...);
    set_index(threadIdx, self);
    return result;
}

static inline void pause() {
    call(&gsh_cpu_launch::pause);
}

[[noreturn]] static inline void stop(const char *reason) {
    if (!block_has_begun)
        begin_block();
    this_launch->stop(this_launch, reason);
    __builtin_unreachable();
}

template <class T>
static inline const gsh_cpu_lanes &meet_lanes(unsigned mask, T value) {
    static_assert(sizeof(T) <= sizeof(uint64_t), "a warp exchanges at most 8 bytes a lane");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return *call(&gsh_cpu_launch::meet_lanes, uint32_t(mask), bits);
}

/* CUDA has no shuffle of anything narrower than an int. */
template <class T>
using promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

template <class T>
static inline T shuffle(unsigned mask, T value, unsigned source) {
    const gsh_cpu_lanes &lanes = meet_lanes(mask, value);
    const uint64_t bits = lanes.mask >> source & 1 ? lanes.values[source] : 0;
    return load_argument<T>(&bits);
}

/* The lanes whose value `accepts` takes. */
template <class Test>
static inline unsigned select_lanes(const gsh_cpu_lanes &lanes, Test accepts) {
    unsigned chosen = 0;
    for (unsigned lane = 0; lane < warpSize; lane++)
        chosen |= unsigned(accepts(lanes.values[lane])) << lane;
    return chosen & lanes.mask;
}

template <class T, class Combine>
static inline T reduce(unsigned mask, T value, Combine combine) {
    const gsh_cpu_lanes &lanes = meet_lanes(mask, value);
    for (unsigned rest = lanes.mask & ~(1U << lane_number()); rest; rest &= rest - 1)
        value = combine(value, T(lanes.values[__builtin_ctz(rest)]));
    return value;
}

/* Stands for an asm statement. It is an error only where code is generated for it. */
void inline_ptx() __attribute__((error("inline PTX is not supported on the CPU device; put it "
                                       "under #ifndef GSH_CPU, with plain C++ beside it")));

} // namespace gsh::cpu

static inline int __syncthreads_count(int predicate) {
    return int(gsh::cpu::call(&gsh_cpu_launch::meet_block, uint32_t(predicate != 0)).yes);
}

static inline int __syncthreads_and(int predicate) {
    const auto votes = gsh::cpu::call(&gsh_cpu_launch::meet_block, uint32_t(predicate != 0));
    return votes.yes == votes.all;
}

static inline int __syncthreads_or(int predicate) {
    return __syncthreads_count(predicate) != 0;
}

static inline void __syncthreads() {
    __syncthreads_count(0);
}

static inline void __syncwarp(unsigned mask = ~0U) {
    gsh::cpu::meet_lanes(mask, 0);
}

namespace gsh::cpu {

/* The numbers of the calls that each thread is within, the outermost in the highest bits. */
struct call_path {
    uint32_t numbers, bits;
};
static thread_local call_path call_paths[1024];

/* The library puts one before each call that may lead to __activemask(). A kernel's own starts
 * afresh, since a thread that failed has left its path behind. */
class call_site {
    call_path &path = call_paths[thread_number()];
    const call_path outer;

  public:
    call_site(uint32_t number, uint32_t bits, bool in_kernel)
        : outer(in_kernel ? call_path{} : path) {
        if (outer.bits + bits <= 32)
            path = {outer.numbers | number << (32 - outer.bits - bits), outer.bits + bits};
    }
    ~call_site() {
        path = outer;
    }
};

} // namespace gsh::cpu

static inline unsigned __activemask(unsigned line = __builtin_LINE()) {
    const gsh::cpu::call_path path = gsh::cpu::call_paths[gsh::cpu::thread_number()];
    const uint32_t place = path.numbers | (line & uint32_t(0xffffffffull >> path.bits));
    return gsh::cpu::call(&gsh_cpu_launch::converge, place);
}

/* A width splits the warp into segments. A source past the caller's segment is the caller. */
template <class T>
static inline gsh::cpu::promoted<T> __shfl_sync(unsigned mask, T value, int source,
                                                int width = warpSize) {
    const unsigned within = (width - 1) & 31, lane = gsh::cpu::lane_number();
    return gsh::cpu::shuffle(mask, value, (lane & ~within) | (source & within));
}

template <class T>
static inline gsh::cpu::promoted<T> __shfl_up_sync(unsigned mask, T value, unsigned delta,
                                                   int width = warpSize) {
    const unsigned within = (width - 1) & 31, lane = gsh::cpu::lane_number();
    delta %= warpSize;
    return gsh::cpu::shuffle(mask, value, delta <= (lane & within) ? lane - delta : lane);
}

template <class T>
static inline gsh::cpu::promoted<T> __shfl_down_sync(unsigned mask, T value, unsigned delta,
                                                     int width = warpSize) {
    const unsigned within = (width - 1) & 31, lane = gsh::cpu::lane_number();
    const unsigned source = lane + delta % warpSize;
    return gsh::cpu::shuffle(mask, value, source <= (lane | within) ? source : lane);
}

template <class T>
static inline gsh::cpu::promoted<T> __shfl_xor_sync(unsigned mask, T value, int flipped,
                                                    int width = warpSize) {
    const unsigned within = (width - 1) & 31, lane = gsh::cpu::lane_number();
    const unsigned source = lane ^ (flipped & 31);
    return gsh::cpu::shuffle(mask, value, source <= (lane | within) ? source : lane);
}

static inline unsigned __ballot_sync(unsigned mask, int predicate) {
    return gsh::cpu::select_lanes(gsh::cpu::meet_lanes(mask, predicate),
                                  [](uint64_t vote) { return vote != 0; });
}

static inline int __any_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}

static inline int __all_sync(unsigned mask, int predicate) {
    return !__any_sync(mask, !predicate);
}

template <class T>
static inline unsigned __match_any_sync(unsigned mask, T value) {
    const gsh_cpu_lanes &lanes = gsh::cpu::meet_lanes(mask, value);
    const uint64_t own = lanes.values[gsh::cpu::lane_number()];
    return gsh::cpu::select_lanes(lanes, [own](uint64_t other) { return other == own; });
}

template <class T>
static inline unsigned __match_all_sync(unsigned mask, T value, int *alike) {
    const gsh_cpu_lanes &lanes = gsh::cpu::meet_lanes(mask, value);
    const uint64_t own = lanes.values[gsh::cpu::lane_number()];
    *alike = !gsh::cpu::select_lanes(lanes, [own](uint64_t other) { return other != own; });
    return *alike ? mask : 0;
}

static inline int __uni_sync(unsigned mask, int predicate) {
    int alike;
    __match_all_sync(mask, predicate != 0, &alike);
    return alike;
}

#define GSH_REDUCE(name, T, combined)                                                              \
    static inline T __reduce_##name##_sync(unsigned mask, T value) {                               \
        return gsh::cpu::reduce(mask, value, [](T a, T b) { return T(combined); });                \
    }
GSH_REDUCE(add, int, unsigned(a) + unsigned(b))
GSH_REDUCE(min, int, a < b ? a : b)
GSH_REDUCE(max, int, a < b ? b : a)
GSH_REDUCE(add, unsigned, a + b)
GSH_REDUCE(min, unsigned, a < b ? a : b)
GSH_REDUCE(max, unsigned, a < b ? b : a)
GSH_REDUCE(and, unsigned, (a & b))
GSH_REDUCE(or, unsigned, a | b)
GSH_REDUCE(xor, unsigned, a ^ b)
#undef GSH_REDUCE

static inline void __threadfence_block() {
    gsh::cpu::tell(GSH_WATCH_BLOCK_FENCE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void __threadfence() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static inline void __threadfence_system() {
    __threadfence();
}

/* A GPU may sleep for no time at all, too. What the thread waits for may be another's to do. */
static inline void __nanosleep(unsigned) {
    gsh::cpu::signs_of_life++;
    gsh::cpu::pause();
}

[[noreturn]] static inline void __trap() {
    gsh::cpu::stop("__trap() was called");
}

/* <assert.h> defines its macro anew each time, so the function behind it is replaced instead. */
extern "C" {
__attribute__((noreturn, noinline, cold, unused)) static void
gsh_assert_fail(const char *condition, const char *file, unsigned line, const char *) noexcept {
    char reason[768];
    snprintf(reason, sizeof reason, "%s:%u: assertion `%s` failed", file, line, condition);
    gsh::cpu::stop(reason);
}
}
#define __assert_fail gsh_assert_fail

#endif
