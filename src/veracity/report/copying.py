"""The graph of sources that depend on each other."""

from collections import defaultdict

import polars as pl

from veracity.display import clipped, counted
from veracity.report import charts
from veracity.report.budget import within
from veracity.report.page import Chart, Explorer, Section
from veracity.result.outcome import Outcome

_MOST_DRAWN = 36
_MOST_ARCS = 40
_MOST_PAIRS = 1_000
_MEGABYTES = 0.5
_KINDS = {
    "direct": "{source} likely copies from {other}, or both from one origin.",
    "transitive": "{source} likely takes the claims of {other} by way of other sources.",
    "co-copying": "{source} and {other} likely draw on the same origin.",
    "declared": "{source} and {other} were declared to be of one family.",
}


def copying_section(outcome: Outcome) -> Section:
    links, heading = outcome.tables["dependence"], "Who copies whom"
    if links.is_empty():
        method = outcome.about.method
        doubt = "" if method == "auto" else " Not every method looks for it; “auto” does."
        return Section(heading, [f"The method “{method}” reports no copying.{doubt}"])
    direct = pl.col("kind") == "direct"
    # The other pairs follow from these, and many of them would hide the picture.
    backbone = links.filter(pl.col("kind").is_in(["direct", "declared"]))
    drawn = backbone if len(links) > _MOST_ARCS and len(backbone) else links
    names = _in_order(drawn.sort(~direct, maintain_order=True))
    drawn = drawn.filter(pl.col("source").is_in(names), pl.col("other").is_in(names))
    drawn = drawn.sort(~direct, maintain_order=True).head(_MOST_ARCS).reverse()
    style = pl.when(direct).then(pl.lit(charts.COPIES)).otherwise(pl.lit(charts.RELATED))
    spec = charts.copy_graph(names, drawn.select("source", "other", style=style))
    n_linked = pl.concat([links["source"], links["other"]]).n_unique()
    caption = f"{counted(n_linked, 'source')} in {counted(len(links), 'dependent pair')}."
    if len(drawn) < len(links):
        caption += f" Drawn are {len(drawn):,} of the closest links, among {len(names):,} sources."
    rows = within(_MEGABYTES, map(_row, links.head(_MOST_PAIRS).iter_rows(named=True)))
    intro = "These sources are not independent, so their agreement proves less than it seems to."
    if len(rows) < len(links):
        intro += f" The table leaves out {counted(len(links) - len(rows), 'less likely pair')}."
    pairs = Explorer("pairs", ["Pair", "Probability"], rows, [1], first=5)
    return Section(heading, [intro, Chart(spec, caption, narrow=True), pairs])


def _in_order(links: pl.DataFrame) -> list[str]:
    """Sources from the largest group on, each near one that it is linked to."""
    neighbours: dict[str, list[str]] = defaultdict(list)
    for source, other in links.select("source", "other").iter_rows():
        neighbours[other].append(source)
        neighbours[source].append(other)
    groups: list[list[str]] = []
    seen = set()
    for start in neighbours:
        groups.append([])
        waiting = [start]
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                groups[-1].append(name)
                waiting += sorted(neighbours[name], key=lambda each: -len(neighbours[each]))
    names = [name for group in sorted(groups, key=len, reverse=True) for name in group]
    names = names[:_MOST_DRAWN]
    return [name for name in names if not set(names).isdisjoint(neighbours[name])]


def _row(link: dict[str, object]) -> dict[str, object]:
    names = {role: clipped(str(link[role]), 120) for role in ("source", "other")}
    kind = str(link["kind"])
    sentences = [_KINDS[kind].format(**names) if kind in _KINDS else f"The link is: {kind}."]
    if link.get("shared_errors") is not None:
        sentences.append(
            f"On {link['shared_items']:,} shared items they made {link['shared_errors']:,.0f} "
            f"of the same errors, where chance explains {link['expected_errors']:,.0f}."
        )
    if link.get("evidence"):
        sentences.append(f"Evidence: {link['evidence']}.")
    return {
        "cells": [f"{names['source']} and {names['other']}", f"{link['probability']:.2f}"],
        "aside": kind,
        "blocks": [{"text": " ".join(sentences)}],
    }
