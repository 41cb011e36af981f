"""Truthfulness, completeness and bias, relative to a reader (Pasternack and Roth 2010).

With P the confidence of a claim, I its importance, R its relevance and u = P·I:

    truthfulness = Σ u / Σ I
    completeness = Σ u·R over the document / Σ u·R over all facts
    bias         = Σ_positions |Σ u·(reader's support - claim's support)| / Σ u
    claim_bias   = Σ_positions Σ u·|reader's support - claim's support| / Σ u

The survey prints the second form of bias, in which a balanced text is as biased as a one-sided
one. A claim that backs no position adds no bias. A source's scores are the mean of its
documents', weighted by their total importance.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

import polars as pl

from veracity.errors import InputError, OptionError
from veracity.fusion.result import Result
from veracity.logic.tables import (
    NO_ATTRIBUTE,
    Typings,
    item_columns,
    numbers,
    read_roles,
    with_keys,
)
from veracity.provenance.lookup import most_specific, result_of
from veracity.read import like

_KEYS = ["object", "attribute", "value"]
_HEADERS = {
    "document": ["document", "doc", "article", "page", "url", "report"],
    "confidence": ["confidence", "score", "belief", "probability"],
    "importance": ["importance", "interest", "weight"],
    "position": ["position", "side", "stance"],
}


@dataclass(frozen=True)
class Assessment:
    documents: Any
    """document, [source], truthfulness, completeness, [bias, claim_bias], claims, unchecked."""
    sources: Any
    """source, the same scores, and how many documents it has."""
    claims: Any
    """Each claim of each document, with the confidence, importance and relevance it was given."""


def assess(
    result: Any,
    documents: Any,
    *,
    interests: Any = None,
    positions: Any = None,
    stance: Mapping[str, float] | None = None,
) -> Assessment:
    """Score `documents` (document or source or both, object, [attribute], value) by a `result`.

    `result` is a `Result`, its folder or its table of facts. `interests` gives importance and
    relevance, and `positions` gives position and [support], by object, attribute or value.
    `stance` is the reader's own support for each position, and is even if left out.
    """
    fused = result_of(result)
    facts, said = _read_facts(result if fused is None else fused.facts), _read_documents(documents)
    if item_columns(facts) != item_columns(said):
        raise InputError("the result and the documents must both have attributes, or neither.")
    wants, sides = _read_interests(interests), _read_positions(positions)
    typings = (
        {}
        if fused is None
        else {a.name or NO_ATTRIBUTE: a.typing for a in fused.outcome.attributes}
    )
    written = said["value"]
    if fused is not None:
        said = _as_fused(said, fused)
    facts, said, wants, sides = _keyed(typings, facts, said, wants, sides)
    said = said.with_columns(written).drop_nulls("key")
    keys = [*item_columns(facts), "key"]
    facts = _weighed(facts.group_by(keys).agg(pl.col("confidence").max()), wants)
    checked = pl.struct(keys[:-1]).is_in(facts.select(pl.struct(keys[:-1])).to_series().implode())
    said = said.unique(["document", "source", *keys], keep="first", maintain_order=True)
    said = said.join(facts.select(*keys, "confidence"), on=keys, how="left", maintain_order="left")
    said = _weighed(said, wants).with_columns(
        confidence=pl.when(checked).then(pl.col("confidence").fill_null(0))
    )
    if not said["confidence"].count():
        raise InputError("no claim of the documents is about an item of the result. Fuse them too.")

    worth = pl.col("confidence") * pl.col("importance")
    weight = pl.col("importance").filter(pl.col("confidence").is_not_null()).sum()
    corpus = facts.select((worth * pl.col("relevance")).sum()).item()
    scores = {
        "truthfulness": worth.sum() / weight,
        "completeness": (worth * pl.col("relevance")).sum() / corpus,
    }
    leanings = _leanings(said, sides, stance)
    if leanings:
        leans = [worth * pl.col(name) for name in leanings]
        scores["bias"] = pl.sum_horizontal(lean.sum().abs() for lean in leans) / worth.sum()
        scores["claim_bias"] = pl.sum_horizontal(lean.abs().sum() for lean in leans) / worth.sum()
    by_document = (
        said.with_columns(**leanings)
        .group_by("document", "source")
        .agg(
            **{name: score.fill_nan(None) for name, score in scores.items()},
            claims=pl.len(),
            unchecked=pl.col("confidence").null_count(),
            weight=weight,
        )
    )
    by_source = (
        by_document.drop_nulls("source")
        .group_by("source")
        .agg(*map(_weighted_mean, scores), documents=pl.len())
    )
    tables = [
        table.with_columns(pl.col(list(scores)).round(9)).sort(
            -pl.col("truthfulness"), pl.first(), nulls_last=True
        )
        for table in (by_document.drop("weight"), by_source)
    ]
    shown = ["document", "source", *keys[:-1], "value", "confidence", "importance", "relevance"]
    return Assessment(*map(like(documents), [*tables, said.select(shown)]))


def _weighted_mean(name: str) -> pl.Expr:
    score, weight = pl.col(name), pl.col("weight")
    return ((score * weight).sum() / weight.filter(score.is_not_null()).sum()).fill_nan(None)


def _read_facts(data: Any) -> pl.DataFrame:
    read = read_roles(data, ["confidence", "object", "value"], ["attribute"], _HEADERS)
    return read.frame.with_columns(numbers(read, "confidence", default=0, high=1))


def _as_fused(said: pl.DataFrame, fused: Result) -> pl.DataFrame:
    """A claim that was fused is spelled as its fact, as only its source knows how it is meant."""
    keys = [*item_columns(said), "source"]
    claims = fused.outcome.scan("claims").select(*keys, pl.col("value", "spelling").cast(pl.String))
    respelled = claims.filter(pl.col("value") != pl.col("spelling")).collect()
    respelled = respelled.rename({"value": "fact", "spelling": "value"}).unique([*keys, "value"])
    said = said.join(respelled, on=[*keys, "value"], how="left", maintain_order="left")
    return said.with_columns(value=pl.coalesce("fact", "value")).drop("fact")


def _read_documents(data: Any) -> pl.DataFrame:
    read = read_roles(data, ["object", "value"], ["attribute", "document", "source"], _HEADERS)
    names = [name for name in ("document", "source") if name in read.frame.columns]
    if not names:
        raise InputError(f"{read.origin} needs a column named document, or one named source.")
    table = read.frame.with_columns(document=pl.coalesce(names))
    if "source" not in names:
        table = table.with_columns(source=pl.lit(None, pl.String))
    return table.drop_nulls(["document", "object", "value"])


def _read_interests(data: Any) -> pl.DataFrame:
    if data is None:
        return pl.DataFrame()
    read = read_roles(data, [], ["importance", "relevance", *_KEYS], _HEADERS)
    highest = {"importance": inf, "relevance": 1}
    given = [name for name in highest if name in read.frame.columns]
    if not given:
        raise InputError(f"{read.origin} needs a column named importance, or one named relevance.")
    return read.frame.with_columns(numbers(read, name, high=highest[name]) for name in given)


def _read_positions(data: Any) -> pl.DataFrame:
    if data is None:
        return pl.DataFrame(schema={"position": pl.String})
    read = read_roles(data, ["position"], ["support", *_KEYS], _HEADERS)
    table = read.frame.with_columns(numbers(read, "support", default=1, high=1)).drop_nulls(
        "position"
    )
    return table.with_columns(pl.col("position").str.to_lowercase())


def _keyed(typings: Typings, *tables: pl.DataFrame) -> list[pl.DataFrame]:
    """The tables with the `key` of each value. They are read together, so that spellings agree."""
    valued = [at for at, table in enumerate(tables) if "value" in table.columns]
    whole = pl.concat(
        [
            tables[at].select(pl.col("^(object|attribute|value)$"), table=pl.lit(at))
            for at in valued
        ],
        how="diagonal",
    )
    keys = with_keys(whole, typings)
    return [
        table.with_columns(keys.filter(pl.col("table") == at)["key"]) if at in valued else table
        for at, table in enumerate(tables)
    ]


def _weighed(claims: pl.DataFrame, interests: pl.DataFrame) -> pl.DataFrame:
    """Unlisted claims have importance 1. Where relevance is given at all, they have none."""
    return claims.with_columns(
        **{
            name: most_specific(claims, interests, name).fill_null(unlisted)
            if name in interests.columns
            else pl.lit(1.0)
            for name, unlisted in (("importance", 1.0), ("relevance", 0.0))
        }
    )


def _leanings(
    claims: pl.DataFrame, positions: pl.DataFrame, stance: Mapping[str, float] | None
) -> dict[str, pl.Series]:
    """For each position, how much more each claim supports it than the reader does."""
    names = positions["position"].unique().sort().to_list()
    reader = {str(name).lower(): share for name, share in (stance or {}).items()}
    reader = reader or dict.fromkeys(names, 1.0)
    if not set(reader) <= set(names) or not all(0 <= share < inf for share in reader.values()):
        raise OptionError(
            f"a stance gives a number from 0 up to positions that claims support: {names}"
        )
    if not names:
        return {}
    if not (total := sum(reader.values())):
        raise OptionError("the stance supports no position. Give one a number above 0.")
    # A stance such as pro=0.8 leaves the rest to the positions that it does not name.
    unnamed = [name for name in names if name not in reader]
    if unnamed and total < 1:
        reader, total = reader | dict.fromkeys(unnamed, (1 - total) / len(unnamed)), 1
    support = pl.DataFrame(
        most_specific(claims, positions.filter(position=name), "support").alias(f"lean {at}")
        for at, name in enumerate(names)
    )
    takes_side = pl.any_horizontal(pl.all().is_not_null())
    leanings = support.select(
        (pl.col(column).fill_null(0) - reader.get(name, 0) / total) * takes_side
        for column, name in zip(support.columns, names, strict=True)
    )
    return leanings.to_dict()
