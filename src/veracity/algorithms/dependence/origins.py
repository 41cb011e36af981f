"""How likely the claims are if each group of linked sources draws on one hidden original.

On an item, an original knows the truth or guesses. A member of its group repeats it, or else knows
the truth, or else guesses. Truths and originals are summed out, and the rates are fitted.
"""

from dataclasses import dataclass

import numpy as np

from veracity.algorithms.dependence.accounts import Account
from veracity.algorithms.dependence.forest import span
from veracity.algorithms.dependence.truths import Truths
from veracity.claims.arrays import compact
from veracity.engine import Array, Claims, PerSource, Shard, Stats, divide

ROUNDS = 15
LINK_COST = 1.0  # for each linked source
SOURCE_COST = 0.65  # times the log of its claims: about what `likelihood` pays for a source's rates
MOST_KNOWN = 0.9  # a source that seems flawless is likelier the original of the rest


@dataclass(frozen=True, eq=False)
class _Rates:
    copies: PerSource
    knows: PerSource  # when it does not copy
    original_knows: Array  # for each group
    true: Array  # for each column of the habits: the chance that one of its values is the truth


def log_likelihood(claims: Claims, account: Account) -> float:
    """After expectation maximisation, less a charge for the rates."""
    voices, truths = account.voices, account.truths
    habits, bloc = truths.habits, voices.bloc
    ends = np.append(voices.pairs.source, np.arange(len(bloc))), np.append(voices.pairs.other, bloc)
    _, group = span(len(bloc), *ends)
    linked = np.bincount(group)[group] > 1
    n_values = habits.by_attribute(habits.n_values)[habits.attribute]
    rates = _Rates(0.6 * linked, 0.9 * truths.trust, np.full(len(bloc), 0.4), 1 / n_values)
    seated = claims.map(_seat, group, truths)
    for _ in range(ROUNDS):
        total = seated.total(_expect, rates)
        own = total.said - total.copied
        n_items = habits.by_attribute(total.true)[habits.attribute]
        rates = _Rates(
            copies=linked * (total.copied + 0.5) / (total.said + 1),
            knows=np.minimum((total.known + 1) / (own + 2), MOST_KNOWN),
            original_knows=(total.original_known + 1) / (total.original_said + 2),
            true=(divide(total.true, habits.n_values) + 1) / (n_items + n_values),
        )
    return float(total.fit - LINK_COST * linked.sum() - SOURCE_COST * np.log1p(total.said).sum())


def _seat(shard: Shard, group: PerSource, truths: Truths) -> Shard:
    """A seat is a group on an item, and a side is a group on a fact."""
    habits, size, own = truths.habits, np.int64(len(group)), group[shard.source]
    column = habits.column(shard)
    any_value = shard.by_source_attribute.of_claims(
        habits.by_attribute(truths.liking * habits.n_values)
    )
    guess = truths.liking[shard.source, column[shard.fact]] / any_value
    sides, side = compact(shard.fact * size + own)
    fact, own = np.divmod(sides, size)
    # NumPy would widen narrower indices anew in every round.
    side, seat = side.astype(np.intp), compact(shard.item[fact] * size + own)[1].astype(np.intp)
    return shard.keep(
        column=column,
        by_claim=(guess, side),
        by_side=(fact, seat, own, np.bincount(side, guess) / np.bincount(side)),
        part=1 / np.bincount(seat)[seat],
    )


def _expect(shard: Shard, rates: _Rates) -> Stats:
    """Each `_true` and `_false` is a likelihood, given that the fact is true or that it is not."""
    kept, source, column = shard.kept, shard.source, shard.kept["column"]
    (guess, side), (fact, seat, own, side_guess) = kept["by_claim"], kept["by_side"]
    share = np.ones(shard.n_claims) if shard.share is None else shard.share
    copies, knows = rates.copies[source], rates.knows[source]
    if_false = (1 - copies) * (1 - knows) * guess
    if_true = if_false + (1 - copies) * knows

    # How much likelier a side's claims are if its original said the same.
    lift_false, lift_true = (
        np.exp(np.minimum(np.bincount(side, share * np.log1p(copies / alone)), 600))
        for alone in (if_false, if_true)
    )
    original_knows = rates.original_knows[own]
    guessed = (1 - original_knows) * side_guess
    wrong = guessed * lift_false
    unheard = np.maximum(1 - original_knows - np.bincount(seat, guessed)[seat], 1e-9)
    all_wrong = np.bincount(seat, wrong)[seat]
    seat_false = unheard + all_wrong + original_knows  # none of the seat's facts is true
    right = (original_knows + guessed) * lift_true
    seat_true = unheard + np.maximum(all_wrong - wrong, 0) + right

    usual = rates.true[column]
    score = np.log(usual) + np.bincount(shard.fact, share * np.log(if_true / if_false), len(usual))
    score += np.bincount(fact, np.log(seat_true / seat_false), len(usual))
    unclaimed = np.log(np.maximum(1 - shard.item_sum(usual), 1e-9))
    belief = shard.pin(shard.softmax(score, unclaimed))
    best = shard.argmax(belief)

    true, part = belief[fact], kept["part"]
    elsewhere = np.maximum(1 - np.bincount(seat, true)[seat], 0) / seat_false
    scaled = true / seat_true
    # The chance that the original gave this side's fact, and that the fact is true or false.
    led_right = scaled * right
    led_wrong = wrong * (np.maximum(np.bincount(seat, scaled)[seat] - scaled, 0) + elsewhere)
    copied_true = led_right[side] * copies / (copies + if_true)
    copied = copied_true + np.minimum(led_wrong, 1)[side] * copies / (copies + if_false)
    known = (belief[shard.fact] - copied_true) * (1 - if_false / if_true)
    original_knew, size = original_knows * (scaled * lift_true + part * elsewhere), len(rates.knows)
    return Stats(
        fit=float(
            share @ np.log(if_false)
            + part @ np.log(seat_false)
            + (score[best] - np.log(belief[best])).sum()
        ),
        said=np.bincount(source, share, size),
        copied=np.bincount(source, share * copied, size),
        known=np.bincount(source, share * known, size),
        original_said=np.bincount(own, part, size),
        original_known=np.bincount(own, original_knew, size),
        true=np.bincount(column, belief, len(rates.true)),
    )
