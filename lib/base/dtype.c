#include "dtype.h"

#include "error.h"
#include "reply.h"
#include "text.h"

#define DTYPE_ROW(constant, value, name, kind, size) [value] = {name, kind, size},
static const dtype_row rows[] = {GSH_DTYPE_TABLE(DTYPE_ROW)};

/* Copies and fills serve any row that passes these. */
#define DTYPE_PLACE(constant, ...) PLACE_OF_##constant,
#define DTYPE_CHECK(constant, value, name, kind, size)                                             \
    _Static_assert((value) == PLACE_OF_##constant, name " must have the next number");             \
    _Static_assert((size) <= MAX_ITEM_BYTES && ((size) & ((size)-1)) == 0,                         \
                   name "'s size must be a power of two, up to MAX_ITEM_BYTES");
enum { PLACE_OF_NONE, GSH_DTYPE_TABLE(DTYPE_PLACE) };
GSH_DTYPE_TABLE(DTYPE_CHECK)

int32_t dtype_count(void) {
    return (int32_t)(sizeof rows / sizeof *rows) - 1;
}

gsh_status dtype_check(int32_t dtype) {
    if (dtype < 1 || dtype > dtype_count())
        return fail(GSH_INVALID_ARGUMENT,
                    "dtype %d is no element type; use one such as GSH_FLOAT32", dtype);
    return GSH_OK;
}

const dtype_row *dtype_of(int32_t dtype) {
    return &rows[dtype];
}

gsh_status gsh_dtype_get_name(int32_t dtype, char *text, int64_t capacity, int64_t *length) {
    TRY(dtype_check(dtype));
    return text_return(rows[dtype].name, text, capacity, length);
}

gsh_status gsh_dtype_get_size(int32_t dtype, int64_t *nbytes) {
    REQUIRE(nbytes);
    TRY(dtype_check(dtype));
    *nbytes = rows[dtype].size;
    return GSH_OK;
}
