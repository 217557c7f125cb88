/* The one order in which every device sorts and searches.
 *
 * A key's bits map to its rank, an unsigned integer of the same width that compares as the key
 * must. Both zeros share one rank, and every NaN has the highest. The map is data, not code, so
 * that all types of one width, in both directions, share their kernels. */
#ifndef KERNELS_SORT_KEY_ORDER_H
#define KERNELS_SORT_KEY_ORDER_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define KEY_FUNCTION static __host__ __device__ __forceinline__
#else
#define KEY_FUNCTION static inline __attribute__((always_inline))
#endif

/* The rank is zero + size * step, modulo the width. */
typedef struct key_order {
    uint64_t size_mask;           /* all bits but a float's sign */
    uint64_t max_size;            /* above it is NaN */
    uint64_t zero;                /* the rank of 0 */
    uint64_t step, negative_step; /* 1 or -1, for a key whose top bit is clear, and set */
    uint64_t last_key;            /* a key of the highest rank */
} key_order;

/* `kind` is NumPy's: b, i, u or f. */
KEY_FUNCTION key_order key_order_of(char kind, int32_t bytes, bool descending) {
    const uint64_t sign = (uint64_t)1 << (8 * bytes - 1), all = sign | (sign - 1);
    const uint64_t step = descending ? all : 1;
    if (kind == 'f') {
        const int fraction_bits = bytes == 2 ? 10 : bytes == 4 ? 23 : 52;
        const uint64_t infinity = (sign - 1) >> fraction_bits << fraction_bits;
        const key_order order = {sign - 1, infinity, sign, step, 0 - step, all};
        return order;
    }
    const uint64_t zero = (kind == 'i' ? sign : 0) ^ (descending ? all : 0);
    const key_order order = {all, all, zero, step, step, all ^ zero};
    return order;
}

#define DEFINE_KEY_RANK(width, word)                                                               \
    KEY_FUNCTION uint##width##_t key_rank_##width(const key_order *order, uint##width##_t key) {   \
        const word size = key & (word)order->size_mask;                                            \
        const word up = (word)order->step, down = (word)order->negative_step;                      \
        const word rank = (word)order->zero + size * ((int##width##_t)key < 0 ? down : up);        \
        return (uint##width##_t)(size > (word)order->max_size ? ~(word)0 : rank);                  \
    }

DEFINE_KEY_RANK(8, uint32_t)
DEFINE_KEY_RANK(16, uint32_t)
DEFINE_KEY_RANK(32, uint32_t)
DEFINE_KEY_RANK(64, uint64_t)

#ifdef __cplusplus
template <class Bits>
KEY_FUNCTION Bits key_rank(const key_order &order, Bits key) {
    if constexpr (sizeof key == 1)
        return key_rank_8(&order, key);
    else if constexpr (sizeof key == 2)
        return key_rank_16(&order, key);
    else if constexpr (sizeof key == 4)
        return key_rank_32(&order, key);
    else
        return key_rank_64(&order, key);
}
#endif

#endif
