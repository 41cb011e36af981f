"""Where an item's value lies, given its claims and what is known of their sources."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from veracity.algorithms.auto.measures.calibration import Calibration
from veracity.algorithms.auto.measures.scales import Scale
from veracity.claims.arrays import changes, starts_of, take
from veracity.claims.kernels import segment_max, segment_median, segment_sum
from veracity.engine import Array, PerClaim, PerItem, Shard

SLIP = 10.0
"""A slip has this many times the variance of its source's usual noise."""
_JUMPS = 0.2  # the share of a truth's moves that are as wide as a slip


class Location(NamedTuple):
    value: PerItem
    variance: PerItem
    precision: PerClaim
    """How hard each claim pulls on the value."""


class Kinds(NamedTuple):
    """The chance that a claim's error is usual noise, a slip or a gross fault."""

    usual: PerClaim
    slip: PerClaim
    fault: PerClaim
    density: PerClaim


@dataclass(frozen=True, eq=False)
class Readings:
    """A shard's claims in standard units, less their sources' offsets."""

    item: Array
    value: PerClaim
    weight: PerClaim
    noise: PerClaim  # a variance
    slips: PerClaim  # the rate for its source
    faults: PerClaim
    spread: PerItem

    def total(self, values: PerClaim) -> PerItem:
        return segment_sum(values * self.weight, self.item, len(self.spread))

    def at(self, values: PerItem) -> PerClaim:
        return take(values, self.item)

    def aged(self, fresh: PerClaim) -> "Readings":
        """With what the truth may have moved since each claim. Its moves have heavy tails too."""
        slips = np.maximum(self.slips, _JUMPS * (1 - fresh))
        return replace(self, noise=self.noise / fresh, slips=slips)

    @cached_property
    def reach(self) -> PerClaim:
        """The squared size of a usual fault: as if the value of some other item had been read."""
        return self.at(self.spread) ** 2 + 2 * SLIP * self.noise

    def kinds(self, error: PerClaim, doubt: PerClaim | float) -> Kinds:
        """Classify errors from a value whose own variance is `doubt`."""
        square, narrow, wide = error * error, self.noise + doubt, SLIP * self.noise + doubt
        usual = (1 - self.slips - self.faults) * _normal(square, narrow)
        slip = self.slips * _normal(square, wide)
        reach = self.reach + doubt
        fault = self.faults * np.sqrt(reach) / (np.pi * (reach + square))
        usual += 1e-300
        density = usual + slip + fault
        return Kinds(usual / density, slip / density, fault / density, density)

    def pull(self, kinds: Kinds, error: PerClaim) -> PerClaim:
        """A fault pulls just enough to give an item of faults alone a value."""
        return (kinds.usual + kinds.slip / SLIP) / self.noise + 1e-2 * kinds.fault / (
            self.reach + error * error
        )

    def average(self, precision: PerClaim) -> Location:
        variance = 1 / np.maximum(self.total(precision), 1e-300)
        return Location(self.total(precision * self.value) * variance, variance, precision)

    def around(self, start: PerItem, doubt: PerClaim | float) -> Location:
        error = self.value - self.at(start)
        return self.average(self.pull(self.kinds(error, doubt), error))

    def leverage(self, location: Location) -> PerClaim:
        """How much of its item's value is owed to a claim, together with its clones."""
        return np.minimum(location.precision * self.at(location.variance), 1 - 1e-9)

    def judge(self, location: Location) -> tuple[PerClaim, Kinds]:
        """Each claim's error, and its kind as the item's other claims see it.

        Judged against a value that it helped to set, a precise source could never be at fault.
        """
        error = self.value - self.at(location.value)
        rest = 1 / (1 - self.leverage(location))
        return error, self.kinds(error * rest, self.at(location.variance) * rest)

    def refine(self, location: Location) -> Location:
        error, kinds = self.judge(location)
        # Two claims that each blame the other would swing for ever without damping.
        return self.average(np.sqrt(location.precision) * np.sqrt(self.pull(kinds, error)))

    def evidence(self, location: Location) -> PerItem:
        """The log probability of one peak, by Laplace's approximation."""
        kinds = self.kinds(self.value - self.at(location.value), 0.0)
        typical = -np.log1p((location.value / (2 * self.spread)) ** 2)
        return self.total(np.log(kinds.density)) + np.log(location.variance) / 2 + typical

    def from_claim(self, claim: PerItem) -> Location:
        """The peak nearest to one claim of each item."""
        location = self.around(self.value[claim], self.at(self.noise[claim]))
        return self.around(location.value, 0.0)

    def median_claim(self) -> PerItem:
        """Of two middle claims, the one that is the more like other items' values."""
        order = np.lexsort((self.value, self.item))
        central = 1 + 1e-4 / (1 + np.abs(self.value) / self.at(self.spread))
        mass = (self.weight * central)[order]
        starts = starts_of(self.item, len(self.spread))
        return order[segment_median(np.arange(len(order), dtype=float), mass, starts).astype(int)]

    def rival_claim(self, location: Location, votes: PerClaim) -> PerItem:
        """The most credible claim that was taken for a fault; if none was, any."""
        rejected = location.precision * self.noise < 0.5 / SLIP
        merit = votes / np.sqrt(self.noise) * np.where(rejected, 1, 1e-9)
        claims = np.flatnonzero(merit == self.at(segment_max(merit, self.item, len(self.spread))))
        return claims[changes(self.item[claims])]


def readings_of(shard: Shard, scale: Scale, sources: Calibration) -> Readings:
    of_claims = shard.by_source_attribute.of_claims
    assert shard.weight is not None
    return Readings(
        item=shard.claim_item,
        value=shard.kept["value"] - of_claims(sources.offset),
        weight=shard.weight,
        noise=of_claims(sources.noise),
        slips=of_claims(sources.slips),
        faults=of_claims(sources.faults),
        spread=take(scale.spread, shard.attribute),
    )


def _normal(square: Array, variance: Array) -> Array:
    return np.exp(np.maximum(-0.5 * square / variance, -600)) / np.sqrt(2 * np.pi * variance)
