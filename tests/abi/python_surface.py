"""What a Python program relies on, as lines of `name signature`."""

import ast
import ctypes
import dataclasses
import importlib
import inspect
import re
from itertools import zip_longest

import gpushim
from gpushim import _raw

MODULES = ["gpushim", "gpushim.sparse", "gpushim.scuda"]

# Users get these from other calls, so their constructors are no part of the surface.
CONSTRUCTED = {"Communicator", "Solver", "Scuda", "CudaDim3"}
UNCALLED = {
    "__init__",
    "__new__",
    "__repr__",
    "__getnewargs__",
    "__setattr__",
    "__delattr__",
    "__del__",
    "__reduce__",
    "__init_subclass__",
    "__getattr__",
}


def spell_signature(function):
    signature = inspect.signature(function)
    parameters = [
        each.replace(annotation=each.empty, default=spell_default(each))
        for each in signature.parameters.values()
    ]
    return str(signature.replace(parameters=parameters, return_annotation=signature.empty))


def spell_default(parameter):
    """A default that is no literal is pinned by its text."""
    literal = isinstance(parameter.default, (type(None), int, float, str, tuple))
    return (
        parameter.default
        if literal or parameter.default is parameter.empty
        else str(parameter.default)
    )


def describe_class(name, cls):
    bases = [base.__name__ for base in cls.__mro__[1:-1]] if issubclass(cls, BaseException) else []
    facts = {name: "class", **{f"{name}:{base}": "base" for base in bases}}
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("gpushim"):
            continue
        stored = re.findall(r"self\.([a-z]\w*)(?:: [^=\n]+)? = ", inspect.getsource(base))
        stored += [each for each in inspect.get_annotations(base) if not each.startswith("_")]
        facts |= {f"{name}.{member}": "attribute" for member in stored}
        for member, value in vars(base).items():
            value = getattr(value, "__func__", value)
            special = member.startswith("__") and member not in UNCALLED
            if member == "__init__" and cls.__name__ in CONSTRUCTED:
                special = True
            if inspect.isfunction(value) and (special or not member.startswith("_")):
                facts[f"{name}.{member}"] = spell_signature(value)
            elif not member.startswith("_") or (special and isinstance(value, property)):
                facts[f"{name}.{member}"] = "attribute"
    if dataclasses.is_dataclass(cls):
        facts |= {f"{name}.{field.name}": "attribute" for field in dataclasses.fields(cls)}
    return facts


def describe_package():
    facts = {"gpushim.__version__": type(gpushim.__version__).__name__}
    for module in map(importlib.import_module, MODULES):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            if inspect.isclass(value):
                facts |= describe_class(name, value)
            else:
                facts[name] = spell_signature(value) if inspect.isfunction(value) else "attribute"
    return facts


def describe_properties():
    """Gives each property's key with its type and unit."""
    facts = {}
    for index in range(_raw.gsh_property_get_count()):
        info = _raw.gsh_property_info(ctypes.sizeof(_raw.gsh_property_info))
        assert _raw.gsh_property_get_info(index, info) == _raw.GSH_OK
        facts[info.key.decode()] = f"{info.type} {info.unit.decode()}".strip()
    return dict(sorted(facts.items()))


def read_parameters(signature):
    """Gives the positional and the keyword-only (name, default) pairs, and the parsed rest."""
    found = ast.parse(f"def f{signature}: pass").body[0].args
    names = [each.arg for each in (*found.posonlyargs, *found.args)]
    defaults = map(ast.unparse, reversed(found.defaults))
    positional = list(zip_longest(reversed(names), defaults))[::-1]
    keywords = zip(found.kwonlyargs, found.kw_defaults, strict=True)
    return positional, {(each.arg, value and ast.unparse(value)) for each, value in keywords}, found


def is_compatible(pinned, current):
    """New parameters are allowed after the old ones, if they have defaults."""
    if not (pinned.startswith("(") and current.startswith("(")):
        return current == pinned
    old, old_keywords, old_rest = read_parameters(pinned)
    new, new_keywords, new_rest = read_parameters(current)
    later = {*new[len(old) :], *new_keywords}
    return (
        new[: len(old)] == old
        and old_keywords <= later
        and all(default is not None for _, default in later - old_keywords)
        and (not old_rest.vararg or (bool(new_rest.vararg) and len(new) == len(old)))
        and (not old_rest.kwarg or bool(new_rest.kwarg))
        and len(new_rest.posonlyargs) <= len(old_rest.posonlyargs)
    )


def find_breaks(pinned, current):
    return [
        f"{name} was {fact}, and is now {current.get(name, 'gone')}"
        for name, fact in pinned.items()
        if not (name in current and is_compatible(fact, current[name]))
    ]
