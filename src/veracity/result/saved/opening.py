"""Read the files of a saved result. Each is checked against the manifest before it is used."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import polars as pl

from veracity.result.parts import Part, part_file, stack
from veracity.result.saved.manifest import damaged

DATA = "data"

Rows = TypeVar("Rows", pl.DataFrame, pl.LazyFrame)


@dataclass(frozen=True, eq=False)
class Stored:
    """Long tables in a saved result."""

    folder: Path
    listed: Mapping[str, list[Part]]
    superseded: pl.DataFrame | None = None
    checked: dict[Path, tuple[int, int, int]] = field(default_factory=dict)

    @property
    def names(self) -> Collection[str]:
        return self.listed

    def scan(self, name: str) -> pl.LazyFrame:
        scans = []
        for file, part in self._files(name):
            if self.checked.get(file) != (state := self._state(file, part)):
                self.read(file, part, rows=0)
                self.checked[file] = state
            scan = pl.scan_parquet(file, glob=False, hive_partitioning=False)
            scans.append(self._current(scan, file))
        return pl.concat(scans, how="diagonal_relaxed")

    def parts(self, name: str) -> Iterator[pl.DataFrame]:
        return (self._current(self.read(file, part), file) for file, part in self._files(name))

    def about(self, name: str, objects: Collection[str]) -> pl.DataFrame:
        in_order, found = sorted(objects), []
        for file, part in self._files(name):
            if own := part.may_hold(in_order):
                rows = self.read(file, part).filter(pl.col("object").is_in(own))
                found.append(self._current(rows, file))
        return stack(found or [pl.DataFrame()])

    def write(self, name: str, folder: Path) -> list[Part]:
        for file, part in self._files(name):
            (folder / file.name).write_bytes(self._content(file, part))
        return self.listed[name]

    def link(self, name: str, folder: Path) -> list[Part]:
        """As `write`, but sharing the files where the disk can."""
        for file, part in self._files(name):
            content = self._content(file, part)
            try:
                (folder / file.name).hardlink_to(file)
            except OSError:
                (folder / file.name).write_bytes(content)
        return self.listed[name]

    def check_complete(self) -> None:
        """Notice a missing or cut file at once, without reading any."""
        for name in self.listed:
            for file, part in self._files(name):
                self._state(file, part)

    def read(self, file: Path, part: Part, rows: int | None = None) -> pl.DataFrame:
        try:
            return pl.read_parquet(self._content(file, part), n_rows=rows)
        except pl.exceptions.PolarsError as error:
            raise self._damaged(file, "is not a Parquet file") from error

    def _current(self, rows: Rows, file: Path) -> Rows:
        if self.superseded is None:
            return rows
        void = self.superseded.filter(part=int(file.stem))["object"]
        return rows.filter(~pl.col("object").is_in(void.implode())) if len(void) else rows

    def _files(self, name: str) -> list[tuple[Path, Part]]:
        place = self.folder / DATA / name
        return [(part_file(place, number), part) for number, part in enumerate(self.listed[name])]

    def _content(self, file: Path, part: Part) -> bytes:
        self._state(file, part)
        try:
            content = file.read_bytes()
        except OSError as error:
            raise self._damaged(file, f"cannot be read ({error.strerror})") from error
        if not part.matches(content):
            raise self._damaged(file, _CHANGED)
        return content

    def _state(self, file: Path, part: Part) -> tuple[int, int, int]:
        try:
            found = file.stat()
        except OSError as error:
            raise self._damaged(file, "is missing") from error
        if found.st_size != part.size:
            raise self._damaged(file, _CHANGED)
        return found.st_ino, found.st_mtime_ns, found.st_ctime_ns

    def _damaged(self, file: Path, cause: str) -> Exception:
        return damaged(self.folder, f"{file.relative_to(self.folder).as_posix()} {cause}")


_CHANGED = "was cut short or changed (if a later run replaced the folder, open it again)"
