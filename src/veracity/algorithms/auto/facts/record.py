"""The counts that trust rests on, and how they are remembered for a later fit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from veracity.algorithms.auto.facts.relations import Relation
from veracity.claims.encoding import places
from veracity.engine import Array, Census

SOURCES, ATTRIBUTES = "facts-sources", "facts-attributes"
_RELATIONS = [relation.name.lower() for relation in Relation]
# The columns under which each count is stored.
_BY_SOURCE = {
    "claims": ["claims"],
    "voice": ["voice"],
    "outcomes": _RELATIONS,
    "checked": ["checked", "passed"],
}
_BY_ATTRIBUTE = {
    "collided": [f"{name}_collided" for name in _RELATIONS],
    "met": [f"{name}_met" for name in _RELATIONS],
    "conflicts": ["conflicts", "duels"],
}


@dataclass(frozen=True, eq=False)
class Record:
    """Sources and attributes that only an earlier fit had come after the present ones."""

    sources: pl.Series
    attributes: pl.Series

    claims: Array  # by source and attribute
    voice: Array  # the same, after the discount for copying
    outcomes: Array  # claims that were tested, by their relation to the truth
    checked: Array  # claims on known answers, and how many of them were true

    collided: Array  # by attribute and relation: pairs of voices in that relation, on one value
    met: Array  # all such pairs
    conflicts: Array  # by attribute: items in conflict, and how many of them between two voices

    @staticmethod
    def blank(sources: pl.Series, attributes: pl.Series) -> "Record":
        def zeros(layout: Mapping[str, list[str]], *shape: int) -> dict[str, Array]:
            return {
                name: np.zeros((*shape, len(columns)) if len(columns) > 1 else shape)
                for name, columns in layout.items()
            }

        own, pooled = (len(sources), len(attributes)), len(attributes)
        return Record(
            sources, attributes, **zeros(_BY_SOURCE, *own), **zeros(_BY_ATTRIBUTE, pooled)
        )

    @staticmethod
    def recalled(census: Census) -> "Record":
        """What `census.prior` holds; blank if there is none."""
        sources, prior = census.sources, census.prior
        attributes = census.schema.attribute_names
        if prior and SOURCES in prior.memory:
            return _read(sources, attributes, prior.memory[SOURCES], prior.memory[ATTRIBUTES])
        record = Record.blank(sources, attributes)
        if prior:
            claims = np.outer(prior.claims, census.claims_per_attribute / census.n_claims)
            right = claims * np.nan_to_num(prior.trust)[:, None].clip(0, 1)
            record.claims[:] = record.voice[:] = claims
            record.outcomes[..., Relation.SAME] = right
            record.outcomes[..., Relation.FAR] = claims - right
        return record

    def plus(self, **counts: Array) -> "Record":
        """With counts for the present sources and attributes added."""
        sums = {name: getattr(self, name).copy() for name in counts}
        for name, more in counts.items():
            sums[name][tuple(map(slice, more.shape))] += more
        return replace(self, **sums)

    @property
    def memory(self) -> dict[str, pl.DataFrame]:
        def table(layout: Mapping[str, list[str]], at: tuple[Array, ...]) -> pl.DataFrame:
            counts = np.column_stack([getattr(self, name)[at] for name in layout])
            return pl.DataFrame(counts, [c for each in layout.values() for c in each], orient="row")

        source, attribute = np.nonzero(self.claims)
        names = {
            "source": self.sources.gather(source),
            "attribute": self.attributes.gather(attribute),
        }
        pooled = table(_BY_ATTRIBUTE, (np.arange(len(self.attributes)),))
        return {
            SOURCES: table(_BY_SOURCE, (source, attribute)).with_columns(**names),
            ATTRIBUTES: pooled.with_columns(attribute=self.attributes),
        }


def remembered_attributes(census: Census) -> set[str]:
    """The attributes that this model took in the earlier fit."""
    tables = census.prior.memory if census.prior else {}
    return set(tables[SOURCES]["attribute"].unique()) if SOURCES in tables else set()


def _read(
    sources: pl.Series, attributes: pl.Series, own: pl.DataFrame, pooled: pl.DataFrame
) -> Record:
    sources = pl.concat([sources, own["source"]]).unique(maintain_order=True)
    attributes = pl.concat([attributes, pooled["attribute"]]).unique(maintain_order=True)
    record = Record.blank(sources, attributes)
    own_at = places(own["source"], sources), places(own["attribute"], attributes)
    pooled_at = (places(pooled["attribute"], attributes),)
    for layout, table, at in ((_BY_SOURCE, own, own_at), (_BY_ATTRIBUTE, pooled, pooled_at)):
        for name, columns in layout.items():
            counts = table[columns] if len(columns) > 1 else table[columns[0]]
            getattr(record, name)[at] = counts.to_numpy()
    return record
