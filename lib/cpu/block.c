/* The thread that begins a block, its leader, stays on the host thread's stack. A later one starts
 * only when no other can go on, so a kernel that waits only within warps needs few stacks. */
#include "block.h"

#include "cpu.h"
#include "fiber.h"
#include "stacks.h"

#include <base/error.h>
#include <base/host.h>
#include <string.h>

enum { MAX_THREADS = CPU_MAX_BLOCK_THREADS, LANES = 32, MAX_WARPS = MAX_THREADS / LANES };

/* Masks of lanes. One that has not started yet is alive. */
typedef struct warp {
    uint32_t alive, at_barrier, meeting, converging, paused;
} warp;

typedef struct kernel_thread {
    fiber fiber;
    char *stack;
    uint64_t value; /* what it brings to a meeting, or the line at which it converges */
    uint32_t mask;  /* the lanes that it waits for, and then those that came */
} kernel_thread;

typedef struct scheduler {
    stack_set stacks; /* first, so that an idle set leads to its scheduler */
    block_runner *runner;
    int64_t block;
    uint32_t thread_count, leader, current, started, alive;
    uint32_t converging_warps;
    gsh_cpu_votes votes, result;
    gsh_cpu_lanes lanes;
    uint32_t ready_first, ready_end;
    uint16_t ready[MAX_THREADS]; /* a ring */
    warp warps[MAX_WARPS];
    kernel_thread threads[MAX_THREADS];
    uint32_t free_count;
    char *free_stacks[MAX_THREADS];
} scheduler;

static _Thread_local block_runner *running;

static scheduler *scheduler_of(gsh_cpu_launch *launch) {
    return ((block_runner *)launch)->scheduler;
}

/* The leader unwinds, since a jump must stay on its own stack. */
static _Noreturn void abandon(scheduler *self, gsh_status status) {
    self->runner->status = status;
    if (self->current != self->leader)
        fiber_switch(&self->threads[self->current].fiber, &self->threads[self->leader].fiber);
    longjmp(self->runner->failed, 1);
}

static _Noreturn void fail_thread(scheduler *self, uint32_t thread, const char *reason) {
    const uint32_t *grid = self->runner->launch.grid, *block = self->runner->launch.block;
    abandon(self,
            fail(GSH_KERNEL_FAILED, "block (%u, %u, %u), thread (%u, %u, %u): %s",
                 (uint32_t)(self->block % grid[0]), (uint32_t)(self->block / grid[0] % grid[1]),
                 (uint32_t)(self->block / grid[0] / grid[1]), thread % block[0],
                 thread / block[0] % block[1], thread / block[0] / block[1], reason));
}

/* Threads at the block's barrier alone would have passed it, so some wait within a warp. */
static _Noreturn void fail_deadlock(scheduler *self) {
    uint32_t index = 0;
    while (!self->warps[index].meeting)
        index++;
    const warp *group = &self->warps[index];
    const uint32_t thread = index * LANES + (uint32_t)__builtin_ctz(group->meeting);
    const uint32_t mask = self->threads[thread].mask;
    error_write("a barrier can never complete: this thread waits for the lanes 0x%08x of its warp, "
                "of which some wait %s",
                mask, mask & group->at_barrier ? "at __syncthreads()" : "with another mask");
    fail_thread(self, thread, error_message());
}

static void make_ready(scheduler *self, uint32_t index, uint32_t lanes) {
    uint32_t end = self->ready_end;
    for (; lanes; lanes &= lanes - 1)
        self->ready[end++ % MAX_THREADS] = (uint16_t)(index * LANES + __builtin_ctz(lanes));
    self->ready_end = end;
}

static void release_lanes(scheduler *self, uint32_t index, uint32_t lanes) {
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        self->threads[index * LANES + __builtin_ctz(rest)].mask = lanes;
    make_ready(self, index, lanes);
}

static void try_barrier(scheduler *self) {
    if (self->votes.all != self->alive)
        return;
    self->result = self->votes;
    self->votes = (gsh_cpu_votes){0};
    for (uint32_t index = 0; index * LANES < self->thread_count; index++) {
        make_ready(self, index, self->warps[index].at_barrier);
        self->warps[index].at_barrier = 0;
    }
}

static void try_meeting(scheduler *self, uint32_t index, uint32_t mask) {
    warp *group = &self->warps[index];
    const uint32_t needed = mask & group->alive;
    if (needed & ~group->meeting)
        return;
    for (uint32_t rest = needed; rest; rest &= rest - 1)
        if ((self->threads[index * LANES + __builtin_ctz(rest)].mask & group->alive) != needed)
            return;
    group->meeting &= ~needed;
    release_lanes(self, index, needed);
}

static int compare_threads(const scheduler *self, uint32_t a, uint32_t b) {
    if (self->runner->compare_threads)
        return self->runner->compare_threads(self->runner, a, b);
    const uint64_t first = self->threads[a].value, second = self->threads[b].value;
    return (first > second) - (first < second);
}

/* For when nothing is ready. The earliest line goes first, so that the lanes in a branch catch up
 * with those after it. */
static void try_converging(scheduler *self) {
    if (!self->converging_warps)
        return;
    const uint32_t index = (uint32_t)__builtin_ctz(self->converging_warps);
    if (self->started < self->thread_count && self->started < (index + 1) * LANES)
        return;
    warp *group = &self->warps[index];
    uint32_t lanes = group->converging & -group->converging;
    for (uint32_t rest = group->converging & ~lanes; rest; rest &= rest - 1) {
        const int order = compare_threads(self, index * LANES + __builtin_ctz(rest),
                                          index * LANES + __builtin_ctz(lanes));
        if (order <= 0)
            lanes = (order == 0 ? lanes : 0) | (rest & -rest);
    }
    group->converging &= ~lanes;
    if (!group->converging)
        self->converging_warps &= ~(1U << index);
    release_lanes(self, index, lanes);
}

/* For when nothing else can run. */
static bool resume_paused(scheduler *self) {
    for (uint32_t index = 0; index * LANES < self->thread_count; index++) {
        make_ready(self, index, self->warps[index].paused);
        self->warps[index].paused = 0;
    }
    return self->ready_first != self->ready_end;
}

static void run_thread(void *argument);

static uint32_t start_thread(scheduler *self) {
    if (self->free_count == 0) {
        char *stack = fiber_map_stack();
        if (!stack)
            abandon(self, fail(GSH_OUT_OF_MEMORY, "cannot map a stack for a kernel's thread: %m"));
        self->stacks.tops[self->stacks.count++] = self->free_stacks[self->free_count++] = stack;
    }
    kernel_thread *thread = &self->threads[self->started];
    thread->stack = self->free_stacks[--self->free_count];
    fiber_prepare(&thread->fiber, thread->stack, run_thread, self);
    return self->started++;
}

static uint32_t choose_thread(scheduler *self) {
    if (self->ready_first == self->ready_end)
        try_converging(self);
    if (self->ready_first != self->ready_end)
        return self->ready[self->ready_first++ % MAX_THREADS];
    if (self->started < self->thread_count)
        return start_thread(self);
    if (!self->alive)
        return self->leader;
    if (!resume_paused(self))
        fail_deadlock(self);
    return self->ready[self->ready_first++ % MAX_THREADS];
}

static void switch_to(scheduler *self, uint32_t next) {
    const uint32_t from = self->current;
    self->current = next;
    if (next != from)
        fiber_switch(&self->threads[from].fiber, &self->threads[next].fiber);
    if (self->runner->status != GSH_OK)
        longjmp(self->runner->failed, 1);
}

/* As on a GPU, a thread that has exited holds up no other. */
static void count_exit(scheduler *self) {
    const uint32_t index = self->current / LANES;
    warp *group = &self->warps[index];
    group->alive &= ~(1U << self->current % LANES);
    if (--self->alive)
        try_barrier(self);
    for (uint32_t rest = group->meeting; rest; rest &= (rest - 1) & group->meeting)
        try_meeting(self, index, self->threads[index * LANES + __builtin_ctz(rest)].mask);
}

static void leave_fiber(scheduler *self) {
    const uint32_t next = choose_thread(self);
    if (self->current != self->leader)
        self->free_stacks[self->free_count++] = self->threads[self->current].stack;
    switch_to(self, next);
}

static void run_thread(void *argument) {
    scheduler *self = argument;
    /* A thread that would be started next takes over the stack, which saves a switch. */
    for (;;) {
        self->runner->kernel->run_thread(&self->runner->launch, self->current);
        count_exit(self);
        if (self->ready_first != self->ready_end || self->converging_warps ||
            self->started == self->thread_count)
            break;
        self->threads[self->started].stack = self->threads[self->current].stack;
        self->current = self->started++;
    }
    leave_fiber(self);
}

static void take_scheduler(block_runner *runner) {
    runner->scheduler = (scheduler *)stacks_take();
    if (!runner->scheduler)
        runner->status = host_allocate(sizeof(scheduler), &runner->scheduler);
    if (!runner->scheduler)
        longjmp(runner->failed, 1);
    scheduler *self = runner->scheduler;
    self->runner = runner;
    self->thread_count =
        runner->launch.block[0] * runner->launch.block[1] * runner->launch.block[2];
    /* A failed block leaves stacks taken. */
    self->free_count = self->stacks.count;
    memcpy(self->free_stacks, self->stacks.tops, self->free_count * sizeof *self->free_stacks);
}

/* The lanes of warp `index` whose threads come before `thread`. */
static uint32_t lanes_before(uint32_t index, uint32_t thread) {
    const uint32_t count = thread < index * LANES ? 0 : thread - index * LANES;
    return count >= LANES ? UINT32_MAX : (1U << count) - 1;
}

static void begin_block(gsh_cpu_launch *launch, int64_t block, uint32_t thread) {
    if (!scheduler_of(launch))
        take_scheduler((block_runner *)launch);
    scheduler *self = scheduler_of(launch);
    self->block = block;
    self->leader = self->current = thread;
    self->started = thread + 1;
    self->alive = self->thread_count - thread;
    self->converging_warps = self->ready_first = self->ready_end = 0;
    self->votes = (gsh_cpu_votes){0};
    for (uint32_t index = 0; index * LANES < self->thread_count; index++)
        self->warps[index] =
            (warp){.alive = lanes_before(index, self->thread_count) & ~lanes_before(index, thread)};
}

static void end_block(gsh_cpu_launch *launch) {
    count_exit(scheduler_of(launch));
    leave_fiber(scheduler_of(launch));
}

static gsh_cpu_votes meet_block(gsh_cpu_launch *launch, uint32_t vote) {
    scheduler *self = scheduler_of(launch);
    self->warps[self->current / LANES].at_barrier |= 1U << self->current % LANES;
    self->votes.yes += vote;
    self->votes.all++;
    try_barrier(self);
    switch_to(self, choose_thread(self));
    return self->result;
}

static const gsh_cpu_lanes *meet_lanes(gsh_cpu_launch *launch, uint32_t mask, uint64_t value) {
    scheduler *self = scheduler_of(launch);
    const uint32_t index = self->current / LANES, lane = self->current % LANES;
    kernel_thread *threads = &self->threads[index * LANES];
    if (!(mask >> lane & 1)) {
        error_write("the mask 0x%08x of a warp function leaves out its caller, lane %u", mask,
                    lane);
        fail_thread(self, self->current, error_message());
    }
    threads[lane].mask = mask;
    threads[lane].value = value;
    self->warps[index].meeting |= 1U << lane;
    try_meeting(self, index, mask);
    switch_to(self, choose_thread(self));
    /* The lanes of a meeting resume one after another, so the first copies the values for all. */
    const uint32_t came = threads[lane].mask;
    if (lane == (uint32_t)__builtin_ctz(came)) {
        self->lanes.mask = came;
        for (uint32_t i = 0; i < LANES; i++)
            self->lanes.values[i] = threads[i].value;
    }
    return &self->lanes;
}

static uint32_t converge(gsh_cpu_launch *launch, uint32_t line) {
    scheduler *self = scheduler_of(launch);
    self->threads[self->current].value = line;
    self->warps[self->current / LANES].converging |= 1U << self->current % LANES;
    self->converging_warps |= 1U << self->current / LANES;
    switch_to(self, choose_thread(self));
    return self->threads[self->current].mask;
}

static uint32_t pause_thread(gsh_cpu_launch *launch) {
    scheduler *self = scheduler_of(launch);
    self->warps[self->current / LANES].paused |= 1U << self->current % LANES;
    switch_to(self, choose_thread(self));
    return 0;
}

static void stop(gsh_cpu_launch *launch, const char *reason) {
    fail_thread(scheduler_of(launch), scheduler_of(launch)->current, reason);
}

void block_runner_open(block_runner *self, const gsh_cpu_kernel *kernel, const launch_shape *shape,
                       void **arguments) {
    self->launch = (gsh_cpu_launch){.arguments = arguments,
                                    .begin_block = begin_block,
                                    .end_block = end_block,
                                    .meet_block = meet_block,
                                    .meet_lanes = meet_lanes,
                                    .converge = converge,
                                    .stop = stop,
                                    .pause = pause_thread};
    memcpy(self->launch.grid, shape->grid, sizeof shape->grid);
    memcpy(self->launch.block, shape->block, sizeof shape->block);
    self->kernel = kernel;
    self->scheduler = NULL;
    self->compare_threads = NULL;
    self->status = GSH_OK;
}

gsh_status block_runner_run(block_runner *self, int64_t first, int64_t count) {
    running = self;
    if (setjmp(self->failed) == 0)
        self->kernel->run(&self->launch, first, count);
    running = NULL;
    return self->status;
}

uint32_t block_runner_thread(const block_runner *self) {
    return self->scheduler->current;
}

void block_fail_running(gsh_status status) {
    /* No launch runs a constructor of a module's variable. */
    if (!running)
        __builtin_trap();
    if (running->scheduler)
        abandon(running->scheduler, status);
    running->status = status;
    longjmp(running->failed, 1);
}

void block_runner_close(block_runner *self) {
    if (self->scheduler)
        stacks_give_back(&self->scheduler->stacks, self->scheduler->thread_count);
}
