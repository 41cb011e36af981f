"""Read texts with the columns that their kind uses."""

from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from veracity.errors import InputError, OptionError
from veracity.read import USUAL_NAMES, Table, read_columns
from veracity.text import tokens
from veracity.text.corroboration import news
from veracity.values import parse_moments, parse_numbers

KINDS = ("reports", "answers", "community", "news")

_REQUIRED = {
    "text": ("text", "snippet", "passage", "content", "body", "message", "answer", "report"),
    "source": (*USUAL_NAMES["source"], "author", "site", "outlet", "publisher", "url"),
}
_OPTIONAL = {
    "object": ("object", "question", "query"),
    "title": ("title", "headline"),
    "time": ("time", "timestamp", "created_at", "date"),
    "rank": ("rank",),
    **{name: (name,) for name in news.GIVEN_QUALITIES},
}
_COLUMNS_OF = {
    "reports": ("time",),
    "answers": ("object", "rank"),
    "community": ("object",),
    "news": ("object", "title", "time", *news.GIVEN_QUALITIES),
}
_INLINE_MARKUP = r"(?i)</?(?:[abiu]|em|strong|mark|span)(?: \w+=[^<>]*)?>|\*\*"
_ENTITIES = {"&nbsp;": " ", "&amp;": "&", "&quot;": '"', "&#39;": "'", "&#x27;": "'"}


def read_texts(data: Any, question: str | None) -> Table:
    table = read_columns(data, _REQUIRED, _OPTIONAL)
    if not question:
        return table
    return replace(table, frame=table.frame.with_columns(object=pl.lit(question.strip())))


def _as_read(text: pl.Expr) -> pl.Expr:
    """Scraped text as a page shows it: no inline markup, and one form for each letter and space."""
    text = text.str.replace_all(_INLINE_MARKUP, "").str.replace_all(r"(?i)<br ?/?>|</?p>", "\n")
    text = text.str.replace_many(_ENTITIES).str.normalize("NFC")
    return (
        text.str.replace_all(r"[\s--\n]{2,}|[\s--[\n ]]", " ").str.strip_chars().replace("", None)
    )


def usable(table: Table, kind: str) -> pl.DataFrame:
    """The typed columns that this kind uses, in the rows that have all they need.

    They are sorted, so that their order in the input changes nothing. `row` numbers them so, and
    `input_row` says where each stood.
    """
    if kind not in KINDS:
        raise OptionError(f"the kind of texts is one of {', '.join(KINDS)}, not {kind!r}.")
    columns = [name for name in _COLUMNS_OF[kind] if name in table.frame.columns]
    if kind in ("answers", "community") and "object" not in columns:
        raise InputError(f"{table.origin} has no question column. Add one, or give --question.")
    texts = table.frame.select("source", "text", *columns).with_row_index("input_row", 1)
    texts = texts.with_columns(_as_read(pl.col("^(text|title)$"))).drop_nulls(
        [name for name in ("source", "text", "object") if name in texts.columns]
    )
    if texts.is_empty():
        raise InputError(f"{table.origin} has no row with both a source and a text.")
    for name in set(columns) & {"time", "rank", *news.GIVEN_QUALITIES}:
        read = parse_moments if name == "time" else partial(parse_numbers, counts=True)
        texts = texts.with_columns(read(texts[name], origin=table.origin))
    if "title" in columns:
        texts = texts.with_columns(
            text=pl.concat_str("title", "text", separator="\n", ignore_nulls=True)
        )
    source = pl.col("source")
    is_link = source.str.contains(f"^{tokens.URL}$")
    texts = texts.with_columns(source=pl.when(is_link).then(tokens.site(source)).otherwise(source))
    return texts.sort("source", *columns, "text", "input_row").with_row_index("row")
