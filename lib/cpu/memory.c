#include "memory.h"

#include <backend/backend.h>

#include <base/error.h>
#include <base/host.h>
#include <base/locks.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, nbytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, nbytes) ((void)0)
#endif

enum { HUGE_PAGE = 2 << 20, FIRST_HUGE = 2 * HUGE_PAGE };

/* Fresh pages are slow, so freed blocks are kept, in four sizes to each doubling. Small ones are
 * never unmapped, since each hole would cost one of the process's few mappings. */
enum { SMALLEST = 4096, LARGEST_LASTING = 1 << 20, LARGEST_KEPT = 32 << 20, MOST_KEPT = 64 << 20 };
enum { SIZE_COUNT = 4 * 14 };

/* Not linked through the blocks, which a stray write could reach. */
typedef struct shelf {
    char **blocks;
    int64_t count, capacity;
    int64_t emptied; /* this many of the first have no pages */
} shelf;

static shelf shelves[SIZE_COUNT];
static int64_t kept_bytes;

static int64_t size_at(int index) {
    return (int64_t)(4 + index % 4) * (SMALLEST / 4) << index / 4;
}

static int index_of(int64_t nbytes) {
    if (nbytes <= SMALLEST)
        return 0;
    const int doublings = 63 - __builtin_clzll((uint64_t)(nbytes - 1) / SMALLEST);
    return 4 * doublings + (int)((nbytes - 1) / (SMALLEST / 4) >> doublings) - 3;
}

static int64_t round_size(int64_t nbytes) {
    return nbytes > LARGEST_KEPT ? nbytes : size_at(index_of(nbytes));
}

/* On each side, and whole pages. A block of 1024 threads that lacks its `if (i < n)` writes at most
 * 16 KiB too far. */
static size_t margin(void) {
    return getpagesize() < 16384 ? 16384 : (size_t)getpagesize();
}

static size_t with_margin(int64_t size) {
    return ((size_t)size + 2 * margin() - 1) / margin() * margin();
}

static char *map_block(int64_t size) {
    const size_t length = margin() + with_margin(size), slack = size >= FIRST_HUGE ? HUGE_PAGE : 0;
    char *first = mmap(NULL, length + slack, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (first == MAP_FAILED)
        return NULL;
    const size_t skipped = slack ? -(uintptr_t)(first + margin()) % HUGE_PAGE : 0;
    if (skipped)
        munmap(first, skipped);
    if (slack)
        munmap(first + skipped + length, slack - skipped);
    madvise(first + skipped, length, slack ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    ASAN_POISON_MEMORY_REGION(first + skipped, length);
    return first + skipped + margin();
}

static void unmap_block(char *block, int64_t size) {
    ASAN_UNPOISON_MEMORY_REGION(block - margin(), margin() + with_margin(size));
    munmap(block - margin(), margin() + with_margin(size));
}

static char *take_block(int64_t size) {
    shelf *from = &shelves[index_of(size)];
    lock(LOCK_BLOCKS);
    char *block = from->count ? from->blocks[--from->count] : NULL;
    if (from->emptied > from->count)
        from->emptied--;
    else if (block)
        kept_bytes -= size;
    unlock(LOCK_BLOCKS);
    return block;
}

gsh_status memory_allocate(int64_t nbytes, void **pointer) {
    /* The kernel may promise more than it has, and kill the process when it is touched. */
    if (nbytes > host_total_memory())
        return fail_host_memory(nbytes);
    const int64_t size = round_size(nbytes);
    *pointer = size <= LARGEST_KEPT ? take_block(size) : NULL;
    if (!*pointer && !(*pointer = map_block(size)))
        return fail_host_memory(nbytes);
    ASAN_UNPOISON_MEMORY_REGION(*pointer, (size_t)nbytes);
    return GSH_OK;
}

static void shrink(int64_t most) {
    for (int index = SIZE_COUNT - 1; index >= 0 && kept_bytes > most; index--) {
        shelf *each = &shelves[index];
        for (const int64_t size = size_at(index); each->count > each->emptied && kept_bytes > most;
             kept_bytes -= size)
            if (size > LARGEST_LASTING)
                unmap_block(each->blocks[--each->count], size);
            else
                madvise(each->blocks[each->emptied++], with_margin(size), MADV_DONTNEED);
    }
}

static bool keep_block(char *block, int64_t size) {
    shelf *to = &shelves[index_of(size)];
    shrink(MOST_KEPT - size);
    if (to->count == to->capacity) {
        char **grown = realloc(to->blocks, (size_t)(2 * to->capacity + 16) * sizeof *grown);
        if (!grown)
            return false;
        to->blocks = grown;
        to->capacity = 2 * to->capacity + 16;
    }
    ASAN_POISON_MEMORY_REGION(block, (size_t)size);
    to->blocks[to->count++] = block;
    kept_bytes += size;
    return true;
}

void memory_free(void *pointer, int64_t nbytes) {
    const int64_t size = round_size(nbytes);
    lock(LOCK_BLOCKS);
    const bool is_kept = size <= LARGEST_KEPT && keep_block(pointer, size);
    unlock(LOCK_BLOCKS);
    if (!is_kept)
        unmap_block(pointer, size);
}

void memory_trim(void) {
    lock(LOCK_BLOCKS);
    shrink(0);
    unlock(LOCK_BLOCKS);
}
