"""Amounts and dates in running text."""

import re
from collections.abc import Iterable

import polars as pl

from veracity.text import lexicon, tokens
from veracity.text.dates import MOMENT, read_moment
from veracity.values.units import UNITS, Unit, is_currency

TIMES = ("date", "clock")

# In running text these are words or initials more often than units.
_UNITS = {
    name: unit for name, unit in UNITS.items() if name not in {"in", "s", "t", "k", '"', "rs"}
}
_UNITS |= {"米": UNITS["m"], "公里": UNITS["km"], "英尺": UNITS["ft"], "公斤": UNITS["kg"]}
_UNITS |= {"per cent": UNITS["%"]} | {
    f"{degrees}{scale}": UNITS[f"°{scale[0]}"]
    for degrees in ("degrees ", "degree ", "° ")
    for scale in ("c", "celsius", "centigrade", "f", "fahrenheit")
}
_UNITS |= {
    f"{length}{per}{time}": Unit("", "speed", 3.6 * UNITS[length].size / UNITS[time].size)
    for length in ("m", "km", "metres", "meters", "kilometres", "kilometers", "miles")
    for per, times in (("/", ("s", "h")), (" per ", ("second", "hour")), (" an ", ("hour",)))
    for time in times
}
_POWERS = {"hundred": 2, "thousand": 3, "million": 6, "mn": 6, "billion": 9, "bn": 9}
_POWERS |= {"trillion": 12, "万": 4, "亿": 8}
_LETTERS = {"k": 3, "m": 6, "b": 9}  # $5m


def _either(names: Iterable[str]) -> str:
    spelled = pl.Series(sorted(names, key=len, reverse=True)).str.escape_regex()
    ends = [r"(?-u:\b)" if name[-1].isascii() and name[-1].isalpha() else "" for name in spelled]
    return "|".join(name + end for name, end in zip(spelled, ends, strict=True))


_SIGNS = "".join(name for name in UNITS if len(name) == 1 and is_currency(name))
_DIGITS = r"[0-9]{1,3}(?:[, \u00a0\u202f][0-9]{3}(?-u:\b))+|[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+"
_AMOUNT = (
    r"(?P<feet>[0-9])(?:['’]| ?(?:ft|feet|foot) )(?P<inches>1[01]|[0-9])(?-u:\b)"
    r"(?:[\"”]| (?:inches|in)(?-u:\b))?"
    rf"|(?P<minus>(?-u:\B)[-−])?(?:(?P<sign>[{_SIGNS}]|us\$|(?-u:\b)(?:usd|eur|gbp|chf)) ?)?"
    rf"(?:(?P<digits>{_DIGITS})(?:[.,](?P<decimals>[0-9]+))?(?P<letter>[kmb](?-u:\b))?"
    rf"|(?-u:\b)(?P<word>{_either(lexicon.NUMBER_WORDS)}))"
    rf"(?: ?(?P<power>{_either(_POWERS)}))?(?:[ -]?(?P<unit>{_either(_UNITS)}))?"
)
# The tail takes in the rest of a version or a fraction, which then reads as no amount.
_FIGURE = re.sub(r"\(\?P<\w+>", "(?:", f"(?i)(?:{MOMENT}|{_AMOUNT})(?:[:/.][0-9]+)*")
_MARK = "\x1f"
_PLURAL = "^(?:people|staff|children|.*men|.*[^su]s)$"
_CONTEXT = 40  # characters
_ROUGHEST = 0.06  # A step's largest share of its amount, or 5% would be a way to say 4.5%.


def quantities(texts: pl.Series) -> pl.DataFrame:
    """One row an amount or date, in order: text, spelling, dimension, amount, step and noun.

    `amount` is in the dimension's base unit, and `step` is the size of its last digit. A bare
    number is a `count`, of its `noun`. One that labels a thing, as in "platform 9", is left out.
    """
    return _figures(_pieces(texts)).drop("at")


def without_amounts(texts: pl.Series) -> pl.Series:
    """The texts with each amount cut down to what it measures, so that figures do not differ."""
    pieces = _pieces(texts)
    found = _figures(pieces)
    fate = pl.when(pl.col("noun").is_in(list(lexicon.FATES.values()))).then("noun")
    measure = pl.coalesce(fate, pl.col("dimension").replace(["count", *TIMES], ""))
    measures = found.select(" " + measure + " ").to_series()
    pieces = pieces.with_columns(pieces["piece"].scatter(found["at"], measures))
    joined = pieces.group_by("text").agg(pl.col("piece").str.join(""))
    return texts.clone().scatter(joined["text"], joined["piece"])


def _pieces(texts: pl.Series) -> pl.DataFrame:
    """The texts that have figures, cut so that every second piece is one."""
    plain = texts.str.replace_all(f"{tokens.URL}|{tokens.MENTION}|{_MARK}| ± ?[0-9.,]+ ", " ")
    pieces = plain.str.replace_all(_FIGURE, f"{_MARK}${{0}}{_MARK}").str.split(_MARK)
    cut = pieces.to_frame("piece").with_row_index("text").filter(pl.col("piece").list.len() > 1)
    cut = cut.with_columns(turn=pl.int_ranges(pl.col("piece").list.len()))
    return cut.explode("piece", "turn").with_row_index("at")


def _figures(pieces: pl.DataFrame) -> pl.DataFrame:
    """The pieces that are amounts or dates, as the words around them show."""
    piece, before, after = pl.col("piece"), pl.col("before"), pl.col("after")
    found = (
        pieces.with_columns(before=piece.shift(), after=piece.shift(-1))
        .filter(pl.col("turn") % 2 == 1)
        .select(
            "at",
            "text",
            spelling=piece,
            before=before.str.tail(_CONTEXT).str.to_lowercase(),
            after=after.str.head(_CONTEXT).str.to_lowercase(),
            follows_a_name=before.str.contains(r"\p{Lu}\w* $"),
        )
    )
    noun, lead = pl.col("noun"), pl.col("lead")
    found = (
        found.join(_read(found["spelling"].unique()), on="spelling", maintain_order="left")
        .with_columns(lead=before.str.extract("([a-z]+) $"), noun=after.str.extract("^ ([a-z]+)"))
        .with_columns(lead.fill_null(""), noun.replace(list(lexicon.STOP_WORDS), None))
        .with_columns(plural=noun.str.contains(_PLURAL).fill_null(False))
        .filter(_is_amount())
    )
    is_year = pl.col("spelling").str.contains("^(?:1[0-9]|20)[0-9]{2}$") & (
        ~pl.col("plural") | lead.is_in(["in", "since", "until", "the"])
    )
    victims = pl.coalesce(
        after.str.extract(lexicon.VICTIMS_AFTER), before.str.extract(lexicon.VICTIMS_BEFORE)
    )
    is_rough = before.str.contains(lexicon.ROUGHLY) & ~is_year
    return found.select(
        "at",
        "text",
        "spelling",
        dimension=pl.when(is_year).then(pl.lit("date")).otherwise("dimension"),
        amount=pl.col("amount") + 0.5 * is_year,
        step=pl.when(is_rough).then("rough").otherwise("step"),
        noun=pl.when(lead == "from")
        .then(lead)
        .when(pl.col("dimension") == "count", ~is_year)
        .then(pl.coalesce(victims.replace(lexicon.FATES), noun)),
    )


def _is_amount() -> pl.Expr:
    """Not so are the figures of "K2", "4th", "platform 9" and "no one"."""
    lead = pl.col("lead")
    glued = pl.col("before").str.contains("[a-z]-?$|^-$") | pl.col("after").str.contains("^[a-z]")
    leads_in = lead.is_in(list(lexicon.BEFORE_AN_AMOUNT)) | lead.str.contains("^$|..(?:ed|[^su]s)$")
    counts = pl.col("plural") & ~pl.col("follows_a_name") & ~lead.is_in(list(lexicon.LABELLED))
    is_pronoun = (pl.col("spelling").str.to_lowercase() == "one") & (
        pl.col("noun").is_null() | lead.is_in(["no", "the", "this", "that", "any", "every"])
    )
    return ~glued & ~is_pronoun & (~pl.col("bare") | leads_in | counts)


def _read(spellings: pl.Series) -> pl.DataFrame:
    """Dimension, amount and step; `rough`, the step if round; `bare`, if it could be a label."""
    is_moment = spellings.str.contains(f"(?i)^(?:{MOMENT})$")
    moments = pl.DataFrame(
        [(spelling, *read_moment(spelling)) for spelling in spellings.filter(is_moment)],
        {"spelling": pl.String, "dimension": pl.String, "amount": pl.Float64, "step": pl.Float64},
        orient="row",
    ).with_columns(rough="step", bare=False)
    amounts = spellings.filter(~is_moment)
    parts = amounts.str.to_lowercase().str.extract_groups(f"^(?:{_AMOUNT})$").struct.unnest()
    letter, digits, decimals = pl.col("letter"), pl.col("digits"), pl.col("decimals").fill_null("")
    is_metres = (letter == "m") & pl.col("sign").is_null() & pl.col("unit").is_null()
    name = pl.coalesce(
        pl.when(pl.col("feet").is_not_null()).then(pl.lit("inch")),
        pl.when(is_metres).then(letter),
        "unit",
        "sign",
    )

    def of_unit(field: str, default: str | float) -> pl.Expr:
        known = {spelling: getattr(unit, field) for spelling, unit in _UNITS.items()}
        return name.replace_strict(known, default=default)

    power = pl.coalesce("power", pl.when(~is_metres).then(letter))
    size = 10.0 ** power.replace_strict(_POWERS | _LETTERS, default=0) * of_unit("size", 1.0)
    whole = digits.str.replace_all(r"\D", "")
    number = pl.coalesce(
        (whole + "." + decimals + "0").cast(pl.Float64),
        pl.col("word").replace_strict(lexicon.NUMBER_WORDS, default=None),
        12 * pl.col("feet").cast(pl.Float64) + pl.col("inches").cast(pl.Float64),
    ) * pl.when(pl.col("minus").is_null()).then(1).otherwise(-1)
    step = size / 10.0 ** decimals.str.len_chars()
    zeros = (whole + decimals).str.extract("[1-9](0*)$").str.len_chars().fill_null(0)
    is_plain = name.is_null() & pl.col("power").is_null()
    read = parts.select(
        spelling=amounts,
        dimension=of_unit("dimension", "count"),
        amount=number * size + of_unit("zero", 0.0),
        step=pl.min_horizontal(step, _ROUGHEST * number.abs() * size),
        rough=step * 10.0**zeros,
        bare=is_plain & ~digits.str.contains(r"\D").fill_null(False),
    )
    return pl.concat([moments, read.filter(pl.col("amount").is_finite())])
