"""The compiled loops of the route model, which take each claim out of the counts that weigh it.

`counts` has a row of knows, follows and habit for each slot, and `own` has one for each claim.
An empty `weight` or `share` means all 1.
"""

import math

import numpy as np

from veracity.claims.arrays import Array, Codes
from veracity.compiled import inlined, kernel


@kernel
def weigh_claims(
    counts: Array, slot: Codes, own: Array, share: Array, weight: Array, starts: Codes, pull: Array
) -> tuple[Array, Array]:
    """For each fact, were it true and were it false: its claims' log chance, and its followers.

    `pull` is the chance, in those two cases, that a follower picks the fact.
    """
    chance, followers = np.empty_like(pull), np.empty_like(pull)
    for fact in range(len(starts) - 1):
        log_true = log_false = follow_true = follow_false = 0.0
        true = false = 1.0  # products, since a logarithm for each claim would double the time
        for claim in range(starts[fact], starts[fact + 1]):
            knows, follows, habit = _without(counts, slot, own, share, claim)
            if_true = knows + follows * pull[0, fact] + habit
            if_false = follows * pull[1, fact] + habit
            size = weight[claim] if len(weight) else 1.0
            follow_true += size * follows / if_true
            follow_false += size * follows / if_false
            if size == 1.0 and true < 1e200 and false > 1e-200:
                true, false = true * if_true, false * if_false
            else:
                log_true += size * math.log(if_true)
                log_false += size * math.log(if_false)
        chance[0, fact], chance[1, fact] = log_true + math.log(true), log_false + math.log(false)
        followers[0, fact] = follow_true * pull[0, fact]
        followers[1, fact] = follow_false * pull[1, fact]
    return chance, followers


@kernel
def trace_claims(
    counts: Array, slot: Codes, own: Array, share: Array, fact: Codes, pull: Array, belief: Array
) -> Array:
    """For each claim, the chance that it came by each route."""
    traced = np.empty_like(own)
    for claim in range(len(slot)):
        knows, follows, habit = _without(counts, slot, own, share, claim)
        at = np.uint32(fact[claim])
        true = belief[at] / (knows + follows * pull[0, at] + habit)
        false = (1.0 - belief[at]) / (follows * pull[1, at] + habit)
        traced[claim, 0] = knows * true
        traced[claim, 1] = follows * (pull[0, at] * true + pull[1, at] * false)
        traced[claim, 2] = habit * (true + false)
    return traced


@inlined
def _without(
    counts: Array, slot: Codes, own: Array, share: Array, claim: int
) -> tuple[float, float, float]:
    at = np.uint32(claim)
    row, size = np.uint32(slot[at]), share[at] if len(share) else 1.0
    return (
        counts[row, 0] - size * own[at, 0],
        counts[row, 1] - size * own[at, 1],
        counts[row, 2] - size * own[at, 2],
    )


def log_gamma(x: Array) -> Array:
    """For x of 1 or more, to five digits, and four times as fast as `math.lgamma`.

    Stirling's series at x + 2, brought back two steps.
    """
    up = x + 2
    inverse = 1 / up
    series = inverse * (1 / 12 - inverse * inverse / 360) + math.log(2 * math.pi) / 2
    return (up - 0.5) * np.log(up) - up + series - np.log(x * (x + 1))
