"""Confidence in records and trust in those who handle them (Dai, Lin, Bertino and Kantarcioglu).

A record starts as believable as the least trusted agent on its path and, if it is deduced, as
its least confident input: b. With v the similarity of two values of one item and p that of their
paths, a record's independence is 1 / Σ v·p, and its weight is w = independence × -ln(1 - b).
Its support is S = Σ v·w, its conflict is C = Σ (1 - v)·w, and by Dempster's rule

    confidence = (e^S - 1) / (e^S - 1 + e^C),

which is b for a record that stands alone. An agent's trust is the mean confidence of its records,
shrunk to its starting trust. The two are iterated until they settle.

A reconstruction: the four factors and path similarity are the paper's, their combination is ours.
"""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from veracity.claims.arrays import Array, changes, order_by
from veracity.errors import LimitError, OptionError
from veracity.logic.grounding.breaches import MAX_COMBINATIONS, breaches
from veracity.logic.grounding.scope import Scope
from veracity.logic.language.parser import read_program
from veracity.logic.tables import item_columns, numbers, read_roles, with_attribute
from veracity.logic.temporal.sweep import group_codes, spread
from veracity.provenance.paths import Lineage, read_lineage
from veracity.read import USUAL_NAMES, like

_PSEUDO_RECORDS = 4
_MOST_BELIEVABLE = 0.99
_MEASUREMENT_TOLERANCE = 0.05
_MAX_ROUNDS = 500
_SETTLED = 1e-6


@dataclass(frozen=True)
class Trace:
    records: Any
    """[record], object, [attribute], value, path, confidence, and the reasons for it: `basis`
    (belief in it alone), `independence`, `support` and `conflict`."""
    agents: Any
    """agent, role (source, intermediary or both), trust, records."""


def trace(
    records: Any,
    *,
    trust: Any = None,
    default_trust: float = 0.7,
    tolerance: float | None = None,
    rules: str | Path | None = None,
) -> Trace:
    """Score `records`: object, [attribute], value, path or source or both, [record], [inputs].

    `trust` (agent, trust) gives starting trust. Numbers closer than `tolerance` support each
    other; by default, decimals within 5% do. Two records that break one of the `rules` conflict.
    """
    if not 0 < default_trust <= 1 or (tolerance is not None and not tolerance >= 0):
        raise OptionError("the default trust is above 0 and at most 1; a tolerance is 0 or more.")
    lineage = read_lineage(records)
    steps = lineage.reports.select(
        "report", agent="agents", step=pl.int_ranges(pl.col("agents").list.len())
    ).explode("agent", "step")
    steps = steps.unique(["report", "agent"], keep="first", maintain_order=True)
    starting = read_trust(trust) if trust is not None else {}
    agents = _agents(steps).with_columns(
        trust=pl.col("agent").replace_strict(
            starting, default=default_trust, return_dtype=pl.Float64
        )
    )
    handler = steps["agent"].replace_strict(agents["agent"], range(len(agents))).to_numpy()
    evidence = _Evidence(lineage, tolerance, rules)
    scores, trusts = _settle(
        lineage, evidence, steps["report"].to_numpy(), handler, agents["trust"].to_numpy()
    )
    shown = [c for c in ("record", "object", "attribute", "value") if c in lineage.records.columns]
    table = lineage.records.select(*shown, "path").hstack(scores[lineage.records["report"]])
    agents = agents.with_columns(trust=trusts.round(6)).sort(-pl.col("trust"), "agent")
    return Trace(*map(like(records), (table, agents.select("agent", "role", "trust", "records"))))


def read_trust(data: Any) -> dict[str, float]:
    headers = {"agent": ["agent", *USUAL_NAMES["source"], "node"], "trust": ["trust", "score"]}
    table = read_roles(data, ["agent", "trust"], headers=headers)
    return dict(table.frame.select("agent", numbers(table, "trust")).drop_nulls().iter_rows())


class _Evidence:
    """Which reports speak for and against which. It does not change between rounds."""

    def __init__(self, lineage: Lineage, tolerance: float | None, rules: str | Path | None) -> None:
        reports = with_attribute(lineage.reports)
        self._item = group_codes(reports, item_columns(reports))
        first, second = _pairs_within(self._item)
        alike = _value_similarity(reports, first, second, tolerance)
        some = alike > 0
        self._first, self._second, self._alike = first[some], second[some], alike[some]
        shared = self._alike * lineage.similarity(self._first, self._second)
        self.independence = 1 / np.bincount(self._first, shared)
        self._impossible, self._rivals = _against_rules(reports, rules)

    def weigh(self, basis: Array) -> tuple[Array, Array]:
        """The support for each report, and the conflict with it."""
        weight = self.independence * -np.log1p(-basis)
        weight[self._impossible] = 0
        support = np.bincount(self._first, self._alike * weight[self._second])
        conflict = np.maximum(np.bincount(self._item, weight)[self._item] - support, 0)
        for ours, theirs in (self._rivals, self._rivals[::-1]):
            conflict += np.bincount(ours, weight[theirs], len(weight))
        support[self._impossible] = 0
        return support.astype(np.float64), conflict


def _settle(
    lineage: Lineage, evidence: _Evidence, report: Array, handler: Array, start: Array
) -> tuple[pl.DataFrame, Array]:
    """Agent `handler[i]` is on the path of `report[i]`, in order of reports."""
    paths, handled = np.flatnonzero(changes(report)), np.bincount(handler)
    trust, confidence = start, np.ones(len(paths))
    for _ in range(_MAX_ROUNDS):
        basis = np.minimum.reduceat(trust[handler], paths).clip(max=_MOST_BELIEVABLE)
        np.minimum.at(basis, lineage.deduced, confidence[lineage.inputs])
        support, conflict = evidence.weigh(basis)
        believed = -np.expm1(-support)
        previous = confidence
        confidence = believed / (believed + np.exp(np.clip(conflict - support, -700, 700)))
        earned = np.bincount(handler, confidence[report])
        trust = (_PSEUDO_RECORDS * start + earned) / (_PSEUDO_RECORDS + handled)
        if np.abs(confidence - previous).max() < _SETTLED:
            break
    else:
        warnings.warn(f"the scores had not settled after {_MAX_ROUNDS} rounds", stacklevel=3)
    scores = {"confidence": confidence, "basis": basis, "independence": evidence.independence}
    scores |= {"support": support, "conflict": conflict}
    return pl.DataFrame(scores).select(pl.all().round(6)), trust


def _agents(steps: pl.DataFrame) -> pl.DataFrame:
    first = pl.col("step") == 0
    role = pl.when(first.all()).then(pl.lit("source")).when(first.any()).then(pl.lit("both"))
    return (
        steps.group_by("agent")
        .agg(role=role.otherwise(pl.lit("intermediary")), records=pl.len())
        .sort("agent")
    )


def _pairs_within(item: Array) -> tuple[Array, Array]:
    order = order_by(item)
    low, high = (np.searchsorted(item[order], item[order], side) for side in ("left", "right"))
    if (size := (high - low).sum()) > MAX_COMBINATIONS:
        raise LimitError(
            f"the items hold {size:,} pairs of different records, and the limit is "
            f"{MAX_COMBINATIONS:,}. Split the file, or make each object one moment's reading."
        )
    first, second = spread(low, high)
    return order[first], order[second]


def _value_similarity(
    reports: pl.DataFrame, first: Array, second: Array, tolerance: float | None
) -> Array:
    quantity = pl.col("quantity")
    measured = (quantity != quantity.floor()).any().over("attribute")
    usual = _MEASUREMENT_TOLERANCE * quantity.abs().median().over("object", "attribute") * measured
    reach = reports.with_columns(reach=usual if tolerance is None else float(tolerance))["reach"]
    amounts, key = reports["quantity"].to_numpy(), group_codes(reports, ["key"])
    with np.errstate(divide="ignore", invalid="ignore"):
        near = 1 - np.abs(amounts[first] - amounts[second]) / reach.to_numpy()[first]
    return np.where(key[first] == key[second], 1.0, np.fmax(near, 0))


def _against_rules(reports: pl.DataFrame, rules: str | Path | None) -> tuple[Array, Array]:
    """The reports that break a rule alone, and the pairs that break one together."""
    clashes = pl.Series([], dtype=pl.List(pl.UInt32))
    if rules:
        claims = Scope(reports)
        for rule in claims.bind(read_program(rules, "rules").rules):
            for broken in breaches(rule, claims):
                clashes.append(broken["rows"].list.sort())
    alone, pairs = (clashes.filter(clashes.list.len() == size).unique().sort() for size in (1, 2))
    rivals = np.array([pairs.list.first(), pairs.list.last()], np.int64)
    return alone.list.first().to_numpy(), rivals
