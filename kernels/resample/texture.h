/* The arguments of texture.cu's kernels. */
#ifndef KERNELS_RESAMPLE_TEXTURE_H
#define KERNELS_RESAMPLE_TEXTURE_H

#include <gpushim/image_argument.h>
#include <kernels/builtin.h>

/* A texture, and where its values go. */
typedef struct texture_reader {
    gsh_image_argument image;
    void *out;
    int32_t parts;           /* the real numbers in a texel */
    int32_t narrow_integers; /* the data has integers of 8 or 16 bits */
    int32_t writes_doubles;
} texture_reader;

typedef struct sample_arguments {
    texture_reader reader;
    const void *points;
    int64_t count;
    int32_t columns;
    int32_t doubles; /* the points are float64, not float32 */
} sample_arguments;

DECLARE_KERNEL(sample_in_hardware, sample_arguments)
DECLARE_KERNEL(sample_in_floats, sample_arguments)
DECLARE_KERNEL(sample_in_doubles, sample_arguments)

/* The output is seen as planes of rows of columns: an image is planes of one row each.
 * A thread makes RESAMPLE_DEPTH outputs, in consecutive planes. In a volume, a warp covers
 * RESAMPLE_WARP_ROWS rows: 1 for a run of 32 columns, or 2 or 4 for a tile of 2 by 2 quads. On the
 * CPU, a thread does that for RESAMPLE_HOST_COLUMNS columns. */
enum {
    RESAMPLE_DEPTH = 4,
    RESAMPLE_HOST_COLUMNS = 32,
    RESAMPLE_WARP_ROWS = 2,
    RESAMPLE_WARP_COLUMNS = 32 / RESAMPLE_WARP_ROWS
};

typedef struct resample_arguments {
    texture_reader reader;
    int64_t planes, rows, columns;
    int64_t first_plane, first_row, first_column; /* of this launch */
    double map[3][4];      /* x, y and z, each from plane, row, column and 1 */
    float step[3];         /* the first column of `map` */
    float low[3], high[3]; /* a fetch beyond one of these is known to give `outside` */
    float outside;
} resample_arguments;

DECLARE_KERNEL(resample_in_hardware, resample_arguments)
DECLARE_KERNEL(resample_in_floats, resample_arguments)
DECLARE_KERNEL(resample_in_doubles, resample_arguments)
DECLARE_KERNEL(resample_1d_in_hardware, resample_arguments)
DECLARE_KERNEL(resample_2d_in_hardware, resample_arguments)
DECLARE_KERNEL(resample_3d_in_hardware, resample_arguments)
DECLARE_KERNEL(resample_1d_in_floats, resample_arguments)
DECLARE_KERNEL(resample_2d_in_floats, resample_arguments)
DECLARE_KERNEL(resample_3d_in_floats, resample_arguments)

#endif
