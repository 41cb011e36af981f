"""What the signs of the other edges say about a pair."""

import numpy as np
from scipy import special

from veracity.claims.arrays import Array
from veracity.graph.network import Matrix, Network, Nodes, inverse, scale_rows
from veracity.graph.prediction.paths import Features, Pairs

_ROUNDS = 12


def opinions(network: Network, pairs: Pairs) -> Features:
    """How kind each source is and how liked each target, and what those two leave unexplained.

    The surprise of an edge is its outcome less what kindness and liking predict. Surprises are
    averaged over the source's friends, over sources like it and over targets like the target.
    """
    assert network.weights is not None
    sources, targets, size = network.sources, network.targets, network.size
    good = (network.weights > 0).astype(np.float64)
    kindness, liking = _fit_levels(network, good)
    expected = special.expit(kindness[sources] + liking[targets])
    edges, trusts = network.links(), network.links(good)
    surprise = network.links(good - expected)
    doubt = network.links(expected * (1 - expected))
    given, received = edges.sum(axis=1), edges.sum(axis=0)
    strength = network.weights / (np.abs(network.weights).mean() or 1)

    def mean(nodes: Nodes, values: Array, among: Array | None = None) -> Array:
        total = np.bincount(nodes, values if among is None else values * among, size)
        return total / (np.bincount(nodes, among, size) + 1)

    unreturned = 1 - edges[targets, sources]
    features = pairs.both_ends(
        {
            "kindness": kindness,
            "liking": liking,
            "distrusts": np.bincount(sources, 1 - good, size),
            "distrusted": np.bincount(targets, 1 - good, size),
            "trusts, share": mean(sources, good - good.mean()),
            "trusted, share": mean(targets, good - good.mean()),
            "weight given": mean(sources, strength),
            "weight received": mean(targets, strength),
            "trusts one way": mean(sources, good - good.mean(), unreturned),
            "trusted one way": mean(targets, good - good.mean(), unreturned),
            "liking of targets": mean(sources, liking[targets]),
            "liking of friends": mean(sources, liking[targets], good),
            "kindness of sources": mean(targets, kindness[sources] - kindness.mean()),
            "liking of backers": mean(targets, liking[sources], good),
        }
    )

    def average(before: list[Matrix], after: list[Matrix], prior: float) -> Array:
        weight = pairs.paths(*before, doubt, *after)
        return pairs.paths(*before, surprise, *after) / (weight + prior)

    friends, both = Matrix(trusts + trusts.T), Matrix(edges + edges.T)
    signs = Matrix(2 * friends - both)
    rare = 1 / (given + received + 1)
    by_source = scale_rows(surprise, (given + 3) ** -0.5)
    by_target = scale_rows(Matrix(surprise.T), (received + 3) ** -0.5)
    features |= {
        "expected": kindness[pairs.sources] + liking[pairs.targets],
        "balance": pairs.paths(signs, signs) / (pairs.paths(both, both) + 1),
        "balance of three": pairs.paths(signs, scale_rows(signs, rare), signs)
        / (pairs.paths(both, scale_rows(both, rare), both) + 0.1),
        "friends of source": average([friends], [], 1),
        "friends of target": average([], [friends], 1),
        "sources alike": average([edges, scale_rows(edges, (given + 3) ** -0.5).T], [], 0.3),
        "targets alike": average(
            [], [scale_rows(Matrix(edges.T), (received + 3) ** -0.5), edges], 0.3
        ),
        "taste": pairs.paths(surprise, surprise.T, surprise),
        "taste of source": pairs.paths(by_source, by_source.T, surprise),
        "taste for target": pairs.paths(by_target.T, surprise.T, by_target.T),
    }
    traits = {
        "kindness": kindness,
        "liking": liking,
        "activity": np.log1p(given),
        "fame": np.log1p(received),
    }
    for name, trait in traits.items():
        features[f"source leans to {name}"] = _lean(
            surprise, doubt, trait, pairs.sources, pairs.targets
        )
        features[f"target draws {name}"] = _lean(
            surprise.T, doubt.T, trait, pairs.targets, pairs.sources
        )
    return features


def _fit_levels(network: Network, good: Array) -> tuple[Array, Array]:
    """logit P(trust) = kindness[source] + liking[target], by penalised Newton steps in turn."""
    base = special.logit((good.sum() + 1) / (len(good) + 2))
    kindness, liking = np.zeros((2, network.size))
    sides = ((liking, network.targets, 0.4), (kindness, network.sources, 0.8))
    for levels, nodes, penalty in sides * _ROUNDS:
        chance = special.expit(base + kindness[network.sources] + liking[network.targets])
        slope = np.bincount(nodes, good - chance, network.size) - penalty * levels
        curve = np.bincount(nodes, chance * (1 - chance), network.size) + penalty
        levels += (slope / curve).clip(-1, 1)
    return kindness + base, liking


def _lean(surprise: Matrix, doubt: Matrix, trait: Array, own: Nodes, other: Nodes) -> Array:
    """Regress each node's surprises on a trait of its partners, and apply that to `other`."""
    weight = doubt.sum(axis=1)
    centre = doubt @ trait * inverse(weight)
    variation = doubt @ trait**2 - weight * centre**2
    slope = (surprise @ trait - centre * surprise.sum(axis=1)) / (variation + 5)
    return slope[own] * (trait[other] - centre[own])
