#include "heap.h"

#include <base/locks.h>
#include <search.h>
#include <stdlib.h>

/* Unused bytes after each block. A block starts where malloc's does, so that any module can free
 * it. */
enum { MARGIN = 64 };

typedef struct extent {
    uintptr_t start, end;
} extent;

static void *tree;

static int by_place(const void *left, const void *right) {
    const extent *a = left, *b = right;
    return (a->start >= b->end) - (b->start >= a->end);
}

static void forget(const extent *range) {
    for (extent **node; (node = tfind(range, &tree, by_place));) {
        extent *old = *node;
        tdelete(old, &tree, by_place);
        free(old);
    }
}

void *heap_allocate(size_t nbytes) {
    void *block = nbytes < SIZE_MAX / 2 ? malloc(nbytes + MARGIN) : NULL;
    extent *entry = block ? malloc(sizeof *entry) : NULL;
    bool is_entered = false;
    if (entry) {
        *entry = (extent){(uintptr_t)block, (uintptr_t)block + nbytes + MARGIN};
        lock(LOCK_LIVE);
        forget(entry);
        is_entered = tsearch(entry, &tree, by_place) != NULL;
        unlock(LOCK_LIVE);
    }
    if (is_entered)
        return block;
    free(entry);
    free(block);
    return NULL;
}

void heap_free(void *pointer) {
    lock(LOCK_LIVE);
    forget(&(extent){(uintptr_t)pointer, (uintptr_t)pointer + 1});
    unlock(LOCK_LIVE);
    free(pointer);
}

bool heap_find(uintptr_t address, uintptr_t *start, uint64_t *nbytes) {
    lock(LOCK_LIVE);
    extent *const *node = tfind(&(extent){address, address + 1}, &tree, by_place);
    if (node) {
        *start = (*node)->start;
        *nbytes = (*node)->end - MARGIN - *start;
    }
    unlock(LOCK_LIVE);
    return node != NULL;
}
