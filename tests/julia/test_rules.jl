# The cases of tests/rules.txt, which Python and Fortran run too.

test("an affine map has SciPy's forms") do
    for (m, n, given, shift, expected) in cases("affine")
        m, n, matrix = parse(Int, m), parse(Int, n), read_array(given)
        offset = shift == "none" ? 0 : read_array(shift)
        data = [sum(Tuple(i) .* 10.0 .^ (0:m-1)) for i in CartesianIndices(ntuple(Returns(7), m))]
        out = zeros(ntuple(Returns(2), n))
        @test gives(() -> affine_transform!(out, data, matrix, offset; order=1), expected)
        m == n && Texture(data; filter=:linear) do texture
            @test gives(() -> resample!(zero(out), texture, matrix, offset), expected)
        end
    end
end

test("a fill rounds floats, and changes no other value") do
    for (type, value, expected) in cases("fill")
        buffer, given = Buffer{TYPES[type]}(undef), read_array(value)
        if startswith(expected, "GSH_")
            @test_throws InexactError fill!(buffer, given)
        else
            @test gives(() -> fill!(buffer, given)[], expected)
        end
    end
    @test_throws InexactError fill!(Buffer{Int64}(undef), big(2)^60 + 1 // 2)
    @test_throws InexactError fill!(Buffer{Float64}(undef), big(10)^400)
    @test fill!(Buffer{Float32}(undef), π)[] == Float32(π)
    @test fill!(Buffer{UInt64}(undef), Int128(2)^64 - 1)[] == typemax(UInt64)
end

test("cval is exact, and a border is kept or refused") do
    for (type, value, expected) in cases("cval")
        data, cval = ones(TYPES[type], 1), read_array(value)
        @test gives(() -> affine_transform(data, [1], 5; order=0, cval)[1], expected)
    end
    for (type, value, expected) in cases("border")
        data, border = ones(TYPES[type], 2), read_array(value)
        outside(texture) = sample(texture, [-5.0])[1]
        @test gives(() -> Texture(outside, data; address=:border, border), expected)
    end
end

test("queries of any type are compared exactly") do
    for (keys, queries, side, order, expected) in cases("search")
        sorted, rev = upload(read_array(keys)), order == "descending"
        for given in (read_array(queries), collect(Number, read_array(queries)))
            @test gives(expected) do
                side == "left" ? Array(searchsortedfirst(sorted, given; rev)) .- 1 :
                Array(searchsortedlast(sorted, given; rev))
            end
        end
    end
    keys = [0, 3, 2^60, 2^60 + 1]
    queries = Real[π, big(2)^60 + 1 // 2, 2^60 + 1, -big(10)^400]
    @test searchsortedlast(upload(keys), queries) == searchsortedlast.(Ref(keys), queries)
end

if DEV.kind === :cpu
    test("work is placed by the rules, on simulated GPUs") do
        library = joinpath(ROOT, "build", "tests", "c", "simulated", "libgpushim.so.1")
        command = `$(Base.julia_cmd()) --project=$(Base.active_project())
                   $(joinpath(@__DIR__, "runtests.jl")) placing`
        output = read(ignorestatus(addenv(command, "GPUSHIM_LIBRARY" => library,
                                          "GPUSHIM_DEVICE" => "cuda")), String)
        @test occursin("2 passed, 0 failed", output)
    end
else
    include("test_placing.jl")
end
