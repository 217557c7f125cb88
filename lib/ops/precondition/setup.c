/* The set-up of a preconditioner of any kind, for a solver or on its own. */
#include "near_null.h"
#include "operator.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <base/profile.h>
#include <core/device/wait.h>
#include <kernels/covers.h>
#include <ops/sparse/matrix.h>

COVERS(gsh_preconditioner_constant, GSH_PRECONDITIONER_NONE, GSH_PRECONDITIONER_OPERATOR)

static const struct {
    const char *name;
    preconditioner_create *create;
} kinds[] = {[GSH_PRECONDITIONER_JACOBI] = {"jacobi", jacobi_create},
             [GSH_PRECONDITIONER_AINV] = {"ainv", ainv_create},
             [GSH_PRECONDITIONER_AMG] = {"amg", multigrid_create}};

gsh_status operator_set_up(linear_operator *self, stream *queue, const csr *matrix,
                           const matrix_traits *traits, const preconditioner_recipe *recipe,
                           const linear_operator *earlier) {
    PROFILED("preconditioner set-up");
    const preconditioner_options *options = &recipe->options;
    self->kind = recipe->kind;
    self->sign = options->sign;
    TRY(csr_share(queue, matrix, &self->matrix));
    if (csr_total_rows(matrix) == 0)
        return GSH_OK;
    if (recipe->positive && recipe->kind == GSH_PRECONDITIONER_JACOBI)
        return definite_jacobi_create(queue, &self->matrix, &self->built);
    TRY(traits_expect_diagonal(traits, matrix, kinds[recipe->kind].name));
    if (options->sign && traits_has(traits, ROW_POSITIVE) && traits_has(traits, ROW_NEGATIVE))
        return traits_blame_row(
            traits, matrix, ROW_NEGATIVE,
            fail(GSH_NOT_POSITIVE_DEFINITE,
                 "%s is negative on the diagonal and %s is positive, so the matrix is not "
                 "definite, as cg needs; use gmres or bicgstab",
                 traits_name_row(traits, matrix, ROW_NEGATIVE).chars,
                 traits_name_row(traits, matrix, ROW_POSITIVE).chars));
    TRY(span_use(&options->near_null, queue));
    if (earlier && earlier->sign == self->sign && earlier->built->refresh)
        return earlier->built->refresh(earlier->built, queue, &self->matrix, options, &self->built);
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the kind has been checked
    return kinds[recipe->kind].create(queue, &self->matrix, options, &self->built);
}

typedef struct first_try {
    linear_operator *self;
    stream *queue;
    const csr *matrix;
    const matrix_traits *traits;
    const preconditioner_recipe *recipe;
} first_try;

static gsh_status try_definite(void *context) {
    const first_try *plan = context;
    return operator_set_up(plan->self, plan->queue, plan->matrix, plan->traits, plan->recipe, NULL);
}

/* A matrix that looks definite and proves not to be is set up as any other. */
static gsh_status set_up_alone(linear_operator *self, stream *queue, const csr *matrix,
                               preconditioner_recipe recipe) {
    DEFAULT_FLOAT_MODES;
    CSR_HELD csr own = {0};
    matrix_traits traits;
    TRY(csr_share(queue, matrix, &own));
    TRY(traits_find(queue, &own, &traits));
    recipe.options.sign = traits_suit_cg(&traits) ? traits_sign(&traits) : 0;
    const gsh_status status = ranks_attempt(csr_ranks(matrix), try_definite,
                                            &(first_try){self, queue, matrix, &traits, &recipe},
                                            GSH_NOT_POSITIVE_DEFINITE);
    if (status != GSH_NOT_POSITIVE_DEFINITE)
        return status;
    object_drop(self->built);
    self->built = NULL;
    csr_clear(&self->matrix);
    recipe.options.sign = 0;
    return operator_set_up(self, queue, matrix, &traits, &recipe, NULL);
}

static gsh_status create(gsh_stream stream, gsh_csr matrix, const gsh_preconditioner_desc *desc,
                         gsh_operator *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD sparse_matrix *source = NULL;
    HELD linear_operator *self = NULL;
    OPTIONS_HELD preconditioner_options options = {0};
    gsh_preconditioner_desc given;
    TRY(queue_open(stream, queue));
    TRY(matrix_resolve(matrix, queue, &source));
    TRY(csr_expect_square(&source->stored, "a preconditioner"));
    TRY(READ_DESCRIPTOR(gsh_preconditioner_desc, desc, &given));
    TRY(check_choice("GSH_PRECONDITIONER_", given.kind, GSH_PRECONDITIONER_AMG));
    if (given.kind == GSH_PRECONDITIONER_NONE)
        return fail(GSH_INVALID_ARGUMENT,
                    "a preconditioner on its own is jacobi, ainv or amg, and cannot be none");
    const int32_t kind = given.kind ? given.kind : GSH_PRECONDITIONER_AMG;
    const shared_setting named = setting_word("the preconditioner", kinds[kind].name);
    TRY(ranks_expect_alike(csr_ranks(&source->stored), &named, 1));
    TRY(operator_allocate(queue->device, given.label, given.site, &self));
    self->stamp = ranks_stamp(csr_ranks(&source->stored));
    ATTRIBUTE_TO(&self->origin);
    TRY(options_read(queue, &source->stored, given.block_size, given.near_null, &options));
    const preconditioner_recipe recipe = {kind, .options = options};
    TRY(set_up_alone(self, queue, &source->stored, recipe));
    TRY(stream_synchronize(queue));
    return handle_create(KIND_OPERATOR, self, &out->id);
}

gsh_status gsh_preconditioner_create(gsh_stream stream, gsh_csr matrix,
                                     const gsh_preconditioner_desc *desc, gsh_operator *out) {
    PROFILED_CALL;
    ranks_call call;
    if (out)
        out->id = 0;
    TRY(matrix_begin_call(matrix, __func__, &call));
    return ranks_end_creation(&call, create(stream, matrix, desc, out), KIND_OPERATOR,
                              out ? &out->id : NULL);
}
