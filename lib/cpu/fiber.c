#include "fiber.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

/* A GPU's thread has at most 512 KiB. The rest is for the C library and for signal handlers. */
enum { STACK_BYTES = (512 + 64) * 1024, GUARD_BYTES = 64 * 1024 };

/* A guarded stack takes two of the process's mappings, of which Linux allows 65530 by default.
 * Stacks past this many keep the gap but not its protection, so that their mappings merge. */
enum { MAX_GUARDS = 16384 };

/* Tops that were all alike in their low bits would share a few sets of the cache. */
enum { STAGGER_BYTES = 5 * 64, STAGGER_RANGE = 4096 };

static _Atomic int64_t mapped;

char *fiber_map_stack(void) {
    char *base = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED)
        return NULL;
    madvise(base, GUARD_BYTES + STACK_BYTES, MADV_NOHUGEPAGE);
    const int64_t number = mapped++;
    if (number < MAX_GUARDS)
        mprotect(base, GUARD_BYTES, PROT_NONE);
    return base + GUARD_BYTES + STACK_BYTES - number * STAGGER_BYTES % STAGGER_RANGE;
}

void fiber_unmap_stack(char *top) {
    char *end = top + -(uintptr_t)top % STAGGER_RANGE;
    munmap(end - STACK_BYTES - GUARD_BYTES, GUARD_BYTES + STACK_BYTES);
    mapped--;
}

#ifdef __x86_64__

/* What fiber_switch leaves on a stack. */
typedef struct saved_registers {
    void *r15, *r14, *r13;
    void (*r12)(void *);
    void *rbx, *rbp;
    void (*resume)(void);
} saved_registers;

void fiber_start(void);

/* An undefined return address ends a debugger's backtrace. */
__asm__(".pushsection .text\n"
        ".globl fiber_switch, fiber_start\n"
        ".hidden fiber_switch, fiber_start\n"
        ".type fiber_switch, @function\n"
        ".p2align 4\n"
        "fiber_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size fiber_switch, . - fiber_switch\n"
        ".type fiber_start, @function\n"
        "fiber_start:\n"
        "    .cfi_startproc\n"
        "    .cfi_undefined rip\n"
        "    mov %rbx, %rdi\n"
        "    call *%r12\n"
        "    ud2\n"
        "    .cfi_endproc\n"
        ".size fiber_start, . - fiber_start\n"
        ".popsection\n");

void fiber_prepare(fiber *self, char *top, void (*function)(void *), void *argument) {
    saved_registers *saved = (saved_registers *)top - 1;
    *saved = (saved_registers){.r12 = function, .rbx = argument, .resume = fiber_start};
    self->stack_pointer = saved;
}

#elif defined(__aarch64__)

typedef struct saved_registers {
    void (*x19)(void *);
    void *x20, *x21_to_x29[9];
    void (*resume)(void);
    double d8_to_d15[8];
} saved_registers;

void fiber_start(void);

/* `hint 34` is `bti c`, as an old assembler can read it. */
__asm__(".pushsection .text\n"
        ".globl fiber_switch, fiber_start\n"
        ".hidden fiber_switch, fiber_start\n"
        ".type fiber_switch, %function\n"
        ".p2align 4\n"
        "fiber_switch:\n"
        "    hint 34\n"
        "    stp x19, x20, [sp, -160]!\n"
        "    stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]; stp x25, x26, [sp, 48]\n"
        "    stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]\n"
        "    stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]\n"
        "    stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
        "    mov x2, sp; str x2, [x0]\n"
        "    ldr x2, [x1]; mov sp, x2\n"
        "    ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x25, x26, [sp, 48]\n"
        "    ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80]\n"
        "    ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]\n"
        "    ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"
        "    ldp x19, x20, [sp], 160\n"
        "    ret\n"
        ".size fiber_switch, . - fiber_switch\n"
        ".type fiber_start, %function\n"
        "fiber_start:\n"
        "    .cfi_startproc\n"
        "    .cfi_undefined x30\n"
        "    mov x0, x20\n"
        "    blr x19\n"
        "    brk 0\n"
        "    .cfi_endproc\n"
        ".size fiber_start, . - fiber_start\n"
        ".popsection\n");

void fiber_prepare(fiber *self, char *top, void (*function)(void *), void *argument) {
    saved_registers *saved = (saved_registers *)top - 1;
    *saved = (saved_registers){.x19 = function, .x20 = argument, .resume = fiber_start};
    self->stack_pointer = saved;
}

#else

typedef struct first_call {
    void (*function)(void *);
    void *argument;
} first_call;

/* makecontext passes only ints. */
static void start(unsigned high, unsigned low) {
    const first_call *call = (const first_call *)((uintptr_t)high << 32 | low);
    call->function(call->argument);
}

void fiber_prepare(fiber *self, char *top, void (*function)(void *), void *argument) {
    first_call *call = (first_call *)top - 1;
    *call = (first_call){function, argument};
    getcontext(&self->state);
    self->state.uc_link = NULL;
    self->state.uc_stack.ss_size = STACK_BYTES - STAGGER_RANGE;
    self->state.uc_stack.ss_sp = (char *)call - self->state.uc_stack.ss_size;
    makecontext(&self->state, (void (*)(void))start, 2, (unsigned)((uintptr_t)call >> 32),
                (unsigned)(uintptr_t)call);
}

void fiber_switch(fiber *from, fiber *to) {
    swapcontext(&from->state, &to->state);
}

#endif
