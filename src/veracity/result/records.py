"""Golden records: one row an object, with the sources that backed each cell."""

import numpy as np
import polars as pl

from veracity.errors import OptionError
from veracity.read import as_text
from veracity.read.headers import distinct
from veracity.result.outcome import Outcome
from veracity.result.parts import run_number


def golden_records(outcome: Outcome) -> pl.DataFrame:
    """object, a column for each attribute, and then `<attribute>_sources` for each."""
    if "attribute" not in outcome.keys:
        raise OptionError("these claims have no attributes, so their records are the values.")
    present = [attribute.name for attribute in outcome.attributes]
    names = [name for name in dict.fromkeys([*outcome.about.fields, *present]) if name in present]
    headers = distinct(["object", *names, *(f"{name}_sources" for name in names)])
    parts = zip(*map(outcome.long.parts, ("values", "facts", "claims")), strict=True)
    records = (_widened(_cells(*part), names) for part in parts)
    return pl.concat(pl.DataFrame(dict(zip(headers, own, strict=True))) for own in records)


def _cells(values: pl.LazyFrame, facts: pl.LazyFrame, claims: pl.LazyFrame) -> pl.DataFrame:
    """Each item with the givers of its chosen facts. An answer that none gave rests on them all."""
    cells = values.select("object", "attribute", "value", "status").collect()
    cells = cells.with_columns(as_text(cells["value"])).with_row_index("item")
    own = facts.select("chosen", "sources", item=run_number("object", "attribute")).collect()
    chosen, givers, item = (column.to_numpy() for column in own)
    answered = (cells["value"].is_not_null() & (cells["status"] != "given")).to_numpy()
    estimated = answered & (np.bincount(item, chosen * givers, len(cells)) == 0)
    backing = claims.select("source").collect().with_columns(item=np.repeat(item, givers))
    backing = backing.filter(np.repeat(chosen | estimated[item], givers))
    # The claims of one fact are in the order of their sources already.
    if (np.bincount(item, chosen | estimated[item]) > 1).any():
        backing = backing.unique().sort("item", "source")
    backers = backing.set_sorted("item").group_by("item").agg(backers="source")
    backers = backers.with_columns(pl.col("backers").list.join("; "))
    return cells.join(backers, on="item", how="left", maintain_order="left")


def _widened(cells: pl.DataFrame, names: list[str]) -> list[pl.Series]:
    """The objects, each attribute's values, and each attribute's backers."""
    objects = cells["object"].rle().struct.field("value")
    row = cells.select(run_number("object")).to_series().to_numpy()
    column = cells["attribute"].cast(pl.Enum(names)).to_physical().to_numpy()
    places = np.full((len(names), len(objects)), -1)
    places[column, row] = np.arange(len(cells))
    at = [pl.Series(own).cast(pl.UInt32, strict=False) for own in places]
    return [objects, *(cells[name].gather(own) for name in ("value", "backers") for own in at)]
