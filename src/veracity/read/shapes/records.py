"""One row a record and one column an attribute: vendor tables, and clusters of duplicates."""

from dataclasses import replace

import polars as pl

from veracity.errors import InputError
from veracity.read.cells import as_text
from veracity.read.headers import USUAL_NAMES, find, fold, is_unnamed, matching
from veracity.read.layout import Layout, Reading, Table
from veracity.read.shapes.common import by_role, constant, flagged, implied_types, melt, not_ignored
from veracity.read.shapes.totals import without_totals

_SOURCES = ("source dataset", "source file", "source system", "dataset")
# What Splink and dedupe add to describe a record or its match, and not the thing itself.
_BOOKKEEPING = {
    *("id", "uniqueid", "recordid"),
    *("confidencescore", "linkscore", "matchprobability", "matchweight"),
}
_SHOWN_KEYS = 3


def source_column(headers: list[str]) -> str | None:
    return next(iter(matching(headers, (*_SOURCES, *USUAL_NAMES["source"][:-2]))), None)


def cluster_column(headers: list[str]) -> str | None:
    return find(headers, "cluster id")


def read_records(table: Table, layout: Layout, *, one_of_many: bool) -> Reading:
    table = without_totals(table)
    frame, origin, notes = table.frame, table.origin, list(table.notes)
    if layout.key is None and layout.object is None:
        layout = replace(layout, key=cluster_column(frame.columns))
    columns = flagged(frame.columns, layout, origin, "source", "object", "time", "weight")
    headers = [h for h in not_ignored(frame.columns, layout) if h not in columns.values()]
    if "source" not in columns and not one_of_many:
        if (source := source_column(headers)) is None:
            raise InputError(
                f"{origin} is one table with no source column. Name one with --source, give "
                "one file a source, or add --wide if each column is a source."
            )
        columns["source"] = source
        headers.remove(source)
    shared = by_role(table, columns)
    if "source" not in columns:
        shared["source"], columns["source"] = constant(table.name, frame.height), "file name"
    clustered = cluster_column(frame.columns) == columns["object"]
    aside = [h for h in headers if is_unnamed(h) or (clustered and fold(h) in _BOOKKEEPING)]
    if aside:
        notes.append(f"{origin}: not read as attributes: {', '.join(aside)}.")
    cells = {header: frame[header] for header in headers if header not in aside}
    if not cells:
        raise InputError(f"{origin} has no column but its key. Give it a column an attribute.")

    keys = pl.DataFrame({"key": as_text(shared["object"]), "source": shared["source"]})
    repeated = keys.drop_nulls().filter(pl.struct(pl.all()).is_duplicated())["key"].unique()
    if len(repeated) and not clustered and "time" not in columns:
        notes.append(
            f"{origin} repeats {len(repeated):,} of its keys, such as {repeated.min()!r}. Where "
            "such rows differ they split its vote; pass --time to keep the newest."
        )
    return Reading(
        melt(shared, cells, "attribute"),
        origin,
        columns | {"attribute": "header", "value": "cells"},
        notes,
        types=implied_types(cells),
        fields=list(cells),
        records=True,
    )


def with_near_keys(reading: Reading) -> Reading:
    """Report keys that differ between sources only in case, spacing, hyphens or leading zeros."""
    written = reading.table["object"].unique()
    keys = pl.DataFrame({"object": written, "key": as_text(written)}).drop_nulls()
    loose = (
        pl.col("key")
        .str.to_lowercase()
        .str.replace(r"^(\d+)\.0+$", "$1")
        .str.replace_all(r"[\s_-]", "")
        .str.replace_all(r"(^|\D)0+(\d)", "$1$2")
    )
    keys = keys.with_columns(loose=loose).filter(pl.col("loose").is_duplicated())
    if keys.is_empty():
        return reading
    notes = list(reading.notes)
    if len(trimmed := keys["key"].filter(keys["key"].is_duplicated()).unique()):
        notes.append(
            f"Keys that differ only in surrounding spaces were joined ({len(trimmed):,}), "
            f"such as {trimmed.min()!r}."
        )
    near = reading.table.select("source", "object").join(keys, on="object").unique().drop_nulls()
    # A source that has every spelling shows that they are different keys.
    spellings = pl.col("key").n_unique()
    near = near.with_columns(own=spellings.over("loose", "source"))
    near = near.filter(pl.col("own").max().over("loose") < spellings.over("loose"))
    pairs = (
        near.select(object=pl.col("key").min().over("loose"), other="key")
        .filter(pl.col("object") != pl.col("other"))
        .unique()
        .sort("object", "other")
    )
    if pairs.is_empty():
        return replace(reading, notes=notes)
    shown = ", ".join(f"{one!r} and {other!r}" for one, other in pairs.head(_SHOWN_KEYS).rows())
    notes.append(
        f"Keys that nearly match were kept apart ({len(pairs):,}; see near_keys): {shown}. "
        "If they are one object, spell them alike."
    )
    return replace(reading, notes=notes, near_keys=pairs)
