#include "regions.h"

#include <base/error.h>

static const char label[] = "floating regions";

void regions_clear(regions *self) {
    object_drop(self->of_row.buffer);
    object_drop(self->sums.buffer);
    object_drop(self->mail.buffer);
    *self = (regions){0};
}

static gsh_status number_regions(stream *queue, const csr *matrix, find_regions_arguments job,
                                 regions *out) {
    HELD span counter = {0};
    HELD span fault = {0};
    TRY(vector_zeros(queue, GSH_INT32, 1, label, &counter));
    TRY(faults_allocate(queue, 1, &fault));
    job.count = (int32_t *)counter.data;
    job.outsider = (int32_t *)fault.data;
    TRY(sparse_launch(queue, matrix->row_count, regions_number_roots_kernel(&job)));
    TRY(sparse_launch(queue, matrix->row_count, regions_number_rows_kernel(matrix->dtype, &job)));
    int32_t count = 0, outsider = NO_FAULT;
    TRY(vector_read(queue, &counter, 0, 1, &count));
    TRY(vector_read(queue, &fault, 0, 1, &outsider));
    out->map.count = count;
    if (count == 1 && outsider == NO_FAULT)
        out->map.of_row = NULL;
    return GSH_OK;
}

gsh_status regions_find(stream *queue, const csr *matrix, regions *out) {
    const int64_t n = matrix->row_count, with_ghosts = matrix->column_count;
    region_map *map = &out->map;
    HELD span parents = {0};
    HELD span numbers = {0};
    TRY(vector_allocate(queue, GSH_INT32, with_ghosts, label, &parents));
    TRY(vector_allocate(queue, GSH_INT32, with_ghosts, label, &numbers));
    find_regions_arguments job = {.matrix.count = (int32_t)with_ghosts,
                                  .parents = (int32_t *)parents.data,
                                  .numbers = (int32_t *)numbers.data};
    TRY(sparse_launch(queue, with_ghosts, regions_plant_kernel(&job)));
    job.matrix = matrix->rows;
    TRY(sparse_launch(queue, n, regions_connect_kernel(matrix->dtype, &job)));
    TRY(sparse_launch(queue, n, regions_mark_kernel(matrix->dtype, &job)));
    map->of_row = job.numbers;
    TRY(matrix->halo ? regions_number_over_ranks(queue, matrix->halo, &parents, &numbers, map)
                     : number_regions(queue, matrix, job, out));
    if (map->count == 0)
        return GSH_OK;
    if (map->of_row)
        out->of_row.buffer = object_hold(numbers.buffer);
    const int64_t words = map->count * (int64_t)(sizeof(region_sum) / sizeof(int64_t));
    TRY(vector_allocate(queue, GSH_INT64, words, label, &out->sums));
    if (map->shared > 0)
        TRY(mailbox_allocate(queue, 2 * map->shared, label, &out->mail));
    map->sums = (region_sum *)out->sums.data;
    map->mail = (mailbox *)out->mail.data;
    return GSH_OK;
}

gsh_status regions_sum(stream *queue, const csr *matrix, const region_map *map, const void *vector,
                       const int32_t *done) {
    if (map->count == 0)
        return GSH_OK;
    const sum_regions_arguments job = {matrix->rows, *map, vector, done};
    TRY(sparse_launch(queue, map->count, regions_clear_sums_kernel(&job)));
    TRY(sparse_launch(queue, matrix->row_count, regions_bound_kernel(matrix->dtype, &job)));
    TRY(sparse_launch(queue, matrix->row_count, regions_add_kernel(matrix->dtype, &job)));
    if (map->shared == 0)
        return GSH_OK;
    TRY(sparse_launch(queue, map->shared, regions_write_mail_kernel(&job)));
    return sparse_sum_over_ranks(queue, csr_ranks(matrix), map->mail, false,
                                 regions_read_mail_kernel(&job));
}
