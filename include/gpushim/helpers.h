/* Short ways to write a view, a descriptor and a kernel's arguments, in C99 or later and in C++11
 * or later, with GCC or Clang. It is all inline, and gpushim.h leaves it out.
 *
 * Each view or descriptor is a value, to keep in a variable or to pass with `&`:
 *
 *     gsh_view x = GSH_BUFFER_VIEW(buffer, float, 2, 3);
 *     gsh_view_copy(stream, &x, &GSH_VIEW(image));
 *
 * As with any temporary, such an address lasts until the end of the block in C, and of the
 * statement in C++. Names that end in an underscore are not for you. */
#ifndef GPUSHIM_HELPERS_H
#define GPUSHIM_HELPERS_H

#include "../gpushim.h"
#include "helpers/shared.h"

#ifdef __cplusplus
#include "helpers/cxx.hpp"
#else
#include "helpers/c.h"
#endif

/* The constant for a type of number, such as GSH_FLOAT32 for float. Any other type does not
 * compile, and neither does plain char, whose sign depends on the machine. */
#define GSH_DTYPE(type) GSH_DTYPE_(type)

/* A view of a whole array, with the element type and the extents that it was declared with.
 * A pointer does not compile. Here and below, const elements make the view read-only. */
#define GSH_VIEW(array) GSH_VALUE_(gsh_view, GSH_VIEW_(array))

/* GSH_HOST_VIEW(pointer, extents...): a dense view of the numbers at a pointer, whose type gives
 * the element type. The extents are up to GSH_MAX_NDIM integers, slowest first. */
#define GSH_HOST_VIEW(pointer, ...)                                                                \
    GSH_VALUE_(gsh_view, GSH_PLACE_(pointer, GSH_SHAPED_(__typeof__(*(pointer)), __VA_ARGS__)))

/* GSH_BUFFER_VIEW(buffer, type, extents...): the same from the start of a buffer. */
#define GSH_BUFFER_VIEW(buffer, type, ...)                                                         \
    GSH_VALUE_(gsh_view, gsh_place_in_(buffer, GSH_SHAPED_(type, __VA_ARGS__)))

/* GSH_DESC(type, .field = value, ...): any struct that starts with `struct_size`, with that set and
 * the fields not named at their defaults. C++ needs the fields in the struct's order. */
#define GSH_DESC(...) GSH_DESC_(__VA_ARGS__, )

/* GSH_THREADS(x), (x, y) or (x, y, z): a gsh_launch_desc for that many threads, in blocks of a size
 * that suits the kernel. */
#define GSH_THREADS(...) GSH_VALUE_(gsh_launch_desc, gsh_threads_(GSH_EXTENTS_(3, __VA_ARGS__)))

/* Stands for both `arguments` and `count` in gsh_kernel_launch or gsh_launch_create. Each of up to
 * 32 arguments is a number, a gsh_view or its address, a gsh_texture, a gsh_surface or a
 * gsh_argument. The launch converts a number to its parameter's type, or refuses it.
 * A pointer does not compile, and neither does a gsh_buffer, which has no element type to check. */
#define GSH_ARGUMENTS(...)                                                                         \
    GSH_LIST_(gsh_argument, GSH_EACH_(GSH_ARGUMENT_, __VA_ARGS__)), GSH_COUNT_(__VA_ARGS__)

/* Two more arguments: a struct that the kernel takes by value, and a null pointer. */
#define GSH_STRUCT(variable) gsh_argument_of_(GSH_ARGUMENT_BYTES, 0, sizeof(variable), &(variable))
#define GSH_NULL gsh_argument_of_(GSH_ARGUMENT_NULL, 0, 0, NULL)

#endif
