/* An affine map, from each of the forms in which a caller may give it. */
#ifndef OPS_RESAMPLE_AFFINE_H
#define OPS_RESAMPLE_AFFINE_H

#include <gpushim.h>

/* Finite, with the slowest axis first, and for indices that count from 0. */
typedef struct affine {
    double matrix[GSH_MAX_NDIM][GSH_MAX_NDIM], offset[GSH_MAX_NDIM];
} affine;

/* The arguments of gsh_view_affine_transform, or else those of gsh_view_transform. */
typedef struct given_map {
    const double *entries, *shifts;
    const gsh_view *matrix, *offset;
    int32_t axes;
} given_map;

/* The input has `rows` axes and the output `columns`, whose extents are `shape`. Both counts are
 * from 1 to GSH_MAX_NDIM. */
gsh_status affine_read(const given_map *given, int32_t rows, int32_t columns, const int64_t *shape,
                       affine *out);

#endif
