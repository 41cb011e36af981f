"""The short form of the report that a notebook shows. It needs no script and no extra."""

from html import escape
from typing import Any

import polars as pl

from veracity.display import clipped
from veracity.report.headline import headline, lead
from veracity.result.outcome import IS_OPEN, Outcome
from veracity.result.review.queue import least_sure

_ROWS = 5
_ROW = "display:flex;flex-wrap:wrap;gap:.5em 2.5em;margin:.75em 0"


def render_short(outcome: Outcome) -> str:
    figures = "".join(
        f'<div>{escape(label)}<br><b style="font-size:1.4em">{escape(text)}</b></div>'
        for label, text in headline(outcome).items.items()
    )
    sources = outcome.tables["sources"].select("source", "trust", "claims")
    doubtful = least_sure(outcome, _ROWS, IS_OPEN)
    tables = {
        "Most trusted": sources.head(_ROWS),
        "Least trusted": sources.slice(_ROWS).tail(_ROWS),
        "Least sure": doubtful.select(*outcome.keys, "value", "confidence"),
    }
    shown = "".join(_table(title, table) for title, table in tables.items() if len(table))
    findings = "".join(f"<li>{escape(finding)}</li>" for finding in outcome.about.findings)
    # The classes stop Jupyter from reading the text between two dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(lead(outcome))}</p>'
        f'<div style="{_ROW}">{figures}</div><ul>{findings}</ul><div style="{_ROW}">{shown}</div>'
        "<p>More: <code>.explain(object)</code>, <code>.review(budget)</code>, "
        '<code>.report("report.html")</code></p></div>'
    )


def _table(title: str, table: pl.DataFrame) -> str:
    header = "".join(f"<th>{name}</th>" for name in table.columns)
    rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.iter_rows())
    return f"<div><b>{title}</b><table><thead><tr>{header}</tr></thead>{rows}</table></div>"


def _cell(value: Any) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)
    return f"<td>{escape(clipped(text, 60))}</td>"
