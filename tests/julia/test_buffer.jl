const CUBE = reshape(collect(1:105), 3, 5, 7)

test("every element type makes the round trip") do
    for T in (Bool, Int8, UInt16, UInt64, Float16, Float32, ComplexF64)
        a = T[1, 0, 1]
        back = upload(b -> Array(b), a)
        @test back == a && eltype(back) === T
    end
end

test("a buffer converts to an array, and has a zero") do
    v = upload(Int32[1, 2])
    @test Vector{Float64}(v)::Vector{Float64} == convert(Array, v)::Vector{Int32} == [1, 2]
    @test zero(v)::Buffer{Int32,1} == [0, 0]
end

test("arrays as users bring them upload as their clean copies") do
    plane, complex = CUBE[:, :, 2], [1+2.0im 3; 4im 5]
    views = [view(CUBE, 2:3, 5:-2:1, :), view(CUBE, 2, :, 3), view(CUBE, [3, 1], :, 1),
             view(CUBE, 4:3:40), view(CUBE, 4:3, :, 1), view(plane', 2:2:4, :)]
    for a in Any[views..., CUBE, plane', [1, 2]', complex', transpose(complex), 2:3:11,
                 PermutedDimsArray(CUBE, (3, 1, 2)), reshape(1:6, 2, 3), plane .> 20,
                 reinterpret(Float64, complex), Diagonal([1, 2]), sparse([0 1; 2 0]), Any[1, 2.5],
                 fill(3), zeros(Int, 3, 0, 2)]
        @test upload(b -> Array(b), a) == collect(a)
    end
end

test("strided host arrays are read where they lie") do
    for a in Any[view(CUBE, 2:3, 5:-2:1, :), view(CUBE[:, :, 1]', 2:3, :),
                 PermutedDimsArray(CUBE, (3, 1, 2))]
        @test GPUShim.readable(Int, a) === a
    end
end

test("an upload converts as Julia does") do
    a = view(CUBE, :, 5:-2:1, :)
    for T in (Int8, UInt64, Float16, ComplexF32)
        @test GPUShim.converts_in_c(T, a) && upload(T, a) == T.(a)
    end
    @test upload(Float32, [0.1, 1e39]) == [0.1f0, Inf32]
    @test TextureArray{Float32}(t -> Array(copyto!(t, a)), undef, size(a)) == a
    buffer = upload(Int8[1, 2])
    @test_throws InexactError copyto!(buffer, [3, 128])
    @test_throws InexactError upload(Bool, [2])
    @test buffer == [1, 2] && upload(Float64, [1 + 0.0im]) == [1]
end

test("a download fills any writable array, and nothing around it") do
    plane = CUBE[:, :, 1]
    buffer, wide = upload(plane), zeros(Int, 5, 10)
    copyto!(view(wide, 2:4, 1:2:9), buffer)
    @test wide[2:4, 1:2:9] == plane && sum(wide) == sum(plane)
    @test copyto!(zeros(Int, 5, 3)', buffer) == plane
    @test copyto!(view(zeros(Int, 3, 5), [3, 1, 2], :), buffer) == plane
    @test Array{Float32}(buffer) isa Matrix{Float32}
    @test copyto!(falses(3), upload([true, false, true])) == [true, false, true]
end

test("views and indices mean what they mean for an Array") do
    buffer = upload(CUBE)
    for indices in Any[(2:3, 5:-2:1, :), (2, :, 3), (4:3:40,), (3:2, :, 1),
                       (CartesianIndex(2, 3), :), (:, :, 1, 1)]
        @test Array(view(buffer, indices...)) == buffer[indices...] == CUBE[indices...]
    end
    @test (buffer[2, 4, 6], buffer[end], buffer[end, begin, end]) ==
          (CUBE[2, 4, 6], 105, CUBE[3, 1, 7])
    @test view(buffer, 2:3, 2:3, 2)[3] == CUBE[2, 3, 2]
    @test (first(buffer), last(buffer)) == (1, 105)
    @test permutedims(buffer, (3, 1, 2)) == permutedims(CUBE, (3, 1, 2))
    @test reshape(buffer, :, 7)' == reshape(CUBE, :, 7)'
    @test reinterpret(Int32, buffer) == reinterpret(Int32, CUBE)
    @test strides(view(buffer, :, 5:-2:1, 1)) == (1, -6)
    @test pointer(view(buffer, 2, 2, :)) == pointer(buffer) + 4 * 8
    @test_throws BoundsError buffer[4, 1, 1]
    @test_throws BoundsError view(buffer, 1:2, 1:2)
    @refuses buffer[[1, 2]] GSH_INVALID_ARGUMENT "integers, ranges and colons"
    @refuses vec(view(buffer, 1:2, :, :)) GSH_SHAPE_MISMATCH "not dense"
    @refuses reshape(buffer, 4, :) GSH_SHAPE_MISMATCH "840 bytes"
end

test("assignments reach the buffer, as they would an Array") do
    function assign!(a)
        a[1, 2, 3] = -1
        a[:, 1, 1] = [7.0, 8.0, 9.0]
        a[2, :, 2:3] .= 0
        a[3, 1:2, 7] .= [1, 2] .* 10
        @views a[:, :, 5] .= a[:, :, 4]
        return a
    end
    @test assign!(upload(CUBE)) == assign!(copy(CUBE))
end

test("a copy is independent, and a view is not") do
    buffer = upload([1, 2, 3])
    copies, part = (copy(buffer), deepcopy(buffer), buffer[:]), view(buffer, 2:3)
    fill!(buffer, 0)
    @test all(==([1, 2, 3]), copies) && part == [0, 0]
end

test("a mapping writes back when it ends, and refuses use afterwards") do
    buffer = upload(CUBE)
    escaped = Mapping(view(buffer, :, 2, 1:2:7)) do host
        @test host == CUBE[:, 2, 1:2:7]
        host[3, 2] = -5
        host
    end
    @test buffer[3, 2, 3] == -5
    @refuses escaped[1, 1] GSH_INVALID_HANDLE "closed"
    @refuses Mapping(host -> host[1, 1, 1] = 0, buffer; access=:read) GSH_READ_ONLY
end

test("registered and wrapped memory is shared") do
    host = zeros(Int, 4, 3)
    register(buffer -> fill!(buffer, 2), view(host, 2, :))
    @test host == [0 0 0; 2 2 2; 0 0 0; 0 0 0]
    owner = upload(CUBE)
    wrapped = unsafe_wrap(Buffer, pointer(owner), (3, 7); strides=(1, 15), readonly=true, owner)
    @test wrapped == CUBE[:, 1, :]
    @refuses fill!(wrapped, 0) GSH_READ_ONLY
    @refuses register(1:3) GSH_INVALID_ARGUMENT "upload it"
end

test("a buffer shows its size, type, device and elements") do
    buffer = upload([1 2 3; 4 5 6])
    @test repr("text/plain", buffer) == "Buffer(2×3 Int64, on $(DEV.id)):\n 1  2  3\n 4  5  6"
    close(buffer)
    @test repr("text/plain", buffer) == "Buffer(2×3 Int64, on $(DEV.id), closed)"
end

test("bad data is refused by name, and changes nothing") do
    buffer = upload([1 2 3; 4 5 6])
    @refuses copyto!(buffer, zeros(Int, 3, 2)) GSH_SHAPE_MISMATCH "the source has size (3, 2)"
    @refuses copyto!(buffer, zeros(DEV, Float32, 2, 3)) GSH_TYPE_MISMATCH "float32"
    @test_throws InexactError copyto!(buffer, [0 0 0; 0 0 0.5])
    @refuses upload(["a"]) GSH_TYPE_MISMATCH "String"
    @refuses upload([1, missing]) GSH_TYPE_MISMATCH "Missing"
    @refuses Buffer{Int8}(undef, -1, -1) GSH_INVALID_ARGUMENT "negative"
    @refuses Buffer{Int8}(undef, 2^32, 2^32) GSH_OUT_OF_RANGE "overflow"
    @refuses Buffer{Int8}(undef, ntuple(Returns(1), 9)) GSH_INVALID_ARGUMENT "9 axes"
    @refuses Buffer{Int8}(undef, 1; memory=:managed) GSH_INVALID_ARGUMENT ":pinned"
    @refuses [x for x in buffer] GSH_NOT_SUPPORTED "Array(buffer)"
    @test buffer == [1 2 3; 4 5 6]
end

test("a broadcast into a Buffer gives what it gives in an Array, and leaves no handle") do
    GC.gc()
    before = count_handles()
    b, a, counter = zeros(DEV, Int, 3, 4), zeros(Int, 3, 4), Ref(0)
    next() = counter[] += 1
    for target in (a, b)
        counter[] = 0
        target .= next.()
        target[:, 1:2] .= [7, 8, 9]
        target[:, 3] .= (4, 5, 6)
        target[1, 2:3] .= 0
    end
    close(b[1, 2:3] .= 0)
    @test Array(b) == a == [7 0 0 10; 8 8 5 11; 9 9 6 12]
    close(b)
    @test count_handles() <= before
end

test("isequal agrees with hash, as for Arrays") do
    nan, zero = upload([NaN]), upload([0.0])
    @test isequal(nan, nan) && isequal([NaN], nan) && hash(nan) == hash([NaN])
    @test zero == [-0.0] && !isequal(zero, [-0.0])
end

test("a Mapping is written back after its Stream is closed") do
    b, stream = upload([1, 2]), Stream(device=DEV.id)
    mapping = Mapping(b; stream)
    close(stream)
    mapping[1] = 7
    close(mapping)
    @test Array(b) == [7, 2]
    @test Graph(graph -> graph.device, device="cpu") == device("cpu")
end
