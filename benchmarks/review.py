"""What a review finds and teaches on public crowd data; and explain, report and prior at scale.

    python -m benchmarks.review --data FOLDER [--method NAME]
    python -m benchmarks.review --claims 10000000

FOLDER has a folder for each set, with claims.parquet, gold.parquet and about.json.
"""

import argparse
import json
import sys
import tempfile
import timeit
from pathlib import Path

import polars as pl

import veracity
from benchmarks.crowds import write_crowd
from benchmarks.harness import command_seconds


def wrong(result, gold):
    both = gold.join(result.values, on="object")
    given, true = (
        pl.col(name).cast(pl.String).str.to_lowercase() for name in ("value_right", "value")
    )
    return both.filter(given != true).select("object")


def review_a_tenth(folder, method):
    """The gold plays the reviewer, who leaves a row empty where it has no answer."""
    gold = pl.read_parquet(folder / "gold.parquet")
    first = veracity.fuse(folder / "claims.parquet", method)
    sheet = first.review(budget=len(first.values) // 10)
    checked = gold.join(sheet, on="object", how="semi")
    unchecked = gold.join(sheet, on="object", how="anti")
    second = veracity.fuse(folder / "claims.parquet", method, gold=checked)
    return {
        "set": folder.name,
        "accuracy": 100 - 100 * len(wrong(first, gold)) / len(gold),
        "lift": 10 * len(wrong(first, checked)) / len(wrong(first, gold)),
        "unchecked before": 100 - 100 * len(wrong(first, unchecked)) / len(unchecked),
        "unchecked after": 100 - 100 * len(wrong(second, unchecked)) / len(unchecked),
    }


def on_crowds(data, method):
    abouts = sorted(data.glob("*/about.json"))
    crowds = [
        file.parent for file in abouts if json.loads(file.read_bytes()).get("group") == "crowd"
    ]
    sets = pl.DataFrame([review_a_tenth(folder, method) for folder in crowds])
    means = [
        own.mean().with_columns(set=pl.lit(name))
        for name, own in (("mean, above 80%", sets.filter(pl.col("accuracy") > 80)), ("mean", sets))
    ]
    with pl.Config(tbl_rows=-1, float_precision=2, tbl_formatting="NOTHING"):
        print(pl.concat([sets, *means]))


def at_scale(n_claims):
    with tempfile.TemporaryDirectory() as scratch:
        claims, out = write_crowd(Path(scratch, "claims.parquet"), n_claims), Path(scratch, "out")
        earlier = veracity.fuse(claims, out=out)
        command = sys.executable, "-m", "veracity"
        print(f"--version: {command_seconds(*command, '--version'):.2f} s")
        print(f"import polars: {command_seconds(sys.executable, '-c', 'import polars'):.2f} s")
        print(f"explain: {command_seconds(*command, 'explain', out, 'task-7'):.2f} s")
        earlier.report(out / "report.html")
        print(f"report.html: {(out / 'report.html').stat().st_size / 1e6:.1f} MB")
        item = pl.scan_parquet(claims).filter(task="task-7").collect()
        seconds = min(timeit.repeat(lambda: veracity.fuse(item, prior=earlier), number=1, repeat=9))
        print(f"one item with a prior: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--claims", type=int, default=10_000_000)
    arguments = parser.parse_args()
    if arguments.data:
        on_crowds(arguments.data, arguments.method)
    else:
        at_scale(arguments.claims)
