# The names and signatures of the Julia package, and whether they still serve those in julia.txt.
# tests/julia/test_pins.jl checks that, and pins.py runs this file to pin additions.
#
# A pin is a line of fields between tabs: "export" and a name; "field" or "supertype", a type and
# one of those; or "method", a signature and its keywords.
module Pins

using GPUShim, LinearAlgebra, SparseArrays, Statistics

const FILE = joinpath(@__DIR__, "julia.txt")
const SOURCES = [path for folder in ("src", "ext")
                 for path in readdir(pkgdir(GPUShim, folder); join=true) if isfile(path)]

# Public though not exported, and private though `options...` reaches it.
const UNEXPORTED = [:rotate!]
const PRIVATE_KEYWORDS = [:sited]

read_pins() = split.(eachline(FILE), '\t')

"The name of an extension starts with its package's."
is_own(method::Method, package) = startswith(String(nameof(method.module)), String(nameof(package)))

"Gives every expression within `e`, itself included."
function parts(e::Expr, found=Expr[])
    push!(found, e)
    for inner in e.args
        inner isa Expr && parts(inner, found)
    end
    return found
end

"Gives a name without its type, parameters or module."
bare(e) = Meta.isexpr(e, (:where, :(::), :curly)) ? bare(e.args[1]) :
          Meta.isexpr(e, :., 2) && e.args[2] isa QuoteNode ? e.args[2].value : e
is_splat(e) = Meta.isexpr(e, :...)
keywords_in(call) = Meta.isexpr(get(call.args, 2, nothing), :parameters) ? call.args[2].args : []
passes_keywords_on(e) = e.head == :call && any(is_splat, keywords_in(e))

"""
Gives each definition's keywords, by name and by place. Reflection has neither a keyword's
default nor where `options...` goes, so this reads the source.
"""
function read_definitions(files)
    found = Dict{Any,Vector{Any}}()
    for file in files, e in parts(Meta.parseall(read(file, String); filename=file))
        e.head in (:function, :(=)) && Meta.isexpr(bare(e.args[1]), :call) || continue
        call, body = bare(e.args[1]), e.args[2]
        keywords = keywords_in(call)
        passing_on = any(is_splat, keywords) ? filter(passes_keywords_on, parts(body)) : []
        receivers = Any[bare(each) for c in passing_on for each in c.args]
        for key in (bare(call.args[1]), first(body.args))
            push!(get!(found, key, []), (keywords, receivers))
        end
    end
    return found
end

place_of(method::Method) = LineNumberNode(Int(method.line), method.file)
atoms(method::Method) =
    [atom for e in parts(Expr(:block, Base.uncompressed_ast(method).code...)) for atom in e.args]

"Names the functions that `@eval` has put into a method, whose body Julia keeps in a hidden one."
interpolated(method::Method) =
    [nameof(f) for body in atoms(method) if body isa GlobalRef && startswith("$(body.name)", '#')
     for inner in methods(getglobal(body.mod, body.name)) for f in atoms(inner) if f isa Function]

is_constant(e) = e isa Union{Number,String,QuoteNode} || e in (:nothing, :Inf, :(:))

"Gives what a method takes or passes on, as `name` if it is needed, and else as `name=default`."
function describe_keywords(method::Method, definitions)
    found, reached = Dict{Symbol,String}(), Any[place_of(method)]
    for key in reached, (keywords, receivers) in get(definitions, key, [])
        for keyword in keywords
            is_splat(keyword) && continue
            name, default = Meta.isexpr(keyword, :kw) ? keyword.args : (keyword, missing)
            text = ismissing(default) ? "" : is_constant(default) ? "=$default" : "=..."
            bare(name) in PRIVATE_KEYWORDS || get!(found, bare(name), "$(bare(name))$text")
        end
        inserted = any(each -> Meta.isexpr(each, :$), receivers) ? interpolated(method) : []
        append!(reached, setdiff([inserted; receivers], reached))
    end
    return sort!(collect(values(found)))
end

function is_served(pin, package::Module, definitions)
    kind, subject, facts = pin[1], pin[2], pin[3:end]
    kind == "export" &&
        return Base.isexported(package, Symbol(subject)) && isdefined(package, Symbol(subject))
    resolve(text) = Core.eval(package, :(let Statistics = $Statistics; $(Meta.parse(text)) end))
    kind == "field" && return hasfield(resolve(subject), Symbol(only(facts)))
    kind == "supertype" && return resolve(subject) <: resolve(only(facts))
    # A wider method serves too, but not a fallback of Base's, such as `sum(::Any)`.
    method = which(resolve(subject))
    is_own(method, package) || return false
    current = describe_keywords(method, definitions)
    return all(old -> old in current || any(startswith("$old="), current), facts) &&
           all(new -> '=' in new || new in facts, current)
end

"Gives the pins that a program could no longer rely on."
function find_breaks(pins, package::Module=GPUShim, files=SOURCES)
    definitions = read_definitions(files)
    broken = filter(pins) do pin
        try
            !is_served(pin, package, definitions)
        catch e
            # A name has gone, or no one method takes these arguments.
            e isa Union{UndefVarError,ErrorException} || rethrow()
            true
        end
    end
    return join.(broken, ' ')
end

list_exports(package::Module) =
    [name for name in names(package; all=true) if Base.isexported(package, name)]

function describe(package::Module=GPUShim, files=SOURCES)
    definitions, exports = read_definitions(files), list_exports(package)
    pins = [["export", "$name"] for name in exports if name != nameof(package)]
    resources = Symbol[]
    for name in exports
        T = getglobal(package, name)
        T isa Type || continue
        T <: GPUShim.Resource && push!(resources, name)
        for parent in (Exception, AbstractArray)
            T <: parent && push!(pins, ["supertype", "$name", "$parent"])
        end
        is_opaque = hasfield(T, :handle) || T <: Union{Mapping,Communicator}
        is_opaque || append!(pins, [["field", "$name", "$field"] for field in fieldnames(T)])
    end
    others = names.([Core, Base, LinearAlgebra, SparseArrays, Statistics])
    public = Set(String.(vcat(exports, UNEXPORTED, :where, others...)))
    Base.visit(Core.methodtable) do method
        # A struct's own constructors have no definition.
        is_own(method, package) && haskey(definitions, place_of(method)) || return
        text = repr(method.sig; context=(:module => package, :compact => false))
        for signature in unique([text; [replace(text, "Resource" => name) for name in resources]])
            # Type variables and numbers aside, each word must be public.
            words = eachmatch(r"\b(?![A-Z]\b|\d)[\w!]+(?![\w!.])|#", signature)
            all(word -> word.match in public, words) &&
                push!(pins, ["method"; signature; describe_keywords(method, definitions)])
        end
    end
    return sort!(unique!(pins))
end

if abspath(PROGRAM_FILE) == @__FILE__
    breaks = find_breaks(read_pins())
    if !isempty(breaks)
        foreach(println, ["nothing was pinned, because Julia programs would break:"; breaks])
        exit(1)
    end
    write(FILE, join(join(pin, '\t') * '\n' for pin in describe()))
end

end
