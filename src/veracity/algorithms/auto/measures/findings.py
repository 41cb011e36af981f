"""What the fit says about the sources, in the user's names and units, and its way back in."""

from typing import Any

import numpy as np
import polars as pl

from veracity.algorithms.auto.measures.answers import normal_share
from veracity.algorithms.auto.measures.calibration import Calibration, Memory
from veracity.algorithms.auto.measures.level import Level
from veracity.algorithms.auto.measures.locate import SLIP
from veracity.algorithms.auto.measures.scales import Scale
from veracity.claims.arrays import Codes
from veracity.claims.encoding import places
from veracity.engine import Array, Census, divide

_NOTES = 5


def describe(
    census: Census,
    scale: Scale,
    sources: Calibration,
    level: Level,
    tolerance: Array,
    groups: Codes,
) -> dict[str, Any]:
    """The fields of a `Fit`. Trust is the chance that a raw claim is within the tolerance."""
    offset, noise = sources.offset - level.shift, np.sqrt(sources.noise)
    usual = 1 - sources.slips - sources.faults
    within = usual * normal_share(offset, noise, tolerance)
    within += sources.slips * normal_share(offset, np.sqrt(SLIP) * noise, tolerance)
    counts = sources.claims.sum(axis=1)
    trust = divide((within * sources.claims).sum(axis=1), counts, 0.5)
    source, attribute = np.nonzero(sources.claims)
    table = pl.DataFrame(
        {
            "source": census.sources.gather(source),
            "attribute": census.schema.attribute_names.gather(attribute),
            "offset": (offset * scale.unit)[source, attribute],
            "noise": (noise * scale.unit)[source, attribute],
            "faults": sources.faults[source, attribute],
            "relative": scale.knee[attribute] > 0,
        }
    )
    evidence = table.with_columns(
        claims=2 / sources.noise_doubt[source, attribute],
        level_doubt=(level.doubt * scale.unit**2)[attribute],
    )
    return {
        "trust": trust,
        "sources": {"error": np.sqrt(trust * (1 - trust) / (counts + 1))},
        "tables": {"calibration": table},
        "memory": {"measures": evidence},
        "notes": [*_tolerances(census, scale, level, tolerance), *_clones(census, groups)],
    }


def recall(census: Census, scale: Scale) -> Memory:
    offset, noise, claims, doubt = np.zeros((4, census.n_sources, len(census.attributes)))
    prior = census.prior
    if prior and not prior.warm and "measures" in prior.memory:
        table = prior.memory["measures"]
        source = places(table["source"], census.sources)
        attribute = places(table["attribute"], census.schema.attribute_names)
        alike = table["relative"].to_numpy() == (scale.knee[attribute] > 0)
        rows = (source >= 0) & (attribute >= 0) & alike
        cells, unit = (source[rows], attribute[rows]), scale.unit[attribute[rows]]
        offset[cells] = table["offset"].to_numpy()[rows] / unit
        noise[cells] = (table["noise"].to_numpy()[rows] / unit) ** 2
        claims[cells] = table["claims"].to_numpy()[rows]
        doubt[cells] = table["level_doubt"].to_numpy()[rows] / unit**2
    return Memory(offset, noise, claims, doubt.max(axis=0))


def _tolerances(census: Census, scale: Scale, level: Level, tolerance: Array) -> list[str]:
    notes = []
    for code in np.flatnonzero(census.items_per_attribute)[:_NOTES]:
        name, relative = census.attributes[code].name, scale.knee[code] > 0
        usual = _amount(tolerance[code] * scale.unit[code], relative)
        shared = _amount(np.sqrt(level.doubt[code]) * scale.unit[code], relative)
        note = f"confidence is the chance of being within {usual}, a typical source's noise"
        if level.doubt[code] > tolerance[code] ** 2 / 16:
            note += f"; all estimates may be off together by about {shared} (--gold settles that)"
        notes.append(f"{name}: {note}" if name else note)
    return notes


def _amount(size: float, relative: bool) -> str:
    rounded = float(f"{size:.2g}")
    return f"{100 * rounded:g}%" if relative else f"{rounded:g}"


def _clones(census: Census, groups: Codes) -> list[str]:
    leaders = np.flatnonzero(np.bincount(groups) > 1)[:_NOTES]
    return [
        f"{', '.join(census.sources.filter(groups == leader))} err together and count as one"
        for leader in leaders
    ]
