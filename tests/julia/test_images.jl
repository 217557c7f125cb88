const PICTURE = Float64[(7i^2 + 3j^3 + i * j) % 23 for i in 1:5, j in 1:7]

"The values around each element of PICTURE, where it wraps around."
around(rows, columns) =
    [vec(PICTURE[mod1.(i .+ rows, 5), mod1.(j .+ columns, 7)]) for i in 1:5, j in 1:7]

test("a filter's sizes, origins and weights are in Julia's order") do
    wraps = (mode=:wrap,)
    @test uniform_filter(PICTURE, (3, 1); wraps...) ≈ mean.(around(-1:1, 0:0))
    @test maximum_filter(PICTURE, (1, 3); origin=(0, 1), wraps...) == maximum.(around(0:0, -2:0))
    @test minimum_filter1d(PICTURE, 3; dims=2, wraps...) == minimum.(around(0:0, -1:1))
    @test median_filter(PICTURE; footprint=trues(3, 5), wraps...) == median.(around(-1:1, -2:2))
    @test rank_filter(PICTURE, 1, 3; wraps...) == getindex.(sort.(around(-1:1, -1:1)), 2)
    weights = [1 2 3; 4 5 7; 0 1 9]
    @test correlate(PICTURE, weights; wraps...) == dot.(around(-1:1, -1:1), Ref(vec(weights)))
    @test convolve1d(PICTURE, [1.0im, 0, 0]; wraps...) == im * circshift(PICTURE, -1)
    @test sobel(PICTURE; dims=2, mode=(:wrap, :constant))[:, 1] ==
          dot.(around(-1:1, 1:1)[:, 1], Ref([1, 2, 1]))
    bell = exp.(-(-2:2) .^ 2 / 2)
    @test gaussian_filter(PICTURE, (0, 1); radius=2, wraps...) ≈
          dot.(around(0:0, -2:2), Ref(bell / sum(bell)))
    @refuses uniform_filter(PICTURE, (1, 2, 3)) GSH_SHAPE_MISMATCH "size must be"
    @refuses laplace(PICTURE; dims=3) GSH_OUT_OF_RANGE "dims is 3"
end

test("zoom, shift and rotate follow Julia's axes") do
    @test rotate(PICTURE, 90) ≈ rotl90(PICTURE)
    @test shift(PICTURE, (1, -2); mode=:grid_wrap) ≈ circshift(PICTURE, (1, -2))
    @test zoom(PICTURE, (2, 1); order=0, mode=:nearest, grid_mode=true) ==
          repeat(PICTURE; inner=(2, 1))
    coefficients = spline_filter(PICTURE; dims=2)
    @test correlate1d(coefficients, [1, 4, 1] / 6; dims=2, mode=:mirror) ≈ PICTURE
end

test("an array that does not fit is filtered in tiles, and Ctrl-C stops that") do
    # Bytes are compared by C, which matters where Julia compiles nothing.
    bytes = Vector{UInt8}(repeat("azc!~A0", 300 * 300 * 6))
    before, data = copy(bytes), reshape(bytes, 300, 300, 42)
    largest = maximum_filter(data, 3)
    set_memory_limit!(DEV, memory_stats(DEV).live_bytes + 1_000_000)
    Base.exit_on_sigint(false)
    try
        @test vec(maximum_filter(data, 3)) == vec(largest)
        # In tiles this small, the whole would take minutes.
        set_memory_limit!(DEV, memory_stats(DEV).live_bytes + 30_000)
        gaussian_filter!(zeros(UInt8, 2), zeros(UInt8, 2), 2)
        @test_throws InterruptException begin
            run(`sh -c "sleep 0.3; kill -INT $(getpid())"`; wait=false)
            gaussian_filter!(data, data, 2)
        end
        @test bytes == before
    finally
        Base.exit_on_sigint(true)
        set_memory_limit!(DEV, nothing)
    end
end
