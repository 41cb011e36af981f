"""The saved result: a folder of tables for people, and Parquet and JSON for veracity."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from veracity.claims.schema import Attribute
from veracity.errors import InputError, OptionError, OutputError
from veracity.progress import announce
from veracity.result.outcome import Outcome
from veracity.result.parts import Part, pack
from veracity.result.records import golden_records
from veracity.result.saved.manifest import MANIFEST, Listed, Manifest
from veracity.result.saved.opening import DATA, Stored
from veracity.result.saved.replacing import locked, replacing_folder
from veracity.write import write_table
from veracity.write.workbook import MAX_ROWS

FORMATS = ("csv", "parquet", "xlsx")
REPORT = "report.html"

_LABELS = "labels.parquet"
_SUPERSEDED = "superseded.parquet"


def check_destination(path: str | os.PathLike[str], format: str = "csv") -> None:
    """Refuse a place that holds something other than a result."""
    if format not in FORMATS:
        raise OptionError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}.")
    folder = Path(path)
    if not folder.exists() or (folder / MANIFEST).is_file():
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise OutputError(
            f"{path} exists and is not a veracity result, so it is left alone. "
            "Give -o a new or empty folder."
        )


def save(outcome: Outcome, path: str | os.PathLike[str], format: str = "csv") -> None:
    check_destination(path, format)
    announce("writing the result")
    folder = Path(path)
    with locked(folder), replacing_folder(folder, own=_own_files(folder, format)) as draft:
        data, long = draft / DATA, {}
        for name in outcome.long.names:
            (data / name).mkdir(parents=True)
            long[name] = outcome.long.write(name, data / name)
        attributes, void = outcome.attributes, outcome.long.superseded
        Manifest(
            about=outcome.about,
            attributes=[Listed(each.name, each.typing, len(each.labels)) for each in attributes],
            format=format,
            labels=_write(pl.concat([each.labels for each in attributes]), data / _LABELS),
            long=long,
            tables=_write_all(outcome.tables, data / "tables"),
            memory=_write_all(outcome.memory, data / "memory"),
            superseded=None if void is None else _write(void, data / _SUPERSEDED),
        ).write(draft)

        stored = Stored(draft, long, void)
        write_table(stored.scan("values"), draft / f"values.{format}")
        if sum(part.rows for part in long["facts"]) <= MAX_ROWS:  # more would not open as a sheet
            write_table(stored.scan("facts"), draft / f"facts.{format}")
        if outcome.about.fields:
            write_table(golden_records(replace(outcome, long=stored)), draft / f"records.{format}")
        for name, table in outcome.tables.items():
            write_table(table, draft / f"{name}.{format}")


def check_saved(path: str | os.PathLike[str]) -> None:
    folder = Path(path)
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(
            f"{path} is not a veracity result: {cause}. Give the folder that veracity fuse wrote."
        )


def open_saved(path: str | os.PathLike[str]) -> Outcome:
    check_saved(path)
    folder = Path(path).absolute()
    manifest = Manifest.read(folder)
    stored, data = Stored(folder, manifest.long), folder / DATA
    stored.check_complete()
    if manifest.superseded:
        stored = replace(stored, superseded=stored.read(data / _SUPERSEDED, manifest.superseded))
    tables, memory = (
        {name: stored.read(data / kind / f"{name}.parquet", part) for name, part in parts.items()}
        for kind, parts in (("tables", manifest.tables), ("memory", manifest.memory))
    )
    labels = stored.read(data / _LABELS, manifest.labels)
    return Outcome(manifest.about, tuple(_attributes(manifest, labels)), stored, tables, memory)


def _write(table: pl.DataFrame, file: Path) -> Part:
    part, content = pack(table)
    file.write_bytes(content)
    return part


def _write_all(tables: Mapping[str, pl.DataFrame], folder: Path) -> dict[str, Part]:
    folder.mkdir()
    return {name: _write(table, folder / f"{name}.parquet") for name, table in tables.items()}


def _attributes(manifest: Manifest, labels: pl.DataFrame) -> Iterator[Attribute]:
    start = 0
    for each in manifest.attributes:
        yield Attribute(each.name, each.typing, labels.slice(start, each.labels))
        start += each.labels


def _own_files(folder: Path, format: str) -> set[str]:
    """What the result now in `folder` consists of. Anything else there is the user's."""
    try:
        manifest = Manifest.read(folder)
        tables, format = list(manifest.tables), manifest.format
        tables += ["records"] if manifest.about.fields else []
    except InputError:
        tables = [file.stem for file in (folder / DATA / "tables").glob("*.parquet")]
    names = ["values", "facts", "sources", "dependence", *tables]
    return {MANIFEST, DATA, REPORT, *(f"{name}.{format}" for name in names)}
