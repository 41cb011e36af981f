"""Tables that are already in memory: Polars, pandas, Arrow and NumPy."""

from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any, cast

import polars as pl

from veracity.errors import InputError
from veracity.read import limits
from veracity.read.cells import column_of
from veracity.read.headers import distinct
from veracity.read.layout import Table

Choose = Callable[[list[str]], list[str]]
"""Given all the headers of a table, those that are worth converting."""


def library_of(data: object) -> str | None:
    """The library whose table `data` is, if it is one."""
    for kind in type(data).__mro__:
        library = kind.__module__.partition(".")[0]
        if library in ("polars", "pandas", "pyarrow", "numpy"):
            return library
    return "arrow stream" if hasattr(data, "__arrow_c_stream__") else None


def from_frame(data: Any, origin: str, choose: Choose) -> Table:
    library = library_of(data)
    if library == "numpy":
        return _from_numpy(data, origin)
    if library == "pandas":
        return Table(_from_pandas(data, choose), origin)
    if isinstance(data, pl.Series):
        data = data.to_frame()
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        headers = data.collect_schema().names()
    elif hasattr(data, "column_names"):
        headers = data.column_names
    else:
        return from_frame(pl.DataFrame(data), origin, choose)
    names = distinct(headers)
    position = {name: at for at, name in enumerate(names)}
    chosen = choose(names)
    positions = [position[name] for name in chosen]
    if library == "polars":
        frame = data.lazy().select(pl.nth(positions)).collect() if chosen else pl.DataFrame()
        frame.columns = chosen
    else:
        frame = _from_arrow(data.select(positions).rename_columns(chosen))
    return Table(frame, origin)


def _from_arrow(table: Any) -> pl.DataFrame:
    """Unlike `pl.DataFrame`, this does not copy every column to join its chunks."""
    return cast("pl.DataFrame", pl.from_arrow(table, rechunk=False))


def _from_pandas(data: Any, choose: Choose) -> pl.DataFrame:
    if data.ndim == 1:
        # A series of known answers, as crowd-kit keeps them, is indexed by object.
        data = data.rename("value").to_frame()
        if data.index.names == [None]:
            data = data.rename_axis("object")
    index = data.index
    # Headers are tuples after a pivot that names its values; the last part tells them apart.
    headers = [str(label[-1] if isinstance(label, tuple) else label) for label in data.columns]
    counts_rows = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    levels = [
        level
        for level, name in enumerate(index.names)
        if (not counts_rows if name is None else str(name) not in headers)
    ]
    labels = [index.names[level] for level in levels]
    names = distinct([*(None if label is None else str(label) for label in labels), *headers])
    chosen = set(choose(names))
    return pl.DataFrame(
        _from_pandas_column(
            name,
            index.get_level_values(levels[at]).to_series()
            if at < len(levels)
            else data.iloc[:, at - len(levels)],
        )
        for at, name in enumerate(names)
        if name in chosen
    )


def _from_pandas_column(name: str, column: Any) -> pl.Series:
    from pandas.api.types import infer_dtype

    if column.dtype == object and infer_dtype(column, skipna=False) == "string":
        return pl.Series(name, column.to_numpy(), pl.String)  # quicker than by way of Arrow
    held = column.cat.categories if column.dtype == "category" else column
    # Arrow would refuse a column of mixed Python objects, or quietly turn some into others.
    regular = held.dtype != object or infer_dtype(held) == "string"
    foreign = str(held.dtype).startswith(("period", "interval", "Sparse", "complex"))
    if regular and not foreign and find_spec("pyarrow"):
        import pyarrow as pa

        return _from_arrow(pa.table({name: pa.array(column)})).to_series()
    cells = column.astype(object).where(column.notna(), None).tolist()
    return column_of(name, [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells])


def _from_numpy(array: Any, origin: str) -> Table:
    if array.dtype.names:
        columns = (column_of(name, array[name].tolist()) for name in array.dtype.names)
        return Table(pl.DataFrame(columns), origin)
    if array.ndim != 2:
        raise InputError(f"{origin} has the shape {array.shape}. Give one of objects by sources.")
    limits.check_width(array.shape[1], origin)
    names = [str(position) for position in range(array.shape[1])]
    if array.dtype.kind in "biuf" and not hasattr(array, "mask"):
        frame = pl.from_numpy(array, schema=names, orient="row")
    else:
        frame = pl.DataFrame(map(column_of, names, array.T.tolist()))
    return Table(frame, origin, matrix=True)


def like(data: object) -> Callable[[pl.DataFrame], Any]:
    """A function that turns a Polars table into the kind of table that `data` is or holds."""
    if isinstance(data, Mapping | list | tuple):
        data = next(iter(data.values() if isinstance(data, Mapping) else data), None)
    library = library_of(data)
    if library == "pandas":
        return _to_pandas
    return pl.DataFrame.to_arrow if library == "pyarrow" else _unchanged


def _to_pandas(frame: pl.DataFrame) -> Any:
    import pandas as pd

    if find_spec("pyarrow"):
        return frame.to_pandas()
    return pd.DataFrame(frame.to_dict(as_series=False))


def _unchanged(frame: pl.DataFrame) -> pl.DataFrame:
    return frame
