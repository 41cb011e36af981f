"""Label Studio: the full JSON, and the flat JSON-MIN and CSV."""

import json
from dataclasses import replace
from typing import Any

import polars as pl

from veracity.errors import InputError
from veracity.read.cells import spell
from veracity.read.exports.export import Export
from veracity.read.formats.json_text import decode_cell
from veracity.read.formats.objects import from_records
from veracity.read.headers import USUAL_NAMES, find, fold, is_unnamed, matching
from veracity.read.layout import Table

_TOOL = "a Label Studio export"
_FIXED = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_FLAGS = ("was_cancelled", "skipped", "ground_truth")
_KEPT = ("created_at", "updated_at", "lead_time", *_FLAGS)
_REPORTS = ("agreement", "history")


def recognises_tasks(headers: list[str]) -> bool:
    nested = {"annotations", "completions"} & set(headers)
    return bool("id" in headers and nested and not matching(headers, USUAL_NAMES["source"]))


def recognises_flat(headers: list[str]) -> bool:
    marked = find(headers, "lead_time") or (
        find(headers, "annotation_id") and not find(headers, "task_id")
    )
    return bool(find(headers, "id") and find(headers, "annotator") and marked)


def read_flat(table: Table) -> Export:
    export = _usable(table)
    fixed = set(map(fold, _FIXED + _FLAGS + _REPORTS))
    headers = [h for h in export.frame.columns if fold(h) not in fixed and not is_unnamed(h)]
    export.answer_with_varying(headers)
    return _settled(export)


def read_tasks(table: Table) -> Export:
    rows: list[dict[str, Any]] = []
    for header in {"annotations", "completions"} & set(table.frame.columns):
        for task, text in zip(table.frame["id"], spell(table.frame[header]), strict=True):
            try:
                rows += [_flat(task, annotation) for annotation in decode_cell(text or "[]")]
            except (AttributeError, KeyError, TypeError) as error:
                raise InputError(
                    f"{table.origin}: the {header} of task {task} are not as Label Studio writes "
                    "them. Export the project again as JSON."
                ) from error
    if not rows:
        raise InputError(f"{table.origin} has no annotations, so no claims. Export it when it has.")
    export = _usable(replace(table, frame=from_records(rows, table.origin, typed=False)))
    export.answers = {
        h.removeprefix("result."): h for h in export.frame.columns if h.startswith("result.")
    }
    return _settled(export)


def _flat(task: Any, annotation: dict[str, Any]) -> dict[str, Any]:
    who = annotation.get("completed_by")
    if isinstance(who, dict):
        who = who.get("email") or who.get("id")
    controls: dict[str, list[Any]] = {}
    for result in annotation.get("result") or ():
        if "from_name" in result:  # A relation between two regions has none.
            controls.setdefault(f"result.{result['from_name']}", []).append(result["value"])
    row = {name: annotation.get(name) for name in _KEPT}
    row |= {"id": task, "annotator": who, "annotation_id": annotation.get("id")}
    return row | {name: json.dumps(values) for name, values in controls.items()}


def _usable(table: Table) -> Export:
    export = Export(_TOOL, table)
    export.source, export.object = export.header("annotator"), export.header("id")
    cancelled = export.says("was_cancelled", "true", "1") | export.says("skipped", "true", "1")
    export.leave_out(cancelled, "cancelled")
    return export


def _settled(export: Export) -> Export:
    """Keep each person's last annotation of a task, and take those marked ground truth as gold."""
    if export.answers:
        texts = pl.DataFrame([export.text(header) for header in export.answers.values()])
        empty = texts.select(pl.all_horizontal(pl.all().is_null())).to_series()
        export.leave_out(empty, "no answer given")
    order = pl.DataFrame(
        {
            "task": export.text("id"),
            "who": export.text("annotator"),
            "when": export.text("updated_at").fill_null(export.text("created_at")).fill_null(""),
            "number": export.text("annotation_id").cast(pl.Int64, strict=False).fill_null(0),
        }
    )
    age = pl.struct("when", "number").rank("min", descending=True).over("task", "who")
    replaced = order.select((age > 1) & pl.col("who").is_not_null())
    export.leave_out(replaced.to_series(), "replaced by a later annotation")
    truth = export.says("ground_truth", "true", "1")
    for name, header in export.answers.items():
        gold = pl.select(pl.when(truth).then(export.frame[header]).alias(f"ground truth: {name}"))
        export.golds[name] = export.add(gold.to_series())
    return export
