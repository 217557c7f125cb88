# Says to C which number it was given. What becomes of the number is C's rule.

c_number(value::Union{Float16,Float32,Float64}) = gsh_number(real=value)
c_number(value::Complex) = gsh_number(Float64(real(value)), imag(value), c_number(real(value)).rest)
c_number(value) = refuse(:GSH_TYPE_MISMATCH, "expected a number, not a $(typeof(value))")

function c_number(value::Real)
    near = Float64(value)
    (near == value || isnan(near)) && return gsh_number(real=near)
    rest = isinf(near) ? -near : big(value) - (value isa Rational ? Rational{BigInt}(near) : near)
    return gsh_number(real=near, rest=(floor(rest) + ceil(rest)) / 2)
end

c_numbers(values) = gsh_number[c_number(value) for value in values]

"Gives one element for C. A value of that very type keeps its bits, as a NaN may need."
function c_element(::Type{T}, value) where {T}
    value isa T && return Ref(value)
    element = Ref{T}()
    status = gsh_number_convert(Ref(c_number(value)), dtype_code(T), element)
    status == GSH_OK || throw(InexactError(:convert, T, value))
    return element
end
