"""Group texts that say the same thing, in near-linear time."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from veracity.claims.arrays import Array, Flags
from veracity.progress import announce
from veracity.text import entities, negation, tokens
from veracity.text.encoder import embed
from veracity.text.merging import merge
from veracity.text.neighbours import paired_dots
from veracity.text.quantities import without_amounts
from veracity.text.vectors import Vocabulary, kept_apart, tfidf, unit_rows

CLAIM_SIMILARITY = 0.4
STORY_SIMILARITY = 0.19
COPY_SIMILARITY = 0.85
_RAREST = 5.0  # Else the larger the file, the more a name would outweigh what is said of it.
_SHORTEST_COPY = 7  # words
_LEAD, _LEAD_WEIGHT = 500, 0.7  # characters, and their weight beside the whole
_UNSHARED = 0.4  # The weight of a term that only one article uses.
_OTHER_DEED = 0.7  # What is left of the cosine of two reports of different deeds.
_BEYOND_ONE_THING = 0.4  # The share of the threshold to be met without the names or the top term.


def cluster_claims(
    texts: pl.Series,
    *,
    within: pl.Series | None = None,
    ignore: frozenset[str] = frozenset(),
    similarity: float = CLAIM_SIMILARITY,
    encoder: str | None = None,
) -> Array:
    """A group for each short text, whatever its figures and whether it affirms or denies.

    Texts that name different people, places or numbered things stay apart. So do those that differ
    in `within`, the question that each answers; its words, like those in `ignore`, do not count.
    """
    questions = pl.lit("") if within is None else pl.lit(within).cast(pl.String).fill_null("")
    table = texts.fill_null("").to_frame("text").with_columns(question=questions)
    distinct = table.unique().sort("question", "text")
    announce(f"reading {len(distinct):,} distinct texts")
    plain = without_amounts(distinct["text"])
    distinct = distinct.with_columns(said=negation.affirmed(pl.lit(plain)))
    is_new = pl.struct("question", "said").is_first_distinct()
    wordings = distinct.filter(is_new).sort("question", "said")
    bag = answer_terms(wordings["said"], wordings["question"], ignore)
    vocabulary = Vocabulary.of(bag, len(wordings))
    vectors = vocabulary.vectors(bag, len(wordings))
    flatter = replace(vocabulary, rarity=np.sqrt(vocabulary.rarity.clip(max=_RAREST))).vectors(
        bag, len(wordings)
    )
    is_name = entities.is_name(vocabulary.terms, plain)
    meanings = None
    if encoder and len(wordings):
        meanings = embed(_without(wordings["said"], vocabulary.terms.filter(is_name)), encoder)
    is_deed = entities.is_deed(vocabulary.terms, wordings["said"]) & ~is_name
    judge = _Judge(flatter, is_name, is_deed, meanings, lone_term_counts=within is not None)
    groups = merge(kept_apart(vectors, wordings["question"]), similarity, judge)
    distinct = distinct.join(
        wordings.select("question", "said", group=groups), on=["question", "said"]
    )
    return table.join(distinct, on=["question", "text"], maintain_order="left")["group"].to_numpy()


@dataclass(frozen=True)
class _Judge:
    """Corrects the cosine of two groups of texts by their names and their meanings."""

    vectors: sparse.csr_array
    """Weighed by the root of rarity, so that one rare word does not drown the others."""
    is_name: Flags
    is_deed: Flags
    meanings: Array | None
    lone_term_counts: bool

    def __call__(
        self, averaging: sparse.csr_array, left: Array, right: Array, cosines: Array
    ) -> Array:
        beyond = np.ones(len(cosines))
        if not self.lone_term_counts:
            # Two reports from one town share its name, which is rare enough to carry the cosine.
            means = averaging @ self.vectors
            names = means[:, self.is_name]
            one_thing = np.maximum(
                paired_dots(names, left, names, right),
                paired_dots(means, left, means, right, "max"),
            )
            beyond = (paired_dots(means, left, means, right) - one_thing) / _BEYOND_ONE_THING
            if self.meanings is None:
                # A bridge that "collapsed" and one that is "repainted" share all but the deed.
                deeds = self._shares(averaging, self.is_deed)
                cosines = cosines * np.where(_deeds_clash(deeds, left, right), _OTHER_DEED, 1)
        if self.meanings is not None:
            meant = averaging @ self.meanings
            alike = paired_dots(meant, left, meant, right)
            cosines, beyond = (cosines + alike) / 2, np.maximum(beyond, alike)
        shares = self._shares(averaging, self.is_name)
        return np.where(_names_clash(shares, left, right), 0, np.minimum(cosines, beyond))

    def _shares(self, averaging: sparse.csr_array, terms: Flags) -> sparse.csr_array:
        """The share of each group's texts that use each of these terms."""
        return averaging @ self.vectors[:, terms].sign()


def _deeds_clash(shares: sparse.csr_array, left: Array, right: Array) -> Flags:
    """Whether each side mostly tells of some deed, and the two have none in common."""
    tells = (shares > 0.5).sum(axis=1) > 0
    return tells[left] & tells[right] & (paired_dots(shares, left, shares, right) == 0)


def _names_clash(shares: sparse.csr_array, left: Array, right: Array) -> Flags:
    """Whether each side mostly uses a name that the other hardly does."""
    usual, known = (shares > 0.5).astype(float), (shares > 0.1).astype(float)
    counts = usual.sum(axis=1)
    left_has_more = paired_dots(usual, left, known, right) < counts[left]
    return left_has_more & (paired_dots(usual, right, known, left) < counts[right])


def _without(texts: pl.Series, terms: pl.Series) -> list[str]:
    """The texts less the words that have one of these terms."""
    words = tokens.matches(texts, r"\w+")["term"].unique()
    dropped = words.gather(
        tokens.terms(words).filter(pl.col("term").is_in(terms.implode()))["text"]
    )
    kept = pl.element().filter(~pl.element().is_in(dropped.implode()))
    return texts.str.extract_all(r"\w+").list.eval(kept).list.join(" ").to_list()


def answer_terms(texts: pl.Series, questions: pl.Series, ignore: frozenset[str]) -> pl.DataFrame:
    """The bag of the terms that each text adds to its question; or of all, if it adds none."""
    bag = tokens.terms(texts)
    asked = questions.unique()
    repeated = tokens.terms(asked)
    repeated = repeated.select("term", question=asked.gather(repeated["text"]))
    if repeated.is_empty() and not ignore:
        return bag
    added = (
        bag.with_columns(question=questions.gather(bag["text"]))
        .join(repeated, on=["question", "term"], how="anti")
        .join(tokens.terms(pl.Series(list(ignore), dtype=pl.String)), on="term", how="anti")
        .drop("question")
    )
    return pl.concat([added, bag.join(added, on="text", how="anti")])


def article_vectors(texts: pl.Series) -> sparse.csr_array:
    """Terms and their pairs. The opening counts extra, as it says what the story is."""
    whole, lead = (tokens.with_pairs(tokens.terms(part)) for part in (texts, texts.str.head(_LEAD)))
    counts = whole.group_by("term").agg(pl.col("text").n_unique()).sort("term")
    users = counts["text"].to_numpy()
    # As if among some unrelated articles, so that a file with one story still has rare terms.
    rarity = np.log((len(texts) + 20) / (1 + users)) * np.where(users == 1, _UNSHARED, 1)
    vocabulary = Vocabulary(counts["term"], rarity)
    body, opening = (vocabulary.vectors(bag, len(texts)) for bag in (whole, lead))
    return unit_rows(body + _LEAD_WEIGHT * opening)


def cluster_copies(texts: pl.Series, within: pl.Series) -> Array:
    """A group for each run of near copies. A text too short to show copying is alone."""
    bag = tokens.words(texts).filter(pl.len().over("text") >= _SHORTEST_COPY)
    return merge(kept_apart(tfidf(tokens.with_pairs(bag), len(texts)), within), COPY_SIMILARITY)
