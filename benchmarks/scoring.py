"""What the benchmarks of accuracy share: the public sets, a measure of calibration, and tables."""

import json

import numpy as np
import polars as pl


def public_sets(data, groups, only=()):
    """The name, description, claims and gold of each set of these groups."""
    for path in sorted(data.glob("*/about.json")):
        about, name = json.loads(path.read_text(encoding="utf-8")), path.parent.name
        if about.get("group") in groups and (not only or name in only):
            tables = (path.with_name(f"{table}.parquet") for table in ("claims", "gold"))
            yield name, about, *map(pl.read_parquet, tables)


def calibration_error(stated, right):
    """Over ten equal bins, in percent."""
    gaps = np.bincount(np.minimum(stated * 10, 9).astype(int), stated - right)
    return 100 * np.abs(gaps).sum() / len(right)


def markdown_tables():
    """A context in which tables print whole, as Markdown."""
    return pl.Config(
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=200,
        float_precision=1,
        tbl_formatting="MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    )
