"""The words by which a text turns a statement round: negations, opposites, and who did it."""

import polars as pl

from veracity.text import lexicon, tokens

# "No, it is not" negates once, and "No, it is" is no denial of what follows.
OPENING_NO = r"^\W*(?:no|nope|nah)\s*(?:[,.!:;]|- |$)"
_NEGATION = f"{lexicon.NEGATION}|{lexicon.FAILURE}"
_CUE = f"{lexicon.REFUTATION}|{_NEGATION}"
_NAME = r"\p{Lu}\w*"
_DEED = (
    rf"(?P<first>{_NAME})(?: (?:has|have|had|is|was|were|will|be|been|to|just))* "
    rf"(?:{lexicon.ONE_WAY})(?: [0-9]+-[0-9]+)?(?: (?P<passive>by)| against| over| to)?"
    rf"(?: the)?(?: (?P<second>{_NAME}))+"
)


def negates(text: pl.Expr) -> pl.Expr:
    """Whether a text has any word of negation or refutation."""
    return _said(text).str.contains(_CUE)


def is_negated(texts: pl.Series) -> pl.Series:
    """Whether a text's negations, taken together, deny it.

    "X did not happen", "X is a hoax" and "Fake: X did not happen" all deny X. "It is false that X
    did not happen" does not.
    """
    rest = pl.select(_said(pl.lit(texts))).to_series().str.replace_all(lexicon.REFUTATION, "\x00")
    cancelled = rf"\x00 (?:\w+ )?that [^,;.:!]*(?:{_NEGATION})|(?:{_NEGATION}) ?(?:an? )?\x00"
    return rest.str.contains(f"\x00|{_NEGATION}") & ~rest.str.contains(cancelled)


def is_verdict(clause: pl.Expr) -> pl.Expr:
    """Whether a clause calls the rest of its text false, as "that is a hoax" or "it didn't" do."""
    said = _said(clause).str.replace(lexicon.DENIED_REPORT, "hoax")
    refutes = said.str.replace(r"\bden(?:y|ies|ied) \w.*", "").str.contains(lexicon.REFUTATION)
    return refutes | is_bare(clause)


def is_bare(clause: pl.Expr) -> pl.Expr:
    """Whether a clause only points at another, as "no" or "it really is" do."""
    return tokens.body(clause).str.contains(rf"^(?:\W*(?:{lexicon.POINTING}))+\W*$")


def affirmed(text: pl.Expr) -> pl.Expr:
    """The folded text without its negations, and with one word for each pair of opposites."""
    said = _said(text)
    for word, sides in lexicon.OPPOSITES.items():
        said = said.str.replace_all("|".join(sides), word)
    return said.str.replace_all(_CUE, "").str.replace_all(r"^\W*rt\b\W*|\s+", " ").str.strip_chars()


def poles(texts: pl.Series) -> pl.DataFrame:
    """One row for each pair of opposites that a text uses: text, pair, and `pole`, 1 or −1.

    Two names around a verb that runs one way are such a pair: "A beat B" and "B beat A".
    """
    words = [word for sides in lexicon.OPPOSITES.values() for word in sides]
    found = tokens.matches(tokens.bodies(texts), "|".join(words))
    worded = [
        found.filter(pl.col("term").str.contains("|".join(sides))).select(
            "text", pair=pl.lit(pair), pole=pl.col("term").str.contains(sides[0])
        )
        for pair, sides in lexicon.OPPOSITES.items()
    ]
    deeds = texts.to_frame("deed").with_row_index("text")
    deeds = deeds.filter(pl.col("deed").str.contains(lexicon.ONE_WAY))
    deeds = deeds.with_columns(pl.col("deed").str.extract_groups(_DEED)).unnest("deed")
    first, second = pl.col("first"), pl.col("second")
    ordered = deeds.filter(first != second).select(
        "text",
        pair=pl.min_horizontal(first, second) + " " + pl.max_horizontal(first, second),
        pole=(first < second) ^ pl.col("passive").is_not_null(),
    )
    both = pl.concat([*worded, ordered]).unique(["text", "pair"], keep="first")
    return both.with_columns(pole=2 * pl.col("pole").cast(pl.Int8) - 1)


def _said(text: pl.Expr) -> pl.Expr:
    """The folded text without the negative words that deny nothing."""
    said = tokens.body(text).str.replace_all(f"{lexicon.NOT_NEGATION}|{OPENING_NO}", " ")
    said = said.str.replace_all(lexicon.FAKE_REPORT, "hoax $1")
    return said.str.replace_all(lexicon.FAKE_THING, "$1 $2")
