"""Accuracy and calibration of `auto` on labels.

    python -m benchmarks.accuracy --data FOLDER [--sets]         with each part taken out
    python -m benchmarks.accuracy --data FOLDER --varied SEED    on parts of sets, and planted ones

FOLDER holds a folder for each data set: claims.parquet (source, object, value), gold.parquet
(object, value) and about.json, whose "group" is crowd, quiz or judges.
"""

import argparse
import warnings
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

import veracity
from benchmarks import label_sets
from benchmarks.scoring import calibration_error, markdown_tables
from veracity.algorithms.auto import method
from veracity.algorithms.auto.labels import camps, fitting, kinship, panel, routes

KNOWN, DRAWS = 30, 5


def _by_bayes_alone(rates, confusion, found, _correlation):
    return panel.Panel(rates, confusion, camps.Camps(found.skill), 0.0)


# Each part is taken out by replacing names in the modules that use it.
WITHOUT = {
    "following": [(routes, "_FIRST_RATES", np.array([0.5, 1e-12, 0.5]))],
    "confusion matrices": [(fitting, "is_learnable", lambda *_: False)],
    "the weighted vote": [(fitting, "Panel", _by_bayes_alone)],
    "camps": [
        (fitting, "weigh_camps", lambda reading, *_: camps.Camps(reading.rates.skill)),
        (fitting, "is_overturned", lambda *_: False),
    ],
    "kinship and pardon": [
        (method, "pardon_after_fit", lambda *_: None),
        (kinship.Kinship, "correlation", lambda *_: 0.0),
    ],
}
WITHOUT_CLIQUES = [(method, "add_clique", lambda dependence, _: dependence)]


def score(result, gold):
    """Accuracy, and the calibration error over ten equal bins, in percent."""
    rows = gold.join(result.values, on="object")
    right = (rows["value"] == rows["value_right"]).to_numpy()
    stated = rows["confidence"].to_numpy()
    return {"accuracy": 100 * right.mean(), "ece": calibration_error(stated, right)}


def run(sets, variant, name="auto", replaced=()):
    with ExitStack() as stack:
        for replacement in replaced:
            stack.enter_context(patch.object(*replacement))
        for group, title, claims, gold in sets:
            scores = score(veracity.fuse(claims, name), gold)
            yield {"variant": variant, "group": group, "set": title, **scores}


def gains_from_gold(sets):
    """What some known answers change on the other items, over several draws."""
    for group, title, claims, gold in sets:
        if len(gold) < 3 * KNOWN:
            continue
        alone = veracity.fuse(claims)
        for seed in range(DRAWS):
            order = np.random.default_rng(seed).permutation(len(gold))
            known, rest = gold[order[:KNOWN]], gold[order[KNOWN:]]
            before, after = score(alone, rest), score(veracity.fuse(claims, gold=known), rest)
            yield {"group": group, "set": title} | {k: after[k] - before[k] for k in after}


def vote_accuracy(claims, gold):
    """With ties split evenly, so that no luck is in the mark to beat."""
    counts = claims.group_by("object", "value").len()
    top = counts.filter(pl.col("len") == pl.max("len").over("object"))
    top = top.with_columns(chance=1 / pl.len().over("object"))
    return 100 * gold.join(top, on=["object", "value"])["chance"].sum() / len(gold)


def show_parts(sets, each_set):
    rows = [row for name in ("vote", "dawid-skene", "auto") for row in run(sets, name, name)]
    for part, replaced in WITHOUT.items():
        rows += run(sets, f"without {part}", replaced=replaced)
    table = pl.DataFrame(rows)
    means = table.drop("set").group_by("variant", "group", maintain_order=True).mean()
    print(means.pivot("group", index="variant"), end="\n\n")
    if each_set:
        print(table.pivot("variant", index="set", values="accuracy"), end="\n\n")
    if len(gains := pl.DataFrame(list(gains_from_gold(sets)))):
        print(f"Change on the other items, with {KNOWN} known answers:")
        print(gains.group_by("group", "set").mean().sort("group", "set"))


def show_varied(cases):
    colluding = [case for case in cases if case.group == "colluders"]
    rows = [
        *run(cases, "auto"),
        *run(cases, "dawid-skene", "dawid-skene"),
        *run(colluding, "without cliques", replaced=WITHOUT_CLIQUES),
    ]
    votes = [vote_accuracy(case.claims, case.gold) for case in (*cases, *cases, *colluding)]
    gain = pl.col("accuracy") - pl.col("vote")
    table = pl.DataFrame(rows).with_columns(vote=pl.Series(votes))
    print(
        table.group_by("variant", "group", maintain_order=True).agg(
            pl.len().alias("cases"),
            gain.mean().alias("gain over the vote"),
            (100 * (gain < -1).mean()).alias("% over a point under"),
            gain.min().alias("worst"),
            pl.mean("ece"),
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sets", action="store_true", help="show each set's accuracy too")
    parser.add_argument("--varied", type=int, metavar="SEED", help="draw varied cases instead")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", veracity.ConvergenceWarning)
    sets = list(label_sets.public(arguments.data))
    if not sets:
        parser.error(f"{arguments.data} holds no set of labels")
    with markdown_tables():
        if arguments.varied is None:
            show_parts(sets, arguments.sets)
        else:
            show_varied(label_sets.varied(sets, arguments.varied))


if __name__ == "__main__":
    main()
