"""Turn spellings into keys and numbers."""

from dataclasses import replace

import polars as pl

from veracity.values.labels import label_keys, text_keys
from veracity.values.numbers import read_numbers
from veracity.values.sets import set_keys
from veracity.values.times import read_times
from veracity.values.types import Typing, ValueType

_KEYS = {ValueType.TEXT: text_keys, ValueType.SET: set_keys}
# Among labels or titles these could be values, but never in place of a number or a time.
_NO_MAGNITUDE = (
    r"^\W*(?:(?:please |price )?(?:call|contact|ask|see|check|[ie]nquire|awaiting|not"
    r"|(?:up)?on request)(?: \D*)?|pending|coming soon|undisclosed|withheld|offline|invalid"
    r"|no (?:\w+ )?(?:quote|price|date|time|estimate|record|result|response|signal|report)s?"
    r"|p\.?o\.?[ar]|[x?:/. -]+)\W*$"
)
_READINGS = {"number": "key", "other_number": "other_key"}


def parse(spellings: pl.Series, typing: Typing) -> pl.DataFrame:
    """One row a spelling: `key` (equal for one fact, null for no claim) and `number`.

    Measures have no `key`: their numbers are their keys. Where day and month, or point and comma,
    could be read two ways, `other_key`, `other_number` and `evidence` follow.
    """
    if typing.type in (ValueType.NUMBER, ValueType.MEASURE, ValueType.TIME):
        return _magnitudes(spellings, typing)
    keys = _KEYS.get(typing.type, label_keys)(spellings, typing).to_frame("key")
    number = pl.lit(None, pl.Float64)
    if typing.type is ValueType.ORDINAL and typing.levels:
        places = [float(place) for place in range(len(typing.levels))]
        number = pl.col("key").replace_strict(typing.levels, places, default=None)
    elif typing.type is ValueType.ORDINAL:
        number = pl.lit(read_numbers(keys["key"], typing)["number"])
    return keys.with_columns(number=number.cast(pl.Float64))


def _magnitudes(spellings: pl.Series, typing: Typing) -> pl.DataFrame:
    table = (read_times if typing.type is ValueType.TIME else read_numbers)(spellings, typing)
    readings = {number: key for number, key in _READINGS.items() if number in table.columns}
    if typing.type is not ValueType.MEASURE:
        # What cannot be read is still a claim, by its text.
        unread = table["number"].is_null()
        if "partial" in table.columns:
            unread &= ~table["partial"]
        rows = unread.arg_true()
        keys = [_spell(table[number], typing).alias(key) for number, key in readings.items()]
        if len(rows):
            text = label_keys(spellings.gather(rows), replace(typing, closed=False))
            text = "'" + text.set(text.str.contains(_NO_MAGNITUDE).fill_null(False), None)
            keys = [column.scatter(rows, text) for column in keys]
        table = table.hstack(keys)
    if "foreign" in table.columns and table["foreign"].count():
        foreign = pl.col("foreign")
        table = table.with_columns(
            pl.when(foreign.is_null()).then(pl.col(*readings)).name.keep(),
            *(pl.col(key) + foreign.fill_null("") for key in readings.values() if key in table),
        )
    return table.drop("partial", "foreign", strict=False)


def _spell(numbers: pl.Series, typing: Typing) -> pl.Series:
    """Whole numbers are several times quicker to format, and times nearly always are whole."""
    if typing.type is ValueType.TIME:
        return (numbers * 1e6).round().cast(pl.Int64).cast(pl.String)
    return numbers.cast(pl.String)
