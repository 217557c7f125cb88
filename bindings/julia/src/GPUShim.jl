"The GPU through one small, stable C library, with a real CPU device beside it."
module GPUShim

using LinearAlgebra: LinearAlgebra, Adjoint, Transpose, UniformScaling
using SparseArrays: SparseArrays, SparseMatrixCSC

export GPUShimError, SolveError, WaitTimeoutError
export Device, device, devices, properties, compute_capability, has_compute_capability, check_cuda
export memory_stats, allocations, memory_report, memory_limit, set_memory_limit!, trim!
export Stream, Event, default_stream, record, wait_for, synchronize, seconds_since
export Buffer, Mapping, upload, register, count_handles, native, make_current
export TextureArray, Texture, Surface, sample, sample!, resample, resample!
export KernelModule, Kernel, Launch, compile, load_module, kernel, kernels, variable
export compile_log, compiler, bind_texture!, bind_surface!, unbind!
export Graph, add_copy!, add_fill!, add_formula!
export evaluate, evaluate!
export affine_transform, affine_transform!, map_coordinates, map_coordinates!
export zoom, zoom!, shift, shift!, rotate, spline_filter, spline_filter!
export sort_by_key, sort_by_key!, adjacent_difference, adjacent_difference!
export argsort, take, compress, histogram, arange!, linspace!
export CSRMatrix, Solver, SolveResult, solve, solve!, update!, with_values
export Operator, Preconditioner, Communicator, rigid_body_modes

include("raw/Raw.jl")
using .Raw

include("errors.jl")
include("calls.jl")
include("site.jl")
include("resource.jl")
include("device.jl")
include("tracking.jl")
include("stream.jl")
include("layout.jl")
include("numbers.jl")
include("host.jl")
include("buffer.jl")
include("operation.jl")
include("copying.jl")
include("indexing.jl")
include("formula.jl")
include("terms.jl")
include("functions.jl")
include("broadcasting.jl")
include("reducing.jl")
include("mapping.jl")
include("borrowing.jl")
include("array.jl")
include("texture.jl")
include("progress.jl")
include("resampling.jl")
include("filters.jl")
include("moving.jl")
include("module.jl")
include("arguments.jl")
include("kernel.jl")
include("graph.jl")
include("sorting.jl")
include("selecting.jl")
include("scanning.jl")
include("communicator.jl")
include("matrix.jl")
include("operator.jl")
include("solver.jl")

for make in (:Stream, :record, :upload, :register, :Mapping, :TextureArray, :Texture, :Surface,
             :resample, :compile, :load_module, :kernel, :variable, :Graph, :CSRMatrix, :Solver,
             :Preconditioner)
    @eval $make(f::Function, arguments...; options...) = closing(f, $make(arguments...; options...))
end

for name in (:sample, :resample, :affine_transform, :map_coordinates, :sort_by_key,
             :adjacent_difference, :evaluate, :solve, :zoom, :shift, :rotate, :spline_filter)
    @eval @doc $("See [`$name`](@ref).") $(Symbol(name, :!))
end

# CUDA.jl exports these too, and Base.Threads exports Event. A name that is marked so gives way to
# another module's, where two plain exports would make both unusable. The 2 asks for no warning.
const YIELDING = (:compute_capability, :default_stream, :device, :devices, :record, :synchronize,
                  :Event)
foreach(name -> Base.deprecate(GPUShim, name, 2), YIELDING)

end
