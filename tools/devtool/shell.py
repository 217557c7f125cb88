"""Where things are, and how set-up runs other programs."""

import fcntl
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
# Checkouts may share one through a link.
VENV = (ROOT / ".venv").resolve()

PREBUILT = os.environ.get("GPUSHIM_DEV_PREBUILT", "") not in ("", "0")
PYTHON = Path(sys.executable) if PREBUILT else VENV / "bin" / "python"

Command = Sequence[str | Path]


class SetupError(Exception):
    """Something is missing or would not build. The message says what to do."""


def say(message: str) -> None:
    print(f"tools/dev: {message}", file=sys.stderr, flush=True)


def capture(
    command: Command, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a command for its status and its merged output. A missing program has status 127."""
    try:
        return subprocess.run(
            command,
            cwd=ROOT,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, f"{error}\n")


def succeeds(command: Command) -> bool:
    return capture(command).returncode == 0


def require(command: Command, problem: str, *, quiet: bool = False) -> None:
    """Runs a step of set-up. Standard input and output are left to the user's own command."""
    if quiet:
        result = capture(command)
        status = result.returncode
        if status != 0:
            sys.stderr.write(result.stdout)
    else:
        status = subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if status != 0:
        raise SetupError(f"{problem}\n  failed: {shlex.join(map(str, command))}")


def prepend(variable: str, *folders: Path) -> None:
    """Puts folders at the front of a search path, for every program that is started from now on."""
    first = [str(folder) for folder in folders]
    rest = [entry for entry in os.environ.get(variable, "").split(os.pathsep) if entry]
    if first:
        os.environ[variable] = os.pathsep.join(dict.fromkeys(first + rest))


@contextmanager
def exclusive() -> Iterator[None]:
    """Lets one process set up at a time: `mpirun tools/dev run ...` starts several at once."""
    VENV.mkdir(exist_ok=True)
    with (VENV / "dev.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
