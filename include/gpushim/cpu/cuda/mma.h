/* Stands in for CUDA's header of tensor cores. A source may include it, but has no use of it. */
#ifndef GPUSHIM_CPU_CUDA_MMA_H
#define GPUSHIM_CPU_CUDA_MMA_H

#include "cuda_fp16.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}

template <class Use, int Rows, int Columns, int Depth, class Value, class Layout = void>
struct fragment {
    static_assert(Rows < 0, "the CPU device has no tensor cores (nvcuda::wmma); put this under "
                            "#ifndef GSH_CPU, with a plain tiled product beside it");
};

} // namespace nvcuda::wmma

#endif
