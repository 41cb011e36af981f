"""Whether a text denies, questions or repeats what it is about, from its cue words."""

import polars as pl

from veracity.credibility import words
from veracity.text import lexicon, tokens

STANCES = ("support", "deny", "query", "comment")


def stance(folded: pl.Expr, said: pl.Expr) -> pl.Expr:
    """A reply's stance to its thread, from its `fold` and its `body`; null if it has no text."""
    return (
        pl.when(folded.str.len_bytes().fill_null(0) == 0)
        .then(None)
        .when(said.str.contains(words.INQUIRY) & said.str.contains(r"\?|[吗么求]|真的假的"))
        .then(pl.lit("query"))
        .when(said.str.contains(f"{lexicon.REFUTATION}|{words.DISBELIEF}"))
        .then(pl.lit("deny"))
        .when(folded.str.contains(f"{tokens.REPOST}|{words.CONFIRMATION}"))
        .then(pl.lit("support"))
        .when(said.str.contains("?", literal=True))
        .then(pl.lit("query"))
        .otherwise(pl.lit("comment"))
    )
