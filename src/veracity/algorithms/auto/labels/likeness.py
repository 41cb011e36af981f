"""How alike the busiest sources answer, pair by pair, before any truth is picked."""

from dataclasses import dataclass

import numpy as np

from veracity.algorithms.auto.labels.space import Space
from veracity.claims.arrays import Codes, changes, run_numbers, take
from veracity.engine import Array, Claims, Flags, PerSource, Shard, divide

_BUSIEST = 48  # only sources with many claims can carry the verdict
_PANEL = 3  # claims an item; any correlations among so few sources fit one truth
_SHARED = 12  # items; on fewer, one hard item would make many pairs look alike
_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class Likeness:
    """Tables over the pairs of some sources, with 0 where they hardly meet, and on the diagonal."""

    sources: Array
    n_items: int
    shared: Array  # items
    alike: Array  # the correlation of their labels, each source's habits aside
    freedom: float  # how many independent comparisons one shared item is worth

    @staticmethod
    def of(claims: Claims, sources: Array) -> "Likeness":
        space = Space.of(claims.census)
        column = np.full(space.n_sources, -1, np.int32)
        column[sources] = np.arange(len(sources))
        given = claims.total(_count_labels, column, space)
        habits = divide(given, given.sum(axis=2, keepdims=True))
        shared, spread, product = claims.total(_count_pairs, column, space, habits)
        met = (shared >= _SHARED) & ~np.eye(len(sources), dtype=np.bool_)
        alike = divide(product, np.sqrt(spread * spread.T))
        freedom = _freedom(given.sum(axis=1))
        return Likeness(sources, claims.census.n_items, shared * met, alike * met, freedom)

    @staticmethod
    def of_panel(claims: Claims, bloc: PerSource) -> "Likeness | None":
        """Of the busiest sources, one from each bloc. None if they seldom meet."""
        census = claims.census
        sources = busiest(census.rows_per_source, bloc)
        if census.rows_per_source[sources].sum() <= _PANEL * census.n_items:
            return None
        return Likeness.of(claims, sources)

    def between(self, one: Flags, other: Flags) -> float:
        """The mean correlation across two sets of sources, or within one."""
        return float(divide(one @ (self.shared * self.alike) @ other, one @ self.shared @ other))

    def misfit(self, tested: Flags) -> Array:
        """Of the tested pairs: chi-squared beyond its degrees of freedom, those, and their weight.

        Independent sources are alike only through the truth, so the correlation of two is the
        product of their correlations with it.
        """
        weight = self.shared * tested * self.freedom
        spare = np.count_nonzero(weight) / 2 - np.count_nonzero(weight.any(axis=1))
        if spare < 1:
            return np.zeros(3)
        with_truth = np.linalg.eigh(self.alike * tested)[1][:, -1]
        for _ in range(_ROUNDS):
            best = divide(weight * self.alike @ with_truth, weight @ with_truth**2)
            with_truth = np.clip((with_truth + best) / 2, -1, 1)
        error = self.alike - np.outer(with_truth, with_truth)
        squares = (weight * error**2 / self._noise(np.abs(with_truth))).sum() / 2
        return np.array([squares - spare, spare, weight.sum() / 2])

    def _noise(self, with_truth: Array) -> Array:
        """The variance of a pair's misfit, as a multiple of that of two sources that guess."""
        guesses, lucky = 1 - with_truth**2, with_truth * (1 - with_truth)
        both = np.outer(with_truth, with_truth)
        # The fit absorbs a source's own luck only as far as all its pairs share the same items.
        unabsorbed = 2 * (1 - self.shared / self.n_items) * both * (1 - both)
        guessing = np.sqrt(np.maximum(np.outer(guesses, guesses), 0.1))
        return guessing + (self.freedom - 1) * np.outer(lucky, lucky) + self.freedom * unabsorbed


def busiest(claims: PerSource, bloc: PerSource | None = None) -> Array:
    """The sources with the most claims, and only one of each bloc."""
    order = np.argsort(-claims, kind="stable")[: np.count_nonzero(claims)]
    if bloc is not None:
        order = order[np.sort(np.unique(bloc[order], return_index=True)[1])]
    return order[:_BUSIEST]


def _freedom(given: Array) -> float:
    """One less than the number of labels, and less still if some are rare."""
    share = divide(given, given.sum(axis=1, keepdims=True))
    squares, cubes = (share**2).sum(axis=1), (share**3).sum(axis=1)
    each = divide((1 - squares) ** 2, squares - 2 * cubes + squares**2, 1.0)
    return float(np.average(each, weights=given.sum(axis=1)))


def _own_claims(shard: Shard, column: Codes, space: Space) -> tuple[Array, Array, Array, Array]:
    """The item, attribute, source and label of each claim by the chosen sources."""
    own = np.flatnonzero(take(column >= 0, shard.source))
    item = shard.claim_item[own]
    attribute = space.place[shard.attribute[item]]
    return item, attribute, column[shard.source[own]], shard.label[shard.fact[own]]


def _count_labels(shard: Shard, column: Codes, space: Space) -> Array:
    n_attributes, n_labels = space.possible.shape
    shape = n_attributes, column.max() + 1, n_labels
    cell = np.ravel_multi_index(_own_claims(shard, column, space)[1:], shape)
    return np.bincount(cell, minlength=np.prod(shape)).reshape(shape)


def _count_pairs(shard: Shard, column: Codes, space: Space, habits: Array) -> Array:
    """On the items that two sources share: their number, the first's squares, and the products."""
    item, attribute, source, label = _own_claims(shard, column, space)
    row = run_numbers(changes(item))

    def table(values: Array | float) -> Array:
        cells = np.zeros((row.max(initial=-1) + 1, habits.shape[1]), np.float32)
        cells[row, source] = values
        return cells

    spoke, squares, product = table(1.0), table(0.0), np.zeros((habits.shape[1],) * 2)
    for each in range(habits.shape[2]):
        surprise = table((label == each) - habits[attribute, source, each])
        squares += surprise**2
        product += surprise.T @ surprise
    return np.array([spoke.T @ spoke, squares.T @ spoke, product])
