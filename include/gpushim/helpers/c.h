/* helpers.h in C. With __extension__, GCC and Clang have _Generic in C99 too. */
#ifndef GPUSHIM_HELPERS_C_H
#define GPUSHIM_HELPERS_C_H

#include "shared.h"

/* clang-format off */
#ifdef __FLT16_MAX__
#define GSH_HALF_TYPE_(X) X(_Float16, GSH_FLOAT16, real)
#else
#define GSH_HALF_TYPE_(X)
#endif

#define GSH_TYPES_(X)                                                                              \
    GSH_NUMBER_TYPES_(X)                                                                           \
    GSH_HALF_TYPE_(X)                                                                              \
    X(_Bool, GSH_BOOL, unsigned)                                                                   \
    X(float _Complex, GSH_COMPLEX64, complex)                                                      \
    X(double _Complex, GSH_COMPLEX128, complex)

#define GSH_DTYPE_CASE_(type, dtype, kind) , const type *: dtype
#define GSH_DTYPE_(type)                                                                           \
    (__extension__ _Generic((const __typeof__(*(type *)0) *)0 GSH_TYPES_(GSH_DTYPE_CASE_)))

#define GSH_ARGUMENT_CASE_(type, dtype, kind) type: gsh_pass_##kind##_,
#define GSH_ARGUMENT_(x)                                                                           \
    (__extension__ _Generic((x), GSH_TYPES_(GSH_ARGUMENT_CASE_)                                    \
                            char: gsh_pass_signed_,                                                \
                            gsh_view: gsh_pass_view_,                                              \
                            gsh_view *: gsh_pass_view_at_,                                         \
                            const gsh_view *: gsh_pass_view_at_,                                   \
                            gsh_texture: gsh_pass_texture_,                                        \
                            gsh_surface: gsh_pass_surface_,                                        \
                            gsh_argument: gsh_pass_argument_))(x, &(gsh_room_){{0}})

/* Is 0, or else stops the compiler with `complaint` in its message. */
#define GSH_REQUIRE_(condition, complaint)                                                         \
    (0 * (int)sizeof(struct { int complaint : (condition) ? 1 : -1; }))

#define GSH_VALUE_(type, value) (*(type[]){value})
#define GSH_LIST_(type, ...) ((const type[]){__VA_ARGS__})
#define GSH_DESC_(type, ...) ((type){.struct_size = sizeof(type), __VA_ARGS__})
/* clang-format on */

#define GSH_IS_CONST_(type) __builtin_types_compatible_p(type *, const __typeof__(type) *)

/* A comma turns an array into a pointer, and leaves other types as they are. */
#define GSH_IS_ARRAY_(x) (!__builtin_types_compatible_p(__typeof__(x), __typeof__((void)0, (x))))

static inline int64_t gsh_count_(size_t whole_bytes, size_t item_bytes) {
    return (int64_t)(whole_bytes / item_bytes);
}

/* Declares a pointer to the items of what `outer` points to, and notes their count. Past the last
 * axis it keeps the type. The pointers are there for their types, and are never followed. */
#define GSH_AXIS_(outer, inner)                                                                    \
    __auto_type inner = __builtin_choose_expr(GSH_IS_ARRAY_(*outer), *outer, outer);               \
    gsh_shape_[gsh_ndim_] = gsh_count_(sizeof *outer, sizeof *inner);                              \
    gsh_ndim_ += GSH_IS_ARRAY_(*outer)

/* The array's address is taken outside the braces, which would end a compound literal's life. */
#define GSH_VIEW_(array)                                                                           \
    GSH_PLACE_(                                                                                    \
        array, __extension__({                                                                     \
            int gsh_ndim_ = GSH_REQUIRE_(GSH_IS_ARRAY_(array), not_an_array_so_use_GSH_HOST_VIEW); \
            int64_t gsh_shape_[GSH_MAX_NDIM];                                                      \
            __typeof__(array) *gsh_0_ = (void *)gsh_shape_;                                        \
            GSH_AXIS_(gsh_0_, gsh_1_);                                                             \
            GSH_AXIS_(gsh_1_, gsh_2_);                                                             \
            GSH_AXIS_(gsh_2_, gsh_3_);                                                             \
            GSH_AXIS_(gsh_3_, gsh_4_);                                                             \
            GSH_AXIS_(gsh_4_, gsh_5_);                                                             \
            GSH_AXIS_(gsh_5_, gsh_6_);                                                             \
            GSH_AXIS_(gsh_6_, gsh_7_);                                                             \
            GSH_AXIS_(gsh_7_, gsh_8_);                                                             \
            typedef __typeof__(*gsh_8_) gsh_item_;                                                 \
            gsh_shaped_(GSH_DTYPE_(gsh_item_), GSH_IS_CONST_(gsh_item_), gsh_ndim_, gsh_shape_);   \
        }))

/* Holds what an argument points to, in the caller's block. */
typedef union gsh_room_ {
    gsh_view view;
    __extension__ double _Complex number;
} gsh_room_;

#define GSH_PASS_(kind, type)                                                                      \
    static inline gsh_argument gsh_pass_##kind##_(type value,                                      \
                                                  gsh_room_ *room __attribute__((unused)))

GSH_PASS_(signed, int64_t) {
    return gsh_argument_of_(GSH_ARGUMENT_INTEGER, 0, value, NULL);
}

GSH_PASS_(unsigned, uint64_t) {
    return gsh_argument_of_(GSH_ARGUMENT_UNSIGNED, value, 0, NULL);
}

GSH_PASS_(real, double) {
    return gsh_real_argument_(value);
}

GSH_PASS_(complex, double _Complex) {
    room->number = value;
    return gsh_argument_of_(GSH_ARGUMENT_COMPLEX, 0, 0, room);
}

GSH_PASS_(view, gsh_view) {
    room->view = value;
    return gsh_argument_of_(GSH_ARGUMENT_VIEW, 0, 0, room);
}

GSH_PASS_(view_at, const gsh_view *) {
    return gsh_argument_of_(GSH_ARGUMENT_VIEW, 0, 0, value);
}

GSH_PASS_(texture, gsh_texture) {
    return gsh_argument_of_(GSH_ARGUMENT_TEXTURE, value.id, 0, NULL);
}

GSH_PASS_(surface, gsh_surface) {
    return gsh_argument_of_(GSH_ARGUMENT_SURFACE, value.id, 0, NULL);
}

GSH_PASS_(argument, gsh_argument) {
    return value;
}

#endif
