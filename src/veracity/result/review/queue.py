"""The items most worth a person's time, and why."""

from numbers import Integral

import polars as pl

from veracity.errors import OptionError
from veracity.read import as_text
from veracity.result.outcome import IS_OPEN, Outcome

_MOST_ALTERNATIVES = 3
_LONGEST_ALTERNATIVE = 10_000  # characters, so that they fit one cell of a workbook


def review_sheet(outcome: Outcome, budget: int) -> pl.DataFrame:
    """The answers likeliest to be wrong. `value` is empty, so an unchecked row never counts."""
    if isinstance(budget, bool) or not isinstance(budget, Integral) or budget < 1:
        raise OptionError(f"the budget is a number of items, at least 1, not {budget!r}.")
    keys, items = outcome.keys, least_sure(outcome, int(budget), IS_OPEN)
    facts = outcome.scan("facts").join(items.lazy(), on=keys, how="semi", maintain_order="left")
    others = facts.filter(~pl.col("chosen")).collect()
    others = others.with_columns(as_text(others["value"]).str.head(_LONGEST_ALTERNATIVE))
    likeliest = pl.col("value").sort_by("confidence", descending=True, maintain_order=True)
    others = others.group_by(keys).agg(
        alternatives=likeliest.head(_MOST_ALTERNATIVES).str.join(" | ")
    )
    return (
        items.with_columns(suggested=as_text(items["value"]), value=pl.lit(None, pl.String))
        .join(others, on=keys, how="left", maintain_order="left")
        .select(*keys, "suggested", "value", "confidence", "alternatives", reason=_reason())
    )


def least_sure(outcome: Outcome, most: int, among: pl.Expr) -> pl.DataFrame:
    """Rows of the table of values, the likeliest errors first."""
    sure = pl.col("confidence")
    if not outcome.about.probabilities:
        # Scores crowd near 1 and ignore how few spoke, so the vote and its size count too.
        support = pl.when(pl.col("support") > 0).then("support").otherwise(sure * pl.col("sources"))
        sure = ((sure * pl.col("sources") + support) / 2 + 1) / (pl.col("sources") + 2)
    order = [sure.round(9), "sources", *outcome.keys]
    return outcome.scan("values").filter(among).sort(order).head(min(most, 2**31)).collect()


def _reason() -> pl.Expr:
    status = pl.col("status")
    return (
        pl.when(status == "unknown")
        .then(pl.lit("no claimed value is held to be true"))
        .when(status == "tied")
        .then(pl.lit("a tie"))
        .when(status == "single")
        .then(pl.lit("one source only"))
        .when(status == "agreed")
        .then(pl.format("all {} sources agree", "sources"))
        .when(pl.col("support") == 0)
        .then(pl.format("inferred from {} sources that differ", "sources"))
        .when(pl.col("overruled").is_not_null())
        .then(pl.format("{} of {} sources, against the vote", "support", "sources"))
        .otherwise(pl.format("{} of {} sources", "support", "sources"))
    )
