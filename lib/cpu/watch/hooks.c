#include "hooks.h"

#include "watch.h"

#include <base/error.h>
#include <cpu/check/heap.h>
#include <gpushim/cpu/watch_events.h>
#include <inttypes.h>
#include <string.h>

#define CALLER __builtin_return_address(0)

__attribute__((always_inline)) static inline bool is_on_stack(const watched_thread *thread,
                                                              uintptr_t address) {
    return address < thread->stack_top && address >= (uintptr_t)__builtin_dwarf_cfa();
}

__attribute__((always_inline)) static inline void
touch(const volatile void *pointer, uint64_t nbytes, uint32_t kind, const void *caller) {
    watched_thread *thread = watched;
    const uintptr_t address = (uintptr_t)pointer;
    if (!thread || address - thread->own_start < thread->own_bytes || is_on_stack(thread, address))
        return;
    const memory_access access = {address, nbytes < UINT32_MAX ? (uint32_t)nbytes : UINT32_MAX,
                                  kind, site_of(thread, caller)};
    if (kind & (ACCESS_VOLATILE | ACCESS_ATOMIC) || thread->needs_lockstep || thread->idleness)
        watch_access(thread, access);
    else
        checker_access(thread->checker, thread->number, access);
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

static void *move_bytes(void *target, const void *source, size_t nbytes) {
    if (nbytes) {
        touch(source, nbytes, ACCESS_READ, CALLER);
        touch(target, nbytes, ACCESS_WRITE, CALLER);
    }
    return memmove(target, source, nbytes);
}

static void *set_bytes(void *target, int byte, size_t nbytes) {
    if (nbytes)
        touch(target, nbytes, ACCESS_WRITE, CALLER);
    return memset(target, byte, nbytes);
}

static checker *running_checker(void) {
    return watched ? watched->checker : NULL;
}

static void free_block(void *pointer) {
    if (running_checker())
        checker_forget_heap(running_checker());
    heap_free(pointer);
}

static void release(int order) {
    if (order >= __ATOMIC_RELEASE && running_checker())
        checker_release(running_checker(), watched->number, true);
}

static void conclude(bool has_changed, bool is_refused) {
    if (watched)
        watch_atomic_outcome(watched, has_changed, is_refused);
}

enum { UPDATE = ACCESS_READ | ACCESS_WRITE | ACCESS_ATOMIC, STRICT = __ATOMIC_SEQ_CST };

#define DEFINE_UPDATE(bits, name, builtin, flags)                                                  \
    static uint##bits##_t atomic##bits##_##name(volatile uint##bits##_t *address,                  \
                                                uint##bits##_t value, int order) {                 \
        release(order);                                                                            \
        touch(address, sizeof value, UPDATE | (flags), CALLER);                                    \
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
        touch(address, sizeof *address, ACCESS_READ | ACCESS_ATOMIC, CALLER);                      \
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

/* What a compiler tells each handler of undefined behaviour first. */
typedef struct source_place {
    const char *file;
    uint32_t line, column;
} source_place;

typedef struct type_facts {
    uint16_t kind;
    uint16_t info; /* twice the logarithm of an integer's bits, plus 1 if it is signed */
    char name[];
} type_facts;

typedef struct bounds_facts {
    source_place place;
    const type_facts *array, *index;
} bounds_facts;

typedef struct pointer_facts {
    source_place place;
    const type_facts *type;
    uint8_t log_alignment;
} pointer_facts;

static void leave_bounds(const bounds_facts *facts, uintptr_t bits) {
    const int width = 1 << facts->index->info / 2, unused = width < 64 ? 64 - width : 0;
    const int64_t index =
        facts->index->info % 2 ? (int64_t)(bits << unused) >> unused : (int64_t)bits;
    error_write("uses index %" PRId64 " of an array %.200s, which is out of bounds", index,
                facts->array->name);
    if (running_checker())
        checker_refuse(running_checker(), watched->number, site_of(watched, CALLER),
                       error_message());
    block_fail_running(GSH_KERNEL_FAILED);
}

/* The pointer is misaligned, or else it has left the variable that it came from. Outside the stack,
 * the access that follows has more to say of that. */
static void misuse_pointer(const pointer_facts *facts, uintptr_t address) {
    const watched_thread *thread = watched;
    const uint32_t alignment = 1U << facts->log_alignment;
    if (!thread)
        return;
    const uint32_t site = site_of(thread, CALLER);
    if (address % alignment)
        checker_refuse_misaligned(thread->checker, thread->number,
                                  (memory_access){address, 1, 0, site}, alignment);
    if (is_on_stack(thread, address))
        checker_refuse(thread->checker, thread->number, site,
                       "goes out of the bounds of a local array, through a pointer");
}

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

typedef struct hook {
    const char *symbol;
    void (*function)(void);
} hook;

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
};

static const hook checked_hooks[] = {
    HOOK("__ubsan_handle_out_of_bounds_abort", leave_bounds)
    HOOK("__ubsan_handle_type_mismatch_v1", misuse_pointer)
    HOOK("memcpy", move_bytes)
    HOOK("memmove", move_bytes)
    HOOK("memset", set_bytes)
    HOOK("malloc", heap_allocate)
    HOOK("free", free_block)
    /* The forms of new and delete. */
    HOOK("_Znwm", heap_allocate)
    HOOK("_Znam", heap_allocate)
    HOOK("_ZdlPv", free_block)
    HOOK("_ZdlPvm", free_block)
    HOOK("_ZdaPv", free_block)
    HOOK("_ZdaPvm", free_block)
    {0}
    /* clang-format on */
};

static uintptr_t find(const hook *list, const char *symbol) {
    while (list->symbol && strcmp(list->symbol, symbol) != 0)
        list++;
    return (uintptr_t)list->function;
}

uintptr_t hooks_find(const char *symbol) {
    return find(hooks, symbol);
}

uintptr_t hooks_find_checked(const char *symbol) {
    const uintptr_t found = find(checked_hooks, symbol);
    return found ? found : hooks_find(symbol);
}
