# Reads tests/rules.txt.

const TYPES = Dict("int8" => Int8, "uint8" => UInt8, "int64" => Int64, "float32" => Float32,
                   "float64" => Float64, "complex128" => ComplexF64)

cases(rule) = [split(line, " | ")[2:end] for line in eachline(joinpath(ROOT, "tests", "rules.txt"))
               if startswith(line, "$rule |")]

"Gives a number where the rank is 0."
function read_array(field)
    head, words = split.(split(field, ':'))
    T, dims = TYPES[head[1]], parse.(Int, head[3:end])
    values = reinterpret(T, parse.(real(T), words))
    isempty(dims) && return only(values)
    return permutedims(reshape(collect(values), reverse(dims)...), length(dims):-1:1)
end

function gives(f, expected)
    startswith(expected, "GSH_") && return startswith(refusal(f), "GPUShimError($expected)")
    return isequal(f(), read_array(expected))
end
