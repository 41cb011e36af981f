"""From fitted sources to each item's estimate, interval and confidence."""

from dataclasses import replace

import numpy as np

from veracity.algorithms.auto.measures.ageing import Pace
from veracity.algorithms.auto.measures.calibration import Calibration
from veracity.algorithms.auto.measures.level import Level
from veracity.algorithms.auto.measures.locate import Location, Readings, readings_of
from veracity.algorithms.auto.measures.scales import Scale
from veracity.engine import Array, Estimate, PerClaim, PerItem, Shard, Verdict

_Z90 = 1.6449
# An item's own scatter counts against this many claims of the usual kind.
_USUAL_READINGS, _USUAL_MARKS = 12.0, 6.0


def normal_share(centre: Array, deviation: Array, within: Array) -> Array:
    """The chance that a normal variable lies between `-within` and `within`."""

    def below(bound: Array) -> Array:  # off by 0.0002 at most
        z = ((bound - centre) / deviation).clip(-10, 10)
        return (1 + np.tanh(0.7978846 * (z + 0.044715 * z**3))) / 2

    return below(within) - below(-within)


def judge(
    shard: Shard,
    scale: Scale,
    sources: Calibration,
    level: Level,
    tolerance: Array,
    pace: Pace | None,
) -> Verdict:
    attribute = shard.attribute
    doubt = sources.offset_doubt + sources.noise * np.expm1(sources.noise_doubt.clip(max=2))
    habits = scale.rating * sources.offset**2
    readings = readings_of(shard, scale, replace(sources, noise=sources.noise + habits))
    fresh = np.ones(shard.n_claims)
    if pace:
        fresh = pace.freshness(shard, readings.weight / readings.noise)
        readings = readings.aged(fresh)
    middle = replace(readings, weight=readings.weight * fresh).median_claim()
    location, other, chance = _two_peaks(readings, middle, shard.votes[shard.fact])
    variance = _variance(readings, location, shard.by_source_attribute.of_claims(doubt))
    rating = scale.rating[attribute] > 0
    # An item that divides its raters is also the likelier to mislead them all.
    unrest = _unrest(readings, location, np.where(rating, _USUAL_MARKS, _USUAL_READINGS))
    variance = variance * unrest + level.unexplained[attribute] * np.where(rating, unrest, 1)
    variance += pace.since_last_claim(shard) if pace else 0
    whole = np.sqrt(variance + level.doubt[attribute])
    value, rival = location.value + level.shift[attribute], other + level.shift[attribute]
    near = tolerance[attribute]
    facts = scale.at(shard.spread(attribute)).standard(shard.number)
    confidence = (1 - chance) * normal_share(0 * value, whole, near)
    confidence += chance * normal_share(rival - value, whole, near)
    rival = np.where(chance > 0.1, rival, value)
    bounds = np.minimum(value, rival) - _Z90 * whole, np.maximum(value, rival) + _Z90 * whole
    of_items = scale.at(attribute)
    estimate, low, high = _spell(shard, of_items, value, *bounds)
    own = _Z90 * np.sqrt(variance)
    margin = (of_items.original(value + own) - of_items.original(value - own)) / 2
    return Verdict(
        replace(shard, kept={}),
        confidence=normal_share(
            facts - shard.spread(value), shard.spread(whole), shard.spread(near)
        ),
        push=location.precision * readings.at(location.variance),
        estimate=Estimate(estimate, confidence, low, high),
        columns={"margin": _rounded(margin, margin)},
    )


def _two_peaks(
    readings: Readings, middle: PerItem, votes: PerClaim
) -> tuple[Location, PerItem, PerItem]:
    """The likelier of two accounts of which claims are faults; the other's value and its chance."""
    first = readings.from_claim(middle)
    second = readings.from_claim(readings.rival_claim(first, votes))
    odds = (readings.evidence(second) - readings.evidence(first)).clip(-50, 50)
    same = (first.value - second.value) ** 2 < np.minimum(first.variance, second.variance)
    odds[same] = -50
    swap = odds > 0
    best = readings.average(np.where(readings.at(swap), second.precision, first.precision))
    return best, np.where(swap, first.value, second.value), 1 / (1 + np.exp(np.abs(odds)))


def _variance(readings: Readings, location: Location, doubt: PerClaim) -> PerItem:
    """With the `doubt` in what is known of each source."""
    part = location.precision * readings.at(location.variance)
    return location.variance + readings.total(part**2 * doubt)


def _unrest(readings: Readings, location: Location, usual: PerItem) -> PerItem:
    """How much more an item's claims scatter than their sources' noise explains, as a factor."""
    error, kinds = readings.judge(location)
    scatter = readings.total((1 - kinds.fault) * np.minimum(location.precision * error**2, 25))
    return (usual + scatter) / (usual + np.maximum(readings.total(1 - kinds.fault) - 1, 0))


def _spell(
    shard: Shard, scale: Scale, value: PerItem, low: PerItem, high: PerItem
) -> tuple[PerItem, PerItem, PerItem]:
    """An estimate and its interval in the claims' own units."""
    value, low, high = (scale.original(x.clip(scale.low, scale.high)) for x in (value, low, high))

    width = np.minimum(high - low, np.abs(value) + scale.unit * scale.step)
    value, low, high = (_rounded(x, width) for x in (value, low, high))

    # Sources that agree are not corrected, and nor is any claim by a trifle.
    leader = shard.number[shard.argmax(shard.votes)]
    alone = shard.facts_per_item == 1
    agreed = alone & (shard.claims_per_item > 1)
    trifle = np.where(alone, (high - low) / 8, scale.unit * scale.step / 5 * (1 - scale.rating))
    value = np.where(agreed | (np.abs(value - leader) < trifle), leader, value)
    return value, np.minimum(low, value), np.maximum(high, value)


def _rounded(values: PerItem, width: PerItem) -> PerItem:
    """Without the digits that lie far inside an interval of this width."""
    width = np.maximum(width, 1e-20 * np.abs(values) + 1e-200)
    digits = 10.0 ** (2 - np.floor(np.log10(width)))
    return np.rint(values * digits) / digits
