"The C API, name for name. A descriptor's constructor sets its size, and zeroes what is not given."
module Raw

import Libdl

const SONAME = "libgpushim.so.1"

library::String = SONAME

function __init__()
    given = get(ENV, "GPUSHIM_LIBRARY", "")
    path = isempty(given) ? SONAME : given
    advice = isempty(given) ? "install it, or set GPUSHIM_LIBRARY to its path" :
             "GPUSHIM_LIBRARY names it; correct or unset that variable"
    opened = try
        Libdl.dlopen(path)
    catch cause
        error("cannot load $path: $advice\n", sprint(showerror, cause))
    end
    # A function is looked up at its first call, by when the working folder may have changed.
    global library = abspath(Libdl.dlpath(opened))
    if isnothing(Libdl.dlsym(opened, :gsh_library_get_version; throw_error=false))
        error("$path is not gpushim: $advice")
    end
end

macro declare(declaration)
    (name, parameters...), result = declaration.args[1].args, declaration.args[2]
    call = :(library.$name($(parameters...))::$result)
    # Otherwise a long copy or compilation stops every thread that needs a collection.
    body = VERSION >= v"1.12" ? :(@ccall gc_safe = true $call) : :(@ccall $call)
    return esc(:($name($((p.args[1] for p in parameters)...)) = $body))
end

include("raw.jl")

blank(::Type{T}) where {T<:Union{Number,Ptr,gsh_handle}} = T(0)
blank(::Type{T}) where {T} = T()

for name in names(@__MODULE__; all=true)
    startswith(lowercase(String(name)), "gsh_") && Core.eval(@__MODULE__, Expr(:export, name))
end

end
