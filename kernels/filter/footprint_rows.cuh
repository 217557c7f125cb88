/* Shares the rows of footprint.h among threads, which is all that the devices do differently. */
#ifndef KERNELS_FILTER_FOOTPRINT_ROWS_CUH
#define KERNELS_FILTER_FOOTPRINT_ROWS_CUH

#include "footprint.h"

#include <gpushim/kernel.cuh>

#define INLINE __device__ __forceinline__

/* Lanes stay in a GPU's registers if their loop is unrolled, and fill a CPU's if it is not. */
#ifdef GSH_CPU
#define UNROLLED _Pragma("GCC unroll 32")
#define ROLLED
#define EACH_LANE(lane) _Pragma("GCC unroll 4") for (int lane = 0; lane < LANES; lane++)
#else
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define EACH_LANE(lane) UNROLLED for (int lane = 0; lane < LANES; lane++)
#endif

namespace {

#ifdef GSH_CPU
constexpr int LANES = FOOTPRINT_CPU_LANES;
constexpr bool CAN_MASK_LANES = false;
#else
constexpr int LANES = FOOTPRINT_GPU_LANES;
constexpr bool CAN_MASK_LANES = true;
#endif

/* Lane i has the element first + i * spacing of a row, if that is before `end`. */
struct piece {
    int32_t first, end;
    uint32_t row;
#ifdef GSH_CPU
    static constexpr int32_t spacing = 1;
#else
    int32_t spacing;
#endif

    INLINE int32_t column(int lane) const {
        return first + lane * spacing;
    }

    /* Calls work(axis, index) for the row's place on each axis but the last. */
    template <class Work>
    INLINE void each_axis(const footprint_rows &rows, Work work) const {
        uint32_t rest = row;
        ROLLED for (int axis = rows.ndim - 2; axis >= 0; axis--) {
            const uint32_t outer = axis ? rest / rows.extents[axis] : 0;
            work(axis, int32_t(rest - outer * rows.extents[axis]));
            rest = outer;
        }
    }

    /* Calls `work` with each part of the piece that fills `lanes` lanes. */
    template <class Work>
    INLINE void each_part([[maybe_unused]] int lanes, Work work) const {
#ifdef GSH_CPU
        for (piece part = *this; part.first < end; part.first += lanes)
            work(part);
#else
        work(*this);
#endif
    }
};

template <class Work>
KERNEL_BODY void each_piece(const footprint_rows &rows, Work work) {
    const int32_t width = rows.extents[rows.ndim - 1];
#ifdef GSH_CPU
    const auto share = [&](int64_t block) { return uint32_t(block * rows.pieces / gridDim.x); };
    for (uint32_t i = share(blockIdx.x), last = share(blockIdx.x + 1); i < last; i++) {
        const int32_t first = int32_t(i % rows.row_pieces) * FOOTPRINT_CPU_PIECE;
        work(piece{first, min(width, first + FOOTPRINT_CPU_PIECE), i / rows.row_pieces});
    }
#else
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x, row = i / rows.row_pieces;
    if (i < rows.pieces)
        work(piece{int32_t(i - row * rows.row_pieces), width, row, rows.row_pieces});
#endif
}

/* Where a row starts in the padded copy and in the array. */
struct row_start {
    int32_t offset = 0;
    char *to;

    INLINE row_start(const footprint_rows &rows, const piece &at) : to(rows.array) {
        at.each_axis(rows, [&](int axis, int32_t index) {
            offset += index * rows.pitches[axis];
            to += index * rows.strides[axis];
        });
    }
};

} // namespace

#endif
