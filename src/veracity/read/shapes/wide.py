"""One row an object and one column a source, or the other way round."""

from statistics import median

import polars as pl

from veracity.errors import InputError
from veracity.read.cells import as_text, is_list, spell
from veracity.read.headers import USUAL_NAMES, fold, is_unnamed, listed, matching
from veracity.read.layout import Layout, Reading, Table
from veracity.read.shapes.abstentions import suspects
from veracity.read.shapes.common import by_role, flagged, melt, not_ignored
from veracity.read.shapes.totals import without_totals

_GOLD_NAMES = ("gold", "gold label", "truth", "ground truth", "true label", "y true")
ROW_NUMBER = "row number, from 0"
_REMARK_NAMES = ("comment", "comments", "note", "notes", "remark", "remarks")
_SAMPLE_ROWS = 1_000


def read_wide(table: Table, layout: Layout) -> Reading:
    table = without_totals(table)
    frame, origin, notes = table.frame, table.origin, list(table.notes)
    down, across = ("source", "object") if layout.transposed else ("object", "source")
    columns = flagged(frame.columns, layout, origin, "object", "attribute", "time", "weight")
    if "object" in columns:
        columns[down] = columns.pop("object")
    headers = [h for h in not_ignored(frame.columns, layout) if h not in columns.values()]
    if down not in columns and not table.matrix and (key := _likely_key(frame, headers, down)):
        columns[down] = key
        headers.remove(key)
        if not is_unnamed(key):
            notes.append(f"Column {key!r} names the {down}s. Choose another with --key.")
    shared = by_role(table, columns)
    if down not in columns:
        shared[down] = pl.int_range(frame.height, eager=True)
        columns[down] = ROW_NUMBER
    columns |= {across: "column number, from 0" if table.matrix else "header", "value": "cells"}

    aside = [header for header in headers if is_unnamed(header)]
    if not layout.transposed:
        aside += matching(headers, _REMARK_NAMES)
        aside += _descriptions(frame.head(_SAMPLE_ROWS), headers)
    if aside:
        notes.append(f"{listed(dict.fromkeys(aside))}: not sources, but an index, remarks or data.")
    cells = {header: frame[header] for header in headers if header not in aside}
    if not cells:
        raise InputError(f"{origin} has no column of values. A wide table has one a {across}.")
    if layout.gold_source is None and (truths := matching(cells, _GOLD_NAMES)):
        notes.append(f"{truths[0]!r} votes as a source. If it is the truth, pass --gold-source.")
    claims = melt(shared, cells, across)
    types = {"": "set"} if any(map(is_list, cells.values())) else {}
    order = [] if layout.transposed else list(cells)
    full = len(claims) == len(frame) * len(cells)
    abstains = suspects(claims, table, full=full) if layout.abstain is None else {}
    return Reading(claims, origin, columns, notes, types=types, order=order, abstains=abstains)


def _likely_key(frame: pl.DataFrame, headers: list[str], role: str) -> str | None:
    if len(headers) < 2:
        return None
    if found := matching(headers, (*USUAL_NAMES[role], "id"), ids_first=True):
        return found[0]
    first, second = (as_text(frame[header]) for header in headers[:2])
    if is_unnamed(headers[0]) or fold(headers[0]) in ("index", "#"):
        return headers[0]
    if first.null_count() or not first.is_unique().all():
        return None
    numbers = first.cast(pl.Float64, strict=False)
    if not numbers.null_count():
        counts_up = len(first) > 3 and (numbers.diff() == 1).all() and (first != second).any()
        return headers[0] if counts_up else None
    others = pl.concat([spell(column) for column in frame.head(_SAMPLE_ROWS)[headers[1:]]])
    return None if first.is_in(as_text(others).implode()).any() else headers[0]


def _descriptions(top: pl.DataFrame, headers: list[str]) -> list[str]:
    """Columns such as the text that was labelled: varied, and unlike every other column."""
    if all(top[header].dtype.is_numeric() for header in headers):
        return []
    texts = {h: as_text(top[h]).drop_nulls().unique() for h in headers[:_SAMPLE_ROWS]}
    usual = median([len(values) for values in texts.values() if len(values)] or [0])
    varied = [header for header, values in texts.items() if len(values) >= max(3 * usual, 6)]
    if not varied:
        return []
    rest = pl.concat([values for header, values in texts.items() if header not in varied])
    return [
        header
        for header in varied
        if not texts[header].str.to_lowercase().is_in(rest.str.to_lowercase().implode()).any()
        and texts[header].cast(pl.Float64, strict=False).null_count()
    ]
