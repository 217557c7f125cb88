const KEYS = [mod(37i, 23) - 5 for i in 1:100]

test("sorting agrees with Base, and its indices count from 1") do
    buffer = upload(KEYS)
    for rev in (false, true)
        @test sort(buffer; rev) == sort(KEYS; rev)
        @test sortperm(buffer; rev) == sortperm(KEYS; rev)
    end
    @test sort_by_key(KEYS, 1:100) == (sort(KEYS), sortperm(KEYS))
    keys, flags = [3, 1, 2], BitVector([true, false, false])
    sort_by_key!(keys, flags)
    @test (keys, flags) == ([1, 2, 3], [false, false, true])
    sort!(view(buffer, 1:2:100))
    @test buffer[1:2:100] == sort(KEYS[1:2:100]) && buffer[2:2:100] == KEYS[2:2:100]
    @test isempty(sortperm(upload(Int[])))
end

test("searching agrees with Base, and never rounds a query") do
    queries = [-9 0 3; 17 18 -5]
    for rev in (false, true), search in (searchsortedfirst, searchsortedlast)
        keys = sort(KEYS; rev)
        @test search(upload(keys), queries; rev) == [search(keys, query; rev) for query in queries]
        @test search(upload(keys), 3.0; rev) === search(keys, 3; rev)
    end
    @test searchsortedlast(upload(Float32[0.1]), 0.1) == searchsortedlast(Float32[0.1], 0.1) == 0
    @refuses searchsortedfirst(upload(Float32[0.1]), upload([0.1])) GSH_TYPE_MISMATCH "float64"
end

test("running sums, differences and reductions agree with Base") do
    buffer = upload(KEYS)
    @test cumsum(buffer) == cumsum!(zero(KEYS), buffer) == cumsum(KEYS)
    @test cumsum(buffer; exclusive=true) == cumsum(KEYS) - KEYS
    @test diff(buffer) == diff(KEYS) && diff(buffer, 2) == diff(diff(KEYS))
    @test adjacent_difference(cumsum(KEYS)) == KEYS
    @test (sum(buffer), extrema(buffer), dot(buffer, buffer)) ===
          (sum(KEYS), extrema(KEYS), dot(KEYS, KEYS))
    @test norm(reshape(buffer, 4, 25)') ≈ norm(KEYS)
    @test sum(upload(Int8[100, 100])) === 200
    @test sum!(zeros(DEV, Int, 1), buffer) == [sum(KEYS)]
    @test sum(upload(Int[])) === 0
    @refuses minimum(upload(Int[])) GSH_SHAPE_MISMATCH
    @refuses cumsum(reshape(buffer, 4, 25)) GSH_SHAPE_MISMATCH "shape (4, 25)"
end
