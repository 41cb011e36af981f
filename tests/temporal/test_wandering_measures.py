"""`auto` on readings of something that moves."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import veracity
from benchmarks.sensors import error_and_coverage, in_order, known
from tests.temporal.histories import wandering
from veracity.claims import part


def fuse(claims, method="auto", **options):
    return veracity.fuse(claims, method, time="time", **options)


@pytest.mark.parametrize(("share", "pace"), [(0.03, 0.5), (0.3, 5.0)])
def test_old_readings_fade_and_intervals_widen_with_age(share, pace):
    claims, truth = wandering(share, pace, n_objects=150)
    error, covered = error_and_coverage(fuse(claims), truth)
    assert error < 0.7 * np.abs(in_order(fuse(claims, "median"))["value"] - truth).mean()
    assert 0.8 <= covered <= 0.97


@pytest.mark.parametrize("pace", [0, 0.5])
def test_the_past_of_a_single_item_calibrates_its_sensors(pace):
    table = (
        fuse(wandering(1, pace, n_objects=1, n_steps=500)[0]).table("calibration").sort("source")
    )
    assert table["offset"].to_numpy() == pytest.approx([0, 0, 0, 2, 0, 0], abs=0.25)
    assert table["noise"].to_numpy() == pytest.approx(np.geomspace(0.2, 1.5, 6), rel=0.3)


@pytest.mark.parametrize("by_source", [0, 1], ids=["any time", "an hour for each source"])
def test_times_change_nothing_while_the_truth_stands_still(by_source):
    claims = wandering(pace=0, n_objects=500, n_steps=1)[0].drop("time")
    hour = by_source * pl.col("source") + np.random.default_rng(0).random(len(claims))
    assert_frame_equal(fuse(claims.with_columns(time=hour)).values, veracity.fuse(claims).values)


def test_known_answers_weights_and_blank_times_in_any_shards(monkeypatch):
    claims, truth = wandering(0.5, n_objects=200, n_steps=30)
    time = pl.when(pl.col("time") > 0).then("time")
    claims = claims.with_columns(pl.col("value") + 3, time, weight=1 + pl.col("source") % 2)
    whole = fuse(claims, gold=known(truth, 20), weight="weight")
    assert error_and_coverage(whole, truth)[0] < 0.5
    monkeypatch.setattr(part, "MIN_SHARD", 2000)
    assert_frame_equal(fuse(claims, gold=known(truth, 20), weight="weight").values, whole.values)
