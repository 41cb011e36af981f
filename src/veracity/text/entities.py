"""Names in running text, found by their capitals, and verbs, found by their endings."""

import polars as pl

from veracity.claims.arrays import Flags
from veracity.text import tokens
from veracity.text.dates import MONTH
from veracity.text.lexicon import OPPOSITES, STOP_WORDS, TITLES

_MOSTLY, _SOMETIMES = 0.8, 0.25
_CAPITALISED = r"\p{Lu}(?:\.|[\p{L}-]*)"
_NAME = rf"\b{_CAPITALISED}(?: (?:(?:de|da|van|von|bin|al) )?{_CAPITALISED})*"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_NO_NAME = rf"(?i)^(?:(?:{'|'.join(sorted(STOP_WORDS))}|{TITLES}|{_WEEKDAY})(?:\.? |$))+|^{MONTH}$"
_OPENING = r"(?:^|[.!?:\n\"“|])\W*"
_FIRST_WORD = rf"{_OPENING}\w+"
# A first word's capital says nothing, unless it is a subject with no article: "Sydney is ...".
_BARE_SUBJECT = rf"({_OPENING})(\w+(?:['’]s| is| was| has| will| won| wrote| \w+ed)\b)"


def is_name(terms: pl.Series, texts: pl.Series) -> Flags:
    """Which terms hold a digit, or are nearly always capitalised in mid-sentence in `texts`."""
    plain = texts.str.replace_all(f"{tokens.URL}|{tokens.MENTION}", ".")
    # A headline in title case says nothing about names.
    prose = plain.filter(plain.str.contains(r"\b\p{Ll}{2}"))
    telling = prose.str.replace_all(_BARE_SUBJECT, "${1} so ${2}").str.replace_all(_FIRST_WORD, " ")
    seen = tokens.matches(telling, r"\p{L}\p{Ll}+")
    counts = seen["term"].value_counts()
    stems = tokens.terms(counts["term"])
    uses = stems.with_columns(
        count=counts["count"].gather(stems["text"]),
        capital=counts["term"].gather(stems["text"]).str.contains(r"^\p{Lu}"),
    )
    share = (pl.col("count") * pl.col("capital")).sum() / pl.col("count").sum()
    names = uses.group_by("term").agg(share=share).filter(pl.col("share") >= _MOSTLY)["term"]
    return (terms.is_in(names.implode()) | terms.str.contains("[0-9]")).to_numpy()


def is_deed(terms: pl.Series, texts: pl.Series) -> Flags:
    """Which terms are verbs, as far as their past tense in the folded `texts` shows."""
    past = tokens.matches(texts, r"(?-u:\b)[a-z]{2,}[a-df-z]ed(?-u:\b)")["term"].unique()
    verbs = tokens.terms(pl.concat([past, pl.Series(list(OPPOSITES))]))["term"]
    return terms.is_in(verbs.implode()).to_numpy()


def names(texts: pl.Series) -> pl.DataFrame:
    """One row a run of capitalised words, less titles, weekdays and months: text and spelling.

    A lone word is no name if the texts mostly write it in lower case in mid-sentence.
    """
    plain = texts.str.replace_all(f"{tokens.URL}|{tokens.MENTION}", " ")
    term, spelling = pl.col("term"), pl.col("spelling")
    common = (
        tokens.matches(plain.str.replace_all(_FIRST_WORD, " "), r"\p{L}+")
        .group_by(term.str.to_lowercase())
        .agg(capital=term.str.contains(r"^\p{Lu}").mean())
        .filter(pl.col("capital") < _SOMETIMES)["term"]
    )
    found = tokens.matches(plain, _NAME).select("text", spelling=term.str.replace(_NO_NAME, ""))
    return found.filter(
        spelling.str.len_chars() > 2, ~spelling.str.to_lowercase().is_in(common.implode())
    )
