"""How near an item's claims lie to an estimate, and to each other."""

import numpy as np

from veracity.engine import Estimate, PerFact, PerItem, Shard, Verdict, divide

_Z90 = 1.6448536269514722


def judge_estimate(shard: Shard, centre: PerItem, error: PerItem | None = None) -> Verdict:
    """Confidence is the share of claims near the estimate. `error` is its standard error."""
    centre = shard.pin_numbers(centre)
    near = nearness(shard, centre)
    bounds = () if error is None else (centre - _Z90 * error, centre + _Z90 * error)
    estimate = Estimate(centre, shard.item_sum(near * shard.vote_share), *bounds)
    return Verdict(shard, near, estimate=estimate)


def nearness(shard: Shard, estimate: PerItem) -> PerFact:
    """1 at the estimate, and a half at the usual gap between the attribute's claims."""
    gap = np.abs(shard.number - shard.spread(estimate))
    usual = shard.spread(shard.schema.scales[shard.attribute])
    return np.nan_to_num(divide(usual, np.hypot(usual, gap), 1.0) ** 2)


def deviation(shard: Shard, mass: PerFact) -> PerItem:
    """The standard deviation of each item's numbers, and 0 where they are all alike."""
    gap = np.nan_to_num(shard.number - shard.spread(shard.weighted_mean(mass)))
    return np.sqrt(shard.item_sum(shard.normalise(mass * ~np.isnan(shard.number)) * gap**2))
