#include "build.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <ops/formula/run.h>
#include <ops/scan/scan.h>

void csr_move(csr *target, csr *source) {
    csr_clear(target);
    *target = *source;
    *source = (csr){0};
}

gsh_status counts_to_offsets(stream *queue, const span *counts, int64_t *total) {
    HELD span sum = {0};
    const span spare = vector_part(counts, counts->shape[0] - 1, 1);
    TRY(span_fill(queue, &spare, &(int32_t){0}));
    TRY(vector_allocate(queue, GSH_INT64, 1, "count of entries", &sum));
    TRY(formula_apply(queue, "sum(a, keepdims=True)", (const span *[]){counts}, 1, &sum));
    TRY(scan_sums(queue, counts, GSH_SCAN_EXCLUSIVE, counts));
    return vector_read(queue, &sum, 0, 1, total);
}

csr_target csr_expose(csr *self) {
    const csr_target target = {(int32_t *)self->offsets.data, (int32_t *)self->columns.data,
                               self->values.data, self->row_count};
    self->rows.offsets = target.offsets;
    self->rows.columns = target.columns;
    self->rows.values = target.values;
    self->rows.count = (int32_t)target.count;
    return target;
}

void csr_set_counts(csr *self, int64_t row_count, int64_t entry_count) {
    self->row_count = row_count;
    self->offsets.shape[0] = row_count + 1;
    self->entry_count = self->columns.shape[0] = self->values.shape[0] = entry_count;
    csr_expose(self);
}

gsh_status csr_count_rows(stream *queue, const csr_recipe *recipe, builtin_work work,
                          csr_target *target, csr *out) {
    TRY(csr_allocate_rows(queue, recipe->dtype, recipe->row_count, recipe->column_count,
                          recipe->label, out));
    *target = csr_expose(out);
    return sparse_launch_wide(queue, recipe->row_count << recipe->lane_bits, work);
}

gsh_status csr_store_rows(stream *queue, const csr_recipe *recipe, builtin_work work,
                          csr_target *target, csr *out) {
    int64_t count = 0;
    TRY(counts_to_offsets(queue, &out->offsets, &count));
    if (recipe->most_entries && count > recipe->most_entries)
        return fail(GSH_OUT_OF_RANGE,
                    "the %s has %" PRId64 " stored entries, but the limit is %" PRId64,
                    recipe->label, count, recipe->most_entries);
    TRY(csr_allocate_entries(queue, out, count, recipe->label));
    *target = csr_expose(out);
    return count ? sparse_launch_wide(queue, recipe->row_count << recipe->lane_bits, work) : GSH_OK;
}

gsh_status csr_build(stream *queue, const csr_recipe *recipe, builtin_work work, csr_target *target,
                     csr *out) {
    TRY(csr_count_rows(queue, recipe, work, target, out));
    return csr_store_rows(queue, recipe, work, target, out);
}
