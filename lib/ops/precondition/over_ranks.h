/* Products of matrices that are spread over ranks. A rank multiplies its own rows of the left one,
 * for which it borrows rows of the right. Where the left is a transpose, its product has rows that
 * belong to other ranks, and those collect them. All of these are collective. */
#ifndef OPS_PRECONDITION_OVER_RANKS_H
#define OPS_PRECONDITION_OVER_RANKS_H

#include "algebra.h"

/* A right factor. `FACTOR_HELD factor a = {0};` is cleared on every way out of the scope. */
typedef struct factor {
    csr matrix;
    numbering columns; /* over ranks, of the product too */
} factor;

#define FACTOR_HELD __attribute__((cleanup(factor_clear)))
void factor_clear(factor *self);

/* Gives `right`, followed by its rows for the ghosts of `left`, if that has a halo. */
gsh_status factor_create(stream *queue, const csr *left, const csr *right, const char *label,
                         factor *out);

/* `self` has a row for each item of `rows`, and its columns are numbered by `columns`. Adds those
 * of the ghosts to their owners', and keeps its own. Gives the ghost columns that it then has. */
gsh_status csr_collect_rows(stream *queue, csr *self, const halo *rows, const numbering *columns,
                            const char *label, numbering *kept);

/* The same for a square matrix, which it spreads, unless one rank has all the rows. Then that rank
 * has an ordinary matrix, and the others have empty ones. */
gsh_status csr_collect_square(stream *queue, csr *self, const halo *rows, const numbering *columns,
                              const char *label);

#endif
