# SciPy's filters, in Julia's axes: first axis first, counted from 1.

"Reads one value for all of `count` axes, or one for each."
function for_each_axis(given, count::Int, what::String)
    values = given isa Union{Tuple,AbstractVector} ? collect(given) : fill(given, count)
    length(values) == count || refuse(:GSH_SHAPE_MISMATCH,
        "$what must be one value, or one for each of $count axes, not $(length(values))")
    return values
end

function as_axes(dims, n::Int)
    axes = dims isa Colon ? collect(1:n) : Int[dims...]
    length(axes) <= n && all(in(1:n), axes) ||
        refuse(:GSH_OUT_OF_RANGE, "dims is $dims, but the data has $n axes")
    return axes
end

function describe_filter(kind, axes; mode=:reflect, cval::Number=0, progress::Bool=false,
                         size=0, origin=0, sigma=0, order=0, truncate=4, rank=0, percentile=0)
    each(T, given, what) = padded(T, for_each_axis(given, length(axes), what), Val(8))
    modes = [code_of(EXTEND, name) for name in for_each_axis(mode, length(axes), "mode")]
    desc = Ref(gsh_filter_desc(; kind, numbering=GSH_AXES_FORTRAN, rank, percentile,
        axis_count=isempty(axes) ? GSH_NO_AXES : length(axes), axes=each(Int32, axes, "dims"),
        mode=each(Int32, modes, "mode"), order=each(Int32, order, "order"),
        size=each(Int64, size, "size"), origin=each(Int64, origin, "origin"),
        sigma=each(Float64, sigma, "sigma"), truncate=truncate == 4 ? 0 : truncate,
        watching(progress)...))
    call(gsh_filter_set_cval, desc, Ref(c_number(cval)))
    return desc
end

# Each of these reads a filter's own arguments, and gives its weights, its axes and its settings.

along_line(n, weights::Data; dims=1, options...) = weights, as_axes(dims, n), options
weighted(n, weights::Data; dims=:, options...) = weights, as_axes(dims, n), options
plain(n; dims=:, options...) = nothing, as_axes(dims, n), options
boxed(n, size; options...) = plain(n; size, options...)
boxed_line(n, size; dims=1, options...) = plain(n; dims, size, options...)
windowed(n, size=0; footprint=nothing, dims=:, options...) =
    footprint, as_axes(dims, n), (; size, options...)
ranked(n, rank::Integer, size...; options...) = windowed(n, size...; rank, options...)
by_share(n, percentile::Real, size...; options...) = windowed(n, size...; percentile, options...)
gaussian_line(n, sigma; dims=1, options...) = gaussian(n, sigma; dims, options...)

function gaussian(n, sigma; radius=nothing, truncate=4, options...)
    # To C a truncate of 0 is the default.
    size = isnothing(radius) ? Int(truncate == 0) : 2 .* radius .+ 1
    return plain(n; sigma, size, truncate, options...)
end

function edges(n; dims::Integer=1, mode=:reflect, options...)
    axes = union(as_axes(dims, n), 1:n)
    return nothing, axes, (; mode=for_each_axis(mode, n, "mode")[axes], options...)
end

function filter_into(out::Data, data::Data, kind, read, arguments...;
                     device=nothing, stream=nothing, options...)
    weights, axes, settings = read(ndims(data), arguments...; options...)
    queue = queue_for(stream, device, data, weights, out)
    return run_watched(out, gsh_view_filter, queue, input(data),
                       isnothing(weights) ? C_NULL : input(weights),
                       describe_filter(kind, axes; settings...))
end

function filtered(data::Data, kind, read, arguments...; device=nothing, stream=nothing, options...)
    queue = queue_for(stream, device, data, arguments...)
    T = element_type(data)
    if any(each -> each isa Data && eltype(each) <: Complex, arguments)
        T = promote_type(T, ComplexF32)
    end
    return new_result(T, size(data), queue, data) do out
        filter_into(out, data, kind, read, arguments...; stream=queue, options...)
    end
end

const WINDOW = "[size]; footprint, dims=:, origin=0"
const SPREAD = "truncate=4, radius"

for (name, kind, read, arguments) in (
    (:correlate1d, GSH_APPLY_CORRELATE_1D, along_line, ", weights; dims=1, origin=0"),
    (:convolve1d, GSH_APPLY_CONVOLVE_1D, along_line, ", weights; dims=1, origin=0"),
    (:correlate, GSH_APPLY_CORRELATE, weighted, ", weights; dims=:, origin=0"),
    (:convolve, GSH_APPLY_CONVOLVE, weighted, ", weights; dims=:, origin=0"),
    (:gaussian_filter, GSH_APPLY_GAUSSIAN, gaussian, ", sigma; dims=:, order=0, $SPREAD"),
    (:gaussian_filter1d, GSH_APPLY_GAUSSIAN, gaussian_line, ", sigma; dims=1, order=0, $SPREAD"),
    (:gaussian_gradient_magnitude, GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE, gaussian,
     ", sigma; dims=:, $SPREAD"),
    (:gaussian_laplace, GSH_APPLY_GAUSSIAN_LAPLACE, gaussian, ", sigma; dims=:, $SPREAD"),
    (:uniform_filter, GSH_APPLY_UNIFORM, boxed, ", size; dims=:, origin=0"),
    (:uniform_filter1d, GSH_APPLY_UNIFORM, boxed_line, ", size; dims=1, origin=0"),
    (:sobel, GSH_APPLY_SOBEL, edges, "; dims=1"),
    (:prewitt, GSH_APPLY_PREWITT, edges, "; dims=1"),
    (:laplace, GSH_APPLY_LAPLACE, plain, "; dims=:"),
    (:minimum_filter, GSH_APPLY_MINIMUM, windowed, ", $WINDOW"),
    (:maximum_filter, GSH_APPLY_MAXIMUM, windowed, ", $WINDOW"),
    (:minimum_filter1d, GSH_APPLY_MINIMUM, boxed_line, ", size; dims=1, origin=0"),
    (:maximum_filter1d, GSH_APPLY_MAXIMUM, boxed_line, ", size; dims=1, origin=0"),
    (:median_filter, GSH_APPLY_MEDIAN, windowed, ", $WINDOW"),
    (:rank_filter, GSH_APPLY_RANK, ranked, ", rank, $WINDOW"),
    (:percentile_filter, GSH_APPLY_PERCENTILE, by_share, ", percentile, $WINDOW"),
)
    name! = Symbol(name, :!)
    text = """
        $name(data$arguments, mode=:reflect, cval=0, progress=false, device, stream)
        $(name!)(out, data, ...)

    As `scipy.ndimage.$name`, along `dims`. A new result has the data's type, and is a Buffer if
    `data` is one. `out` may have any type, and may be `data`.
    """
    @eval begin
        export $name, $(name!)
        @doc $text $name(data::Data, given...; options...) =
            filtered(data, $kind, $read, given...; options...)
        @doc $text $(name!)(out::Data, data::Data, given...; options...) =
            filter_into(out, data, $kind, $read, given...; options...)
    end
end
