/* A texture unit in software, after the formulas of the CUDA programming guide. */
#include "cpu.h"

#include <backend/live.h>
#include <base/error.h>
#include <base/number.h>
#include <kernels/covers.h>
#include <kernels/resample/texture_host.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CUBE_FACES = 6 };

/* For a body that is compiled again for the commonest format. */
#define SPECIALIZED static inline __attribute__((always_inline))

typedef struct sampler {
    host_texture open;
    array_format format;
    texture_format sampling;
    int64_t word_bytes;
    live_range live;
} sampler;

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static inline int32_t load_integer(int32_t dtype, const void *word) {
    switch (dtype) {
    case GSH_INT8:
        return *(const int8_t *)word;
    case GSH_UINT8:
        return *(const uint8_t *)word;
    case GSH_INT16:
        return *(const int16_t *)word;
    case GSH_UINT16:
        return *(const uint16_t *)word;
    default:
        return *(const int32_t *)word;
    }
}

static inline float load_float(int32_t dtype, const void *word) {
    if (dtype == GSH_FLOAT32)
        return *(const float *)word;
    if (dtype == GSH_FLOAT16)
        return half_to_float(*(const uint16_t *)word);
    const int32_t largest = dtype == GSH_INT8    ? INT8_MAX
                            : dtype == GSH_UINT8 ? UINT8_MAX
                            : dtype == GSH_INT16 ? INT16_MAX
                                                 : UINT16_MAX;
    const float value = (float)load_integer(dtype, word) / (float)largest;
    return value < -1 ? -1 : value;
}

static inline int64_t floor_to_index(double value) {
    const int64_t truncated = (int64_t)value;
    return truncated - (value < (double)truncated);
}

COVERS(gsh_address_constant, GSH_ADDRESS_CLAMP, GSH_ADDRESS_MIRROR)

/* A coordinate in texels, small enough to be an index. */
static inline double to_texels(const sampler *self, int axis, float coordinate) {
    const double extent = (double)self->format.extent[axis];
    double position = isnan(coordinate) ? 0 : coordinate;
    if (self->sampling.address[axis] >= GSH_ADDRESS_WRAP)
        return fabs(position) < 0x1p24 ? position * extent : 0;
    if (self->sampling.normalized_coords)
        position *= extent;
    return position < -1 ? -1 : position > extent + 1 ? extent + 1 : position;
}

/* The offset in bytes of texel `index` along an axis, or a negative number for the border. */
static inline int64_t address(const sampler *self, int axis, int64_t index) {
    const int64_t extent = self->format.extent[axis];
    if (index < 0 || index >= extent) {
        const int32_t mode = self->sampling.address[axis];
        if (mode == GSH_ADDRESS_BORDER)
            return INT64_MIN / 4;
        if (mode == GSH_ADDRESS_CLAMP) {
            index = index < 0 ? 0 : extent - 1;
        } else {
            const int64_t period = mode == GSH_ADDRESS_WRAP ? extent : 2 * extent;
            index = (index % period + period) % period;
            index = index < extent ? index : period - 1 - index;
        }
    }
    return index * self->open.strides[axis];
}

static inline void read_texel(const sampler *self, const char *stored, uint32_t texel[4]) {
    const int32_t dtype = self->format.word_dtype;
    const bool floats =
        dtype == GSH_FLOAT32 || dtype == GSH_FLOAT16 || self->sampling.normalized_values;
    for (int word = 0; word < self->format.words; word++, stored += self->word_bytes) {
        if (floats) {
            const float value = load_float(dtype, stored);
            memcpy(&texel[word], &value, sizeof value);
        } else {
            texel[word] = (uint32_t)load_integer(dtype, stored);
        }
    }
}

SPECIALIZED int64_t address_point(const sampler *self, const float position[3]) {
    int64_t offset = 0;
    for (int axis = 0; axis < self->format.ndim; axis++)
        offset += address(self, axis, floor_to_index(to_texels(self, axis, position[axis])));
    return offset;
}

static inline void filter_point(const sampler *self, const char *image, const float position[3],
                                uint32_t texel[4]) {
    const int64_t offset = address_point(self, position);
    if (offset < 0)
        memcpy(texel, self->sampling.border, (size_t)self->format.words * sizeof *texel);
    else
        read_texel(self, image + offset, texel);
}

SPECIALIZED void filter_linear(const sampler *self, int32_t dtype, int words, const char *image,
                               const float position[3], uint32_t texel[4]) {
    int64_t offsets[3][2] = {{0}};
    float weights[3][2] = {{1, 0}, {1, 0}, {1, 0}};
    for (int axis = 0; axis < self->format.ndim; axis++) {
        const double at = to_texels(self, axis, position[axis]) - 0.5;
        const int64_t index = floor_to_index(at);
        weights[axis][1] =
            (float)(int)((at - (double)index) * TEXTURE_WEIGHT_STEPS + 0.5) / TEXTURE_WEIGHT_STEPS;
        weights[axis][0] = 1 - weights[axis][1];
        offsets[axis][0] = address(self, axis, index);
        offsets[axis][1] = address(self, axis, index + 1);
    }
    for (int word = 0; word < words; word++, image += self->word_bytes) {
        float border;
        memcpy(&border, &self->sampling.border[word], sizeof border);
        double sum = 0;
        for (int corner = 0; corner < 1 << self->format.ndim; corner++) {
            const int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
            const float weight = weights[0][x] * weights[1][y] * weights[2][z];
            const int64_t offset = offsets[0][x] + offsets[1][y] + offsets[2][z];
            /* A texel with no weight has no say, even if it is NaN. */
            if (weight != 0)
                sum += (double)weight * (offset < 0 ? border : load_float(dtype, image + offset));
        }
        const float value = (float)sum;
        memcpy(&texel[word], &value, sizeof value);
    }
}

static void fetch_image(const sampler *self, int64_t image, const float position[3],
                        uint32_t texel[4]) {
    const char *data = self->open.data + image * self->open.strides[2];
    if (self->sampling.linear)
        filter_linear(self, self->format.word_dtype, self->format.words, data, position, texel);
    else
        filter_point(self, data, position, texel);
}

static void fetch_any(const gsh_cpu_texture *base, const float position[3], uint32_t texel[4]) {
    fetch_image((const sampler *)base, 0, position, texel);
}

static void fetch_float_point(const gsh_cpu_texture *base, const float position[3],
                              uint32_t texel[4]) {
    const sampler *self = (const sampler *)base;
    const int64_t offset = address_point(self, position);
    texel[0] =
        offset < 0 ? self->sampling.border[0] : *(const uint32_t *)(self->open.data + offset);
}

static void fetch_float_linear(const gsh_cpu_texture *base, const float position[3],
                               uint32_t texel[4]) {
    const sampler *self = (const sampler *)base;
    filter_linear(self, GSH_FLOAT32, 1, self->open.data, position, texel);
}

/* Gives the face that `direction` points at, and the normalized position on it. A GPU divides the
 * direction by its largest part. A part that is then NaN loses to any other, and counts as 0. */
static int find_face(const float direction[3], float position[3]) {
    const float largest =
        fmaxf(fmaxf(fabsf(direction[0]), fabsf(direction[1])), fabsf(direction[2]));
    float part[3], size[3];
    for (int i = 0; i < 3; i++) {
        const float scaled = direction[i] / largest;
        part[i] = isnan(scaled) ? 0 : scaled;
        size[i] = isnan(scaled) ? -1 : fabsf(scaled);
    }
    const float x = part[0], y = part[1], z = part[2];
    const int axis = size[2] >= size[0] && size[2] >= size[1] ? 2 : size[1] >= size[0];
    const int face = 2 * axis + (part[axis] < 0);
    const float across[CUBE_FACES][2] = {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}};
    for (int i = 0; i < 2; i++)
        position[i] = (across[face][i] + 1) / 2;
    return face;
}

/* A layer's number is unsigned to the hardware, so a negative one is past the last. */
static void fetch_layer(const gsh_cpu_texture *base, const float position[3], uint32_t layer,
                        uint32_t texel[4]) {
    const sampler *self = (const sampler *)base;
    const int32_t kind = self->format.kind;
    const int64_t faces = kind >= GSH_ARRAY_CUBEMAP ? CUBE_FACES : 1;
    const int64_t last = kind == GSH_ARRAY_PLAIN ? 0 : self->format.extent[2] / faces - 1;
    const int64_t first = (layer < last ? layer : last) * faces;
    float on_face[3] = {0};
    if (faces == 1)
        fetch_image(self, first, position, texel);
    else
        fetch_image(self, first + find_face(position, on_face), on_face, texel);
}

static void fetch_index(const gsh_cpu_texture *base, int32_t index, uint32_t texel[4]) {
    const sampler *self = (const sampler *)base;
    if (index >= 0 && index < self->format.extent[0])
        read_texel(self, self->open.data + index * self->open.strides[0], texel);
}

/* A fraction that rounds to 1 moves the texels on by one. */
static void gather(const gsh_cpu_texture *base, float x, float y, int32_t channel,
                   uint32_t texels[4]) {
    static const int corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const sampler *self = (const sampler *)base;
    const int64_t column = floor_to_index(to_texels(self, 0, x) - 0.5 + 0.5 / TEXTURE_WEIGHT_STEPS);
    const int64_t row = floor_to_index(to_texels(self, 1, y) - 0.5 + 0.5 / TEXTURE_WEIGHT_STEPS);
    for (int i = 0; i < 4; i++) {
        const int64_t offset =
            address(self, 0, column + corners[i][0]) + address(self, 1, row + corners[i][1]);
        uint32_t texel[4] = {0};
        if (offset >= 0)
            read_texel(self, self->open.data + offset, texel);
        texels[i] = offset < 0 ? self->sampling.border[channel & 3] : texel[channel & 3];
    }
}

gsh_status cpu_texture_create(backend_device *device, const texture_source *source,
                              const array_format *format, const texture_format *sampling,
                              native_texture *texture) {
    sampler *self = malloc(sizeof *self);
    if (!self)
        return fail_host_memory(sizeof *self);
    const int64_t row_bytes = !source->array && format->ndim == 2
                                  ? source->pitch
                                  : format->texel_bytes * format->extent[0];
    *self = (sampler){
        .open = {.base = {GSH_CPU_TEXTURE_TAG, fetch_any, fetch_layer, fetch_index, gather},
                 .data = source->array ? (const char *)source->array : source->memory,
                 .strides = {format->texel_bytes, row_bytes, row_bytes * format->extent[1]}},
        .format = *format,
        .sampling = *sampling,
        .word_bytes = format->texel_bytes / format->words};
    if (format->word_dtype == GSH_FLOAT32 && format->words == 1)
        self->open.base.fetch = sampling->linear ? fetch_float_linear : fetch_float_point;
    /* A signed type's lowest value reads as -1, in the border too. */
    for (int word = 0; sampling->normalized_values && word < format->words; word++) {
        float colour;
        memcpy(&colour, &sampling->border[word], sizeof colour);
        colour = colour < -1 ? -1 : colour;
        memcpy(&self->sampling.border[word], &colour, sizeof colour);
    }
    if (format->kind >= GSH_ARRAY_CUBEMAP) {
        self->sampling.normalized_coords = true;
        self->sampling.address[0] = self->sampling.address[1] = GSH_ADDRESS_CLAMP;
    }
    self->live =
        (live_range){.data = (char *)self, .nbytes = sizeof self->open.base, .kind = LIVE_INTERNAL};
    live_add(&self->live);
    *texture = (uintptr_t)self;
    return GSH_OK;
}

gsh_status cpu_texture_destroy(backend_device *device, native_texture texture) {
    sampler *self = (sampler *)(uintptr_t)texture;
    live_remove(&self->live);
    free(self);
    return GSH_OK;
}
