"""Write xlsx. Text is stored as text, so it never becomes a formula, a link or a number."""

import io
import math
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
import polars.selectors as cs

from veracity.errors import OutputError

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL = 32_767
_MAX_EXACT_INTEGER = 10**15


def check_fits(frame: pl.DataFrame, name: str) -> None:
    """Refuse a table that Excel would cut short."""
    texts = frame.select((cs.string() | cs.categorical()).cast(pl.String))
    # Excel counts in UTF-16, where an emoji is two characters.
    lengths = pl.all().str.len_chars() + pl.all().str.count_matches(r"[^\x00-\x{FFFF}]")
    longest = [column[0] or 0 for column in texts.select(lengths.max())]
    for what, size, limit in (
        ("rows", frame.height, MAX_ROWS),
        ("columns", frame.width, MAX_COLUMNS),
        ("characters in a cell", max(longest, default=0), MAX_CELL),
    ):
        if size > limit:
            raise OutputError(
                f"{Path(name).name} would have {size:,} {what}, and Excel holds {limit:,}. "
                "Write CSV or Parquet instead."
            )


def write_workbook(frame: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = io.BytesIO()
    # XlsxWriter leaves its temporary files behind, and open, when it fails.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Not as a context, which would still pack the workbook after an interrupt.
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        try:
            with sheet.row_data_fh:
                _fill(book, sheet, frame)
                book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _fill(book: Any, sheet: Any, frame: pl.DataFrame) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    # The text format also keeps what people type into an empty cell, such as 007.
    text = book.add_format({"num_format": "@"})
    for column, dtype in enumerate(frame.dtypes):
        is_text = not (dtype.is_numeric() or dtype == pl.Boolean)
        sheet.set_column(column, column, 18, text if is_text else None)
    for row, cells in enumerate(chain([frame.columns], frame.iter_rows())):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                _write_text(sheet, row, column, cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif _is_exact_number(cell):
                sheet.write_number(row, column, cell)
            elif cell is not None and cell == cell:
                _write_text(sheet, row, column, str(cell))


def _is_exact_number(cell: object) -> bool:
    if isinstance(cell, int):
        return abs(cell) < _MAX_EXACT_INTEGER
    return isinstance(cell, float) and math.isfinite(cell)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup and would store it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
