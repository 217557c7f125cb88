# Julia's functions as terms. `formula(f, T, arguments...)` gives what `f` does, where `T` is the
# type of its result, and `throws` with the same arguments is true where `f` would throw instead.

function formula end
throws(f, T, arguments...) = leaf(false)

stand_in(x::Term) = is_known(x) ? x.head : one(x.type)
stand_in(other) = other
as_term(x::Union{Number,Buffer}) = leaf(x)
as_term(other) = other

function result_of(f, arguments...)
    applicable(formula, f, Any, arguments...) ||
        refuse(:GSH_NOT_SUPPORTED,
               "no formula gives $f of these arguments, and Julia code cannot run over a " *
               "Buffer; write it out as a dotted expression, or use Array(buffer) or a kernel")
    return f(map(stand_in, arguments)...)
end

all_known(arguments) = all(x -> !(x isa Term) || is_known(x), arguments)

"Gives the term of `f(given...)`. Julia itself gives its type, and does what needs no Buffer."
function apply(f, given...)
    arguments = map(as_term, given)
    result = result_of(f, arguments...)
    all_known(arguments) && return leaf(result)
    dtype_code(typeof(result))
    return formula(f, typeof(result), arguments...)
end

is_integer(x::Term) = x.type <: Integer
is_float(x::Term) = x.type <: AbstractFloat
is_complex(x::Term) = x.type <: Complex
is_negative(x::Term) = x.nonnegative ? leaf(false) : apply(<, x, 0)
either(a::Term, b::Term) =
    is_known(a) ? (a.head ? a : b) : is_known(b) ? either(b, a) : apply(|, a, b)
both(a::Term, b::Term) = is_known(a) ? (a.head ? b : a) : is_known(b) ? both(b, a) : apply(&, a, b)

for (f, name) in (sqrt => :sqrt, cbrt => :cbrt, exp => :exp, exp2 => :exp2, expm1 => :expm1,
                  log => :log, log2 => :log2, log10 => :log10, log1p => :log1p, sin => :sin,
                  cos => :cos, tan => :tan, asin => :arcsin, acos => :arccos, atan => :arctan,
                  sinh => :sinh, cosh => :cosh, tanh => :tanh, asinh => :arcsinh, acosh => :arccosh,
                  atanh => :arctanh, deg2rad => :radians, rad2deg => :degrees, inv => :reciprocal,
                  (-) => :negative, (~) => :invert, (!) => :invert)
    @eval formula(::typeof($f), T, x::Term) = within(T, $(QuoteNode(name)), x)
end

for (f, name) in ((-) => :subtract, (/) => :divide, (&) => :bitwise_and, (|) => :bitwise_or,
                  xor => :bitwise_xor, atan => :arctan2, hypot => :hypot)
    @eval formula(::typeof($f), T, a::Term, b::Term) = within(T, $(QuoteNode(name)), a, b)
end

one_of(functions...) = Union{map(typeof, functions)...}

throws(::one_of(sqrt, log, log2, log10), T, x::Term) = is_complex(x) ? leaf(false) : is_negative(x)
throws(::typeof(log1p), T, x::Term) = is_complex(x) || x.nonnegative ? leaf(false) : apply(<, x, -1)
throws(::one_of(sin, cos, tan), T, x::Term) = is_float(x) ? apply(isinf, x) : leaf(false)
throws(::typeof(acosh), T, x::Term) = is_complex(x) ? leaf(false) : apply(<, x, 1)
throws(::one_of(asin, acos, atanh), T, x::Term) =
    is_complex(x) ? leaf(false) : apply(>, apply(abs, cast(T, x)), 1)

formula(::one_of(identity, +, float), T, x::Term) = cast(T, x)
formula(::typeof(exp10), T, x::Term) = within(T, :power, 10, x)
formula(::typeof(\), T, a::Term, b::Term) = apply(/, b, a)
formula(::typeof(muladd), T, a::Term, b::Term, c::Term) =
    apply(+, apply(*, cast(T, a), cast(T, b)), cast(T, c))

# Beside a float, `false` leaves even -0.0 as it is in a sum, and makes even NaN zero in a product.
function formula(::typeof(+), T, a::Term, b::Term)
    addend(x) = x.type === Bool && T <: AbstractFloat ? choose(T, x, 1, -0.0) : x
    return within(T, :add, addend(a), addend(b))
end

function formula(::typeof(*), T, a::Term, b::Term)
    (T <: Integer || Bool ∉ (a.type, b.type)) && return within(T, :multiply, a, b)
    flag, x = a.type === Bool ? (a, b) : (b, a)
    return choose(T, flag, x, T <: Complex ? 0 : apply(copysign, zero(T), cast(T, x)))
end

formula(::typeof(real), T, x::Term) = is_complex(x) ? node(T, :real, x) : x
formula(::typeof(imag), T, x::Term) = is_complex(x) ? node(T, :imag, x) : leaf(zero(T))
formula(::typeof(conj), T, x::Term) = is_complex(x) ? node(T, :conjugate, x) : x
formula(::typeof(angle), T, x::Term) =
    is_complex(x) ? node(T, :angle, x) : within(T, :arctan2, 0, x)
formula(::typeof(abs), T, x::Term) = T === Bool ? x : node(T, :absolute, x)
formula(::typeof(abs2), T, x::Term) =
    is_complex(x) ? apply(+, apply(abs2, apply(real, x)), apply(abs2, apply(imag, x))) :
    T === Bool ? x : node(T, :square, x)
formula(::typeof(sign), T, x::Term) =
    T === Bool ? x : is_float(x) ? within(T, :copysign, node(T, :sign, x), x) : node(T, :sign, x)

function formula(::typeof(copysign), T, x::Term, y::Term)
    T <: Integer || return within(T, :copysign, x, y)
    return choose(T, apply(xor, apply(signbit, x), apply(signbit, y)), apply(-, x), x)
end

for f in (isnan, isinf, isfinite)
    @eval formula(::typeof($f), T, x::Term) =
        is_integer(x) ? leaf($f(0)) : node(Bool, $(QuoteNode(nameof(f))), x)
end
formula(::typeof(signbit), T, x::Term) = is_integer(x) ? is_negative(x) : node(Bool, :signbit, x)
formula(::typeof(iszero), T, x::Term) = apply(==, x, 0)
formula(::typeof(isodd), T, x::Term) = has_parity(x, 1)
formula(::typeof(iseven), T, x::Term) = has_parity(x, 0)
has_parity(x::Term, rest) =
    is_complex(x) ? both(apply(iszero, apply(imag, x)), has_parity(apply(real, x), rest)) :
    apply(==, is_integer(x) ? apply(&, x, one(x.type)) : apply(abs, apply(rem, x, 2)), rest)

function formula(::typeof(ifelse), T, condition::Term, a::Term, b::Term)
    a.type === b.type ||
        refuse(:GSH_TYPE_MISMATCH, "ifelse would mix $(a.type) and $(b.type), but a Buffer has " *
               "one element type; convert both to $(promote_type(a.type, b.type))")
    return choose(T, condition, a, b)
end

# Conversions and rounding

formula(::Type{<:Number}, T, x::Term) = cast(T, T <: Real ? apply(real, x) : x)
formula(::one_of(convert, unsafe_trunc), T, ::Type, x::Term) = formula(T, T, x)
formula(::one_of(rem, mod), T, x::Term, ::Type{<:Integer}) =
    cast(T, T === Bool ? apply(isodd, x) : x)

throws(::Union{Type{<:Number},typeof(convert)}, T, arguments...) = is_inexact(T, last(arguments))

function is_inexact(T::Type, x::Term)
    is_complex(x) && T <: Real &&
        return either(apply(!=, apply(imag, x), 0), is_inexact(T, apply(real, x)))
    T <: Integer || return leaf(false)
    return either(is_float(x) ? apply(!=, apply(trunc, x), x) : leaf(false), is_outside(T, x))
end

function is_outside(T::Type, x::Term)
    low, high = is_integer(x) ? (typemin(x.type), typemax(x.type)) : (-Inf, Inf)
    return either(low < typemin(T) ? apply(<, x, typemin(T)) : leaf(false),
                  high > typemax(T) ? apply(>, x, typemax(T)) : leaf(false))
end

for (f, name) in (floor => :floor, ceil => :ceil, trunc => :trunc, round => :rint)
    @eval formula(::typeof($f), T, x::Term) = is_integer(x) ? x : node(T, $(QuoteNode(name)), x)
    @eval formula(::typeof($f), T, ::Type{<:Integer}, x::Term) = cast(T, apply($f, x))
    @eval throws(::typeof($f), T, ::Type, x::Term) =
        either(apply(isnan, x), is_outside(T, apply($f, x)))
end

# Comparisons, which in Julia are exact whatever the types

const COMPARISONS = IdDict{Function,Symbol}((==) => :equal, (!=) => :not_equal, (<) => :less,
                                            (<=) => :less_equal, (>) => :greater,
                                            (>=) => :greater_equal)

mirrored(f) = f === (<) ? (>) : f === (>) ? (<) : f === (<=) ? (>=) : f === (>=) ? (<=) : f
tie_changed(f) = f === (<) ? (<=) : f === (<=) ? (<) : f === (>) ? (>=) : (>)
compare(f, a::Term, b::Term) = node(Bool, COMPARISONS[f], a, b)

function formula(f::one_of(keys(COMPARISONS)...), T, a::Term, b::Term)
    if is_complex(a) || is_complex(b)
        parts = map(part -> apply(f, apply(part, a), apply(part, b)), (real, imag))
        return f === (==) ? both(parts...) : either(parts...)
    end
    is_known(b) && return compare_with_number(f, a, b.head)
    (is_known(a) || is_integer(a) && is_float(b)) && return apply(mirrored(f), b, a)
    is_float(a) && b.type <: Union{Int64,UInt64} || return compare(f, a, b)
    # No float lies between an integer and this one.
    near = within(Float64, :minimum, b, prevfloat(Float64(typemax(b.type))))
    return choose(Bool, compare(==, a, near), compare(f, cast(b.type, a), b), compare(f, a, near))
end

"Compares with a neighbour of `value` in the term's own type, which only a tie can tell from it."
function compare_with_number(f, x::Term, value::Real)
    T = x.type
    T <: Integer && !(typemin(T) <= value <= typemax(T)) && return leaf(f(zero(T), value))
    near = T <: Integer ? floor(T, big(value)) : T(value)
    (near == value || isnan(near)) && return compare(f, x, leaf(near))
    f in (==, !=) && return leaf(f === (!=))
    return compare(f(near, value) == f(near, near) ? f : tie_changed(f), x, leaf(near))
end

function formula(f::one_of(min, max), T, a::Term, b::Term)
    result = within(T, f === min ? :minimum : :maximum, a, b)
    (T <: Integer || any(x -> is_known(x) && !iszero(T(x.head)), (a, b))) && return result
    # Julia puts -0.0 below 0.0.
    a, b = is_known(b) || b.nodes < a.nodes ? (b, a) : (a, b)
    sign = choose(T, apply(signbit, a), (f === min ? (a, b) : (b, a))...)
    return within(T, :copysign, result, sign)
end

throws(::one_of(min, max, hypot, muladd), T, arguments::Term...) =
    promote_type(map(x -> x.type, arguments)...) <: Unsigned ?
    mapreduce(is_negative, either, arguments) : leaf(false)

clamped(f, T, x, low, high) =
    choose(T, apply(>, x, high), f(high), choose(T, apply(<, x, low), f(low), f(x)))
formula(::typeof(clamp), T, x::Term, low::Term, high::Term) = clamped(identity, T, x, low, high)
throws(::typeof(clamp), T, arguments::Term...) =
    T <: Unsigned && !all(x -> x.nonnegative, arguments) ?
    clamped(is_negative, Bool, arguments...) : leaf(false)

# Division

function formula(f::one_of(rem, mod, div, fld, cld), T, a::Term, b::Term)
    T <: Integer && return cast(T, divide_integers(f, common_type(f, T, a, b), a, b))
    a, b = cast(T, a), cast(T, b)
    f in (rem, mod) && return node(T, f === rem ? :fmod : :remainder, a, b)
    if T === Float64
        rest = f === div ? apply(rem, a, b) : apply(mod, a, f === fld ? b : apply(-, b))
        return apply(round, apply(/, apply(-, a, rest), b))
    end
    rounded = f === div ? trunc : f === fld ? floor : ceil
    return cast(T, apply(rounded, within(widen(T), :divide, a, b)))
end

"Gives an integer type that holds both terms."
function common_type(f, T::Type, a::Term, b::Term)
    holds(S, x) = is_known(x) ? is_integer(x) && typemin(S) <= x.head <= typemax(S) :
                  typemin(S) <= typemin(x.type) && typemax(x.type) <= typemax(S)
    for S in (T, Int64, UInt64)
        S !== Bool && holds(S, a) && holds(S, b) && return S
    end
    refuse(:GSH_TYPE_MISMATCH, "no formula gives $f of $(a.type) and $(b.type); convert one")
end

function divide_integers(f, T::Type, a::Term, b::Term)
    f in (rem, mod) && return within(T, f === rem ? :fmod : :remainder, a, b)
    f === div && !(a.nonnegative && b.nonnegative) &&
        return within(T, :floor_divide, within(T, :subtract, a, within(T, :fmod, a, b)), b)
    below = within(T, :floor_divide, a, b)
    return f === cld ? within(T, :add, below, apply(!=, within(T, :fmod, a, b), 0)) : below
end

function throws(f::one_of(rem, mod, div, fld, cld), T, a::Term, b::Term)
    T <: Integer || return leaf(false)
    overflows = f in (div, fld, cld) && T <: Signed && !b.nonnegative
    return either(apply(==, b, 0),
                  overflows ? both(apply(==, a, typemin(T)), apply(==, b, -1)) : leaf(false))
end

# Powers and shifts

function formula(::typeof(Base.literal_pow), T, ::typeof(^), x::Term, ::Val{p}) where {p}
    p == -1 && return apply(inv, x)
    p == 2 && T !== Bool && return node(T, :square, x)
    return apply(^, cast(T, x), p)
end

function formula(::typeof(^), T, x::Term, p::Term)
    x.head === ℯ && return apply(exp, p)
    # C takes a square root for this, which would keep the sign of -0.0.
    is_known(p) && p.head == 0.5 && T <: Real && return node(T, :sqrt, within(T, :add, x, 0))
    is_small = is_known(p) && is_integer(p) && (T <: Integer ? 0 : -127) <= p.head <= 127
    if T <: Integer
        # Modulo 2^64 even a negative exponent keeps its parity, which is all that -1 needs.
        return cast(T, within(is_small && T !== Bool ? T : UInt64, :power, x, p))
    end
    is_integer(p) && !is_small || return within(T, :power, x, p)
    result = cast(T, within(promote_type(T, Float64), :power, cast(T, x), p))
    # Past 2^53 the exponent has lost its parity.
    return T <: Real ? within(T, :copysign, result, choose(T, apply(isodd, p), x, 1)) : result
end

function throws(::typeof(^), T, x::Term, p::Term)
    T <: Integer && return both(is_negative(p), both(apply(!=, x, 1), apply(!=, x, -1 % T)))
    (T <: Complex || is_integer(p) || x.head === ℯ) && return leaf(false)
    return both(is_negative(x), apply(<, apply(floor, cast(T, p)), cast(T, p)))
end

# A negative count shifts the other way.
function formula(f::one_of(<<, >>, >>>), T, x::Term, count::Term)
    function shifted(x::Term, way, n::Term)
        is_known(n) && iszero(n.head) && return x
        S = way === (>>>) ? unsigned(T) : T
        return cast(T, within(S, way === (<<) ? :left_shift : :right_shift, x, n))
    end
    n = apply(min, count, 64)
    count.nonnegative && return shifted(cast(T, x), f, n)
    back = apply(-, apply(min, apply(max, count, -64), 0))
    return shifted(shifted(cast(T, x), f, apply(max, n, 0)), f === (<<) ? (>>) : (<<), back)
end
