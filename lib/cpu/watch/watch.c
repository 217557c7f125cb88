#include "watch.h"

#include <base/error.h>
#include <stdlib.h>
#include <string.h>

/* A thread that is this idle lets all others go first, even those ahead of it in its warp. */
enum { WAITING_IDLENESS = 4096, REFUSAL_IDLENESS = WAITING_IDLENESS / 4 };

_Thread_local watched_thread *watched;
const uintptr_t watch_canary = 0x67736863616e7279;

/* The frame is the module's, of which a sanitizer that builds the library knows nothing. */
__attribute__((no_sanitize_address)) static const uintptr_t *
find_canary(const uintptr_t *frame_top) {
    for (const uintptr_t *at = frame_top - 1; at >= (const uintptr_t *)__builtin_dwarf_cfa(); at--)
        if (*at == watch_canary)
            return at;
    return frame_top;
}

/* Until the end of the scope, other threads may run. */
typedef struct absence {
    watched_thread *thread;
    uint32_t index[3];
} absence;

static absence leave(watch *self) {
    absence saved = {.thread = watched};
    memcpy(saved.index, self->thread_index, sizeof saved.index);
    if (self->checker)
        checker_settle(self->checker);
    watched = NULL;
    return saved;
}

static void come_back(const absence *saved) {
    watched = saved->thread;
    memcpy(watched->watch->thread_index, saved->index, sizeof saved->index);
}

#define ABSENT(self) __attribute__((cleanup(come_back))) const absence absent = leave(self)

static gsh_cpu_votes meet_block(gsh_cpu_launch *launch, uint32_t vote) {
    watch *self = (watch *)launch;
    watched_thread *thread = watched;
    const uint32_t site =
        thread->meets_any_barrier ? 0 : site_of(thread, __builtin_return_address(0));
    thread->idleness = 0;
    thread->meets_any_barrier = false;
    ABSENT(self);
    if (!self->checker)
        return self->plain.meet_block(launch, vote);
    const uint64_t round = checker_reach_barrier(self->checker, thread->number, site);
    const gsh_cpu_votes votes = self->plain.meet_block(launch, vote);
    checker_pass_barrier(self->checker, round);
    return votes;
}

static const gsh_cpu_lanes *meet_lanes(gsh_cpu_launch *launch, uint32_t mask, uint64_t value) {
    watch *self = (watch *)launch;
    ABSENT(self);
    const gsh_cpu_lanes *lanes = self->plain.meet_lanes(launch, mask, value);
    const uint32_t thread = absent.thread->number;
    if (self->checker && thread % 32 == (uint32_t)__builtin_ctz(lanes->mask))
        checker_meet_lanes(self->checker, thread, lanes, mask == UINT32_MAX);
    return lanes;
}

/* Waits until no lane of the warp is behind this one. */
static uint32_t step(watch *self, uint32_t site, uint32_t line) {
    if (progress_is_lost(&watched->progress))
        self->plain.stop(&self->runner.launch,
                         "calls and loops nest too deeply to keep the warp in lockstep");
    watched->progress.site = site;
    ABSENT(self);
    return self->plain.converge(&self->runner.launch, line);
}

static uint32_t converge(gsh_cpu_launch *launch, uint32_t line) {
    return step((watch *)launch, site_of(watched, __builtin_return_address(0)), line);
}

static uint32_t pause_thread(gsh_cpu_launch *launch) {
    watch *self = (watch *)launch;
    ABSENT(self);
    return self->plain.pause(launch);
}

static int compare_threads(const block_runner *runner, uint32_t a, uint32_t b) {
    const watched_thread *threads = ((const watch *)runner)->threads;
    return progress_compare(&threads[a].progress, &threads[b].progress);
}

gsh_status watch_open(watch *self, const cpu_kernel *kernel, const launch_shape *shape,
                      void **arguments) {
    const size_t nbytes =
        sizeof(watched_thread) * shape->block[0] * shape->block[1] * shape->block[2];
    *self = (watch){.kernel = kernel, .threads = malloc(nbytes)};
    block_runner_open(&self->runner, &kernel->code, shape, arguments);
    gsh_cpu_launch *launch = &self->runner.launch;
    self->plain = *launch;
    launch->meet_block = meet_block;
    launch->meet_lanes = meet_lanes;
    launch->converge = converge;
    launch->pause = pause_thread;
    if (kernel->needs_lockstep)
        self->runner.compare_threads = compare_threads;
    if (!self->threads)
        return fail_host_memory((int64_t)nbytes);
    return kernel->is_checked ? checker_create(kernel, shape, launch, &self->checker) : GSH_OK;
}

void watch_close(watch *self) {
    watched = NULL;
    block_runner_close(&self->runner);
    checker_destroy(self->checker);
    free(self->threads);
}

void watch_begin_thread(gsh_cpu_launch *launch, uint32_t *thread_index, const void *stack_top,
                        const uintptr_t *frame_top) {
    watch *self = (watch *)launch;
    if (launch->meet_block != meet_block)
        return;
    const module_layout *layout = self->kernel->layout;
    self->thread_index = thread_index;
    self->thread_base = (uintptr_t)thread_index - layout->index_offset;
    const uint32_t number = block_runner_thread(&self->runner);
    watched_thread *thread = &self->threads[number];
    thread->number = number;
    thread->checker = self->checker;
    thread->needs_lockstep = self->kernel->needs_lockstep;
    thread->meets_any_barrier = false;
    thread->watch = self;
    thread->stack_top = (uintptr_t)stack_top;
    thread->code_base = layout->base;
    thread->frame_head = (uintptr_t)(self->checker ? find_canary(frame_top) : frame_top);
    thread->frame_head_bytes = (uintptr_t)frame_top - thread->frame_head;
    thread->own_start = self->thread_base + layout->own_start;
    thread->own_bytes = layout->own_end - layout->own_start;
    thread->idleness = 0;
    progress_start(&thread->progress);
    if (self->checker)
        checker_begin_thread(self->checker, number, self->thread_base);
    watched = thread;
}

void watch_end_thread(void) {
    if (watched && watched->checker)
        checker_settle(watched->checker);
    watched = NULL;
}

static void note_polling(watched_thread *thread, memory_access access) {
    if (!thread->idleness)
        thread->polled_count = 0;
    uint32_t i = 0;
    while (i < thread->polled_count && thread->polled[i] != access.address)
        i++;
    if (i == POLLED_PLACES || !(access.kind & ACCESS_READ)) {
        thread->idleness = 0;
        return;
    }
    thread->polled[i] = access.address;
    thread->polled_count += i == thread->polled_count;
    if (!(access.kind & (ACCESS_VOLATILE | ACCESS_ATOMIC)))
        return;
    if (thread->idleness < WAITING_IDLENESS)
        thread->idleness++;
    else
        pause_thread(&thread->watch->runner.launch);
}

void watch_access(watched_thread *thread, memory_access access) {
    watch *self = thread->watch;
    const module_layout *layout = self->kernel->layout;
    const uint64_t offset = access.address - self->thread_base;
    const bool is_shared = offset < layout->thread_bytes;
    if (is_shared && layout_is_private(layout, offset))
        return;
    if (thread->idleness || access.kind & (ACCESS_VOLATILE | ACCESS_ATOMIC))
        note_polling(thread, access);
    if (self->kernel->needs_lockstep && (is_shared || access.kind & ACCESS_VOLATILE))
        step(self, access.site, 0);
    if (self->checker)
        checker_access(self->checker, thread->number, access);
}

void watch_atomic_outcome(watched_thread *thread, bool has_changed, bool is_refused) {
    if (has_changed)
        thread->idleness = 0;
    else if (is_refused && thread->idleness && thread->idleness < WAITING_IDLENESS)
        thread->idleness += REFUSAL_IDLENESS;
}
