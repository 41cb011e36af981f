"""Sums between a shard's claims and a table with a row for each source, or group of claims."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from veracity.claims.arrays import Array, Codes, PerClaim, PerFact, PerItem, compact, take
from veracity.claims.kernels import accumulate
from veracity.claims.stats import Rows


class Groups(NamedTuple):
    """Which row of a table of `shape` each claim belongs to."""

    shape: tuple[int, ...]
    slot: Codes
    rows: Array | None
    """The row of each slot, when the shard touches few rows. None if slots are rows."""

    @staticmethod
    def of(row: PerClaim, *shape: int) -> "Groups":
        if 2 * prod(shape) <= len(row):
            return Groups(shape, row.astype(np.int32, copy=False), None)
        rows, slot = compact(row)
        return Groups(shape, slot, rows)


@dataclass(frozen=True, eq=False)
class Grouping:
    """Every sum is weighted by the claims' weights, and takes numbers or rows of numbers.

    The `sum_*` results are statistics: return them from a step, and `update` gets the whole table.
    """

    groups: Groups
    fact: Codes
    item: Codes
    weight: Array | None
    n_facts: int
    n_items: int

    def of_claims(self, table: Array) -> PerClaim:
        """Each claim's entry of the table."""
        return take(self.local(table), self.groups.slot)

    def into_facts(self, table: Array) -> PerFact:
        """For each fact, the sum of its claims' entries."""
        local = self.local(table)
        return accumulate(self.n_facts, self.fact, local, self.groups.slot, self.weight)

    def into_items(self, table: Array) -> PerItem:
        local = self.local(table)
        return accumulate(self.n_items, self.item, local, self.groups.slot, self.weight)

    def sum_facts(self, values: PerFact) -> Array | Rows:
        """For each group, the sum over its claims of their facts' values."""
        return self._sum(values, self.fact)

    def sum_items(self, values: PerItem) -> Array | Rows:
        return self._sum(values, self.item)

    def sum_claims(self, values: PerClaim) -> Array | Rows:
        return self._sum(values, np.arange(len(self.fact), dtype=np.int32))

    def count(self) -> Array | Rows:
        return self.sum_facts(np.ones(self.n_facts))

    def local(self, table: Array) -> Array:
        """The rows of the table that this shard touches, as `groups.slot` indexes them."""
        shape, _, rows = self.groups
        if table.shape[: len(shape)] != shape:
            raise ValueError(f"expected a table of shape {shape}, not {table.shape}")
        flat = table.reshape(prod(shape), *table.shape[len(shape) :])
        return flat if rows is None else flat.take(rows, axis=0)

    def _sum(self, values: Array, of: Codes) -> Array | Rows:
        shape, slot, rows = self.groups
        if len(of) and len(values) <= of[-1]:  # `of` ascends
            raise ValueError(f"expected more than {of[-1]} values, not {len(values)}")
        if rows is None:
            sums = accumulate(prod(shape), slot, values, of, self.weight)
            return sums.reshape(*shape, *sums.shape[1:])
        return Rows(rows, accumulate(len(rows), slot, values, of, self.weight), shape)
