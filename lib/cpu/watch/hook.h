/* What the hooks share. */
#ifndef CPU_WATCH_HOOK_H
#define CPU_WATCH_HOOK_H

#include "watch.h"

#include <string.h>

#define CALLER __builtin_return_address(0)

__attribute__((always_inline)) static inline bool is_on_stack(const watched_thread *thread,
                                                              uintptr_t address) {
    return address < thread->stack_top && address >= (uintptr_t)__builtin_dwarf_cfa();
}

static inline _Noreturn void leave_local_array(const watched_thread *thread, const void *caller) {
    checker_refuse(thread->checker, thread->number, site_of(thread, caller),
                   "goes out of the bounds of a local array");
}

__attribute__((always_inline)) static inline void
touch(const volatile void *pointer, uint64_t nbytes, uint32_t kind, const void *caller) {
    watched_thread *thread = watched;
    const uintptr_t address = (uintptr_t)pointer;
    if (!thread || address - thread->own_start < thread->own_bytes)
        return;
    if (is_on_stack(thread, address)) {
        if (address - thread->frame_head < thread->frame_head_bytes)
            leave_local_array(thread, caller);
        return;
    }
    const memory_access access = {address, nbytes < UINT32_MAX ? (uint32_t)nbytes : UINT32_MAX,
                                  kind, site_of(thread, caller)};
    if (kind & (ACCESS_VOLATILE | ACCESS_ATOMIC) || thread->needs_lockstep || thread->idleness)
        watch_access(thread, access);
    else
        checker_access(thread->checker, thread->number, access);
}

static inline checker *running_checker(void) {
    return watched ? watched->checker : NULL;
}

/* What a compiler tells each handler of undefined behaviour first. */
typedef struct source_place {
    const char *file;
    uint32_t line, column;
} source_place;

#define HOOK(symbol, function) {symbol, (void (*)(void))(function)},

/* A list of these ends in zeros. */
typedef struct hook {
    const char *symbol;
    void (*function)(void);
} hook;

static inline uintptr_t hook_find(const hook *list, const char *symbol) {
    while (list->symbol && strcmp(list->symbol, symbol) != 0)
        list++;
    return (uintptr_t)list->function;
}

#endif
