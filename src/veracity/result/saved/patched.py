"""Long tables in which some objects have been judged again."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from veracity.result.outcome import LongTables
from veracity.result.parts import Part, pack, part_file, stack
from veracity.result.saved.opening import Stored


@dataclass(frozen=True, eq=False)
class Patched:
    """The parts of `base` without the objects in `dropped`, and then those of `patch`."""

    base: LongTables
    dropped: pl.Series
    patch: LongTables

    @property
    def names(self) -> Collection[str]:
        return self.base.names

    @property
    def superseded(self) -> pl.DataFrame | None:
        if self.dropped.is_empty():
            return self.base.superseded
        parts = enumerate(self.base.parts("values"))
        places = pl.concat(part.select("object", part=number) for number, part in parts)
        void = places.filter(self._is_dropped).unique(maintain_order=True)
        return void if (earlier := self.base.superseded) is None else pl.concat([earlier, void])

    def scan(self, name: str) -> pl.LazyFrame:
        kept = self.base.scan(name).filter(~self._is_dropped)
        return pl.concat([kept, self.patch.scan(name)], how="diagonal_relaxed")

    def parts(self, name: str) -> Iterator[pl.DataFrame]:
        yield from (part.filter(~self._is_dropped) for part in self.base.parts(name))
        yield from self.patch.parts(name)

    def about(self, name: str, objects: Collection[str]) -> pl.DataFrame:
        kept = self.base.about(name, set(objects).difference(self.dropped))
        return stack([kept, self.patch.about(name, objects)])

    def write(self, name: str, folder: Path) -> list[Part]:
        """The earlier files stay as they are; `superseded` tells which of their rows are void."""
        base = self.base
        parts = list((base.link if isinstance(base, Stored) else base.write)(name, folder))
        for table in self.patch.parts(name):
            part, content = pack(table, ranged=True)
            part_file(folder, len(parts)).write_bytes(content)
            parts.append(part)
        return parts

    @cached_property
    def _is_dropped(self) -> pl.Expr:
        return pl.col("object").is_in(self.dropped.implode())
