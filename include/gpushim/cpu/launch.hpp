/* CUDA's index variables, the loops that run a kernel's threads, and a module's tables. */
#ifndef GPUSHIM_CPU_LAUNCH_HPP
#define GPUSHIM_CPU_LAUNCH_HPP

#include "abi.h"
#include "qualifiers.hpp"
#include "vector.hpp"
#include "watch.hpp"

#include <type_traits>
#include <utility>

/* Static, so that the compiler sees every use and keeps them in registers. */
static thread_local uint3 threadIdx, blockIdx;
static thread_local dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace gsh::cpu {

static thread_local gsh_cpu_launch *this_launch __attribute__((used));
static thread_local bool block_has_begun;

static void begin_block();

#ifdef GSH_CPU_BUILTIN
constexpr int64_t is_builtin = 1;
#else
constexpr int64_t is_builtin = 0;
#endif

/* GCC would join the stores into a vector's, which counts as taking the variable's address, and
 * would then keep it in memory in every kernel. */
template <class Index>
__attribute__((always_inline)) static inline void set_index(Index &index, uint3 value) {
    index.x = value.x;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    index.y = value.y;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    index.z = value.z;
}

template <class T>
__attribute__((always_inline)) inline T load_argument(const void *bytes) {
    alignas(T) unsigned char value[sizeof(T)];
    __builtin_memcpy(value, bytes, sizeof value);
    return *__builtin_launder(reinterpret_cast<T *>(value));
}

template <class T>
const char *spell() {
    return __PRETTY_FUNCTION__;
}

template <class... Rest>
constexpr int64_t first_bound(int64_t threads, Rest...) {
    return threads;
}

/* With TLS descriptors, glibc before 2.40 overwrites vector registers at a host thread's first
 * access. That access is made here, behind a call that the compiler cannot see through. */
static void (*const volatile enter)(gsh_cpu_launch *) = [](gsh_cpu_launch *launch) {
    this_launch = launch;
};

namespace {

template <auto Kernel, class Signature = decltype(Kernel), class Indices = void>
struct runner;

template <auto Kernel, bool Noexcept, class... Parameters>
struct runner<Kernel, void (*)(Parameters...) noexcept(Noexcept), void>
    : runner<Kernel, void(Parameters...), std::index_sequence_for<Parameters...>> {};

template <auto Kernel, class... Parameters, std::size_t... I>
struct runner<Kernel, void(Parameters...), std::index_sequence<I...>> {
    static constexpr int64_t sizes[] = {sizeof(Parameters)..., 0};

    /* Ends early once a thread has left the later ones to the library. It is a function of its own
     * so that the innermost loop has the registers. */
    __attribute__((flatten, noinline)) static void run_block(gsh_cpu_launch *launch) {
        run_threads(load_argument<Parameters>(launch->arguments[I])...);
    }

    __attribute__((flatten, always_inline)) static void run_threads(Parameters... values) {
        const uint3 block = blockDim;
        block_has_begun = false;
        unsigned y = 0, z = 0;
        do {
            unsigned x = 0;
            do {
                threadIdx = {x, y, z};
                Kernel(values...);
                if (block_has_begun)
                    return;
            } while (__builtin_expect(++x != block.x, 1));
            y = y + 1 == block.y ? 0 : y + 1;
            z += y == 0;
        } while (z != block.z);
        /* Else the loops spend registers on keeping the last value. */
        threadIdx = {};
    }

    static void run(gsh_cpu_launch *launch, int64_t first, int64_t blocks) {
        enter(launch);
        const uint3 grid = {launch->grid[0], launch->grid[1], launch->grid[2]};
        set_index(gridDim, grid);
        set_index(blockDim, {launch->block[0], launch->block[1], launch->block[2]});
        uint3 at = {unsigned(first % grid.x), unsigned(first / grid.x % grid.y),
                    unsigned(first / grid.x / grid.y)};
        for (; blocks > 0; blocks--) {
            set_index(blockIdx, at);
            if constexpr (gsh_is_watched) {
                threadIdx = {};
                begin_block();
                start_watched(launch, 0);
            } else {
                run_block(launch);
            }
            if (block_has_begun)
                launch->end_block(launch);
            if (++at.x == grid.x)
                at = at.y + 1 == grid.y ? uint3{0, 0, at.z + 1} : uint3{0, at.y + 1, at.z};
        }
    }

    __attribute__((always_inline)) static void enter_thread(gsh_cpu_launch *launch,
                                                            uint32_t thread) {
        const uint32_t row = thread / launch->block[0];
        set_index(threadIdx,
                  {thread % launch->block[0], row % launch->block[1], row / launch->block[1]});
    }

    static void run_thread(gsh_cpu_launch *launch, uint32_t thread) {
        enter_thread(launch, thread);
        Kernel(load_argument<Parameters>(launch->arguments[I])...);
    }

    __attribute__((no_sanitize("thread", "undefined"))) static void
    start_watched(gsh_cpu_launch *launch, uint32_t thread) {
        enter_thread(launch, thread);
        run_watched(launch, __builtin_dwarf_cfa(),
                    load_argument<Parameters>(launch->arguments[I])...);
    }

    __attribute__((flatten, noinline)) static void
    run_watched(gsh_cpu_launch *launch, const void *stack_top, Parameters... values) {
        gsh_watch_begin(launch, &threadIdx, stack_top, __builtin_dwarf_cfa());
        Kernel(values...);
        gsh_watch_end();
    }

    static const void *address() {
        return reinterpret_cast<const void *>(Kernel);
    }

    static constexpr auto choose_thread_entry() {
        if constexpr (gsh_is_watched)
            return start_watched;
        else
            return run_thread;
    }

    static constexpr gsh_cpu_kernel describe(const char *name) {
        return {name,
                run,
                sizeof...(Parameters),
                sizes,
                choose_thread_entry(),
                address,
                spell<void(Parameters...)>,
                is_builtin};
    }
};

} // namespace
} // namespace gsh::cpu

#define GSH_EXPORT_KERNEL_AS(number, name, ...)                                                    \
    static constexpr gsh_cpu_kernel gsh_kernel_##number =                                          \
        ::gsh::cpu::runner<&__VA_ARGS__>::describe(name);                                          \
    __attribute__((                                                                                \
        used, section("gsh_kernels"))) static const gsh_cpu_kernel *const gsh_entry_##number =     \
        &gsh_kernel_##number;
#define GSH_EXPORT_KERNEL_NAMED(number, name, ...) GSH_EXPORT_KERNEL_AS(number, name, __VA_ARGS__)
#define GSH_EXPORT_KERNEL(...)                                                                     \
    GSH_REFUSE_LOCKSTEP GSH_EXPORT_KERNEL_NAMED(__COUNTER__, #__VA_ARGS__, __VA_ARGS__)

#ifndef GSH_CPU_BUILTIN
/* The linker defines the ends of a section, if there is one. */
#define GSH_SECTION_END __attribute__((weak, visibility("hidden")))
extern "C" {
extern const gsh_cpu_kernel *const __start_gsh_kernels[] GSH_SECTION_END;
extern const gsh_cpu_kernel *const __stop_gsh_kernels[] GSH_SECTION_END;
extern const gsh_cpu_variable *const __start_gsh_variables[] GSH_SECTION_END;
extern const gsh_cpu_variable *const __stop_gsh_variables[] GSH_SECTION_END;
/* Not weak: each source file has index variables of its own, so two must fail to link. */
__attribute__((visibility("default"))) extern const gsh_cpu_module GSH_CPU_MODULE = {
    __start_gsh_kernels, __stop_gsh_kernels, __start_gsh_variables, __stop_gsh_variables};
}
#undef GSH_SECTION_END
#endif

#endif
