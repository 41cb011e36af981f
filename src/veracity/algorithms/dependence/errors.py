"""The test for copying: does one source repeat another's errors more often than chance allows?"""

from dataclasses import dataclass

import numpy as np

from veracity.algorithms.dependence.pairs import Pairs, PerPair, meet
from veracity.algorithms.dependence.truths import Truths
from veracity.claims.arrays import Codes
from veracity.compiled import kernel
from veracity.engine import Array, Claims, Flags, PerSource, Shard

COPY_RATES = (0.2, 0.35, 0.5, 0.7, 0.85, 0.97)
LUCK = 0.6  # in standard errors: how far chance alone lowers the lowest quarter of the pairs
FEWEST_SHARED = 2.5  # among many pairs, some share an error or two by luck
FULL_DISCOUNT = 0.7  # the probability at which a discount that begins at a half is whole
INEVITABLE = 0.8  # errors that chance would repeat this often prove nothing
SLACK = (0.5, 1.0, 2.0)  # multiples of the chance odds at which independent sources share errors


@dataclass(frozen=True, eq=False)
class SharedErrors:
    """For each pair, how `other` replied to the false and to the true claims of `source`."""

    pairs: Pairs
    false: PerPair
    repeated: PerPair  # of the false ones
    by_chance: PerPair  # how many an independent source would repeat
    corrected: PerPair  # answered with the truth
    true: PerPair
    confirmed: PerPair

    @staticmethod
    def count(claims: Claims, pairs: Pairs, truths: Truths, *, verbatim: bool) -> "SharedErrors":
        return SharedErrors(pairs, *claims.total(_count, pairs, truths, verbatim).T)

    def where(self, flags: Flags) -> "SharedErrors":
        _, *counts = vars(self).values()
        return SharedErrors(self.pairs.where(flags), *(each[flags] for each in counts))

    @property
    def chance(self) -> PerPair:
        return np.clip((self.by_chance + 1e-9) / (self.false + 2e-9), 1e-4, 0.999)

    def log_factors(self) -> tuple[PerPair, PerPair]:
        """The log Bayes factor for copying against independence: with slack, and without.

        Hard items make all sources share more errors than `chance`, so the pairs that share the
        fewest, or pass for independent, set the standard for the rest.
        """
        clear = self._against(self.chance, SLACK) < 2
        of_clear = (self.repeated[clear].sum() + 5) / (self.by_chance[clear].sum() + 5)

        def standard(leeway: PerPair | float) -> PerPair:
            each = np.sort((self.repeated + leeway + 1) / (self.by_chance + 1))
            of_fewest = each[len(each) // 4] if len(each) else 1
            return _raised(self.chance, max(min(of_clear, of_fewest), 1))

        lenient = standard(LUCK * np.sqrt(self.repeated + 1))
        return self._against(lenient, SLACK), self._against(standard(0), (1.0,))

    def _against(self, chance: PerPair, slack: tuple[float, ...]) -> PerPair:
        confirms = (self.confirmed + 1e-9) / (self.true + 1e-9)

        def fit(repeat: PerPair, confirm: PerPair) -> PerPair:
            return bernoulli(self.repeated, self.false, repeat) + bernoulli(
                self.confirmed, self.true, confirm
            )

        alone = [fit(_raised(chance, by), confirms) for by in slack]
        # Whoever copies at some rate repeats true claims at least as often.
        copied = [fit(c + (1 - c) * chance, np.maximum(confirms, c)) for c in COPY_RATES]
        factor = _log_mean(copied) - _log_mean(alone)
        weak = (chance > INEVITABLE) | (self.repeated < FEWEST_SHARED)
        return self.pairs.both_ways(np.where(weak, np.minimum(factor, 0), factor))

    @property
    def closeness(self) -> PerPair:
        """The squared odds that the two agree, so that a close link outweighs loose ones."""
        agreed = self.pairs.both_ways(self.repeated + self.confirmed)
        differed = self.pairs.both_ways(self.false + self.true) - agreed
        return ((agreed + 1) / (differed + 1)) ** 2

    def rank(self, trust: PerSource) -> PerSource:
        """An original is closer to its copiers than they are to each other. Trust breaks a tie."""
        return (self.pairs.by_source(self.closeness).round(6) + 1e-7 * trust).round(12)

    def kept(self, probability: PerPair) -> PerPair:
        """What one source's agreement with the other says, as a share of an independent one's."""
        both = self.pairs.both_ways
        repeats = (both(self.repeated) + 0.25) / (both(self.false) + 0.25)
        confirms = (both(self.confirmed) + 0.25) / (both(self.true) + 0.25)
        alone = np.log(np.maximum(confirms / both(self.chance), 1.5))
        novelty = np.clip(np.log(confirms / repeats) / alone, 0, 1)
        return 1 - (1 - novelty) * np.interp(probability, (0.5, FULL_DISCOUNT), (0, 1))


def bernoulli(hits: Array, trials: Array, rate: Array | float) -> Array:
    """The log likelihood of a rate."""
    rate = np.clip(rate, 1e-4, 1 - 1e-4)
    return hits * np.log(rate) + (trials - hits) * np.log1p(-rate)


def _raised(chance: PerPair, by: float) -> PerPair:
    """With its odds multiplied."""
    return chance * by / (1 - chance + chance * by)


def _log_mean(logs: list[PerPair]) -> PerPair:
    return np.logaddexp.reduce(logs) - np.log(len(logs))


def _count(shard: Shard, pairs: Pairs, truths: Truths, verbatim: bool) -> Array:
    voice, column = shard.kept["voice"], truths.habits.column(shard)
    expected = truths.strays(shard)
    sums = np.zeros((len(pairs), 6))
    _tally(
        sums,
        *meet(shard, pairs),
        shard.source,
        shard.fact,
        shard.spelling if verbatim else shard.fact,
        np.ones(shard.n_claims) if shard.share is None else shard.share,
        voice,
        truths.belief(shard),
        np.bincount(shard.fact, voice, shard.n_facts),
        expected,
        column,
        truths.stray,
    )
    return sums


@kernel
def _tally(
    sums: Array,
    pair: Codes,
    claim: Codes,
    reply: Codes,
    source: Codes,
    fact: Codes,
    wording: Codes,
    share: Array,
    voice: Array,
    belief: Array,
    voices: Array,
    expected: Array,
    column: Array,
    stray: Array,
) -> None:
    for at in range(len(pair)):
        own, other, row = claim[at], reply[at], pair[at]
        said = fact[own]
        agrees = fact[other] == said
        repeats = agrees and wording[other] == wording[own]
        true = share[own] * belief[said]
        sums[row, 4] += true
        sums[row, 5] += true * repeats
        false = share[own] - true
        if false > 1e-9:
            # A false value that draws third parties too is a trap, and raises the odds of chance.
            chance = stray[source[other], column[said]]
            drawn = voices[said] - voice[own] - voice[other] * agrees
            due = expected[said] - voice[own] * stray[source[own], column[said]]
            lure = (1 + max(drawn, 0.0)) / (1 + max(due - voice[other] * chance, 0.0))
            sums[row, 0] += false
            sums[row, 1] += false * repeats
            sums[row, 2] += false * chance * lure / (1 - chance + chance * lure)
            sums[row, 3] += share[own] * belief[fact[other]] * (not agrees)
