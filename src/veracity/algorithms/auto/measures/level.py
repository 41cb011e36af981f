"""The common level. Claims show how sources differ, but not which of them reads true."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from veracity.algorithms.auto.measures.calibration import Calibration, Memory
from veracity.algorithms.auto.measures.locate import Location, Readings
from veracity.engine import Array, Flags, Shard, Stats, divide

_MOST_SOURCES = 100
_FEWEST_KNOWN = 4
_RESTLESS, _FAULT = 2, 10  # in variances: the most for an item's claims on average, and for one
_CHANCE = 25  # the largest squared error, in variances, that chance explains


@dataclass(frozen=True)
class Level:
    """For each attribute, how true values stand to the sources' consensus."""

    shift: Array
    doubt: Array  # the variance of the shift
    unexplained: Array  # the variance of errors that all sources share on an item
    known: Array  # how many known answers it rests on

    @staticmethod
    def unknown(n_attributes: int) -> "Level":
        zeros = np.zeros(n_attributes)
        return Level(zeros, zeros + np.inf, zeros, zeros)

    def concur(self, gap: Array) -> Flags:
        """Whether a squared gap is beyond the known answers' scatter: a t-test at about 1%."""
        freedom = np.maximum(self.known - 1, 1)
        critical = freedom * (0.03 ** (-2 / freedom) - 1)
        return (self.known > 1) & (gap * self.known > critical * self.unexplained)

    def refitted(self, misses: Stats) -> "Level":
        """One round of a robust fit to the totals of `known_misses`."""
        move = divide(misses.pull, misses.weight)
        scatter = divide(misses.squares, misses.weight) - move**2
        scatter *= divide(misses.count, misses.count - 1)
        unexplained = np.maximum(scatter - divide(misses.expected, misses.weight), 0)
        return Level(
            self.shift + move, divide(1.0, misses.weight, np.inf), unexplained, misses.count
        )


def known_misses(shard: Shard, readings: Readings, location: Location, level: Level) -> Stats:
    """Sums of how far the consensus is from the known answers.

    An item whose claims scatter far more than usual says little of the level on the others, and
    a review picks just such items.
    """
    items = np.flatnonzero(~np.isnan(shard.kept["known"]))
    if len(items):
        squares = (readings.value - readings.at(location.value)) ** 2 / readings.noise
        items = items[readings.total(np.minimum(squares, _FAULT) - _RESTLESS)[items] <= 0]
    attribute, expected = shard.attribute[items], location.variance[items]
    miss = shard.kept["known"][items] - location.value[items] - level.shift[attribute]
    variance = expected + level.unexplained[attribute]
    weight = 1 / np.maximum(variance, miss**2 / 6)  # a known answer can hold a typo too
    terms = {
        "count": np.ones(len(items)),
        "weight": weight,
        "pull": weight * miss,
        "squares": weight * miss**2,
        "expected": weight * expected,
    }
    return Stats(**{k: np.bincount(attribute, v, len(level.shift)) for k, v in terms.items()})


def settle_level(sources: Calibration, gold: Level, memory: Memory, rating: Flags) -> Level:
    """From the offsets, or an earlier fit, and from known answers as far as they go."""
    shift, doubt = np.zeros((2, len(rating)))
    for code in np.flatnonzero(sources.claims.any(axis=0)):
        own = np.flatnonzero(sources.claims[:, code]), code
        offset, unsure = sources.offset[own], sources.offset_doubt[own]
        recalled = divide(memory.claims[own], memory.noise[own])
        if rating[code]:  # no rater is an instrument that reads true
            shift[code] = np.average(
                offset, weights=sources.claims[own] / (sources.noise[own] + offset**2)
            )
            doubt[code] = offset.var() / len(offset)
        else:
            shift[code], doubt[code] = common_level(offset, unsure, sources.noise[own])
        if recalled.any():
            shift[code] = np.average(offset - memory.offset[own], weights=recalled)
            doubt[code] = memory.level_doubt[code] + 1 / recalled.sum()
    # A gap too large for chance is a bias that all the sources share, if the known answers concur
    # on it. Otherwise it is a typo or a fault on those items.
    gap = (gold.shift - shift) ** 2
    shared = gold.concur(gap)
    doubt = np.maximum(doubt, shared * gap - gold.doubt)
    say = doubt / np.maximum(doubt + gold.doubt, ~shared * gap / _CHANCE)
    # Raters are misled by the same things, which their agreement cannot show. Until known answers
    # say how much, they are taken to share an error as large as their own.
    assumed = rating * sources.typical_noise()
    unexplained = np.where(gold.known >= _FEWEST_KNOWN, gold.unexplained, assumed)
    return Level(shift + say * (gold.shift - shift), doubt * (1 - say), unexplained, gold.known)


def common_level(offset: Array, doubt: Array, noise: Array) -> tuple[float, float]:
    """The offset of a source that reads true, and its variance.

    Offsets may scatter evenly, grow with noise, or be zero but for a few that are far off. Each
    story is weighed by how well it explains them, so the answer runs from their mean to their mode.
    """
    if len(offset) < 3 or np.ptp(offset) < 1e-9:
        return float(offset.mean()), float((offset.var() + doubt.mean()) / len(offset))
    if len(offset) > _MOST_SOURCES:
        deviation = np.abs(offset - np.median(offset))
        usual = offset[deviation <= 6 * np.median(deviation)]
        return float(usual.mean()), float((usual.var() + doubt.mean()) / len(usual))
    marks = np.sort(np.concatenate([offset + side * np.sqrt(doubt) for side in (-2, 0, 2)]))
    edges = np.interp(np.linspace(0, len(marks) - 1, 151), np.arange(len(marks)), marks)
    levels = (edges[1:] + edges[:-1]) / 2
    squares = (offset - levels[:, None]) ** 2

    def normal(variance: Array) -> Array:
        return np.exp(-squares / (2 * (variance + doubt))) / np.sqrt(variance + doubt)

    far = np.ptp(offset) / 2
    stray = np.sqrt(2 / np.pi) * far / (far**2 + squares)
    widths = np.geomspace(min(np.sqrt(doubt.min()), far) / 2, 2 * far, 16) ** 2
    shapes = ((np.ones_like(noise), 0.9), (noise / noise.max(), 0.1))
    stories = []
    for width, (shape, belief) in product(widths, shapes):
        near = normal(width * shape)
        for rate, odds in ((1e-9, 0.6), (0.1, 0.25), (0.3, 0.15)):
            stories.append(
                np.log((1 - rate) * near + rate * stray).sum(axis=1) + np.log(belief * odds)
            )
    mass = np.exp(stories - np.max(stories)).sum(axis=0) * np.diff(edges)
    mean = np.average(levels, weights=mass)
    return float(mean), float(np.average((levels - mean) ** 2, weights=mass))
