/* Sampling and resampling through the texture's own filter. Only the resampling of one channel in
 * floats is compiled for each number of axes; the other kernels choose at run time. */
#include "texture.h"

#include <gpushim/kernel.cuh>
#include <gpushim/texture.h>
#include <kernels/covers.h>

#ifdef GSH_CPU
#include "texture_host.cuh"
#else
#define UNROLLED GSH_UNROLL
#endif

using namespace gsh::detail;

/* For the typed texture's address_mode and filter.cuh, which cannot include texture.h. */
COVERS(gsh_address_constant, GSH_ADDRESS_CLAMP, GSH_ADDRESS_MIRROR)

static_assert(+gsh::layered == GSH_ARRAY_LAYERED && +gsh::cubemap == GSH_ARRAY_CUBEMAP &&
              +gsh::layered_cubemap == GSH_ARRAY_LAYERED_CUBEMAP);
static_assert(int(gsh::address_mode::border) == GSH_ADDRESS_BORDER &&
              int(gsh::address_mode::wrap) == GSH_ADDRESS_WRAP &&
              int(gsh::address_mode::mirror) == GSH_ADDRESS_MIRROR);
static_assert(int(gsh::filter_mode::linear) == GSH_FILTER_LINEAR &&
              +read_normalized == GSH_READ_NORMALIZED &&
              +coords_normalized == GSH_COORDS_NORMALIZED);
static_assert(sizeof(gsh_image_argument) == 128 && sizeof(gsh::texture<float, 3>) == 128 &&
              sizeof(gsh::surface<float, 3>) == 128);

namespace {

using four = parts<double, 4>;

/* What applies the filter: the hardware, or software in one of these types. */
enum class method { hardware, floats, doubles };

template <class Part, class Words>
GSH_INLINE four widen_words(Words words) {
    constexpr int count = sizeof words / sizeof(Part);
    return convert<double, 4>(unpack<Part, count>(words));
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

GSH_INLINE four read_texel(const gsh_image_argument &image, int ndim, const site &at) {
    const int dtype = image.dtype;
    if (dtype == GSH_COMPLEX64 || dtype == GSH_FLOAT32 || dtype == GSH_FLOAT16)
        return widen_words<float>(read_words<float4>(image, ndim, image.kind, at));
    const int4 words = read_words<int4>(image, ndim, image.kind, at);
    if (dtype == GSH_FLOAT64 || dtype == GSH_COMPLEX128)
        return widen_words<double>(words);
    if (dtype == GSH_INT64 || dtype == GSH_UINT64)
        return dtype == GSH_INT64 ? widen_words<long long>(words)
                                  : widen_words<unsigned long long>(words);
    return dtype == GSH_UINT32 ? widen_words<unsigned>(words) : widen_words<int>(words);
}

template <int Ndim>
GSH_INLINE four filter(const texture_reader &reader, const four &point) {
    const gsh_image_argument &image = reader.image;
    const auto read = [&](const site &at) { return read_texel(image, Ndim, at); };
    return image.filter == GSH_FILTER_LINEAR
               ? filter_in_software<double, 4, 2, Ndim>(image, image.kind, false, point, read)
               : filter_in_software<double, 4, 1, Ndim>(image, image.kind, reader.narrow_integers,
                                                        point, read);
}

/* The linear filter of data that is `coarse`. */
template <int Count, int Ndim>
GSH_INLINE parts<float, Count> filter_floats(const gsh_image_argument &image, int kind,
                                             bool holds_integers, const parts<float, 4> &point) {
    return filter_in_software<float, Count, 2, Ndim>(
        image, kind, holds_integers, point, [&](const site &at) {
            return holds_integers ? convert<float, Count>(
                                        unpack<int, Count>(read_words<int4>(image, Ndim, kind, at)))
                                  : unpack<float, Count>(read_words<float4>(image, Ndim, kind, at));
        });
}

template <class Real>
GSH_INLINE void store(const texture_reader &reader, int64_t index, const parts<Real, 4> &value) {
    GSH_UNROLL
    for (int i = 0; i < 4; i++)
        if (i < reader.parts)
            static_cast<Real *>(reader.out)[index * reader.parts + i] = value.at[i];
}

template <method Method>
GSH_INLINE void evaluate(const texture_reader &reader, const four &point, int64_t index) {
    const gsh_image_argument &image = reader.image;
    if constexpr (Method == method::doubles) {
        const four value = image.ndim == 1   ? filter<1>(reader, point)
                           : image.ndim == 2 ? filter<2>(reader, point)
                                             : filter<3>(reader, point);
        if (reader.writes_doubles)
            store(reader, index, value);
        else
            store(reader, index, convert<float, 4>(value));
    } else if constexpr (Method == method::floats) {
        const parts<float, 4> at = convert<float, 4>(point);
        const bool integers = reader.narrow_integers;
        store(reader, index,
              image.ndim == 1   ? filter_floats<4, 1>(image, image.kind, integers, at)
              : image.ndim == 2 ? filter_floats<4, 2>(image, image.kind, integers, at)
                                : filter_floats<4, 3>(image, image.kind, integers, at));
    } else {
        store(reader, index,
              filter_in_hardware(image, image.ndim, image.kind, reader.narrow_integers, point));
    }
}

template <method Method>
GSH_INLINE void sample(const sample_arguments &job) {
    const int64_t step = int64_t(gridDim.x) * blockDim.x;
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < job.count; i += step) {
        four point = {};
        GSH_UNROLL
        for (int column = 0; column < 4; column++) {
            const int64_t at = i * job.columns + column;
            if (column < job.columns)
                point.at[column] = job.doubles ? static_cast<const double *>(job.points)[at]
                                               : static_cast<const float *>(job.points)[at];
        }
        evaluate<Method>(job.reader, point, i);
    }
}

/* A thread's first output. */
struct place {
    int64_t plane, row, column;
};

#ifndef GSH_CPU
/* A texture unit serves four lanes at a time, and a square of them shares the most texels. */
GSH_INLINE place find_place(const resample_arguments &job, int ndim) {
    unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
    if (RESAMPLE_WARP_ROWS > 1 && ndim == 3) {
        const unsigned quad = threadIdx.x / 4, across = RESAMPLE_WARP_COLUMNS / 2;
        column = blockIdx.x * RESAMPLE_WARP_COLUMNS + quad % across * 2 + threadIdx.x % 2;
        row = row * RESAMPLE_WARP_ROWS + quad / across * 2 + threadIdx.x / 2 % 2;
    }
    const unsigned plane = (blockIdx.z * blockDim.z + threadIdx.z) * RESAMPLE_DEPTH;
    return {job.first_plane + plane, job.first_row + row, job.first_column + column};
}
#endif

/* Calls `make` with the first output of each of the thread's runs of planes. */
template <class Make>
GSH_INLINE void each_place(const resample_arguments &job, [[maybe_unused]] int ndim, Make make) {
#ifdef GSH_CPU
    place at = {job.first_plane + (blockIdx.z * blockDim.z + threadIdx.z) * RESAMPLE_DEPTH,
                job.first_row + blockIdx.y * blockDim.y + threadIdx.y,
                job.first_column + (blockIdx.x * blockDim.x + threadIdx.x) * RESAMPLE_HOST_COLUMNS};
    const int64_t end = min(at.column + RESAMPLE_HOST_COLUMNS, job.columns);
    for (; at.column < end && at.row < job.rows && at.plane < job.planes; at.column++)
        make(at);
#else
    const place at = find_place(job, ndim);
    if (at.column < job.columns && at.row < job.rows)
        make(at);
#endif
}

/* In double, since the terms may be far larger than their sum. */
GSH_INLINE double coordinate(const double *map, const place &at) {
    return map[0] * double(at.plane) + map[1] * double(at.row) + map[2] * double(at.column) +
           map[3];
}

GSH_INLINE int64_t index_of(const resample_arguments &job, const place &at) {
    return (at.plane * job.rows + at.row) * job.columns + at.column;
}

template <method Method>
GSH_INLINE void resample(const resample_arguments &job, place at) {
    const int64_t end = at.plane + RESAMPLE_DEPTH;
#ifndef GSH_CPU
#pragma unroll 1
#endif
    for (; at.plane < end && at.plane < job.planes; at.plane++) {
        const four point = {
            {coordinate(job.map[0], at), coordinate(job.map[1], at), coordinate(job.map[2], at)}};
        evaluate<Method>(job.reader, point, index_of(job, at));
    }
}

template <method Method, class Word, int Ndim, int Depth>
GSH_INLINE void fetch_run(const resample_arguments &job, const float *start, float *values) {
    const gsh_image_argument &image = job.reader.image;
    GSH_UNROLL
    for (int i = 0; i < Depth; i++) {
        parts<float, 4> point = {};
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            point.at[axis] = i == 0 ? start[axis] : start[axis] + float(i) * job.step[axis];
#ifdef GSH_CPU
        values[i] = Method == method::floats
                        ? filter_inside<Ndim>(image, is_same<Word, int>, point.at)
                    : image.filter == GSH_FILTER_LINEAR ? blend_inside<Ndim>(image, point.at)
                                                        : nearest_inside<Ndim>(image, point.at);
        if (!isnan(values[i]))
            continue;
#endif
        if constexpr (Method == method::hardware)
            values[i] = float(fetch_words<Word>(image.object, Ndim, gsh::plain, point.at, 0));
        else
            values[i] = filter_floats<1, Ndim>(image, gsh::plain, is_same<Word, int>, point).at[0];
    }
}

/* The texture units bound this kernel, so a thread that would see only the border spares them. */
template <method Method, int Ndim>
GSH_INLINE void resample_scalars(const resample_arguments &job, const place &at) {
    constexpr int depth = Ndim == 1 ? 1 : RESAMPLE_DEPTH;
    float start[Ndim], values[depth];
    bool outside = false;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        const float first = start[axis] = float(coordinate(job.map[axis], at));
        const float last = first + float(depth - 1) * job.step[axis];
        outside |= (first < job.low[axis]) & (last < job.low[axis]);
        outside |= (first > job.high[axis]) & (last > job.high[axis]);
    }
    if (outside) {
        GSH_UNROLL
        for (float &value : values)
            value = job.outside;
    } else if (job.reader.narrow_integers &&
               (Method == method::floats || !job.reader.image.normalized_values)) {
        fetch_run<Method, int, Ndim, depth>(job, start, values);
    } else {
        fetch_run<Method, float, Ndim, depth>(job, start, values);
    }
    float *out = static_cast<float *>(job.reader.out);
    const int64_t index = index_of(job, at), stride = job.rows * job.columns;
    /* Streaming stores leave the cache to the texels, which the next planes read again. */
    UNROLLED
    for (int i = 0; i < depth; i++)
        if (at.plane + i < job.planes)
            __stcs(out + index + i * stride, values[i]);
}

} // namespace

#define DEFINE_RESAMPLE(name, ndim, ...)                                                           \
    DEFINE_KERNEL(name) {                                                                          \
        each_place(job, ndim, [&](const place &at) { __VA_ARGS__(job, at); });                     \
    }

#define DEFINE_GENERAL(how)                                                                        \
    DEFINE_KERNEL(sample_in_##how) {                                                               \
        sample<method::how>(job);                                                                  \
    }                                                                                              \
    DEFINE_RESAMPLE(resample_in_##how, job.reader.image.ndim, resample<method::how>)

#define DEFINE_SCALARS(how)                                                                        \
    DEFINE_RESAMPLE(resample_1d_in_##how, 1, resample_scalars<method::how, 1>)                     \
    DEFINE_RESAMPLE(resample_2d_in_##how, 2, resample_scalars<method::how, 2>)                     \
    DEFINE_RESAMPLE(resample_3d_in_##how, 3, resample_scalars<method::how, 3>)

DEFINE_GENERAL(hardware)
DEFINE_GENERAL(floats)
DEFINE_GENERAL(doubles)
DEFINE_SCALARS(hardware)
DEFINE_SCALARS(floats)
