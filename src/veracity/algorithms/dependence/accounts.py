"""An account of the claims says what is true and who copies, each in the light of the other."""

from dataclasses import dataclass

import numpy as np

from veracity.algorithms.dependence.errors import SharedErrors
from veracity.algorithms.dependence.forest import span
from veracity.algorithms.dependence.pairs import Pairs, PerPair
from veracity.algorithms.dependence.truths import Truths
from veracity.algorithms.dependence.voices import Voices
from veracity.algorithms.maths import sigmoid
from veracity.engine import Claims, PerSource, Shard

ROUNDS = 5
MOST_SUSPICION = -0.4  # log odds: without a shared error, a pair stays likelier independent
IN_GROUP = 1.5  # log odds for two members of one group that share more errors than chance


@dataclass(frozen=True, eq=False)
class Account:
    truths: Truths
    voices: Voices
    errors: SharedErrors
    probability: PerPair

    def repeats(self, other: "Account") -> bool:
        """Whether the two have the same links, and about the same trust."""
        same_links = np.array_equal(self.probability > 0.5, other.probability > 0.5)
        return same_links and np.allclose(self.truths.trust, other.truths.trust, atol=0.03)


def settle(
    claims: Claims, pairs: Pairs, suspicion: PerPair, truths: Truths, voices: Voices
) -> Account:
    """Take turns at picking truths and testing pairs, until the same pairs are found twice."""
    before = np.zeros(len(pairs), np.bool_)
    for _ in range(ROUNDS):
        voiced = claims.map(keep_voices, voices)
        for _ in range(2):
            truths = truths.refit(voiced, voices.share)
        errors = SharedErrors.count(voiced, pairs, truths, verbatim=True)
        probability = convict(errors, suspicion)
        voices = _link(voices.bloc, errors, probability, truths.trust)
        if np.array_equal(before, probability > 0.5):
            break
        before = probability > 0.5
    return Account(truths, voices, errors, probability)


def keep_voices(shard: Shard, voices: Voices) -> Shard:
    independence = voices.independence(shard)
    return shard.keep(voice=independence if shard.weight is None else independence * shard.weight)


def convict(errors: SharedErrors, suspicion: PerPair) -> PerPair:
    """The probability of dependence. Within a group of copiers, less evidence is enough."""
    pairs, (factor, strict) = errors.pairs, errors.log_factors()
    odds = factor + np.minimum(suspicion, MOST_SUSPICION)
    sure = odds > 2
    _, group = span(pairs.n_sources, pairs.source[sure], pairs.other[sure])
    in_excess = pairs.both_ways(errors.repeated - errors.by_chance) > 1
    within = np.maximum(factor, strict) + np.where(in_excess, IN_GROUP, MOST_SUSPICION)
    odds = np.where(group[pairs.source] == group[pairs.other], within, odds)
    return sigmoid(odds)


def _link(bloc: PerSource, errors: SharedErrors, probability: PerPair, trust: PerSource) -> Voices:
    pairs = errors.pairs
    linked = (probability > 0.5) & (bloc[pairs.source] != bloc[pairs.other])
    errors = errors.where(linked)
    return Voices(bloc, errors.pairs, errors.kept(probability[linked]), errors.rank(trust))
