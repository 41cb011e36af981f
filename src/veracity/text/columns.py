"""The times and flags that come beside texts, typed or refused by name."""

import polars as pl

from veracity.errors import InputError
from veracity.values import parse_moments

_BLANK = ("na", "n/a", "#n/a", "nan", "null", "none", "-")
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)


def as_flags(column: pl.Series, origin: str) -> pl.Series:
    words = column.str.to_lowercase()
    flags = words.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
    if len(unread := column.filter(flags.is_null() & ~words.is_in(_BLANK))):
        raise InputError(
            f"{origin}, column {column.name}: {unread[0][:60]!r} is not true or false. "
            "Correct it or leave it empty."
        )
    return flags


def as_moments(column: pl.Series, origin: str) -> pl.Series:
    try:
        return parse_moments(column)
    except InputError as error:
        raise InputError(f"{origin}, column {column.name}: {error}") from None
