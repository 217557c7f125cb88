#include "hooks.h"

#include "watch.h"

#include <base/error.h>
#include <string.h>

#define CALLER __builtin_return_address(0)

static uint32_t site_of(const watched_thread *thread, const void *caller) {
    return (uint32_t)((uintptr_t)caller - thread->code_base);
}

__attribute__((always_inline)) static inline void
touch(const volatile void *pointer, uint64_t nbytes, uint32_t kind, const void *caller) {
    watched_thread *thread = watched;
    const uintptr_t address = (uintptr_t)pointer;
    if (thread && (address >= thread->stack_top || address < (uintptr_t)__builtin_dwarf_cfa()))
        watch_access(thread, (memory_access){address, nbytes, kind, site_of(thread, caller)});
}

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

static void conclude(bool has_changed, bool is_refused) {
    if (watched)
        watch_atomic_outcome(watched, has_changed, is_refused);
}

enum { UPDATE = ACCESS_READ | ACCESS_WRITE | ACCESS_ATOMIC, STRICT = __ATOMIC_SEQ_CST };

#define DEFINE_UPDATE(bits, name, builtin, may_lock)                                               \
    static uint##bits##_t atomic##bits##_##name(volatile uint##bits##_t *address,                  \
                                                uint##bits##_t value, int order) {                 \
        touch(address, sizeof value, UPDATE, CALLER);                                              \
        const uint##bits##_t old = builtin(address, value, STRICT);                                \
        conclude(old != __atomic_load_n(address, __ATOMIC_RELAXED), may_lock);                     \
        return old;                                                                                \
    }
#define EACH_UPDATE(X, bits)                                                                       \
    X(bits, exchange, __atomic_exchange_n, true)                                                   \
    X(bits, fetch_add, __atomic_fetch_add, false)                                                  \
    X(bits, fetch_sub, __atomic_fetch_sub, false)                                                  \
    X(bits, fetch_and, __atomic_fetch_and, false)                                                  \
    X(bits, fetch_or, __atomic_fetch_or, false)                                                    \
    X(bits, fetch_xor, __atomic_fetch_xor, false)

#define DEFINE_ATOMICS(bits)                                                                       \
    EACH_UPDATE(DEFINE_UPDATE, bits)                                                               \
    static uint##bits##_t atomic##bits##_load(const volatile uint##bits##_t *address, int order) { \
        touch(address, sizeof *address, ACCESS_READ | ACCESS_ATOMIC, CALLER);                      \
        return __atomic_load_n(address, STRICT);                                                   \
    }                                                                                              \
    static void atomic##bits##_store(volatile uint##bits##_t *address, uint##bits##_t value,       \
                                     int order) {                                                  \
        touch(address, sizeof value, ACCESS_WRITE | ACCESS_ATOMIC, CALLER);                        \
        __atomic_store_n(address, value, STRICT);                                                  \
    }                                                                                              \
    static bool swap##bits(volatile uint##bits##_t *address, uint##bits##_t *expected,             \
                           uint##bits##_t value, int order, const void *caller) {                  \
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
    __atomic_thread_fence(STRICT);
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

/* What a compiler tells each handler of undefined behaviour first. */
typedef struct source_place {
    const char *file;
    uint32_t line, column;
} source_place;

static void divide_by_zero(const source_place *place) {
    block_fail_running(
        fail(GSH_KERNEL_FAILED, "%s:%u: an integer is divided by zero", place->file, place->line));
}

static void reach_unreachable(const source_place *place) {
    block_fail_running(fail(GSH_KERNEL_FAILED,
                            "%s:%u: a function ends without returning a value, or "
                            "__builtin_unreachable() is reached",
                            place->file ? place->file : "?", place->line));
}

#define HOOK(symbol, function) {symbol, (void (*)(void))(function)},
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

static const struct {
    const char *symbol;
    void (*function)(void);
} hooks[] = {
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
    /* clang-format on */
};

uintptr_t hooks_find(const char *symbol) {
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (strcmp(hooks[i].symbol, symbol) == 0)
            return (uintptr_t)hooks[i].function;
    return 0;
}
