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
@noinline function failure(status::Int32, f=nothing)
    thrown = pop!(task_local_storage(), :gpushim_thrown, nothing)  # by an Operator's function
    isnothing(thrown) || return thrown
    text = Vector{UInt8}(undef, gsh_error_get_message(C_NULL, 0) + 1)
    gsh_error_get_message(text, length(text))
    pop!(text)
    message = String(text)
    in_c_terms = status != GSH_COMPILE_ERROR &&
                 f ∉ (gsh_formula_describe, gsh_formula_run, gsh_graph_add_formula)
    if in_c_terms && occursin(r"shape \(\d+, \d|\baxis \d|\w\[\d", message)
        message *= " (in C's terms: axes in the reverse of Julia's order, counted from 0)"
    end
    return GPUShimError(Symbol(read_text(gsh_status_get_name, status)), message)
end
