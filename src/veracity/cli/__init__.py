"""The `veracity` program: how it starts, and how it ends when something goes wrong."""

import atexit
import gc
import logging
import signal
import sys
import warnings
from io import TextIOWrapper
from typing import NoReturn

from veracity.cli.menu import app
from veracity.cli.terminal import say
from veracity.errors import ConvergenceWarning, VeracityError


def main(arguments: list[str] | None = None) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # the summary says it
    if arguments is None:
        _own_the_process()
    try:
        app(arguments, prog_name="veracity")
    except (VeracityError, OSError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory. Give less input at a time, or use a machine with more.")


def _fail(message: str) -> NoReturn:
    say(f"error: {message}", err=True)
    raise SystemExit(2) from None


def _own_the_process() -> None:
    """Settings that suit a program, and that a call from another program must not make."""
    log = logging.getLogger("veracity")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    # Unwinding, as for Ctrl-C, removes half-written drafts and stops local workers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Looking for garbage among the libraries' own objects is a quarter of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
