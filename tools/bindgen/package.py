"""Reads the Python package's public names from its source, so that no built library is needed."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "bindings/python"

Definition = ast.ClassDef | ast.FunctionDef


def list_public_modules() -> list[str]:
    paths = (path.relative_to(SOURCES).with_suffix("") for path in SOURCES.glob("gpushim/**/*.py"))
    names = (".".join(path.parts).removesuffix(".__init__") for path in paths)
    return sorted(name for name in names if "._" not in name)


def _find_file(module: str) -> Path:
    path = SOURCES / module.replace(".", "/")
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def read_module(module: str) -> ast.Module:
    return ast.parse(_find_file(module).read_text(encoding="utf-8"))


def list_exports(module: str) -> list[str]:
    for node in read_module(module).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return list(ast.literal_eval(node.value))
    raise SystemExit(f"bindgen: {module} has no __all__; add one, or start its name with _")


def find_definition(module: str, name: str) -> tuple[str, Definition] | None:
    """Follows imports to a class or function of the package, and gives its module too."""
    for node in reversed(read_module(module).body):
        if isinstance(node, Definition) and node.name == name:
            return module, node
        if isinstance(node, ast.ImportFrom) and node.level and node.module:
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    folder = _find_file(module).parents[node.level - 1].relative_to(SOURCES)
                    return find_definition(".".join([*folder.parts, node.module]), alias.name)
    return None


def _walk_lineage(module: str, node: ast.ClassDef) -> Iterator[tuple[str, ast.ClassDef]]:
    """Gives a class, and then its ancestors within the package, each with its module."""
    yield module, node
    for base in node.bases:
        found = find_definition(module, ast.unparse(base))
        if found and isinstance(found[1], ast.ClassDef):
            yield from _walk_lineage(found[0], found[1])


def find_members(module: str, node: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    """Gives methods and properties. Of overloads and overrides, the nearest documented counts."""
    members: dict[str, ast.FunctionDef] = {}
    for home, each in _walk_lineage(module, node):
        for statement in each.body:
            name, value = getattr(statement, "name", ""), statement
            if isinstance(statement, ast.Assign):  # a function that is made a method
                name = ast.unparse(statement.targets[0])
                _, value = find_definition(home, ast.unparse(statement.value)) or (home, statement)
            if isinstance(value, ast.FunctionDef) and ast.get_docstring(value):
                members.setdefault(name, value)
    return members


def list_attributes(module: str, node: ast.ClassDef) -> list[str]:
    """Gives the public fields and constants, and what a constructor stores in the object."""
    names = []
    for _, each in _walk_lineage(module, node):
        for statement in each.body:
            if isinstance(statement, ast.AnnAssign | ast.Assign):
                names.append(re.split(r"\W", ast.unparse(statement))[0])
            elif isinstance(statement, ast.FunctionDef) and statement.name == "__init__":
                names += re.findall(r"(?m)^ +self\.(\w+)(?::.*)? = ", ast.unparse(statement))
    members = find_members(module, node)
    return [name for name in dict.fromkeys(names) if name[0] != "_" and name not in members]
