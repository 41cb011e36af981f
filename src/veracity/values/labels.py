"""Fold spellings that differ only in form, and tell placeholders from values."""

import polars as pl

from veracity.values.types import Typing

_FILLER = r"[-–—?*._/#!()<>\[\] ]*"
_PLACEHOLDER = (
    rf"^{_FILLER}(?:n ?[/.]? ?a|n[/.]d|k\. ?a|nan|nat|null|none|nil|\\n|undefined|inf(?:inity)?"
    r"|unknown|unavailable|unspecified|missing|blank|empty|err(?:or)?|tb[adc]"
    r"|0000-00-00(?: 00:00:00)?|00[./]00[./]0000"
    r"|#(?:value|ref|div/0|name|num)|to be (?:announced|confirmed|determined)"
    r"|no (?:data|value|reading|answer|info(?:rmation)?)(?: available)?"
    r"|(?:data )?not (?:yet )?(?:available|applicable|provided|known|reported|specified|listed"
    rf"|stated|given|found|recorded|disclosed)(?: by \w+)?)?{_FILLER}$"
)
# E-mail addresses, and grades such as BBB-, differ by their punctuation.
_MINUS_GRADE = r"^([a-fo]{1,3}) ?[-‐−–]$"
_LITERAL = r"^[^\s@]+@[^\s@]+$|^[a-fo]{1,3}-$"
TRUTH_WORDS = (
    *(("no", "yes"), ("false", "true"), ("0", "1"), ("n", "y"), ("f", "t")),
    *(("nein", "ja"), ("non", "oui")),
    *(("falsch", "wahr"), ("faux", "vrai"), ("falso", "verdadero")),  # as Excel saves them
)
TRAILING_ARTICLE = "^(.+), (the|an?|l[aeo]s?|el|il|der|die|das)$"


def fold(text: pl.Expr) -> pl.Expr:
    """Lower case, with single spaces and no invisible characters."""
    text = text.str.normalize("NFKC").str.to_lowercase().str.replace_all("ß", "ss", literal=True)
    text = text.str.replace_all("[\u00ad\u200b\u2060\ufe0f\ufeff]", "")
    return text.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()


def is_placeholder(folded: pl.Expr) -> pl.Expr:
    return folded.str.contains(_PLACEHOLDER)


def label_keys(spellings: pl.Series, typing: Typing) -> pl.Series:
    """Folded spellings, with 1.0 as 1 and no final full stop; null where nothing is claimed."""
    value, key = pl.first(), pl.col("key")
    if spellings.dtype.is_float():
        value = pl.when(value.is_finite()).then(value)
    folded = fold(value.cast(pl.String)).str.replace(r"^(?:\+|(-))?(\d+)(?:\.0+)?$", "${1}${2}")
    folded = folded.str.replace(r"(\p{L}{2})\.$", "$1").str.replace(_MINUS_GRADE, "${1}-")
    if typing.ungrouped:
        folded = folded.str.replace_all(r"[ ()+.-]*(\d)", "$1")
    if typing.truth_words:
        same = {pair[at]: typing.truth_words[at] for pair in TRUTH_WORDS for at in (0, 1)}
        folded = folded.replace(same)
    if typing.closed:
        blank = key.is_in(["", "nan"])
    else:
        blank = is_placeholder(key) & ~key.is_in(list(typing.kept))
    keys = spellings.to_frame().lazy().select(key=folded.replace("-0", "0"))
    return _on_all_cores(keys.select(pl.when(~blank).then(key)))


def plain_text(folded: pl.Expr) -> pl.Expr:
    """Also drop accents and punctuation, and bring a trailing article to the front."""
    plain = (
        folded.str.normalize("NFD")
        .str.replace_all(r"(\p{Latin})\p{Mn}+", "$1")
        .str.replace(TRAILING_ARTICLE, "$2 $1")
        .str.replace_all("&(?:amp;)?", " and ")
        .str.replace_all(r"['’`]", "")
        .str.replace_all(r"\b(\p{L})\.(\p{L})\b\.?(\p{L}\b)?", "$1$2$3")
        .str.replace_all(r"(^|\s)-(\d)", "${1}−$2")
        .str.replace_all(r"[[\p{P}\s]--[#%]]+", " ")
        .str.replace_all(r"\b(\p{L}{1,3}) (\d)", "$1$2")
        .str.strip_chars()
    )
    return pl.when((plain == "") | folded.str.contains(_LITERAL)).then(folded).otherwise(plain)


def text_keys(spellings: pl.Series, typing: Typing) -> pl.Series:
    keys = label_keys(spellings, typing).to_frame().lazy()
    return _on_all_cores(keys.select(plain_text(pl.col("key"))))


def _on_all_cores(column: pl.LazyFrame) -> pl.Series:
    """Only the streaming engine shares one column's rows among threads."""
    return column.collect(engine="streaming").to_series().rechunk()
