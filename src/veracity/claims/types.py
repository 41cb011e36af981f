"""Choose each attribute's type from a sample of whole objects, the same wherever they live."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import polars as pl

from veracity.claims.arrays import take
from veracity.claims.assemble import Block
from veracity.claims.encoding import distinct
from veracity.claims.part import Part
from veracity.claims.pool import Pool, in_parallel
from veracity.claims.schema import Attribute
from veracity.errors import LimitError, OptionError
from veracity.read.headers import find
from veracity.values import Typing, ValueType, infer, parse

T = TypeVar("T")

MAX_ATTRIBUTES = 10_000
_SAMPLE_CLAIMS = 20_000
_FEWEST_OBJECTS = 20


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What is given rather than inferred. Mappings go by attribute, and "" stands for all."""

    types: Mapping[str, ValueType] = field(default_factory=dict)
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    dates: str | None = None
    decimal: str | None = None
    gaps: bool = False  # the layout had empty cells, which turn whole numbers into floats
    implied: Mapping[str, ValueType] = field(default_factory=dict)  # by the file's format
    earlier: Mapping[str, Attribute] = field(default_factory=dict)  # by a saved result
    takes: Sequence[ValueType] = tuple(ValueType)  # by the method


def choose_types(parts: Pool[Part], hints: Hints) -> dict[str, Typing]:
    """The typing of every attribute that has a row, in order of name."""
    counts = pl.concat(parts.collect(_count_rows)).group_by("attribute").sum()
    rows = dict(counts.filter(pl.col("rows") > 0).sort("attribute").iter_rows())
    if len(rows) > MAX_ATTRIBUTES:
        raise LimitError(
            f"there are {len(rows):,} attributes, and the limit is {MAX_ATTRIBUTES:,}. "
            "Check that the attribute column does not hold objects or values."
        )
    _check_names([*hints.types, *hints.levels], list(rows))
    typings = {
        name: hints.earlier[name].typing
        for name in rows
        if name in hints.earlier
        and hints.earlier[name].type in hints.takes
        and not (_for(name, hints.types) or _for(name, hints.levels))
    }
    samples = _samples(parts, {name: rows[name] for name in rows if name not in typings})

    gaps = hints.gaps or any(parts.collect(_has_gaps))
    chosen = in_parallel(lambda name: _choose(name, samples[name], hints, gaps), list(samples))
    typings |= zip(samples, chosen, strict=True)
    return {name: typings[name] for name in rows}


def _choose(name: str, sample: pl.DataFrame, hints: Hints, gaps: bool) -> Typing:
    def typed(kind: ValueType | None) -> Typing:
        levels = _for(name, hints.levels)
        marks = {"dates": hints.dates, "decimal": hints.decimal}
        return infer(sample, kind, levels=levels, gaps=gaps, **marks)

    declared = _for(name, hints.types)
    typing = typed(declared or _for(name, hints.implied))
    what = f"the attribute {name!r}" if name else "the value column"
    if declared is ValueType.MEASURE and (word := _word_among(sample["value"], typing)):
        raise OptionError(
            f"{what} holds values such as {word[:60]!r}, and a measure needs numbers. "
            "Choose another --type."
        )
    if typing.type in hints.takes:
        return typing
    for kind in (ValueType.NUMBER, ValueType.MEASURE, ValueType.LABEL):
        if kind in hints.takes and not declared:
            other = replace(typed(kind), reason="as the method needs")
            if kind is ValueType.LABEL or not _word_among(sample["value"], other):
                return other
    raise OptionError(
        f"{what} holds values of type {typing.type}, such as {sample['value'].max()!r}, and this "
        f"method takes {', '.join(hints.takes)}. Choose another --method, or set --type."
    )


def _word_among(values: pl.Series, typing: Typing) -> str | None:
    """A value that is no number, if most of those that claim something are none."""
    if values.dtype.is_numeric():
        return None
    read = parse(values, replace(typing, type=ValueType.NUMBER))
    words = values.filter(read["key"].is_not_null() & read["number"].is_null())
    return str(words[0]) if len(words) > read["number"].count() else None


def _for(attribute: str, given: Mapping[str, T]) -> T | None:
    return given.get(find(list(given), attribute) or "")


def _check_names(named: Sequence[str], attributes: Sequence[str]) -> None:
    for name in named:
        if name and attributes and find(attributes, name) is None:
            there = ", ".join(attributes[:20]) or "none, so leave out the name"
            raise OptionError(f"there is no attribute {name!r} to type. Attributes: {there}.")


def _has_gaps(part: Part) -> bool:
    spellings = part.spellings
    return spellings.dtype.is_float() and bool(
        part.left_out["no value"] or spellings.is_nan().any()
    )


def _count_rows(part: Part) -> pl.DataFrame:
    rows = np.zeros(len(part.attributes), np.int64)
    for block in part.blocks:
        if block.attribute is None:
            rows += len(block)
        else:
            rows += np.bincount(block.attribute, minlength=len(rows))
    return pl.DataFrame({"attribute": part.attributes, "rows": rows})


def _samples(parts: Pool[Part], rows: Mapping[str, int]) -> dict[str, pl.DataFrame]:
    rates = {name: _SAMPLE_CLAIMS / count for name, count in rows.items()}
    samples = {}
    while rates:
        drawn = _numbered(pl.concat(parts.collect(_draw, rates)))
        for (name,), sample in drawn.partition_by(
            "attribute", as_dict=True, include_key=False
        ).items():
            if rates[str(name)] >= 1 or sample["item"][-1] + 1 >= _FEWEST_OBJECTS:
                samples[str(name)] = sample
        rates = {name: 8 * rate for name, rate in rates.items() if name not in samples}
    return samples


def _numbered(drawn: pl.DataFrame) -> pl.DataFrame:
    """The distinct rows in order, with items and sources counted from 0 within each attribute."""
    codes = {"item": distinct(drawn["object"]).codes, "source": distinct(drawn["source"]).codes}
    places = (pl.col(*codes).rank("dense").over("attribute") - 1).cast(pl.Int32)
    coded = drawn.select("attribute", **codes, value="value").with_columns(places)
    return coded.unique().sort(pl.all())


def _draw(part: Part, rates: Mapping[str, float]) -> pl.DataFrame:
    """The rows of each attribute on the objects whose names hash below its rate."""
    luck = (part.objects.hash().to_numpy() >> np.uint64(40)).astype(np.float32) / 2**24
    rate = np.array([rates.get(name, 0.0) for name in part.attributes], np.float32)

    def draw(block: Block) -> Block:
        limit = rate[0] if block.attribute is None else take(rate, block.attribute)
        return block[take(luck, block.object) < limit]

    drawn = list(in_parallel(draw, part.blocks))
    spelling, source, objects = (
        np.concatenate([np.empty(0, np.int32), *(getattr(block, name) for block in drawn)])
        for name in ("spelling", "source", "object")
    )
    sample = {
        "attribute": part.attributes.gather(part.spelling_attribute[spelling]),
        "object": part.objects.gather(objects),
        "source": part.sources.gather(source),
        "value": part.spellings.gather(spelling),
    }
    return pl.DataFrame(sample)
