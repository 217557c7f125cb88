"""Compilers that build for glibc 2.28, on x86-64 and on AArch64, and what runs their programs."""

import platform
from dataclasses import dataclass
from pathlib import Path

from . import conda, debian
from .shell import PYTHON, ROOT, VENV, SetupError, capture, require, say

GLIBC = "2.28"
GCC = "14.3"
HOME = VENV / "manylinux"
# The oldest compiler and Python that users may have, for the tests.
OLDEST = VENV / "gcc-8"
BUILDS = ROOT / "build-package"


@dataclass(frozen=True)
class Machine:
    name: str
    conda_platform: str
    debian_architecture: str

    def tool(self, name: str) -> Path:
        return HOME / f"bin/{self.name}-conda-linux-gnu-{name}"

    @property
    def sysroot(self) -> Path:
        return HOME / f"{self.name}-conda-linux-gnu/sysroot"

    @property
    def cuda(self) -> Path:
        return VENV / f"cuda-{self.name}/nvidia/cu13"

    @property
    def build(self) -> Path:
        return BUILDS / self.name


X86_64 = Machine("x86_64", "linux-64", "amd64")
AARCH64 = Machine("aarch64", "linux-aarch64", "arm64")
MACHINES = X86_64, AARCH64
QEMU = HOME / "bin/qemu-execve-aarch64"


def provide() -> None:
    if platform.machine() != X86_64.name:
        raise SetupError("the packages are built on x86-64; on this machine, use pip or Meson")
    if not QEMU.exists():
        packages = [QEMU.name + "=10"]
        for machine in MACHINES:
            packages += [f"{each}_impl_{machine.conda_platform}={GCC}" for each in ("gcc", "gxx")]
            packages += [f"sysroot_{machine.conda_platform}={GLIBC}"]
        conda.create(HOME, packages, f"the packages need conda-forge's compilers in {HOME}")
    if not (OLDEST / "bin/python").exists():
        packages = ["gxx_impl_linux-64=8.5", f"sysroot_linux-64={GLIBC}", "python=3.10"]
        conda.create(OLDEST, packages, f"the packages' tests need GCC 8 in {OLDEST}")
    pins = (ROOT / "tools/requirements/cuda.txt").read_text().splitlines()
    pins = [pin for pin in pins if pin.startswith("nvidia-")]
    _provide_cuda(X86_64, [pin for pin in pins if "nvrtc" not in pin and "curand" not in pin])
    # The compiler and the headers serve both machines.
    _provide_cuda(AARCH64, [pin for pin in pins if "runtime" in pin])


def _provide_cuda(machine: Machine, pins: list[str]) -> None:
    home = machine.cuda.parents[1]
    records = [pin.replace("-", "_").replace("==", "-") + ".dist-info" for pin in pins]
    if all((home / record).exists() for record in records):
        return
    say(f"installing {' '.join(pins)} into {home}")
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--upgrade"]
    options += [f"--platform=manylinux2014_{machine.name}", f"--target={home}"]
    require([PYTHON, "-m", "pip", "install", *options, *pins], f"cannot install {home.name}")


def write_cross_file(machine: Machine) -> Path:
    programs = {"c": "gcc", "cpp": "g++", "ar": "ar", "strip": "strip"}
    lines = ["[binaries]", *(f"{key} = '{machine.tool(name)}'" for key, name in programs.items())]
    lines += [f"python = '{PYTHON}'", f"python3 = '{PYTHON}'", "pkg-config = 'pkg-config'"]
    lines += ["[host_machine]", "system = 'linux'", "endian = 'little'"]
    lines += [f"cpu_family = '{machine.name}'", f"cpu = '{machine.name}'"]
    if machine != X86_64:
        lines += ["[properties]", f"cudart_static = '{machine.cuda}/lib/libcudart_static.a'"]
        lines += [f"fatbins = '{X86_64.build}/kernels'"]
    return _write(BUILDS / f"{machine.name}.ini", "\n".join(lines) + "\n")


def choose_options(machine: Machine) -> dict[str, str]:
    # conda's own rules would give each binary a run path into this checkout.
    rules = capture([machine.tool("gcc"), "-dumpspecs"]).stdout
    linking = str([f"-specs={_write(BUILDS / f'{machine.name}.specs', rules)}", "-s"])
    check = debian.unpack_foreign(machine.debian_architecture, "check", "libsubunit-dev")
    return {
        "pkg_config_path": str([str(check)]),
        "buildtype": "plain",
        "b_ndebug": "false",
        "c_args": "['-O2']",
        "cpp_args": "['-O2']",
        "c_link_args": linking,
        "cpp_link_args": linking,
        "nvcc": str(X86_64.cuda / "bin/nvcc"),
        "tests": "enabled",
        "libdir": "lib",
        "pkgconfig.relocatable": "true",
    }


def _write(path: Path, text: str) -> Path:
    """Leaves a file that would not change alone, since Ninja goes by its time."""
    path.parent.mkdir(exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
    return path
