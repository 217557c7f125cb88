/* The caller's floating-point modes have no say in a result, and are left as they were. Every test
 * of the suite also runs with exceptions trapped. */
#include "../kernels.h"
#include "../matrices.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

/* Enough to be shared among threads, and summed in several chunks. */
enum { MANY = 1 << 18 };

TEST(the_callers_rounding_mode_and_flags_are_neither_used_nor_changed) {
    double *values = new_host(MANY * sizeof *values), *steps = new_host(MANY * sizeof *steps);
    for (int i = 0; i < MANY; i++)
        values[i] = i % 2 ? 1 : -0x1p-60;
    const gsh_view in = HOST(values, GSH_FLOAT64, MANY), out = HOST(steps, GSH_FLOAT64, MANY - 1);
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    const gsh_status status = gsh_view_diff(stream, &in, 1, &out);
    const int mode = fegetround(), flags = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
    fesetround(FE_TONEAREST);
    OK(status);
    ck_assert(mode == FE_UPWARD && flags == 0);
    int rounded_up = 0;
    for (int i = 0; i < MANY - 1; i++)
        rounded_up += fabs(steps[i]) != 1;
    ck_assert_int_eq(rounded_up, 0);
}

TEST(a_running_sum_may_overflow_between_its_chunks) {
    double *values = new_host(MANY * sizeof *values);
    values[0] = values[MANY / 2] = DBL_MAX;
    const gsh_view line = HOST(values, GSH_FLOAT64, MANY);
    OK(gsh_view_scan(stream, &line, GSH_SCAN_INCLUSIVE, &line));
    ck_assert(values[0] == DBL_MAX && isinf(values[MANY - 1]));
}

TEST(a_kernel_may_divide_by_zero_also_in_a_constant) {
    static const char source[] = "__global__ void divide(double *out, double by) {\n"
                                 "    out[0] = 1 / by, out[1] = 0.0 / 0.0, out[2] = 1e308 * 10;\n"
                                 "}\n";
    gsh_module *module = kept_module();
    OK(gsh_module_compile(device, source, NULL, module));
    const gsh_view out = BUFFER(new_buffer(3 * sizeof(double)), GSH_FLOAT64, 3);
    double got[3] = {0};
    OK(LAUNCH(kernel_in(*module, "divide"), ONE_THREAD, MEMORY(out), REAL(0)));
    OK(copy(HOST(got, GSH_FLOAT64, 3), out));
    ck_assert(isinf(got[0]) && isnan(got[1]) && isinf(got[2]));
}

/* Rounding upward, and as -ffast-math has it where there is such a mode. */
static fenv_t enter_odd_modes(void) {
    fenv_t before;
    fegetenv(&before);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40 };
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_RESULTS | FLUSH_OPERANDS);
#endif
    return before;
}

static const struct {
    double given;
    float nearest;
} narrowed[] = {{0.7, 0.7F}, {1e-40, 1e-40F}, {3.4028235e38, FLT_MAX}};

TEST_EACH(an_argument_and_a_border_are_rounded_to_nearest_in_any_mode, COUNT(narrowed)) {
    const gsh_kernel put = new_kernel("put<float>");
    const gsh_view out = BUFFER(new_buffer(sizeof(float)), GSH_FLOAT32, 1);
    const gsh_texture_desc desc = {sizeof desc, .address = {GSH_ADDRESS_BORDER},
                                   .border = {narrowed[_i].given}};
    const gsh_array array = new_array(out);
    gsh_texture texture;
    const fenv_t before = enter_odd_modes();
    const gsh_status launched = LAUNCH(put, ONE_THREAD, MEMORY(out), REAL(narrowed[_i].given));
    const gsh_status made = gsh_texture_create(array, &desc, &texture);
    fesetenv(&before);
    OK(launched);
    OK(made);
    float got[2] = {0};
    OK(copy(HOST(got, GSH_FLOAT32, 1), out));
    OK(gsh_texture_sample(stream, texture, AT(HOST(&(float){-5}, GSH_FLOAT32, 1, 1)),
                          AT(HOST(got + 1, GSH_FLOAT32, 1))));
    OK(gsh_texture_release(texture));
    ck_assert(got[0] == narrowed[_i].nearest && got[1] == narrowed[_i].nearest);
}

TEST(subnormal_numbers_are_summed_in_any_mode) {
    const double tiny[] = {0x1p-1070, 0x1p-1072};
    double sums[2] = {0};
    const fenv_t before = enter_odd_modes();
    const gsh_status status =
        gsh_view_scan(stream, DOUBLES(tiny, 2), GSH_SCAN_INCLUSIVE, DOUBLES(sums, 2));
    fesetenv(&before);
    OK(status);
    ck_assert(sums[1] == 0x5p-1072);
}

TEST(an_option_that_overflows_is_refused) {
    const gsh_solver_desc desc = {sizeof desc, .options = "-ksp_rtol 1e999"};
    const gsh_csr matrix = new_tridiagonal(stream, 3, 2);
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_solver,
                   gsh_solver_create(stream, matrix, &desc, &out));
}
