"""`veracity report`"""

from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.options import Saved, Texts
from veracity.cli.terminal import say, working


def report(
    out: Saved,
    page: Annotated[
        Path | None, typer.Option("-o", "--out", metavar="FILE", help="Instead of OUT/report.html.")
    ] = None,
    gold: Annotated[
        Texts,
        typer.Option(metavar="FILE", help="Answers that the fit never saw; may be repeated."),
    ] = None,
) -> None:
    """Write the whole result as one web page that works offline."""
    import veracity
    from veracity.result.saved.manifest import REPORT

    page = page or out / REPORT
    with working():
        veracity.load(out).report(page, gold=gold or None)
    say(f"Wrote {page}")
