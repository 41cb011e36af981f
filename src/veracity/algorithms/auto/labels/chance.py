"""Whether sources agree more than chance. If not, any fit only finds patterns in noise."""

from dataclasses import dataclass, field

import numpy as np

from veracity.algorithms.auto.labels.likeness import Likeness, busiest
from veracity.algorithms.auto.labels.memory import Memory
from veracity.algorithms.auto.labels.space import Space, of_items
from veracity.engine import Array, Claims, Shard, divide

_CLEAR_SIGMAS, _CLEAR_KAPPA = 4.0, 0.2  # either one is enough
_BUSIEST = 12  # sources whose pairs are tested one by one
_UNCHECKED, _LEAST = 0.5, 0.25
_REMEDY = "Known answers (--gold), or more sources on each item, would help."


@dataclass(frozen=True)
class Signal:
    strength: float = 1.0
    notes: list[str] = field(default_factory=list)

    def weaken(self, shard: Shard, usual: Array, space: Space) -> Shard:
        """Draw the scores towards how often each label is given."""
        if self.strength == 1:
            return shard
        blind = (1 - self.strength) * of_items(shard, space.log(usual))
        scores, push = (self.strength * shard.kept[name] for name in ("scores", "push"))
        return shard.keep(scores=scores + blind, push=push)


def measure_signal(claims: Claims, memory: Memory) -> Signal:
    chance = (memory.usual**2).sum(axis=1)
    pairs, excess, room, variance = memory.add("agreement", claims.total(_count, chance))
    if pairs < 1e-9:
        why = "no item has two independent sources"
        return Signal(_UNCHECKED, [f"The claims cannot tell who is right: {why}. {_REMEDY}"])
    if room < 1e-9:
        return Signal()
    clear = max(excess / np.sqrt(variance) / _CLEAR_SIGMAS, excess / room / _CLEAR_KAPPA)
    if clear < 1:
        clear = max(clear, _pairs_stand_out(claims, memory) / _CLEAR_SIGMAS)
    if clear > 0.5:
        return Signal(float(np.clip(2 * clear - 1, _LEAST, 1)))
    why = "the sources agree no more often than chance"
    return Signal(_LEAST, [f"The claims cannot tell who is right: {why}. {_REMEDY}"])


def _count(shard: Shard, chance: Array) -> Array:
    """Pairs of claims on one item, their agreement beyond chance, its maximum and its variance."""
    votes, chance = shard.votes, of_items(shard, chance)
    selves = shard.item_sum(votes if shard.weight is None else shard.sum_claims(shard.weight))
    pairs = (shard.item_sum(votes) ** 2 - selves) / 2
    agree = (shard.item_sum(votes**2) - selves) / 2
    room = pairs * (1 - chance)
    return np.array([pairs.sum(), agree.sum() - pairs @ chance, room.sum(), room @ chance])


def _pairs_stand_out(claims: Claims, memory: Memory) -> float:
    """By how many standard deviations pairs of sources depart from chance, in either direction.

    Sources that are worse than chance cancel the good ones in the mean, but not here.
    """
    likeness = Likeness.of(claims, busiest(claims.census.claims_per_source)[:_BUSIEST])
    tested = np.triu(likeness.shared > 0)
    squares = likeness.freedom * (likeness.shared * likeness.alike**2)[tested]
    surplus, n_pairs = memory.add("pairs", np.array([(squares - 1).sum(), len(squares)]))
    return float(divide(surplus, np.sqrt(2 * n_pairs)))
