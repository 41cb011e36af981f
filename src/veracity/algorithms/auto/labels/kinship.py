"""Panels on which sources that agree closely should not be discounted as copies.

The discount hands the verdict to the other sources, so they must be independent and informed.
Among judges built on a few models they are not independent, and it only silences the most
consistent family. In a large crowd that mostly guesses, it only silences the experts.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from veracity.algorithms.auto.labels.likeness import Likeness
from veracity.algorithms.auto.labels.storing import recall_total
from veracity.algorithms.dependence import Voices
from veracity.algorithms.dependence.forest import span
from veracity.engine import Array, Census, Fit, divide

_MEMORY = "labels_kinship"
_SHARED = 35  # items that a tested pair must share
# Standard errors of misfit. To doubt a discount takes less than to doubt every answer.
_SUSPECTED, _CERTAIN = 2.0, 5.0
_ALL_FOUND = 300  # on fewer items the misfit may be copiers that were missed, so it takes more
_AKIN, _MANY_VOICES = 0.035, 9  # a correlation; and voices enough to outvote it
_RING = 7  # sources
_FEW = 0.25  # of the claims
_STILL_CORRELATED, _DOUBT = 0.05, 100.0  # after so many pseudo-items with no correlation
_LARGE_CROWD, _QUIZ_CROWD = 15, 40  # claims an item; under the second, a crowd must be weaker still
_MANY_OPTIONS = 0.6  # the chance that two guesses differ; on two labels, luck looks like temptation
_BLIND, _WEAK, _TEMPTED = 0.05, 0.2, 0.01  # two levels of kappa, and an error correlation


class Pardon(NamedTuple):
    note: str
    suspect: bool  # whether the likeness still casts doubt on who knows


_KIN = Pardon(
    "most sources resemble others, so only identical ones were discounted. If you know which "
    "belong together, name them in --families",
    suspect=True,
)
_EXPERTS = Pardon(
    "most sources barely agree, so the few that agree closely were not discounted: they may be "
    "experts. If they may be colluding, name them in --families",
    suspect=False,
)


@dataclass(frozen=True, eq=False)
class Kinship:
    """How alike the sources are that were not linked, beyond what the truth explains."""

    sums: Array  # those of `Likeness.misfit`, and the items; earlier batches included
    n_voices: int  # groups of linked sources, and single ones, that speak on most items

    @staticmethod
    def of(census: Census, voices: Voices, likeness: Likeness | None) -> "Kinship":
        sums, n_voices = np.array([0.0, 0, 0, census.n_items]), 0
        if likeness:
            pairs, most = voices.pairs, census.n_items / 2
            group = span(census.n_sources, pairs.source, pairs.other)[1][likeness.sources]
            # Correlations on different items cannot be compared.
            tested = (likeness.shared > max(_SHARED, most)) & (group[:, None] != group)
            sums[:3] = likeness.misfit(tested)
            n_voices = len(np.unique(group[census.rows_per_source[likeness.sources] > most]))
        if census.prior and not census.prior.warm and _MEMORY in census.prior.memory:
            sums += census.prior.memory[_MEMORY].row(0)
        return Kinship(sums, n_voices)

    @property
    def memory(self) -> dict[str, pl.DataFrame]:
        names = ["excess", "spare", "weight", "items"]
        return {_MEMORY: pl.DataFrame(self.sums[None], names, orient="row")}

    def correlation(self, sigmas: float = _CERTAIN) -> float:
        """The typical size of what is unexplained; 0 if it may be noise, or is outvoted."""
        excess, spare, weight, n_items = self.sums
        if excess <= max(sigmas, _SUSPECTED * _ALL_FOUND / n_items) * np.sqrt(2 * spare):
            return 0.0
        correlation = float(np.sqrt(excess / weight))
        effective = self.n_voices / (1 + (self.n_voices - 1) * correlation)
        return correlation if effective <= _MANY_VOICES else 0.0

    def pardon(self, census: Census, voices: Voices) -> Pardon | None:
        """Unless a ring holds the majority, as then even kin are the better guide."""
        if not len(pairs := voices.pairs) or self.correlation(_SUSPECTED) < _AKIN:
            return None
        claims = census.claims_per_source * voices.share
        many = 1 + pairs.by_source(voices.share[pairs.other]) >= _RING
        most = claims + pairs.by_source(claims[pairs.other]) > claims.sum() / 2
        return None if (many & most).any() else _KIN


def pardon_after_fit(census: Census, voices: Voices, fit: Fit) -> Pardon | None:
    """`census` is from before the discount, and `fit` is the label model's after it."""
    claims = census.claims_per_source * voices.share
    linked = np.isin(voices.bloc, voices.bloc[np.append(voices.pairs.source, voices.pairs.other)])
    if not linked.any():
        return None
    share = claims[linked].sum() / claims.sum()
    shared, most, n_items = recall_total(fit, "shared_errors")
    pairs, excess, room, _ = recall_total(fit, "agreement")
    correlation, kappa = divide(shared, most), divide(excess, room, 1.0)

    if share > 1 - _FEW and correlation * n_items > _STILL_CORRELATED * (n_items + _DOUBT):
        return _KIN
    # A weak crowd whose errors are independent does settle an item, given items enough to show it.
    crowd = claims.sum() / census.n_items
    weak = _WEAK * min(1, crowd / _QUIZ_CROWD)
    guessing = kappa < weak if correlation > _TEMPTED else kappa < _BLIND and n_items < _DOUBT
    if share < _FEW and guessing and crowd >= _LARGE_CROWD and room > _MANY_OPTIONS * pairs:
        return _EXPERTS
    return None
