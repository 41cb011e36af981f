"""No command writes over a file that it was given to read, or writes one file twice."""

from collections.abc import Iterator
from contextvars import ContextVar
from os.path import isfile
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from veracity.errors import OutputError

_WRITING = {"--out", "--picture", "--disputes", "--passed", "--checks", "--sources", "--checkpoint"}
_read: ContextVar[list[str]] = ContextVar("read")


class Command(TyperCommand):
    """Checks the names before the work is done."""

    def invoke(self, ctx: Any) -> Any:
        _read.set(list(self._given(ctx, writing=False)))
        outputs = [Path(name) for name in self._given(ctx, writing=True)]
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise OutputError("two outputs have the same name. Give each its own file.")
        spare_inputs(*outputs)
        return super().invoke(ctx)

    def _given(self, ctx: Any, writing: bool) -> Iterator[str]:
        for flag in self.params:
            value = ctx.params.get(flag.name)
            if value is not None and bool(_WRITING.intersection(flag.opts)) == writing:
                yield from map(str, value if isinstance(value, list | tuple) else [value])


def spare_inputs(*outputs: Path) -> None:
    for output in filter(isfile, outputs):
        if any(output.samefile(name) for name in filter(isfile, _read.get())):
            raise OutputError(f"{output} is an input, and would be lost. Write somewhere else.")
