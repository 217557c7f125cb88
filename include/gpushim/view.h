/* Element types, the one view type that describes data to every call, and copies between views. */
#ifndef GPUSHIM_VIEW_H
#define GPUSHIM_VIEW_H

#include "status.h"

/* Constant, permanent number, name, class, bytes. Names and classes are NumPy's. */
#define GSH_DTYPE_TABLE(X)                                                                         \
    X(GSH_BOOL, 1, "bool", 'b', 1)                                                                 \
    X(GSH_INT8, 2, "int8", 'i', 1)                                                                 \
    X(GSH_INT16, 3, "int16", 'i', 2)                                                               \
    X(GSH_INT32, 4, "int32", 'i', 4)                                                               \
    X(GSH_INT64, 5, "int64", 'i', 8)                                                               \
    X(GSH_UINT8, 6, "uint8", 'u', 1)                                                               \
    X(GSH_UINT16, 7, "uint16", 'u', 2)                                                             \
    X(GSH_UINT32, 8, "uint32", 'u', 4)                                                             \
    X(GSH_UINT64, 9, "uint64", 'u', 8)                                                             \
    X(GSH_FLOAT16, 10, "float16", 'f', 2)                                                          \
    X(GSH_FLOAT32, 11, "float32", 'f', 4)                                                          \
    X(GSH_FLOAT64, 12, "float64", 'f', 8)                                                          \
    X(GSH_COMPLEX64, 13, "complex64", 'c', 8)                                                      \
    X(GSH_COMPLEX128, 14, "complex128", 'c', 16)

enum gsh_dtype_constant { GSH_DTYPE_TABLE(GSH_TABLE_CONSTANT) };

/* Gives an element type's name, as in the table above. The types are numbered from 1 with no gaps.
 * Fails with GSH_INVALID_ARGUMENT for a number that is no type. */
GSH_API gsh_status gsh_dtype_get_name(int32_t dtype, char *text, int64_t capacity, int64_t *length);

/* Gives the bytes in one element. */
GSH_API gsh_status gsh_dtype_get_size(int32_t dtype, int64_t *nbytes);

enum { GSH_MAX_NDIM = 8 };

enum {
    GSH_VIEW_READ_ONLY = 1,    /* refused as an output */
    GSH_VIEW_BYTE_SWAPPED = 2, /* the elements are stored in the other byte order */
    GSH_VIEW_STRIDED = 4,      /* `strides` is used; otherwise the data is dense, in C order */
    GSH_VIEW_FIELD = 8         /* of any shape, it is a solver's or a matrix's vector, in C order */
};

/* How a caller numbers axes and indices. In Fortran and Julia the fastest axis comes first, and
 * indices count from 1. Their arrays are described by views with the axes reversed. */
enum { GSH_AXES_C = 0, GSH_AXES_FORTRAN = 1 };

/* In place of an axis, where a call allows it: all the elements as one line, in C order. */
enum { GSH_AXIS_FLAT = -1 };

/* An n-dimensional array in a buffer or in host memory. Set `buffer` or `host`, not both; a view of
 * no elements needs neither. A view of a buffer is checked against the buffer's bounds.
 * Two slips are refused: a first extent above 1 with an `ndim` of 0, and strides that are neither 0
 * nor dense without GSH_VIEW_STRIDED. */
typedef struct gsh_view {
    int64_t struct_size;
    gsh_buffer buffer;
    void *host;
    int64_t offset;                /* bytes from the start to the element whose indices are 0 */
    int32_t dtype;                 /* a constant of GSH_DTYPE_TABLE; it has no default */
    int32_t ndim;                  /* 0, for one element, to GSH_MAX_NDIM */
    int32_t flags;                 /* GSH_VIEW_ bits */
    int32_t reserved;              /* must be 0 */
    int64_t shape[GSH_MAX_NDIM];   /* slowest axis first */
    int64_t strides[GSH_MAX_NDIM]; /* in bytes, signed; 0 repeats an element, in inputs only */
} gsh_view;

/* Copies each element of `source` to the same indices of `target`. Their shapes and element types
 * must be equal; their layouts and byte orders may differ, and they may overlap.
 *
 * Either end may be host memory or a buffer of any device. If a GPU's buffer takes part, `stream`
 * must belong to such a GPU. Between buffers of the stream's device the copy is only queued.
 * Otherwise the host's end is finished with on return, and a copy to the host first waits for
 * every stream that has used `source`.
 * Fails with GSH_SHAPE_MISMATCH, GSH_TYPE_MISMATCH, GSH_OUT_OF_RANGE, GSH_READ_ONLY or
 * GSH_WRONG_DEVICE. */
GSH_API gsh_status gsh_view_copy(gsh_stream stream, const gsh_view *target, const gsh_view *source);

/* As gsh_view_copy, from host memory of any element type, which is converted on the way with no
 * second copy. An integer type drops fractions, and bool is true for all but 0. A floating type
 * rounds, so a finite value may become infinite; `overflowed`, unless null, is set to whether any
 * did.
 *
 * Fails before anything is written: with GSH_TYPE_MISMATCH from a buffer, or from a complex type to
 * a real one, and with GSH_OUT_OF_RANGE if an integer type cannot hold some value, such as NaN. */
GSH_API gsh_status gsh_view_convert(gsh_stream stream, const gsh_view *target,
                                    const gsh_view *source, int32_t *overflowed);

/* Sets every element of `target` to the one at `element`, which has the view's element type and
 * the host's byte order. */
GSH_API gsh_status gsh_view_fill(gsh_stream stream, const gsh_view *target, const void *element);

#endif
