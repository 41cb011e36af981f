"""Sort short passages into facts by what they are about, their side and their figure."""

from dataclasses import dataclass

import polars as pl

from veracity.text import lexicon, negation, sides, tokens
from veracity.text.agreement import agreeing_amounts
from veracity.text.clustering import CLAIM_SIMILARITY, cluster_claims, cluster_copies
from veracity.text.quantities import TIMES, quantities

_LONGEST_WHOLE, _LONGEST_VERDICT = 300, 60  # characters
_OWN_SUBJECT = r"^\S+ .*\p{Lu}\p{Ll}+(?: \S+){2}"
_GOES_ON = r"^(?:It|He|She|They|This|That|But|I|We)\b|\?$"


@dataclass(frozen=True)
class Matching:
    """How alike two passages must be to count as one claim. None stands for the usual."""

    similarity: float | None = None
    encoder: str | None = None


def short_passages(texts: pl.DataFrame) -> pl.DataFrame:
    """The sentences of each text. One with no word is left out.

    A verdict such as "That is false." stays with what it judges. A short post stays whole, but
    for sentences that each name a subject of their own.
    """
    bag = tokens.sentences(texts["text"])
    sentence = pl.col("term")
    is_alone = pl.col("text").is_unique()
    several = bag.filter(~is_alone)
    is_long = (texts["text"].str.len_chars() > _LONGEST_WHOLE).gather(several["text"])
    has_subject = sentence.str.contains(_OWN_SUBJECT) & ~sentence.str.contains(_GOES_ON)
    judges = negation.is_verdict(sentence) & (sentence.str.len_chars() <= _LONGEST_VERDICT)
    opens = ~judges & (pl.lit(is_long) | (has_subject & has_subject.shift()))
    joined = (
        several.with_columns(turn=(pl.col("text").is_first_distinct() | opens).cum_sum())
        .group_by("text", "turn", maintain_order=True)
        .agg(sentence.str.join(" "))
    )
    pieces = pl.concat([bag.filter(is_alone), joined.drop("turn")])
    return cut(texts, pieces.sort("text", maintain_order=True))


def cut(texts: pl.DataFrame, pieces: pl.DataFrame) -> pl.DataFrame:
    """One row for each piece in a bag, with the other columns of its text."""
    return texts[pieces["text"]].drop("text", strict=False).with_columns(passage=pieces["term"])


def sort_into_facts(
    passages: pl.DataFrame,
    matching: Matching,
    within: str | None = None,
    ignore: frozenset[str] = frozenset(),
) -> pl.DataFrame:
    """Adds `topic`, `denies`, and the `figure` and `aspect` of `_rival_figures`."""
    topics = cluster_claims(
        passages["passage"],
        within=passages[within] if within else None,
        ignore=ignore,
        similarity=CLAIM_SIMILARITY if matching.similarity is None else matching.similarity,
        encoder=matching.encoder,
    )
    said = passages["passage"]
    if not within:
        said = said.str.replace_all(f"(?i){lexicon.WARNING}", " ")
    sided = passages.with_columns(topic=topics).hstack(sides.in_topics(said, pl.Series(topics)))
    sided = sided.with_row_index("at")
    figures = _rival_figures(sided.filter(~pl.col("negated")))
    return sided.join(figures, on="at", how="left", maintain_order="left").drop("at")


def _rival_figures(passages: pl.DataFrame) -> pl.DataFrame:
    """For each passage with a figure that its topic disputes: at, figure and aspect.

    `figure` has what it says of each disputed slot, such as the number of dead. Passages compete
    only if they have one `aspect`: the same slots and, where amounts are disputed, the same date.
    """
    found = quantities(passages["passage"])
    found = found.hstack(passages[found["text"]].select("at", "topic"))
    noun = pl.col("noun")
    # Passengers and people are one slot, unless some passage counts both.
    several = (noun.n_unique().over("at", "dimension") > 1).any().over("topic", "dimension")
    own_slot = several | noun.is_in([*lexicon.FATES.values(), "from"])
    slot = pl.concat_str("dimension", pl.when(own_slot).then(noun), ignore_nulls=True)
    found = found.with_columns(slot=slot, weight=1.0).unique(["at", "slot"], keep="first")
    found = found.with_columns(item=pl.struct("topic", "slot").rank("dense"))
    rivals = found.with_columns(agreeing_amounts(found)).filter(
        pl.col("standing").n_unique().over("item") > 1
    )
    is_time = pl.col("dimension").is_in(TIMES)
    said = pl.format("{}={}", "slot", "standing")
    aspect = pl.when(is_time & ~is_time.all().over("topic")).then(said).otherwise("slot")
    rivals = rivals.sort("slot").select("at", figure=said, aspect=aspect)
    return rivals.group_by("at").agg(pl.all().str.join(" "))


def with_wording(
    passages: pl.DataFrame, name: str, *keys: str, of: str = "passage"
) -> pl.DataFrame:
    """Adds the column `name`: the most used wording in each group, and of those the shortest."""
    uses = passages.drop_nulls(of).group_by(*keys, of).len("uses")
    uses = uses.with_columns(size=pl.col(of).str.len_chars())
    ranked = uses.sort("uses", "size", of, descending=[True, False, False])
    best = ranked.unique(keys, keep="first").select(*keys, pl.col(of).alias(name))
    return passages.join(best, on=keys, how="left", nulls_equal=True, maintain_order="left")


def with_copies(passages: pl.DataFrame) -> pl.DataFrame:
    """Adds `copy`, which is the same for the passages of one fact that are near copies."""
    fact = passages.select(pl.struct("object", "value").rank("dense")).to_series()
    return passages.with_columns(copy=cluster_copies(passages["passage"], fact))


def copy_discount() -> pl.Expr:
    """k sources with one wording count as 1 + ln(k) / 2: some may have found it on their own."""
    sources = pl.col("source").n_unique().over("object", "value", "copy")
    return (1 + sources.log() / 2) / sources
