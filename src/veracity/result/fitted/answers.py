"""Each item's answer and status, decided in one way for every method."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from veracity.claims.arrays import Flags, PerFact, PerItem
from veracity.claims.shard import Shard
from veracity.engine import Verdict
from veracity.errors import InputError


class Status(IntEnum):
    AGREED = 0
    RESOLVED = 1
    TIED = 2
    SINGLE = 3
    GIVEN = 4
    UNKNOWN = 5


@dataclass(frozen=True)
class Answers:
    chosen: Flags  # for each fact
    fact_confidence: PerFact
    fact: PerItem  # the first chosen fact, or -1
    estimate: PerItem  # NaN where the answer is a fact, or there is none
    confidence: PerItem
    status: PerItem
    sources: PerItem


def decide(verdict: Verdict) -> Answers:
    shard = verdict.shard
    known = shard.known
    best = shard.is_best(verdict.ranking)
    if verdict.chosen is None:
        _check_one_truth(shard)
        chosen = np.zeros(shard.n_facts, np.bool_)
        chosen[shard.first_where(best)] = True
    else:
        chosen = verdict.chosen
    tied = (shard.item_sum(best & ~chosen) > 0) & (shard.item_sum(chosen) > 0)
    sources = count_sources(shard)
    if shard.share is not None:  # A lone source that contradicts itself resolves nothing.
        split = shard.item_sum(shard.is_best(shard.votes)) > 1
        tied |= split & (sources == 1) & (shard.item_sum(chosen) == 1)
    if verdict.settled is not None:
        tied &= ~verdict.settled

    estimate = np.full(shard.n_items, np.nan)
    if verdict.estimate:
        estimate = shard.pin_numbers(verdict.estimate.value)
        estimate[np.isnan(verdict.estimate.value)] = np.nan
    estimated = ~np.isnan(estimate)
    if verdict.estimate:
        chosen = chosen & ~shard.spread(estimated)
    if known.any():
        chosen = np.where(shard.spread(known), shard.truth, chosen)
    fact = shard.first_where(chosen)
    unknown = (fact < 0) & ~estimated

    fact_confidence = shard.pin(verdict.confidence)
    confidence = fact_confidence[fact]
    if verdict.chosen is not None:
        weakest = -shard.item_max(np.where(chosen, -fact_confidence, -np.inf))
        confidence = np.where(fact < 0, 1 - shard.item_max(fact_confidence), weakest)
    if verdict.estimate:
        confidence = np.where(estimated, verdict.estimate.confidence, confidence)
    if verdict.certainty is not None:
        confidence = np.where(np.isnan(verdict.certainty), confidence, verdict.certainty)

    givers = shard.claims_per_fact
    # Every source gave all the chosen facts, and no other.
    accepted = shard.item_sum(givers != np.where(chosen, shard.spread(sources), 0)) == 0
    accepted |= estimated & (shard.facts_per_item == 1)
    status = np.select(
        [known, unknown, tied & ~estimated, accepted & (sources == 1), accepted],
        [Status.GIVEN, Status.UNKNOWN, Status.TIED, Status.SINGLE, Status.AGREED],
        Status.RESOLVED,
    )
    confidence = np.where(known, 1.0, confidence)
    return Answers(chosen, fact_confidence, fact, estimate, confidence, status, sources)


def count_sources(shard: Shard) -> PerItem:
    if shard.share is None:
        return shard.claims_per_item
    return np.bincount(shard.claim_item, shard.share, shard.n_items).round().astype(np.int32)


def _check_one_truth(shard: Shard) -> None:
    items = shard.item[shard.truth]
    if len(twice := items[1:][items[1:] == items[:-1]]):
        name = shard.names.objects[int(shard.object[twice[0]])]
        raise InputError(
            f"the known answers give the object {name!r} two different values. Keep one of them."
        )
