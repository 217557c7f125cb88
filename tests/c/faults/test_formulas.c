/* Faults in formulas. */
#include "sweep.h"

/* Enough for a reduction to be split between blocks. */
enum { ROWS = 3, COLUMNS = 50000 };

SWEEP(a_formula_is_described_evaluated_and_reduced) {
    static const int32_t column[ROWS] = {1, 2, 3};
    static uint8_t row[COLUMNS];
    memset(row, 2, sizeof row);
    const gsh_view a = HOST(column, GSH_INT32, ROWS, 1), b = HOST(row, GSH_UINT8, COLUMNS);
    gsh_view made = {.struct_size = sizeof made};
    const gsh_operand operands[] = {{"a", .view = &a}, {"b", .view = &b}, {"c", .view = &made}};
    DO(gsh_formula_describe("b ** a * 0.5", operands, 2, NULL, &made));
    ck_assert_int_eq(made.dtype, GSH_FLOAT64);
    MAKE(made.buffer, gsh_formula_evaluate(stream, "b ** a", operands, 2, NULL, &made));
    double total = 0;
    DO(gsh_formula_run(stream, "sum(c - a)", operands, 3, NULL,
                       AT(in_host(&total, dense(GSH_FLOAT64, 0, NULL)))));
    ck_assert_double_eq(total, (1 + 2 + 5) * COLUMNS);
    release(made);
}

SWEEP(a_formula_overwrites_its_input_alone_and_in_a_graph) {
    const gsh_view line = make_buffer(stream, GSH_MEMORY_POOLED, DENSE(GSH_INT32, LINE));
    const gsh_operand reversed = {"a", .view = AT(STRIDED(line, LINE_BYTES - 4, -4))};
    set_line(stream, line, 3);
    /* These come to the same if a failed call has already written. */
    DO(gsh_formula_run(stream, "maximum(a, 7)", &reversed, 1, NULL, &line));
    expect_line(stream, line, 7);
    gsh_graph graph;
    MAKE(graph, gsh_graph_create(device, &graph));
    DO(gsh_graph_add_formula(graph, "a | 8", &reversed, 1, NULL, &line));
    DO(gsh_graph_run(stream, graph));
    DO(gsh_graph_release(graph));
    expect_line(stream, line, 15);
    release(line);
}

SWEEP(differences_are_taken_along_an_axis) {
    const int32_t squares[4][2] = {{0, 1}, {1, 8}, {4, 27}, {9, 64}}, expected[] = {0, 6};
    int32_t got[2] = {0};
    DO(gsh_view_diff_axis(stream, AT(HOST(squares, GSH_INT32, 4, 2)), 3, 0,
                          AT(HOST(got, GSH_INT32, 1, 2))));
    SAME_BYTES(got, expected, sizeof got);
}
