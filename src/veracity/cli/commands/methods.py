"""`veracity methods`"""

import json
from inspect import getdoc
from typing import Annotated

import typer

from veracity.cli.options import AsJson
from veracity.cli.terminal import say, show_table


def methods(
    name: Annotated[str | None, typer.Argument(help="Explain this method in full.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the methods: what each takes, needs and is good for."""
    from veracity.algorithms import catalogue, registry

    listed = [registry.find(name)] if name else list(registry.registered().values())
    if as_json:
        say(json.dumps([registry.describe(method) for method in listed], indent=1, default=repr))
    elif name:
        method = listed[0]
        say(f"{method.name}: {getdoc(method)}\n")
        for heading, cell in zip(catalogue.HEADER[1:], catalogue.row(method)[1:], strict=True):
            say(f"{heading.capitalize()}: {cell or 'nothing more'}")
        if settings := catalogue.settings(method):
            say("\nSettings, for --set NAME=VALUE:")
            show_table(("name", "default", "range"), settings)
    else:
        show_table(catalogue.HEADER, map(catalogue.row, listed))
        say("\nFor its equations and settings: veracity methods NAME")
