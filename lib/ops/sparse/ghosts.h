/* The columns of a spread matrix that are other ranks', and the rows that go with them. */
#ifndef OPS_SPARSE_GHOSTS_H
#define OPS_SPARSE_GHOSTS_H

#include "host_rows.h"

/* Numbers the ghosts among plain `indices`. Those count from `base`, as `known` does if it is not
 * null, and else as the whole does. */
gsh_status ghosts_find(stream *queue, partition *parts, const span *indices, int32_t base,
                       const numbering *known, numbering *out);

/* Turns the first `count` of int32 `labels` from one numbering into another.
 * Their order stays if the rank has the same items in both. */
gsh_status ghosts_renumber(stream *queue, const span *labels, int64_t count, const numbering *from,
                           const numbering *to);

/* How a kernel numbers the columns in the order of the whole. `list` gets its memory. */
gsh_status ghosts_describe(stream *queue, const numbering *items, span *list, held_columns *out);

/* From that order to the halo's: for the columns once, and then for each set of values. */
gsh_status csr_rotate_rows(stream *queue, csr *self, bool values);

/* Collective. Gives a square matrix a row for each ghost, with what a kernel needs to judge this
 * rank's entries against their mirror images: the entries in this rank's columns, the diagonal one,
 * and in a last column whether it has any link. See csr_append_rows for `values_only`. */
gsh_status csr_mirror_rows(stream *queue, csr *self, bool values_only, const char *label);

/* Gives the square block in the rank's own columns, unprepared. */
gsh_status csr_take_own_block(stream *queue, const csr *self, const char *label, csr *out);

#endif
