"""Stop on Ctrl-C or SIGTERM, but only between blocks, when the state is whole."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


class _Stop(BaseException):
    pass


class _Interruptible:
    """A file whose next wait for input raises, once a stop was asked for."""

    def __init__(self, file: Any) -> None:
        self.file, self.waiting, self.asked = file, False, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)

    def read1(self, size: int) -> bytes:
        self.waiting = True
        if self.asked:
            raise _Stop
        data = self.file.read1(size)
        self.waiting = False
        return data

    def stop(self, number: int, _: Any) -> None:
        if self.asked:  # a block never ends if nothing reads the output
            raise SystemExit(128 + number)
        self.asked = True
        if self.waiting:
            raise _Stop


@contextmanager
def until_stopped(file: Any) -> Iterator[Any]:
    """A signal ends the block as the end of the file would. A second one ends the program."""
    watched = _Interruptible(file)
    before = {each: signal.signal(each, watched.stop) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        with suppress(_Stop):
            yield watched
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
