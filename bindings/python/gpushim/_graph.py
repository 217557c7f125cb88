"""Graphs: launches, formulas, copies and fills that are recorded once and replayed in one call."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _raw as raw
from ._buffer import Buffer, as_operand, as_output, input_view
from ._calls import check
from ._dtypes import as_dtype
from ._errors import ArgumentTypeError
from ._formula import add_step
from ._formula_text import encode_formula
from ._kernel import Kernel, Launch, Replayable
from ._layout import ShapeLike
from ._library import declare_unconverted
from ._numbers import as_element
from ._view import View, host_view

if TYPE_CHECKING:
    from typing import SupportsIndex

    import numpy as np

    from ._buffer import Operand


class Graph(Replayable):
    """A list of steps, from `Device.graph`. Calling it queues them all, in order.

    Adding a step runs nothing, and keeps what the step names alive. A graph that has been called
    takes no more steps.
    """

    __slots__ = ()
    _release = raw.gsh_graph_release
    _run = declare_unconverted("gsh_graph_run")

    def launch(
        self,
        kernel: Kernel,
        *args: object,
        grid: ShapeLike | None = None,
        block: ShapeLike | None = None,
        threads: ShapeLike | None = None,
        shared: SupportsIndex = 0,
    ) -> None:
        """Adds a launch, which is checked as a call of the kernel is."""
        if not isinstance(kernel, Kernel):
            raise ArgumentTypeError(f"expected a gpushim.Kernel, not {type(kernel).__name__}")
        with kernel.bind(*args, grid=grid, block=block, threads=threads, shared=shared) as bound:
            self.add(bound)

    def add(self, launch: Launch) -> None:
        """Adds a bound launch, with its arguments as they are now."""
        if not isinstance(launch, Launch):
            raise ArgumentTypeError(
                f"expected a gpushim.Launch, from Kernel.bind, not {type(launch).__name__}"
            )
        check(raw.gsh_graph_add_launch(self.handle, launch.handle))

    def copy(self, target: object, source: object) -> None:
        """Adds a copy between Buffers or GPU arrays of the same shape and element type."""
        to, from_ = as_output(target, None, self._device), as_operand(source, None, self._device)
        check(raw.gsh_graph_add_copy(self.handle, _target_view(to), input_view(from_)))

    def fill(self, target: object, value: complex | np.generic) -> None:
        """Adds a step that sets every element of a Buffer or a GPU array."""
        to = as_output(target, None, self._device)
        element = as_element(value, as_dtype(to.dtype))
        check(raw.gsh_graph_add_fill(self.handle, _target_view(to), element))

    def evaluate(self, formula: str, /, *, out: object, **operands: object) -> None:
        """Adds a formula, as `gpushim.evaluate` takes it, on Buffers, GPU arrays and numbers.

        A number keeps the value that it has now. For one that changes, pass a Buffer with no axes.
        """
        text, names = encode_formula(formula, tuple(operands))
        add_step(self.handle, self._device, text, names, tuple(operands.values()), out)

    def __repr__(self) -> str:
        return self._describe()


def _target_view(target: Operand) -> View:
    return target._view() if isinstance(target, Buffer) else host_view(target, output=True)
