"""`veracity fuse`"""

from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.options import (
    Files,
    Settings,
    Text,
    Texts,
    given_flags,
    known,
    parse_settings,
    reads_claims,
)
from veracity.cli.terminal import say, working


@reads_claims
def fuse(
    context: typer.Context,
    files: Files,
    out: Annotated[Path, typer.Option("-o", "--out", metavar="OUT", help="The folder to write.")],
    method: Annotated[str, typer.Option(metavar="NAME", help="See: veracity methods.")] = "auto",
    settings: Settings = None,
    format: Annotated[str, typer.Option(metavar="csv|parquet|xlsx", help="Of the tables.")] = "csv",
    scheduler: Annotated[
        Text, typer.Option(metavar="ADDRESS|local", help="Run on a Dask cluster.")
    ] = None,
    strategy: Annotated[
        Texts,
        typer.Option(
            metavar="[ATTRIBUTE=]NAME",
            help="A fixed rule: all, union, intersection, undisputed, prefer:A,B, first, trusted, "
            "vote, newest, oldest, longest, shortest, max, min, mean, median or sum.",
        ),
    ] = None,
    gold: Annotated[Text, known("Known answers: object, attribute if any, value.")] = None,
    prior: Annotated[Text, known("An earlier result, or a table of trust.", "OUT")] = None,
    rules: Annotated[Text, known("Rules and facts that the answers must obey.")] = None,
    rule_votes: Annotated[Text, known("Votes that rules overrule.", "conserve|lose")] = None,
) -> None:
    """Resolve conflicting claims: true values, a confidence for each, and the sources ranked."""
    import veracity
    from veracity.algorithms.registry import create

    flags = given_flags(context, "files", "method", "settings")
    with working():
        result = veracity.fuse(list(files), create(method, parse_settings(settings)), **flags)
    say(result.summary())
    names = ["records", "values"] if result.outcome.about.fields else ["values"]
    written = ", ".join(str(out / f"{name}.{format}") for name in names)
    say(f"\nWrote {written} and {out / f'sources.{format}'}")
