"""How truths and trust moved over time."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from veracity.display import clipped, counted
from veracity.report.charts import Spec
from veracity.report.page import ACCENT, ALERT, FAINT, INK, PAPER, Chart, Listing, Section
from veracity.result.outcome import Outcome

_MOST_ITEMS, _MOST_SOURCES, _MOST_PERIODS, _MOST_SPANS = 3, 12, 30, 1_500
_TRUTH = "★ the truth"
_STANDINGS = {"true": ACCENT, "stale": FAINT, "wrong": ALERT}
_FIT = {"type": "fit-x", "contains": "padding"}


def time_sections(outcome: Outcome) -> Iterator[Section]:
    course = outcome.tables.get("trust_over_time")
    if course is None or course["time"].n_unique() < 2:
        return
    if "timelines" in outcome.memory and (charts := list(_timelines(outcome, course["time"]))):
        intro = "A stale source holds a value that was true once; a wrong one never had it right."
        yield Section("How the truth changed", [intro, *charts])
    parts: list[Any] = [_trust_chart(course, outcome.tables["sources"])]
    if len(periods := outcome.tables.get("copying_periods", pl.DataFrame())):
        rows = [
            (
                clipped(source, 60),
                clipped(other, 60),
                str(start),
                "the end" if end is None else str(end),
            )
            for source, other, start, end, _ in periods.head(_MOST_PERIODS).iter_rows()
        ]
        parts.append(f"{counted(len(periods), 'period')} of copying; {len(rows):,} listed.")
        parts.append(Listing(["Source", "Copies", "From", "Until"], rows))
    yield Section("Trust over time", parts)


def _timelines(outcome: Outcome, times: pl.Series) -> Iterator[Chart]:
    held, keys = outcome.memory["timelines"], outcome.keys
    items = held.sort(-pl.col("interest"), *keys).select(keys).unique(maintain_order=True)
    for item in items.head(_MOST_ITEMS).iter_rows(named=True):
        truths = outcome.tables["history"].filter(**item).with_columns(source=pl.lit(_TRUTH))
        spans = pl.concat([truths, held.filter(**item)], how="diagonal_relaxed")
        bars = _bars(_on_axis(spans.tail(_MOST_SPANS), times), _on_axis(truths, times))
        name = ", ".join(clipped(str(part), 80) for part in item.values())
        yield Chart(_timeline(bars, times), f"What each source held about {name}.")


def _on_axis(spans: pl.DataFrame, times: pl.Series) -> pl.DataFrame:
    """With plain numbers for times, and open spans ending a usual step after the last."""
    steps = _numbers(times).unique().sort()
    last = steps[-1] + steps.diff().median()
    return spans.select(
        "source",
        pl.col("value").cast(pl.String).str.head(60),
        start=_numbers(spans["start"]),
        end=_numbers(spans["end"]).fill_null(last),
    )


def _bars(spans: pl.DataFrame, truths: pl.DataFrame) -> pl.DataFrame:
    """Spans cut where the truth changes, each with its standing."""
    born = truths.group_by("value").agg(born=pl.col("start").min())
    bars = spans.join(truths.drop("source"), how="cross", suffix="_true").with_columns(
        start=pl.max_horizontal("start", "start_true"), end=pl.min_horizontal("end", "end_true")
    )
    bars = bars.filter(pl.col("start") < pl.col("end")).join(born, on="value", how="left")
    standing = (
        pl.when(pl.col("value") == pl.col("value_true"))
        .then(pl.lit("true"))
        .when(pl.col("born") < pl.col("start"))
        .then(pl.lit("stale"))
        .otherwise(pl.lit("wrong"))
    )
    bars = bars.select("source", "value", "start", "end", standing=standing)
    return bars.sort(pl.col("source") != _TRUTH, "source", "start")


def _timeline(bars: pl.DataFrame, times: pl.Series) -> Spec:
    scale = {"domain": list(_STANDINGS), "range": list(_STANDINGS.values())}
    room = "max(1, scale('x', datum.end) - scale('x', datum.start) - 6)"
    label = {"type": "text", "align": "left", "dx": 4, "fontSize": 11, "limit": {"expr": room}}
    return {
        "data": {"values": bars.to_dicts()},
        "height": 24 * bars["source"].n_unique(),
        "autosize": _FIT,
        "encoding": {
            "y": {"field": "source", "sort": None, "title": None},
            "x": _time("start", times),
            "tooltip": [{"field": name} for name in ("source", "value", "standing")],
        },
        "layer": [
            {
                "mark": {"type": "bar", "stroke": PAPER},
                "encoding": {
                    "x2": {"field": "end"},
                    "fill": {"field": "standing", "scale": scale, "legend": {"orient": "bottom"}},
                },
            },
            {
                "mark": label,
                "encoding": {
                    "text": {"field": "value"},
                    "color": {
                        "condition": {"test": "datum.standing == 'stale'", "value": INK},
                        "value": PAPER,
                    },
                },
            },
        ],
    }


def _trust_chart(course: pl.DataFrame, sources: pl.DataFrame) -> Chart:
    """A strip for each of the largest sources, all on one scale."""
    largest = sources.sort("claims", descending=True, maintain_order=True).head(_MOST_SOURCES)
    names = [name for name in sources["source"].to_list() if name in largest["source"]]
    place = {name: at for at, name in enumerate(names)}
    drawn = course.filter(pl.col("source").is_in(names))
    top = max(1.0, drawn.select(pl.col("trust").max()).item())
    floor = pl.col("source").replace_strict(place) + 1.0
    drawn = drawn.with_columns(
        pl.col("trust").round_sig_figs(3),
        time=_numbers(drawn["time"]),
        floor=floor,
        level=(floor - 0.85 * pl.col("trust") / top).round(3),
    )
    y = {"type": "quantitative", "axis": None, "scale": {"domain": [len(names), 0], "nice": False}}
    labels = [{"source": name, "level": at + 0.6} for name, at in place.items()]
    text = {"type": "text", "align": "right", "x": -8, "limit": 110, "fontSize": 12}
    tooltip = [{"field": "source"}, {"field": "trust", "type": "quantitative"}]
    spec = {
        "height": 40 * len(names),
        "autosize": _FIT,
        "encoding": {"y": {"field": "level", **y}},
        "layer": [
            {
                "data": {"values": drawn.to_dicts()},
                "mark": {"type": "area", "color": ACCENT, "opacity": 0.7},
                "encoding": {
                    "x": _time("time", course["time"]),
                    "y2": {"field": "floor"},
                    "detail": {"field": "source"},
                    "tooltip": tooltip,
                },
            },
            {"data": {"values": labels}, "mark": text, "encoding": {"text": {"field": "source"}}},
        ],
    }
    caption = f"Each strip runs from a trust of 0 to {top:.3g}."
    if len(sources) > len(names):
        caption += f" These are the {len(names)} largest of {len(sources):,} sources."
    return Chart(spec, caption)


def _numbers(times: pl.Series) -> pl.Series:
    return (times.dt.epoch("ms") if times.dtype.is_temporal() else times).cast(pl.Float64)


def _time(field: str, times: pl.Series) -> Spec:
    dated = times.dtype.is_temporal()
    scale = {"type": "utc"} if dated else {"zero": False, "nice": False}
    kind = "temporal" if dated else "quantitative"
    axis = {"tickCount": 6, "grid": False}
    return {"field": field, "type": kind, "title": "time", "scale": scale, "axis": axis}
