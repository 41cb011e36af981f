"""`veracity compare`"""

from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.options import AsJson, Files, given_flags, reads_claims
from veracity.cli.terminal import say, working


@reads_claims
def compare(
    context: typer.Context,
    files: Files,
    gold: Annotated[
        str | None, typer.Option(metavar="FILE", help="Known answers. They only score.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", metavar="NAME", help="Run only this one; may be repeated."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("-o", "--out", metavar="FILE", help="Write the ranking.")
    ] = None,
    disputes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the items that methods differ on.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run every method that fits: rank them on known answers, or show where they disagree."""
    import veracity
    from veracity.write import check_format, write_table

    wanted = {name: path for name, path in (("ranking", out), ("disputes", disputes)) if path}
    for path in wanted.values():
        check_format(path)
    flags = given_flags(context, "files", "methods", "out", "disputes", "as_json")
    names = [name for listed in methods or [] for name in listed.split(",")]
    with working():
        comparison = veracity.compare(list(files), methods=names or None, **flags)
    for name, path in wanted.items():
        write_table(getattr(comparison, name), path)
    if as_json:
        typer.echo(comparison.ranking.write_json())
        return
    say(comparison.summary())
    if wanted:
        say(f"\nWrote {' and '.join(map(str, wanted.values()))}")
