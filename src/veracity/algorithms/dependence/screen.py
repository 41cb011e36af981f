"""Which pairs of sources are worth counting: those that often side together in a conflict."""

import numpy as np

from veracity.algorithms.dependence.overlap import Overlap, contested_items
from veracity.algorithms.dependence.pairs import Pairs
from veracity.algorithms.draws import luck_of_object
from veracity.claims.arrays import changes, order_by, ranges, run_numbers, take
from veracity.claims.kernels import segment_max
from veracity.claims.reshape import select
from veracity.claims.stats import Rows
from veracity.engine import (
    Array,
    Census,
    Claims,
    Keyed,
    PerClaim,
    PerItem,
    PerSource,
    Shard,
    Stats,
    divide,
)

BUDGET = 12_000_000  # nominations in all, which bounds the memory of the screen
SAMPLE = (16, 128)  # claims on which a source nominates: fewest, and enough
SMALL = 400_000  # nominations, or claims, that are too few to be worth saving on
TESTED = 10_000  # claims of a source that are enough to test it
CROWD = 128  # of a fact with more givers, only this many are nominated
AFFORDABLE = 50_000  # pairs; of more, only those that stand out are tested
PARTNERS = 64  # pairs kept for each source
RARITY = 0.25  # a rare fact counts for a little more, which ranks pairs that agree equally often
LEAST_SHARE = 0.05  # of a source's sampled claims in conflicts


def screen(claims: Claims) -> Pairs:
    """Each source nominates its fellow givers on a sample of its claims, and keeps the regulars."""
    size = claims.census.n_sources
    total = claims.total(_conflicts)
    if not total.fellows:
        return Pairs.none(size)
    speaking = np.count_nonzero(total.claims)
    fellows = total.fellows / total.claims.sum()
    each = np.clip(BUDGET / (speaking * fellows), *SAMPLE)
    rate = np.minimum(1, np.maximum(divide(each, total.claims), SMALL / total.fellows))
    sampled = rate * total.claims
    crowd = max(8, int(CROWD * min(1, BUDGET / (sampled.sum() * fellows))))

    # Among many sources, it takes more shared errors to rule out chance.
    least = np.maximum(max(2, np.log(speaking) / 2), LEAST_SHARE * sampled)
    can_reach = total.claims * (1 + RARITY / 2) >= least
    nominations = claims.total(_nominate, rate * can_reach, crowd)
    regular = np.flatnonzero(nominations.values >= least.min())
    source, other = np.divmod(nominations.keys[regular], size)
    count = nominations.values[regular]
    order = np.flatnonzero(count >= least[source])
    behind = (1e3 * (count.max(initial=0) - count)).astype(int)
    order = order[order_by(source[order], behind[order])]
    new = changes(source[order])
    place = np.arange(len(order)) - np.flatnonzero(new)[run_numbers(new)]
    best = order[place < PARTNERS]
    return Pairs.of(size, source[best], other[best])


def shortlist(claims: Claims, overlap: Overlap) -> Overlap:
    """No pairs, unless one agrees clearly more than its agreement with all others would have it.

    This spares large, independent panels the tests. In small ones it would miss too much.
    """
    if claims.census.n_claims < SMALL:
        return overlap
    pairs, (agreed, met) = overlap.pairs, claims.total(_company).T
    usual, chance = divide(agreed, met), chance_agreement(claims.census)
    overall = max(agreed.sum() / met.sum() - chance, 0.01)
    expected = chance + (usual[pairs.source] - chance) * (usual[pairs.other] - chance) / overall
    expected = np.clip(expected, 0.01, 0.99)
    noise = np.sqrt(expected * (1 - expected) / overlap.shared * 2 * np.log(len(pairs) + 100))
    stands_out = overlap.same / overlap.shared > expected + 0.1 * (1 - expected) + noise
    stands_out &= stands_out[pairs.mirror]
    return overlap.where(stands_out | (stands_out.any() and len(pairs) <= AFFORDABLE))


def sample(claims: Claims, pairs: Pairs) -> Claims:
    """Items enough to test each of the paired sources."""
    census = claims.census
    if census.n_claims < SMALL:
        return claims
    own = divide(TESTED, census.claims_per_source) * (np.diff(pairs.start) > 0)
    return claims.map(_draw, np.maximum(own, SMALL / census.n_claims)).recounted()


def chance_agreement(census: Census) -> float:
    """How often two sources that know nothing would agree."""
    sizes = np.where(census.schema.n_labels > 0, census.schema.n_labels, np.inf)
    return float(np.average(1 / sizes, weights=census.claims_per_attribute))


def _draw(shard: Shard, rate: PerSource) -> Shard:
    highest = segment_max(take(rate, shard.source), shard.claim_item, shard.n_items)
    return select(shard, (_lottery(shard) < highest) | shard.known)


def _company(shard: Shard) -> Array | Rows:
    """By source: the other claims on its facts, and on its items."""
    givers = shard.claims_per_fact
    return shard.sum_by_source(np.column_stack([givers, shard.spread(shard.item_sum(givers))]) - 1)


def _lottery(shard: Shard) -> PerItem:
    """A number from 0 to 1 for each item, fixed by its object's name whatever the shard."""
    return (luck_of_object(shard) + shard.attribute * (5**0.5 - 1) / 2) % 1


def _in_conflict(shard: Shard) -> PerClaim:
    return take(contested_items(shard), shard.claim_item)


def _conflicts(shard: Shard) -> Stats:
    contested = shard.spread(contested_items(shard))
    givers = shard.claims_per_fact * contested
    return Stats(
        claims=shard.sum_by_source(contested),
        fellows=float(givers @ np.minimum(givers - 1.0, CROWD)),
    )


def _nominate(shard: Shard, rate: PerSource, crowd: int) -> Keyed:
    drawn = take(_lottery(shard), shard.claim_item) < take(rate, shard.source)
    claims = np.flatnonzero(drawn & _in_conflict(shard))
    fact = shard.fact[claims]
    givers = shard.claims_per_fact[fact]
    count = np.minimum(givers, crowd)
    fellow = ranges(shard.fact_start[fact], count)
    source, other = np.repeat(shard.source[claims], count), take(shard.source, fellow)
    keys = source * np.int64(shard.schema.n_sources) + other
    worth = np.repeat(1 + RARITY / givers, count)
    return Keyed.of(keys[source != other], worth[source != other])
