/* Formulas: arithmetic on whole arrays, in one pass and with no compiler.
 *
 * A formula is text, such as "where(a > t, a * b + 2, 0)" or "sum((a - b) ** 2, axis=0)". Its
 * syntax is Python's, and its functions, broadcasting and result types are NumPy 2's.
 * docs/arithmetic.md has the grammar.
 *
 * Each call fails with GSH_INVALID_ARGUMENT for bad syntax, with GSH_NOT_FOUND for an unknown name,
 * with GSH_TYPE_MISMATCH or GSH_SHAPE_MISMATCH, and with GSH_OUT_OF_RANGE for a number that its
 * type cannot hold, an axis that is not there, or a formula past a limit. */
#ifndef GPUSHIM_FORMULA_H
#define GPUSHIM_FORMULA_H

#include "number.h"

/* Bytes of text, levels of nesting, and operands. A formula must also fit in a kernel's argument,
 * which holds some 800 operations. */
enum { GSH_FORMULA_MAX_LENGTH = 16384, GSH_FORMULA_MAX_DEPTH = 100, GSH_FORMULA_MAX_OPERANDS = 64 };

/* A number has no width of its own. Like one in the text, it takes that of the array beside it, so
 * float32 times a real number is float32. For a number of a given type, pass a view of host memory
 * with no axes. */
enum {
    GSH_OPERAND_VIEW = 0,
    GSH_OPERAND_BOOL = 1,
    GSH_OPERAND_INTEGER = 2,
    GSH_OPERAND_REAL = 3,
    GSH_OPERAND_COMPLEX = 4
};

/* What a name in the text stands for. Passed in arrays, so it never grows. */
typedef struct gsh_operand {
    const char *name;
    const gsh_view *view; /* null for a number */
    int32_t kind;         /* a GSH_OPERAND_ constant */
    int32_t reserved;     /* must be 0 */
    gsh_number number;
} gsh_operand;

typedef struct gsh_formula_desc {
    int64_t struct_size;
    const char *label; /* these two describe a new result, as in gsh_buffer_desc */
    const char *site;
    int32_t axes;     /* GSH_AXES_: how `axis=`, argmin, argmax and messages count */
    int32_t reserved; /* must be 0 */
} gsh_formula_desc;

/* Checks a formula, and gives its result's element type and shape as a dense view with no memory.
 * Operands that the text does not name are ignored. `desc` may be null. */
GSH_API gsh_status gsh_formula_describe(const char *text, const gsh_operand *operands,
                                        int64_t count, const gsh_formula_desc *desc, gsh_view *out);

/* Writes a formula's result to `out`. The result is converted to the type of `out`, unless that is
 * of a lower kind, as an integer is than a float. One that is no reduction is also broadcast.
 *
 * Each view is host memory or a buffer of the stream's device, in any layout, and `out` may overlap
 * an input. If all are buffers, or numbers, the work is only queued. The exception is an integer to
 * the power of signed integers, which waits in order to refuse a negative one.
 * Scratch is needed only for a reduction's few MiB, for an overlap that is not element for element,
 * and to copy a view that is byte-swapped, unaligned or out of the device's reach.
 *
 * On one device a reduction of the same elements, in the same shape, gives the same bits, whatever
 * their layout and address and however many threads there are. Floats are added up in float64. */
GSH_API gsh_status gsh_formula_run(gsh_stream stream, const char *text, const gsh_operand *operands,
                                   int64_t count, const gsh_formula_desc *desc,
                                   const gsh_view *out);

/* The same, into a new pooled buffer. `out` becomes a dense view of it, and the caller releases its
 * `buffer`. */
GSH_API gsh_status gsh_formula_evaluate(gsh_stream stream, const char *text,
                                        const gsh_operand *operands, int64_t count,
                                        const gsh_formula_desc *desc, gsh_view *out);

/* Adds gsh_formula_run as a step, by the rules of gsh_graph_add_copy. Numbers, and views of host
 * memory with no axes, keep the values that they have now. */
GSH_API gsh_status gsh_graph_add_formula(gsh_graph graph, const char *text,
                                         const gsh_operand *operands, int64_t count,
                                         const gsh_formula_desc *desc, const gsh_view *out);

#endif
