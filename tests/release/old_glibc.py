"""Runs programs under the loader and the C library of glibc 2.28."""

import os

from devtool import manylinux


def find_loader(machine):
    return machine.sysroot / f"lib64/ld-{manylinux.GLIBC}.so"


def launcher(machine, *folders, loader=None):
    """The words to put before a program. Those that it starts get the system's own libraries."""
    emulator = [] if machine == manylinux.X86_64 else [manylinux.QEMU]
    path = os.pathsep.join(map(str, [machine.sysroot / "lib64", *folders]))
    return [*emulator, loader or find_loader(machine), "--inhibit-cache", "--library-path", path]
