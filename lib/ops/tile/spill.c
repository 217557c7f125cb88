#include "spill.h"

#include "layout.h"
#include <base/error.h>
#include <base/host.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The bytes of a file that a span reaches. The inode is 0 for other memory. */
typedef struct file_range {
    unsigned long long major, minor, inode;
    int64_t low, high;
} file_range;

static file_range find_file(const span *self) {
    file_range found = {0};
    FILE *maps = span_on_host(self) && span_count(self) ? fopen("/proc/self/maps", "re") : NULL;
    if (!maps)
        return found;
    const uintptr_t address = (uintptr_t)self->data;
    OWNED char *line = NULL;
    /* A line reads "start-end rights offset major:minor inode path". */
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        char *at;
        const unsigned long long start = strtoull(line, &at, 16), end = strtoull(at + 1, &at, 16);
        if (address < start || address >= end)
            continue;
        const unsigned long long offset = strtoull(at + sizeof "rwxp", &at, 16);
        found.major = strtoull(at, &at, 16);
        found.minor = strtoull(at + 1, &at, 16);
        found.inode = strtoull(at, NULL, 10);
        span_reach(self, (int64_t)(offset + address - start), &found.low, &found.high);
        break;
    }
    fclose(maps);
    return found;
}

bool spans_share_bytes(const span *a, const span *b) {
    if (spans_overlap(a, b))
        return true;
    const file_range x = find_file(a), y = find_file(b);
    return x.inode && x.inode == y.inode && x.major == y.major && x.minor == y.minor &&
           x.low < y.high && y.low < x.high;
}

void spill_release(span *self) {
    if (self->data)
        munmap(self->data, (size_t)span_bytes(self));
}

/* The blocks are taken now, since a full disk under a mapping would end the process. */
static gsh_status open_file(int64_t nbytes, int *file) {
    const char *folder = getenv("TMPDIR");
    folder = folder && folder[0] ? folder : "/var/tmp";
    writer name = {0};
    writer_add(&name, "%s/gpushim-XXXXXX", folder);
    OWNED char *path = name.chars;
    if (name.failed)
        return fail_host_memory(name.capacity);
    *file = mkostemp(path, O_CLOEXEC);
    int problem = *file < 0 || unlink(path) != 0 ? errno : EINTR;
    while (problem == EINTR)
        problem = posix_fallocate(*file, 0, nbytes);
    if (!problem)
        return GSH_OK;
    if (*file >= 0)
        close(*file);
    return fail(GSH_OUT_OF_MEMORY,
                "the output overlaps an input, so it needs a temporary file of %s, which cannot be "
                "made in %s: %s; set TMPDIR to another folder, or give a separate output",
                text_bytes(nbytes).chars, folder, strerror(problem));
}

gsh_status spill_make(const span *like, int64_t spoken_for, span *out) {
    const int64_t nbytes = span_bytes(like);
    int64_t room;
    int file = -1;
    TRY(room_on(device_at(0), true, &room));
    if (nbytes > room - spoken_for)
        TRY(open_file(nbytes, &file));
    void *data = mmap(NULL, (size_t)nbytes, PROT_READ | PROT_WRITE,
                      file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
    if (file >= 0)
        close(file);
    if (data == MAP_FAILED)
        return fail_host_memory(nbytes);
    if (file < 0)
        madvise(data, (size_t)nbytes, MADV_HUGEPAGE);
    *out = span_dense(data, like->dtype, like->ndim, like->shape);
    for (int32_t axis = 0; axis < like->ndim; axis++) {
        out->strides[axis] = dtype_of(like->dtype)->size;
        for (int32_t other = 0; other < like->ndim; other++) {
            const int64_t gap = llabs(like->strides[axis]) - llabs(like->strides[other]);
            if (gap > 0 || (gap == 0 && other > axis))
                out->strides[axis] *= like->shape[other];
        }
    }
    return GSH_OK;
}
