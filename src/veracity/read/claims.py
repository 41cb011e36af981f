"""From tables to claims: find the shape of each table, lay it out, and join the parts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from veracity.errors import InputError, OptionError
from veracity.read import exports
from veracity.read.cells import as_text
from veracity.read.exports.export import read_export
from veracity.read.headers import find, listed, named
from veracity.read.inputs import concat, joint_origin, read_tables, stack, with_shared_headers
from veracity.read.layout import Layout, Reading, Table
from veracity.read.shapes import abstentions, long, records, wide


def read_claims(data: Any, layout: Layout) -> Reading:
    """The claims in files, exports, a database or tables in memory."""
    tables = read_tables(data, layout, lambda headers: _needed(headers, layout))
    origin = joint_origin([table.origin for table in tables])
    every_header = list(dict.fromkeys(h for table in tables for h in table.frame.columns))
    for name in layout.ignore:
        if not exports.reader_for(every_header):
            named(every_header, name, "--ignore", origin)
    filled = [table for table in tables if table.frame.height]
    if not filled:
        raise InputError(f"{origin} has a header but no rows. Give a table with claims in it.")
    notes = [f"{table.origin} has no rows." for table in tables if not table.frame.height]

    readers = {exports.reader_for(table.frame.columns) for table in filled}
    if len(readers) == 1 and None not in readers:
        filled = [stack(filled)]  # Answers are told from data by comparing all the responses.
    elif layout.key is not None and not layout.wide and len(filled) > 1:
        for table in filled:  # while a message can still show each file's own headers
            named(table.frame.columns, layout.key, "--key", table.origin)
        filled = with_shared_headers(filled)
    reading = _joined(
        [_lay_out(table, layout, layout.by_file or len(tables) > 1) for table in filled]
    )
    reading = replace(reading, origin=origin, notes=notes + reading.notes)
    if reading.columns["source"] == "file name":
        reading = replace(reading, order=[table.name for table in filled])
    reading = abstentions.without_abstentions(reading, layout.abstain)
    if layout.gold_source is not None:
        reading = with_gold_from(reading, str(layout.gold_source))
    return records.with_near_keys(reading) if reading.records else reading


def _shape(headers: list[str], layout: Layout, origin: str) -> str:
    if layout.wide or layout.transposed:
        return "wide"
    if exports.reader_for(headers):
        return "export"
    found = long.candidates(headers, layout, origin)
    if layout.value is not None or layout.attribute is not None:
        return "long"
    if "source" not in found and abstentions.has_labelling_functions(headers):
        return "wide"
    if layout.key is not None:
        return "long" if {"attribute", "value"} <= found.keys() else "records"
    cluster = records.cluster_column(headers)
    if cluster and (layout.source or records.source_column(headers)):
        named_object = found.get("object", [cluster])[0]
        plain = {"source", "object", "value"} <= found.keys() and named_object.lower() != "id"
        return "long" if plain or layout.object not in (None, cluster) else "records"
    return "long"


def _needed(headers: list[str], layout: Layout) -> list[str]:
    """The columns worth converting. All of them, unless the table is plainly long."""
    try:
        found = long.candidates(headers, layout, "")
        plain = _shape(headers, layout, "") == "long" and {"source", "object", "value"} <= {*found}
    except InputError:
        return headers  # Raised again when the table is laid out, with the table's name.
    used = {header for options in found.values() for header in options}
    return [h for h in headers if h in used] if plain and not layout.ignore else headers


def _lay_out(table: Table, layout: Layout, one_of_many: bool) -> Reading:
    headers = table.frame.columns
    shape = _shape(headers, layout, table.origin)
    if shape == "wide" or (table.matrix and layout.value is None):
        return wide.read_wide(table, layout)
    if read := exports.reader_for(headers):
        return read_export(read(table), layout)
    if shape == "records":
        return records.read_records(table, layout, one_of_many=one_of_many)
    return long.read_long(table, layout, one_of_many=one_of_many)


def _joined(parts: Sequence[Reading]) -> Reading:
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        if differing := set(part.table.columns) ^ set(first.table.columns):
            raise InputError(
                f"Only one of {first.origin} and {part.origin} has a column for the "
                f"{min(differing)}. Give the files the same columns."
            )
    golds = [part.gold for part in parts if part.gold is not None]
    suspected = [pair for part in parts for pair in part.abstains.items()]
    return replace(
        first,
        table=concat([part.table for part in parts]),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        left_out=dict(sum((Counter(part.left_out) for part in parts), Counter())),
        gold=concat(golds) if golds else None,
        types={name: kind for part in parts for name, kind in part.types.items()},
        fields=list(dict.fromkeys(name for part in parts for name in part.fields)),
        abstains={value: (value, True) in suspected for value, _ in suspected},
        rowwise=all(part.rowwise for part in parts),
    )


def with_gold_from(reading: Reading, name: str) -> Reading:
    sources = as_text(reading.table["source"])
    known = sources.drop_nulls().unique().sort().to_list()
    if (source := find(known, name)) is None:
        raise OptionError(f"--gold-source {name} is not among the sources {listed(known)}.")
    is_gold = (sources == source).fill_null(False)
    gold = reading.table.filter(is_gold).drop("source", "time", "weight", strict=False)
    if reading.gold is not None:
        gold = pl.concat([reading.gold, pl.DataFrame([as_text(column) for column in gold])])
    return replace(reading, table=reading.table.filter(~is_gold), gold=gold, rowwise=False)
