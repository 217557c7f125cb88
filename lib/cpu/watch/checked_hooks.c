/* What only a checked module calls: stand-ins for the C library's functions that touch memory, and
 * the handlers of the compiler's own tests. */
#include "hook.h"
#include "hooks.h"
#include <cpu/check/heap.h>

#include <base/error.h>
#include <inttypes.h>
#include <math.h>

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

/* The C library's functions that give a result through a pointer. */
#define DEFINE_MATH(suffix, real)                                                                  \
    static void checked_sincos##suffix(real x, real *sine, real *cosine) {                         \
        touch(sine, sizeof *sine, ACCESS_WRITE, CALLER);                                           \
        touch(cosine, sizeof *cosine, ACCESS_WRITE, CALLER);                                       \
        sincos##suffix(x, sine, cosine);                                                           \
    }                                                                                              \
    static real checked_modf##suffix(real x, real *whole) {                                        \
        touch(whole, sizeof *whole, ACCESS_WRITE, CALLER);                                         \
        return modf##suffix(x, whole);                                                             \
    }                                                                                              \
    static real checked_frexp##suffix(real x, int *exponent) {                                     \
        touch(exponent, sizeof *exponent, ACCESS_WRITE, CALLER);                                   \
        return frexp##suffix(x, exponent);                                                         \
    }                                                                                              \
    static real checked_remquo##suffix(real x, real y, int *quotient) {                            \
        touch(quotient, sizeof *quotient, ACCESS_WRITE, CALLER);                                   \
        return remquo##suffix(x, y, quotient);                                                     \
    }
DEFINE_MATH(, double)
DEFINE_MATH(f, float)

static void free_block(void *pointer) {
    if (running_checker())
        checker_forget_heap(running_checker());
    heap_free(pointer);
}

typedef struct pointer_facts {
    source_place place;
    const void *type;
    uint8_t log_alignment;
} pointer_facts;

static void leave_bounds(const char *name, int64_t index, int64_t extent) {
    error_write("uses index %" PRId64 " of %" PRId64 " in \"%s\", which is out of bounds", index,
                extent, name);
    if (running_checker())
        checker_refuse(running_checker(), watched->number, site_of(watched, CALLER),
                       error_message());
    block_fail_running(GSH_KERNEL_FAILED);
}

/* No access of a GPU's needs more alignment, though a type may ask for it, as CUB's do in vain. */
enum { WIDEST_ACCESS = 16 };

/* The pointer is misaligned, or else it has left the variable that it came from. Outside the stack,
 * the access that follows has more to say of that. */
static void misuse_pointer(const pointer_facts *facts, uintptr_t address) {
    const watched_thread *thread = watched;
    const uint32_t declared = 1U << facts->log_alignment;
    const uint32_t alignment = declared < WIDEST_ACCESS ? declared : WIDEST_ACCESS;
    if (!thread)
        return;
    const uint32_t site = site_of(thread, CALLER);
    /* A GPU keeps a small array in registers, where it needs no alignment. */
    if (address % alignment && alignment <= sizeof(uint64_t) && is_on_stack(thread, address))
        return;
    if (address % alignment)
        checker_refuse_misaligned(thread->checker, thread->number,
                                  (memory_access){address, 1, 0, site}, alignment);
    if (address % declared == 0 && is_on_stack(thread, address))
        leave_local_array(thread, CALLER);
}

static void miss_canary(void) {
    if (running_checker())
        checker_refuse(running_checker(), watched->number, site_of(watched, CALLER),
                       "has written past a local array of the function that ends here");
    block_fail_running(fail(GSH_KERNEL_FAILED, "a thread has written past a local array"));
}

#define MATH_HOOKS(name) HOOK(#name, checked_##name) HOOK(#name "f", checked_##name##f)

static const hook checked_hooks[] = {
    /* clang-format off */
    HOOK("gsh_watch_leave_array", leave_bounds)
    HOOK("__ubsan_handle_type_mismatch_v1", misuse_pointer)
    HOOK("memcpy", move_bytes)
    HOOK("memmove", move_bytes)
    HOOK("memset", set_bytes)
    HOOK("malloc", heap_allocate)
    HOOK("free", free_block)
    HOOK("__stack_chk_fail", miss_canary)
    MATH_HOOKS(sincos)
    MATH_HOOKS(modf)
    MATH_HOOKS(frexp)
    MATH_HOOKS(remquo)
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

uintptr_t hooks_find_checked(const char *symbol) {
    if (strcmp(symbol, "__stack_chk_guard") == 0)
        return (uintptr_t)&watch_canary;
    const uintptr_t found = hook_find(checked_hooks, symbol);
    return found ? found : hooks_find(symbol);
}
