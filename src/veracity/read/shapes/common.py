"""What every shape needs: the columns that flags name, and melting many columns into one."""

from collections.abc import Mapping

import polars as pl

from veracity.read.cells import as_ids, as_values, is_list, spell
from veracity.read.headers import find, named
from veracity.read.layout import Layout, Table
from veracity.values import parse_numbers

ROLES = ("source", "object", "attribute", "value", "time", "weight")
_HEAVIEST = 1e15  # larger weights overflow in some methods


def flagged(headers: list[str], layout: Layout, origin: str, *roles: str) -> dict[str, str]:
    """The header that the user named for each of `roles`. `key` names the object too."""
    found = {}
    for role in roles:
        flag = "key" if role == "object" and layout.object is None else role
        if (name := getattr(layout, flag)) is not None:
            found[role] = named(headers, name, f"--{flag}", origin)
    return found


def not_ignored(headers: list[str], layout: Layout) -> list[str]:
    ignored = {find(headers, str(name)) for name in layout.ignore}
    return [header for header in headers if header not in ignored]


def by_role(table: Table, columns: Mapping[str, str]) -> dict[str, pl.Series]:
    """The named columns, each in the type that its role takes."""

    def convert(role: str, series: pl.Series) -> pl.Series:
        if role == "weight":
            return parse_numbers(series, table.origin, low=0, high=_HEAVIEST, default=1)
        if role == "time":
            return series
        return as_values(series) if role == "value" else as_ids(series)

    return {role: convert(role, table.frame[header]) for role, header in columns.items()}


def melt(
    shared: Mapping[str, pl.Series], cells: Mapping[str, pl.Series], role: str
) -> pl.DataFrame:
    """One row for each filled cell. The name of its column fills `role`."""
    columns = {name: as_values(series) for name, series in cells.items()}
    filled = {name: series for name, series in columns.items() if series.count()} or columns
    dtypes = {series.dtype for series in filled.values()}
    if len(dtypes) > 1:
        # pandas turns the integer columns that have gaps into floats.
        numeric = role != "attribute" and all(dtype.is_numeric() for dtype in dtypes)
        filled = {n: s.cast(pl.Float64) if numeric else spell(s) for n, s in filled.items()}
    values = pl.concat([series.alias("value") for series in filled.values()])
    height = len(values) // len(filled)
    at = values.is_not_null().arg_true()
    parts = {name: series.gather(at % height) for name, series in shared.items()}
    parts |= {role: pl.Series(list(filled)).gather(at // height), "value": values.gather(at)}
    return pl.DataFrame({name: parts[name] for name in ROLES if name in parts})


def implied_types(cells: Mapping[str, pl.Series]) -> dict[str, str]:
    """What the type of each column says of its values, which melting to text would lose."""
    types = {}
    for name, series in cells.items():
        if is_list(series):
            types[name] = "set"
        elif series.dtype.is_float() and (series.drop_nans() % 1 != 0).any():
            types[name] = "measure"
    return types


def constant(text: str, height: int) -> pl.Series:
    return pl.repeat(text, height, dtype=pl.String, eager=True)
