/* A folder of checksummed entries, private to the user and bounded in size. Many processes may use
 * it at once. Whatever goes wrong with it is only a miss. */
#ifndef COMPILER_CACHE_H
#define COMPILER_CACHE_H

#include <base/sha256.h>

#include <gpushim.h>
#include <stdbool.h>

typedef struct cache {
    int folder; /* a descriptor, or -1 if there is no cache */
    int64_t limit;
} cache;

/* Fails only if GPUSHIM_CACHE_SIZE is no size. */
gsh_status cache_open(cache *out);
void cache_close(cache *self);

/* Gives memory from malloc. */
bool cache_read(const cache *self, const digest *key, char **bytes, int64_t *nbytes);
void cache_write(const cache *self, const digest *key, const char *bytes, int64_t nbytes);

#endif
