/* What sorting and searching share: the checks of their arguments. */
#ifndef OPS_SORT_KEYS_H
#define OPS_SORT_KEYS_H

#include <core/memory/span.h>

/* As span_resolve, for keys that can be put in `order`, a GSH_ORDER_ constant, which it checks. */
gsh_status keys_resolve_any(const gsh_view *view, int32_t order, span *out);

/* Likewise, for keys with one axis. */
gsh_status keys_resolve(const gsh_view *view, int32_t order, span *out);

/* The extent of the last axis, along which the sorts go. */
int64_t keys_length(const span *keys);

key_order keys_order(const span *keys, int32_t order);

/* As span_resolve, for an output of that type and of the shape of `like`. */
gsh_status result_resolve(const gsh_view *view, const char *name, int32_t dtype, const span *like,
                          span *out);

#endif
