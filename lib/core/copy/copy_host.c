/* Strided copies within host memory. */
#include "copy.h"

#include <base/cast.h>
#include <base/workers.h>

#include <string.h>

enum { TILE = 32, MAX_THREADS = 16 };

typedef void (*line_function)(char *target, const char *source, plan_axis axis);

/* Constant sizes let the compiler turn each memcpy into one move, and vectorize the dense case. */
#define DEFINE_LINE(name, type, parts, convert)                                                    \
    static inline void name##_element(char *target, const char *source) {                          \
        type value[parts];                                                                         \
        memcpy(value, source, sizeof value);                                                       \
        for (int part = 0; part < (parts); part++)                                                 \
            value[part] = convert(value[part]);                                                    \
        memcpy(target, value, sizeof value);                                                       \
    }                                                                                              \
    static void name(char *restrict target, const char *restrict source, plan_axis axis) {         \
        const int64_t item = (parts) * (int64_t)sizeof(type);                                      \
        if (axis.target == item && axis.source == item)                                            \
            for (int64_t i = 0; i < axis.extent; i++)                                              \
                name##_element(target + i * item, source + i * item);                              \
        else if (axis.target == item && axis.source == 0)                                          \
            for (int64_t i = 0; i < axis.extent; i++)                                              \
                name##_element(target + i * item, source);                                         \
        else                                                                                       \
            for (int64_t i = 0; i < axis.extent; i++)                                              \
                name##_element(target + i * axis.target, source + i * axis.source);                \
    }

#define UNCHANGED(value) (value)
DEFINE_LINE(copy_1, uint8_t, 1, UNCHANGED)
DEFINE_LINE(copy_2, uint16_t, 1, UNCHANGED)
DEFINE_LINE(copy_4, uint32_t, 1, UNCHANGED)
DEFINE_LINE(copy_8, uint64_t, 1, UNCHANGED)
DEFINE_LINE(copy_16, uint64_t, 2, UNCHANGED)
DEFINE_LINE(swap_2, uint16_t, 1, __builtin_bswap16)
DEFINE_LINE(swap_4, uint32_t, 1, __builtin_bswap32)
DEFINE_LINE(swap_8, uint64_t, 1, __builtin_bswap64)
DEFINE_LINE(swap_4_twice, uint32_t, 2, __builtin_bswap32)
DEFINE_LINE(swap_8_twice, uint64_t, 2, __builtin_bswap64)

static void copy_dense(char *target, const char *source, plan_axis axis) {
    memcpy(target, source, (size_t)(axis.extent * axis.target));
}

static line_function choose_line(const plan *copy) {
    const plan_axis last = copy->axes[copy->ndim - 1];
    if (!copy->swap && last.target == copy->item && last.source == copy->item)
        return copy_dense;
    switch (copy->item) {
    case 1:
        return copy_1;
    case 2:
        return copy->swap ? swap_2 : copy_2;
    case 4:
        return copy->swap ? swap_4 : copy_4;
    case 8:
        return !copy->swap ? copy_8 : copy->swap == 8 ? swap_8 : swap_4_twice;
    default:
        return copy->swap ? swap_8_twice : copy_16;
    }
}

/* A simplified plan in which the source's fastest axis, if it is not the last, is next to it. */
static plan arrange(const plan *copy, bool *tiled) {
    plan out = plan_simplified(copy);
    const int32_t fastest = plan_transposed_axis(&out);
    *tiled = fastest >= 0;
    for (int32_t i = fastest; *tiled && i < out.ndim - 2; i++) {
        const plan_axis moved = out.axes[i];
        out.axes[i] = out.axes[i + 1];
        out.axes[i + 1] = moved;
    }
    return out;
}

static void copy_tiles(char *target, const char *source, plan_axis rows, plan_axis columns,
                       line_function line) {
    for (int64_t top = 0; top < rows.extent; top += TILE) {
        const int64_t bottom = top + TILE < rows.extent ? top + TILE : rows.extent;
        for (int64_t left = 0; left < columns.extent; left += TILE) {
            plan_axis piece = columns;
            piece.extent = columns.extent - left < TILE ? columns.extent - left : TILE;
            for (int64_t row = top; row < bottom; row++)
                line(target + row * rows.target + left * columns.target,
                     source + row * rows.source + left * columns.source, piece);
        }
    }
}

static void copy_axes(char *target, const char *source, const plan_axis *axes, int32_t ndim,
                      bool tiled, line_function line) {
    if (ndim == 1)
        line(target, source, axes[0]);
    else if (ndim == 2 && tiled)
        copy_tiles(target, source, axes[0], axes[1], line);
    else
        for (int64_t i = 0; i < axes->extent; i++)
            copy_axes(target + i * axes->target, source + i * axes->source, axes + 1, ndim - 1,
                      tiled, line);
}

static void move_bytes(const plan *copy) {
    bool tiled;
    const plan ordered = arrange(copy, &tiled);
    copy_axes(ordered.target, ordered.source, ordered.axes, ordered.ndim, tiled,
              choose_line(&ordered));
}

static bool changes_nothing(const plan *copy) {
    const plan simple = plan_simplified(copy);
    return plan_is_flat(&simple);
}

const char *host_gather(const plan *copy, char *room) {
    const plan gather = plan_with_target(copy, room);
    if (changes_nothing(&gather))
        return copy->source;
    move_bytes(&gather);
    return room;
}

/* Each box is gathered, cast and scattered while it is in the nearest cache. */
static void convert(const plan *copy) {
    conversion *how = copy->conversion;
    bool tiled, overflowed = false;
    plan ordered = arrange(copy, &tiled);
    ordered.conversion = NULL;
    const int32_t given = dtype_of(how->from)->size,
                  widest = given > copy->item ? given : copy->item;
    const plan_cut cut = plan_split(&ordered, (int64_t)GATHER_BYTES / widest * copy->item);
    for (int64_t index = 0; index < cut.count; index++) {
        char before[GATHER_BYTES], after[GATHER_BYTES];
        plan box = plan_box(&ordered, &cut, index, NULL);
        const plan scatter = plan_with_source(&box, after);
        const bool in_place = changes_nothing(&scatter);
        box.item = given;
        box.swap = how->swap;
        overflowed |= cast_elements(how->to, in_place ? box.target : after, how->from,
                                    host_gather(&box, before), plan_bytes(&box) / given);
        if (!in_place)
            move_bytes(&scatter);
    }
    if (overflowed)
        how->overflowed = true;
}

void host_copy_serial(const plan *copy) {
    if (copy->conversion)
        convert(copy);
    else
        move_bytes(copy);
}

typedef struct shared_copy {
    plan whole;
    plan_cut cut;
} shared_copy;

static gsh_status copy_boxes(void *context, tasks *from) {
    const shared_copy *job = context;
    for (int64_t index; tasks_take(from, &index);) {
        const plan box = plan_box(&job->whole, &job->cut, index, NULL);
        host_copy_serial(&box);
    }
    return GSH_OK;
}

gsh_status host_copy(const plan *copy) {
    bool tiled;
    shared_copy job = {.whole = arrange(copy, &tiled)};
    job.cut = plan_split(&job.whole, 2 * MIB);
    return workers_run(job.cut.count, MAX_THREADS, copy_boxes, &job);
}
