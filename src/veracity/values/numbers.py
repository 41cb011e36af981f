"""Read numbers, under a decimal point and under a decimal comma."""

from functools import cache

import polars as pl

from veracity.values.number_forms import GROUP_MARKS, NumberForm, number_form
from veracity.values.shapes import Shapes
from veracity.values.types import Typing
from veracity.values.units import conversion

LARGEST = 1e150
"""Larger numbers are sentinels, and their squares would overflow."""

_FULL_WIDTH = {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789.,+-%"}
_SCHEMA = {
    "start": pl.Int32,
    "length": pl.Int32,
    "point": pl.Boolean,
    "comma": pl.Boolean,
    "factor": pl.Float64,
    "shift": pl.Float64,
    "foreign": pl.String,
}
# Thousands never start with a zero, so 0.125 and 0,125 leave no doubt.
_ADMITTED = (
    pl.col("point") & ~pl.col("digits").str.starts_with("0,"),
    pl.col("comma") & ~pl.col("digits").str.starts_with("0."),
)


def read_numbers(spellings: pl.Series, typing: Typing) -> pl.DataFrame:
    """`number`, null if unreadable. Text adds `other_number`, `evidence` and `foreign`.

    `foreign` names a unit, currency or rate that cannot be converted to the attribute's own.
    """
    if spellings.dtype.is_numeric():
        # Through text, so that a Float32 0.1 does not become 0.10000000149.
        exact = spellings.cast(pl.String) if spellings.dtype == pl.Float32 else spellings
        return exact.cast(pl.Float64).to_frame("number").select(_tidy(pl.col("number")))
    text = spellings.cast(pl.String)
    if text.str.contains("[０-９]").any():
        text = text.str.replace_many(_FULL_WIDTH)
    shapes = Shapes.of(text)
    forms = [_plan(number_form(shape, typing.magnitudes), typing) for shape in shapes.distinct]
    table = pl.DataFrame(forms, schema=_SCHEMA, orient="row")[shapes.of_spelling]
    table = table.with_columns(digits=pl.lit(text).str.slice("start", "length"))
    table = table.with_columns(_ADMITTED).with_columns(_amounts())
    readings = {
        "number": pl.coalesce("first", "second"),
        "other_number": pl.coalesce("second", "first"),
    }
    if typing.decimal:
        given = readings["number" if typing.decimal == "." else "other_number"]
        return table.select("foreign", number=given)
    evidence = pl.col("point").cast(pl.Int8) - pl.col("comma").cast(pl.Int8)
    return table.select("foreign", **readings, evidence=evidence)


def _plan(form: NumberForm, typing: Typing) -> tuple[object, ...]:
    line = conversion(form.unit, typing.unit)
    factor, shift = line or (1.0, 0.0)
    power = form.power - 2 * (typing.fractions and form.unit == "%")
    factor *= form.sign * 10.0**power
    foreign = "" if line else form.unit
    if typing.per and form.per not in ("", typing.per):
        foreign += f"/{form.per}"
    return form.start, form.length, form.point, form.comma, factor, shift, foreign or None


@cache  # building the expressions takes longer than running them on a sample
def _amounts() -> list[pl.Expr]:
    """`first` under a decimal point and `second` under a comma, where the digits admit it."""
    digits, marks = pl.col("digits"), [*GROUP_MARKS]
    first = digits.str.replace_many([*marks, ","], [""])
    second = digits.str.replace_many([*marks, ".", ","], [*[""] * len(marks), "", "."])
    return [
        _amount(pl.when("point").then(first)).alias("first"),
        _amount(pl.when("comma").then(second)).alias("second"),
    ]


def _amount(digits: pl.Expr) -> pl.Expr:
    number = digits.cast(pl.Float64, strict=False) * pl.col("factor") + pl.col("shift")
    # 4.35 * 1e6 is not quite 4350000.
    exact = (pl.col("factor").abs() == 1) & (pl.col("shift") == 0)
    return _tidy(pl.when(exact).then(number).otherwise(number.round_sig_figs(13)))


def _tidy(number: pl.Expr) -> pl.Expr:
    """NaN and what is too large as null, and one zero instead of two."""
    return pl.when(number == 0).then(number.abs()).when(number.abs() <= LARGEST).then(number)
