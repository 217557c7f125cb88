/* Reads the descriptor of a Fortran array, which only C may do. Its layout belongs to the Fortran
 * compiler, so this file is compiled with the module and is no part of the library. */
#include <ISO_Fortran_binding.h>
#include <gpushim.h>
#include <stdbool.h>
#include <string.h>

/* As in operands.f90. */
enum { DESCRIBED, UNKNOWN_TYPE, TOO_MANY_AXES, ASSUMED_SIZE, WIDE_LOGICAL, LONG_REAL, FOREIGN };

static int32_t find_dtype(CFI_type_t type) {
    static const struct {
        CFI_type_t type;
        int32_t dtype;
    } table[] = {{CFI_type_Bool, GSH_BOOL},
                 {CFI_type_int8_t, GSH_INT8},
                 {CFI_type_int16_t, GSH_INT16},
                 {CFI_type_int32_t, GSH_INT32},
                 {CFI_type_int64_t, GSH_INT64},
                 {CFI_type_float, GSH_FLOAT32},
                 {CFI_type_double, GSH_FLOAT64},
                 {CFI_type_float_Complex, GSH_COMPLEX64},
                 {CFI_type_double_Complex, GSH_COMPLEX128}};
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (table[i].type == type)
            return table[i].dtype;
    return 0;
}

/* Gives the integer of its size. The standard has no code for these, so each compiler has its own.
 */
static int32_t find_wide_logical(const CFI_cdesc_t *data) {
#ifdef CFI_type_Logical
    const int is_logical = (data->type & CFI_type_mask) == CFI_type_Logical;
#else
    const int is_logical = data->type == CFI_type_int_least16_t ||
                           data->type == CFI_type_int_least32_t ||
                           data->type == CFI_type_int_least64_t;
#endif
    const size_t size = is_logical ? data->elem_len : 0;
    return size == 2 ? GSH_INT16 : size == 4 ? GSH_INT32 : size == 8 ? GSH_INT64 : 0;
}

static int is_long_real(CFI_type_t type) {
#ifdef CFI_type_float128
    return type == CFI_type_float128;
#else
    return 0;
#endif
}

/* A gs_buffer is a gsh_view and nothing more, and so starts with its own size. */
static int read_buffer(const CFI_cdesc_t *data, gsh_view *view) {
    if (data->type != CFI_type_struct || data->rank != 0 || data->elem_len != sizeof *view)
        return UNKNOWN_TYPE;
    memcpy(view, data->base_addr, sizeof *view);
    return view->struct_size == sizeof *view ? DESCRIBED : UNKNOWN_TYPE;
}

int gpushim_fortran_describe(const CFI_cdesc_t *data, gsh_view *view) {
    /* Every compiler's descriptor has the version in the same place. */
    if (data->version != CFI_VERSION)
        return FOREIGN;
    const int32_t own = find_dtype(data->type), dtype = own ? own : find_wide_logical(data);
    if (!dtype)
        return is_long_real(data->type) ? LONG_REAL : read_buffer(data, view);
    if (data->rank > GSH_MAX_NDIM)
        return TOO_MANY_AXES;
    /* gfortran marks the empty a(3:1) so too. A refusal beats taking real data for none. */
    if (data->rank > 0 && data->dim[data->rank - 1].extent == -1)
        return ASSUMED_SIZE;
    *view = (gsh_view){.struct_size = sizeof *view,
                       .host = data->base_addr,
                       .dtype = dtype,
                       .ndim = data->rank,
                       .flags = GSH_VIEW_STRIDED};
    for (int32_t axis = 0; axis < view->ndim; axis++) {
        const CFI_dim_t *dim = &data->dim[view->ndim - 1 - axis];
        /* gfortran gives a(5:2) the extent -2. */
        view->shape[axis] = dim->extent > 0 ? dim->extent : 0;
        view->strides[axis] = dim->sm;
    }
    return own ? DESCRIBED : WIDE_LOGICAL;
}

/* True for a real scalar of 128 bits, which not every Fortran compiler can itself convert. */
bool gpushim_fortran_round_quadruple(const CFI_cdesc_t *data, double *rounded) {
#ifdef __SIZEOF_FLOAT128__
    __extension__ __float128 value;
#else
    long double value;
#endif
    if (data->version != CFI_VERSION || data->rank != 0 || !is_long_real(data->type))
        return false;
    memcpy(&value, data->base_addr, sizeof value);
    *rounded = (double)value;
    return true;
}

/* Gives the size of a scalar of any type, or -1 for an array, and copies the scalar if it fits. */
int64_t gpushim_fortran_copy_scalar(const CFI_cdesc_t *data, int8_t *bytes, int64_t capacity) {
    if (data->rank != 0)
        return -1;
    if (data->elem_len <= (size_t)capacity)
        memcpy(bytes, data->base_addr, data->elem_len);
    return (int64_t)data->elem_len;
}
