/* Programs as entries of the cache. */
#ifndef COMPILER_PROGRAM_CACHE_H
#define COMPILER_PROGRAM_CACHE_H

#include "cache.h"
#include "fingerprint.h"

#include <time.h>

/* Leaves `out` empty on a miss. */
bool program_fetch(const cache *store, const fingerprint *print, program *out);

/* Keeps a program whose compilation began at `start`, unless one of its inputs is newer. */
void program_keep(const cache *store, const fingerprint *print, const program *self, time_t start);

#endif
