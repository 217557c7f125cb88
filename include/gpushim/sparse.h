/* Sparse matrices in compressed rows (CSR), and their product with a vector.
 *
 * A matrix is a checked copy of the caller's arrays, on one device, and never changes. One that
 * is spread over ranks has some consecutive rows on each, and a vector has the same rows there. */
#ifndef GPUSHIM_SPARSE_H
#define GPUSHIM_SPARSE_H

#include "communicator.h"
#include "view.h"

typedef struct gsh_csr_desc {
    int64_t struct_size;
    int32_t base;      /* 0 or 1: what offsets and column indices count from */
    int32_t reserved;  /* must be 0 */
    const char *label; /* for its memory in reports; if null, each part is named for its use */
    const char *site;  /* where it was made, such as GSH_SITE; may be null */
    /* If not null, the matrix is square and spread over its ranks, in their order. `rows` is this
     * rank's count, which may be 0. With none, it takes the others' element type. `columns` and the
     * indices are those of the whole matrix. The limits are on one rank's rows, and on its entries.
     */
    gsh_communicator communicator;
} gsh_csr_desc;

typedef struct gsh_csr_info {
    int64_t struct_size;
    gsh_device device;
    int64_t rows, columns;
    int64_t entries;       /* as stored, with duplicates summed */
    int64_t given_entries; /* as given to gsh_csr_create */
    int32_t dtype;
    int32_t reordered; /* 1 if the entries are not stored as given: a row was sorted or summed */
    int64_t first_row; /* where this rank's rows begin, counted from 0; the other counts but
                          `columns` are its own */
} gsh_csr_info;

/* Makes a matrix on the stream's device, and waits for the stream. The views have one axis, and are
 * of host memory or of that device's buffers. `offsets` has rows + 1 elements: row i has the
 * entries of `indices` and `values` from offsets[i] up to offsets[i + 1]. Offsets and indices are
 * int32 or int64, and values are float32 or float64. A row may be empty, be in any order, store
 * zeros, and name a column more than once, in which case the values are summed.
 *
 * Fails with GSH_SHAPE_MISMATCH for a wrong length; with GSH_INVALID_ARGUMENT for offsets that fall
 * or a value that is NaN or infinite; and with GSH_OUT_OF_RANGE for a column outside the matrix, or
 * for more than 2^31 - 1 rows, columns or entries. The message names the row. */
GSH_API gsh_status gsh_csr_create(gsh_stream stream, int64_t rows, int64_t columns,
                                  const gsh_view *offsets, const gsh_view *indices,
                                  const gsh_view *values, const gsh_csr_desc *desc, gsh_csr *out);

enum {
    GSH_ENTRY_ORDER_GIVEN = 1, /* as given to gsh_csr_create, duplicates included */
    GSH_ENTRY_ORDER_STORED = 2 /* as gsh_csr_get_view shows them: each row sorted and summed */
};

/* Makes a matrix that shares the structure, label and site of `pattern`, and waits for the stream.
 * `values` has the type of those given to gsh_csr_create, and is checked as they were. `order` is a
 * GSH_ENTRY_ORDER_ constant, or 0 to leave it unstated, as gsh_csr_create_like does.
 *
 * If the two orders differ and neither is stated, the length tells which it is where there were
 * duplicates. Otherwise it is the given order, until the stored indices or values have been viewed,
 * or the stored order stated, for any matrix that shares the structure. From then on the values
 * could be in either, and the call fails with GSH_INVALID_ARGUMENT. */
GSH_API gsh_status gsh_csr_create_like_ordered(gsh_stream stream, gsh_csr pattern,
                                               const gsh_view *values, int32_t order, gsh_csr *out);
GSH_API gsh_status gsh_csr_create_like(gsh_stream stream, gsh_csr pattern, const gsh_view *values,
                                       gsh_csr *out);

/* Queues y = alpha A x + beta y. If beta is 0, y is not read. The vectors have the matrix's element
 * type and any layout, and may overlap. One in host memory is finished with on return.
 * On a given device, the same arguments always give the same bits. Over ranks, it waits for the
 * stream. */
GSH_API gsh_status gsh_csr_multiply(gsh_stream stream, gsh_csr matrix, double alpha,
                                    const gsh_view *x, double beta, const gsh_view *y);

GSH_API gsh_status gsh_csr_get_info(gsh_csr matrix, gsh_csr_info *info);

enum { GSH_CSR_OFFSETS = 0, GSH_CSR_INDICES = 1, GSH_CSR_VALUES = 2 };

/* Gives a read-only view of one of the arrays as stored: int32 counted from 0, with each row's
 * columns ascending and none twice. Set out->struct_size first, and release out->buffer after.
 * Fails with GSH_NOT_SUPPORTED for a matrix that is spread over several ranks. */
GSH_API gsh_status gsh_csr_get_view(gsh_csr matrix, int32_t which, gsh_view *out);

/* Releases the handle. The memory lives while a solver, a view's buffer or queued work uses it. */
GSH_API gsh_status gsh_csr_release(gsh_csr matrix);

#endif
