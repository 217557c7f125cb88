/* Making sparse matrices from others. The results have `rows`, but are not prepared for products
 * with vectors. The same input gives the same bits. The caller clears `out` after a failure. */
#ifndef OPS_PRECONDITION_ALGEBRA_H
#define OPS_PRECONDITION_ALGEBRA_H

#include <ops/sparse/build.h>

/* The share of a sum's terms below which the sum may be nothing but rounding error. */
double rounding_noise(int32_t dtype);

/* Gives the pattern of a product, from those of its factors. Fails with GSH_OUT_OF_RANGE if that,
 * or a partial one, has over `most_entries`, unless that is 0. */
gsh_status csr_product_pattern(stream *queue, const csr *left, const csr *right,
                               int64_t most_entries, const char *label, csr *out);

/* Gives the same pattern without values, in the same memory. It is prepared if `from` is. */
gsh_status csr_share_pattern(stream *queue, const csr *from, csr *out);

/* Gives a pattern the memory for its values, and the whole for a kernel to write. */
gsh_status csr_add_values(stream *queue, csr *self, int32_t dtype, const char *label,
                          csr_target *target);

/* Gives its values to the pattern of a product. `uneven` says that a few rows of a factor are far
 * longer than the others, which takes a slower way that shares them out among threads. */
gsh_status csr_fill_product(stream *queue, const csr *left, const csr *right, bool uneven,
                            const char *label, csr *pattern);

/* Both of those steps at once, by merging rows, which suits a left factor with very short ones. */
gsh_status csr_multiply_matrices(stream *queue, const csr *left, const csr *right,
                                 const char *label, csr *out);

/* Gives its values to the pattern of what csr_transpose would make. */
gsh_status csr_fill_transpose(stream *queue, const csr *matrix, const double *row_factors,
                              const char *label, csr *pattern);

/* Multiplies the matrix's rows by `row_factors` too, if those are not null. */
gsh_status csr_transpose(stream *queue, const csr *matrix, const double *row_factors,
                         const char *label, csr *out);

#endif
