/* A matrix's floating regions; see kernels/solve/regions.h. */
#ifndef SOLVE_REGIONS_H
#define SOLVE_REGIONS_H

#include <ops/sparse/csr.h>

#include <kernels/solve/regions.h>

typedef struct regions {
    region_map map; /* with no weights */
    span of_row, sums, mail;
} regions;

/* Waits for the stream. Over ranks both are collective. The caller clears `out` after a failure
 * too. */
gsh_status regions_find(stream *queue, const csr *matrix, regions *out);
void regions_clear(regions *self);

/* Queues the sum of `vector` over each region, as launches alone. `done` is as for csr_launch. */
gsh_status regions_sum(stream *queue, const csr *matrix, const region_map *map, const void *vector,
                       const int32_t *done);

/* Of shared_regions.c. Numbers the regions of a spread matrix, from the forest of the rank's rows
 * and ghosts, and the marks of its roots. The rows' numbers replace those. Sets the map's counts.
 */
gsh_status regions_number_over_ranks(stream *queue, const halo *way, const span *parents,
                                     const span *marks, region_map *map);

#endif
