/* Sampling a texture at points, and resampling it on an affine grid. */
#include "affine.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <base/integers.h>
#include <base/profile.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <core/texture/texture.h>
#include <float.h>
#include <kernels/resample/texture.h>
#include <math.h>
#include <ops/operand.h>

enum { THREADS = 256, MAX_BLOCKS = 1 << 20, MAX_GRID_SIDE = 65535 };

typedef builtin_work sample_kernel(const sample_arguments *job);
typedef builtin_work resample_kernel(const resample_arguments *job);

/* The kernels of one way to filter. Those for one channel go by the number of axes. */
typedef struct method {
    sample_kernel *sample;
    resample_kernel *resample, *resample_scalars[3];
} method;

static const method IN_HARDWARE = {sample_in_hardware_kernel,
                                   resample_in_hardware_kernel,
                                   {resample_1d_in_hardware_kernel, resample_2d_in_hardware_kernel,
                                    resample_3d_in_hardware_kernel}};
static const method IN_FLOATS = {
    sample_in_floats_kernel,
    resample_in_floats_kernel,
    {resample_1d_in_floats_kernel, resample_2d_in_floats_kernel, resample_3d_in_floats_kernel}};
static const method IN_DOUBLES = {
    sample_in_doubles_kernel,
    resample_in_doubles_kernel,
    {resample_in_doubles_kernel, resample_in_doubles_kernel, resample_in_doubles_kernel}};

/* The hardware has no filter for wide types, and takes no coordinates for linear memory. */
static const method *method_of(const texture *self) {
    if (self->wide || self->argument.linear_memory)
        return &IN_DOUBLES;
    return self->argument.coarse ? &IN_FLOATS : &IN_HARDWARE;
}

static texture_reader reader_of(const texture *self, const span *output) {
    const dtype_row *type = dtype_of(self->info.dtype);
    const int32_t written = self->info.sample_dtype;
    texture_reader reader = {.image = self->argument,
                             .out = output->data,
                             .parts = self->info.channels * (type->kind == 'c' ? 2 : 1),
                             .narrow_integers = !self->wide && type->kind != 'f',
                             .writes_doubles = written == GSH_FLOAT64 || written == GSH_COMPLEX128};
    reader.image.read = self->info.read;
    return reader;
}

/* As operand_output. A texture over a buffer is an input too, so `out` may overlap that. */
static gsh_status prepare_output(stream *queue, const texture *self, const span *out,
                                 const span *points, span *output) {
    const buffer *memory = self->buffer;
    if (memory) {
        const span texels = span_dense(memory->data, GSH_UINT8, 1, &memory->nbytes);
        if (spans_overlap(out, &texels))
            return operand_output(queue, out, "out", &texels, output);
    }
    return operand_output(queue, out, "out", points, output);
}

static gsh_status check_points(const span *points, const texture *self) {
    const gsh_texture_info *info = &self->info;
    if (points->dtype != GSH_FLOAT32 && points->dtype != GSH_FLOAT64)
        return fail(GSH_TYPE_MISMATCH, "points is %s, but must be float32 or float64",
                    dtype_of(points->dtype)->name);
    static const char *const axes[] = {"x", "x, y", "x, y, z"};
    const bool cube = info->kind == GSH_ARRAY_CUBEMAP || info->kind == GSH_ARRAY_LAYERED_CUBEMAP;
    const bool layered = info->kind == GSH_ARRAY_LAYERED || info->kind == GSH_ARRAY_LAYERED_CUBEMAP;
    if (points->ndim != 2 || points->shape[1] != info->ndim)
        return fail(GSH_SHAPE_MISMATCH,
                    "points has shape %s, but a %s %dD texture takes " BY_ORDER("(n, %d)",
                                                                                "(%d, n)") ": %s%s",
                    text_shape(points->ndim, points->shape).chars, array_kind_name(info->kind),
                    self->argument.ndim, info->ndim, info->ndim,
                    cube ? "a direction" : axes[self->argument.ndim - 1],
                    layered ? " and the layer" : "");
    return GSH_OK;
}

static gsh_status sample(stream *queue, const texture *self, const span *points, const span *out) {
    HELD span input = {0};
    HELD span output = {0};
    TRY(operand_input(queue, points, "points", &input));
    TRY(prepare_output(queue, self, out, &input, &output));
    const sample_arguments job = {.reader = reader_of(self, &output),
                                  .points = input.data,
                                  .count = points->shape[0],
                                  .columns = self->info.ndim,
                                  .doubles = points->dtype == GSH_FLOAT64};
    if (job.count == 0)
        return GSH_OK;
    const int64_t blocks = divide_up(job.count, THREADS);
    const launch_shape shape = {.grid = {blocks < MAX_BLOCKS ? (uint32_t)blocks : MAX_BLOCKS, 1, 1},
                                .block = {THREADS, 1, 1}};
    TRY(builtin_launch(queue, &shape, method_of(self)->sample(&job)));
    return operand_finish(queue, out, &output);
}

gsh_status gsh_texture_sample(gsh_stream stream, gsh_texture texture, const gsh_view *points,
                              const gsh_view *out) {
    QUEUE(queue);
    HELD struct texture *self = NULL;
    HELD span where = {0};
    HELD span values = {0};
    TRY(queue_open(stream, queue));
    TRY(texture_resolve(texture, &self));
    TRY(span_resolve(points, SPAN_INPUT, "points", &where));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &values));
    TRY(check_points(&where, self));
    TRY(span_expect_dtype(&values, "out", self->info.sample_dtype));
    const int64_t shape[] = {where.shape[0], self->info.channels};
    TRY(span_expect_shape(&values, "out", self->info.channels > 1 ? 2 : 1, shape));
    TRY(texture_use(self, queue));
    return sample(queue, self, &where, &values);
}

static gsh_status check_reach(int32_t ndim, const affine *map, const span *out) {
    for (int32_t row = 0; row < ndim; row++) {
        double farthest = fabs(map->offset[row]);
        for (int32_t column = 0; column < ndim; column++)
            farthest += fabs(map->matrix[row][column]) *
                        (double)(out->shape[column] - (out->shape[column] > 0));
        if (farthest > FLT_MAX)
            return fail(GSH_OUT_OF_RANGE,
                        "the matrix and offset reach %g along axis %s, which overflows float32",
                        farthest, text_axis(ndim, row).chars);
    }
    return GSH_OK;
}

/* Folds the half-texel shift, the texture's units and the reversal of the axes into one map. */
static void describe_map(const texture *self, const affine *given, const span *out,
                         resample_arguments *job) {
    static const int roles[3][3] = {{2}, {0, 2}, {0, 1, 2}};
    const int32_t ndim = self->info.ndim;
    /* Software would only scale them back, and miss the texels' centres by a rounding. */
    if (method_of(self) != &IN_HARDWARE)
        job->reader.image.coords = GSH_COORDS_TEXEL;
    int64_t extent[3] = {1, 1, 1};
    for (int32_t axis = 0; axis < ndim; axis++) {
        const double unit =
            job->reader.image.coords == GSH_COORDS_NORMALIZED ? (double)self->info.shape[axis] : 1;
        double *map = job->map[ndim - 1 - axis];
        for (int32_t column = 0; column < ndim; column++)
            map[roles[ndim - 1][column]] = given->matrix[axis][column] / unit;
        map[3] = (given->offset[axis] + 0.5) / unit;
        job->step[ndim - 1 - axis] = (float)map[0];
        extent[roles[ndim - 1][axis]] = out->shape[axis];
    }
    job->planes = extent[0];
    job->rows = extent[1];
    job->columns = extent[2];
}

/* More than a texel outside, a filter sees nothing but the border. How the colour of normalized
 * integers is rounded is the filter's own affair, so that is left to it unless it is zero. */
static void describe_outside(resample_arguments *job) {
    const gsh_image_argument *image = &job->reader.image;
    const bool known = image->read != GSH_READ_NORMALIZED || image->border[0] == 0;
    job->outside = (float)image->border[0];
    for (int32_t axis = 0; axis < image->ndim; axis++) {
        const bool bordered = known && image->address[axis] == GSH_ADDRESS_BORDER;
        const float extent = (float)image->extent[axis];
        const float unit = image->coords == GSH_COORDS_NORMALIZED ? extent : 1;
        job->low[axis] = bordered ? -1 / unit : -INFINITY;
        job->high[axis] = bordered ? (extent + 1) / unit : INFINITY;
    }
}

static uint32_t blocks_for(int64_t remaining, int64_t per_block) {
    const int64_t blocks = divide_up(remaining, per_block);
    return blocks < MAX_GRID_SIDE ? (uint32_t)blocks : MAX_GRID_SIDE;
}

static gsh_status launch_resample(stream *queue, const texture *self, resample_arguments *job) {
    /* A block is deep enough to share the cache at any angle. */
    static const uint32_t blocks[2][3][3] = {{{THREADS, 1, 1}, {32, 1, 8}, {32, 4, 2}},
                                             {{16, 1, 1}, {1, 1, 16}, {1, 16, 4}}};
    const bool on_host = queue->device->backend->runs_host_code;
    const int32_t ndim = self->info.ndim;
    const method *how = method_of(self);
    resample_kernel *kernel =
        self->info.channels > 1 ? how->resample : how->resample_scalars[ndim - 1];
    const uint32_t *block = blocks[on_host][ndim - 1];
    const int64_t warp_rows = ndim == 3 && !on_host ? RESAMPLE_WARP_ROWS : 1;
    const int64_t width =
        on_host ? (int64_t)block[0] * RESAMPLE_HOST_COLUMNS : block[0] / warp_rows;
    const int64_t height = block[1] * warp_rows;
    const int64_t depth = (int64_t)block[2] * RESAMPLE_DEPTH;
    for (job->first_plane = 0; job->first_plane < job->planes;
         job->first_plane += MAX_GRID_SIDE * depth)
        for (job->first_row = 0; job->first_row < job->rows;
             job->first_row += MAX_GRID_SIDE * height)
            for (job->first_column = 0; job->first_column < job->columns;
                 job->first_column += MAX_GRID_SIDE * width) {
                const launch_shape shape = {
                    .grid = {blocks_for(job->columns - job->first_column, width),
                             blocks_for(job->rows - job->first_row, height),
                             blocks_for(job->planes - job->first_plane, depth)},
                    .block = {block[0], block[1], block[2]}};
                TRY(builtin_launch(queue, &shape, kernel(job)));
            }
    return GSH_OK;
}

static gsh_status check_resampled(const gsh_texture_info *info, const span *out) {
    if (info->kind != GSH_ARRAY_PLAIN)
        return fail(GSH_NOT_SUPPORTED,
                    "a %s texture cannot be resampled, only a plain one; sample it at points",
                    array_kind_name(info->kind));
    TRY(span_expect_dtype(out, "out", info->sample_dtype));
    if (info->channels == 1 && out->ndim != info->ndim)
        return fail(GSH_SHAPE_MISMATCH, "out has shape %s, but the texture has %d axes",
                    text_shape(out->ndim, out->shape).chars, info->ndim);
    if (info->channels > 1 &&
        (out->ndim != info->ndim + 1 || out->shape[info->ndim] != info->channels))
        return fail(GSH_SHAPE_MISMATCH,
                    "out has shape %s, but the texture has %d axes " BY_ORDER(
                        "and then", "after its") " %d channels",
                    text_shape(out->ndim, out->shape).chars, info->ndim, info->channels);
    return GSH_OK;
}

static gsh_status resample(gsh_stream stream, gsh_texture texture, const given_map *form,
                           const gsh_view *out) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD struct texture *self = NULL;
    HELD span values = {0};
    HELD span output = {0};
    TRY(queue_open(stream, queue));
    TRY(texture_resolve(texture, &self));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &values));
    TRY(check_resampled(&self->info, &values));
    affine map = {0};
    TRY(affine_read(form, self->info.ndim, self->info.ndim, values.shape, &map));
    TRY(check_reach(self->info.ndim, &map, &values));
    TRY(texture_use(self, queue));
    TRY(prepare_output(queue, self, &values, NULL, &output));
    if (span_count(&values) == 0)
        return GSH_OK;
    resample_arguments job = {.reader = reader_of(self, &output)};
    describe_map(self, &map, &values, &job);
    describe_outside(&job);
    TRY(launch_resample(queue, self, &job));
    return operand_finish(queue, &values, &output);
}

gsh_status gsh_texture_resample(gsh_stream stream, gsh_texture texture, const double *matrix,
                                const double *offset, const gsh_view *out) {
    PROFILED_CALL;
    REQUIRE(matrix);
    return resample(stream, texture, &(given_map){.entries = matrix, .shifts = offset}, out);
}

gsh_status gsh_texture_transform(gsh_stream stream, gsh_texture texture, const gsh_view *matrix,
                                 const gsh_view *offset, int32_t axes, const gsh_view *out) {
    PROFILED_CALL;
    const given_map form = {.matrix = matrix, .offset = offset, .axes = axes};
    return resample(stream, texture, &form, out);
}
