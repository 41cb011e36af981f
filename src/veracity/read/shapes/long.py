"""One row a claim."""

import polars as pl

from veracity.errors import InputError
from veracity.read.cells import as_text, is_list
from veracity.read.headers import USUAL_NAMES, WEAK_NAMES, fold, listed, matching
from veracity.read.layout import Layout, Reading, Table
from veracity.read.shapes.common import ROLES, by_role, constant, flagged, not_ignored


def candidates(headers: list[str], layout: Layout, origin: str) -> dict[str, list[str]]:
    """For each role that some column can fill, those columns, best first."""
    found = {role: [h] for role, h in flagged(headers, layout, origin, *ROLES).items()}
    free = [header for header in not_ignored(headers, layout) if [header] not in found.values()]
    for role, names in USUAL_NAMES.items():
        if role not in found and (hits := matching(free, names, ids_first=role != "value")):
            found[role] = hits
    return {role: found[role] for role in ROLES if role in found}


def read_long(table: Table, layout: Layout, *, one_of_many: bool) -> Reading:
    frame, origin = table.frame, table.origin
    found = candidates(frame.columns, layout, origin)
    by_name = one_of_many and "source" not in found
    required = ("object", "value") if by_name else ("source", "object", "value")
    if missing := [role for role in required if role not in found]:
        if frame.width == 1 and " " in frame.columns[0]:
            raise InputError(
                f"{origin} has only the column {listed(frame.columns)}. If spaces separate its "
                "columns, pass --separator space."
            )
        raise InputError(
            f"{origin}: cannot tell which column holds the {' or the '.join(missing)}. Its columns "
            f"are {listed(frame.columns)}. Pass {' '.join(f'--{role} COL' for role in missing)}; "
            "or --wide --key COL if each source has a column, or --key COL if each has a file."
        )
    columns = {role: headers[0] for role, headers in found.items()}
    _check_distinct(table, columns, layout)
    notes = list(table.notes)
    for role, (chosen, *others) in found.items():
        if rivals := [header for header in others if fold(header) not in WEAK_NAMES]:
            if role in ("source", "object") and fold(chosen) != role:
                _check_same_claims(table, columns, role, rivals)
            notes.append(
                f"The {role} is {chosen!r}, not {listed(rivals)}. Change it with --{role}."
            )
    parts = by_role(table, columns)
    if by_name:
        parts = {"source": constant(table.name, frame.height), **parts}
        columns = {"source": "file name", **columns}
    types = {"": "set"} if is_list(frame[columns["value"]]) else {}
    return Reading(pl.DataFrame(parts), origin, columns, notes, types=types, rowwise=not by_name)


def _check_distinct(table: Table, columns: dict[str, str], layout: Layout) -> None:
    """Each role needs a column of its own, and one that cannot be mistaken."""
    frame, roles = table.frame, [role for role in USUAL_NAMES if role in columns]
    for role in roles:
        header = columns[role]
        if (first := next(other for other in roles if columns[other] == header)) != role:
            raise InputError(
                f"{table.origin}: {header!r} cannot be both the {first} and the {role}. "
                f"Name another column with --{first} or --{role}."
            )
        twin = frame.get_column(f"{header} (2)", default=None)
        if twin is not None and getattr(layout, role) is None and not twin.equals(frame[header]):
            raise InputError(
                f"{table.origin} has the column {header!r} twice, with different cells. "
                f"Choose one with --{role} {header!r} or --{role} {twin.name!r}."
            )


def _check_same_claims(table: Table, columns: dict[str, str], role: str, rivals: list[str]) -> None:
    """Refuse to guess when a passed-over column tells apart rows that would become one claim."""
    keys = {columns[key] for key in ("source", "object", "attribute", "time") if key in columns}
    top = pl.DataFrame([as_text(column) for column in table.frame.head(10_000)[[*keys, *rivals]]])
    for rival in rivals:
        if top.n_unique([*keys, rival]) > 1.2 * top.n_unique(list(keys)):
            raise InputError(
                f"{table.origin}: both {columns[role]!r} and {rival!r} could be the {role}, and "
                f"they differ. Name one with --{role}, and the other with --attribute if it is "
                "part of what is asked."
            )
