"""What it takes to time one job through both of its doors."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    """`command` and `call` each run in a fresh process, inside a copy of what `prepare` wrote.

    `prepare` and `call` are module-level functions that import their libraries inside, so that a
    call pays only for what it uses.
    """

    name: str
    unit: str  # what a size counts, such as "claims"
    small: int
    large: int
    prepare: Callable[[Path, int], None]  # writes the inputs of one size into an empty folder
    command: str  # the arguments after `veracity`, as typed; may end in `< FILE`
    call: Callable[[], object]  # the same work from Python, output files included
