#include "promote.h"

#include <kernels/covers.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static int rank_of(int32_t dtype) {
    const char kind = kind_of(dtype);
    return kind == 'b' ? 0 : kind == 'u' ? 1 : kind == 'i' ? 2 : kind == 'f' ? 3 : 4;
}

/* Within a kind, the constants go by width. */
static int32_t wider(int32_t a, int32_t b) {
    return a > b ? a : b;
}

int32_t promote_to_inexact(int32_t dtype) {
    const int32_t size = dtype_of(dtype)->size;
    if (is_inexact(dtype))
        return dtype;
    return size == 1 ? GSH_FLOAT16 : size == 2 ? GSH_FLOAT32 : GSH_FLOAT64;
}

int32_t real_part_type(int32_t dtype) {
    return dtype == GSH_COMPLEX64 ? GSH_FLOAT32 : dtype == GSH_COMPLEX128 ? GSH_FLOAT64 : dtype;
}

int32_t promote_types(int32_t a, int32_t b) {
    if (a == b)
        return a;
    const int32_t low = rank_of(a) < rank_of(b) ? a : b, high = low == a ? b : a;
    if (low == GSH_BOOL || kind_of(low) == kind_of(high))
        return wider(low, high);
    if (kind_of(high) == 'i')
        return low == GSH_UINT64 ? GSH_FLOAT64 : wider(high, low - GSH_UINT8 + GSH_INT16);
    const int32_t real = wider(promote_to_inexact(low), real_part_type(high));
    if (kind_of(high) == 'f')
        return real;
    return real == GSH_FLOAT64 ? GSH_COMPLEX128 : GSH_COMPLEX64;
}

int32_t promote_with_number(int32_t dtype, int32_t number) {
    if (rank_of(number) <= rank_of(dtype) || (number == GSH_INT64 && kind_of(dtype) == 'u'))
        return dtype;
    return kind_of(dtype) == 'f' ? promote_types(dtype, GSH_COMPLEX64) : number;
}

bool can_store_as(int32_t from, int32_t to) {
    return rank_of(from) <= rank_of(to);
}
