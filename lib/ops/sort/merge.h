/* A merge sort of many short lines at once, for which a backend's sort of each would be slow. */
#ifndef OPS_SORT_MERGE_H
#define OPS_SORT_MERGE_H

#include <core/memory/span.h>

/* Whether it is the quicker way for the lines along the last axis of `keys`. */
bool merge_suits(const stream *queue, const span *keys);

/* As plain_sort for keys alone, and plain_argsort. The keys are not empty. */
gsh_status merge_sort(stream *queue, const span *keys, int32_t order, const span *out);
gsh_status merge_argsort(stream *queue, const span *keys, int32_t order, int32_t base,
                         const span *out);

#endif
