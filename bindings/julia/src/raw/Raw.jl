"The C API, name for name. A descriptor's constructor sets its size, and zeroes what is not given."
module Raw

import Artifacts, Libdl

const SONAME = "libgpushim.so.1"

library::String = SONAME

"Gives the library to open, and what to do if it will not open."
function choose_library()
    given = get(ENV, "GPUSHIM_LIBRARY", "")
    isempty(given) || return given, "GPUSHIM_LIBRARY names it; correct or unset that variable"

    # Preferences.jl reads the same table, but would make a registry necessary to install this.
    package = Base.PkgId(@__MODULE__).uuid
    preferred = get(Base.get_preferences(package), "library", "")
    if preferred != ""
        advice = "the preference `library` names it; correct or remove that line under " *
                 "[GPUShim] in LocalPreferences.toml"
        # Any other path would mean another file in each working folder.
        preferred isa String && (isabspath(expanduser(preferred)) || '/' ∉ preferred) ||
            error("$(repr(preferred)) is neither an absolute path nor a file's name: $advice")
        return expanduser(preferred), advice
    end

    listing = joinpath(pkgdir(@__MODULE__), "Artifacts.toml")
    instead = "set GPUSHIM_LIBRARY, or the preference `library`, to the path of a $SONAME"
    isfile(listing) ||
        return SONAME, "this copy of GPUShim has no Artifacts.toml, so it brings no library; " *
                       "add the package that `tools/dev package --url BASE` makes, or $instead"
    tree = Artifacts.artifact_hash("gpushim", listing; pkg_uuid=package)
    isnothing(tree) &&
        return SONAME, "GPUShim brings no library for $(Sys.MACHINE); install one, or $instead"
    Artifacts.artifact_exists(tree) ||
        error("GPUShim's library has not been downloaded; run Pkg.instantiate(), or $instead")
    unpacked = only(readdir(Artifacts.artifact_path(tree); join=true))
    return joinpath(unpacked, "lib", SONAME), "it came with GPUShim; to use another, $instead"
end

function __init__()
    path, advice = choose_library()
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

include("declarations.jl")

blank(::Type{T}) where {T<:Union{Number,Ptr,gsh_handle}} = T(0)
blank(::Type{T}) where {T} = T()

for name in names(@__MODULE__; all=true)
    startswith(lowercase(String(name)), "gsh_") && Core.eval(@__MODULE__, Expr(:export, name))
end

end
