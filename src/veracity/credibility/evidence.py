"""All that a model may look at: measures of each thread, and families of terms."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Self

import polars as pl

from veracity.credibility.features import measure
from veracity.progress import announce
from veracity.text import tokens

# Each gives a bag from the source posts and the replies.
_FAMILIES: dict[str, Callable[[pl.DataFrame, pl.DataFrame], pl.DataFrame]] = {
    "wording": lambda sources, _: _wording(sources),
    "style": lambda sources, _: tokens.with_pairs(tokens.shapes(sources["text"])),
    "wording of replies": lambda _, replies: _wording(replies),
    "memes": lambda sources, _: tokens.memes(sources["text"], sites=True),
    "history of the author": lambda sources, _: _bag(sources, "user"),
    "history of the repliers": lambda _, replies: _bag(replies, "user"),
    "client": lambda sources, _: _bag(sources, "client"),
    "location": lambda sources, _: _bag(sources, "location"),
    "author's location": lambda sources, _: _bag(sources, "user_location"),
    "author's gender": lambda sources, _: _bag(sources, "user_gender"),
}


@dataclass(frozen=True)
class Evidence:
    """`measures` has a row for each thread; in each of the `bags`, `text` is such a row."""

    measures: pl.DataFrame
    bags: dict[str, pl.DataFrame]
    texts: pl.Series
    """Of the source posts, to tell which threads share a story."""

    @classmethod
    def of(cls, posts: pl.DataFrame, families: Container[str] = _FAMILIES) -> Self:
        announce(f"measuring {len(posts):,} posts")
        sources, replies = posts.filter("is_source"), posts.filter(~pl.col("is_source"))
        bags = {name: bag(sources, replies) for name, bag in _FAMILIES.items() if name in families}
        return cls(measure(posts), bags, sources["text"])

    def __len__(self) -> int:
        return len(self.measures)

    def take(self, rows: pl.Series) -> Self:
        """The evidence on some threads, renumbered in the order given."""
        places = rows.to_frame("text").with_row_index("place")
        bags = {
            family: bag.join(places, on="text").select(text="place", term="term")
            for family, bag in self.bags.items()
        }
        return type(self)(self.measures[rows], bags, self.texts.gather(rows))


def _wording(posts: pl.DataFrame) -> pl.DataFrame:
    said = tokens.with_pairs(tokens.words(posts["text"]))
    return said.with_columns(text=posts["row"].gather(said["text"]))


def _bag(posts: pl.DataFrame, column: str) -> pl.DataFrame:
    return posts.select(text="row", term=column).drop_nulls()
