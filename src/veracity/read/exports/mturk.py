"""Amazon Mechanical Turk batch results."""

import json
import re
from typing import Any

import polars as pl

from veracity.errors import InputError
from veracity.read.exports.export import Export
from veracity.read.formats.json_text import decode_cell
from veracity.read.formats.objects import from_records
from veracity.read.headers import USUAL_NAMES, find, listed, matching
from veracity.read.layout import Table

_PREFIX = "answer."
_NOT_A_CLAIM = re.compile(
    r"(comments?|feedback)[\s_-]*(box|text|\d*)$|timer|elapsed|duration_?ms|user_?agent|^submit"
    r"|^(explanation|justification|rationale)$|^(start|end)_?time_?(ms|stamp)$"
    r"|time_?(spent|taken|on_?(task|page)|in_?sec|ms)|^work_?time|^notes?$|^(assignment|hit|worker)_?id$",
    re.IGNORECASE,
)


def recognises(headers: list[str]) -> bool:
    marked = find(headers, "HITId") or find(headers, "AssignmentStatus") or _answers(headers)
    return bool(marked and find(headers, "WorkerId"))


def read(table: Table) -> Export:
    export = Export("MTurk batch results", table)
    # A requester also rejects work by writing the reason under Reject.
    marked = export.text("Reject").is_not_null() & ~export.says("AssignmentStatus", "approved")
    export.leave_out(export.says("AssignmentStatus", "rejected") | marked, "rejected")
    headers = export.frame.columns
    export.source, export.object = export.header("WorkerId"), export.header("HITId")
    if not _answers(headers) and export.usual_object:  # reshaped, with several items to a HIT
        export.identify_by(export.usual_object)
    elif export.object is None:
        inputs = [header for header in headers if header.lower().startswith("input.")]
        export.identify_by(inputs or matching(headers, USUAL_NAMES["object"])[:1])

    answers = _answers(headers) or {h: h for h in matching(headers, USUAL_NAMES["value"])[:1]}
    if packed := find(list(answers), "taskAnswers"):
        answers |= _unpack(export, answers.pop(packed))
    answers = {re.sub(r"\.(labels?|on)$", "", name): header for name, header in answers.items()}
    answers = _with_options_joined(export, answers)
    export.answers = {a: h for a, h in answers.items() if not _NOT_A_CLAIM.search(a)} or answers
    if others := [header for name, header in answers.items() if name not in export.answers]:
        export.notes.append(f"Not taken for claims: {listed(others)}. To use one, pass --value.")
    for name, header in export.answers.items():
        if (
            export.frame[header].dtype == pl.String
            and export.text(header).str.contains(r"\S\|\S").any()
        ):
            choices = export.text(header).str.split("|")
            export.add(choices.list.sort().list.join("; "))
            export.types[name] = "set"
    return export


def _answers(headers: list[str]) -> dict[str, str]:
    return {h[len(_PREFIX) :]: h for h in headers if h.lower().startswith(_PREFIX)}


def _unpack(export: Export, header: str) -> dict[str, str]:
    """Spread the JSON of `Answer.taskAnswers` into the columns that MTurk would have made."""
    rows = []
    for text in export.text(header):
        form = decode_cell(text or "{}")
        rows.append(row := dict[str, Any]())
        for part in form if isinstance(form, list) else [form]:
            if not isinstance(part, dict):
                raise InputError(
                    f"{export.table.origin}: {header} holds {text[:60]!r}, which is not the JSON "
                    "that MTurk writes. Download the results again."
                )
            _flatten(part, "Answer.", row)
    columns = from_records(rows, export.table.origin, typed=False)
    return _answers([export.add(column) for column in columns])


def _flatten(form: dict[str, Any], prefix: str, row: dict[str, Any]) -> None:
    for name, cell in form.items():
        if type(cell) is dict:
            _flatten(cell, f"{prefix}{name}.", row)
        else:
            row[prefix + name] = json.dumps(cell) if type(cell) is list else cell


def _with_options_joined(export: Export, answers: dict[str, str]) -> dict[str, str]:
    """Radio buttons and tick boxes come as `question.option` columns of true and false."""
    questions: dict[str, dict[str, str]] = {}
    for name, header in answers.items():
        question, _, option = name.partition(".")
        if option and (export.says(header, "true", "false") | export.text(header).is_null()).all():
            questions.setdefault(question, {})[option] = header
    for question, options in questions.items():
        if len(options) < 2:
            continue
        ticks = [pl.when(export.says(options[o], "true")).then(pl.lit(o)) for o in sorted(options)]
        chosen = pl.select(pl.concat_str(ticks, separator="; ", ignore_nulls=True)).to_series()
        answers = {name: h for name, h in answers.items() if h not in options.values()}
        answers[question] = export.add(chosen.replace("", None).alias(f"Answer.{question}"))
        if chosen.str.contains("; ").any():
            export.types[question] = "set"
    return answers
