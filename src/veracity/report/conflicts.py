"""The table of conflicts, each with its explanation."""

from typing import Any

import polars as pl

from veracity.display import counted
from veracity.report.budget import within
from veracity.report.page import Explorer, Section
from veracity.result.explain import explain_items, wording
from veracity.result.explain.reasons import Item
from veracity.result.outcome import Outcome
from veracity.result.review.queue import least_sure
from veracity.result.summary import CONFLICTS, tally

MOST_ITEMS = 3_000
_MOST_CLAIMS = 150_000
_MEGABYTES = 5


def conflicts_section(outcome: Outcome) -> Section:
    total = tally(outcome).conflicts
    if not total:
        return Section("Conflicts", ["No item has an open conflict."])
    values = least_sure(outcome, MOST_ITEMS, pl.col("status").is_in(CONFLICTS))
    before = pl.col("sources").cum_sum() - pl.col("sources")
    items = explain_items(outcome, values.filter(before < _MOST_CLAIMS))
    rows = within(_MEGABYTES, map(_row, items))
    intro = "The least sure come first. Open a row to see who said what, and what would change it."
    if len(rows) < total:
        intro += (
            f" To keep this file small, it holds {len(rows):,} of the {total:,} conflicts and "
            f"leaves out the {counted(total - len(rows), 'surer one')}; "
            "“veracity explain” explains any item."
        )
    header = ["Item", "Answer", "Confidence"]
    legends = [wording.LEGENDS[basis] for basis in dict.fromkeys(item.basis for item in items)]
    return Section("Conflicts", [intro, Explorer("conflicts", header, rows, [2]), *legends])


def _row(item: Item) -> dict[str, Any]:
    accounts = [account._asdict() for account in wording.accounts(item)]
    return {
        "cells": [item.object, item.value or "no value", f"{item.confidence:.3f}"],
        "aside": item.attribute,
        "blocks": [
            *({"text": text} for text in wording.opening(item)),
            {"accounts": accounts},
            *({"text": text} for text in wording.closing(item)),
        ],
    }
