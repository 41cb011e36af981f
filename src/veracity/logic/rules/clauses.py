"""Combinations of facts that cannot all be true, as the rows of a sparse matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from veracity.claims.arrays import Array, Flags, changes, order_by, run_numbers
from veracity.errors import LimitError

MAX_GROUP_CLAUSES = 200_000
# Groups share a call to HiGHS, as the call costs more than a small group does.
_BATCH_FACTS = 2_000


@dataclass(frozen=True)
class Clauses:
    """matrix @ x <= bound, where x holds the belief in each fact. The `usual` ones may fail."""

    matrix: sparse.csr_array
    bound: Array
    usual: Flags

    @staticmethod
    def of(clashes: pl.Series, usual: Flags, item: Array) -> "Clauses":
        """From lists of facts. Those that differ only in the last item's fact are added up."""
        sizes = clashes.list.len().to_numpy()
        last = clashes.list.last().to_numpy().astype(np.int64)
        # The facts before the last, counted from 1, with 0 where a list is short.
        heads = [
            (clashes.list.get(at, null_on_oob=True).fill_null(0).to_numpy() + 1) * (at + 1 < sizes)
            for at in range(sizes.max(initial=1) - 1)
        ]
        keys = [item[last], usual.astype(np.int8), *heads]
        order = order_by(*keys, last)
        keys, last = [key[order] for key in keys], last[order]
        opens, distinct = changes(*keys), changes(*keys, last)
        clause = run_numbers(opens)
        members: list[tuple[Array, Array]] = [(clause[distinct], last[distinct])]
        for head in keys[2:]:
            members.append((clause[opens & (head > 0)], head[opens & (head > 0)] - 1))
        rows, facts = map(np.concatenate, zip(*members, strict=True))
        shape = opens.sum(), len(item)
        matrix = sparse.csr_array((np.ones(len(rows)), (rows, facts)), shape=shape)
        return Clauses(matrix, sizes[order[opens]] - 1.0, keys[1][opens] > 0)

    def __len__(self) -> int:
        return len(self.bound)

    def __getitem__(self, rows: Array | slice) -> "Clauses":
        return Clauses(self.matrix[rows], self.bound[rows], self.usual[rows])

    def over(self, facts: Array | slice) -> "Clauses":
        return Clauses(self.matrix[:, facts], self.bound, self.usual)

    def excess(self, x: Array | Flags) -> Array:
        return self.matrix @ x.astype(np.float64) - self.bound

    def possible(self) -> Flags:
        """The facts that no hard clause forbids by themselves."""
        return self.matrix.T @ ((self.bound == 0) & ~self.usual) == 0

    def batches(self, broken: Flags, item: Array) -> Iterator[tuple[Array, "Clauses"]]:
        """The connected groups that hold a broken clause, with their facts, some at a time."""
        if not broken.any():
            return
        group, clause_group = self._groups(item)
        wanted = np.zeros(group.max() + 1, bool)
        wanted[clause_group[broken]] = True
        facts, rows = np.flatnonzero(wanted[group]), np.flatnonzero(wanted[clause_group])
        if (largest := np.bincount(clause_group[rows]).max()) > MAX_GROUP_CLAUSES:
            raise too_tangled(f"{largest:,} clauses, and the limit is {MAX_GROUP_CLAUSES:,}")
        facts, rows = facts[order_by(group[facts])], rows[order_by(clause_group[rows])]
        cuts = np.append(np.unique(group[facts[::_BATCH_FACTS]]), len(wanted))
        ordered = self[rows].over(facts)
        spans = (pairwise(np.searchsorted(own, cuts)) for own in (group[facts], clause_group[rows]))
        for (low, high), (top, bottom) in zip(*spans, strict=True):
            yield facts[low:high], ordered[top:bottom].over(slice(low, high))

    def _groups(self, item: Array) -> tuple[Array, Array]:
        """The connected group of each fact and of each clause."""
        matrix, n_items = self.matrix, item.max() + 1
        first = item[matrix.indices[matrix.indptr[:-1]]]
        links = np.repeat(first, np.diff(matrix.indptr)), item[matrix.indices]
        graph = sparse.coo_array((np.ones(matrix.nnz, bool), links), shape=(n_items, n_items))
        group = connected_components(graph, directed=False)[1]
        return group[item], group[first]


def too_tangled(size: str) -> LimitError:
    return LimitError(
        f"the rules tie one group of items together with {size}. "
        "Narrow the rules that compare many objects with each other."
    )
