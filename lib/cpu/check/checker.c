#include "checker.h"

#include "races.h"
#include "report.h"
#include "stall.h"
#include <cpu/block.h>

#include <base/error.h>
#include <base/host.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = 4, RECENT_READS = 2, ALIKE_BYTES = 16 };

typedef struct race {
    party who, other;
    const region *memory;
} race;

/* A plain read is no race with atomic writes if it is a peek: one after which some thread updates
 * the same place atomically, as in a loop of compare-and-swap. */
typedef struct read_site {
    uint32_t site;
    bool is_peek;
    race first;
} read_site;

typedef struct checked_thread {
    memory_access reads[RECENT_READS]; /* its latest plain ones */
    uintptr_t updated;                 /* by its latest atomic function */
    bool has_fenced;                   /* since then */
    uintptr_t polled;                  /* the flag that it read last, and has not changed */
    poller polling;
} checked_thread;

struct checker {
    const cpu_kernel *kernel;
    const gsh_cpu_launch *launch;
    uint64_t round;
    party at_barrier; /* the first there; its site is 0 if there is none */
    bool knows_lanes;
    /* A write that is a race unless it leaves these bytes as they are. A hook comes before its
     * store, so that shows only later. */
    race doubt;
    char before[ALIKE_BYTES];
    read_site *read_sites;
    int64_t read_site_count;
    stall waiting;
    regions memory;
    checked_thread threads[CPU_MAX_BLOCK_THREADS];
    order clocks;
};

static void require(gsh_status status) {
    if (status != GSH_OK)
        block_fail_running(status);
}

gsh_status checker_create(const cpu_kernel *kernel, const launch_shape *shape,
                          const gsh_cpu_launch *launch, checker **out) {
    TRY(host_allocate(sizeof **out, out));
    checker *self = *out;
    self->kernel = kernel;
    self->launch = launch;
    self->clocks.thread_count = shape->block[0] * shape->block[1] * shape->block[2];
    self->memory.layout = kernel->layout;
    self->memory.dynamic_bytes = shape->shared_bytes;
    self->memory.lent = shape->lent;
    self->memory.lent_count = shape->lent ? kernel->code.parameter_count : 0;
    regions_open(&self->memory);
    return regions_add_private(&self->memory, launch, sizeof *launch);
}

gsh_status checker_conclude(checker *self) {
    for (int64_t i = 0; i < self->read_site_count; i++) {
        const read_site *each = &self->read_sites[i];
        if (!each->is_peek)
            return report_race(&each->first.who, &each->first.other, each->first.memory);
    }
    return GSH_OK;
}

void checker_destroy(checker *self) {
    if (!self)
        return;
    regions_close(&self->memory);
    order_clear(&self->clocks);
    free(self->read_sites);
    free(self);
}

static party party_of(const checker *self, uint32_t thread, memory_access access) {
    return (party){self->kernel->layout, self->launch,
                   self->clocks.first_block + self->clocks.block_count - 1, thread, access};
}

static order *ticking_clocks(checker *self) {
    if (order_is_spent(&self->clocks)) {
        regions_forget_accesses(&self->memory);
        require(order_restart(&self->clocks));
    }
    return &self->clocks;
}

void checker_begin_thread(checker *self, uint32_t thread, uintptr_t thread_base) {
    self->threads[thread] = (checked_thread){0};
    self->waiting = (stall){0};
    if (thread != 0)
        return;
    self->memory.thread_base = thread_base;
    regions_begin_block(&self->memory);
    require(order_begin_block(ticking_clocks(self)));
}

void checker_settle(checker *self) {
    const race *doubt = &self->doubt;
    const memory_access write = doubt->who.access;
    if (!doubt->memory)
        return;
    if (memcmp(self->before, (const void *)write.address, write.nbytes) != 0)
        require(report_race(&doubt->who, &doubt->other, doubt->memory));
    self->doubt.memory = NULL;
}

static read_site *find_read_site(checker *self, uint32_t site) {
    site -= site % 4;
    for (int64_t i = 0; i < self->read_site_count; i++)
        if (self->read_sites[i].site == site)
            return &self->read_sites[i];
    require(host_grow(&self->read_sites, self->read_site_count, sizeof(read_site)));
    self->read_sites[self->read_site_count].site = site;
    return &self->read_sites[self->read_site_count++];
}

__attribute__((noinline)) static void weigh(checker *self, uint32_t thread, memory_access access,
                                            const region *memory, uintptr_t word, conflict found) {
    const trace old = found.other;
    const bool is_atomic = (old & (TRACE_ATOMIC | TRACE_VOLATILE)) == TRACE_ATOMIC;
    race made = {party_of(self, thread, access),
                 party_of(self, trace_thread(old),
                          (memory_access){.site = trace_site(old),
                                          .kind = (old & TRACE_WRITE ? ACCESS_WRITE : ACCESS_READ) |
                                                  (is_atomic ? ACCESS_ATOMIC : 0)}),
                 memory};
    made.other.block = order_block_at(&self->clocks, trace_clock(old));
    if (found.kind == CONFLICT_CERTAIN)
        require(report_race(&made.who, &made.other, memory));
    if (found.kind == CONFLICT_UNLESS_PEEK) {
        read_site *read = find_read_site(self, old & TRACE_ATOMIC ? access.site : trace_site(old));
        if (!read->first.memory)
            read->first = made;
    } else if (!self->doubt.memory) {
        memory_access *part = &made.who.access;
        if (part->nbytes > ALIKE_BYTES) {
            part->address = word > access.address ? word : access.address;
            const uint64_t left = access.address + access.nbytes - part->address;
            part->nbytes = left < ALIKE_BYTES ? (uint32_t)left : ALIKE_BYTES;
        }
        memcpy(self->before, (const void *)part->address, part->nbytes);
        self->doubt = made;
    }
}

__attribute__((always_inline)) static inline void look_for_races(checker *self, uint32_t thread,
                                                                 memory_access access,
                                                                 const region *memory,
                                                                 uint32_t flags) {
    const trace mine = trace_make(self->clocks.now, thread, access.site, flags);
    const uintptr_t end = access.address + access.nbytes;
    trace *cell = memory->shadow + (access.address / WORD - memory->start / WORD);
    uint32_t bytes = TRACE_BYTES << access.address % WORD & TRACE_BYTES;
    self->clocks.has_records = true;
    for (uintptr_t word = access.address - access.address % WORD; word < end;
         word += WORD, cell++, bytes = TRACE_BYTES) {
        if (end - word < WORD)
            bytes &= (1U << (end - word)) - 1;
        if (races_enter_quickly(&self->clocks, memory, cell, mine | bytes))
            continue;
        const conflict found = races_enter(&self->clocks, memory, cell, mine | bytes);
        if (found.kind)
            weigh(self, thread, access, memory, word, found);
    }
}

/* Threads signal each other through volatile memory, but an array in shared memory is data unless
 * the kernel has a fence or a loop that waits. */
static bool may_be_flag(const checker *self, const region *memory) {
    return !region_is_shared(memory) || memory->nbytes <= sizeof(uint64_t) ||
           self->kernel->may_signal;
}

/* The last block can only be waiting for the host, or for another stream. */
static bool has_later_block(const checker *self) {
    const uint32_t *grid = self->launch->grid;
    return self->clocks.first_block + self->clocks.block_count <
           (int64_t)grid[0] * grid[1] * grid[2];
}

/* Gives the flags of an atomic or a volatile access. */
static uint32_t note_signal(checker *self, uint32_t thread, memory_access access,
                            const region *memory) {
    checked_thread *own = &self->threads[thread];
    if (!(access.kind & ACCESS_READ) || region_is_shared(memory)) {
        own->polling.touched = access.address;
    } else if (stall_persists(&self->waiting, &own->polling, access) && has_later_block(self)) {
        const party who = party_of(self, thread, access);
        require(report_stall(&who, memory));
    }
    if (access.kind & ACCESS_VOLATILE && !may_be_flag(self, memory))
        return TRACE_VOLATILE;
    own->polled = access.kind & ACCESS_WRITE ? 0 : access.address;
    if (access.kind & ACCESS_READ)
        order_acquire(&self->clocks, thread);
    if (access.kind & ACCESS_VOLATILE)
        return TRACE_VOLATILE | TRACE_ATOMIC;
    if (access.address % access.nbytes)
        checker_refuse_misaligned(self, thread, access, access.nbytes);
    for (int i = 0; i < RECENT_READS && !(access.kind & ACCESS_COUNTS); i++)
        if (own->reads[i].address == access.address)
            find_read_site(self, own->reads[i].site)->is_peek = true;
    own->updated = access.address;
    own->has_fenced = false;
    return TRACE_ATOMIC;
}

__attribute__((noinline)) static region *locate(checker *self, uint32_t thread,
                                                memory_access access) {
    region nearest, *found = NULL;
    require(regions_locate(&self->memory, access.address, access.nbytes, &found, &nearest));
    if (found)
        return found;
    /* From afar, what this same code touched last is likelier to have been meant than the nearest
     * memory is, and so is an argument than another buffer. */
    if (live_distance(nearest.start, nearest.nbytes, access.address, 1) > GUARD_BYTES) {
        region *last = self->memory.recent[access.site / 4 % RECENT_SITES];
        const live_kind kind = nearest.origin.kind;
        if (last->kind != REGION_PRIVATE && last->kind != REGION_HEAP)
            found = last;
        else if (nearest.kind == REGION_LIVE && (kind == LIVE_BUFFER || kind == LIVE_WRAPPED))
            require(regions_find_argument(&self->memory, access.address, &found));
    }
    const party who = party_of(self, thread, access);
    block_fail_running(report_outside(&who, found ? found : &nearest));
}

__attribute__((noinline)) static void refuse(checker *self, uint32_t thread, memory_access access,
                                             const region *memory,
                                             gsh_status (*report)(const party *, const region *)) {
    const party who = party_of(self, thread, access);
    require(report(&who, memory));
}

/* A struct may be copied with its padding, or a vector with its unused end. */
static inline bool is_unset(const region *memory, memory_access access) {
    const uint8_t *marks = memory->written + (access.address - memory->start);
    return *marks != memory->mark && !memchr(marks, memory->mark, access.nbytes);
}

__attribute__((always_inline)) static inline void check(checker *self, uint32_t thread,
                                                        memory_access access) {
    region **recent = &self->memory.recent[access.site / 4 % RECENT_SITES];
    if (!region_holds(*recent, access.address, access.nbytes))
        *recent = locate(self, thread, access);
    const region *memory = *recent;
    checked_thread *own = &self->threads[thread];
    uint32_t flags = 0;
    if (access.kind & ACCESS_WRITE) {
        if (memory->is_read_only ||
            (memory->has_read_only_view && regions_forbid_write(&self->memory, access)))
            refuse(self, thread, access, memory, report_read_only);
        if (self->doubt.memory)
            checker_settle(self);
        /* A lock may be given up by a plain store after a fence. */
        flags =
            TRACE_WRITE | (own->has_fenced && own->updated == access.address ? TRACE_ATOMIC : 0);
    }
    if (access.kind & (ACCESS_VOLATILE | ACCESS_ATOMIC)) {
        flags |= note_signal(self, thread, access, memory);
    } else {
        own->polling.touched = access.address;
        if (!flags && own->polled == access.address)
            flags = TRACE_ATOMIC;
    }
    if (!memory->shadow)
        return;
    if (!(flags & (TRACE_WRITE | TRACE_ATOMIC))) {
        own->reads[1] = own->reads[0];
        own->reads[0] = access;
    }
    look_for_races(self, thread, access, memory, flags);
    if (!memory->written)
        return;
    if ((access.kind & (ACCESS_READ | ACCESS_REPLACES)) == ACCESS_READ && is_unset(memory, access))
        refuse(self, thread, access, memory, report_unset);
    if (access.kind & ACCESS_WRITE)
        memset(memory->written + (access.address - memory->start), memory->mark, access.nbytes);
}

/* The commonest forms get code of their own. */
void checker_access(checker *self, uint32_t thread, memory_access access) {
    const uintptr_t word = access.address & -(uintptr_t)WORD;
    const bool is_word = word == access.address && access.nbytes == WORD;
    if (is_word && access.kind == ACCESS_READ)
        check(self, thread, (memory_access){word, WORD, ACCESS_READ, access.site});
    else if (is_word && access.kind == ACCESS_WRITE)
        check(self, thread, (memory_access){word, WORD, ACCESS_WRITE, access.site});
    else
        check(self, thread, access);
}

uint64_t checker_reach_barrier(checker *self, uint32_t thread, uint32_t site) {
    const uint32_t expected = self->at_barrier.access.site;
    if (site && site != expected) {
        const party who = party_of(self, thread, (memory_access){.site = site});
        if (expected)
            require(report_barriers(&who, &self->at_barrier));
        self->at_barrier = who;
    }
    return self->round;
}

void checker_pass_barrier(checker *self, uint64_t round) {
    if (round != self->round)
        return;
    self->round++;
    self->at_barrier.access.site = 0;
    order_pass_barrier(ticking_clocks(self));
}

void checker_meet_lanes(checker *self, uint32_t thread, const gsh_cpu_lanes *lanes, bool is_whole) {
    if (!self->knows_lanes)
        require(regions_add_private(&self->memory, lanes, sizeof *lanes));
    self->knows_lanes = true;
    order_meet_lanes(ticking_clocks(self), thread / WARP_LANES, lanes->mask, is_whole);
}

void checker_release(checker *self, uint32_t thread, bool to_device) {
    self->threads[thread].has_fenced = true;
    require(order_release(ticking_clocks(self), thread, to_device));
}

void checker_acquire(checker *self, uint32_t thread) {
    order_acquire(&self->clocks, thread);
}

void checker_forget_heap(checker *self) {
    self->memory.heap.nbytes = 0;
}

void checker_refuse(checker *self, uint32_t thread, uint32_t site, const char *what) {
    const party who = party_of(self, thread, (memory_access){.site = site});
    block_fail_running(report_plain(&who, what));
}

void checker_refuse_misaligned(checker *self, uint32_t thread, memory_access access,
                               uint64_t alignment) {
    const party who = party_of(self, thread, access);
    region nearest, *found = NULL;
    require(regions_locate(&self->memory, access.address, 1, &found, &nearest));
    block_fail_running(report_misaligned(&who, found, alignment));
}
