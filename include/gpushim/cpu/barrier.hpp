/* Barriers for some of a block's warps. */
#ifndef GPUSHIM_CPU_BARRIER_HPP
#define GPUSHIM_CPU_BARRIER_HPP

#include "sync.hpp"

namespace gsh::cpu {

/* CUDA numbers the first ones. The others serve the tiles of cooperative groups. */
constexpr unsigned numbered_barriers = 16, barrier_count = numbered_barriers + 32;

static thread_local struct { unsigned arrived, round; } barriers[barrier_count];

/* As on a GPU, a warp arrives as 32 threads, however many it has left. */
static inline void meet_warps(unsigned number, unsigned threads) {
    const unsigned first = __builtin_ctz(meet_lanes(~0U, 0).mask);
    if (lane_number() == first) {
        if (!barriers_are_clear)
            __builtin_memset(barriers, 0, sizeof barriers);
        barriers_are_clear = true;
        auto &barrier = barriers[number];
        const unsigned round = barrier.round;
        signs_of_life++;
        tell(GSH_WATCH_BLOCK_FENCE);
        if ((barrier.arrived += warpSize) >= threads)
            barrier = {0, round + 1};
        /* Each pause gives every other thread a turn, and one that is let go needs two. */
        for (unsigned quiet = 0; barrier.round == round;) {
            const unsigned before = signs_of_life;
            pause();
            quiet = signs_of_life == before ? quiet + 1 : 0;
            if (quiet > 3)
                stop("a barrier can never complete: some of the warps that this thread waits for "
                     "have exited, or wait elsewhere");
        }
        tell(GSH_WATCH_ACQUIRE);
    }
    __syncwarp();
}

} // namespace gsh::cpu

/* With the whole block at each, the barrier's number makes no difference. */
static inline void __barrier_sync(unsigned) {
    gsh::cpu::tell(GSH_WATCH_ANY_BARRIER);
    __syncthreads();
}

static inline void __barrier_sync_count(unsigned number, unsigned threads) {
    if (number >= gsh::cpu::numbered_barriers || threads % warpSize)
        gsh::cpu::stop(
            "__barrier_sync_count takes a barrier below 16, and a multiple of 32 threads");
    gsh::cpu::meet_warps(number, threads);
}

#endif
