# Every expected value is what Julia gives on Arrays.

corners(::Type{Bool}) = [false, true]
corners(T::Type{<:Integer}) = unique(T[typemin(T), typemax(T), typemax(T) - 1, 0, 1, 2, 7, 100,
                                       -1 % T, -7 % T])
corners(T::Type{<:AbstractFloat}) =
    T[0, -0.0, 1, -1, 0.1, 2.5, -3.5, 7, 256, 2.0^63, Inf, -Inf, NaN]
corners(T::Type{<:Complex}) = T[1, 2im, -0.5 + 1.5im, 3 - 4im]

outcome(f) = try f() catch e e end
same(a, b) = typeof(a) === typeof(b) &&
    (isequal(a, b) || !(a isa Integer) && (a isa Complex || !iszero(a)) &&
                      isapprox(a, b; rtol=8eps(real(typeof(a)))))

"Gives the first way in which `f.(arguments...)` on Buffers is not as on Arrays, or `nothing`."
function difference(@nospecialize(f), @nospecialize(arguments...); errors=2)
    cases = vec(collect(Iterators.product(map(x -> x isa Vector ? x : [x], arguments)...)))
    expected = Any[outcome(() -> f(case...)) for case in cases]
    any(x -> x isa MethodError, expected) && return nothing
    function on_device(picked)
        given = [x isa Vector ? upload([case[i] for case in cases[picked]]) : x
                 for (i, x) in enumerate(arguments)]
        return outcome(() -> Array(f.(given...)))
    end
    throwing, fine = findall(x -> x isa Exception, expected), findall(x -> x isa Number, expected)
    for i in first(throwing, errors)
        got = on_device([first(fine, 2); i])
        typeof(got) === typeof(expected[i]) || return (f, cases[i], got, expected[i])
    end
    isempty(fine) && return nothing
    got = on_device(fine)
    got isa Exception && return (f, map(typeof, arguments), got)
    i = findfirst(i -> !same(got[i], expected[fine[i]]), eachindex(fine))
    return isnothing(i) ? nothing : (f, cases[fine[i]], got[i], expected[fine[i]])
end

test("functions of one Buffer give Julia's values, types and errors") do
    for T in (Bool, Int8, Float32),
        f in (-, ~, !, abs, abs2, sign, inv, sqrt, log, log1p, exp10, sin, acos, acosh, round,
              floor, signbit, isodd, isnan, angle, float, Bool, UInt8, Int64, Float16)
        @test difference(f, corners(T)) === nothing
    end
    for f in (abs, abs2, conj, real, imag, sqrt, exp, Float64, iszero)
        @test difference(f, corners(ComplexF32)) === nothing
    end
end

test("functions of two Buffers do") do
    for (A, B) in ((Bool, Float32), (UInt8, Int8), (Int64, Int32), (Int64, Float64)),
        f in (+, *, /, ^, div, rem, mod, fld, cld, max, <, ==, xor, <<, >>>)
        @test difference(f, corners(A), corners(B); errors=1) === nothing
    end
    @test difference(min, corners(Float32), corners(Float32)) === nothing
    @test difference(*, corners(ComplexF32), [2.0, -0.5]) === nothing
end

test("a number keeps its own type and its exact value") do
    for T in (UInt8, Float32), x in (-2, 0.1, π, 1 // 3), f in (+, >, <=)
        T === UInt8 && f === (+) && x isa Rational && continue
        @test difference(f, corners(T), x) === nothing
    end
    @test difference(clamp, corners(Float32), 0, 1) === nothing
    @test difference(round, Int8, corners(Float64); errors=9) === nothing
    @test difference(rem, corners(Int64), UInt8) === nothing
end

const U, V = Float32[1 -2 3; 4 0 -6], Int32[10, 20]

test("dotted expressions broadcast, fuse and assign as on Arrays") do
    function work(u, v)
        w = @. u * v + u + 2 - u^2 / 4
        w .+= ifelse.(u .> 0 .&& log.(u) .< 1 .|| isnan.(u), u .^ -1, 0f0)
        w[:, 2] .= v .÷ 3
        @views w[:, 2:3] .= w[:, 1:2] .* Ref(2)
        return 2w - u / 2 + (-u), v' .+ v, identity.(v)
    end
    u, v = upload(U), upload(V)
    for (got, expected) in zip(work(u, v), work(U, V))
        @test got == expected && eltype(got) === eltype(expected)
    end
    @test identity.(v) !== v && (zeros(2, 3) .= v .+ 1) == [11 11 11; 21 21 21]
    @test (similar(v, Float64) .= reshape(v, 2, 1) ./ 4) == V ./ 4
    @test upload(fill(2)) .+ 1 === 3 && size(upload(zeros(0, 2)) .+ 1) == (0, 2)
    @test isequal(@fastmath(sqrt.(u)), @fastmath(sqrt.(U))) && @fastmath(@. u^2 + 1) == U .^ 2 .+ 1
end

test("an expression past a formula's limits runs in parts, and leaves no handle") do
    u = upload(U)
    chain(a) = Broadcast.materialize(foldl((x, i) -> Broadcast.broadcasted(clamp, x, -9, 9 - i),
                                           1:8; init=a))
    GC.gc()
    before = count_handles()
    result = chain(u)
    @test result == chain(U) && count_handles() <= before + 1
end

test("what has no formula is refused with the cure, and an error writes nothing") do
    u, v = upload(U), upload(V)
    @refuses (x -> x + 1).(u) GSH_NOT_SUPPORTED "Array(buffer)"
    @refuses u .+ rand.() GSH_NOT_SUPPORTED "rand"
    @refuses u .+ V GSH_WRONG_DEVICE "upload it"
    @refuses U + u GSH_WRONG_DEVICE "upload it"
    @refuses ifelse.(u .> 0, u, 0) GSH_TYPE_MISMATCH "convert both to Float32"
    @refuses v .// 2 GSH_NOT_SUPPORTED "//"
    @test_throws DimensionMismatch u .+ u'
    @test_throws DimensionMismatch u + v
    @test_throws DimensionMismatch v .= u
    @test_throws "InexactError: Int32(2.5)" v .= v ./ 4
    @test_throws "DomainError with -6.0" u .= sqrt.(u .- (u .== -2) .* u)
    @test u == U && v == V
end

test("a formula's text runs on Buffers or on Arrays, and as a graph's step") do
    u, v = upload(U), upload(V)
    @test evaluate("u * t + 1"; u, t=0.5)::Buffer{Float32,2} == U ./ 2 .+ 1
    @test evaluate("sum(u * v, dims=1)"; u=U, v=V)::Vector == vec(sum(U .* V; dims=1))
    @test evaluate("argmax(u)"; u)[] == argmax(vec(U))
    @test evaluate!(zeros(2), "v // n"; v, n=3) == fld.(V, 3)
    graph = add_formula!(Graph(DEV), v, "v * k"; v, k=2)
    graph(), graph()
    @test v == 4V
    @refuses evaluate("u + w"; u, w=U) GSH_WRONG_DEVICE "upload it"
    @refuses evaluate("u + w"; u) GSH_NOT_FOUND "w"
    message = refusal(() -> evaluate("u + w"; u, w=upload(zeros(4, 5))))
    @test occursin("(2, 3)", message)
end

test("reductions agree with Base and Statistics, along any dims") do
    cube = reshape(Int16[mod(37i, 23) - 9 for i in 1:24], 2, 3, 4)
    buffer = upload(cube)
    for dims in (:, 2, (1, 3), 4), f in (sum, minimum, mean, std)
        got, expected = f(buffer; dims), f(cube; dims)
        got isa Buffer && (got = Array(got))
        @test typeof(got) === typeof(expected) && isapprox(got, expected; nans=true)
    end
    for dims in (:, 2, (1, 3)), f in (argmin, argmax)
        @test f(buffer; dims) == f(cube; dims)
    end
    @test prod(buffer; dims=1) == prod(cube; dims=1) && prod(buffer .> -10) === true
    @test var(buffer; corrected=false) ≈ var(cube; corrected=false)
    @test any(buffer .> 9; dims=3) == any(cube .> 9; dims=3)
    @test all(!iszero, buffer) === all(!iszero, cube)
    for (reduce, f) in (sum => abs2, count => >(0), maximum => sqrt ∘ abs, sum => isfinite)
        @test reduce(f, buffer) === reduce(f, cube)
    end
    @test sum!(zeros(DEV, Int, 2), buffer) == sum!(zeros(Int, 2), cube)
    @test diff(buffer; dims=2) == diff(cube; dims=2)
    @test diff(buffer .> 0; dims=3) == diff(cube .> 0; dims=3)
    @test_throws DomainError sum(sqrt, buffer)
    @test_throws ArgumentError sum(buffer; dims=0)
    @refuses any(buffer) GSH_TYPE_MISMATCH "Int16"
    @refuses sum(x -> 2x, buffer) GSH_NOT_SUPPORTED "dotted expression"
end
