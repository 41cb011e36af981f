"""Rules around any method: fit, correct the answers, learn from the corrections, correct again.

The survey corrects inside every round of a fact finder. Correcting around the fit instead needs
nothing of a method but that it takes known answers and weights.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from veracity.display import counted
from veracity.engine import Claims, Fit, Method
from veracity.fusion.rules import candidates
from veracity.logic.language.parser import read_program
from veracity.logic.language.syntax import Program, fold_name
from veracity.logic.rules.correction import Corrector, check_votes
from veracity.logic.rules.known import stated_facts
from veracity.logic.tables import NO_ATTRIBUTE, item_columns
from veracity.progress import announce
from veracity.read import Reading

# With fewer broken clauses for each item, trust would hardly move, and one fit is enough.
_WORTH_A_SECOND_FIT = 0.005
_ITEM = ["shard", "item"]


@dataclass(frozen=True)
class Rules:
    program: Program
    votes: str
    stated: pl.DataFrame
    """The known facts among the rules, to be built into the claims like gold."""

    @staticmethod
    def read(source: str | Path, votes: str, reading: Reading) -> "Rules":
        check_votes(votes)
        program = read_program(source, "rules")
        if "attribute" not in reading.table.columns:
            program = program.renamed(reading.columns.get("value", ""), NO_ATTRIBUTE)
        return Rules(program, votes, stated_facts(program, reading.table))

    def fit(self, method: Method, claims: Claims) -> Fit:
        # The first fit is not told the known facts, so that what they change can be recorded.
        blind = claims
        if len(self.stated) and "gold" not in method.needs:
            blind = claims.map(candidates.forget, self.stated).recounted()
        fit = method.fit(blind)
        offered = self._candidates(method, fit, claims)
        corrector = self._corrector(offered, claims)

        changed = pl.col("chosen") != pl.col("was")
        n_wrong = corrector.n_broken(offered) + len(self.stated)
        if n_wrong >= _WORTH_A_SECOND_FIT * claims.census.n_items:
            answers = corrector.answers(offered)
            taught = _of_items(answers, changed)
            announce(f"fitting {method.name} to the corrections")
            teach = candidates.pin if self.votes == "conserve" else candidates.weaken
            fit = method.fit(claims.map(teach, claims.shards.numbers(), taught).recounted())
            # What the second fit was told, it cannot judge: those items keep their first votes.
            told = answers.filter(changed | pl.col("given"))
            first = offered.join(told, on=_ITEM, how="semi").with_columns(told=True)
            second = self._candidates(method, fit, claims).join(told, on=_ITEM, how="anti")
            offered = pl.concat([first, second]).sort(*_ITEM, "code")
            if not corrector.fits(offered):
                corrector = self._corrector(offered, claims)
        done = corrector.correct(offered, self.votes)

        # An estimate that still holds keeps its own confidence and interval.
        due = changed | pl.col("told")
        touched = _of_items(done.facts, due | pl.col("moved"))
        estimated = _of_items(touched, pl.col("code") == candidates.ESTIMATE)
        moved = pl.concat(
            [_of_items(estimated, due), touched.join(estimated, on=_ITEM, how="anti")]
        )
        keys = item_columns(offered)
        changes = done.rules.join(moved.select(keys), on=keys, how="semi", maintain_order="left")
        n_changed = counted(changes.select(keys).n_unique(), "answer")
        return replace(
            fit,
            verdicts=fit.verdicts.map(
                candidates.overrule, claims.shards, claims.shards.numbers(), moved
            ),
            tables={**fit.tables, "rules": changes},
            memory={
                **fit.memory,
                "rules": pl.DataFrame({"text": self.program.text, "votes": self.votes}),
            },
            notes=[
                *fit.notes,
                f"the rules changed {n_changed}; see the table 'rules'",
                *done.notes,
            ],
        )

    def _candidates(self, method: Method, fit: Fit, claims: Claims) -> pl.DataFrame:
        named = self.program.names()
        wanted = np.array([fold_name(a.name) in named for a in claims.census.attributes])
        # A name that is no attribute is reported with all the attributes that there are.
        if not wanted.any() or named - {fold_name(a.name) for a in claims.census.attributes}:
            wanted[:] = True
        places = claims.shards.numbers()
        offers = fit.verdicts.collect(
            candidates.offer, claims.shards, places, wanted, method.probabilities
        )
        return pl.concat(offers).with_columns(told=False)

    def _corrector(self, offered: pl.DataFrame, claims: Claims) -> Corrector:
        announce("applying the rules")
        typings = {a.name or NO_ATTRIBUTE: a.typing for a in claims.census.attributes}
        return Corrector(offered, self.program, typings)


def _of_items(facts: pl.DataFrame, condition: pl.Expr) -> pl.DataFrame:
    """All the facts of the items in which some fact meets the condition."""
    return facts.join(facts.filter(condition), on=_ITEM, how="semi")
