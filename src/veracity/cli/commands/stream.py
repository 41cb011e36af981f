"""`veracity stream`: JSON Lines in, revised answers out."""

import sys
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from veracity.cli.terminal import say

if TYPE_CHECKING:
    from veracity.stream import Stream

_MOST_NAMED = 10  # skipped lines

Field = Annotated[str | None, typer.Option(metavar="NAME", help="The field with this role.")]


def stream(
    claims: Annotated[str, typer.Argument(help="A file of JSON Lines; - is standard input.")] = "-",
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from this file, and keep it fresh.")
    ] = None,
    every: Annotated[float, typer.Option(min=0, help="Seconds between checkpoints.")] = 30,
    sources: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the sources' trust at the end.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Stop at a broken line.")] = False,
    type: Annotated[str | None, typer.Option(metavar="label|measure")] = None,
    live: Annotated[
        int | None, typer.Option(help="The most items held.", show_default="250,000")
    ] = None,
    decay: Annotated[float | None, typer.Option(help="A record's share left after a step.")] = None,
    smoothing: Annotated[float | None, typer.Option(help="The previous answer's weight.")] = None,
    source: Field = None,
    object: Field = None,
    attribute: Field = None,
    value: Field = None,
    time_field: Annotated[str | None, typer.Option("--time", metavar="NAME")] = None,
) -> None:
    """Read claims as they arrive, and print each answer that changes."""
    from veracity.errors import InputError
    from veracity.stream import to_json_lines
    from veracity.stream.signals import until_stopped
    from veracity.write import check_format, write_table

    if sources:
        check_format(sources)
    options = {"type": type, "live": live, "decay": decay, "smoothing": smoothing}
    options |= {"source": source, "object": object, "attribute": attribute, "value": value}
    options |= {"time": time_field}
    running = _start(checkpoint, {k: v for k, v in options.items() if v is not None})
    origin, named = "standard input" if claims == "-" else claims, 0

    def skip(line: int, reason: str) -> None:
        nonlocal named
        if strict and reason != "late":
            raise InputError(f"{origin}, line {line:,}: {reason}. Mend it, or drop --strict.")
        if (named := named + 1) <= _MOST_NAMED:
            say(f"skipped line {line:,}: {reason}", err=True)

    running.on_skip, saved = skip, time.monotonic()
    with _open(claims) as opened, until_stopped(opened) as file:
        for revisions in running.read(file):
            sys.stdout.buffer.write(to_json_lines(revisions).encode())
            sys.stdout.buffer.flush()
            if checkpoint and time.monotonic() - saved >= every:
                running.save(checkpoint)
                saved = time.monotonic()
    if checkpoint:
        running.save(checkpoint)
    if sources:
        write_table(running.sources, sources)
    say(running.summary(), err=True)


def _start(checkpoint: Path | None, options: dict[str, Any]) -> "Stream":
    from veracity.errors import OptionError
    from veracity.stream import Stream

    if not (checkpoint and checkpoint.exists()):
        running = Stream(**options)
        if checkpoint:
            running.save(checkpoint)  # so that a place that cannot be written is found now
        return running
    running = Stream.load(checkpoint)
    for name, wanted in options.items():
        if wanted != running.options.get(name):
            raise OptionError(
                f"{checkpoint} was made with another --{name}. Drop the flag, or start a new one."
            )
    return running


def _open(claims: str) -> AbstractContextManager[Any]:
    from veracity.errors import InputError

    try:
        return nullcontext(sys.stdin.buffer) if claims == "-" else Path(claims).open("rb")
    except OSError as error:
        raise InputError(f"{claims} cannot be read: {error.strerror}. Check its name.") from error
