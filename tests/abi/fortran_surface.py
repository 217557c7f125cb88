"""What a Fortran program can name, and how it may call it, as read from the module's source."""

import re

from c_surface import ROOT

SOURCES = ROOT / "bindings"
PROCEDURE = re.compile(
    r"^(?!end )(?P<prefix>[\w()*, ]*?)\b(?P<unit>function|subroutine) (?P<name>\w+)"
    r"\((?P<names>[^)]*)\)(?P<suffix>.*)\n(?P<body>(?:.*\n)*?)end (?P=unit)",
    re.M,
)


def read_statements(path):
    text = re.sub(r"(?m)^\s*!.*\n", "", path.read_text())
    return re.sub(r"(?m)^ +", "", re.sub(r" *&\n *", " ", text))


def split(text):
    """At the commas that are outside parentheses."""
    return re.findall(r"(?:[^,( ]| +(?=[^ ])|\((?:[^()]|\([^()]*\))*\))+", text.replace(", ", ","))


def read_declarations(body):
    found = {}
    for left, right in re.findall(r"(?m)^(.*) :: (.*)$", body):
        attributes = [each for each in split(left) if each != "target"]
        for entity in split(right):
            name, extent = re.match(r"(\w+)(\(.*?\))?", entity).groups()
            found.setdefault(name, ",".join(attributes + [f"dimension{extent}"] * bool(extent)))
    return found


def describe_procedure(match):
    declared = read_declarations(match["body"])
    words = [each for each in match["prefix"].split() if each != "recursive"]
    named = re.search(r"result\((\w+)\)", match["suffix"])
    words += filter(None, [declared.get(named[1] if named else match["name"]), match["unit"]])
    arguments = [f"{name}={declared[name]}" for name in split(match["names"])]
    return " ".join([",".join(words), *arguments])


def describe_module(text):
    """Gives the facts of each public name, by key. A generic name has one for each procedure."""
    procedures = {match["name"]: describe_procedure(match) for match in PROCEDURE.finditer(text)}
    generics = dict(re.findall(r"(?ms)^interface (\w+)\n(.*?)^end interface", text))
    public = re.findall(r"\bgsh?_\w+", " ".join(re.findall(r"\bpublic :: (.*)", text)))
    types = dict(re.findall(r"(?ms)^type\b[^\n(]*(?:\(\w+\)[^\n]*?)?:: (gs_\w+)\n(.*?)^end", text))
    facts = {}
    for name in public:
        own = facts.setdefault(name, {})
        if name in procedures:
            own[name] = procedures[name]
        for listed in re.findall(r":: (.*)", generics.get(name, "")):
            own |= {f"{name}/{each}": procedures[each] for each in split(listed)}
        if name in types:
            own[f"{name}%"] = "type"
            components = {} if "private" in types[name] else read_declarations(types[name])
            own |= {f"{name}%{k}": v for k, v in components.items() if k in ("handle", "view")}
    return facts


def describe_modules(folder=SOURCES):
    """The C API's constants and structs are left to headers.txt, but not its arguments' names."""
    uses = re.findall(
        r"(?m)^use (\w+)(?:, only: (.*))?", read_statements(folder / "fortran/gpushim.f90")
    )
    texts = [read_statements(path) for path in folder.glob("fortran*/*.f90")]
    modules = {re.match(r"module (\w+)", text)[1]: text for text in texts}
    facts = {}
    for module, only in [*uses, ("gpushim_mpi", "")]:
        for name, own in describe_module(modules[module]).items():
            if not only or name in split(only):
                facts |= own
    return dict(sorted(facts.items()))


def is_compatible(old, new):
    """A procedure may gain optional arguments at its end, and an argument may become optional."""
    old, new = old.split(), new.split()
    return (
        len(new) >= len(old)
        and all(
            was in (now, now.replace(",optional", "")) for was, now in zip(old, new, strict=False)
        )
        and all(",optional" in each for each in new[len(old) :])
    )


def find_breaks(pinned, current):
    def public(key):
        return key.partition("/")[0]

    return [
        f"{public(key)} was {fact}, and is now {current.get(key, 'gone')}"
        for key, fact in pinned.items()
        if not any(public(k) == public(key) and is_compatible(fact, v) for k, v in current.items())
    ]
