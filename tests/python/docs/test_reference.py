"""The Python reference, which is made from the source, against the package as Python sees it."""

import importlib
import inspect
import pkgutil
import re

import pytest

import gpushim
from native import ROOT

FOUND = (each.name for each in pkgutil.walk_packages(gpushim.__path__, "gpushim."))
MODULES = ["gpushim", *(name for name in FOUND if "._" not in name)]


def is_code(member):
    """Fields of slots and of ctypes have no docstrings; their class's tells of them."""
    return hasattr(member, "__get__") and type(member).__name__ not in (
        "member_descriptor",
        "CField",
    )


def list_public(module_name):
    """Gives the heading of each name, and its object."""
    module = importlib.import_module(module_name)
    for name in module.__all__:
        value = getattr(module, name)
        if not inspect.ismodule(value):
            yield f"{module_name}.{name}", value
        ours = [c for c in getattr(value, "__mro__", ()) if c.__module__.startswith("gpushim")]
        members = {key: member for each in reversed(ours) for key, member in vars(each).items()}
        for key, member in members.items():
            if not key.startswith("_") and is_code(member):
                yield f"{name}.{key}", getattr(member, "__func__", member)


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_has_a_docstring(module):
    assert importlib.import_module(module).__doc__
    assert [name for name, value in list_public(module) if not value.__doc__] == []


@pytest.mark.parametrize("module", MODULES)
def test_the_reference_has_every_public_name_with_its_docstring_and_parameters(module):
    page = (ROOT / f"docs/reference/{module}.md").read_text(encoding="utf-8")
    entries = dict(re.findall(r"(?ms)^##+ `(\S+)`$(.*?)(?=^##|\Z)", page.replace("\\", "")))
    for name, value in list_public(module):
        assert inspect.cleandoc(value.__doc__).replace("\\", "") in entries[name]
        if inspect.isfunction(value):
            shown = re.findall(r"[(,]\s*\**([A-Za-z_]\w*)", entries[name].split("```")[1])
            assert shown == [
                p for p in inspect.signature(value).parameters if p not in ("self", "cls")
            ]
