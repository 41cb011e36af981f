"""What rules do for accuracy, and what rules and the search for conflicts cost.

python -m benchmarks.logic [biographies] [cost] [sweep] [population --data FOLDER]

`population` needs the public data set in FOLDER/population, as claims.parquet and gold.parquet.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

import veracity
from benchmarks.harness import measure
from tests.logic import biographies as planted
from veracity.logic import conflicts

METHODS = ("auto", "vote", "truthfinder")
GROWTH = r"""
let city = extract(object, "(.*) \(\d+\)$")
let year = extract(object, "\((\d+)\)$")
for a, b: if a.city = b.city and a.year < b.year then a.value <= b.value
"""
POPULATION_RULES = {
    "no rules": None,
    "grows": GROWTH,
    "usually grows": GROWTH.replace("for a, b", "usually for a, b"),
    "never halves": GROWTH.replace("<= b.value", "<= 2 * b.value"),
}


def biographies(_):
    """Five worlds of 900 people, summed."""
    worlds = [planted.biographies(900, seed) for seed in range(5)]
    for method in METHODS:
        for votes in (None, "conserve", "lose"):
            options = {"rules": planted.RULES, "rule_votes": votes} if votes else {}
            runs = [(veracity.fuse(claims, method, **options).values, t) for claims, t in worlds]
            print(
                f"{method:12}{votes or 'no rules':9}"
                f"{sum(planted.errors(values, truth) for values, truth in runs):6,} errors,"
                f"{sum(values['value'].null_count() for values, _ in runs):5,} of them unknown;"
                f"{sum(planted.impossible(values) for values, _ in runs):5,} impossible people"
            )


def population(options):
    """An answer is right within 1%."""
    claims, gold = (options.data / "population" / f"{name}.parquet" for name in ("claims", "gold"))
    truth = pl.read_parquet(gold).select("object", truth=pl.col("value").cast(float))
    for method in METHODS:
        for name, rules in POPULATION_RULES.items():
            result = veracity.fuse(claims, method, rules=rules)
            scored = truth.join(result.values, on="object", how="left")
            error = (scored["value"].cast(float, strict=False) / scored["truth"] - 1).abs()
            changed = result.table("rules")["object"].n_unique() if rules else 0
            print(
                f"{method:12}{name:14}{(error <= 0.01).sum():4} of "
                f"{len(truth)} right; {changed} of {len(result.values):,} answers changed, "
                f"{result.values['value'].null_count()} to unknown"
            )


def fusing(method, accuracy, with_rules):
    claims, _ = planted.biographies(131_000, accuracy=accuracy)
    return lambda: veracity.fuse(claims, method, rules=planted.RULES if with_rules else None)


def cost(_):
    """A million claims, from sources that are seldom wrong and from ones that often are."""
    for accuracy in ((0.98, 1), (0.5, 0.95)):
        for method in METHODS[:2]:
            plain, ruled = (measure(fusing, method, accuracy, on, repeats=2) for on in (0, 1))
            print(
                f"{method:5} accuracy {accuracy}: plain {plain}; with rules {ruled}; "
                f"{ruled.seconds / plain.seconds:.1f}x"
            )


def sweeping(size, objects):
    rng = np.random.default_rng(0)
    start = rng.integers(0, 1000 * size // objects, size)
    claims = pl.DataFrame(
        {
            "object": rng.integers(objects, size=size),
            "value": rng.integers(50, size=size),
            "start": start,
            "end": start + rng.integers(1, 500, size),
        }
    )
    return lambda: conflicts(claims)


def sweep(_):
    """All pairs would take a hundred times as long for ten times the intervals of one object."""
    for objects in (1, 10_000):
        small, large = (measure(sweeping, size, objects, repeats=2) for size in (10**5, 10**6))
        print(
            f"{objects:,} objects: 100,000 intervals {small}; a million {large}; "
            f"{large.seconds / small.seconds:.1f}x"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (biographies, cost, sweep, population)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    names = options.parts or [name for name in parts if options.data or name != "population"]
    if set(names) - set(parts) or ("population" in names and not options.data):
        parser.error(f"the parts are {', '.join(parts)}; the last needs --data")
    for name in names:
        parts[name](options)
