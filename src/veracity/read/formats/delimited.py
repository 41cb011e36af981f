"""CSV and TSV, as programs write them and as spreadsheets save them."""

import csv
import io
import re
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from veracity.errors import InputError, OptionError
from veracity.read import limits
from veracity.read.formats import grid
from veracity.read.headers import usual_count
from veracity.read.layout import Layout, Table

# A comma comes late because it also stands inside the numbers of files that the others separate.
_SEPARATORS = "\t;,|"
_SAMPLE_BYTES = 2**21
_DECLARATION = re.compile(rb'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n|\n|\r)', re.IGNORECASE)
_COMMENTS = re.compile(rb"(?:[#%](?: [^\r\n]*)?\r?\n)+")
_RULE = re.compile(r"[ :+-]*---[ :+-]*")  # under the header of a Markdown table
_AS_R_WRITES = re.compile(r'(?:"[^"]*+"?|NA|TRUE|FALSE|[\d\s.,;:e+-])*+\w{0,4}')
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def read_delimited(text: bytes, origin: str, layout: Layout) -> Table:
    # The module's own limit is lower than real cells, and is shared by the whole process.
    csv.field_size_limit(2**31 - 1)
    text, declared = _without_preamble(text, layout.header)
    sample = text[:_SAMPLE_BYTES].decode(errors="ignore")
    separator = _given_separator(layout.separator) if layout.separator else declared
    separator = separator or _likeliest_separator(sample, layout.header)
    if _is_from_r(sample):
        text = _without_bare_na(text, separator)
    top = _top_rows(sample, separator)
    limits.check_width(max(map(len, top), default=0), origin)
    at = (
        grid.header_position(top) if layout.header else next((i for i, r in enumerate(top) if r), 0)
    )
    body = _parse_quickly(text, sample, separator, at, len(top[at])) if top else None
    if not layout.header:
        # Polars reads a blank line as a row of gaps, which would shift the row numbers.
        if body is None or body.to_series().has_nulls():
            body = _as_grid([row for row in _parse(text, separator, origin) if row], origin)
        return grid.numbered(body, origin)
    if body is None:
        top = _parse(text, separator, origin, header=at)
        body = _as_grid(top[at:], origin)
    if any(cell and cell != cell.strip() for cell in body.row(0)[1:]):  # laid out for the eye
        body = body.select(pl.all().str.strip_chars().replace("", None))
    if separator == "|" and len(body) > 1 and _RULE.fullmatch("".join(filter(None, body.row(1)))):
        body = body[1:]
    return grid.titled(body[1:], top[at], top[:at], origin)


def _without_preamble(text: bytes, has_header: bool) -> tuple[bytes, str | None]:
    """The text without a `sep=` line and comments, and the separator that it declares.

    Blank lines stand in for them, so that messages count lines as an editor does.
    """
    if declared := _DECLARATION.match(text):
        text = b"\n" + text[declared.end() :]
    if comments := _COMMENTS.match(text):
        remarks = comments[0].splitlines()
        # The last one may be the header itself, as NumPy writes it.
        named = has_header and usual_count(re.split(r"[#,;\t]", remarks[-1].decode())) >= 2
        header = remarks[-1][2:] + b"\n" if named else b"\n"
        text = b"\n" * (len(remarks) - 1) + header + text[comments.end() :]
    return text, declared[1].decode() if declared else None


def _is_from_r(sample: str) -> bool:
    """R puts quotes around all text, and none around the NA that marks a gap."""
    header, _, rows = sample[: 2**16].partition("\n")
    return header.startswith('"') and '"' in rows and bool(_AS_R_WRITES.fullmatch(rows))


def _without_bare_na(text: bytes, separator: str) -> bytes:
    edge = re.escape(separator.encode()) + rb"\r\n"
    bare = re.compile(rb"NA(?<=[%b]NA)(?![^%b])" % (edge, edge))
    if not bare.search(text):
        return text
    pieces = text.split(b'"')
    pieces[::2] = [bare.sub(b"", piece) if b"NA" in piece else piece for piece in pieces[::2]]
    return b'"'.join(pieces)


def _given_separator(given: str) -> str:
    separator = _NAMED_SEPARATORS.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise OptionError(f"--separator takes one character, 'tab' or 'space', not {given!r}.")
    return separator


def _top_rows(sample: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(sample, newline="")
    return list(
        islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), grid.TOP_ROWS)
    )


def _likeliest_separator(sample: str, has_header: bool) -> str:
    """The separator under which the header names usual columns and most rows fit below it."""

    def fit(separator: str) -> tuple[bool, float]:
        rows = [row for row in _top_rows(sample, separator) if row]
        at = grid.header_position(rows) if has_header else 0
        if not rows or len(rows[at]) < 2:
            return False, 0.0
        # A short row is some evidence; a long one, or a quote left inside a cell, is against.
        width = len(rows[at])
        fitting = sum(
            (1.0 if len(row) == width else 0.9) * (0.5 if row[0].count('"') > 1 else 1.0)
            for row in rows[at:]
            if len(row) > 1 and not any(row[width:])
        )
        return usual_count(rows[at]) >= 2, fitting / len(rows)

    fits = {separator: fit(separator) for separator in _SEPARATORS if separator in sample}
    best = max(fits, key=fits.__getitem__, default=",")
    return best if fits.get(best, (False, 0.0)) > (False, 0.3) else ","


def _parse_quickly(
    text: bytes, sample: str, separator: str, header: int, width: int
) -> pl.DataFrame | None:
    """The rows from the header on, or None if they are not regular enough for Polars."""
    # Polars knows neither a space before a quote nor lines that end in a lone carriage return.
    unquoted = '"'.join(sample.split('"')[::2])
    if not width or f'{separator} "' in unquoted or re.search(r"\r(?!\n|\Z)", unquoted):
        return None
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    list(islice(reader, header))
    try:
        frame = pl.read_csv(
            text,
            has_header=False,
            separator=separator,
            skip_lines=reader.line_num,
            schema={str(position): pl.String for position in range(width)},
        )
    except pl.exceptions.PolarsError:
        return None
    # Polars accepts stray quotes, which can swallow the lines between them.
    if b'"' in text:
        lines = _count_breaks(text) + (not text.endswith(b"\n")) - reader.line_num
        if (lines > frame.height or separator == "\t") and not _is_well_quoted(text, separator):
            return None
    return frame


def _count_breaks(text: bytes) -> int:
    """Several times quicker than `bytes.count`."""
    pieces = np.array_split(np.frombuffer(text, np.uint8), len(text) // 2**18 + 1)
    return sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)


def _is_well_quoted(text: bytes, separator: str) -> bool:
    end = f"\\x{ord(separator):02x}"
    cell = f'(?:"(?:[^"]|"")*"|[^"{end}\\n]*)'
    pattern = rf"\A(?:{cell}(?:{end}|\r?\n))*{cell}\z"
    return pl.Series([text]).cast(pl.String).str.contains(pattern)[0]


def _parse(text: bytes, separator: str, origin: str, header: int | None = None) -> list[list[str]]:
    """Every row, slowly. This reads stray quotes, and can name the line that is at fault."""
    # Programs often write tab-separated text with no quoting, so a quote there may be just a quote.
    quotings = (csv.QUOTE_MINIMAL, csv.QUOTE_NONE) if separator == "\t" else (csv.QUOTE_MINIMAL,)
    quoting: Any
    for quoting in quotings:
        lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
        reader = csv.reader(
            lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
        )
        rows: list[list[str]] = []
        line = 1
        try:
            for row in reader:
                if header is not None and len(rows) > header:
                    width = len(rows[header])
                    if len(row) > width and "".join(row[width:]).strip():
                        raise InputError(
                            f"{origin}, line {line}: {len(row)} cells under a header of {width}. "
                            f"Put quotes around a value that holds {separator!r}, or name the "
                            "right separator with --separator."
                        )
                    del row[width:]
                rows.append(row)
                line = reader.line_num + 1
        except csv.Error:
            continue
        return rows
    raise InputError(
        f"{origin}, line {line}: a quoted cell is not closed, or text follows its closing quote. "
        'Write a quote inside a quoted cell twice, as in "5"" nail".'
    )


def _as_grid(rows: list[list[str]], origin: str) -> pl.DataFrame:
    width = max(map(len, rows), default=0)
    if not width:
        raise grid.empty(origin)
    limits.check_width(width, origin)
    return grid.from_rows(rows, width)
