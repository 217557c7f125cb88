"Gives what each of `wanted` means, or `missing`, in a module that uses `packages` in that order."
function meanings(wanted, packages...)
    scope = Module()
    for package in packages
        Core.eval(scope, Expr(:using, Expr(:., fullname(package)...)))
    end
    return Any[try Core.eval(scope, name) catch; missing end for name in wanted]
end

meanings_in(package, wanted) = Any[getglobal(package, name) for name in wanted]

# These export what the real packages do, each name with a value of its own.
module Exporting
for name in (:CUDA, :MPI)
    lines = filter(!startswith("# "), readlines(joinpath(@__DIR__, "mock", "$name.txt")))
    exported = Symbol.(split(join(lines, ' ')))
    constants = [:(const $each = $("$name.$each")) for each in exported]
    @eval baremodule $name; $(Expr(:export, exported...)); $(constants...); end
end
end

test("every name of Julia's own libraries, CUDA.jl and MPI.jl keeps its meaning beside GPUShim") do
    @test length(names(Exporting.CUDA)) > 200
    for other in (Base, Threads, LinearAlgebra, SparseArrays, Statistics,
                  Exporting.CUDA, Exporting.MPI)
        shared = filter(name -> Base.isexported(other, name), EXPORTS)
        @test shared ⊆ GPUShim.YIELDING
        @test isequal(meanings(shared, GPUShim, other), meanings_in(other, shared))
        @test isequal(meanings(shared, other, GPUShim), meanings_in(other, shared))
    end
end

test("a name that gives way to CUDA.jl is GPUShim's where that is not used, with no warning") do
    wanted = GPUShim.YIELDING
    @test isequal(@test_nowarn(meanings(wanted, GPUShim)), meanings_in(GPUShim, wanted))
end
