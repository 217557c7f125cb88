"""Writes the model as Julia declarations."""

from model import Api, Function, Member, Type

PREAMBLE = """\
# The C API, as ccall sees it. Generated from the headers by tools/bindgen; do not edit.

abstract type gsh_handle end
"""

SCALARS = {
    "void": "Cvoid",
    "char": "UInt8",
    "int32_t": "Int32",
    "int64_t": "Int64",
    "uint32_t": "UInt32",
    "uint64_t": "UInt64",
    "float": "Float32",
    "double": "Float64",
}

# Those that C allows as names.
KEYWORDS = {"baremodule", "begin", "catch", "elseif", "end", "export", "finally", "function"}
KEYWORDS |= {"global", "import", "let", "local", "macro", "module", "quote", "try", "using"}


def emit(api: Api) -> str:
    lines = [PREAMBLE]
    lines += [f"struct {name} <: gsh_handle; id::UInt64; end" for name in api.handles]
    lines += ["", *(f"const {name} = Int32({value})" for name, value in api.constants.items())]
    for name, fields in api.structs.items():
        lines += ["", f"Base.@kwdef struct {name}"]
        lines += [f"    {_declare(field)} = {_default(name, field)}" for field in fields]
        lines += ["end"]
    lines += ["", *(_function(name, function) for name, function in api.functions.items())]
    return "\n".join(lines) + "\n"


def _function(name: str, function: Function) -> str:
    parameters = ", ".join(map(_declare, function.parameters))
    return f"@declare {name}({parameters})::{_type(function.result)}"


def _declare(member: Member) -> str:
    return f"{member.name}{'_' * (member.name in KEYWORDS)}::{_type(member.type)}"


def _type(type_: Type) -> str:
    name, pointers = SCALARS.get(type_.base, type_.base), type_.pointers
    if type_.base == "char" and type_.const and pointers:
        name, pointers = "Cstring", pointers - 1
    name = "Ptr{" * pointers + name + "}" * pointers
    return name if type_.length is None else f"NTuple{{{type_.length},{name}}}"


def _default(struct: str, field: Member) -> str:
    if field.name == "struct_size":
        return f"sizeof({struct})"
    type_ = field.type
    zero = "C_NULL" if type_.pointers else "0" if type_.base in SCALARS else f"blank({type_.base})"
    return zero if type_.length is None else f"ntuple(Returns({zero}), Val({type_.length}))"


FILES = {"bindings/julia/src/raw/declarations.jl": emit}
