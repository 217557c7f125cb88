"""Writes the model as a Fortran module."""

import textwrap

from model import Api, Function, Member, Type

PREAMBLE = """\
! The C API, as Fortran sees it. Generated from the headers by tools/bindgen; do not edit.
!
! A struct starts out zero, with its struct_size set. Leaving an argument out passes a null pointer.
module gpushim_raw
    use, intrinsic :: iso_c_binding
    implicit none
    private"""

# Fortran has no unsigned integers, and the signed ones hold the same bits.
NUMBERS = {
    "int32_t": ("integer(c_int32_t)", 4),
    "int64_t": ("integer(c_int64_t)", 8),
    "uint32_t": ("integer(c_int32_t)", 4),
    "uint64_t": ("integer(c_int64_t)", 8),
    "float": ("real(c_float)", 4),
    "double": ("real(c_double)", 8),
    "char": ("character(kind=c_char)", 1),
}
POINTER_BYTES = HANDLE_BYTES = 8


def emit(api: Api) -> str:
    lines = [PREAMBLE, ""]
    for name, value in api.constants.items():
        lines.append(f"    integer(c_int32_t), parameter, public :: {name} = {value}")
    for name in api.handles:
        lines += _struct(name, (Member("id", Type("uint64_t")),))
    for name, fields in api.structs.items():
        lines += _struct(name, fields)
    lines += ["", *(f"    public :: {name}" for name in api.functions), "", "    interface"]
    for name, function in api.functions.items():
        lines += _interface(name, function)
    return "\n".join([*lines, "    end interface", "end module", ""])


def _struct(name: str, fields: tuple[Member, ...]) -> list[str]:
    lines = ["", f"    type, bind(c), public :: {name}"]
    for field in fields:
        type_ = field.type
        if field.name == "struct_size":  # the ABI has no hidden padding
            value = str(sum(_size(each.type) for each in fields))
        elif type_.pointers:
            value = "c_null_ptr"
        elif type_.base in NUMBERS:
            value = "c_null_char" if type_.base == "char" else "0"
        else:
            value = f"{type_.base}()"
        extent = "" if type_.length is None else f"({type_.length})"
        spelling = "type(c_ptr)" if type_.pointers else _spell(type_.base)
        lines.append(f"        {spelling} :: {field.name}{extent} = {value}")
    return [*lines, "    end type"]


def _size(type_: Type) -> int:
    if type_.pointers:
        size = POINTER_BYTES
    else:
        size = NUMBERS[type_.base][1] if type_.base in NUMBERS else HANDLE_BYTES
    return size * (type_.length or 1)


def _spell(base: str) -> str:
    return NUMBERS[base][0] if base in NUMBERS else f"type({base})"


def _interface(name: str, function: Function) -> list[str]:
    gives = function.result != Type("void")
    unit = "function" if gives else "subroutine"
    names = ", ".join(parameter.name for parameter in function.parameters)
    heading = textwrap.wrap(
        f"{unit} {name}({names}) bind(c)", 98, initial_indent=" " * 8, subsequent_indent=" " * 16
    )
    body = ["import", *(_dummy(parameter, function) for parameter in function.parameters)]
    if gives:
        result = "type(c_ptr)" if function.result.pointers else _spell(function.result.base)
        body.append(f"{result} :: {name}")
    return [" &\n".join(heading), *(" " * 12 + line for line in body), f"        end {unit}"]


def _dummy(parameter: Member, function: Function) -> str:
    name, type_ = parameter.name, parameter.type
    if not type_.pointers:
        return f"{_spell(type_.base)}, value :: {name}"
    if type_.base == "void" and type_.pointers == 1:
        return f"type(c_ptr), value :: {name}"
    spelling = "type(c_ptr)" if type_.pointers > 1 else _spell(type_.base)
    intent = "in" if type_.const else "inout"
    extent = "(*)" if _is_array(parameter, function) else ""
    return f"{spelling}, intent({intent}), optional :: {name}{extent}"


def _is_array(parameter: Member, function: Function) -> bool:
    """C spells a pointer to many as it does a pointer to one, so this goes by the API's habits."""
    type_ = parameter.type
    is_counted = Member("count", Type("int64_t")) in function.parameters
    is_plural = parameter.name.endswith("s")
    if type_.base == "char" or (is_plural and (is_counted or type_.base == "gsh_number")):
        return True
    return type_.const and type_.base in NUMBERS


FILES = {"bindings/fortran/gpushim_raw.f90": emit}
