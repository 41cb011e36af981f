"""The linear program that brings beliefs in line with clauses (Pasternack and Roth 2010).

A fact f with v of its item's V votes starts at x = v/V. Raising x costs the V - v votes against
f, and lowering it costs the v votes for f. The facts of an item sum to 1, and facts that cannot
all be true obey Σ(1 - x) ≥ 1.

Departures. Clauses that differ only in the last item's fact are added into one, which is tighter.
Belief may go to "unknown", at a higher cost than to any fact, so that wrong claims never make the
program infeasible. Where the strongest facts of a fractional optimum still break a clause, the
answers come from the same program in integers or, in a large group, are taken greedily.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import connected_components

from veracity.claims.arrays import Array, Flags, changes
from veracity.errors import LimitError
from veracity.logic.rules.ballot import Ballot

MAX_GROUP_CLAUSES = 200_000
# A group is solved if an answer breaks a clause, or if this much belief does.
_TOLERANCE = 0.01
# Groups share a call to HiGHS, as the call costs more than a small group does.
_BATCH_FACTS = 2_000
_MAX_NODES = 100
_MAX_INTEGER_CLAUSES = 5_000
_MAX_SECONDS = 60
_TIE_BREAK = 1e-6
# No answer costs this many times an item's votes more than an answer with no votes.
_UNKNOWN_COST = 2


@dataclass(frozen=True)
class _Clauses:
    """matrix @ x <= bound."""

    matrix: sparse.csr_array
    bound: Array

    def excess(self, x: Array | Flags) -> Array:
        return self.matrix @ x.astype(np.float64) - self.bound


def solve(ballot: Ballot, clashes: pl.Series) -> tuple[Array, Flags]:
    """Each fact's belief, and whether it is the answer, if no list in `clashes` is all true."""
    belief, chosen = ballot.shares(), ballot.chosen.copy()
    if clashes.is_empty():
        return belief, chosen
    clauses = _clauses(clashes, ballot.item)
    group, clause_group = _groups(clauses, ballot.item)

    broken = (clauses.excess(belief) > _TOLERANCE) | (clauses.excess(chosen) > 0)
    for facts, part in _batches(clauses, broken, group, clause_group):
        belief[facts] = _cheapest_beliefs(ballot[facts], part)
        chosen[facts] = _strongest(ballot[facts], belief[facts].round(8))

    # An item is left unknown only on the word of the integer program.
    lost = np.bincount(ballot.item, chosen) < np.bincount(ballot.item, ballot.chosen)
    broken = (clauses.excess(chosen) > 0) | (clauses.matrix @ lost[ballot.item] > 0)
    for facts, part in _batches(clauses, broken, group, clause_group):
        chosen[facts] = _cheapest_answers(ballot[facts], part, belief[facts])
        belief[facts] = _cheapest_beliefs(ballot[facts], part, answers=chosen[facts])
    return belief, chosen


def _clauses(clashes: pl.Series, item: Array) -> _Clauses:
    last = clashes.list.last().to_numpy()
    head = pl.first().list.head(pl.first().list.len() - 1)
    table = clashes.to_frame().select(head=head, last=last, item=item[last])
    # Sorted, so that equally cheap optima are chosen between alike in every run.
    merged = table.group_by("head", "item").agg(pl.col("last").unique().sort()).sort("item", "head")
    facts = merged.select(pl.concat_list("head", "last")).to_series()
    starts = np.append(0, facts.list.len().to_numpy().cumsum(dtype=np.int64))
    entries = np.ones(starts[-1]), facts.explode().to_numpy().astype(np.int64), starts
    matrix = sparse.csr_array(entries, shape=(len(merged), len(item)))
    return _Clauses(matrix, merged["head"].list.len().to_numpy().astype(np.float64))


def _groups(clauses: _Clauses, item: Array) -> tuple[Array, Array]:
    """The connected group of each fact and of each clause."""
    matrix, n_items = clauses.matrix, item.max() + 1
    first = item[matrix.indices[matrix.indptr[:-1]]]
    links = np.repeat(first, np.diff(matrix.indptr)), item[matrix.indices]
    graph = sparse.coo_array((np.ones(matrix.nnz, bool), links), shape=(n_items, n_items))
    group = connected_components(graph, directed=False)[1]
    return group[item], group[first]


def _batches(
    clauses: _Clauses, broken: Flags, group: Array, clause_group: Array
) -> Iterator[tuple[Array, _Clauses]]:
    """The facts and clauses of the groups that hold a broken clause, some groups at a time."""
    wanted = np.zeros(group.max() + 1, bool)
    wanted[clause_group[broken]] = True
    facts, rows = np.flatnonzero(wanted[group]), np.flatnonzero(wanted[clause_group])
    if (largest := np.bincount(clause_group[rows]).max(initial=0)) > MAX_GROUP_CLAUSES:
        raise _too_tangled(f"{largest:,} clauses, and the limit is {MAX_GROUP_CLAUSES:,}")
    facts = facts[np.argsort(group[facts], kind="stable")]
    rows = rows[np.argsort(clause_group[rows], kind="stable")]
    cuts = np.append(np.unique(group[facts[::_BATCH_FACTS]]), len(wanted))
    matrix = clauses.matrix[rows][:, facts]
    spans = (pairwise(np.searchsorted(keys, cuts)) for keys in (group[facts], clause_group[rows]))
    for (low, high), (top, bottom) in zip(*spans, strict=True):
        yield (
            facts[low:high],
            _Clauses(matrix[top:bottom, low:high], clauses.bound[rows[top:bottom]]),
        )


def _too_tangled(size: str) -> LimitError:
    return LimitError(
        f"the rules tie one group of items together with {size}. "
        "Narrow the rules that compare many objects with each other."
    )


def _membership(ballot: Ballot) -> sparse.csr_array:
    facts = np.arange(len(ballot.item))
    return sparse.csr_array((np.ones(len(facts)), (ballot.item, facts)))


def _cheapest_beliefs(ballot: Ballot, clauses: _Clauses, answers: Flags | None = None) -> Array:
    """The variables are each fact's rise, each fact's fall, and each item's share of "unknown".

    Any `answers` keep half the belief, or as much as the old answer had if that is less.
    """
    share, members = ballot.shares(), _membership(ballot)
    item_votes = members @ ballot.votes
    unknown = sparse.eye_array(len(item_votes))
    nothing = sparse.csr_array((len(clauses.bound), len(item_votes)))
    cost = np.concatenate(
        [ballot.totals() - ballot.votes, ballot.votes, item_votes * (1 + 2 * _UNKNOWN_COST)]
    )
    least = share * ballot.known
    if answers is not None:
        least = np.maximum(
            least, answers * (members @ (share * ballot.chosen)).clip(max=0.5)[ballot.item]
        )
    lowest = (least - share).clip(min=0), np.zeros(len(share) + len(item_votes))
    highest = 1 - share, (share - least).clip(min=0), np.ones(len(item_votes))
    rules = sparse.hstack([clauses.matrix, -clauses.matrix, nothing])
    solution = milp(
        cost + _TIE_BREAK,
        bounds=Bounds(np.concatenate(lowest), np.concatenate(highest)),
        constraints=[
            LinearConstraint(sparse.hstack([members, -members, unknown]), 0, 0),
            LinearConstraint(rules, ub=-clauses.excess(share)),
        ],
        options={"presolve": False, "time_limit": _MAX_SECONDS},
    )
    if not solution.success:
        raise _too_tangled(f"{len(clauses.bound):,} clauses, not solved in {_MAX_SECONDS} seconds")
    rise, fall, _ = np.split(solution.x, [len(share), 2 * len(share)])
    return np.where(abs(rise - fall) > 1e-8, (share + rise - fall).clip(0, 1).round(9), share)


def _strongest(ballot: Ballot, belief: Array) -> Flags:
    """The most believed fact of each item, unless "unknown" is. A tie keeps the old answer."""
    order = np.lexsort((-ballot.votes, ~ballot.chosen, -belief, ballot.item))
    best = order[changes(ballot.item[order])]
    unknown = 1 - np.bincount(ballot.item, belief)
    answered = np.bincount(ballot.item, ballot.chosen) > 0
    chosen = np.zeros(len(belief), bool)
    chosen[best] = (belief[best] > unknown) & answered
    return chosen


def _cheapest_answers(ballot: Ballot, clauses: _Clauses, belief: Array) -> Flags:
    """In integers, the cost is least where the answers keep the most votes."""
    if len(clauses.bound) > _MAX_INTEGER_CLAUSES or clauses.matrix.nnz > 4 * _MAX_INTEGER_CLAUSES:
        return _greedy_answers(ballot, clauses, belief)
    answered = np.bincount(ballot.item, ballot.chosen)[ballot.item] > 0
    solution = milp(
        -(ballot.votes + _UNKNOWN_COST * ballot.totals() + 10 * _TIE_BREAK * (1 + ballot.chosen)),
        integrality=1,
        bounds=Bounds(ballot.known, answered),
        constraints=[
            LinearConstraint(_membership(ballot), ub=1),
            LinearConstraint(clauses.matrix, ub=clauses.bound),
        ],
        options={"mip_rel_gap": 0, "node_limit": _MAX_NODES, "time_limit": _MAX_SECONDS},
    )
    return solution.x > 0.5 if solution.success else _greedy_answers(ballot, clauses, belief)


def _greedy_answers(ballot: Ballot, clauses: _Clauses, belief: Array) -> Flags:
    """Facts are accepted from the most believed down, unless they would break a clause."""
    columns, room = clauses.matrix.tocsc(), clauses.bound.copy()
    open_items = np.bincount(ballot.item, ballot.chosen) > 0
    chosen = np.zeros(len(belief), bool)
    for fact in np.lexsort((-ballot.votes, -belief, ~ballot.known)):
        rows = columns.indices[columns.indptr[fact] : columns.indptr[fact + 1]]
        if open_items[ballot.item[fact]] and room[rows].all():
            room[rows] -= 1
            chosen[fact], open_items[ballot.item[fact]] = True, False
    return chosen
