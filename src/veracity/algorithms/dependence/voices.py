"""How much of each claim is its source's own."""

from dataclasses import dataclass

import numpy as np

from veracity.algorithms.dependence.forest import span
from veracity.algorithms.dependence.pairs import Pairs, PerPair, discount
from veracity.claims.arrays import compact, take
from veracity.engine import Array, Census, PerClaim, PerSource, Shard

EDGE = 1e-3  # what a bloc has over a single source: enough to break a tie, and no more
_NOBODY = np.empty(0, int)


@dataclass(frozen=True, eq=False)
class Voices:
    """A bloc (a declared family, or identical sources) has one vote on an item between them.

    Beyond that, a claim that repeats a linked source of higher rank keeps only part of its weight.
    """

    bloc: PerSource
    pairs: Pairs
    kept: PerPair
    rank: PerSource

    @staticmethod
    def of_blocs(bloc: PerSource) -> "Voices":
        return Voices(bloc, Pairs.none(len(bloc)), np.empty(0), np.zeros(len(bloc)))

    def __bool__(self) -> bool:
        """Whether any claim can be discounted."""
        return bool(len(self.pairs)) or bool(self.share.min() < 1)

    @property
    def share(self) -> PerSource:
        """Each source's part of its bloc: the weight to give it in an average over sources."""
        return 1 / np.bincount(self.bloc)[self.bloc]

    @property
    def count(self) -> float:
        """How many independent sources there would be on a fact that all of them gave."""
        pairs, left = self.pairs, np.ones(len(self.bloc))
        place = np.argsort(np.argsort(self.rank, kind="stable"))
        behind = place[pairs.source] < place[pairs.other]
        np.minimum.at(left, pairs.source[behind], self.kept[behind])
        return float(left @ self.share)

    def independence(self, shard: Shard) -> PerClaim:
        """From 0 to 1 for each claim."""
        left = discount(shard, self.pairs, self.kept, self.rank)
        in_bloc = self.share < 1
        if not in_bloc.any():
            return left
        claims = np.flatnonzero(take(in_bloc, shard.source))
        seats = (
            shard.claim_item[claims] * np.int64(len(self.bloc)) + self.bloc[shard.source[claims]]
        )
        _, seat = compact(seats)
        present = np.bincount(seat, None if shard.share is None else shard.share[claims])[seat]
        left[claims] *= (1 + EDGE * (1 - 1 / present)) / present
        return np.minimum(left, 1)


def join_blocs(census: Census, one: Array = _NOBODY, other: Array = _NOBODY) -> PerSource:
    """Each source's bloc, from its declared family and from pairs of identical sources."""
    if census.family is not None:
        _, first, family = np.unique(census.family, return_index=True, return_inverse=True)
        one, other = np.append(one, np.arange(census.n_sources)), np.append(other, first[family])
    return span(census.n_sources, one, other)[1]
