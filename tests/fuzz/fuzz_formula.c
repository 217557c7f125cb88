/* A formula's text. One that is accepted is also run, on the CPU device of a library that has the
 * sanitizers too. */
#include "fuzz.h"

#include <base/dtype.h>
#include <gpushim.h>

enum { ROWS = 3, COLUMNS = 11, MOST = ROWS * COLUMNS * 16 };

static gsh_view array_of(void *memory, int32_t dtype, int64_t rows, int64_t columns) {
    return (gsh_view){.struct_size = sizeof(gsh_view),
                      .host = memory,
                      .dtype = dtype,
                      .ndim = 2,
                      .shape = {rows, columns}};
}

static bool is_refusal(gsh_status status) {
    EXPECT(status == GSH_OK || status == GSH_INVALID_ARGUMENT || status == GSH_NOT_FOUND ||
           status == GSH_TYPE_MISMATCH || status == GSH_SHAPE_MISMATCH ||
           status == GSH_OUT_OF_RANGE);
    return status != GSH_OK;
}

void fuzz(char *input, int64_t nbytes) {
    static _Alignas(16) unsigned char noise[MOST];
    for (int i = 0; i < MOST; i++)
        noise[i] = (unsigned char)(i * i * 37 / 11);

    /* The arrays a to n are of each type in turn. */
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g",
                                        "h", "i", "j", "k", "l", "m", "n"};
    enum { TYPES = sizeof names / sizeof *names };
    gsh_view views[TYPES], empty = array_of(NULL, GSH_INT32, 0, COLUMNS);
    const gsh_view single = {.struct_size = sizeof single, .host = noise + 3, .dtype = GSH_INT16};
    gsh_operand operands[TYPES + 4] = {
        [TYPES] = {"o", &empty},
        {"s", &single},
        {"x", .kind = GSH_OPERAND_REAL, .number = {-0.5}},
        {"y", .kind = GSH_OPERAND_INTEGER, .number = {0x1p63, .rest = -1}}};
    for (int32_t i = 0; i < TYPES; i++) {
        views[i] = array_of(noise, i + 1, i % 3 ? ROWS : 1, i % 5 ? COLUMNS : 1);
        operands[i] = (gsh_operand){names[i], &views[i]};
    }

    const gsh_formula_desc desc = {sizeof desc, .axes = nbytes % 4 ? GSH_AXES_C : GSH_AXES_FORTRAN};
    gsh_view out = {.struct_size = sizeof out};
    if (is_refusal(gsh_formula_describe(input, operands, TYPES + 4, &desc, &out)))
        return;
    int64_t size = dtype_of(out.dtype)->size;
    for (int32_t axis = 0; axis < out.ndim; axis++)
        size *= out.shape[axis];
    EXPECT(size <= MOST);

    /* Every byte of the result is written, or else none. */
    gsh_device cpu;
    gsh_stream stream;
    EXPECT(gsh_device_find("cpu", &cpu) == GSH_OK);
    EXPECT(gsh_device_get_stream(cpu, &stream) == GSH_OK);
    OWNED char *zeros = NULL;
    OWNED char *ones = NULL;
    EXPECT(host_allocate(size, &zeros) == GSH_OK && host_allocate(size, &ones) == GSH_OK);
    memset(ones, 1, (size_t)size);
    out.host = zeros;
    const gsh_status status = gsh_formula_run(stream, input, operands, TYPES + 4, &desc, &out);
    out.host = ones;
    EXPECT(gsh_formula_run(stream, input, operands, TYPES + 4, &desc, &out) == status);
    const bool is_refused = is_refusal(status);
    for (int64_t i = 0; i < size; i++)
        EXPECT(is_refused ? zeros[i] == 0 && ones[i] == 1 : zeros[i] == ones[i]);
}
