"""Fit each source's offset, noise and faults, and estimate every item from them."""

from dataclasses import dataclass, replace

import numpy as np

from veracity.algorithms.auto.measures.ageing import Drift
from veracity.algorithms.auto.measures.answers import judge
from veracity.algorithms.auto.measures.calibration import first_guess, recalibrate
from veracity.algorithms.auto.measures.clones import find_clones
from veracity.algorithms.auto.measures.findings import describe, recall
from veracity.algorithms.auto.measures.level import Level, known_misses, settle_level
from veracity.algorithms.auto.measures.locate import SLIP, Location, readings_of
from veracity.algorithms.auto.measures.preparation import earlier_trust, standardise
from veracity.algorithms.auto.measures.scales import survey
from veracity.algorithms.thinning import thinned
from veracity.engine import Claims, Fit, Iterative, Shard, State, Stats, divide

_ENOUGH_CLAIMS = 3_000
_SWINGING = 20  # the round from which noises that have not settled are averaged


@dataclass(frozen=True, kw_only=True)
class MeasureModel(Iterative):
    """A claim is the true value plus its source's offset plus noise, a slip or a gross fault.

    With s the source, a claim's error is N(0, v_s) usually, N(0, 10 v_s) for a slip, and Cauchy,
    as wide as the attribute's values, for a fault. Offsets, variances and both rates are fitted by
    rounds of expectation and maximisation, each shrunk towards those of the other sources. An
    item's estimate is the precision-weighted mean of its corrected claims, each judged by the rest.

    Marks on a short scale have no slips or faults, and a source's offset counts against it.
    Where the true values move with time, old claims fade.
    """

    name = "auto"
    max_iter: int = 50
    tol: float = 0.02

    def fit(self, claims: Claims) -> Fit:
        studied, drift = thinned(claims, _ENOUGH_CLAIMS), Drift.of(claims)
        if drift:
            studied = drift.occasions(studied)
        _, state = self.iterate(studied, self.start(studied))
        scale, sources = state.scale, state.sources
        level = settle_level(sources, state.gold, state.memory, scale.rating > 0)
        tolerance = np.sqrt(sources.typical_noise())
        ready, pace = claims.map(_ready, state).shards, drift and drift.pace(scale)
        return Fit(
            verdicts=ready.map(judge, scale, sources, level, tolerance, pace),
            rounds=state.round,
            converged=state.converged,
            **describe(claims.census, scale, sources, level, tolerance, state.groups),
        )

    def start(self, claims: Claims) -> State:
        scale, earlier = survey(claims), earlier_trust(claims.census)
        floor, alone = scale.step**2 / 12, np.arange(claims.census.n_sources, dtype=np.int32)
        ready = claims.map(standardise, scale, earlier, alone)
        sources = first_guess(ready, floor)
        groups = find_clones(ready, sources.offset, sources.noise)
        if (groups != alone).any():
            sources = first_guess(claims.map(standardise, scale, earlier, groups), floor)
        return State(
            scale=scale,
            earlier=earlier,
            sources=sources.without_faults(scale.rating > 0),
            groups=groups,
            memory=recall(claims.census, scale),
            gold=Level.unknown(len(scale.unit)),
        )

    def advance(self, shard: Shard, state: State) -> Shard:
        if not state.round:
            shard = _ready(shard, state)
        readings = readings_of(shard, state.scale, state.sources)
        last = (
            shard.kept["location"] if state.round else readings.from_claim(readings.median_claim())
        )
        return shard.keep(location=readings.refine(readings.average(last.precision)))

    def step(self, shard: Shard, state: State) -> Stats:
        readings, location = readings_of(shard, state.scale, state.sources), shard.kept["location"]
        gold = known_misses(shard, readings, location, state.gold)
        if shard.known.any():
            known = ~np.isnan(shard.kept["known"])
            location = Location(
                np.where(
                    known, shard.kept["known"] - state.gold.shift[shard.attribute], location.value
                ),
                location.variance * ~known,
                location.precision,
            )
        error, kinds = readings.judge(location)
        on_scale = shard.kept["on_scale"]
        trusted = (kinds.usual + kinds.slip / SLIP) * on_scale
        precision, leverage = trusted / readings.noise, readings.leverage(location)
        # A copy has no weight on an item, but its own record is as informative as any.
        table = shard.unweighted.by_source_attribute
        return Stats(
            gold=gold,
            pull=table.sum_claims(precision * error),
            precision=table.sum_claims(precision),
            information=table.sum_claims(precision * (1 - leverage)),
            squares=table.sum_claims(trusted * error**2),
            freedom=table.sum_claims((1 - kinds.fault) * (1 - leverage) * on_scale),
            slips=table.sum_claims(kinds.slip),
            faults=table.sum_claims(kinds.fault),
        )

    def update(self, state: State, total: Stats) -> State:
        scale = state.scale
        sources = recalibrate(state.sources, total, scale.step**2 / 12, state.memory)
        if state.round >= _SWINGING:
            old, step = state.sources.noise, 1 / (state.round - _SWINGING + 2)
            sources = replace(sources, noise=old * (sources.noise / old) ** step)
        return state.replace(
            sources=sources.without_faults(scale.rating > 0),
            gold=state.gold.refitted(total.gold),
        )

    def change(self, old: State, new: State) -> float:
        """The usual move of an offset or of a noise, as a share of that noise."""
        before, after = old.sources, new.sources
        moves = (after.offset - before.offset) ** 2 / after.noise
        moves += np.log(after.noise / before.noise) ** 2
        return float(np.sqrt(divide((moves * after.claims).sum(0), after.claims.sum(0)).max()))


def _ready(shard: Shard, state: State) -> Shard:
    return standardise(shard, state.scale, state.earlier, state.groups)
