#include "hooks.h"

#include "hook.h"

#include <base/error.h>
#include <gpushim/cpu/watch_events.h>

#define DEFINE_ACCESS(name, nbytes, kind)                                                          \
    static void name##nbytes(const void *address) {                                                \
        touch(address, nbytes, kind, CALLER);                                                      \
    }
#define DEFINE_ACCESSES(nbytes)                                                                    \
    DEFINE_ACCESS(read, nbytes, ACCESS_READ)                                                       \
    DEFINE_ACCESS(write, nbytes, ACCESS_WRITE)                                                     \
    DEFINE_ACCESS(volatile_read, nbytes, ACCESS_READ | ACCESS_VOLATILE)                            \
    DEFINE_ACCESS(volatile_write, nbytes, ACCESS_WRITE | ACCESS_VOLATILE)
#define EACH_SIZE(X) X(1) X(2) X(4) X(8) X(16)
EACH_SIZE(DEFINE_ACCESSES)

static void read_range(const void *address, size_t nbytes) {
    touch(address, nbytes, ACCESS_READ, CALLER);
}

static void write_range(const void *address, size_t nbytes) {
    touch(address, nbytes, ACCESS_WRITE, CALLER);
}

static void release(int order) {
    if (order >= __ATOMIC_RELEASE && running_checker())
        checker_release(running_checker(), watched->number, true);
}

static void conclude(bool has_changed, bool is_refused) {
    if (watched)
        watch_atomic_outcome(watched, has_changed, is_refused);
}

/* Adding 0 is how CUDA spells an atomic load. */
enum {
    LOAD = ACCESS_READ | ACCESS_ATOMIC,
    UPDATE = LOAD | ACCESS_WRITE,
    STRICT = __ATOMIC_SEQ_CST
};

#define DEFINE_UPDATE(bits, name, builtin, flags)                                                  \
    static uint##bits##_t atomic##bits##_##name(volatile uint##bits##_t *address,                  \
                                                uint##bits##_t value, int order) {                 \
        release(order);                                                                            \
        touch(address, sizeof value, (flags) == ACCESS_COUNTS && !value ? LOAD : UPDATE | (flags), \
              CALLER);                                                                             \
        const uint##bits##_t old = builtin(address, value, STRICT);                                \
        conclude(old != __atomic_load_n(address, __ATOMIC_RELAXED), (flags) == ACCESS_REPLACES);   \
        return old;                                                                                \
    }
#define EACH_UPDATE(X, bits)                                                                       \
    X(bits, exchange, __atomic_exchange_n, ACCESS_REPLACES)                                        \
    X(bits, fetch_add, __atomic_fetch_add, ACCESS_COUNTS)                                          \
    X(bits, fetch_sub, __atomic_fetch_sub, ACCESS_COUNTS)                                          \
    X(bits, fetch_and, __atomic_fetch_and, 0)                                                      \
    X(bits, fetch_or, __atomic_fetch_or, 0)                                                        \
    X(bits, fetch_xor, __atomic_fetch_xor, 0)

#define DEFINE_ATOMICS(bits)                                                                       \
    EACH_UPDATE(DEFINE_UPDATE, bits)                                                               \
    static uint##bits##_t atomic##bits##_load(const volatile uint##bits##_t *address, int order) { \
        touch(address, sizeof *address, LOAD, CALLER);                                             \
        return __atomic_load_n(address, STRICT);                                                   \
    }                                                                                              \
    static void atomic##bits##_store(volatile uint##bits##_t *address, uint##bits##_t value,       \
                                     int order) {                                                  \
        release(order);                                                                            \
        touch(address, sizeof value, ACCESS_WRITE | ACCESS_ATOMIC, CALLER);                        \
        __atomic_store_n(address, value, STRICT);                                                  \
    }                                                                                              \
    static bool swap##bits(volatile uint##bits##_t *address, uint##bits##_t *expected,             \
                           uint##bits##_t value, int order, const void *caller) {                  \
        release(order);                                                                            \
        touch(address, sizeof value, UPDATE, caller);                                              \
        const bool done =                                                                          \
            __atomic_compare_exchange_n(address, expected, value, false, STRICT, STRICT);          \
        conclude(done, true);                                                                      \
        return done;                                                                               \
    }                                                                                              \
    static int atomic##bits##_compare_exchange(volatile uint##bits##_t *address,                   \
                                               uint##bits##_t *expected, uint##bits##_t value,     \
                                               int order) {                                        \
        return swap##bits(address, expected, value, order, CALLER);                                \
    }                                                                                              \
    static uint##bits##_t atomic##bits##_compare_exchange_val(volatile uint##bits##_t *address,    \
                                                              uint##bits##_t expected,             \
                                                              uint##bits##_t value, int order) {   \
        swap##bits(address, &expected, value, order, CALLER);                                      \
        return expected;                                                                           \
    }
#define EACH_WIDTH(X) X(8) X(16) X(32) X(64)
EACH_WIDTH(DEFINE_ATOMICS)

static void thread_fence(int order) {
    release(order);
    __atomic_thread_fence(STRICT);
}

static void hear_of_order(int event) {
    checker *check = running_checker();
    if (check && event == GSH_WATCH_BLOCK_FENCE)
        checker_release(check, watched->number, false);
    else if (check && event == GSH_WATCH_ACQUIRE)
        checker_acquire(check, watched->number);
    else if (check && event == GSH_WATCH_ANY_BARRIER)
        watched->meets_any_barrier = true;
}

static void enter_block(void) {
    watched_thread *thread = watched;
    if (thread)
        progress_enter_block(&thread->progress, site_of(thread, CALLER));
}

static void enter_function(const void *caller) {
    watched_thread *thread = watched;
    if (thread)
        progress_call(&thread->progress, site_of(thread, caller));
}

static void leave_function(void) {
    if (watched)
        progress_return(&watched->progress);
}

static void ignore(void) {}

static void divide_by_zero(const source_place *place) {
    if (running_checker())
        checker_refuse(running_checker(), watched->number, site_of(watched, CALLER),
                       "divides an integer by zero");
    block_fail_running(
        fail(GSH_KERNEL_FAILED, "%s:%u: an integer is divided by zero", place->file, place->line));
}

static void reach_unreachable(const source_place *place) {
    block_fail_running(fail(GSH_KERNEL_FAILED,
                            "%s:%u: a function ends without returning a value, or "
                            "__builtin_unreachable() is reached",
                            place->file ? place->file : "?", place->line));
}

#define ACCESS_HOOK(name, nbytes)                                                                  \
    HOOK("__tsan_" #name #nbytes, name##nbytes)                                                    \
    HOOK("__tsan_unaligned_" #name #nbytes, name##nbytes)
#define ACCESS_HOOKS(nbytes)                                                                       \
    ACCESS_HOOK(read, nbytes)                                                                      \
    ACCESS_HOOK(write, nbytes)                                                                     \
    ACCESS_HOOK(volatile_read, nbytes) ACCESS_HOOK(volatile_write, nbytes)
#define ATOMIC_HOOK(bits, name, ...) HOOK("__tsan_atomic" #bits "_" #name, atomic##bits##_##name)
#define ATOMIC_HOOKS(bits)                                                                         \
    EACH_UPDATE(ATOMIC_HOOK, bits)                                                                 \
    ATOMIC_HOOK(bits, load, )                                                                      \
    ATOMIC_HOOK(bits, store, )                                                                     \
    ATOMIC_HOOK(bits, compare_exchange_val, )                                                      \
    HOOK("__tsan_atomic" #bits "_compare_exchange_strong", atomic##bits##_compare_exchange)        \
    HOOK("__tsan_atomic" #bits "_compare_exchange_weak", atomic##bits##_compare_exchange)

static const hook hooks[] = {
    /* clang-format off */
    EACH_SIZE(ACCESS_HOOKS)
    EACH_WIDTH(ATOMIC_HOOKS)
    HOOK("__tsan_read_range", read_range)
    HOOK("__tsan_write_range", write_range)
    HOOK("__tsan_atomic_thread_fence", thread_fence)
    HOOK("__tsan_atomic_signal_fence", ignore)
    HOOK("__tsan_func_entry", enter_function)
    HOOK("__tsan_func_exit", leave_function)
    HOOK("__tsan_init", ignore)
    HOOK("__tsan_vptr_read", ignore)
    HOOK("__tsan_vptr_update", ignore)
    HOOK("__sanitizer_cov_trace_pc", enter_block)
    HOOK("__ubsan_handle_divrem_overflow_abort", divide_by_zero)
    HOOK("__ubsan_handle_builtin_unreachable", reach_unreachable)
    HOOK("gsh_watch_begin", watch_begin_thread)
    HOOK("gsh_watch_end", watch_end_thread)
    HOOK("gsh_watch_order", hear_of_order)
    {0}
    /* clang-format on */
};

uintptr_t hooks_find(const char *symbol) {
    return hook_find(hooks, symbol);
}
