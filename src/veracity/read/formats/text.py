"""Bytes as UTF-8."""

from veracity.errors import InputError, OptionError

# UTF-16 and UTF-32 are known by their byte-order marks.
_UNMARKED = ["utf-8", "windows-1252"]
_ANY_BYTES = "latin-1"  # Ends the search, so that what the others cannot read is refused.


def as_utf8(raw: bytes, origin: str, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text in `raw` as UTF-8 with no byte-order mark, and a note if its encoding is a guess."""
    notes = []
    if encoding:
        try:
            raw = raw.decode(encoding).removeprefix("\ufeff").encode()
        except LookupError:
            raise OptionError(f"--encoding {encoding} is unknown. Try utf-8 or cp1250.") from None
        except UnicodeError as error:
            raise InputError(f"{origin} is not {encoding} text. Check --encoding.") from error
    elif not raw.isascii():
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(raw, user_encodings=[*_UNMARKED, _ANY_BYTES])
        used = decoded.original_encoding or ""
        if not used.startswith(("utf", *_UNMARKED)):
            raise InputError(f"{origin} is not UTF-8 text. Name its encoding with --encoding.")
        if used == "windows-1252":
            notes.append(f"{origin} was read as Windows-1252. If it is not, pass --encoding.")
        # Files that were joined end to end keep a mark each.
        raw = (decoded.unicode_markup or "").replace("\n\ufeff", "\n").encode()
    if b"\0" in raw[:4096]:
        raise InputError(
            f"{origin} has NUL bytes, so it is not text or is UTF-16 with no byte-order mark. "
            "Give CSV, TSV, xlsx, JSON, Parquet or SQLite, or name its encoding with --encoding."
        )
    return raw, notes
