#include "ghosts.h"

#include <base/error.h>

static const char scratch[] = "exchange with other ranks";

gsh_status ghosts_find(stream *queue, partition *parts, const span *indices, int32_t base,
                       const numbering *known, numbering *out) {
    HELD span counters = {0};
    HELD span list = {0};
    OWNED int64_t *found = NULL;
    int32_t count = 0;
    TRY(vector_zeros(queue, GSH_INT32, 2, scratch, &counters));
    list_outside_arguments job = {{indices->data, indices->dtype == GSH_INT64, base},
                                  indices->shape[0],
                                  known ? 0 : parts->first,
                                  parts->own,
                                  .listed = (int32_t *)counters.data};
    TRY(sparse_launch(queue, job.count, halo_list_outside_kernel(&job)));
    TRY(vector_read(queue, &counters, 0, 1, &count));
    TRY(vector_allocate(queue, GSH_INT64, count, scratch, &list));
    job.list = (int64_t *)list.data;
    job.listed++;
    TRY(sparse_launch(queue, job.count, halo_list_outside_kernel(&job)));
    TRY(ALLOCATE_ARRAY(count, &found));
    TRY(vector_read(queue, &list, 0, count, found));
    for (int32_t i = 0; known && i < count; i++)
        found[i] = numbering_to_whole(known, found[i]);
    return numbering_create(parts, NULL, found, count, out);
}

gsh_status ghosts_renumber(stream *queue, const span *labels, int64_t count, const numbering *from,
                           const numbering *to) {
    const int64_t first = partitions_match(from->parts, to->parts) ? from->parts->own : 0;
    const int64_t changed = numbering_count(from) - first;
    OWNED int32_t *map = NULL;
    HELD span on_device = {0};
    if (changed == 0)
        return GSH_OK;
    TRY(host_allocate(changed * (int64_t)sizeof *map, &map));
    for (int64_t i = 0; i < changed; i++)
        map[i] = numbering_to_local(to, numbering_to_whole(from, first + i));
    TRY(vector_upload(queue, GSH_INT32, map, changed, scratch, &on_device));
    const relabel_arguments job = {(int32_t *)labels->data, count, (const int32_t *)on_device.data,
                                   (int32_t)first};
    return sparse_launch(queue, count, halo_relabel_kernel(&job));
}

gsh_status ghosts_describe(stream *queue, const numbering *items, span *list, held_columns *out) {
    const int64_t count = items->ghost_count, earlier = numbering_count_earlier(items);
    TRY(vector_allocate(queue, GSH_INT64, count, scratch, list));
    TRY(vector_write(queue, list, 0, earlier, items->ghosts + count - earlier));
    *out = (held_columns){(const int64_t *)list->data, items->parts->first, items->parts->own,
                          count, earlier};
    return vector_write(queue, list, earlier, count - earlier, items->ghosts);
}

gsh_status csr_rotate_rows(stream *queue, csr *self, bool values) {
    rotate_arguments job = {csr_expose(self), (int32_t)numbering_count_earlier(&self->halo->items),
                            (int32_t)self->column_count, self->dtype == GSH_FLOAT64 ? 2 : 1};
    if (job.earlier_ghosts == 0)
        return GSH_OK;
    if (!values)
        job.matrix.values = NULL;
    return sparse_launch(queue, self->row_count, halo_rotate_rows_kernel(&job));
}

/* Gives the columns that the rank has of another's. */
static mirrored_row find_columns_of(const halo *way, int64_t rank) {
    const int64_t own = way->items.parts->own;
    for (int64_t i = 0, first = 0; i < way->owners.count; first = way->owners.list[i++].end)
        if (way->owners.list[i].rank == rank)
            return (mirrored_row){.first_column = (int32_t)(own + first),
                                  .end_column = (int32_t)(own + way->owners.list[i].end)};
    return (mirrored_row){0};
}

/* A dense row goes to every rank, so no whole copy of a row may be made for each reader. */
static gsh_status take_mirrors(stream *queue, const csr *self, host_rows *out) {
    const halo *way = self->halo;
    OWNED mirrored_row *rows = NULL;
    HELD span on_device = {0};
    CSR_HELD csr taken = {0};
    TRY(ALLOCATE_ARRAY(way->sent_count, &rows));
    for (int64_t reader = 0, i = 0; reader < way->readers.count; reader++) {
        const mirrored_row columns = find_columns_of(way, way->readers.list[reader].rank);
        for (; i < way->readers.list[reader].end; i++)
            rows[i] = (mirrored_row){way->sent[i], columns.first_column, columns.end_column};
    }
    TRY(vector_upload(queue, GSH_UINT8, rows, way->sent_count * (int64_t)sizeof *rows, scratch,
                      &on_device));
    take_mirrors_arguments job = {.matrix = self->rows, .rows = (mirrored_row *)on_device.data};
    const csr_recipe recipe = {scratch, self->dtype, .row_count = way->sent_count};
    TRY(csr_build(queue, &recipe, halo_take_mirrors_kernel(self->dtype, &job), &job.out, &taken));
    return host_rows_read(queue, &taken, &way->items, out);
}

gsh_status csr_mirror_rows(stream *queue, csr *self, bool values_only, const char *label) {
    ROWS_HELD host_rows sent = {0};
    ROWS_HELD host_rows arrived = {0};
    TRY(take_mirrors(queue, self, &sent));
    TRY(host_rows_trade(self->halo, false, &sent, &arrived));
    host_rows_clear(&sent);
    return csr_append_rows(queue, self, &arrived, &self->halo->items, values_only, label);
}

gsh_status csr_take_own_block(stream *queue, const csr *self, const char *label, csr *out) {
    take_rows_arguments job = {.matrix = self->rows, .column_limit = (int32_t)self->row_count};
    const csr_recipe recipe = {label, self->dtype, self->row_count,
                               .column_count = self->row_count};
    TRY(csr_build(queue, &recipe, halo_take_rows_kernel(self->dtype, &job), &job.out, out));
    out->index_base = self->index_base;
    csr_spread(out, self->parts, NULL);
    return GSH_OK;
}
