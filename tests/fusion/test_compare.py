import json
from dataclasses import dataclass

import polars as pl
import pytest
from scipy.stats import binomtest

import veracity
from tests import worlds
from tests.algorithms.support import SIX_OBJECTS, fuse, table
from veracity.algorithms.baselines import Vote
from veracity.algorithms.finders.sums import Sums

WORLD = worlds.labels(n_objects=120)


def test_every_fitting_method_is_scored_as_fuse_would_answer():
    comparison = veracity.compare(WORLD.claims, WORLD.truth)
    ranking = comparison.ranking
    names = {each["name"] for each in veracity.methods()}
    assert {*ranking["method"], *comparison.skipped} == names
    assert {"mean", "sstf", "ltm"} <= comparison.skipped.keys()
    assert ranking["accuracy"].is_sorted(descending=True)
    for name in ("vote", "glad", "tem"):
        row = ranking.filter(method=name).row(0, named=True)
        assert row["accuracy"] == pytest.approx(WORLD.accuracy(fuse(WORLD.claims, name)))
        interval = binomtest(round(row["accuracy"] * 120), 120).proportion_ci(method="wilson")
        assert (row["accuracy_low"], row["accuracy_high"]) == pytest.approx(tuple(interval))
        assert (row["calibration_error"] is None) == (name == "vote")


def test_no_gold_reaches_a_fit_even_from_inside_the_claims():
    seen = []

    @dataclass(frozen=True, kw_only=True)
    class Spy(Vote):
        def fit(self, claims):
            census = claims.census
            seen.append((census.n_known, census.n_sources, census.schema.n_labels.tolist()))
            return super().fit(claims)

    claims = pl.concat([SIX_OBJECTS, table([("key", "o2", "a"), ("key", "o4", "z")])])
    comparison = veracity.compare(claims, {"o5": "y"}, methods=Spy(), gold_source="key")
    assert seen == [(0, 5, [3])]
    assert (comparison.n_scored, comparison.ranking["accuracy"].item()) == (3, pytest.approx(1 / 3))


def test_answers_are_compared_by_what_they_mean():
    said = {"born": "2001-02-03", "size": "1,500", "tags": "red; blue", "town": "Oslo"}
    known = {"born": "03/02/2001", "size": "1500.0", "tags": "Blue;red", "town": " OSLO"}
    rows = [(source, "o", *claim) for source in "abc" for claim in said.items()]
    comparison = veracity.compare(
        table(rows, "source object attribute value"),
        table((("o", *answer) for answer in known.items()), "object attribute value"),
        methods=["vote", "ltm-em"],
        type={"born": "time", "size": "number", "tags": "set"},
    )
    assert comparison.ranking["accuracy"].to_list() == [1, 1]
    assert comparison.disputes.is_empty()


def test_measures_are_ranked_by_error():
    world = worlds.measures(n_objects=100)
    ranking = veracity.compare(world.claims, world.truth, methods=["mean", "crh"]).ranking
    assert ranking["method"].to_list() == ["crh", "mean"]
    assert ranking["error"][1] == pytest.approx(world.error(fuse(world.claims, "mean")))


def test_without_gold_the_disputes_are_listed_in_the_callers_kind_of_table():
    methods = ["sums", Sums(max_iter=30), "investment"]
    comparison = veracity.compare(SIX_OBJECTS.to_pandas(), methods=methods)
    assert comparison.disputes[["object", "sums (2)", "investment"]].to_numpy().tolist() == [
        ["o1", "a", "b"],
        ["o5", "a", "c"],
    ]
    assert comparison.ranking["agreement"].tolist() == pytest.approx([1, 1, 4 / 6])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gold": {"nowhere": "a"}}, "none of the known answers"),
        ({"methods": "mean"}, "no method could run"),
        ({"max_iter": 3}, "no option 'max_iter'"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(veracity.VeracityError, match=message):
        veracity.compare(SIX_OBJECTS, **options)


def test_the_command_takes_the_flags_of_fuse(cli, tmp_path):
    WORLD.claims.pivot("source", index="object").write_csv(tmp_path / "wide.csv")
    WORLD.truth.write_csv(tmp_path / "gold.csv")
    command = ["compare", tmp_path / "wide.csv", "--wide", "--key", "object"]
    command += ["--method", "vote,mace", "--disputes", tmp_path / "disputes.csv"]
    assert "The methods disagree on" in cli(*command).out
    assert pl.read_csv(tmp_path / "disputes.csv").columns == ["object", "agreement", "vote", "mace"]
    ranking = json.loads(cli(*command, "--gold", tmp_path / "gold.csv", "--json").out)
    assert [row["method"] for row in ranking] == ["mace", "vote"]
