/* A matrix's floating regions; see kernels/solve/regions.h. */
#ifndef SOLVE_REGIONS_H
#define SOLVE_REGIONS_H

#include <ops/sparse/csr.h>

#include <kernels/solve/regions.h>

typedef struct regions {
    region_map map; /* with no weights */
    span of_row, sums;
} regions;

/* Waits for the stream. The caller clears `out` after a failure too. */
gsh_status regions_find(stream *queue, const csr *matrix, regions *out);
void regions_clear(regions *self);

/* Queues the sum of `vector` over each region, as launches alone. `done` is as for csr_launch. */
gsh_status regions_sum(stream *queue, const csr *matrix, const region_map *map, const void *vector,
                       const int32_t *done);

#endif
