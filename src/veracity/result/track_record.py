"""How sources fared against the answers, counted one part of the claims at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from veracity.read import as_text
from veracity.result.outcome import Outcome

_COUNT = pl.len().cast(pl.Int64)


@dataclass(frozen=True)
class Hearing:
    """One part of a result. `item` and `fact` number its items and facts."""

    facts: pl.DataFrame
    """Also with its item's `answer`, `status` and `voices`, and a measure's `miss`."""
    claims: pl.DataFrame
    """source, fact, weight, independence, push"""

    def joined(self, *columns: str, where: pl.Expr | None = None) -> pl.DataFrame:
        """The claims, each with these columns of its fact."""
        claims = self.claims if where is None else self.claims.filter(where)
        return claims.hstack(self.facts.select(columns)[claims["fact"]])


def hearings(outcome: Outcome) -> Iterator[Hearing]:
    parts = zip(*map(outcome.long.parts, ("values", "facts", "claims")), strict=True)
    for all_values, all_facts, all_claims in parts:
        values = all_values.select("value", "status", "sources").collect()
        facts = all_facts.collect()
        claims = all_claims.select("source", "weight", "independence", "push").collect()
        if values.is_empty():
            continue
        facts = facts.with_row_index("fact").with_columns(item=pl.struct(outcome.keys).rle_id())
        of_item = values.select(answer=as_text(values["value"]), status="status", voices="sources")
        facts = facts.hstack(of_item[facts["item"]])
        number = pl.col("number") if "number" in facts else pl.lit(None, pl.Float64)
        facts = facts.with_columns(
            as_text(facts["value"]),
            attribute=pl.col("attribute") if "attribute" in facts else pl.lit(""),
            miss=number - pl.col("answer").cast(pl.Float64, strict=False),
        )
        fact = facts.filter(pl.col("sources") > 0).select(pl.col("fact").repeat_by("sources"))
        yield Hearing(facts, claims.hstack(fact.explode("fact")))


def add_up(outcome: Outcome, *counts: Callable[[Hearing], pl.DataFrame]) -> list[pl.DataFrame]:
    """In one pass, each count summed over the parts. Its text columns are its keys."""
    totals: list[pl.DataFrame] = []
    for hearing in hearings(outcome):
        own = [count(hearing) for count in counts]
        totals = [_merge(*pair) for pair in zip(totals, own, strict=True)] if totals else own
    return totals


def count_record(hearing: Hearing, where: pl.Expr | None = None) -> pl.DataFrame:
    """By source and attribute. A claim is `compared` if another source or gold speaks too."""
    claims = hearing.joined("attribute", "chosen", "status", "voices", "miss", where=where)
    known, exact = pl.col("status") == "given", pl.col("miss").is_null()
    heard = known | (pl.col("voices") > 1)
    return claims.group_by("source", "attribute").agg(
        claims=_COUNT,
        compared=(heard & exact).sum(),
        agreed=(heard & exact & pl.col("chosen")).sum(),
        known=(known & exact).sum(),
        known_right=(known & exact & pl.col("chosen")).sum(),
        measured=(heard & ~exact).sum(),
        offset=pl.col("miss").filter(heard).sum(),
        gap=pl.col("miss").filter(heard).abs().sum(),
        independence=pl.col("independence").sum(),
    )


def count_confusions(
    hearing: Hearing, attributes: list[str], where: pl.Expr | None = None
) -> pl.DataFrame:
    """By source, attribute, answer and the value given."""
    claims = hearing.joined("attribute", "answer", "value", "chosen", "status", where=where)
    claims = claims.filter(
        pl.col("attribute").is_in(attributes), ~pl.col("status").is_in(["single", "unknown"])
    )
    answer = pl.when("chosen").then("value").otherwise("answer").alias("answer")
    return claims.group_by("source", "attribute", answer, "value").agg(claims=_COUNT)


def _merge(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([one, other]).group_by(pl.col(pl.String)).sum()
