"""From a fit to an outcome whose long tables are made only when they are asked for."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from veracity.claims.pool import Pool
from veracity.claims.schema import Census
from veracity.engine import Fit, Verdict
from veracity.result.fitted.tables import LONG_TABLES
from veracity.result.outcome import About, Outcome
from veracity.result.parts import Part, pack, part_file, stack

_DEPENDENCE = {
    "source": pl.String,
    "other": pl.String,
    "probability": pl.Float64,
    "kind": pl.String,
}


def conclude(about: About, census: Census, fit: Fit) -> Outcome:
    claims = census.rows_per_source.astype(int)
    columns = {"source": census.sources, "trust": fit.trust, "claims": claims}
    sources = pl.DataFrame({**columns, **fit.sources}, nan_to_null=True)
    tables = {
        "sources": ranked(sources),
        "dependence": pl.DataFrame(schema=_DEPENDENCE),
        **fit.tables,
    }
    long = Verdicts(fit.verdicts, census.sources)
    memory = dict(fit.memory)
    if census.padded_objects is not None and len(census.padded_objects):
        memory["padded_objects"] = census.padded_objects.to_frame("object")
    return Outcome(about, census.attributes, long, tables, memory)


def ranked(sources: pl.DataFrame) -> pl.DataFrame:
    # Rounded, so that sources whose trust differs by rounding error stay in order of name.
    return sources.sort(
        pl.col("trust").round_sig_figs(10), descending=True, nulls_last=True, maintain_order=True
    )


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Long tables with one part for each shard."""

    verdicts: Pool[Verdict]
    sources: pl.Series
    made: dict[str, pl.DataFrame] = field(default_factory=dict)
    superseded: None = None

    @property
    def names(self) -> Collection[str]:
        return LONG_TABLES

    def scan(self, name: str) -> pl.LazyFrame:
        if name not in self.made:
            self.made[name] = stack(list(self.parts(name)))
        return self.made[name].lazy()

    def parts(self, name: str) -> Iterator[pl.DataFrame]:
        return self.verdicts.stream(LONG_TABLES[name], self.sources)

    def about(self, name: str, objects: Collection[str]) -> pl.DataFrame:
        found = self.verdicts.collect(_rows_about, name, self.sources, list(objects))
        return stack([rows for rows in found if rows is not None] or [pl.DataFrame()])

    def write(self, name: str, folder: Path) -> list[Part]:
        place = folder.absolute()
        parts: list[Part] = []
        numbers = self.verdicts.numbers()
        for part, content in self.verdicts.stream(_write_part, numbers, name, self.sources, place):
            if content is not None:
                part_file(folder, len(parts)).write_bytes(content)
            parts.append(part)
        return parts


def _rows_about(
    verdict: Verdict, name: str, sources: pl.Series, objects: list[str]
) -> pl.DataFrame | None:
    if not verdict.shard.names.objects.gather(verdict.shard.object).is_in(objects).any():
        return None
    return LONG_TABLES[name](verdict, sources).filter(pl.col("object").is_in(objects))


def _write_part(
    verdict: Verdict, number: int, name: str, sources: pl.Series, folder: Path
) -> tuple[Part, bytes | None]:
    """Write one shard's rows. A worker that cannot reach the folder hands the file back instead."""
    part, content = pack(LONG_TABLES[name](verdict, sources), ranged=True)
    if not os.access(folder, os.W_OK):
        return part, content
    part_file(folder, number).write_bytes(content)
    return part, None
