/* Address modes and filters in software, with weights as precise as the data. A filter has 1, 2 or
 * 4 taps along each axis: the nearest texel, linear, or the cubic B-spline. */
#ifndef GPUSHIM_KERNEL_FILTER_CUH
#define GPUSHIM_KERNEL_FILTER_CUH

#include <gpushim/kernel/fetch.cuh>

namespace gsh::detail {

GSH_INLINE address_mode address_of(const gsh_image_argument &image, int axis) {
    return image.linear_memory ? address_mode::border : address_mode(image.address[axis]);
}

/* After how many texels the image repeats, or 0. */
GSH_INLINE int period_of(address_mode mode, int extent) {
    return mode == address_mode::wrap ? extent : mode == address_mode::mirror ? 2 * extent : 0;
}

/* Gives the index of the texel that stands at `index`, or -1 for the border. */
GSH_INLINE int locate(int index, int extent, address_mode mode) {
    if (unsigned(index) < unsigned(extent))
        return index;
    const int period = period_of(mode, extent);
    if (period == 0)
        return mode == address_mode::border ? -1 : clamp_index(index, extent);
    index %= period;
    index += index < 0 ? period : 0;
    return index < extent ? index : period - 1 - index;
}

GSH_INLINE bool is_border(const site &texel) {
    return (texel.index[0] | texel.index[1] | texel.index[2]) < 0;
}

template <class Part, int Count>
GSH_INLINE parts<Part, Count> border_of(const gsh_image_argument &image) {
    return convert<Part, Count>(recast<parts<double, 4>>(image.border));
}

template <class Real, int Taps>
struct axis_taps {
    int index[Taps];
    Real weight[Taps];
};

/* `at` is in texels. As in the hardware, NaN is 0. */
template <class Real, int Taps, class Position>
GSH_INLINE axis_taps<Real, Taps> find_taps(Position at, int extent, address_mode mode) {
    constexpr Position far = 3 << 29; /* past any image, yet an int with room for the taps */
    /* Below this, whole periods are exact, fused or not. Above, no place within one is left. */
    constexpr Position exact = sizeof(Position) == sizeof(float) ? 1LL << 24 : 1LL << 53;
    if (const int period = period_of(mode, extent))
        at = -exact < at && at < exact ? at - Position(period) * trunc(at / Position(period)) : 0;
    at = at >= -far ? (at < far ? at : far) : at < -far ? -far : 0;
    if constexpr (Taps > 1)
        at -= Position(0.5);
    const int below = int(at) - (at < Position(int(at)));
    axis_taps<Real, Taps> taps;
    GSH_UNROLL
    for (int tap = 0; tap < Taps; tap++)
        taps.index[tap] = locate(below + tap - (Taps == 4), extent, mode);
    if constexpr (Taps == 1) {
        taps.weight[0] = 1;
    } else if constexpr (Taps == 2) {
        taps.weight[1] = Real(at - Position(below));
        taps.weight[0] = 1 - taps.weight[1];
    } else {
        const Real after = Real(at - Position(below)), before = 1 - after;
        taps.weight[0] = before * before * before * Real(1.0 / 6);
        taps.weight[1] = Real(2.0 / 3) - after * after * (1 - after / 2);
        taps.weight[2] = Real(2.0 / 3) - before * before * (1 - before / 2);
        taps.weight[3] = after * after * after * Real(1.0 / 6);
    }
    return taps;
}

/* Gives the face that a direction points at, and makes it a position on that face, in texels. As in
 * the hardware, a tie goes to z, then to y, and the direction is divided by its largest part. A
 * part that is then NaN loses to any other, and counts as 0. */
template <class Position>
GSH_INLINE int project(parts<Position, 4> &point, int extent) {
    const Position largest = fmax(fmax(fabs(point.at[0]), fabs(point.at[1])), fabs(point.at[2]));
    Position part[3], size[3];
    GSH_UNROLL
    for (int i = 0; i < 3; i++) {
        const Position scaled = point.at[i] / largest;
        size[i] = fmax(Position(fabs(scaled)), Position(-1));
        part[i] = size[i] < 0 ? 0 : scaled;
    }
    const Position x = part[0], y = part[1], z = part[2];
    const int axis = size[2] >= size[0] && size[2] >= size[1] ? 2 : size[1] >= size[0];
    const Position major = axis == 2 ? z : axis == 1 ? y : x;
    const Position s = axis == 2 ? x * major : axis == 1 ? x : -z * major;
    const Position t = axis == 1 ? z * major : -y;
    point.at[0] = (s + 1) * Position(extent) / 2;
    point.at[1] = (t + 1) * Position(extent) / 2;
    return 2 * axis + (major < 0);
}

template <int Axis, class Real, int Count, int Taps, class Read>
GSH_INLINE parts<Real, Count> blend(const axis_taps<Real, Taps> *axes, site texel,
                                    bool are_integers, const Read &read) {
    if constexpr (Axis < 0) {
        return read(texel);
    } else {
        /* At a texel's centre a linear filter gives its very value: the sum starts from the zero
         * that changes nothing, and a neighbour with no weight has no say, even if it is NaN. */
        parts<Real, Count> sum;
        GSH_UNROLL
        for (Real &part : sum.at)
            part = -Real(0);
        GSH_UNROLL
        for (int tap = 0; tap < Taps; tap++) {
            texel.index[Axis] = axes[Axis].index[tap];
            const Real weight = axes[Axis].weight[tap];
            const parts<Real, Count> value =
                blend<Axis - 1, Real, Count>(axes, texel, are_integers, read);
            GSH_UNROLL
            for (int i = 0; i < Count; i++) {
                Real &part = sum.at[i];
                /* A step from one to the other keeps faint detail on a bright ground. */
                if (Taps == 2 && are_integers)
                    part = tap == 0 ? value.at[i] : part + weight * (value.at[i] - part);
                else
                    part = weight != 0 ? part + weight * value.at[i] : part;
            }
        }
        return sum;
    }
}

/* `read` gives the parts of the texel at a site, as they are stored. */
template <class Real, int Count, int Taps, int Ndim, class Position, class Read>
GSH_INLINE parts<Real, Count> filter_in_software(const gsh_image_argument &image, int kind,
                                                 bool holds_narrow_integers,
                                                 parts<Position, 4> point, const Read &read) {
    site first = {{0, 0, 0}, 0, find_layer(image, kind, Ndim, point)};
    if (Ndim == 2 && is_cube(kind))
        first.face = project(point, image.extent[0]);
    axis_taps<Real, Taps> axes[Ndim];
    GSH_UNROLL
    for (int axis = 0; axis < Ndim; axis++) {
        const int extent = image.extent[axis];
        const Position unit = Position(image.coords == coords_normalized ? extent : 1);
        axes[axis] = find_taps<Real, Taps>(point.at[axis] * unit, extent, address_of(image, axis));
    }
    const bool normalized = holds_narrow_integers && image.read == read_normalized;
    const Real largest = Real(image.scale);
    const parts<Real, Count> border = border_of<Real, Count>(image);
    /* The border is chosen after the fetch, so that no branch keeps the fetches apart. */
    auto sum =
        blend<Ndim - 1, Real, Count>(axes, first, holds_narrow_integers, [&](const site &texel) {
            parts<Real, Count> value = read(texel);
            GSH_UNROLL
            for (int i = 0; i < Count; i++) {
                const Real part = is_border(texel) ? border.at[i] : value.at[i];
                value.at[i] = normalized && part < -largest ? -largest : part;
            }
            return value;
        });
    if (normalized) {
        GSH_UNROLL
        for (Real &part : sum.at)
            part /= largest;
    }
    return sum;
}

} // namespace gsh::detail

#endif
