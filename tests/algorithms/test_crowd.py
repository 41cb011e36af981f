import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from tests import worlds
from tests.algorithms.support import column, correlation, fuse, table

CROWD = ["one-coin", "glad", "mace", "bwa", "ebcc"]


def binary_world(truth, said):
    """From each object's truth, and a matrix of sources by objects."""
    names = np.array(["no", "yes"])
    claims = table((f"s{s}", f"o{o:04}", names[int(v)]) for (s, o), v in np.ndenumerate(said))
    truths = table(((f"o{o:04}", names[int(v)]) for o, v in enumerate(truth)), "object value")
    return worlds.World(claims, truths, {})


@pytest.mark.parametrize("method", CROWD)
def test_planted_truth_and_quality_are_recovered(method):
    world = worlds.labels(n_objects=1000)
    result = fuse(world.claims, method)
    assert world.accuracy(result) > world.accuracy(fuse(world.claims, "vote")) + 0.02
    assert correlation(column(result), list(world.quality.values())) > 0.95
    if method == "one-coin":
        assert_allclose(column(result), list(world.quality.values()), atol=0.06)


@pytest.mark.parametrize("method", CROWD)
def test_attributes_keep_their_own_labels(method):
    parts = {"few": worlds.labels(n_labels=2), "many": worlds.labels(n_labels=5, seed=1)}
    claims = pl.concat(w.claims.with_columns(attribute=pl.lit(k)) for k, w in parts.items())
    values = fuse(claims, method).values
    for name, world in parts.items():
        assert (values.filter(attribute=name)["value"] == world.truth["value"]).mean() > 0.8


def test_glad_finds_the_hard_items():
    rng = np.random.default_rng(0)
    ability, ease = np.linspace(-1, 3, 30), np.exp(rng.normal(size=200))
    truth = rng.random(200) < 0.5
    right = rng.random((30, 200)) < 1 / (1 + np.exp(-np.outer(ability, ease)))
    result = fuse(binary_world(truth, right == truth).claims, "glad")
    assert correlation(-result.values["difficulty"], ease) > 0.75
    assert (
        correlation(result.sources.sort(pl.col("source").str.slice(1).cast(int))["trust"], ability)
        > 0.95
    )


def test_mace_gives_no_credit_for_always_saying_the_common_label():
    rng = np.random.default_rng(0)
    truth = rng.random(500) < 0.85
    said = np.vstack([(rng.random((5, 500)) < 0.85) == truth, np.ones((1, 500))])
    trust = column(fuse(binary_world(truth, said).claims, "mace"))
    assert trust[5] < 0.2
    assert (trust[:5] > 0.5).all()


def test_bwa_matches_its_equations_on_a_full_matrix():
    rng = np.random.default_rng(0)
    truth = rng.random(40) < 0.5
    y = 1.0 * ((rng.random((5, 40)) < np.c_[[0.9, 0.8, 0.7, 0.6, 0.5]]) == truth)
    z = y.mean(axis=0)
    b = 15 * 2 * np.mean(z * (1 - z))
    for _ in range(5):
        v = (15 + 40) / (b + ((z - y) ** 2).sum(axis=1))
        z = (z.mean() + v @ y) / (1 + v.sum())
    result = fuse(binary_world(truth, y).claims, "bwa", max_iter=5, tol=0)
    assert_allclose(result.values["confidence"], np.maximum(z, 1 - z))


def test_ebcc_sees_through_sources_that_err_together():
    rng = np.random.default_rng(0)
    truth, tricky = rng.random(1500) < 0.5, rng.random(1500) < 0.25
    accuracy = np.vstack([np.full((5, 1500), 0.85), np.tile(np.where(tricky, 0.3, 0.95), (4, 1))])
    world = binary_world(truth, (rng.random(accuracy.shape) < accuracy) == truth)
    scores = [world.accuracy(fuse(world.claims, method)) for method in ("ebcc", "dawid-skene")]
    assert scores[0] > scores[1] + 0.02


def test_one_coin_matches_its_equations_on_labels_that_no_source_gave():
    """Two sources are mostly wrong, so where they alone speak an unclaimed label should win."""
    world = worlds.labels([0.9, 0.9, 0.8, 0.8, 0.02, 0.02], n_labels=4, per_object=2)
    source, item, label = (
        world.claims[name].rank("dense").to_numpy() - 1 for name in world.claims.columns
    )
    belief = np.zeros((300, 4))
    np.add.at(belief, (item, label), 0.5)
    for _ in range(30):
        trust = (np.bincount(source, belief[item, label]) + 0.01) / (np.bincount(source) + 0.02)
        belief = np.tile(belief.sum(axis=0) + 0.01, (300, 1))
        np.multiply.at(belief, (item, label), (3 * trust / (1 - trust))[source])
        belief /= belief.sum(axis=1, keepdims=True)
    result = fuse(world.claims, "one-coin", max_iter=30, tol=0)
    assert_allclose(column(result), trust)
    assert_allclose(result.values["confidence"], belief.max(axis=1))
    assert result.values["value"].to_list() == [f"class {'abcd'[k]}" for k in belief.argmax(axis=1)]
    assert result.values["support"].min() == 0
