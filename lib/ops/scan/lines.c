/* kernels/scan/lines.h describes the segments. Only the shape has a say in their length, and so in
 * the rounding. */
#include "lines.h"

#include <base/error.h>
#include <base/integers.h>
#include <kernels/covers.h>
#include <kernels/scan/lines.h>
#include <ops/tiling.h>

/* So many lines keep a GPU busy without being cut. */
enum { MANY_LINES = 1 << 16, MIN_SEGMENT = 256 };

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* The root of the length, since one thread adds a segment's terms, and one a line's totals. */
static int64_t choose_segment(lines split) {
    if (split.outer * split.inner >= MANY_LINES)
        return split.length;
    int64_t segment = MIN_SEGMENT;
    while (segment < split.length / segment)
        segment *= 2;
    return segment;
}

static gsh_status launch(stream *queue, int64_t outer, scan_lines_arguments job) {
    job.segments = divide_up(job.length, job.segment);
    job.threads = outer * job.segments * job.inner;
    job.is_packed = job.inner == 1 && job.length % SCAN_BATCH == 0 &&
                    ((uintptr_t)job.source | (uintptr_t)job.target) % 16 == 0;
    return launch_threads(queue, job.threads, scan_lines_kernel(&job));
}

gsh_status scan_along(stream *queue, const span *source, lines split, int32_t kind,
                      const span *target) {
    const dtype_row *type = dtype_of(source->dtype);
    const int32_t parts = type->kind == 'c' ? 2 : 1;
    const bool exclusive = kind == GSH_SCAN_EXCLUSIVE;
    split.inner *= parts;
    scan_lines_arguments job = {.source = source->data,
                                .length = split.length,
                                .inner = split.inner,
                                .segment = choose_segment(split),
                                .zero = exclusive ? 0.0 : -0.0,
                                .sign = type->kind == 'i' ? (uint64_t)1 << (8 * type->size - 1) : 0,
                                .source_bytes = type->size / parts,
                                .target_bytes = dtype_of(target->dtype)->size / parts,
                                .is_float = type->kind == 'f' || type->kind == 'c',
                                .is_bool = type->kind == 'b',
                                .exclusive = exclusive};
    HELD span sums = {0};
    const int64_t segments = divide_up(job.length, job.segment);
    if (segments > 1) {
        TRY(span_allocate(queue, GSH_UINT64, 3, (int64_t[]){split.outer, segments, split.inner},
                          "scan scratch", &sums));
        job.totals = sums.data;
        TRY(launch(queue, split.outer, job));
        TRY(launch(queue, split.outer,
                   (scan_lines_arguments){.source = sums.data,
                                          .target = sums.data,
                                          .length = segments,
                                          .inner = split.inner,
                                          .segment = segments,
                                          .zero = job.zero,
                                          .source_bytes = 8,
                                          .target_bytes = 8,
                                          .is_float = job.is_float,
                                          .exclusive = true}));
        job.bases = sums.data;
    }
    job.target = target->data;
    return launch(queue, split.outer, job);
}
