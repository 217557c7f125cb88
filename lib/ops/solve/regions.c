#include "regions.h"

#include <base/error.h>

static const char label[] = "floating regions";

void regions_clear(regions *self) {
    object_drop(self->of_row.buffer);
    object_drop(self->sums.buffer);
    *self = (regions){0};
}

gsh_status regions_find(stream *queue, const csr *matrix, regions *out) {
    const int64_t n = matrix->row_count;
    HELD span parents = {0};
    HELD span counter = {0};
    HELD span fault = {0};
    TRY(vector_allocate(queue, GSH_INT32, n, label, &parents));
    TRY(vector_allocate(queue, GSH_INT32, n, label, &out->of_row));
    TRY(vector_zeros(queue, GSH_INT32, 1, label, &counter));
    TRY(faults_allocate(queue, 1, &fault));
    const find_regions_arguments job = {matrix->rows, (int32_t *)parents.data,
                                        (int32_t *)out->of_row.data, (int32_t *)counter.data,
                                        (int32_t *)fault.data};
    TRY(sparse_launch(queue, n, regions_plant_kernel(&job)));
    TRY(sparse_launch(queue, n, regions_connect_kernel(matrix->dtype, &job)));
    TRY(sparse_launch(queue, n, regions_mark_kernel(matrix->dtype, &job)));
    TRY(sparse_launch(queue, n, regions_number_roots_kernel(&job)));
    TRY(sparse_launch(queue, n, regions_number_rows_kernel(matrix->dtype, &job)));
    int32_t count = 0, outsider = NO_FAULT;
    TRY(vector_read(queue, &counter, 0, 1, &count));
    TRY(vector_read(queue, &fault, 0, 1, &outsider));
    if (count == 0 || (count == 1 && outsider == NO_FAULT)) {
        object_drop(out->of_row.buffer);
        out->of_row = (span){0};
    }
    if (count == 0)
        return GSH_OK;
    const int64_t words = count * (int64_t)(sizeof(region_sum) / sizeof(int64_t));
    TRY(vector_allocate(queue, GSH_INT64, words, label, &out->sums));
    out->map = (region_map){.of_row = (const int32_t *)out->of_row.data,
                            .sums = (region_sum *)out->sums.data,
                            .count = count};
    return GSH_OK;
}

gsh_status regions_sum(stream *queue, const csr *matrix, const region_map *map, const void *vector,
                       const int32_t *done) {
    if (map->count == 0)
        return GSH_OK;
    const sum_regions_arguments job = {matrix->rows, *map, vector, done};
    TRY(sparse_launch(queue, map->count, regions_clear_sums_kernel(&job)));
    TRY(sparse_launch(queue, matrix->row_count, regions_bound_kernel(matrix->dtype, &job)));
    return sparse_launch(queue, matrix->row_count, regions_add_kernel(matrix->dtype, &job));
}
