"""Get the claims ready: in standard units, with weights up to 1."""

from dataclasses import replace

import numpy as np

from veracity.algorithms.auto.measures.clones import merge_clones
from veracity.algorithms.auto.measures.scales import Scale
from veracity.claims.arrays import Codes, take
from veracity.claims.kernels import segment_max
from veracity.engine import Census, PerSource, Shard


def earlier_trust(census: Census) -> PerSource:
    """Trust from another kind of result weighs the claims; one of our own is recalled in full."""
    prior = census.prior
    if not prior or prior.warm or "measures" in prior.memory or np.isnan(prior.trust).all():
        return np.ones(census.n_sources)
    return np.maximum(np.nan_to_num(prior.trust, nan=float(np.nanmean(prior.trust))), 1e-3)


def standardise(shard: Shard, scale: Scale, trust: PerSource, groups: Codes) -> Shard:
    """Keep the claims in standard units, and give each item's weightiest claim the weight 1."""
    of_facts = scale.at(shard.spread(shard.attribute))
    facts = of_facts.standard(shard.number)
    on_scale = (facts >= of_facts.low - 1e-9) & (facts <= of_facts.high + 1e-9)
    on_scale = take(on_scale & (shard.number != of_facts.junk), shard.fact)
    shard = shard.reweighed(take(trust, shard.source) * np.maximum(on_scale, 1e-30))
    assert shard.weight is not None
    whole = (shard.weight if shard.share is None else shard.weight / shard.share) + 1e-60
    top = take(segment_max(whole, shard.claim_item, shard.n_items), shard.claim_item)
    shard = replace(shard, weight=whole / top * (1 if shard.share is None else shard.share))
    shard = merge_clones(shard, groups)
    # Of two middle claims, take the one that is the more like other items' values.
    central = shard.votes * (1 + 1e-4 / (1 + np.abs(facts) / of_facts.spread))
    middle = scale.at(shard.attribute).standard(shard.weighted_median(central))
    known = np.full(shard.n_items, np.nan)
    known[shard.item[shard.truth]] = facts[shard.truth]
    value = take(facts, shard.fact)
    deviation = value - take(middle, shard.claim_item)
    return shard.keep(value=value, deviation=deviation, known=known, on_scale=on_scale)
