"""The review sheet on its way through a spreadsheet and back, with users' text unharmed."""

import os
from pathlib import Path

import polars as pl

from veracity.errors import InputError, OutputError
from veracity.read import read_columns
from veracity.write import check_format, unguarded, write_table
from veracity.write.formulas import guarded

OWN_COLUMNS = {"suggested": ["suggested"], "exact_object": ["exact_object"]}

# A spreadsheet that opens a CSV file rewrites whatever looks like a number, a date or a truth.
_REWRITTEN = (
    r"(?i)^(?:true|false|(?:[\d\s.,:/%$€£e+()-]|[ap]m|"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)+)$"
)
_LEFT_ALONE = r"^(?:0|[1-9]\d{0,10})$"
_SHIELD = "id:"


def write_sheet(sheet: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """A sheet that someone has begun to fill in is never replaced."""
    kind = check_format(path)
    if _has_values(path):
        raise OutputError(f"{path} has values in it, which would be lost. Choose another name.")
    name, text = pl.col("object"), pl.col(pl.String)
    at_risk = name.str.contains(_REWRITTEN) & ~name.str.contains(_LEFT_ALONE)
    if kind not in ("csv", "tsv"):
        # Only text that `read_back` would take for guarded needs a guard.
        sheet = sheet.with_columns(
            pl.when(text.str.starts_with("'")).then(guarded(text)).otherwise(text)
        )
    elif sheet.select(at_risk.any()).item():
        sheet = sheet.with_columns(exact_object=pl.when(at_risk).then(_SHIELD + name))
    write_table(sheet.with_columns(pl.col("confidence").round(3)), path, guard=True)


def read_back(gold: pl.DataFrame) -> pl.DataFrame:
    """Known answers from a file, with what `write_sheet` did to them undone, if it wrote them."""
    if "suggested" in gold:
        gold = pl.DataFrame([unguarded(column) for column in gold])
    if "exact_object" in gold:
        exact = pl.col("exact_object").str.strip_prefix(_SHIELD)
        gold = gold.with_columns(object=exact.fill_null(pl.col("object")))
    return gold.drop(*OWN_COLUMNS, strict=False)


def _has_values(path: str | os.PathLike[str]) -> bool:
    if not Path(path).is_file():
        return False
    try:
        return read_columns(path, {"value": ["value"]}).frame["value"].count() > 0
    except InputError:
        return False
