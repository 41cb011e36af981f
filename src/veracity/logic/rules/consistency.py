"""Find rules that no values at all could satisfy together, such as a > b and b > a.

Linear comparisons that hold unconditionally form a system of inequalities. When it has no
solution, the inequalities with a dual price are a smallest set that has none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import linprog

from veracity.logic.grounding.scope import Scope, Slot
from veracity.logic.language.compiler import Compiler
from veracity.logic.language.syntax import Node, Rule
from veracity.logic.language.terms import Term

_SIGNS = {"<": [1], "<=": [1], ">": [-1], ">=": [-1], "=": [1, -1]}
_LINEAR = ("comparison", "arithmetic", "attribute", "number", "duration", "date")
_STEP = 2.0**32
_MARGIN = 1e-6


@dataclass(frozen=True)
class _Inequality:
    """Σ weight × slot + constant is below 0, or at most 0."""

    weights: dict[Slot, float]
    constant: float
    strict: bool
    rule: Rule


def contradiction(rules: Sequence[Rule], scope: Scope) -> list[Rule]:
    """Bound rules that cannot all hold whatever the values, or none."""
    found = [row for rule in rules for row in _inequalities(rule.formula, rule, scope)]
    slots = sorted({slot for row in found for slot in row.weights})
    named = list(dict.fromkeys(slot.owner for slot in slots if slot.named))
    rows = [instance for row in found for instance in _instances(row, named)]
    if len(rows) < 2:
        return []
    column: dict[Slot, int] = {}
    at, to, weights = zip(
        *(
            (number, column.setdefault(slot, len(column)), weight)
            for number, row in enumerate(rows)
            for slot, weight in row.weights.items()
        ),
        strict=True,
    )
    matrix = sparse.csr_array((weights, (at, to)))
    strict = np.array([row.strict for row in rows], float)
    # The widest margin by which all can hold, and then by which the strict ones can.
    for margins, needed in ((np.ones(len(rows)), -_MARGIN), (strict, _MARGIN)):
        best = linprog(
            np.append(np.zeros(len(column)), -1),
            sparse.hstack([matrix, margins[:, None]]),
            [-row.constant for row in rows],
            bounds=[(None, None)] * len(column) + [(None, 1)],
        )
        if best.success and -best.fun < needed:
            priced = np.flatnonzero(np.abs(best.ineqlin.marginals) > 1e-9)
            return list(dict.fromkeys(rows[number].rule for number in priced))
    return []


def _inequalities(node: Node, rule: Rule, scope: Scope) -> Iterator[_Inequality]:
    if node.kind == "and":
        for part in node.parts:
            yield from _inequalities(part, rule, scope)
    slots = list(dict.fromkeys(map(Slot.of, node.references())))
    if node.word not in _SIGNS or not slots or any(n.kind not in _LINEAR for n in node.walk()):
        return
    columns = [scope.cells(slot.attribute)[0] for slot in slots]
    if any(column.type == "text" or column.unit for column in columns):
        return

    def term(reference: Node) -> Term:
        at = slots.index(Slot.of(reference))
        return Term(columns[at].type, pl.col(str(at)))

    # The weights are read off the compiled formula, and a last point checks that it is linear.
    left, right, _ = Compiler(term).sides(node, *node.parts)
    check = 1 / np.arange(3, len(slots) + 3)
    points = _STEP * np.vstack([np.zeros(len(slots)), np.eye(len(slots)), check])
    table = pl.DataFrame(points, schema=[str(at) for at in range(len(slots))], orient="row")
    constant, *steps, last = table.select(left - right).to_series().to_numpy()
    if not np.isfinite(constant):
        return
    weights = ((np.array(steps) - constant) / _STEP).round(12)
    linear = np.isclose(last, constant + _STEP * weights @ check, rtol=1e-9, atol=0)
    if linear and np.abs(weights).max() > _MARGIN:
        for sign in _SIGNS[node.word]:
            signed = dict(zip(slots, sign * weights, strict=True))
            yield _Inequality(signed, sign * constant, node.word in ("<", ">"), rule)


def _instances(row: _Inequality, named: list[str]) -> Iterator[_Inequality]:
    """A rule about any one object is also about each object that another rule names."""
    variables = {slot.owner for slot in row.weights if not slot.named}
    if not variables:
        yield row
    elif len(variables) == 1 and not any(slot.named for slot in row.weights):
        for owner in ["", *named]:
            weights = {Slot(owner, True, slot.attribute): w for slot, w in row.weights.items()}
            yield replace(row, weights=weights)
