#include "over_ranks.h"

#include <base/error.h>
#include <ops/sparse/ghosts.h>

void factor_clear(factor *self) {
    csr_clear(&self->matrix);
    numbering_clear(&self->columns);
}

/* Gives the matrix `more` as rows of its own, and its columns a numbering that has theirs too. */
static gsh_status append(stream *queue, csr *self, const numbering *columns, const host_rows *more,
                         const char *label, numbering *wider) {
    const int64_t entries = host_rows_count_entries(more);
    TRY(numbering_create(columns->parts, columns, more->columns, entries, wider));
    TRY(csr_append_rows(queue, self, more, wider, false, label));
    TRY(ghosts_renumber(queue, &self->columns, self->entry_count, columns, wider));
    csr_set_counts(self, self->row_count + more->count, self->entry_count + entries);
    self->column_count = numbering_count(wider);
    return GSH_OK;
}

gsh_status factor_create(stream *queue, const csr *left, const csr *right, const char *label,
                         factor *out) {
    ROWS_HELD host_rows sent = {0};
    ROWS_HELD host_rows arrived = {0};
    TRY(csr_share(queue, right, &out->matrix));
    if (!left->halo)
        return GSH_OK;
    TRY(host_rows_take(queue, right, &right->halo->items, left->halo, 0, &sent));
    TRY(host_rows_trade(left->halo, false, &sent, &arrived));
    return append(queue, &out->matrix, &right->halo->items, &arrived, label, &out->columns);
}

/* Gives the matrix that adds the rows that have arrived, after the rank's own, to those. */
static gsh_status make_adder(stream *queue, const halo *rows, const csr *like, const char *label,
                             csr *out) {
    const int64_t own = rows->items.parts->own, count = own + rows->sent_count;
    ROWS_HELD host_rows ones = {0};
    TRY(host_rows_allocate(own, count, &ones));
    for (int64_t i = 0; i < count; i++)
        ones.offsets[i < own ? i : rows->sent[i - own]]++;
    for (int64_t row = 1; row <= own; row++)
        ones.offsets[row] += ones.offsets[row - 1];
    for (int64_t i = count - 1; i >= 0; i--) {
        const int64_t at = --ones.offsets[i < own ? i : rows->sent[i - own]];
        ones.columns[at] = i;
        ones.values[at] = 1;
    }
    return csr_upload_rows(queue, &ones, NULL,
                           &(csr_recipe){label, like->dtype, .column_count = count}, out);
}

gsh_status csr_collect_rows(stream *queue, csr *self, const halo *rows, const numbering *columns,
                            const char *label, numbering *kept) {
    const int64_t own = rows->items.parts->own;
    ROWS_HELD host_rows sent = {0};
    ROWS_HELD host_rows arrived = {0};
    NUMBERING_HELD numbering wider = {0};
    CSR_HELD csr stacked = {0};
    CSR_HELD csr adder = {0};
    TRY(host_rows_take(queue, self, columns, NULL, own, &sent));
    TRY(host_rows_trade(rows, true, &sent, &arrived));
    csr_move(&stacked, self);
    csr_set_counts(&stacked, own, stacked.entry_count - host_rows_count_entries(&sent));
    host_rows_clear(&sent);
    TRY(append(queue, &stacked, columns, &arrived, label, &wider));
    host_rows_clear(&arrived);
    TRY(make_adder(queue, rows, &stacked, label, &adder));
    TRY(csr_multiply_matrices(queue, &adder, &stacked, label, self));
    TRY(ghosts_find(queue, wider.parts, &self->columns, 0, &wider, kept));
    self->column_count = numbering_count(kept);
    return ghosts_renumber(queue, &self->columns, self->entry_count, &wider, kept);
}

gsh_status csr_collect_square(stream *queue, csr *self, const halo *rows, const numbering *columns,
                              const char *label) {
    NUMBERING_HELD numbering kept = {0};
    TRY(csr_collect_rows(queue, self, rows, columns, label, &kept));
    if (kept.parts->holders <= 1)
        return GSH_OK;
    csr_spread(self, kept.parts, NULL);
    return halo_create(queue, &kept, &self->halo);
}
