#include "../suite.h"

#include <math.h>

#define OPERANDS(...)                                                                              \
    (const gsh_operand[]){__VA_ARGS__}, COUNT(((const gsh_operand[]){__VA_ARGS__}))
#define ARRAY(name, array)                                                                         \
    { name, .view = AT(array) }
#define NUMBER(name, of_kind, ...)                                                                 \
    {                                                                                              \
        name, .kind = GSH_OPERAND_##of_kind, .number = { __VA_ARGS__ }                             \
    }

static const int16_t grid[2][3] = {{3, -1, 4}, {1, 5, -9}};
#define GRID HOST(grid, GSH_INT16, 2, 3)

TEST(a_formula_broadcasts_and_its_numbers_take_the_arrays_type) {
    const float row[] = {0.5F, 1, 2}, expected[2][3] = {{3.5F, 0, 10}, {2.5F, 7, 0}};
    const gsh_operand operands[] = {ARRAY("a", GRID), ARRAY("b", HOST(row, GSH_FLOAT32, 3)),
                                    NUMBER("k", REAL, .real = 2)};
    const char *text = "where(a > 0, a * b + k, 0)";
    gsh_view described = {.struct_size = sizeof described}, made = described;
    OK(gsh_formula_describe(text, operands, 3, NULL, &described));
    ck_assert(described.dtype == GSH_FLOAT32 && described.ndim == 2 && !described.buffer.id);
    SAME_BYTES(described.shape, INDICES(2, 3), 2 * sizeof(int64_t));

    float got[2][3];
    OK(gsh_formula_evaluate(stream, text, operands, 3, NULL, &made));
    *kept_buffer() = made.buffer;
    OK(copy(in_host(got, described), made));
    SAME_BYTES(got, expected, sizeof got);
}

TEST(an_integer_operand_keeps_all_64_bits) {
    const uint64_t label = UINT64_MAX - 2;
    uint64_t got = 0;
    OK(gsh_formula_run(stream, "k - a",
                       OPERANDS(ARRAY("a", HOST(&label, GSH_UINT64, 1)),
                                NUMBER("k", INTEGER, .real = 0x1p64, .rest = -1)),
                       NULL, AT(HOST(&got, GSH_UINT64, 1))));
    ck_assert_uint_eq(got, 2);
}

/* The suite traps division by zero, overflow and invalid operations. */
TEST(no_value_raises_a_signal) {
    const int32_t tops[] = {7, INT32_MIN, -7, 7}, bottoms[] = {0, -1, 2, -2};
    const int32_t quotients[] = {0, INT32_MIN, -4, -4}, rests[] = {0, 0, 1, -1};
    const gsh_operand operands[] = {ARRAY("a", HOST(tops, GSH_INT32, 4)),
                                    ARRAY("b", HOST(bottoms, GSH_INT32, 4))};
    int32_t got[4];
    OK(gsh_formula_run(stream, "a // b", operands, 2, NULL, AT(HOST(got, GSH_INT32, 4))));
    SAME_BYTES(got, quotients, sizeof got);
    OK(gsh_formula_run(stream, "a % b", operands, 2, NULL, AT(HOST(got, GSH_INT32, 4))));
    SAME_BYTES(got, rests, sizeof got);
    OK(gsh_formula_run(stream, "isinf(a / b) + 2 * isnan(sqrt(a)) + int8(0 / 0 < float16(1e9))",
                       operands, 2, NULL, AT(HOST(got, GSH_INT32, 4))));
    SAME_BYTES(got, ((int32_t[]){1, 2, 2, 0}), sizeof got);
}

TEST(fortrans_axes_and_positions_count_from_1_and_from_the_fastest) {
    const gsh_formula_desc desc = {sizeof desc, .axes = GSH_AXES_FORTRAN};
    int64_t got[3];
    const gsh_view two = HOST(got, GSH_INT64, 2);
    OK(gsh_formula_run(stream, "argmax(a, dim=1)", OPERANDS(ARRAY("a", GRID)), &desc, &two));
    SAME_BYTES(got, INDICES(3, 2), 2 * sizeof *got);
    OK(gsh_formula_run(stream, "sum(a, dims=2)", OPERANDS(ARRAY("a", GRID)), &desc,
                       AT(HOST(got, GSH_INT64, 3))));
    SAME_BYTES(got, INDICES(4, 4, -5), sizeof got);
    REFUSED(GSH_OUT_OF_RANGE,
            gsh_formula_run(stream, "sum(a, dim=0)", OPERANDS(ARRAY("a", GRID)), &desc, &two));
    MESSAGE_HAS("no axis 0 in the shape (3, 2)");
}

TEST(a_graph_keeps_a_single_host_element_and_refuses_a_host_array) {
    const gsh_view line = new_line(GSH_MEMORY_POOLED);
    int32_t step = 5;
    const gsh_view single = in_host(&step, dense(GSH_INT32, 0, NULL));
    gsh_graph *graph = kept_graph();
    OK(gsh_graph_create(device, graph));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_graph_add_formula(*graph, "a", OPERANDS(ARRAY("a", HOST(&step, GSH_INT32, 1))),
                                  NULL, &line));
    MESSAGE_HAS("use a pinned buffer");
    OK(gsh_graph_add_formula(*graph, "2 * a + k", OPERANDS(ARRAY("a", line), ARRAY("k", single)),
                             NULL, &line));
    step = 0;
    OK(gsh_graph_run(stream, *graph));
    OK(gsh_graph_run(stream, *graph));
    ck_assert_int_eq(value_of(stream, line), 15);
}

TEST(each_kind_of_mistake_has_its_status) {
    const struct {
        const char *text;
        gsh_operand second;
        gsh_status status;
    } cases[] = {{NULL, ARRAY("b", GRID), GSH_INVALID_ARGUMENT},
                 {"a +", ARRAY("b", GRID), GSH_INVALID_ARGUMENT},
                 {"a + c", ARRAY("b", GRID), GSH_NOT_FOUND},
                 {"gamma(a)", ARRAY("b", GRID), GSH_NOT_FOUND},
                 {"a", ARRAY("a", GRID), GSH_INVALID_ARGUMENT},
                 {"a", ARRAY(NULL, GRID), GSH_INVALID_ARGUMENT},
                 {"a", {.name = "b"}, GSH_INVALID_ARGUMENT},
                 {"a + b", ARRAY("b", HOST(grid, GSH_INT16, 2)), GSH_SHAPE_MISMATCH},
                 {"a << b", NUMBER("b", REAL, .real = 1), GSH_TYPE_MISMATCH},
                 {"a + b", NUMBER("b", INTEGER, .real = 0.5), GSH_TYPE_MISMATCH},
                 {"a + b", NUMBER("b", INTEGER, .real = NAN), GSH_TYPE_MISMATCH},
                 {"a + b", NUMBER("b", REAL, .imaginary = 1), GSH_TYPE_MISMATCH},
                 {"a + b", NUMBER("b", INTEGER, .real = 32768), GSH_OUT_OF_RANGE}};
    for (int i = 0; i < COUNT(cases); i++) {
        const gsh_operand operands[] = {ARRAY("a", GRID), cases[i].second};
        gsh_view made = {.struct_size = sizeof made, .buffer = {UINT64_MAX}};
        REFUSED(cases[i].status,
                gsh_formula_evaluate(stream, cases[i].text, operands, 2, NULL, &made));
        ck_assert_uint_eq(made.buffer.id, 0);
    }
}

TEST(a_buffer_of_another_device_is_refused_as_an_operand_and_as_out) {
    const gsh_stream other = other_stream();
    if (!other.id)
        return;
    const gsh_view line = new_line(GSH_MEMORY_POOLED), host = line_at(new_host(LINE_BYTES));
    REFUSED(GSH_WRONG_DEVICE,
            gsh_formula_run(other, "-a", OPERANDS(ARRAY("a", line)), NULL, &host));
    REFUSED(GSH_WRONG_DEVICE,
            gsh_formula_run(other, "-a", OPERANDS(ARRAY("a", host)), NULL, &line));
}
