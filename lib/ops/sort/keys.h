/* What sorting and searching share: the checks of their arguments, and the shape of a launch. */
#ifndef OPS_SORT_KEYS_H
#define OPS_SORT_KEYS_H

#include <core/memory/span.h>

/* As span_resolve, for keys that can be put in `order`, a GSH_ORDER_ constant, which it checks. */
gsh_status keys_resolve(const gsh_view *view, int32_t order, span *out);

key_order keys_order(const span *keys, int32_t order);

/* As span_resolve, for an output of that type and of the shape of `like`. */
gsh_status result_resolve(const gsh_view *view, const char *name, int32_t dtype, const span *like,
                          span *out);

gsh_status check_index_base(int32_t base);

/* For a kernel that loops if the grid is too small for `threads`, which is positive. */
launch_shape shape_for_threads(int64_t threads);

#endif
