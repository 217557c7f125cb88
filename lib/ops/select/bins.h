/* Counting values between edges. */
#ifndef OPS_SELECT_BINS_H
#define OPS_SELECT_BINS_H

#include "sequence.h"

/* `values` and `counts` are plain, apart, and in use by the stream. `edges` is plain host memory,
 * real and never falling, with one element more than `counts`. Unless `limits` is null, values
 * outside it are left out too. All scratch is taken before `counts` is written. */
gsh_status bins_count(stream *queue, const span *values, const span *edges, const interval *limits,
                      const span *counts);

/* Waits for the least and the greatest of such values, which are not empty. NaN is the greatest. */
gsh_status bins_find_extremes(stream *queue, const span *values, interval *out);

/* The edge at `index` of such edges. */
gsh_number bins_get_edge(const span *edges, int64_t index);

#endif
