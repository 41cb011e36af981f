"""What comes with the claims: families, a hierarchy, earlier trust, and types."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from veracity.claims.arrays import Codes
from veracity.claims.encoding import encode, places
from veracity.claims.schema import Prior
from veracity.errors import InputError, OptionError
from veracity.fusion.result import Result
from veracity.read import USUAL_NAMES, as_text, read_columns
from veracity.read.layout import Table
from veracity.result.outcome import Outcome
from veracity.result.saved.opening import open_saved
from veracity.values import ValueType

_STATED_TRUST_CLAIMS = 10  # trust that comes without a record counts as this many claims

KEPT = "setup-"  # begins the names of the tables in a result's memory that are input, not learned


class Earlier(NamedTuple):
    record: pl.DataFrame  # source, trust, claims
    memory: Mapping[str, pl.DataFrame]
    origin: str = ""  # of a table of stated trust


def read_families(data: Any) -> Table:
    if isinstance(data, Mapping):
        data = [{"source": source, "family": family} for source, family in data.items()]
    table = read_columns(data, {"source": USUAL_NAMES["source"], "family": ("family", "group")})
    listed = table.frame.drop_nulls().unique()
    if len(twice := listed.filter(pl.col("source").is_duplicated())):
        raise InputError(
            f"{table.origin} puts {twice['source'].min()!r} in two families. Keep one of them."
        )
    return replace(table, frame=listed.sort("source"))


def align_families(families: Table, sources: pl.Series) -> Codes:
    """A code for each source's family. A source that is not listed is alone in its own."""
    listed = families.frame
    source = _find_sources(listed["source"], sources, families.origin)
    family = np.arange(len(sources)) + len(listed)
    family[source[source >= 0]] = encode(listed["family"]).codes[source >= 0]
    return np.unique(family, return_inverse=True)[1].astype(np.int32)


def read_hierarchy(data: Any) -> pl.DataFrame:
    """id, parent and value. Where the table has no ids, each value is its own."""
    table = read_columns(data, {"value": ("value", "name"), "parent": ("parent",)}, {"id": ("id",)})
    frame = table.frame if "id" in table.frame.columns else table.frame.with_columns(id="value")
    return frame.select("id", "parent", "value").drop_nulls(["id", "value"]).unique().sort(pl.all())


def open_prior(prior: Any) -> Outcome | Any:
    """The earlier result that `prior` stands for; or `prior` itself, a table of trust."""
    if isinstance(prior, Result):
        return prior.outcome
    if isinstance(prior, str | os.PathLike) and Path(prior).is_dir():
        return open_saved(prior)
    return prior


def read_prior(prior: Outcome | Any, method: str) -> Earlier:
    if not isinstance(prior, Outcome):
        record, origin = _read_trust(prior)
        return Earlier(record, {}, origin)
    memory = prior.memory if prior.about.method == method else {}
    learned = {name: table for name, table in memory.items() if not name.startswith(KEPT)}
    return Earlier(prior.tables["sources"].select("source", "trust", "claims"), learned)


def align_prior(earlier: Earlier, sources: pl.Series) -> Prior:
    record, memory, origin = earlier
    listed = record["source"]
    at = _find_sources(listed, sources, origin) if origin else places(listed, sources)
    trust, claims = np.full(len(sources), np.nan), np.zeros(len(sources))
    trust[at[at >= 0]] = record["trust"].to_numpy()[at >= 0]
    claims[at[at >= 0]] = record["claims"].to_numpy()[at >= 0]
    usual = record.select(pl.col("trust").fill_nan(None).mean().fill_null(0.5)).item()
    return Prior(trust, claims, memory, usual=usual)


def _read_trust(data: Any) -> tuple[pl.DataFrame, str]:
    """Stated trust, such as a network's. Only its ratios carry meaning, so the best gets 0.95."""
    table = read_columns(data, {"source": ("node", *USUAL_NAMES["source"]), "trust": ("trust",)})
    record = table.frame.drop_nulls()
    trust = record["trust"].str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if len(bad := record["trust"].filter(~trust.is_finite().fill_null(False))):
        raise InputError(f"{table.origin}: the trust {bad[0]!r} is not a number. Correct it.")
    trust = trust.clip(lower_bound=0)
    scaled = 0.95 * trust / (trust.max() or 1.0)
    return record.with_columns(trust=scaled, claims=_STATED_TRUST_CLAIMS), table.origin


def _find_sources(listed: pl.Series, sources: pl.Series, origin: str) -> Codes:
    at = places(as_text(listed), sources)
    if not (at >= 0).any():
        raise InputError(
            f"{origin} names none of the sources in the claims, such as {sources[0]!r}. "
            "Spell them as the claims do."
        )
    return at


def by_attribute(given: Any) -> dict[str, Any]:
    """`"x"`, `"price=x"`, a list of those or a mapping, as a mapping where "" stands for all."""
    if isinstance(given, Mapping):
        return dict(given)
    entries: Sequence[str] = [given] if isinstance(given, str) else given or ()
    return {entry.rpartition("=")[0].strip(): entry.rpartition("=")[2] for entry in entries}


def read_types(given: Any) -> dict[str, ValueType]:
    types = {}
    for attribute, name in by_attribute(given).items():
        try:
            types[attribute] = ValueType(str(name).strip().lower())
        except ValueError:
            known = ", ".join(ValueType)
            raise OptionError(f"there is no type {name!r}. The types are {known}.") from None
    return types


def read_levels(given: Any) -> dict[str, list[str]]:
    """Levels come as a list, as "low,mid,high", or as either of those for each attribute."""
    if isinstance(given, list | tuple) and not any("," in str(level) for level in given):
        given = {"": given} if given else {}
    return {
        attribute: levels.split(",") if isinstance(levels, str) else list(map(str, levels))
        for attribute, levels in by_attribute(given).items()
    }
