# What Pkg.test runs. GPUSHIM_DEVICE picks the device, and arguments pick files by topic.

# Statistics comes with Julia, but as a test dependency Pkg would look for it in a registry.
push!(LOAD_PATH, "@stdlib")

using GPUShim, LinearAlgebra, SparseArrays, Statistics, Test
using GPUShim: Raw

const ROOT = dirname(dirname(@__DIR__))
const DEV = device()
const TOPICS = ["abi", "names", "pins", "library", "device", "buffer", "lifetime", "texture",
                "kernel", "algorithm", "selecting", "formula", "images", "solver", "ranks", "rules",
                "docs"]
const EXPORTS = filter(name -> Base.isexported(GPUShim, name), names(GPUShim; all=true))
const OUTCOMES = Bool[]

function test(f, name::String)
    set = @testset "$name" begin
        f()
    end
    failed = any(result -> result isa Union{Test.Fail,Test.Error}, set.results)
    push!(OUTCOMES, set.n_passed > 0 && !failed)
end

"Gives what `f` throws, as text that starts with its type and status."
function refusal(f)
    try
        f()
    catch e
        return sprint(showerror, e)
    end
    return "nothing was thrown"
end

refuses(f, status::Symbol, words="") =
    Regex("^GPUShimError\\($status\\).*\\Q$words\\E", "s") => refusal(f)

macro refuses(expression, status, words="")
    return esc(quote
        pattern, message = refuses(() -> $expression, $(QuoteNode(status)), $words)
        $(Expr(:macrocall, Symbol("@test"), __source__, :(occursin(pattern, message))))
    end)
end

include("rules.jl")

try
    @testset "GPUShim on $(DEV.id)" begin
        for topic in (isempty(ARGS) ? TOPICS : ARGS)
            include("test_$topic.jl")
        end
    end
finally
    # tools/dev counts by this line.
    println("Julia tests: $(count(OUTCOMES)) passed, $(count(!, OUTCOMES)) failed")
end
