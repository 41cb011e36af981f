"""Choose between rival accounts of the same claims.

When copiers win the vote, the honest sources seem to share errors instead. Both accounts are
consistent, so each is settled from its own start, and the likelier is kept.
"""

from collections.abc import Callable
from dataclasses import replace
from operator import itemgetter

import numpy as np

from veracity.algorithms.dependence import likelihood, origins
from veracity.algorithms.dependence.accounts import Account, settle
from veracity.algorithms.dependence.forest import span
from veracity.algorithms.dependence.overlap import Overlap
from veracity.algorithms.dependence.pairs import PerPair
from veracity.algorithms.dependence.screen import chance_agreement
from veracity.algorithms.dependence.truths import Truths
from veracity.algorithms.dependence.voices import Voices, join_blocs
from veracity.claims.kernels import segment_max
from veracity.engine import Census, Claims, Flags, PerSource

ALIKE = 0.8  # sources that agree verbatim this often are suspects before any truth is picked
SUSPECT_KEEPS = 0.1
GROUP_COST = 0.03  # in log likelihood, for each claim of its busiest member
LEAST_MARGIN = 3.0
MARGIN = 0.003  # of the log likelihood: no model is exact, so a rival must beat the vote clearly


def likeliest(
    claims: Claims, overlap: Overlap, suspicion: PerPair, rewording: Callable[[Account], Flags]
) -> Account:
    """Start from the vote, from its trust turned round, and from doubting all who are alike.

    `rewording` gives the sources that, by an account, copy in a wording of their own.
    """
    pairs, fresh = overlap.pairs, Truths.start(claims)
    bloc = join_blocs(claims.census)

    def start(truths: Truths, suspects: Flags) -> Account:
        suspects = suspects & (bloc[pairs.source] != bloc[pairs.other])
        centrality = pairs.by_source(suspects * overlap.agreement).round(9)
        kept = np.full(suspects.sum(), SUSPECT_KEEPS)
        voices = Voices(bloc, pairs.where(suspects), kept, centrality)
        return settle(claims, pairs, suspicion, truths, voices)

    nobody = np.zeros(len(pairs), np.bool_)
    plain = start(fresh, nobody)
    trust = plain.truths.trust
    doubted = trust < np.average(trust, weights=overlap.claims)
    believed = ~doubted[pairs.source] & ~doubted[pairs.other]
    if (doubted & _accused(plain)).any():
        doubted &= _accused(plain)
    rivals = [start(_believing(fresh, doubted), believed)]
    if (alike := overlap.agreement >= ALIKE).any():
        rivals.append(start(fresh, alike))
    rivals = _worth_scoring(rivals, plain, claims.census)
    if not rivals or not any(len(account.voices.pairs) for account in (plain, *rivals)):
        return plain

    fit, rival = max(((log_likelihood(claims, each), each) for each in rivals), key=itemgetter(0))
    margin = LEAST_MARGIN + MARGIN * abs(fit)

    def holds(account: Account, margin: float) -> bool:
        """An account that accuses sources whom the rival clears gets no benefit of the doubt."""
        spares = not (_accused(account) & ~_accused(rival)).any()
        return fit - spares * margin <= log_likelihood(claims, account)

    if holds(plain, margin):
        return plain
    # The likelihood knows only verbatim links, and would take such copiers for a true consensus.
    if (rewording(plain) & ~_accused(rival)).any():
        return plain
    # Experts among guessers look like copiers too, so those newly accused get a hearing.
    if (newly := _accused(rival) & ~_accused(plain)).any():
        defence = start(_believing(fresh, newly), nobody)
        if not (_accused(defence) & newly).any():
            margin += 2 * MARGIN * abs(fit)
        if holds(defence, margin):
            return defence
    return rival


def _worth_scoring(rivals: list[Account], plain: Account, census: Census) -> list[Account]:
    """Between two groups, or a group and a source, any account fits as well as its mirror image.

    On two labels that holds against two sources too, as they may be the ones that copy.
    """
    fewest = 4 if chance_agreement(census) >= 0.5 else 3
    kept = [plain]
    for rival in rivals:
        n_groups = len(np.unique(_groups(rival)[census.rows_per_source > 0]))
        if n_groups >= fewest and not any(map(rival.repeats, kept)):
            kept.append(rival)
    return kept[1:]


def log_likelihood(claims: Claims, account: Account) -> float:
    """Copiers may follow what linked sources said, or an original that is not always heard.

    A chain of copiers fits as well with its middle taken for the truth, and its two ends and the
    honest sources for three rings. So each group has a cost, and the simpler account wins.
    """
    fit = max(model.log_likelihood(claims, account) for model in (likelihood, origins))
    accused = 1.0 * claims.census.rows_per_source * _accused(account)
    busiest = segment_max(accused, _groups(account), len(accused))
    return fit - GROUP_COST * float(busiest[busiest > 0].sum())


def _accused(account: Account) -> Flags:
    return np.diff(account.voices.pairs.start) > 0


def _groups(account: Account) -> PerSource:
    pairs = account.voices.pairs
    return span(pairs.n_sources, pairs.source, pairs.other)[1]


def _believing(truths: Truths, sources: Flags) -> Truths:
    return replace(truths, trust=np.where(sources, 0.9, 0.1))
