"""Whether the claims fit as well with the followers taken for those who know, and the reverse.

Then there are two camps, and the claims hardly say which is right: a camp may agree because it
knows, or because its members are alike. The same holds where many sources partly copy each other.
Votes then count by attention, be it knowing or following.
"""

from dataclasses import dataclass

import numpy as np

from veracity.algorithms.auto.labels.memory import Memory, Sums
from veracity.algorithms.auto.labels.routes import FOLLOWS, HABIT, KNOWS, Reading, fit_routes
from veracity.engine import Array, Claims, Shard

_ROUNDS = 20
# Each sign fades in as its figure passes from the first value to the second.
_CLOSE = (0.25, 0.125)  # how much worse the rival fits, in nats an item
_CHANGED = (0.15, 0.3)  # the share of answers that it changes
_DISCOUNTED = (0.1, 0.25)  # the share of all weight that went as copied
_PANEL = (3, 6)  # claims an item; with fewer, any swap fits as well


@dataclass(frozen=True, eq=False)
class Camps:
    skill: Array  # (sources, attributes): the weight of a vote
    doubt: float = 0.0  # up to 1, when the first reading is not believed at all
    changed: float = 0.0

    @property
    def are_rivals(self) -> bool:
        return self.doubt > 0.5 and self.changed > _CHANGED[0]


def fit_rival(claims: Claims, reading: Reading, memory: Memory, tol: float) -> Reading:
    swapped = Sums(*(sums[..., [FOLLOWS, KNOWS, HABIT]] for sums in reading.sums))
    return fit_routes(claims, memory, "rival", memory.recall("rival") or swapped, _ROUNDS, tol)


def is_overturned(reading: Reading, rival: Reading, discounted: float) -> bool:
    """Whether the rival fits far better, with no sign that likeness rather than skill is why."""
    if reading.rates.space.n_labels.max() <= 2:
        return False  # on two labels, a group that colludes fits as well as one that knows
    loss = (reading.evidence - rival.evidence) / reading.claims.census.n_items
    return loss < -2 * _CLOSE[0] and discounted < _DISCOUNTED[0]


def weigh_camps(reading: Reading, rival: Reading, memory: Memory, discounted: float) -> Camps:
    n_items = reading.claims.census.n_items
    changed = reading.claims.total(_count_changed, rival.claims.shards)
    sums = np.array([reading.evidence - rival.evidence, changed, discounted * n_items, n_items])
    sums = memory.add("camps", sums)
    loss, changed, discounted = sums[:3] / sums[3]
    panel = reading.claims.census.claims_per_source.sum() / n_items
    kin = _fade(discounted, *_DISCOUNTED)
    doubt = max(
        _fade(loss, *_CLOSE) * _fade(changed, *_CHANGED) * _fade(panel, *_PANEL),
        kin * _fade(2 * changed, *_CHANGED),
    )
    # Unless most sources are kin, attention above the usual may only mark a group that colludes.
    attends, claims = reading.rates.attends, reading.claims.census.claims_per_source
    usual = np.average(attends, axis=0, weights=claims)
    sure, unsure = reading.rates.skill, np.minimum(attends, usual + kin) ** 2
    return Camps(sure + doubt * (unsure - sure), doubt, changed)


def _count_changed(shard: Shard, rival: Shard) -> float:
    return np.abs(shard.kept["belief"] - rival.kept["belief"]).sum() / 2


def _fade(value: float, none: float, full: float) -> float:
    return float(np.clip((value - none) / (full - none), 0, 1))
