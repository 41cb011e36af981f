"""Recognise numbers, and tell class codes, stated amounts and measurements apart."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from veracity.values.inference.ordinal import is_ordered, numbered
from veracity.values.inference.sample import Facts, Sample
from veracity.values.number_forms import NumberForm, number_form
from veracity.values.numbers import read_numbers
from veracity.values.shapes import Shapes
from veracity.values.types import Typing, ValueType
from veracity.values.units import UNITS, is_currency

_FEW = 20
"""Whole numbers within a range this narrow may be class codes."""
_LIST = r"\d(?:[;|] ?|, )\d|,\d\d?,\d\d?\b"
_IDENTIFIER = r"^(?:0\d+|\d{16,})$"


def as_numeric(sample: Sample) -> Typing | None:
    floats = sample.claims["value"].dtype.is_float()
    if not sample.declared:
        if not floats and (sample.matching(r"\d") < 0.6 or sample.matching(_LIST) > 0.05):
            return None
        if codes := _as_codes(sample):
            return codes
    readings = _readings(sample)
    if not readings:
        return None
    facts = sample.most_agreed(*readings)
    if not len(facts.numbers):
        return sample.typing(ValueType.MEASURE, "a floating-point column") if floats else None
    typing = replace(facts.typing, relative=_spans_magnitudes(facts))
    if sample.declared:
        kind, reason = sample.declared, ""
    elif floats:
        kind, reason = ValueType.MEASURE, "a floating-point column"
    else:
        kind, reason = _kind(sample, facts, typing)
    if kind is ValueType.LABEL:
        return _codes(sample, reason)
    unit = f"in {typing.unit}" if typing.unit and not typing.fractions else ""
    reason = ", ".join(filter(None, [reason, unit]))
    return facts.with_scale(replace(typing, type=kind, reason=reason))


def _codes(sample: Sample, reason: str) -> Typing:
    return sample.typing(ValueType.LABEL, reason, closed=False, kept=("none", "unknown"))


def _as_codes(sample: Sample) -> Typing | None:
    """Identifiers, and a few small whole numbers. This is the common case, so it is kept cheap."""
    keys = sample.stated["key"]
    floats = sample.claims["value"].dtype.is_float()
    if not floats and keys.str.contains(_IDENTIFIER).sum() > 0.01 * len(keys):
        return _codes(sample, "codes with leading zeros or many digits")
    whole = keys.cast(pl.Int64, strict=False)
    if whole.is_null().all() or keys.filter(whole.is_null()).str.contains(r"\d").any():
        return None
    codes = whole.drop_nulls().unique().sort()
    if codes[0] < -_FEW // 2 or codes[-1] > _FEW:
        return None
    sparse = codes[0] > 1 or codes[-1] - codes[0] >= 2 * len(codes)
    if sparse and (floats or len(codes) > 4):
        return None
    labels = _codes(sample, "class codes")
    if len(codes) < 3:
        return labels
    ordered = is_ordered(sample, whole)
    if floats and not sample.gaps and (ordered or (codes[0] == 1 and len(codes) > 3)):
        return None
    return numbered(sample, "sources mostly disagree by one step") if ordered else labels


def _readings(sample: Sample) -> list[Typing]:
    """The ways that the spellings could be numbers; none if they are something else."""
    typing = sample.typing(ValueType.NUMBER, "")
    if sample.claims["value"].dtype.is_numeric():
        return [typing]
    shapes = Shapes.of(sample.stated["value"].cast(pl.String))
    counts = np.bincount(shapes.of_spelling, sample.stated["count"].to_numpy()).tolist()
    magnitudes = _has_magnitudes(shapes.distinct)
    forms = [number_form(shape, magnitudes) for shape in shapes.distinct]
    units: Counter[str] = Counter()
    rates: Counter[str] = Counter()
    remarks: Counter[str] = Counter()
    for form, count in zip(forms, counts, strict=True):
        if form.point or form.comma:
            units[form.unit] += count
            rates[form.per] += count
            remarks[form.remark] += count
    # "12 Main St" and "12 Oak Ave" start with a number, but their words matter.
    usual = max((count for remark, count in remarks.items() if "9" not in remark), default=0)
    alike = remarks[""] >= 0.3 * sum(counts) or usual >= 0.9 * remarks.total()
    if not sample.declared and (remarks.total() < 0.6 * sum(counts) or not alike):
        return []
    unit = _commonest(units)
    typing = replace(typing, unit=unit, per=_commonest(rates), magnitudes=magnitudes)
    return [typing, replace(typing, fractions=True)] if unit == "%" and units[""] else [typing]


def _commonest(names: Counter[str]) -> str:
    return max(sorted(names.keys() - {""}), key=names.__getitem__, default="")


def _has_magnitudes(shapes: list[str]) -> bool:
    """Whether "5 m" is five million: yes beside money, long numbers or other multipliers."""
    forms = [number_form(shape, True) for shape in shapes]
    literal: list[NumberForm] = [number_form(shape, False) for shape in shapes]
    if any(is_currency(form.unit) for form in forms):
        return True
    if any(form.unit in UNITS and form.unit != "%" for form in forms):
        return False
    powers = {form.power for form in forms} - {0}
    if len(powers) != 1 or any(form.power for form in literal):
        return True
    longest = max((form.length for form in forms if not form.power), default=0)
    spaced = any(
        form.power and shape[form.start + form.length].isspace()
        for shape, form in zip(shapes, forms, strict=True)
    )
    return longest > max(powers) or (powers <= {3, 9} and not spaced)


def _spans_magnitudes(facts: Facts) -> bool:
    """Whether items differ so much in size that errors are shares, as for towns or revenues."""
    low, high = np.quantile(facts.numbers, [0.1, 0.9], method="nearest")
    return bool(low > 0 and high > 10 * low)


def _kind(sample: Sample, facts: Facts, typing: Typing) -> tuple[ValueType, str]:
    """Sources that look a number up repeat it exactly; sources that measure it scatter."""
    if is_currency(typing.unit):
        return ValueType.NUMBER, "amounts of money"
    numbers, distinct = facts.numbers, np.unique(facts.numbers)
    whole = np.mean(numbers == np.rint(numbers)) > 0.95
    near = facts.usual_gap(typing) < 0.7 * facts.chance_gap(typing)
    dense = whole and distinct[0] in (0, 1) and distinct[-1] < 1.5 * len(distinct)
    if dense and not near and not typing.unit and facts.agreement > 0.1:
        return ValueType.LABEL, "class codes"
    if facts.agreement < 0.6 and _is_scale(sample, facts, distinct):
        return ValueType.MEASURE, "scores on one scale"
    if whole and (typing.relative or facts.contested["count"].sum() < 15):
        return ValueType.NUMBER, "counts or amounts"
    # Whole numbers are as often counted as measured, so they need stronger evidence.
    seldom, excess = (0.08, 1.2) if whole else (0.15, 1.7)
    if facts.agreement < min(max(seldom, excess * _chance_agreement(facts, distinct)), 0.4):
        return ValueType.MEASURE, "readings that seldom agree exactly"
    return ValueType.NUMBER, "sources often give exactly the same number"


def _is_scale(sample: Sample, facts: Facts, distinct: NDArray[np.float64]) -> bool:
    """A few ordered steps that all items share, or marks out of 100 that favour round numbers."""
    if len(distinct) <= _FEW:
        steps = read_numbers(sample.stated["value"], facts.typing)["number"]
        halves = (distinct % 1 == 0.5).any() and sample.items >= 5 * len(distinct)
        return bool(halves) or is_ordered(sample, steps)
    bounded = distinct[0] >= -100 and distinct[-1] <= 100
    return bool(bounded and np.mean(facts.numbers % 5 == 0) > 0.6)


def _chance_agreement(facts: Facts, distinct: NDArray[np.float64]) -> float:
    """Noisy readings coincide about as often as one of them is a single step above the other."""
    gaps, weights = facts.gaps(facts.typing)
    if not len(gaps):
        return 0.0
    step = min(np.median(np.diff(distinct)), np.quantile(gaps, 0.1))
    beside = weights[(gaps > step / 2) & (gaps < 1.5 * step)].sum()
    return float(beside / 2 / facts.contested["count"].to_numpy().sum())
