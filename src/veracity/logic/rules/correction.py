"""Correct the answers of any method so that they obey the user's rules."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from veracity.errors import InputError, LimitError, OptionError
from veracity.logic.grounding.breaches import breaches
from veracity.logic.grounding.scope import Scope, Slot
from veracity.logic.language.cells import read_cells
from veracity.logic.language.parser import read_program
from veracity.logic.language.syntax import OBJECT, Node, Program, Rule
from veracity.logic.rules.ballot import Ballot
from veracity.logic.rules.blame import (
    cannot_hold,
    explain_changes,
    refuse_known_clash,
    unknown_notes,
)
from veracity.logic.tables import ITEM, item_columns, numbers, read_roles, with_attribute
from veracity.logic.temporal.sweep import group_codes
from veracity.read import as_text, like

MAX_CLAUSES = 5_000_000
VOTE_RULES = ("conserve", "lose")

# Keeps the shares of an item defined when a method gives all its facts nothing.
_LEAST_VOTES = 1e-12


@dataclass(frozen=True)
class Correction:
    facts: Any
    """The facts as given, with `belief`, `votes` and `chosen` corrected."""
    rules: Any
    """object, [attribute], before, after, rule, line: a row for each rule behind each change."""
    notes: list[str]


def correct(facts: Any, rules: str | Path, *, votes: str = "conserve") -> Correction:
    """Apply `rules` to a table of object, [attribute], value and votes (or confidence).

    With `votes="conserve"` an item's votes are shared out by the corrected beliefs. With
    `votes="lose"` a fact can only lose votes.
    """
    check_votes(votes)
    headers = {"votes": ["votes", "confidence", "score", "belief", "weight"]}
    read = read_roles(facts, ["votes", "object", "value"], ["attribute"], headers)
    table = read.frame.with_columns(numbers(read, "votes", default=0, high=float("inf")))
    table = table.drop_nulls(["object", "value"]).sort(*item_columns(table), "value")
    best = pl.int_range(pl.len()) == pl.col("votes").arg_max()
    table = table.with_columns(chosen=best.over(item_columns(table)), given=False)
    done = enforce(table, read_program(rules, "rules"), votes)
    kept = done.facts.select(*item_columns(table), "value", "belief", "votes", "chosen")
    return Correction(like(facts)(kept), like(facts)(done.rules), done.notes)


def check_votes(votes: str) -> None:
    if votes not in VOTE_RULES:
        raise OptionError(f"rules {' or '.join(VOTE_RULES)} votes; {votes!r} is neither.")


def stated_facts(program: Program, claims: pl.DataFrame) -> pl.DataFrame:
    """object, [attribute] and value of the known facts, spelled as the items of `claims` are."""
    keys = item_columns(claims)
    stating = [rule for rule in program.rules if _stated(rule.formula)]
    rows = []
    if stating:
        items = with_attribute(pl.DataFrame(map(as_text, claims.select(keys).unique())))
        scope = Scope(items)
        for rule in scope.bind(stating):
            rows += [(s.owner, scope.spelled(s.attribute), v) for s, v in _stated(rule.formula)]
    table = pl.DataFrame(rows, dict.fromkeys([*ITEM, "value"], pl.String), orient="row")
    return table.unique(ITEM, keep="first", maintain_order=True).select(*keys, "value")


def enforce(facts: pl.DataFrame, program: Program, votes: str) -> Correction:
    """Correct `facts`: object, [attribute], value, votes, chosen, given, and any other columns.

    The facts of one item, and of one `part` if there is that column, exclude each other. Known
    facts that no source claims are added at the end. The new columns are `belief`, whether the
    fact `was` the answer, and whether the rules `moved` it at all.
    """
    from veracity.logic.rules.consistency import contradiction
    from veracity.logic.rules.solver import solve

    if not program.rules:
        raise InputError(f"{program.origin} holds no rule. Write one like: death > birth")
    table = with_attribute(facts)
    claims = Scope(table)
    rules = claims.bind(program.rules)
    if clashing := contradiction(rules, claims):
        raise cannot_hold(clashing, "whatever the values")

    table, known_by = _with_known_facts(table, rules, claims)
    claims = Scope(table) if len(table) > len(facts) else claims
    ballot = _ballot(table, known_by)
    clashes = _clashes(rules, claims)
    refuse_known_clash(clashes, table.with_columns(known=ballot.known), known_by, rules)
    belief, chosen = solve(ballot, clashes["rows"])

    conserved = pl.col("belief") * ballot.totals()
    table = table.with_columns(belief=belief, was=pl.col("chosen"), chosen=chosen, poll=ballot.item)
    table = table.with_columns(
        votes=conserved if votes == "conserve" else pl.min_horizontal(conserved, "votes"),
        given=ballot.known,
        moved=(pl.col("chosen") != pl.col("was")) | pl.lit(pl.Series(belief != ballot.shares())),
    )
    changes = explain_changes(table, clashes, known_by, rules)
    keys = item_columns(facts)
    return Correction(
        table.select(*facts.columns, "belief", "was", "moved"),
        changes.select(*keys, "before", "after", "rule", "line"),
        unknown_notes(changes, program.origin),
    )


def _with_known_facts(
    table: pl.DataFrame, rules: list[Rule], claims: Scope
) -> tuple[pl.DataFrame, dict[int, int]]:
    """The facts with those that rules state added, and the rule that states each known fact."""
    known_by: dict[int, int] = {}
    added: list[dict[str, Any]] = []
    settled = set()
    given = table.with_row_index("row").filter("given").select(*ITEM, "row")
    given_row = {(owner, attribute): row for owner, attribute, row in given.iter_rows()}
    for number, rule in enumerate(rules):
        for slot, value in _stated(rule.formula):
            item = slot.owner, claims.spelled(slot.attribute)
            if item in settled:
                continue
            settled.add(item)
            if item in given_row:
                known_by[given_row[item]] = number
                continue
            cell_type, rows = claims.cells(slot.attribute)
            key = read_cells(pl.Series([value]), cell_type).frame["key"][0]
            same = rows.filter(object=slot.owner, key=key)["row"]
            known_by[same[0] if len(same) else len(table) + len(added)] = number
            if not len(same):
                added.append(dict(zip(ITEM, item, strict=True), value=value))
    if added:
        extra = pl.DataFrame(added).with_columns(votes=0.0, chosen=False, given=False)
        table = pl.concat([table, extra], how="diagonal")
    return table, known_by


def _stated(formula: Node) -> list[tuple[Slot, str]]:
    """The parts of a formula that say outright what a named object's value is."""
    if formula.kind == "and":
        return [fact for part in formula.parts for fact in _stated(part)]
    if formula.kind != "comparison" or formula.word != "=":
        return []
    return [
        (Slot.of(left), right.word)
        for left, right in (formula.parts, formula.parts[::-1])
        if left.kind == "attribute" and left.word != OBJECT and Slot.of(left).named
        if right.kind in ("text", "number", "date", "truth")
    ]


def _ballot(table: pl.DataFrame, known_by: dict[int, int]) -> Ballot:
    """A known fact takes all the votes of its item, and is its answer."""
    known = pl.col("given") | pl.int_range(pl.len()).is_in(list(known_by))
    keys = [*ITEM, "part"] if "part" in table.columns else ITEM
    table = table.with_columns(poll=group_codes(table, keys), known=known)
    settled = pl.col("poll").is_in(table.filter("known")["poll"].implode())
    table = table.with_columns(
        votes=pl.when(settled).then(pl.col("known").cast(pl.Float64)).otherwise("votes"),
        chosen=pl.when(settled).then("known").otherwise("chosen"),
    ).with_columns(votes=pl.col("votes") + _LEAST_VOTES * pl.col("chosen").or_(~settled))
    return Ballot(*(table[name].to_numpy() for name in ("poll", "votes", "chosen", "known")))


def _clashes(rules: list[Rule], claims: Scope) -> pl.DataFrame:
    """The lists of facts (`rows`) that cannot all be true, each with the number of its `rule`."""
    found, count = [], 0
    for number, rule in enumerate(rules):
        for broken in breaches(rule, claims):
            found.append(broken.filter(pl.col("rows").list.len() > 0).with_columns(rule=number))
            if (count := count + len(broken)) > MAX_CLAUSES:
                raise LimitError(
                    f"{rule.place}: more than {MAX_CLAUSES:,} combinations of claims break the "
                    "rules up to here, which is the limit. Check that this rule says what you mean."
                )
    return pl.concat(found, rechunk=True)
