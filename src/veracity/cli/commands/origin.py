"""`veracity origin`"""

from pathlib import Path
from typing import Annotated

from veracity.cli import jobs
from veracity.cli.jobs import OutFile, argument, option
from veracity.cli.options import Settings, Text
from veracity.cli.terminal import working
from veracity.display import counted


def origin(
    edges: Annotated[str, argument("EDGES", "All contacts, the healthy too: source, target.")],
    infected: Annotated[
        list[str],
        argument("INFECTED...", "Whom the rumour reached: node. A file for each separate spread."),
    ],
    out: OutFile = None,
    method: Annotated[
        str,
        option(
            "NAME",
            "auto, likelihood, rumour-centrality, degree, eigenvector, pagerank, betweenness or "
            "closeness.",
        ),
    ] = "auto",
    settings: Settings = None,
    suspects: Annotated[Text, option("FILE", "Consider only these: node.")] = None,
    picture: Annotated[Path | None, option("FILE", "Draw the spread in this .html file.")] = None,
) -> None:
    """Find where a rumour began, from who is in contact and whom it reached."""
    from veracity import graph
    from veracity.graph.notes import collected

    jobs.check_files(out)
    with working(), collected() as notes:
        table = graph.origin(
            edges,
            *infected,
            suspects=suspects,
            method=method,
            picture=picture,
            **jobs.settings_of(graph.origin, settings),
        )
        jobs.write({out: table})
    jobs.show_first(f"Ranked {counted(len(table), 'candidate')}, best guess first:", table)
    jobs.say_notes(notes)
    jobs.say_written(out, picture)
