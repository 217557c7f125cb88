#include "regions.h"

#include "heap.h"

#include <base/error.h>
#include <base/host.h>
#include <base/text.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void regions_open(regions *self) {
    self->heap.kind = REGION_HEAP;
    for (int i = 0; i < RECENT_SITES; i++)
        self->recent[i] = &self->heap;
}

static size_t shadow_bytes(const region *self) {
    return self->word_count * SHADOW_PLANES * sizeof *self->shadow;
}

void regions_close(regions *self) {
    for (region *each = self->all, *next; each; each = next) {
        next = each->next;
        if (each->shadow)
            munmap(each->shadow, shadow_bytes(each));
        if (region_is_shared(each))
            free(each->written);
        write_marks_drop(each->origin.written);
        free(each);
    }
}

/* Only the pages that are touched take memory. */
static gsh_status add_shadow(region *self) {
    self->word_count = (self->start % 4 + self->nbytes + 3) / 4;
    void *pages = mmap(NULL, shadow_bytes(self), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return fail_host_memory((int64_t)shadow_bytes(self));
    madvise(pages, shadow_bytes(self), MADV_NOHUGEPAGE);
    self->shadow = pages;
    return GSH_OK;
}

static bool overlaps(const lent_memory *view, uintptr_t start, uint64_t nbytes) {
    return view->start < start + nbytes && start < view->start + view->nbytes;
}

bool regions_forbid_write(const regions *self, memory_access write) {
    bool is_forbidden = false;
    for (int64_t i = 0; i < self->lent_count; i++) {
        if (!overlaps(&self->lent[i], write.address, write.nbytes))
            continue;
        if (!self->lent[i].is_read_only)
            return false;
        is_forbidden = true;
    }
    return is_forbidden;
}

/* Takes over the reference that `found` may have. */
static gsh_status add(regions *self, const region *found, region **out) {
    const gsh_status status = host_allocate(sizeof **out, out);
    if (status != GSH_OK) {
        write_marks_drop(found->origin.written);
        return status;
    }
    region *added = *out;
    *added = *found;
    added->next = self->all;
    self->all = added;
    added->mark = 1;
    for (int64_t i = 0; i < self->lent_count; i++)
        added->has_read_only_view |=
            self->lent[i].is_read_only && overlaps(&self->lent[i], added->start, added->nbytes);
    if (added->origin.written)
        added->written = added->origin.written->bytes;
    if (region_is_shared(added))
        TRY(host_allocate((int64_t)added->nbytes, &added->written));
    return added->kind == REGION_PRIVATE || added->is_read_only ? GSH_OK : add_shadow(added);
}

gsh_status regions_add_private(regions *self, const void *start, uint64_t nbytes) {
    const region found = {.start = (uintptr_t)start, .nbytes = nbytes, .kind = REGION_PRIVATE};
    return add(self, &found, &(region *){NULL});
}

typedef struct search {
    uintptr_t address;
    uint64_t nbytes, distance;
    region *best;
} search;

static bool offer(search *self, uintptr_t start, uint64_t nbytes, region_kind kind) {
    const uint64_t distance = live_distance(start, nbytes, self->address, self->nbytes);
    if (distance >= self->distance)
        return false;
    self->distance = distance;
    *self->best = (region){.start = start, .nbytes = nbytes, .kind = kind};
    return true;
}

static void search_thread_segment(const regions *self, search *wish) {
    const module_layout *layout = self->layout;
    for (int64_t i = 0; i < layout->variable_count; i++) {
        const placed_variable *each = &layout->variables[i];
        const uintptr_t start = self->thread_base + each->offset;
        if (each->kind == VARIABLE_PRIVATE && wish->address - start < each->nbytes)
            offer(wish, start, each->nbytes, REGION_PRIVATE);
        else if (each->kind == VARIABLE_SHARED && offer(wish, start, each->nbytes, REGION_SHARED))
            text_copy(each->symbol, wish->best->origin.label, sizeof wish->best->origin.label);
    }
    if (layout->dynamic_offset)
        offer(wish, self->thread_base + layout->dynamic_offset, self->dynamic_bytes,
              REGION_DYNAMIC_SHARED);
}

static gsh_status search_live(search *wish) {
    live_copy found;
    TRY(live_find(wish->address, wish->nbytes, &found));
    const bool is_private = found.kind == LIVE_INTERNAL;
    if (found.nbytes &&
        offer(wish, found.start, found.nbytes, is_private ? REGION_PRIVATE : REGION_LIVE)) {
        wish->best->origin = found;
        wish->best->is_read_only = found.is_read_only;
    } else {
        write_marks_drop(found.written);
    }
    return GSH_OK;
}

gsh_status regions_locate(regions *self, uintptr_t address, uint64_t nbytes, region **out,
                          region *nearest) {
    for (*out = self->all; *out; *out = (*out)->next)
        if (region_holds(*out, address, nbytes))
            return GSH_OK;
    *nearest = (region){0};
    search wish = {address, nbytes, UINT64_MAX, nearest};
    if (heap_find(address, &self->heap.start, &self->heap.nbytes)) {
        *nearest = self->heap;
        *out = region_holds(&self->heap, address, nbytes) ? &self->heap : NULL;
        return GSH_OK;
    }
    search_thread_segment(self, &wish);
    if (address - self->thread_base >= self->layout->thread_bytes)
        TRY(search_live(&wish));
    return wish.distance ? GSH_OK : add(self, nearest, out);
}

gsh_status regions_find_argument(regions *self, uintptr_t address, region **out) {
    uintptr_t start = 0;
    uint64_t least = UINT64_MAX;
    for (int64_t i = 0; i < self->lent_count; i++) {
        const lent_memory *each = &self->lent[i];
        const uint64_t distance = live_distance(each->start, each->nbytes, address, 1);
        if (each->nbytes && distance < least) {
            least = distance;
            start = each->start;
        }
    }
    *out = NULL;
    return start ? regions_locate(self, start, 1, out, &(region){0}) : GSH_OK;
}

void regions_begin_block(regions *self) {
    for (region *each = self->all; each; each = each->next)
        if (region_is_shared(each) && ++each->mark == 0) {
            memset(each->written, 0, each->nbytes);
            each->mark = 1;
        }
}

void regions_forget_accesses(regions *self) {
    for (const region *each = self->all; each; each = each->next)
        if (each->shadow)
            madvise(each->shadow, shadow_bytes(each), MADV_DONTNEED);
}
