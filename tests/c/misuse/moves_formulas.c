/* Formulas, and differences along an axis. */
#include "walk.h"

enum { OPERAND_COUNT = 3 };

static const gsh_formula_desc *formula_desc(void) {
    return chance(3)
               ? NULL
               : DESC(gsh_formula_desc, label(), label(), choice(GSH_AXES_FORTRAN), reserved());
}

/* a and b have that shape and type, and k is a number. */
static const gsh_operand *operands_of(gsh_view shape, int role) {
    gsh_operand *list = room(OPERAND_COUNT * sizeof *list);
    list[0] = (gsh_operand){pointer(words("a")), view_of(shape, role), .reserved = reserved()};
    list[1] = (gsh_operand){"b", .view = view_of(shape, role)};
    list[2] = (gsh_operand){"k", .kind = constant(GSH_OPERAND_REAL, GSH_OPERAND_COMPLEX),
                            .number = {real(1), real(0), real(0)}};
    return pointer(list);
}

static int64_t operand_count(void) {
    return spoils(WRONG) ? ANY_OF(int64_t, 0, 2, GSH_FORMULA_MAX_OPERANDS + 1, impossible())
                         : OPERAND_COUNT;
}

/* Each takes every type, and gives that of its arrays or bool. */
static const char *elementwise(void) {
    return pointer(words(
        ANY_OF(const char *, "where(a > k, a * b, b)", "a + b != k", "maximum(a, b) * (a < k)")));
}

static gsh_view some_shape(void) {
    return any_shape(any_dtype(), (int32_t)random_below(4));
}

MOVE(describe_formula, 0) {
    judge(gsh_formula_describe(elementwise(), operands_of(some_shape(), INPUT), operand_count(),
                               formula_desc(), pointer(SIZED(gsh_view))));
}

MOVE(run_formula, 0) {
    const gsh_view shape = some_shape();
    judge(gsh_formula_run(A(stream), elementwise(), operands_of(shape, INPUT), operand_count(),
                          formula_desc(), view_of(shape, OUTPUT)));
}

MOVE(reduce_formula, 0) {
    judge(gsh_formula_run(
        A(stream), ANY_OF(const char *, "std(a * k - b)", "norm(a * k + b)", "any(a * b > k)"),
        operands_of(some_shape(), REDUCED), operand_count(), formula_desc(),
        view_of(small_shape(GSH_FLOAT64, 0), OUTPUT)));
}

MOVE(evaluate_formula, 0) {
    judge(gsh_formula_evaluate(LOCAL(stream), elementwise(), operands_of(some_shape(), INPUT),
                               operand_count(), formula_desc(), new_view()));
}

MOVE(record_formula, NEEDS(graph)) {
    const gsh_view shape = some_shape();
    if (subject[KIND_graph]->marked)
        must_fail();
    judge(gsh_graph_add_formula(LOCAL(graph), elementwise(), operands_of(shape, BUFFER_ONLY),
                                operand_count(), formula_desc(),
                                view_of(shape, OUTPUT | BUFFER_ONLY)));
}

MOVE(diff_axis, 0) {
    const gsh_view shape = any_shape(any_dtype(), 1 + (int32_t)random_below(3));
    const int32_t axis = (int32_t)random_below(shape.ndim);
    const int64_t order = number(random_below(4)), n = shape.shape[axis];
    gsh_view shorter = shape;
    shorter.shape[axis] = order >= 0 && order < n ? n - order : 0;
    judge(gsh_view_diff_axis(A(stream), view_of(shape, INPUT), order,
                             spoils(WRONG) ? ANY_OF(int32_t, -1, shape.ndim, INT32_MIN) : axis,
                             view_of(shorter, OUTPUT)));
}
