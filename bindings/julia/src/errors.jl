# Exceptions, and how a status becomes one.

"A call was refused or failed. `status` names its C status, such as `:GSH_OUT_OF_RANGE`."
struct GPUShimError <: Exception
    status::Symbol
    message::String
end

"A wait ran out of time. The work goes on."
struct WaitTimeoutError <: Exception
    seconds::Float64
end

Base.showerror(io::IO, e::GPUShimError) = print(io, "GPUShimError(", e.status, "): ", e.message)
Base.showerror(io::IO, e::WaitTimeoutError) =
    print(io, "WaitTimeoutError: not done after ", e.seconds, " s; the work goes on")

refuse(status::Symbol, message::String) = throw(GPUShimError(status, message))

# The message is the thread's, and a task may change threads whenever it yields. Nothing between the
# failed call and these reads yields, and the finalizers that may run only release.
@noinline function failure(status::Int32)
    thrown = pop!(task_local_storage(), :gpushim_thrown, nothing)  # by an Operator's function
    isnothing(thrown) || return thrown
    text = Vector{UInt8}(undef, gsh_error_describe(GSH_AXES_FORTRAN, C_NULL, 0) + 1)
    gsh_error_describe(GSH_AXES_FORTRAN, text, length(text))
    pop!(text)
    return GPUShimError(Symbol(read_text(gsh_status_get_name, status)), String(text))
end
