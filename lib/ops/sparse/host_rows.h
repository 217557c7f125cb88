/* A few rows of a matrix in host memory, as they travel between ranks in a set-up. */
#ifndef OPS_SPARSE_HOST_ROWS_H
#define OPS_SPARSE_HOST_ROWS_H

#include "build.h"

/* `ROWS_HELD host_rows a = {0};` is cleared on every way out of the scope. */
typedef struct host_rows {
    int64_t count;
    int64_t *offsets;
    int64_t *columns; /* as the whole matrix numbers them, in any order */
    double *values;
} host_rows;

#define ROWS_HELD __attribute__((cleanup(host_rows_clear)))
void host_rows_clear(host_rows *self);

static inline int64_t host_rows_count_entries(const host_rows *self) {
    return self->offsets[self->count];
}

/* Its offsets are zeros. */
gsh_status host_rows_allocate(int64_t count, int64_t entries, host_rows *out);

/* `columns` is how the matrix numbers its own. The first copies all rows. The second copies those
 * that a halo sends, or if that is null, those from `first` on. */
gsh_status host_rows_read(stream *queue, const csr *matrix, const numbering *columns,
                          host_rows *out);
gsh_status host_rows_take(stream *queue, const csr *matrix, const numbering *columns,
                          const halo *senders, int64_t first, host_rows *out);

/* Collective. As halo_trade, with a row for an element. */
gsh_status host_rows_trade(const halo *way, bool backward, const host_rows *given, host_rows *out);

/* Gives the matrix new arrays, with these rows after its own. Its counts stay as they are. With
 * null `columns` the numbers are taken as they are, and else a negative one comes after all.
 * `values_only` is for one whose arrays have such rows already, and whose values are its own. */
gsh_status csr_append_rows(stream *queue, csr *self, const host_rows *more,
                           const numbering *columns, bool values_only, const char *label);

/* Makes a matrix of these rows alone. */
gsh_status csr_upload_rows(stream *queue, const host_rows *rows, const numbering *columns,
                           const csr_recipe *recipe, csr *out);

#endif
