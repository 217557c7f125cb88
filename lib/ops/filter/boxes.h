/* Cuts an array into boxes, and makes the padded copy of each that kernels/filter/footprint.h
 * describes. The boxes bound the scratch, and keep the kernels' indices within 32 bits. */
#ifndef FILTER_BOXES_H
#define FILTER_BOXES_H

#include "request.h"

#include <kernels/filter/footprint.h>

typedef struct box_axis {
    int64_t extent, box; /* of the array, and of a whole box */
    int64_t size;        /* of the footprint */
    int64_t before, margins;
    int32_t mode;
    int32_t pitch, step; /* in the copy, from element to element and from tap to tap */
} box_axis;

/* The axes are the array's, with those that are not filtered joined to their neighbours. */
typedef struct boxes {
    int32_t ndim, channels;
    box_axis axes[GSH_MAX_NDIM];
    int64_t cells;               /* of the footprint's bounding box */
    int64_t padded;              /* the elements of a copy, with the spare ones */
    int64_t first[GSH_MAX_NDIM]; /* of the present box */
} boxes;

/* Starts at the first box. The array is not empty. */
boxes boxes_plan(const filter_request *call, const span *array, int32_t padded_item_bytes);

/* False after the last. */
bool boxes_advance(boxes *self);

/* The offset in a copy of a cell of the footprint, which are counted in C order. */
int32_t boxes_offset(const boxes *self, int64_t cell);

/* Copies the present box of a plain array. The caller has said in `job` what the copy is to hold.
 */
gsh_status boxes_pad(stream *queue, const boxes *self, const span *input, void *padded,
                     footprint_pad_arguments job);

/* The present box of a plain array. */
footprint_rows boxes_rows(const boxes *self, const span *out, void *padded);

/* `rows` lies in the argument of `work`, whose threads have so many lanes on a GPU. */
gsh_status boxes_launch(stream *queue, footprint_rows *rows, int32_t lanes, builtin_work work);

#endif
