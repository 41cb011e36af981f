"""Sources, ranked, each with its record and its confusion matrix."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from veracity.display import clipped, counted
from veracity.read import as_text
from veracity.report import charts
from veracity.report.budget import within
from veracity.report.page import Chart, Explorer, Section, format_cell
from veracity.result.explain.sources import describe_discount, rates
from veracity.result.outcome import Outcome
from veracity.result.track_record import add_up, count_confusions, count_record, with_labels

MOST_SOURCES = 1_000
MOST_LABELS = 12
_MOST_NAMED = 15
_MOST_MATRICES = 4
_MOST_ATTRIBUTES = 20
_MEGABYTES = 2
_SHARES = ("agrees", "right_on_those")
_HEADERS = {"agrees": "Agrees with the answer"}

Block = dict[str, Any]


def sources_section(outcome: Outcome) -> Section:
    ranked = outcome.tables["sources"].with_row_index("rank", 1)
    if "error" not in ranked:
        ranked = ranked.with_columns(error=pl.lit(None, pl.Float64))
    busiest = ranked.sort("claims", descending=True, maintain_order=True).head(MOST_SOURCES)
    rows = within(_MEGABYTES, _rows(outcome, busiest))
    rows.sort(key=lambda row: int(row["cells"][0]))
    intro = "Open a source to see its record against the answers, which it helped to choose."
    if len(rows) < len(ranked):
        intro += (
            f" The {len(rows):,} sources with the most claims are shown, and "
            f"{counted(len(ranked) - len(rows), 'other')} left out."
        )
    table = Explorer("sources", ["Rank", "Source", "Trust", "Claims"], rows, [0, 2, 3])
    return Section("Whom to trust", [_chart(busiest.head(len(rows)).sort("rank")), intro, table])


def _chart(sources: pl.DataFrame) -> Chart:
    trust, margin = pl.col("trust"), charts.Z90 * pl.col("error").fill_null(0)
    shown = sources.filter(trust.is_finite()).select(
        "rank",
        "claims",
        "trust",
        source=pl.col("source").str.head(80),
        low=(trust - margin).clip(pl.min_horizontal(trust, 0)),
        high=(trust + margin).clip(upper_bound=pl.when(trust <= 1).then(1)),
    )
    caption = (
        "Dots are trust, and lines 90% intervals. The table gives the standard error."
        if sources["error"].count()
        else "Dots are trust. This method does not say how uncertain that is."
    )
    return Chart(charts.ranked_sources(shown, named=len(shown) <= _MOST_NAMED), caption)


def _rows(outcome: Outcome, sources: pl.DataFrame) -> Iterator[dict[str, Any]]:
    few = [each for each in with_labels(outcome) if len(each.labels) <= MOST_LABELS]
    labels = {a.name: as_text(a.labels["spelling"]).to_list() for a in few[:_MOST_MATRICES]}
    shown = pl.col("source").is_in(sources["source"].implode())
    record, confusions = add_up(
        outcome,
        partial(count_record, where=shown),
        partial(count_confusions, attributes=list(labels), where=shown),
    )
    kept = record.group_by("source").agg(kept=pl.sum("independence") / pl.sum("claims"))
    records = rates(record).partition_by("source", as_dict=True, include_key=False)
    matrices = confusions.rows_by_key(["source", "attribute"])
    for row in sources.join(kept, on="source", maintain_order="left").iter_rows(named=True):
        name = row["source"]
        blocks: list[Block] = [{"text": describe_discount(row["kept"])}] * (row["kept"] < 0.95)
        blocks += _record(records[(name,)])
        for attribute, order in labels.items():
            if counts := matrices.get((name, attribute)):
                blocks.append(_matrix(attribute, order, counts))
        error = f" ± {max(row['error'], 0.001):.3f}" if row["error"] else ""
        trust = format_cell(row["trust"]) + error
        yield {"cells": [str(row["rank"]), name, trust, f"{row['claims']:,}"], "blocks": blocks}


def _record(record: pl.DataFrame) -> Iterator[Block]:
    if len(record) == 1:
        yield {"text": _in_words(record.row(0, named=True))}
        return
    columns = [own for own in record.head(_MOST_ATTRIBUTES) if own.count() and any(map(str, own))]
    cells = [
        [
            f"{value:.0%}" if value is not None and own.name in _SHARES else format_cell(value)
            for value in own
        ]
        for own in columns
    ]
    header = [_HEADERS.get(own.name, own.name.replace("_", " ").capitalize()) for own in columns]
    numeric = [at for at, own in enumerate(columns) if own.dtype.is_numeric()]
    yield {"table": {"header": header, "rows": list(zip(*cells, strict=True)), "numeric": numeric}}
    if len(record) > _MOST_ATTRIBUTES:
        yield {"text": f"{counted(len(record) - _MOST_ATTRIBUTES, 'more attribute')} not shown."}


def _in_words(record: dict[str, Any]) -> str:
    text = f"It made {counted(record['claims'], 'claim')}."
    if record["agrees"] is not None:
        text += f" Where others spoke too, {record['agrees']:.0%} agree with the answer."
    if record["mean_gap"] is not None:
        text += (
            f" On average they lie {record['mean_gap']:.3g} from the answer, with an offset of "
            f"{record['mean_offset']:+.3g}."
        )
    if record["known_answers"]:
        known = counted(record["known_answers"], "known answer")
        text += f" On {known} it was right {record['right_on_those']:.0%} of the time."
    return text


def _matrix(attribute: str, order: list[str], counts: list[tuple[str, str, int]]) -> Block:
    cells = {(answer, value): claims for answer, value, claims in counts}
    used = sorted({label for pair in cells for label in pair} - set(order))
    labels = [*order, *used][: 2 * MOST_LABELS]
    return {
        "matrix": {
            "title": f"Confusion matrix{f' for {attribute}' if attribute else ''}",
            "labels": [clipped(label, 40) for label in labels],
            "counts": [[cells.get((answer, value), 0) for value in labels] for answer in labels],
        }
    }
