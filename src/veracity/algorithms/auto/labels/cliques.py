"""On two labels, a tight group whose answers have nothing to do with what the others agree on.

Experts and colluders both agree closely, and on two labels all errors coincide, so shared errors
cannot tell them apart. The other sources can. If they know anything, they agree with experts more
than with each other; if they agree with each other and not with the group, it has its own script.
"""

from itertools import combinations

import numpy as np
import polars as pl

from veracity.algorithms.auto.labels.likeness import Likeness
from veracity.algorithms.dependence.findings import Dependence
from veracity.algorithms.maths import sigmoid
from veracity.engine import Array, Flags

_FEWEST = 3  # sources in a group
# Correlations between the labels that two sources give.
_TIGHT = 0.45
_UNRELATED = (0.05, 0.1)  # real crowds agree with their experts by 0.14 or more
_INFORMED = 0.08  # of a weak crowd; far less is more likely noise, however significant
_OUTNUMBERED, _TIGHTER = 1.5, 2.5  # times over; two camps of a kind are left to the label model
_DOUBT = 1.5  # log odds against collusion, before the others' agreement is seen
_ENOUGH_KNOWN = 20  # known answers show by themselves whether the group is right


def add_clique(dependence: Dependence, likeness: Likeness) -> Dependence:
    """With the members of such a group, if there is one, linked as one voice."""
    census, voices, sources = dependence.census, dependence.voices, likeness.sources
    binary = census.schema.n_labels[census.items_per_attribute > 0] == 2
    if not binary.all() or census.n_known >= _ENOUGH_KNOWN:
        return dependence
    linked = np.isin(sources, voices.pairs.source)
    group = _tightest(likeness.alike)
    probability = _collusion(likeness, group, ~group & ~linked & likeness.shared.any(axis=1))
    if probability <= 0.5 or linked[group].all():
        return dependence
    one, other = np.array(list(combinations(np.flatnonzero(group), 2))).T
    links = pl.DataFrame(
        {
            "source": census.sources.gather(sources[other]),
            "other": census.sources.gather(sources[one]),
            "probability": probability,
            "kind": "co-copying",
            "direction": 0.5,
            "shared_items": likeness.shared[one, other].astype(np.int64),
            "evidence": "isolated agreement",
            "kept": 1.0,
            "twins": True,
            "rank": 0.0,
            "other_rank": 0.0,
        }
    )
    members = census.sources.gather(sources[group]).implode()
    earlier = dependence.links.filter(~pl.all_horizontal(pl.col("source", "other").is_in(members)))
    return Dependence.of(census, pl.concat([earlier, links], how="diagonal"))


def _tightest(alike: Array) -> Flags:
    """Grown from the pair that is most alike, while a source is nearer to it than to the rest."""
    group = np.zeros(len(alike), np.bool_)
    group[list(divmod(int(alike.argmax()), len(alike)))] = True
    while not group.all():
        near = np.where(group, -1, alike[:, group].mean(axis=1))
        if near.max() < max(_TIGHT, alike.max() / 2):
            break
        group[near.argmax()] = True
    return group


def _collusion(likeness: Likeness, group: Flags, rest: Flags) -> float:
    if group.sum() < _FEWEST or rest.sum() < _OUTNUMBERED * group.sum():
        return 0.0
    within, among = likeness.between(group, group), max(likeness.between(rest, rest), 0)
    across = likeness.between(group, rest)
    if across > np.clip(among / 2, *_UNRELATED) or within < max(_TIGHT, _TIGHTER * among):
        return 0.0
    # Were the group experts, what the others know would explain both of their correlations.
    knows = np.linspace(0, 1, 101)
    n_among, n_across = rest @ likeness.shared @ rest / 2, group @ likeness.shared @ rest
    misfit = n_among * (among - knows**2) ** 2
    misfit += n_across / group.sum() * (across / np.sqrt(within) - knows) ** 2
    evidence = misfit.min() / 2 - np.log1p(_INFORMED * np.sqrt(n_among))
    return float(sigmoid(evidence - _DOUBT))
