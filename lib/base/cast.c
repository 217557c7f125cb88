/* Elements go through a block of doubles, so that a type needs one loop each way. */
#include "cast.h"

#include "dtype.h"
#include "number.h"

#include <kernels/covers.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 512 };

#define SAME(value) (value)
#define IS_SET(value) ((value) != 0)

/* Constant, the type in memory, the type of its values, and the way from each to the other. */
#define REAL_TYPES(X)                                                                              \
    X(GSH_BOOL, uint8_t, uint8_t, IS_SET, IS_SET)                                                  \
    X(GSH_INT8, int8_t, int8_t, SAME, SAME)                                                        \
    X(GSH_INT16, int16_t, int16_t, SAME, SAME)                                                     \
    X(GSH_INT32, int32_t, int32_t, SAME, SAME)                                                     \
    X(GSH_INT64, int64_t, int64_t, SAME, SAME)                                                     \
    X(GSH_UINT8, uint8_t, uint8_t, SAME, SAME)                                                     \
    X(GSH_UINT16, uint16_t, uint16_t, SAME, SAME)                                                  \
    X(GSH_UINT32, uint32_t, uint32_t, SAME, SAME)                                                  \
    X(GSH_UINT64, uint64_t, uint64_t, SAME, SAME)                                                  \
    X(GSH_FLOAT16, uint16_t, float, half_to_float, half_from_double)                               \
    X(GSH_FLOAT32, float, float, SAME, SAME)                                                       \
    X(GSH_FLOAT64, double, double, SAME, SAME)

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

#define DEFINE_LOOPS(dtype, stored, type, decode, encode)                                          \
    static inline type load_##dtype(const char *elements, int64_t i) {                             \
        stored element;                                                                            \
        memcpy(&element, elements + i * sizeof element, sizeof element);                           \
        return decode(element);                                                                    \
    }                                                                                              \
    static void widen_##dtype(double *restrict wide, const char *restrict source, int64_t count) { \
        for (int64_t i = 0; i < count; i++)                                                        \
            wide[i] = (double)load_##dtype(source, i);                                             \
    }                                                                                              \
    static void narrow_##dtype(char *restrict target, const char *restrict wide, int64_t count) {  \
        for (int64_t i = 0; i < count; i++) {                                                      \
            const stored element = (stored)encode(load_GSH_FLOAT64(wide, i));                      \
            memcpy(target + i * sizeof element, &element, sizeof element);                         \
        }                                                                                          \
    }                                                                                              \
    static value_range range_##dtype(const char *elements, int64_t count) {                        \
        type low = load_##dtype(elements, 0), high = low;                                          \
        bool has_nan = false;                                                                      \
        for (int64_t i = 0; i < count; i++) {                                                      \
            const type value = load_##dtype(elements, i);                                          \
            low = low < value ? low : value;                                                       \
            high = high > value ? high : value;                                                    \
            has_nan |= isnan((double)value);                                                       \
        }                                                                                          \
        return (value_range){low, high, has_nan};                                                  \
    }

static inline double load_GSH_FLOAT64(const char *elements, int64_t i);
REAL_TYPES(DEFINE_LOOPS)

static const struct {
    void (*widen)(double *wide, const char *source, int64_t count);
    void (*narrow)(char *target, const char *wide, int64_t count);
    value_range (*range)(const char *elements, int64_t count);
} loops[] = {
#define LOOPS_ROW(dtype, ...) [dtype] = {widen_##dtype, narrow_##dtype, range_##dtype},
    REAL_TYPES(LOOPS_ROW)};

static int32_t part_of(int32_t dtype) {
    return dtype == GSH_COMPLEX64 ? GSH_FLOAT32 : dtype == GSH_COMPLEX128 ? GSH_FLOAT64 : dtype;
}

static bool is_long_integer(int32_t dtype) {
    return dtype == GSH_INT64 || dtype == GSH_UINT64;
}

/* Gives the elements as doubles, where they lie or in `room`. */
static const char *widen(int32_t to, int32_t from, const char *source, int64_t count,
                         double *room) {
    if (from == GSH_FLOAT64)
        return source;
    /* A double on the way would round these twice. */
    if (to == GSH_FLOAT32 && is_long_integer(from))
        for (int64_t i = 0; i < count; i++)
            room[i] = from == GSH_INT64 ? (float)load_GSH_INT64(source, i)
                                        : (float)load_GSH_UINT64(source, i);
    else
        loops[from].widen(room, source, count);
    return (const char *)room;
}

static bool overflowed(int32_t to, const char *target, const char *wide, int64_t count) {
    int32_t any = 0;
    if (to == GSH_FLOAT32)
        for (int64_t i = 0; i < count; i++)
            any |= fabsf(load_GSH_FLOAT32(target, i)) == INFINITY;
    else if (to == GSH_FLOAT16)
        for (int64_t i = 0; i < count; i++)
            any |= (load_GSH_UINT16(target, i) & 0x7fff) == HALF_INFINITY;
    for (int64_t i = 0; any && i < count; i++) {
        const float value =
            to == GSH_FLOAT32 ? load_GSH_FLOAT32(target, i) : load_GSH_FLOAT16(target, i);
        if (isinf(value) && isfinite(load_GSH_FLOAT64(wide, i)))
            return true;
    }
    return false;
}

bool cast_elements(int32_t to, void *target, int32_t from, const void *source, int64_t count) {
    if (is_long_integer(to) && is_long_integer(from)) {
        memcpy(target, source, (size_t)count * sizeof(int64_t));
        return false;
    }
    const int64_t given = part_of(from) == from ? 1 : 2, made = part_of(to) == to ? 1 : 2;
    const int64_t from_size = dtype_of(from)->size, to_size = dtype_of(to)->size;
    bool overflow = false;
    for (int64_t start = 0; start < count; start += BLOCK) {
        const int64_t length = count - start < BLOCK ? count - start : BLOCK;
        double room[2 * BLOCK];
        const char *wide = widen(part_of(to), part_of(from),
                                 (const char *)source + start * from_size, length * given, room);
        if (made > given) {
            for (int64_t i = length - 1; i >= 0; i--) {
                room[2 * i] = load_GSH_FLOAT64(wide, i);
                room[2 * i + 1] = 0;
            }
            wide = (const char *)room;
        }
        char *narrow = (char *)target + start * to_size;
        loops[part_of(to)].narrow(narrow, wide, length * made);
        overflow = overflow || overflowed(part_of(to), narrow, wide, length * made);
    }
    return overflow;
}

value_range cast_find_range(int32_t dtype, const void *elements, int64_t count) {
    return loops[dtype].range(elements, count);
}
