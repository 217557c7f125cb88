/* Strided copies and fills. */
#include "copy.h"

#include <gpushim/kernel.cuh>

namespace {

struct place {
    int64_t target, source;
};

__device__ __forceinline__ void move_word(char *target, const char *source, int word) {
    switch (word) {
    case 1:
        *target = *source;
        break;
    case 2:
        *reinterpret_cast<uint16_t *>(target) = *reinterpret_cast<const uint16_t *>(source);
        break;
    case 4:
        *reinterpret_cast<uint32_t *>(target) = *reinterpret_cast<const uint32_t *>(source);
        break;
    case 8:
        *reinterpret_cast<uint64_t *>(target) = *reinterpret_cast<const uint64_t *>(source);
        break;
    default:
        *reinterpret_cast<copy_pattern *>(target) = *reinterpret_cast<const copy_pattern *>(source);
    }
}

/* The offsets of element `index` over the first `ndim` axes. */
template <class Index>
__device__ __forceinline__ place locate(const copy_arguments &copy, int ndim, Index index) {
    place at = {0, 0};
    for (int i = ndim - 1; i >= 0; i--) {
        const Index outer = i > 0 ? index / Index(copy.axes[i].extent) : 0;
        const int64_t along = int64_t(index - outer * Index(copy.axes[i].extent));
        at.target += along * copy.axes[i].target;
        at.source += along * copy.axes[i].source;
        index = outer;
    }
    return at;
}

} // namespace

DEFINE_KERNEL(copy_linear) {
    const char *source = job.source ? job.source : reinterpret_cast<const char *>(&job.pattern);
    const int64_t step = int64_t(gridDim.x) * blockDim.x;
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < job.count; i += step) {
        /* A 64-bit division costs several times as much. */
        const place at = job.count <= UINT32_MAX ? locate(job, job.ndim, uint32_t(i))
                                                 : locate(job, job.ndim, uint64_t(i));
        move_word(job.target + at.target, source + at.source, job.word);
    }
}

/* Transposes the last two axes. A warp covers 4 rows by 8 columns, so that both its reads and its
 * writes touch few sectors, and the cache joins the rest; no barrier is needed. */
DEFINE_KERNEL(copy_tiles) {
    const copy_axis rows = job.axes[job.ndim - 2], columns = job.axes[job.ndim - 1];
    const int64_t across = (columns.extent + COPY_TILE - 1) / COPY_TILE;
    const int64_t down = (rows.extent + COPY_TILE - 1) / COPY_TILE;
    for (int64_t tile = blockIdx.x; tile < job.count; tile += gridDim.x) {
        const place at = locate(job, job.ndim - 2, uint64_t(tile / across / down));
        const int64_t row = tile / across % down * COPY_TILE + threadIdx.x / 8;
        const int64_t left = tile % across * COPY_TILE + threadIdx.x % 8;
        for (int step = 0; step < COPY_TILE; step += 8) {
            const int64_t column = left + step;
            if (row < rows.extent && column < columns.extent)
                move_word(job.target + at.target + row * rows.target + column * columns.target,
                          job.source + at.source + row * rows.source + column * columns.source,
                          job.word);
        }
    }
}
