"""What the exports share: one row a response, and one column a question."""

from dataclasses import dataclass, field, replace

import polars as pl

from veracity.errors import InputError
from veracity.read.cells import as_text
from veracity.read.exports.answers import decode_answers
from veracity.read.headers import USUAL_NAMES, WEAK_NAMES, find, listed, matching, named
from veracity.read.layout import Layout, Reading, Table
from veracity.read.shapes.common import by_role, flagged, implied_types, melt, not_ignored


@dataclass
class Export:
    """Where one tool keeps its claims. The user's flags overrule it."""

    tool: str
    table: Table
    source: str | None = None
    object: str | None = None
    answers: dict[str, str] = field(default_factory=dict)  # attribute -> header
    golds: dict[str, str] = field(default_factory=dict)  # attribute -> header
    types: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)

    @property
    def frame(self) -> pl.DataFrame:
        return self.table.frame

    @property
    def usual_object(self) -> list[str]:
        """The column, if any, that the user has added to name the objects. An id may count rows."""
        names = [name for name in USUAL_NAMES["object"] if name not in WEAK_NAMES]
        return matching(self.frame.columns, names, ids_first=True)[:1]

    def header(self, name: str) -> str | None:
        return find(self.frame.columns, name)

    def text(self, name: str) -> pl.Series:
        """A column as trimmed text; all null if the user has cut it."""
        if header := self.header(name):
            return as_text(self.frame[header])
        return pl.repeat(None, self.frame.height, dtype=pl.String, eager=True)

    def says(self, name: str, *words: str) -> pl.Series:
        return self.text(name).str.to_lowercase().is_in(words).fill_null(False)

    def add(self, column: pl.Series) -> str:
        self.table = replace(self.table, frame=self.frame.with_columns(column))
        return column.name

    def leave_out(self, rows: pl.Series, reason: str) -> None:
        if rows.any():
            self.left_out[reason] = self.left_out.get(reason, 0) + int(rows.sum())
            self.table = replace(self.table, frame=self.frame.filter(~rows))

    def identify_by(self, headers: list[str]) -> None:
        """Name each object by these columns together."""
        if len(headers) == 1:
            self.object = headers[0]
        elif headers:
            parts = pl.DataFrame([self.text(header).fill_null("") for header in headers])
            joined = pl.concat_str(pl.all().str.replace_all(r"[|\\]", r"\$0"), separator=" | ")
            self.object = self.add(parts.select(joined.alias(" | ".join(headers))).to_series())

    def answer_with_varying(self, headers: list[str]) -> None:
        """Where nothing marks the answers, they are the columns that vary within an object."""
        objects = self.text(self.object or "").alias("object")

        def varies(header: str) -> bool:
            pairs = pl.DataFrame([objects, self.text(header).alias("cell")])
            return pairs.n_unique() > objects.n_unique()

        found = [h for h in headers if h in self.answers.values() or varies(h)]
        if not found:
            # With one response an object, answers repeat and the data does not.
            repeating = [h for h in headers if self.text(h).n_unique() < objects.n_unique()]
            names = [name for name in USUAL_NAMES["value"] if name != "text"]
            found = matching(headers, names)[:1] or (repeating if len(repeating) == 1 else [])
        self.answers = {header: header for header in found}
        if data := [header for header in headers if header not in found]:
            self.notes.append(
                f"Taken for the task's data, being the same for every source: {listed(data)}. "
                "If one is the answer, pass --value."
            )


def read_export(export: Export, layout: Layout) -> Reading:
    frame, origin = export.frame, export.table.origin
    if frame.is_empty():
        reasons = " or ".join(export.left_out) or "empty"
        raise InputError(f"{origin} has no usable claims: all work in it is {reasons}.")
    columns = {"source": export.source or "", "object": export.object or ""}
    roles = ("source", "object", "attribute", "time", "weight")
    columns |= flagged(frame.columns, layout, origin, *roles)
    kept = set(not_ignored([*frame.columns, *export.answers], layout)) - set(columns.values())
    answers = {name: h for name, h in export.answers.items() if h in kept and name in kept}
    if layout.value is not None:
        name = find(list(export.answers), layout.value)
        header = (
            export.answers[name] if name else named(frame.columns, layout.value, "--value", origin)
        )
        answers = {next((a for a, h in export.answers.items() if h == header), header): header}

    cells, types, notes = {}, dict(export.types), [*export.table.notes, *export.notes]
    for name, header in answers.items():
        cells[name], kind, regions = decode_answers(frame[header])
        types |= {name: kind} if kind else {}
        if regions:
            export.left_out["boxes or spans"] = export.left_out.get("boxes or spans", 0) + regions
            if not cells[name].count():
                del cells[name]
    if not cells and "boxes or spans" in export.left_out:
        raise InputError(f"{origin} has only boxes or spans. Give choices, ratings or text.")
    for role in ("source", "object", "value"):
        if not (cells if role == "value" else columns[role]):
            raise InputError(
                f"{origin} looks like {export.tool}, but no column plainly holds the {role}. "
                f"Name one of {listed(frame.columns)} with --{role}."
            )
    shared = by_role(export.table, columns)
    types = {name: kind for name, kind in (implied_types(cells) | types).items() if name in cells}
    golds = {a: decode_answers(frame[h])[0] for a, h in export.golds.items() if a in cells}
    claims, gold = melt(shared, cells, "attribute"), None
    if any(column.count() for column in golds.values()):
        gold = _undisputed(melt({"object": shared["object"]}, golds, "attribute"))
        notes.append(f"The export gives {len(gold):,} known answers, which stand as gold.")
    columns["value"] = ", ".join(answers[name] for name in cells)
    if len(cells) > 1:
        columns["attribute"] = "header"
    elif "attribute" in shared:
        claims, gold, types = pl.DataFrame({**shared, "value": as_text(*cells.values())}), None, {}
    else:
        claims, types = claims.drop("attribute"), dict(zip([""], types.values(), strict=False))
        gold = None if gold is None else gold.drop("attribute")
    notes.insert(0, f"Read as {export.tool}.")
    return Reading(claims, origin, columns, notes, export.left_out, gold, types)


def _undisputed(gold: pl.DataFrame) -> pl.DataFrame:
    gold = pl.DataFrame([as_text(column) for column in gold]).drop_nulls().unique()
    return gold.filter(pl.len().over("object", "attribute") == 1).sort("object", "attribute")
