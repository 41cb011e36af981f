"""What the claims of a shard say for each fact, and what they add to the record."""

import numpy as np

from veracity.algorithms.auto.facts.relations import Relation, Relations
from veracity.claims.kernels import accumulate
from veracity.engine import Array, PerFact, Shard, Stats

WIDTH = len(Relation)


def score(shard: Shard, push: Array) -> PerFact:
    """What a fact gets from its own claims, and from those related to it."""
    related: Relations = shard.kept["relations"]
    pushes = shard.by_source_attribute.into_facts(push)
    own = np.where(related.has_part, pushes[:, Relation.WHOLE], pushes[:, Relation.SAME])
    lent = pushes[related.claimed, related.relation] * related.degree
    return own + np.bincount(related.true, lent, shard.n_facts)


def dissent(shard: Shard) -> PerFact:
    """The share of the votes that are neither for a fact, nor for a part of it, nor near it.

    Before or after the discount for copying, whichever is less.
    """
    related: Relations = shard.kept["relations"]
    lends = related.degree * (related.relation != Relation.EXCESS)
    support = [
        share + np.bincount(related.true, share[related.claimed] * lends, shard.n_facts)
        for share in (shard.vote_share, shard.unweighted.vote_share)
    ]
    return np.maximum(1 - np.maximum(*support), 0)


def survey(shard: Shard, push: Array) -> Stats:
    """The counts that are taken once.

    Collisions are among them: were they learned along with trust, any source could be taken for
    flawless, and all agreement against it for coincidence.
    """
    related: Relations = shard.kept["relations"]
    contested, size = shard.facts_per_item > 1, shard.schema.n_attributes
    duel = contested & (shard.item_sum(shard.votes) < 2.5)
    passed = shard.truth.copy()
    passed[related.claimed[shard.truth[related.true] & (related.relation == Relation.PART)]] = True
    own = shard.unweighted.by_source_attribute
    collided, met = _collisions(shard, shard.pin(shard.softmax(score(shard, push))))
    return Stats(
        claims=own.count(),
        collided=collided,
        met=met,
        voice=shard.by_source_attribute.count(),
        checked=own.sum_facts(np.column_stack([shard.spread(shard.known), passed])),
        conflicts=np.column_stack(
            [np.bincount(shard.attribute, x, size) for x in (contested, duel)]
        ),
    )


def tally(shard: Shard, belief: PerFact) -> Stats:
    """A copied claim has little say in the truth, but counts in full in its source's record."""
    related: Relations = shard.kept["relations"]
    outcomes = _by_relation(related, related.claimed, belief[related.true], 1 - belief)
    own = np.where(related.has_part, Relation.WHOLE, Relation.SAME)
    outcomes[np.arange(shard.n_facts), own] = belief
    # A claim that no other voice could have contradicted says nothing of its source.
    tested = np.where(shard.known, 1, np.clip(shard.item_sum(shard.votes) - 1, 0, 1))
    outcomes *= shard.spread(tested)[:, None]
    return Stats(outcomes=shard.unweighted.by_source_attribute.sum_facts(outcomes))


def _by_relation(related: Relations, fact: Array, values: Array, total: PerFact) -> Array:
    """Sum one value a relation into a row for each fact. The rest of `total` is far."""
    cell = fact * np.int64(WIDTH) + related.relation
    sums = np.bincount(cell, values * related.degree, len(total) * WIDTH).astype(np.float64)
    sums = sums.reshape(-1, WIDTH)
    sums[:, Relation.FAR] = np.maximum(total - sums @ np.ones(WIDTH), 0)
    return sums


def _collisions(shard: Shard, belief: PerFact) -> tuple[Array, Array]:
    """How often two voices that miss the truth in the same way give the same value, and could."""
    related, votes = shard.kept["relations"], shard.votes
    selves = np.minimum(votes, votes**2)

    def around(values: PerFact) -> Array:
        others = shard.spread(shard.item_sum(values)) - values
        return _by_relation(related, related.true, values[related.claimed], others)

    voices, collided = around(votes), around(votes**2 - selves)
    met = np.maximum(voices**2 - around(selves), collided)
    weight = belief[:, None] / np.maximum(voices, 1)
    attribute, size = shard.spread(shard.attribute), shard.schema.n_attributes
    each = np.arange(shard.n_facts, dtype=np.int32)
    return (
        accumulate(size, attribute, weight * collided, each, None),
        accumulate(size, attribute, weight * met, each, None),
    )
