/* gsh::texture, a kernel's parameter that takes a texture of one type, axis count and kind. */
#ifndef GPUSHIM_KERNEL_TEXTURE_CUH
#define GPUSHIM_KERNEL_TEXTURE_CUH

#include <gpushim/kernel/filter.cuh>

namespace gsh {

/* `Texel` is a number, a vector such as uchar4 for channels, or for complex data a complex<>,
 * float2 or double2. Floats also take float16 data, and 4 channels also take 3.
 *
 * A point is x, y and z as far as there are axes, in the texture's coordinates, or for a cubemap a
 * direction; and then the layer, which is rounded down and clamped. A filter stays within a layer
 * and a face. Its result is in the data's own units, unless the texture reads normalized values. */
template <class Texel, int Ndim, int Kind = plain>
struct texture : detail::image<Texel, Ndim, Kind> {
    using texel_type = Texel;
    /* Has the texel's parts, as float, or as double for it and for integers past 16 bits. */
    using value_type = detail::value_of<Texel>;

    GSH_INLINE filter_mode filter() const {
        return filter_mode(this->argument.filter);
    }
    /* Axis 0 is x. */
    GSH_INLINE address_mode address(int axis) const {
        return axis == 0   ? detail::address_of(this->argument, 0)
               : axis == 1 ? detail::address_of(this->argument, 1)
                           : detail::address_of(this->argument, 2);
    }
    GSH_INLINE bool normalized_coords() const {
        return this->argument.coords == detail::coords_normalized;
    }
    GSH_INLINE Texel border() const {
        return detail::recast<Texel>(detail::border_of<Part, count>(this->argument));
    }

    /* The texel at an index, as stored. The address modes say what lies outside. */
    template <class... Index>
    GSH_INLINE Texel load(Index... index) const {
        detail::site at = this->site_of(index...);
        GSH_UNROLL
        for (int axis = 0; axis < Ndim; axis++)
            at.index[axis] =
                detail::locate(at.index[axis], this->argument.extent[axis], address(axis));
        at.face = detail::clamp_index(at.face, detail::cube_faces);
        at.layer = detail::clamp_index(at.layer, this->layers());
        const Texel stored = detail::recast<Texel>(read(at));
        return detail::is_border(at) ? border() : stored;
    }

    /* Applies the texture's own filter, as gsh_texture_sample does: in hardware, if that
     * is precise enough. */
    template <class... Coordinate>
    GSH_INLINE value_type fetch(Coordinate... at) const {
        if constexpr (!is_wide) {
            if (!needs_software())
                return detail::recast<value_type>(detail::filter_in_hardware(
                    this->argument, Ndim, Kind, is_narrow_integer, point_of(at...)));
        }
        return filter() == filter_mode::linear ? linear(at...) : interpolate<1>(at...);
    }

    /* Linear interpolation with exact weights, whatever the texture's filter. */
    template <class... Coordinate>
    GSH_INLINE value_type linear(Coordinate... at) const {
        return interpolate<2>(at...);
    }

    /* The cubic B-spline whose coefficients are the texels. It passes through the values that they
     * were prefiltered from; without a prefilter it smooths. */
    template <class... Coordinate>
    GSH_INLINE value_type cubic(Coordinate... at) const {
        return interpolate<4>(at...);
    }

  private:
    using Part = detail::part_of<Texel>;
    using Real = detail::real_of<Part>;
    enum : int { count = detail::count_of<Texel> };
    enum : bool { is_wide = detail::is_same<Real, double> };
    enum : bool { is_narrow_integer = !is_wide && !detail::is_fetched_as_float<Part> };

    /* Linear memory has no filter, and floats that have two parts to a channel are complex. */
    GSH_INLINE bool needs_software() const {
        return this->argument.coarse ||
               (Ndim == 1 && Kind == plain && this->argument.linear_memory) ||
               (detail::is_same<Part, float> && count > 1 && count == 2 * this->channels());
    }

    /* In double if the data or any coordinate is. */
    template <class... Coordinate>
    static GSH_INLINE auto point_of(Coordinate... at) {
        static_assert(sizeof...(at) == texture::all_axes,
                      "give a coordinate for each axis, or a direction, and then any layer");
        using Position = decltype((Real() + ... + at));
        return detail::parts<Position, 4>{{Position(at)...}};
    }

    GSH_INLINE detail::parts<Part, count> read(const detail::site &at) const {
        return detail::unpack<Part, count>(
            detail::read_words<detail::words_of<Part>>(this->argument, Ndim, Kind, at));
    }

    template <int Taps, class... Coordinate>
    GSH_INLINE value_type interpolate(Coordinate... at) const {
        return detail::recast<value_type>(detail::filter_in_software<Real, count, Taps, Ndim>(
            this->argument, Kind, is_narrow_integer, point_of(at...),
            [this](const detail::site &tap) { return detail::convert<Real, count>(read(tap)); }));
    }
};

} // namespace gsh

#endif
