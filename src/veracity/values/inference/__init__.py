"""Choose an attribute's type from a sample of its claims."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from veracity.errors import OptionError
from veracity.values.inference.lists import as_set
from veracity.values.inference.numeric import as_numeric
from veracity.values.inference.ordinal import as_ordinal, with_levels
from veracity.values.inference.sample import Sample
from veracity.values.inference.synonyms import as_grouped_digits, with_truth_words
from veracity.values.inference.temporal import as_time
from veracity.values.inference.words import as_words
from veracity.values.types import Typing, ValueType, check_date_order

_DECLARED = {
    ValueType.LABEL: as_words,
    ValueType.ORDINAL: as_ordinal,
    ValueType.NUMBER: as_numeric,
    ValueType.MEASURE: as_numeric,
    ValueType.TIME: as_time,
    ValueType.TEXT: as_words,
    ValueType.SET: as_set,
}


def infer(
    sample: pl.DataFrame,
    declared: ValueType | None = None,
    *,
    dates: str | None = None,
    decimal: str | None = None,
    levels: Sequence[str] | None = None,
    gaps: bool = False,
) -> Typing:
    """Type one attribute from `sample` (item, source, value), which holds whole items.

    `gaps` says that the column had empty cells, which is how whole numbers come to be floats.
    """
    check_date_order(dates)
    if decimal not in (None, ".", ","):
        raise OptionError(f"The decimal mark is '.' or ',', not {decimal!r}.")
    if levels and declared in (None, ValueType.ORDINAL):
        return with_levels(levels)
    declared = ValueType(declared) if declared else None
    claims = Sample(sample, Typing(ValueType.LABEL, dates=dates, decimal=decimal), declared, gaps)
    if declared:
        typing = _DECLARED[declared](claims) or claims.typing(declared, "")
        return replace(typing, reason=", ".join(filter(None, ["as declared", typing.reason])))
    typing = (
        as_time(claims)
        or as_grouped_digits(claims)
        or as_numeric(claims)
        or as_ordinal(claims)
        or as_set(claims)
        or as_words(claims)
    )
    return with_truth_words(claims, typing) if typing.type is ValueType.LABEL else typing
