"""How loops are compiled: once for each installation, and so that threads can run them together."""

import logging
from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core import event


def kernel(function: Callable[..., Any]) -> Any:
    """Compile with Numba. Division by zero gives what NumPy gives."""
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return njit(function, nogil=True, error_model="numpy")


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel. Keep it in the kernel's file, the only one that Numba's cache watches."""
    return njit(function, inline="always")


class _SayCompiling(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            logging.getLogger("veracity").info("Compiling for this machine; later runs are faster.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _SayCompiling())
