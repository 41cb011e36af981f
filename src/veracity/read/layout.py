"""What the user says about the input, and what reading it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How to find the claims in the input. Whatever is left unset is inferred."""

    source: str | None = None
    object: str | None = None
    attribute: str | None = None
    value: str | None = None
    time: str | None = None
    weight: str | None = None
    wide: bool = False
    """One row an object and one column a source."""
    key: str | None = None
    """The column that names the object, in a wide table or in tables of records."""
    by_file: bool = False
    """A file with no source column is the source that its stem names, even if it comes alone."""
    ignore: Sequence[str] = ()
    """Columns that hold no claims."""
    header: bool = True
    """False for a bare matrix, whose rows and columns are then numbered from 0."""
    transposed: bool = False
    """A wide table with one row a source and one column an object."""
    abstain: str | int | None = None
    """The value that means "no answer". The empty text says that there is none."""
    gold_source: str | None = None
    """The source, such as a column of a wide table, that holds known answers."""
    sheet: str | None = None
    query: str | None = None
    separator: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.ignore, str) or self.ignore is None:
            super().__setattr__("ignore", (self.ignore,) if self.ignore else ())


@dataclass(frozen=True)
class Table:
    """One table as it was read, before any column has a role."""

    frame: pl.DataFrame
    origin: str
    """What to call the table in a message."""
    notes: list[str] = field(default_factory=list)
    name: str = ""
    """What to call the table as a source: the stem of its file."""
    matrix: bool = False
    """Whether it came as a bare matrix, so that its headers are only positions."""


@dataclass(frozen=True)
class Reading:
    """The claims in the input, and an account of how they were found."""

    table: pl.DataFrame
    """Columns source, object, [attribute], value, [time], [weight]. Blanks may remain."""
    origin: str
    columns: dict[str, str] = field(default_factory=dict)
    """For each role, the header it came from or a description such as "file name"."""
    notes: list[str] = field(default_factory=list)
    """What was assumed, and how to override it."""
    left_out: dict[str, int] = field(default_factory=dict)
    """How many rows were left out, by reason."""
    gold: pl.DataFrame | None = None
    """Known answers inside the input: object, [attribute], value."""
    types: dict[str, str] = field(default_factory=dict)
    """The value type that the format implies, by attribute; "" stands for all."""
    fields: list[str] = field(default_factory=list)
    """The attributes in the order of their columns, where each has a column."""
    order: list[str] = field(default_factory=list)
    """The sources in the order of their files or columns, where each has one."""
    abstains: dict[str, bool] = field(default_factory=dict)
    """For a value that may stand for no answer, whether the input shows that it does."""
    near_keys: pl.DataFrame | None = None
    """Keys that nearly match across sources and were kept apart: object, other."""
    rowwise: bool = False
    """Whether each row was a claim by itself, so that any slice of the input reads alike."""
    records: bool = False
    """Whether the input had one row a record, so that golden records are wanted back."""
