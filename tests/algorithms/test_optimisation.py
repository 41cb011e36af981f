import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from tests import worlds
from tests.algorithms.support import column, correlation, fuse, table

READINGS = table(
    (f"s{source}", f"o{at}", float(value))
    for source, row in enumerate([(10, 20, 30), (11, 19, 31), (16, 26, 24)])
    for at, value in enumerate(row)
)


def test_one_round_of_crh_by_hand():
    result = fuse(READINGS, "crh", max_iter=1)
    assert_allclose(column(result), [4.4867, 3.9572, 0.0308], atol=5e-5)
    assert_allclose(result.values["value"], [10.4888, 19.5549, 30.4451], atol=5e-5)


def test_the_fixed_point_of_gtm():
    result = fuse(READINGS, "gtm")
    assert_allclose(column(result, "variance"), [0.8436, 0.8570, 1.0616], atol=5e-5)
    assert_allclose(result.values["value"], [12.1312, 21.4325, 28.5675], atol=5e-5)


def test_catd_gives_the_published_intervals_and_weights():
    """The table in the tutorial of Gao and others; the truths are given, so errors are exact."""
    records = {"A": (200, 0.1), "B": (200, 3), "C": (2, 0.1), "D": (2, 3)}
    claims = table(
        (source, f"o{at}", variance**0.5 * (-1) ** at)
        for source, (n, variance) in records.items()
        for at in range(n)
    )
    result = fuse(claims, "catd", gold={f"o{at}": 0.0 for at in range(200)}, type="measure")
    assert_allclose(column(result), [0.9385, 0.0313, 0.0292, 0.0010], atol=5e-5)
    assert_allclose(column(result, "variance_low"), [0.0830, 2.4890, 0.0271, 0.8133], atol=5e-5)
    assert_allclose(column(result, "variance_high"), [0.1229, 3.6871, 3.9498, 118.49], rtol=1e-3)


@pytest.mark.parametrize(
    ("method", "settings"),
    [("crh", {}), ("crh", {"loss": "absolute"}), ("catd", {}), ("gtm", {}), ("scorefinder", {})],
)
def test_planted_noise_is_recovered(method, settings):
    world = worlds.measures()
    result = fuse(world.claims, method, **settings)
    assert world.error(result) < 0.75 * world.error(fuse(world.claims, "mean"))
    assert correlation(-column(result), list(world.quality.values())) > 0.9


@pytest.mark.parametrize("method", ["crh", "catd"])
def test_numbers_decide_whom_to_believe_on_labels(method):
    numbers = worlds.measures([0.1, 0.1, 3, 3, 3], n_objects=50).claims
    labels = table((f"s00{at}", "o00000", "red" if at < 2 else "blue") for at in range(5))
    claims = pl.concat(
        [
            numbers.with_columns(pl.col("value").cast(str), attribute=pl.lit("mass")),
            labels.with_columns(attribute=pl.lit("colour")),
        ]
    )
    result = fuse(claims, method, type={"mass": "measure"})
    assert result.values.filter(attribute="colour")["value"].item() == "red"


@pytest.mark.parametrize("method", ["crh", "catd"])
def test_a_number_is_the_claimed_value_at_the_median(method):
    said = [100, 100, 205, 210, 220, 230, 240]
    claims = table((f"s{at}", "o", value) for at, value in enumerate(said))
    assert fuse(claims, method, type="number", max_iter=1).values["value"].item() in (210, 220)


def test_gtm_drops_a_gross_fault():
    claims = table((f"s{at}", "o", value) for at, value in enumerate([9.9, 10, 10.1, 10, 9999.0]))
    assert fuse(claims, "gtm").values["value"].item() == pytest.approx(10, abs=0.05)


def test_scorefinder_undoes_distortion_and_finds_expertise():
    rng = np.random.default_rng(0)
    quality, topic = np.linspace(-3, 3, 300), np.arange(300) % 2
    offset, slope = [2, -2, 1, -1, 0, 0], [1, 1, 1.5, 0.5, 1, -1]
    noise = np.array([[0.2, 2], [0.2, 2], [2, 0.2], [2, 0.2], [1, 1], [1, 1]])
    scores = np.c_[offset] + np.c_[slope] * quality + noise[:, topic] * rng.normal(size=(6, 300))
    claims = table((f"s{s}", f"o{o:03}", scores[s, o]) for s in range(6) for o in range(300))
    topics = table(((f"o{o:03}", ["art", "law"][topic[o]]) for o in range(300)), "object topic")
    result, blind = (fuse(claims, "scorefinder", topics=given) for given in (topics, None))

    errors = [np.abs(each.values["value"] - quality).mean() for each in (result, blind)]
    assert errors[0] < min(0.2, 0.6 * errors[1])
    assert_allclose(column(result, "offset"), offset, atol=0.25)
    assert_allclose(column(result, "slope"), slope, atol=0.15)
    experts = result.table("expertise").group_by("topic", maintain_order=True).head(2)
    assert set(experts.filter(topic="art")["source"]) == {"s0", "s1"}
    assert set(experts.filter(topic="law")["source"]) == {"s2", "s3"}


def test_catd_gives_the_same_weights_in_any_unit():
    claims = worlds.measures().claims
    tiny = claims.with_columns(pl.col("value") * 1e-15)
    assert_allclose(column(fuse(tiny, "catd")), column(fuse(claims, "catd")), rtol=1e-6)
