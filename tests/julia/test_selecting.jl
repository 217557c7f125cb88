const TABLE = [mod(37i + 11j + 5k, 23) - 5 for i in 1:4, j in 1:20, k in 1:3]

test("sorts and running sums go along `dims`, as Base's do") do
    buffer = upload(TABLE)
    for dims in 1:3
        @test sort(buffer; dims, rev=true) == sort(TABLE; dims, rev=true)
        @test argsort(buffer; dims) == mapslices(sortperm, TABLE; dims)
        @test cumsum(buffer; dims) == cumsum(TABLE; dims)
    end
    @test sort!(buffer; dims=2) == sort(TABLE; dims=2)
    @refuses sort(buffer; dims=4) GSH_OUT_OF_RANGE "dims is 4"
end

test("indices count from 1, and one out of range is named") do
    buffer, indices = upload(TABLE), [20 1; 2 2; 7 19]
    @test buffer[upload(indices)] == TABLE[indices]
    @test take(buffer, indices; dims=2) == take(TABLE, indices; dims=2) == TABLE[:, indices, :]
    @refuses take(buffer, [1 1; 1 1; 0 1]) GSH_OUT_OF_RANGE "indices(3, 1) is 0"
    @refuses take(buffer, [-1]; dims=3) GSH_OUT_OF_RANGE "from 1 to 3"
end

test("a mask selects as Base's does") do
    buffer, mask = upload(TABLE), TABLE .> 3
    @test buffer[upload(mask)] == compress(mask, TABLE) == TABLE[mask]
    @test compress(mask[1, :, :], buffer; dims=2) == TABLE[:, mask[1, :, :]]
    @test compress(mask[:, 1, 1], buffer; dims=1) == TABLE[mask[:, 1, 1], :, :]
    @test findall(upload(vec(mask))) == findall(vec(mask))
    @refuses compress(reshape(mask, 3, 20, 4), buffer) GSH_SHAPE_MISMATCH
end

test("a histogram's last bin is closed") do
    values = Float32[0, 0.5, 1, 1.5, 2, 2]
    @test histogram(upload(values), 2) == ([2, 4], [0, 1, 2])
    @test histogram(values, 2; range=(1, 5)) == ([4, 0], [1, 3, 5])
    @test histogram(upload(values), [0, 0.25, 1.5])[1] == [1, 3]
end

test("evenly spaced values fill a Buffer in Julia's order") do
    @test arange!(zeros(DEV, Int16, 2, 3)) == reshape(1:6, 2, 3)
    @test arange!(zeros(DEV, Float32, 3), 1, -0.5) == [1, 0.5, 0]
    @test linspace!(zeros(DEV, Float64, 5), 0, 1) == range(0, 1, 5)
    @test linspace!(zeros(DEV, Float64, 4), 0, 1; endpoint=false) == 0:0.25:0.75
end
