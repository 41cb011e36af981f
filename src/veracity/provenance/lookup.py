"""The side inputs that several jobs take: a fused result, trust, and settings for claims."""

from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from veracity.fusion.result import Result, load
from veracity.logic.tables import numbers, read_roles
from veracity.read import USUAL_NAMES


def result_of(data: Any) -> Result | None:
    """The result that `data` is, or is the folder of."""
    if isinstance(data, str | Path) and Path(data).is_dir():
        return load(data)
    return data if isinstance(data, Result) else None


def read_trust(data: Any) -> dict[str, float]:
    headers = {"agent": ["agent", *USUAL_NAMES["source"], "node"], "trust": ["trust", "score"]}
    table = read_roles(data, ["agent", "trust"], headers=headers)
    trust = numbers(table, "trust", high=1)
    return dict(table.frame.select("agent", trust).drop_nulls().iter_rows())


def most_specific(rows: pl.DataFrame, settings: pl.DataFrame, column: str) -> pl.Series:
    """For each row, `column` of the setting that matches it on the most keys. Blanks match all."""
    keys = [name for name in ("key", "object", "attribute") if name in settings.columns]
    found = pl.repeat(None, len(rows), dtype=pl.Float64, eager=True)
    for size in range(len(keys), -1, -1):
        for used in combinations(keys, size):
            filled = (pl.col(key).is_not_null() == (key in used) for key in keys)
            matching = settings.drop_nulls(column).filter(*filled, True)
            if matching.is_empty() or not set(used) <= set(rows.columns):
                continue
            if not used:
                return found.fill_null(matching[column][-1])
            last = matching.select(*used, column).unique(used, keep="last")
            joined = rows.select(used).join(last, on=used, how="left", maintain_order="left")
            found = found.fill_null(joined[column])
    return found
