"""What a compiled program relies on, as lines of `name value`."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tools/bindgen"))

from headers import read_api  # noqa: E402
from probe import ask_compiler  # noqa: E402

# Users' fatbins and CPU modules bake these in.
KERNEL_STRUCTS = {
    "gsh_image_argument": "object raw border extent layers dtype channels kind ndim filter coords "
    "address normalized_values scale linear_memory",
    "gsh_reference_state": "object report missed tag shape number_kind number_bytes channels "
    "normalized_values coords filter address",
    "gsh_cpu_votes": "yes all",
    "gsh_cpu_lanes": "values mask",
    "gsh_cpu_launch": "grid block arguments begin_block end_block meet_block meet_lanes converge "
    "stop pause",
    "gsh_cpu_kernel": "name run parameter_count parameter_sizes run_thread address type is_builtin",
    "gsh_cpu_variable": "address type",
    "gsh_cpu_module": "kernels kernels_end variables variables_end",
    "gsh_cpu_texture": "fetch fetch_layer fetch_index gather",
    "gsh_cpu_surface": "data row_bytes rows planes",
}
KERNEL_PARAMETERS = ["gsh::texture<float,3>", "gsh::surface<float,3>"]


def spell(kind):
    length = "" if kind.length is None else f"[{kind.length}]"
    return f"{'const ' * kind.const}{kind.base}{'*' * kind.pointers}{length}"


def read_pairs(text):
    return dict(line.split(" ", 1) for line in text.splitlines())


def describe_headers(include):
    """Gives sizes, offsets with types, constants and prototypes."""
    api = read_api(include / "gpushim.h")
    facts = read_pairs(ask_compiler(api, include))
    for name, fields in api.structs.items():
        for field in fields:
            facts[f"{name}.{field.name}"] += f" {spell(field.type)}"
    for name, function in api.functions.items():
        parameters = ", ".join(spell(each.type) for each in function.parameters)
        facts[name] = f"{spell(function.result)} ({parameters})"
    return {name: fact for name, fact in facts.items() if not name.startswith("GSH_VERSION_")}


def describe_kernel_arguments(include):
    facts = {name: f"sizeof({name})" for name in (*KERNEL_STRUCTS, *KERNEL_PARAMETERS)}
    for name, fields in KERNEL_STRUCTS.items():
        facts |= {f"{name}.{field}": f"offsetof({name}, {field})" for field in fields.split()}
    prints = "".join(f'printf("{name} %zu\\n", {value});\n' for name, value in facts.items())
    source = "".join(
        f"#include <{name}>\n" for name in ("gpushim/references.cuh", "cstddef", "cstdio")
    )
    source += f"int main() {{\n{prints}}}\n"
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "probe")
        command = [*compiler, "-std=c++17", f"-I{include}", "-x", "c++", "-", "-o", program]
        subprocess.run(command, input=source, text=True, check=True)
        return read_pairs(subprocess.check_output(program, text=True))


def is_compatible(name, pinned, current, facts):
    """A struct that starts with its size may grow, as may those of the CPU device's modules."""
    if f"{name}.struct_size" in facts or (name in KERNEL_STRUCTS and name.startswith("gsh_cpu_")):
        return int(current) >= int(pinned)
    return current == pinned


def find_breaks(pinned, current):
    return [
        f"{name} was {fact}, and is now {current.get(name, 'gone')}"
        for name, fact in pinned.items()
        # A reserved field may gain a name; its neighbours and the size still hold it in place.
        if not name.endswith(".reserved")
        and not (name in current and is_compatible(name, fact, current[name], pinned))
    ]
