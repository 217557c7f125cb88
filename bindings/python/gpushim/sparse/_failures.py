"""How one rank's exception is told to the others, and how they raise it."""

from __future__ import annotations

from contextlib import suppress

from .. import _raw as raw
from .._errors import Error, SolveError

STATUSES: dict[type[BaseException], int] = {
    KeyboardInterrupt: raw.GSH_INTERRUPTED,
    MemoryError: raw.GSH_OUT_OF_MEMORY,
    TypeError: raw.GSH_TYPE_MISMATCH,
    ValueError: raw.GSH_INVALID_ARGUMENT,
}


def text_of(error: BaseException) -> str:
    """Its own __str__ may fail, and the other ranks must be told all the same."""
    try:
        return str(error)
    except Exception:
        return ""


def describe_failure(error: BaseException | None) -> tuple[int, bytes | None]:
    """Gives the status and the message for gsh_communicator_end."""
    if error is None:
        return raw.GSH_OK, None
    status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 0)
    words = [type(error).__name__, text_of(error)]
    # The others have no result to raise a SolveError with.
    if isinstance(error, Error) and not isinstance(error, SolveError):
        status, words = getattr(raw, error.status, status), words[1:]
    message = ": ".join(filter(None, words)).encode(errors="backslashreplace")
    return status or raw.GSH_BACKEND_ERROR, message


def as_raised(told: Error) -> BaseException:
    return KeyboardInterrupt(str(told)) if told.status == "GSH_INTERRUPTED" else told


def name_rank(error: BaseException, rank: int) -> None:
    """Puts the rank in an exception's text, or in a note where its type writes the text itself."""
    name, text = f"rank {rank}", text_of(error)
    if text == name or f"{name}: " in text:
        return
    with suppress(AttributeError):  # a frozen dataclass
        if isinstance(error, OSError) and error.strerror:
            error.strerror = f"{name}: {error.strerror}"
        elif [arg if isinstance(arg, str) else None for arg in error.args] in ([], [text]):
            error.args = (f"{name}: {text}" if text else name,)
    note = f"raised on {name}"
    if name not in text_of(error) and note not in vars(error).setdefault("__notes__", []):
        vars(error)["__notes__"].append(note)
