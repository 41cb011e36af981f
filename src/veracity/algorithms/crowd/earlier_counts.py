"""Confusion counts kept by name, so that a later batch can add to them."""

import numpy as np
import polars as pl

from veracity.algorithms.crowd.label_space import LabelSpace
from veracity.claims.encoding import places
from veracity.engine import Array, Census, divide

MEMORY = "confusion-counts"

_NAMES = ["source", "attribute", "given", "true"]
_NEGLIGIBLE = 1e-6
_NEW_LABEL_SHARE = 0.02  # of the truths, until the batch shows otherwise
_NEWCOMER_CLAIMS = 4.0  # for each true label, at the rates of all earlier sources


def recall(census: Census, labels: LabelSpace) -> tuple[Array | float, Array | float]:
    """Earlier counts by (source, given, true), and their totals by attribute and true label."""
    prior = census.prior
    if prior is None or prior.warm:
        return 0.0, 0.0
    if MEMORY not in prior.memory:
        return _from_trust(census, labels, prior.claims[:, None, None]), 0.0
    table, listed = prior.memory[MEMORY], _listed(census).with_row_index("code")
    for role in ("given", "true"):
        codes = listed.select(
            "attribute", pl.col("key").alias(role), pl.col("code").name.prefix(role)
        )
        table = table.join(codes, on=["attribute", role])
    # Sources that are absent now land in one more row at the end.
    counts = np.zeros((census.n_sources + 1, len(labels.own), labels.width))
    given, true = table["givencode"].to_numpy(), labels.own[table["truecode"].to_numpy()]
    source = places(table["source"], census.sources)
    np.add.at(counts, (source, given, true), table["count"].to_numpy())
    pooled, own = counts.sum(axis=0, keepdims=True), counts[:-1]
    newcomer = _NEWCOMER_CLAIMS * divide(pooled, labels.sum_given(pooled))
    own[~own.any(axis=(1, 2))] = newcomer
    truths = np.zeros(labels.possible.shape)
    np.add.at(truths, labels.attribute, pooled[0])
    # Of a label that is new, only the sources' overall trust says anything.
    unseen = (truths == 0) & labels.possible
    own += _from_trust(census, labels, 0.0) * unseen[labels.attribute]
    return own, truths + _NEW_LABEL_SHARE * unseen * truths.sum(axis=1, keepdims=True)


def remember(census: Census, labels: LabelSpace, counts: Array) -> dict[str, pl.DataFrame]:
    """These claims' own counts, added to all earlier ones."""
    source, given, true = np.nonzero(counts > _NEGLIGIBLE)
    listed = _listed(census)
    table = pl.DataFrame(
        {
            "source": census.sources.gather(source),
            "attribute": listed["attribute"].gather(given),
            "given": listed["key"].gather(given),
            "true": listed["key"].gather(given - labels.own[given] + true),
            "count": counts[source, given, true],
        }
    )
    if (prior := census.prior) and not prior.warm and MEMORY in prior.memory:
        table = pl.concat([prior.memory[MEMORY], table]).group_by(_NAMES, maintain_order=True).sum()
    return {MEMORY: table}


def _from_trust(census: Census, labels: LabelSpace, claims: Array | float) -> Array:
    """Trust taken as an accuracy, with errors spread evenly."""
    assert census.prior
    accuracy = census.prior.trust_or_usual.clip(0.01, 0.99)[:, None, None]
    possible = labels.possible[labels.attribute]
    size = possible.sum(axis=1, keepdims=True)
    right = labels.own[:, None] == np.arange(possible.shape[1])
    rates = np.where(right, accuracy, (1 - accuracy) / np.maximum(size - 1, 1)) * possible
    return rates * np.maximum(claims / size, _NEWCOMER_CLAIMS)


def _listed(census: Census) -> pl.DataFrame:
    own = (a.labels.select("key").with_columns(attribute=pl.lit(a.name)) for a in census.attributes)
    return pl.concat(own)
