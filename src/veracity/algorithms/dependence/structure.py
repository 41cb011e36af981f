"""Who copies from whom: which dependent pairs are direct links, and which way they point."""

from collections import defaultdict
from itertools import product

import numpy as np

from veracity.algorithms.dependence.errors import SharedErrors, bernoulli
from veracity.algorithms.dependence.forest import span
from veracity.algorithms.dependence.overlap import Overlap
from veracity.algorithms.dependence.pairs import Pairs, PerPair
from veracity.algorithms.maths import sigmoid
from veracity.claims.kernels import segment_max
from veracity.engine import Array, Flags, PerSource, divide

# In standard errors: the agreement that a star may lose on one link, and on average.
STAR_BENEFIT, STAR_LOSS = 3.0, 0.7
WHOLE = 0.9  # of a star's links must reach its centre
RATES = np.linspace(0.025, 0.975, 20)


def classify(overlap: Overlap, errors: SharedErrors, trust: PerSource) -> tuple[PerPair, PerPair]:
    """Each dependent pair's kind, and the probability that `source` is the later of the two."""
    direct = direct_links(overlap)
    return name_links(overlap.pairs, direct, _direction(overlap, errors, direct, trust))


def name_links(pairs: Pairs, direct: Flags, direction: PerPair) -> tuple[PerPair, PerPair]:
    """As `classify`, once the direct links and their directions are known."""
    copies = direct & is_copier(pairs, direction)
    ancestors = _ancestors(pairs, copies)
    ends = zip(pairs.source.tolist(), pairs.other.tolist(), strict=True)
    descends = np.array([other in ancestors.get(source, ()) for source, other in ends], np.bool_)
    ascends = descends[pairs.mirror]
    sureness = np.maximum(direction, 1 - direction)
    kind = np.select([direct, descends | ascends], ["direct", "transitive"], "co-copying")
    return kind, np.select([descends, ascends], [sureness, 1 - sureness], 0.5)


def is_copier(pairs: Pairs, direction: PerPair) -> Flags:
    """True for one order of each pair."""
    lead = direction - direction[pairs.mirror]
    return np.where(np.abs(lead) > 1e-9, lead > 0, pairs.source > pairs.other)


def direct_links(overlap: Overlap) -> Flags:
    """The spanning forest of closest agreement. Each step of copying can only lose agreement.

    A group is taken for a star if only noise speaks against that.
    """
    pairs, agreed = overlap.pairs, (overlap.same + overlap.verbatim) / 2
    closeness = agreed / (overlap.shared + 1)
    _, group = span(pairs.n_sources, pairs.source, pairs.other)

    def in_group(values: PerPair) -> PerPair:
        return np.bincount(group[pairs.source], values)[group[pairs.source]]

    usual = divide(in_group(agreed), in_group(overlap.shared + 1))
    noise = np.sqrt(usual * (1 - usual) / (overlap.shared + 1))
    lead = pairs.by_source(agreed - usual * (overlap.shared + 1))
    lead = divide(lead, np.sqrt(pairs.by_source(overlap.shared))).round(9)
    is_centre = lead == segment_max(lead, group, pairs.n_sources)[group]
    tree = _strongest(pairs, closeness)
    star = _strongest(pairs, closeness + STAR_BENEFIT * noise * is_centre[pairs.source])
    spokes = star & (is_centre[pairs.source] | is_centre[pairs.other])
    loss = in_group(closeness * tree - closeness * star)
    whole = in_group(spokes) >= WHOLE * in_group(star)
    return np.where(whole & (loss <= STAR_LOSS * in_group(noise * star)), star, tree)


def _strongest(pairs: Pairs, strength: PerPair) -> Flags:
    order = np.argsort(-strength, kind="stable")
    chosen = np.zeros(len(pairs), np.bool_)
    chosen[order], _ = span(pairs.n_sources, pairs.source[order], pairs.other[order])
    return chosen | chosen[pairs.mirror]


def _direction(overlap: Overlap, errors: SharedErrors, direct: Flags, trust: PerSource) -> PerPair:
    """The probability that `source` is the one that copies, given that one of the two does."""
    pairs = overlap.pairs
    as_original = _fit_as_original(overlap, errors, trust)
    # Before that evidence, a copier is likelier to have few links, and no items of its own.
    links = np.log1p(pairs.by_source(direct))[pairs.source]
    original = as_original / 2 + 2 * links - 3 * overlap.coverage
    return sigmoid(original[pairs.mirror] - original)


def _ancestors(pairs: Pairs, copies: Flags) -> dict[int, set[int]]:
    """For each copier, all the sources that its claims may have come from. `copies` is a forest."""
    parents = defaultdict(list)
    for source, other in zip(
        pairs.source[copies].tolist(), pairs.other[copies].tolist(), strict=True
    ):
        parents[source].append(other)
    found: dict[int, set[int]] = {}
    for source, own in parents.items():
        found[source], waiting = set(), list(own)
        while waiting:
            found[source].add(parent := waiting.pop())
            waiting += parents.get(parent, ())
    return found


def _fit_as_original(overlap: Overlap, errors: SharedErrors, trust: PerSource) -> PerPair:
    """The log likelihood if `other` copies `source`.

    An original is as accurate on the items it shares as on the rest. A copier has its own accuracy
    wherever it does not copy: on its other items, and where the two differ.
    """
    pairs = overlap.pairs
    claims, correct = overlap.claims[pairs.source], (trust * overlap.claims)[pairs.source]
    apart = np.maximum(claims - errors.true - errors.false, 0)
    correct_apart = np.clip(correct - errors.true, 0, apart)
    accuracy = divide(errors.true + correct_apart, errors.true + errors.false + apart)
    original = bernoulli(errors.true + correct_apart, errors.true + errors.false + apart, accuracy)

    collision = pairs.both_ways(np.minimum(errors.chance / (1 - trust[pairs.other]), 0.99))
    astray = np.maximum(errors.false - errors.repeated - errors.corrected, 0)

    def copier(rate: float, own: float) -> Array:
        return (
            bernoulli(errors.confirmed, errors.true, rate + (1 - rate) * own)
            + errors.repeated * np.log(rate + (1 - rate) * (1 - own) * collision)
            + errors.corrected * np.log((1 - rate) * own)
            + astray * np.log((1 - rate) * (1 - own) * (1 - collision))
            + bernoulli(correct_apart[pairs.mirror], apart[pairs.mirror], own)
        )

    total = np.full(len(pairs), -np.inf)
    for rate, own in product(RATES, RATES):
        total = np.logaddexp(total, copier(rate, own))
    return original + total
