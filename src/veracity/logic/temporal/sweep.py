"""Pairs of intervals that overlap, found by a sweep in time proportional to their number.

Intervals are half-open, and their ends are ranks. Placing each group on its own stretch of one
line lets a single sort and binary search serve all the groups.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

from veracity.claims.arrays import Array, changes, order_by, ranges, run_numbers
from veracity.logic.tables import group_codes

Pairs = tuple[int, Callable[[], tuple[Array, Array]]]
"""How many pairs there are, and a function that lists them."""


def differing_pairs(group: Array, value: Array, start: Array, end: Array) -> Pairs:
    """The overlapping intervals of one group that have different values."""
    opens, closes = _on_one_line(group, start, end)
    order = order_by(opens)
    opens, closes, value = opens[order], closes[order], value[order]
    reach = np.searchsorted(opens, closes)
    here = np.arange(len(order))

    # Of the intervals that open inside one, those of its own value are counted and left out.
    alike = np.sort(value * len(order) + here)
    n_alike = np.searchsorted(alike, value * len(order) + reach)
    n_alike -= np.searchsorted(alike, value * len(order) + here)
    size = int((reach - here - n_alike).sum())

    def pairs() -> tuple[Array, Array]:
        # Runs of one value are skipped whole, so that many who agree cost nothing.
        new = changes(value)
        run, firsts = run_numbers(new), np.append(np.flatnonzero(new), len(order))
        first, runs = spread(run + 1, run[reach - 1] + 1)
        differs = value[first] != value[firsts[runs]]
        first, runs = first[differs], runs[differs]
        at, second = spread(firsts[runs], np.minimum(firsts[runs + 1], reach[first]))
        return order[first[at]], order[second]

    return size, pairs


def overlap_join(
    left: pl.DataFrame, right: pl.DataFrame, keys: list[str]
) -> tuple[int, Callable[[], pl.LazyFrame]]:
    """Rows with equal keys whose intervals overlap, with the overlap as their interval."""
    left, right = left.drop_nulls(keys), right.drop_nulls(keys)
    both = pl.concat(side.select(*keys, "start", "end") for side in (left, right))
    opens, closes = _on_one_line(
        group_codes(both, keys), both["start"].to_numpy(), both["end"].to_numpy()
    )
    ours, theirs = slice(len(left)), slice(len(left), None)
    n_later, later = _opening_inside(opens[ours], closes[ours], opens[theirs])
    n_earlier, earlier = _opening_inside(opens[theirs] + 1, closes[theirs], opens[ours])

    def rows() -> pl.LazyFrame:
        first, second = map(np.concatenate, zip(later(), earlier()[::-1], strict=True))
        others = right.drop(keys).rename({"start": "opens", "end": "closes"})[second]
        return (
            left[first]
            .hstack(others)
            .lazy()
            .with_columns(pl.max_horizontal("start", "opens"), pl.min_horizontal("end", "closes"))
            .drop("opens", "closes")
        )

    return n_later + n_earlier, rows


def _on_one_line(group: Array, start: Array, end: Array) -> tuple[Array, Array]:
    offset = group * (end.max(initial=0) + 1)
    return offset + start, offset + end


def _opening_inside(opens: Array, closes: Array, points: Array) -> Pairs:
    order = order_by(points)
    low, high = np.searchsorted(points[order], [opens, closes])

    def pairs() -> tuple[Array, Array]:
        interval, at = spread(low, high)
        return interval, order[at]

    return int((high - low).sum()), pairs


def spread(low: Array, high: Array) -> tuple[Array, Array]:
    """Every (i, j) with low[i] <= j < high[i]."""
    return np.repeat(np.arange(len(low)), high - low), ranges(low, high - low)
