"""The long tables of a result, made for one shard at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from veracity.claims.arrays import Array, PerFact, take
from veracity.claims.shard import Shard
from veracity.engine import Verdict
from veracity.read import as_text
from veracity.result.fitted.answers import Answers, Status, decide
from veracity.result.fitted.spelling import choose_spellings, spelled
from veracity.values import ValueType

_STATUS_NAMES = pl.Series([status.name.lower() for status in Status])
_ESTIMATE_DIGITS = 12


def values_table(verdict: Verdict) -> pl.DataFrame:
    """One row an item."""
    shard, answers = verdict.shard, decide(verdict)
    spelling = np.append(choose_spellings(shard, verdict.push), -1)
    givers = np.append(shard.claims_per_fact, 0)
    leading = shard.is_best(shard.unweighted.votes)
    overruled = (shard.item_sum(leading & answers.chosen) == 0) & np.isnan(answers.estimate)
    columns: dict[str, Any] = {
        **item_keys(shard, np.arange(shard.n_items)),
        "value": spell_answers(verdict, answers, spelling),
        "confidence": answers.confidence,
        "status": _STATUS_NAMES.gather(answers.status),
        "sources": answers.sources,
        "support": givers[answers.fact].astype(np.int32),
        "overruled": spelled(shard, spelling[np.where(overruled, shard.first_where(leading), -1)]),
    }
    if (estimate := verdict.estimate) and estimate.low is not None and estimate.high is not None:
        for name, bound in (("low", estimate.low), ("high", estimate.high)):
            bound = np.where(shard.known, answers.estimate, bound)
            columns[name] = pl.Series(bound, nan_to_null=True)
    for name, column in verdict.columns.items():
        columns[name] = pl.Series(column, nan_to_null=True)
    return pl.DataFrame(columns)


def facts_table(verdict: Verdict) -> pl.DataFrame:
    """One row a fact."""
    shard, answers = verdict.shard, decide(verdict)
    columns = {
        **item_keys(shard, shard.item),
        "value": spelled(shard, choose_spellings(shard, verdict.push)),
        "confidence": answers.fact_confidence,
        "chosen": answers.chosen,
        "sources": shard.claims_per_fact,
        "score": verdict.ranking,
    }
    measures = shard.schema.of_type(ValueType.MEASURE)
    sparse = {}
    if measures.any():
        sparse["number"] = np.where(shard.spread(measures[shard.attribute]), shard.number, np.nan)
    if shard.known.any():
        sparse["model_confidence"] = np.where(shard.spread(shard.known), verdict.confidence, np.nan)
    return pl.DataFrame(columns).with_columns(pl.DataFrame(sparse, nan_to_null=True).get_columns())


def claims_table(verdict: Verdict, sources: pl.Series) -> pl.DataFrame:
    """One row a claim that counted. `value` is its fact's, and `spelling` the source's own."""
    shard = verdict.shard

    def or_ones(column: Array | None) -> Array:
        return np.ones(shard.n_claims) if column is None else column

    weight = or_ones(shard.weight)
    return pl.DataFrame(
        {
            **item_keys(shard, shard.claim_item),
            "source": sources.gather(shard.source),
            "value": spelled(shard, choose_spellings(shard, verdict.push)).gather(shard.fact),
            "spelling": shard.names.spellings.gather(shard.spelling),
            **({} if shard.time is None else {"time": shard.time}),
            "weight": weight,
            "independence": or_ones(verdict.independence),
            "push": weight * or_ones(verdict.push),
        }
    )


def with_original(verdict: Verdict, given: Shard) -> Verdict:
    """Keep the given claims, unless `claims_table` holds them with nothing lost."""
    judged = verdict.shard
    plain = (
        given.time is None
        and given.weight is given.share
        and np.array_equal(given.source, judged.source)
        and np.array_equal(given.spelling, judged.spelling)
    )
    return verdict if plain else replace(verdict, original=given)


def originals_table(verdict: Verdict, sources: pl.Series) -> pl.DataFrame:
    if verdict.original is None:
        return pl.DataFrame(schema={"object": pl.String})
    return given_rows(verdict.original, sources)


def given_rows(shard: Shard, sources: pl.Series) -> pl.DataFrame:
    """The claims as input rows: replaced ones too, with whole sets and the stated weights."""
    shard = shard.history or shard
    columns: dict[str, Any] = {
        **item_keys(shard, shard.claim_item),
        "source": sources.gather(shard.source),
        "value": shard.names.spellings.gather(shard.spelling),
    }
    if shard.time is not None:
        columns["time"] = shard.time
    if shard.weight is not None and shard.weight is not shard.share:
        columns["weight"] = shard.weight if shard.share is None else shard.weight / shard.share
    return pl.DataFrame(columns)


LONG_TABLES: dict[str, Callable[[Verdict, pl.Series], pl.DataFrame]] = {
    "values": lambda verdict, _: values_table(verdict),
    "facts": lambda verdict, _: facts_table(verdict),
    "claims": claims_table,
    "originals": originals_table,
}


def item_keys(shard: Shard, items: Array) -> dict[str, pl.Series]:
    keys = {"object": shard.names.objects.gather(take(shard.object, items))}
    names = [attribute.name for attribute in shard.schema.attributes]
    if names != [""]:
        keys["attribute"] = pl.Series(names).gather(take(shard.attribute, items))
    return keys


def spell_answers(verdict: Verdict, answers: Answers, spelling: PerFact) -> pl.Series:
    """In the claims' own type; as floats if all are estimates; as text if kinds are mixed."""
    shard = verdict.shard
    value = spelled(shard, spelling[answers.fact])
    if verdict.chosen is not None and (shard.item_sum(answers.chosen) > 1).any():
        facts = np.flatnonzero(answers.chosen)
        truths = pl.DataFrame(
            {"item": shard.item[facts], "value": as_text(spelled(shard, spelling[facts]))}
        )
        joined = truths.group_by("item").agg(pl.col("value").str.join("; "))
        value = as_text(value).scatter(joined["item"], joined["value"])
    if verdict.merged is not None:
        value = verdict.merged.fill_null(as_text(value))
    if verdict.estimate is None:
        return value
    estimate = pl.Series(answers.estimate, nan_to_null=True).round_sig_figs(_ESTIMATE_DIGITS)
    if shard.schema.of_type(ValueType.MEASURE).all():  # a strategy may have chosen a fact
        return estimate.fill_null(
            pl.Series(np.append(shard.number, np.nan)[answers.fact], nan_to_null=True)
        )
    return as_text(estimate).fill_null(as_text(value))
