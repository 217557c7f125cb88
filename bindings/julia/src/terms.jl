# Terms: expressions whose every node has its type, and how one becomes a formula's text.

"A Buffer, a number, or a function of the formula language over other terms."
mutable struct Term
    const type::Type
    const head::Any
    const arguments::Vector{Term}
    const nodes::Int
    const nonnegative::Bool  # no element is below 0
end

leaf(buffer::Buffer{T}) where {T} = Term(T, buffer, [], 1, T <: Union{Unsigned,Bool})
leaf(value::Number) = Term(typeof(value), value, [], 1, value isa Real && value >= 0)
leaf(term::Term) = term

is_known(term::Term) = term.head isa Number

# A larger term goes to a Buffer of its own, so that no expression passes a formula's limits.
const MOST_NODES = 90

is_large(term::Term) = term.nodes > MOST_NODES

function node(T::Type, name::Symbol, arguments::Term...)
    nonnegative = T <: Union{Unsigned,Bool} || T <: AbstractFloat &&
        (name in (:absolute, :square, :sqrt, :exp, :hypot) ||
         name in (:add, :multiply, :float32, :float64) && all(each -> each.nonnegative, arguments))
    nodes = 1 + sum(each -> is_large(each) ? 1 : each.nodes, arguments)
    return Term(T, name, Term[arguments...], nodes, nonnegative)
end

"Changes a term's type with no check: integers wrap, and fractions are dropped."
function cast(T::Type, x::Term)
    x.type === T && return x
    is_known(x) && return leaf(T <: Integer && x.type <: Integer ? x.head % T : T(x.head))
    x.type <: Complex && T <: Real &&
        refuse(:GSH_TYPE_MISMATCH, "no formula takes $(x.type) here; take its real, imag or abs")
    return node(T, Symbol(read_text(gsh_dtype_get_name, dtype_code(T))), x)
end

"Applies a function whose arguments and result all have the type `T`."
within(T::Type, name::Symbol, arguments...) =
    node(T, name, map(each -> cast(T, leaf(each)), arguments)...)

choose(T::Type, condition::Term, a, b) =
    is_known(condition) ? cast(T, leaf(condition.head ? a : b)) :
    node(T, :where, condition, cast(T, leaf(a)), cast(T, leaf(b)))

"The Buffers of the large terms that have been worked out, on one stream."
struct Scratch
    queue::Stream
    buffers::IdDict{Term,Buffer}
end

Scratch(queue::Stream) = Scratch(queue, IdDict())
Base.close(scratch::Scratch) = foreach(close, values(scratch.buffers))

"Gives a term's text, and the operands that it names."
function spelled(term::Term, scratch::Scratch)
    operands, names, text = Operands(), IdDict{Any,String}(), IOBuffer()
    function write_name(data)
        print(text, get!(names, data) do
            name = "x$(length(operands.list))"
            # A bare number would take its type from its neighbour.
            add_operand!(operands, name, data isa Number ? fill(data) : data)
            name
        end)
    end
    function write_term(x::Term)
        x.head isa Symbol || return write_name(x.head)
        x !== term && is_large(x) &&
            return write_name(get!(() -> work_out(x, scratch), scratch.buffers, x))
        for (i, argument) in enumerate(x.arguments)
            print(text, i == 1 ? "$(x.head)(" : ",")
            write_term(argument)
        end
        print(text, ")")
    end
    write_term(term)
    return String(take!(text)), operands
end

work_out(term::Term, scratch::Scratch) =
    run_formula(spelled(term, scratch)...; stream=scratch.queue)
