# Formulas as text, which C parses, types and runs.

const FORMULA_DESC = gsh_formula_desc(axes=GSH_AXES_FORTRAN)

"Named operands for C, with what they point to."
struct Operands
    list::Vector{gsh_operand}
    keeps::Vector{Any}
    data::Vector{Any}
end

Base.cconvert(::Type{Ptr{gsh_operand}}, operands::Operands) = operands
Base.unsafe_convert(::Type{Ptr{gsh_operand}}, operands::Operands) = pointer(operands.list)

Operands() = Operands([], [], [])

function Operands(named)
    operands = Operands()
    foreach(((name, value),) -> add_operand!(operands, as_text(name, "a name"), value), named)
    data = operands.data
    if any(each -> each isa Buffer, data)
        foreach(each -> each isa Buffer || ndims(each) == 0 || refuse_host_array(each), data)
    end
    return operands
end

refuse_host_array(a) = refuse(:GSH_WRONG_DEVICE,
    "a $(summary(a)) on the host cannot stand beside a Buffer; upload it, or use Array(buffer)")

function add_operand!(operands::Operands, name::String, data::Data)
    described = input(data)
    view = Base.unsafe_convert(Ptr{gsh_view}, described)
    push!(operands.list, gsh_operand(; name=address_of(name), view))
    push!(operands.keeps, name, described)
    push!(operands.data, data)
end

function add_operand!(operands::Operands, name::String, value)
    kind = value isa Bool ? GSH_OPERAND_BOOL : value isa Integer ? GSH_OPERAND_INTEGER :
           value isa Real ? GSH_OPERAND_REAL : GSH_OPERAND_COMPLEX
    push!(operands.list, gsh_operand(; name=address_of(name), kind, number=c_number(value)))
    push!(operands.keeps, name)
end

"Gives the arguments that all of C's formula calls share."
c_formula(text, operands::Operands) =
    (as_text(text, "the formula"), operands, length(operands.list), Ref(FORMULA_DESC))

function run_formula(text, operands::Operands; device=nothing, stream=nothing)
    queue = queue_for(stream, device, operands.data...)
    result = read_out(gsh_view, gsh_formula_describe, c_formula(text, operands)...)
    return new_result(out -> run_formula!(out, text, operands; stream=queue),
                      ELEMENT_TYPES[result.dtype], julia_axes(result.shape, result.ndim), queue,
                      operands.data...)
end

run_formula!(out::Data, text, operands::Operands; device=nothing, stream=nothing) =
    run_into(out, gsh_formula_run, queue_for(stream, device, operands.data..., out),
             c_formula(text, operands)...)

"Gives the one number of a formula that reduces everything."
function run_to_number(text, operands::Operands; stream=nothing)
    result = read_out(gsh_view, gsh_formula_describe, c_formula(text, operands)...)
    return run_formula!(Array{ELEMENT_TYPES[result.dtype]}(undef), text, operands; stream)[]
end

"""
    evaluate(text; device, stream, operands...)
    evaluate!(out, text; ...)

Runs a formula, such as `evaluate("sum((a - b) ** 2)"; a, b)`, in one pass. The text is the same in
every language, so its syntax is Python's and its types are NumPy's, but `dims=`, `argmin` and
`argmax` count as Julia does. Buffers give a Buffer, with the work only queued, and Arrays give
an Array.
"""
evaluate(text::AbstractString; device=nothing, stream=nothing, operands...) =
    run_formula(text, Operands(operands); device, stream)

evaluate!(out::Data, text::AbstractString; device=nothing, stream=nothing, operands...) =
    run_formula!(out, text, Operands(operands); device, stream)
