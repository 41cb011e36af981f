"""The label model, from claims to verdicts."""

from dataclasses import dataclass, replace

import numpy as np

from veracity.algorithms.auto.labels.chance import Signal, measure_signal
from veracity.algorithms.auto.labels.fitting import fit_panel
from veracity.algorithms.auto.labels.gold import check_against_gold
from veracity.algorithms.auto.labels.memory import Memory
from veracity.algorithms.auto.labels.panel import Panel
from veracity.algorithms.auto.labels.routes import from_trust
from veracity.algorithms.auto.labels.rules import find_rules
from veracity.algorithms.auto.labels.space import Space, counting, weighing
from veracity.algorithms.auto.labels.storing import from_tables, to_tables
from veracity.algorithms.auto.labels.trust import rate_sources
from veracity.engine import Array, Claims, Fit, Method, Shard, Stats, Verdict, divide, setting

_OVERRULES = 0.8  # the belief at which a label that no source gave may win


@dataclass(frozen=True, kw_only=True)
class LabelModel(Method):
    """Finds who knows, learns how each source confuses labels, and hedges for shared errors."""

    name = "auto"
    probabilities = True

    max_iter: int = setting(100, least=1)
    tol: float = setting(3e-3, least=0)
    discounted: float = 0.0
    """The share of all weight that went as copied, clones and declared families aside."""
    kinship: float = 0.0
    """The correlation between sources that the truth does not explain."""

    def fit(self, claims: Claims) -> Fit:
        space = Space.of(claims.census)
        claims = claims.map(space.lay_out)
        memory = _open_memory(claims, space)
        rules = find_rules(claims, memory)
        voters = claims.map(rules.set_aside) if rules else claims
        fitted = fit_panel(voters, memory, self.discounted, self.max_iter, self.tol)
        panel = replace(fitted.panel, kinship=self.kinship)
        claims = claims.map(_keep_scores, fitted.claims.shards, panel)
        if rules:
            claims = claims.map(rules.add_evidence)

        camps, rounds, converged = panel.camps, fitted.rounds, fitted.converged
        del fitted, panel  # their arrays are as large as the claims
        signal, check = measure_signal(voters, memory), check_against_gold(claims, memory, camps)
        if check:
            claims = claims.map(check.correct)
        if check or rules or (claims.census.prior and "agreement" not in memory.past):
            signal = Signal()  # there is more to go by than agreement
        claims = claims.map(_keep_belief, signal, memory.usual, space)

        notes = signal.notes
        if camps.are_rivals and not check and not notes:
            notes = [
                "The claims cannot tell who is right: the sources form two camps that differ on "
                f"about {camps.changed:.0%} of the items, and either could be the one that knows. "
                "Some 30 known answers (--gold) would settle it."
            ]
        trust, error = rate_sources(claims, memory)
        return Fit(
            verdicts=claims.shards.map(_judge, _OVERRULES if signal.strength == 1 else 1.0),
            trust=trust,
            sources={"error": error},
            memory=to_tables(memory, claims.census),
            notes=notes,
            rounds=rounds,
            converged=converged,
        )


def _open_memory(claims: Claims, space: Space) -> Memory:
    prior, total = claims.census.prior, claims.total(_count)
    voice = divide(total.weight.sum(axis=1), np.einsum("sal->s", total.given))
    past = from_tables(claims.census, space)
    memory = Memory(space, voice, past, warm=bool(prior and prior.warm))
    memory.add_by_source("given", total.given[..., None])
    if prior and not past:
        memory.past = from_trust(prior, memory)
    return memory


def _count(shard: Shard) -> Stats:
    return Stats(given=counting(shard).count(), weight=weighing(shard, "by_attribute").count())


def _keep_scores(shard: Shard, fitted: Shard, panel: Panel) -> Shard:
    scores, push = panel.scores(fitted)
    return shard.keep(scores=scores, push=push)


def _keep_belief(shard: Shard, signal: Signal, usual: Array, space: Space) -> Shard:
    shard = signal.weaken(shard, usual, space)
    return shard.keep(belief=space.beliefs(shard, shard.kept["scores"]))


def _judge(shard: Shard, overrules: float) -> Verdict:
    kept, claimed = shard.kept, (shard.item, shard.label)
    eligible = np.where(kept["belief"] > overrules, kept["belief"], 0.0)
    eligible[claimed] = kept["belief"][claimed]
    return Verdict.over_labels(replace(shard, kept={}), eligible, kept["scores"], push=kept["push"])
