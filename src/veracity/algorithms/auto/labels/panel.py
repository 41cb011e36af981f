"""The scores: Bayes' rule as far as errors are independent, and otherwise a weighted vote.

    score = t · log posterior + (1 - t) · log(weighted votes + prior)
    t = (1 - doubt) / (1 + r² / (r + 0.02) · (200 + claims on the item)), r the error correlation

Bayes' rule grows surer with every claim, while a vote share levels off, as it should when sources
are fooled together.
"""

from dataclasses import dataclass

import numpy as np

from veracity.algorithms.auto.labels.camps import Camps
from veracity.algorithms.auto.labels.confusion import Confusion
from veracity.algorithms.auto.labels.routes import Rates
from veracity.algorithms.auto.labels.space import of_facts, of_items, weighing
from veracity.claims.arrays import take
from veracity.engine import PerClaim, PerFact, PerLabel, Shard, divide

# The measured correlation is far below the real one: a fit takes most shared errors for truths.
_HIDDEN = 200.0
_NOISE = 0.02  # independent sources show up to this much, as their accuracies are only estimated
_NEXT_LEVEL = 0.3  # the part of a vote that an ordinal's neighbouring levels get too


@dataclass(frozen=True, eq=False)
class Panel:
    """All that is known of the sources."""

    rates: Rates
    confusion: Confusion | None
    camps: Camps
    correlation: float
    kinship: float = 0.0  # the correlation between sources that the truth does not explain

    def scores(self, shard: Shard) -> tuple[PerLabel, PerClaim]:
        """Every label's score, and each claim's push on its own, after `keep_posterior`."""
        size = shard.item_sum(shard.votes)
        # A fit to a few sources absorbs their shared errors, but their pairs still show some.
        correlation = max(self.correlation, 2 * self.kinship)
        shared = correlation**2 / (correlation + _NOISE)
        trusted = (1 - self.camps.doubt) / (1 + shared * (_HIDDEN + size))
        vote, vote_push = self._vote(shard)
        scores = vote + trusted[:, None] * (shard.kept["bayes"] - vote)
        of_claims = take(trusted, shard.claim_item)
        return scores, vote_push + of_claims * (self._bayes_push(shard) - vote_push)

    def _vote(self, shard: Shard) -> tuple[PerLabel, PerClaim]:
        space, prior, skill = self.rates.space, self.rates.prior, self.camps.skill
        grouping = weighing(shard, "by_attribute")
        skilled = grouping.into_facts(skill)
        # As many equal, independent votes as would be equally precise.
        total, squares = shard.item_sum(skilled), grouping.into_items(skill**2)
        scale = divide(total, squares + 2 * self.kinship * np.maximum(total**2 - squares, 0))
        own = skilled * shard.spread(scale)
        votes = space.every_label(shard, own)
        if space.ordered.any():
            spill = np.pad(votes * of_items(shard, _NEXT_LEVEL * space.ordered)[:, None], (1, 1))
            votes += spill[1:-1, :-2] + spill[1:-1, 2:]
        scores = np.log(votes + of_items(shard, np.where(space.possible, prior, 1.0)))
        gain = np.log1p(own / of_facts(shard, prior))
        return scores, take(divide(gain, skilled), shard.fact) * grouping.of_claims(skill)

    def _bayes_push(self, shard: Shard) -> PerClaim:
        if self.confusion:
            return weighing(shard).of_claims(np.einsum("sakk->sak", self.confusion.log_chance))
        knows = weighing(shard, "by_attribute").of_claims(self.rates.knows)
        return take(divide(_gain(shard, self.rates), shard.sum_claims(knows)), shard.fact) * knows


def keep_posterior(shard: Shard, rates: Rates, confusion: Confusion | None) -> Shard:
    """By the confusion matrices or, where there are none, by the routes."""
    space = rates.space
    if confusion:
        scores = confusion.scores(shard)
    else:
        prior = of_items(shard, space.log(rates.prior))
        scores = space.every_label(shard, _gain(shard, rates)) + prior
    return shard.keep(bayes=scores, posterior=shard.pin_labels(space.beliefs(shard, scores)))


def _gain(shard: Shard, rates: Rates) -> PerFact:
    return shard.kept["score"] - np.log(of_facts(shard, rates.prior))
