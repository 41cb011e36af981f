"""The known facts among the rules, such as "Cora Vane".birth = 1851."""

from collections.abc import Iterator, Sequence

import polars as pl

from veracity.logic.grounding.scope import Scope, Slot
from veracity.logic.language.syntax import OBJECT, Node, Program, Rule
from veracity.logic.tables import ITEM, item_columns, with_attribute
from veracity.read import as_text

_LITERALS = ("text", "number", "percentage", "date", "truth")


def stated_facts(program: Program, claims: pl.DataFrame) -> pl.DataFrame:
    """object, [attribute] and value of the known facts, spelled as the items of `claims` are."""
    keys = item_columns(claims)
    stating = [rule for rule in program.rules if any(_stated(rule.formula))]
    items = claims.select(keys).unique() if stating else claims.select(keys).clear()
    scope = Scope(with_attribute(pl.DataFrame(map(as_text, items))))
    return _statements(scope.bind(stating), scope).select(*keys, "value")


def known_rows(
    facts: pl.DataFrame, rules: Sequence[Rule], scope: Scope
) -> tuple[pl.DataFrame, dict[int, int]]:
    """The known facts that `facts` lacks, and which rule states each known row once they follow."""
    stated = _statements(rules, scope)
    given = facts.with_row_index("row").filter("given").select(*ITEM, "row").unique(ITEM)
    known_by: dict[int, int] = {}
    added: list[tuple[str, str, str]] = []
    found = stated.join(given, on=ITEM, how="left", maintain_order="left")
    for owner, attribute, value, rule, row in found.iter_rows():
        if row is None and (row := scope.row_of(owner, attribute, value)) is None:
            row = len(facts) + len(added)
            added.append((owner, attribute, value))
        known_by[row] = rule
    return pl.DataFrame(added, stated.drop("rule").schema, orient="row"), known_by


def _statements(rules: Sequence[Rule], scope: Scope) -> pl.DataFrame:
    """The first `value` that a bound rule gives each item, and the number of that `rule`."""
    rows = [
        (slot.owner, scope.spelled(slot.attribute), value, number)
        for number, rule in enumerate(rules)
        if not rule.usual
        for slot, value in _stated(rule.formula)
    ]
    schema = {**dict.fromkeys([*ITEM, "value"], pl.String), "rule": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row").unique(ITEM, keep="first", maintain_order=True)


def _stated(formula: Node) -> Iterator[tuple[Slot, str]]:
    """The parts of a formula that say outright what a named object's value is."""
    if formula.kind == "and":
        for part in formula.parts:
            yield from _stated(part)
    elif formula.kind == "comparison" and formula.word == "=":
        for left, right in (formula.parts, formula.parts[::-1]):
            named = left.kind == "attribute" and left.word != OBJECT and Slot.of(left).named
            if named and right.kind in _LITERALS:
                yield Slot.of(left), right.word
