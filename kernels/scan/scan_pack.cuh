/* Runs of elements that move as 16-byte words where their address allows. */
#ifndef KERNELS_SCAN_SCAN_PACK_CUH
#define KERNELS_SCAN_SCAN_PACK_CUH

#include <gpushim/kernel.cuh>
#include <stdint.h>

namespace {

constexpr int WORD_BYTES = 16;

__device__ __forceinline__ bool is_word_aligned(const void *address) {
    return reinterpret_cast<uintptr_t>(address) % WORD_BYTES == 0;
}

template <class T, int Bytes>
struct alignas(WORD_BYTES) pack {
    static constexpr int size = Bytes / sizeof(T);
    T at[size];

    __device__ __forceinline__ void load(const T *source, bool aligned) {
        if (aligned)
            *this = *reinterpret_cast<const pack *>(source);
        else
            for (int i = 0; i < size; i++)
                at[i] = source[i];
    }

    __device__ __forceinline__ void store(T *target, bool aligned) const {
        if (aligned)
            *reinterpret_cast<pack *>(target) = *this;
        else
            for (int i = 0; i < size; i++)
                target[i] = at[i];
    }
};

} // namespace

#endif
