"""An update gives what a fresh fit of all the claims would."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import veracity
from tests import worlds
from tests.algorithms.support import table
from veracity.algorithms.finders.clusters import BasicCluster
from veracity.algorithms.finders.investment import Investment
from veracity.claims import part
from veracity.fusion.update import patching

EXAMPLES = Path(__file__).parents[2] / "examples"
WORLD = worlds.labels(n_objects=120)
CLAIMS = WORLD.claims.sample(fraction=1, shuffle=True, seed=0)

pytestmark = pytest.mark.filterwarnings("ignore::veracity.ConvergenceWarning")


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def assert_same(one, other):
    for name in {*one.outcome.tables, *other.outcome.tables, "values", "facts", "claims"}:
        assert_frame_equal(one.table(name), other.table(name))


def assert_updates_to_fresh(out, claims, *method, **options):
    cuts = len(claims) * 6 // 10, len(claims) * 8 // 10
    veracity.fuse(claims[: cuts[0]], *method, **options, out=out)
    veracity.update(out, claims[cuts[0] : cuts[1]])
    updated = veracity.update(out, claims[cuts[1] :])
    assert_same(updated, veracity.fuse(claims, *method, **options))
    assert updated.update(claims[cuts[1] :]).outcome is updated.outcome


KEPT = {
    "nothing": {},
    "gold": {"gold": WORLD.truth.head(30)},
    "families": {"families": {"s001": "f", "s002": "f", "s009": "f"}},
    "hierarchy": {"hierarchy": table([("class a", "class b")], "value parent")},
    "settings": {"method": "investment", "growth": 1.05, "max_iter": 3},
    "side table": {
        "method": "sums",
        "groups": table([("s000", "g"), ("s009", "g")], "source group"),
    },
    "inner method": {"method": BasicCluster(finder=Investment(growth=1.05))},
    "levels": {"levels": "class c,class a,class b"},
    "strategy": {"strategy": "prefer:s003,s001"},
    "abstain": {"abstain": "class a"},
    "gold source": {"gold_source": "s009"},
    "trust": {"prior": table([("s000", 0.9), ("s009", 0.1)], "source trust")},
}


@pytest.mark.parametrize("options", KEPT.values(), ids=KEPT)
def test_a_saved_result_keeps_what_fuse_was_told(tmp_path, options):
    assert_updates_to_fresh(tmp_path / "out", CLAIMS, **options)


def test_a_prior_result_still_counts(tmp_path):
    prior = veracity.fuse(worlds.labels(seed=5).claims)
    assert_updates_to_fresh(tmp_path / "out", CLAIMS, prior=prior)


def test_stated_weights_are_kept_apart_from_discounts(tmp_path):
    claims = CLAIMS.with_columns(w=pl.int_range(pl.len()) % 7 / 7 + 0.1)
    families = {"s001": "f", "s002": "f"}
    assert_updates_to_fresh(tmp_path / "out", claims, weight="w", families=families)


def test_replaced_claims_are_kept(tmp_path):
    days = [
        worlds.labels(n_objects=30, seed=day).claims.with_columns(day=pl.lit(f"2025-03-0{day}"))
        for day in range(1, 7)
    ]
    claims = pl.concat(days).sample(fraction=1, shuffle=True, seed=0)
    for method in ("auto", "copy-cef"):
        assert_updates_to_fresh(tmp_path / method, claims, method, time="day")


def on(day, value):
    return table([("a", "o", value, day)], "source object value day")


def test_new_dates_have_day_and_month_in_the_order_of_the_earlier_ones(tmp_path):
    veracity.fuse(on("25/03/2025", "x"), "vote", time="day", out=tmp_path / "out")
    for day, value in (("02/04/2025", "y"), ("01/05/2025", "z")):
        assert veracity.update(tmp_path / "out", on(day, value)).values["value"].item() == value
    result = veracity.load(tmp_path / "out").update(on("06/01/2025", "w"), dates="mdy")
    assert result.values["value"].item() == "w"


def test_dates_that_show_the_earlier_ones_misread_are_refused():
    with pytest.raises(veracity.InputError, match="misread, such as '12/04/2025'"):
        veracity.fuse(on("12/04/2025", "x"), "vote", time="day").update(on("13/04/2025", "y"))


def test_measures_and_sets(tmp_path):
    assert_updates_to_fresh(tmp_path / "measures", worlds.measures(n_objects=60).claims)
    lists = CLAIMS.with_columns(value=pl.format("{}; of {}", "value", "object"))
    assert_updates_to_fresh(tmp_path / "sets", lists, "ltm-em", type="set")


def test_rules_are_applied_again_without_their_file(tmp_path):
    claims, rules = pl.read_csv(EXAMPLES / "logic/lives.csv"), tmp_path / "lives.rules"
    rules.write_text((EXAMPLES / "logic/lives.rules").read_text())
    fresh = veracity.fuse(claims, rules=rules)
    veracity.fuse(claims[:-3], rules=rules, out=tmp_path / "out")
    rules.unlink()
    assert len(fresh.table("rules"))
    assert_same(veracity.update(tmp_path / "out", claims[-3:]), fresh)


def test_one_more_vendor_file_is_one_more_source(tmp_path, cli):
    vendors = sorted((EXAMPLES / "vendors").glob("*.csv"))
    cli("fuse", *vendors, "--key", "sku", "-o", tmp_path / "fresh")
    cli("fuse", *vendors[:2], "--key", "sku", "-o", tmp_path / "out")
    assert cli("update", tmp_path / "out", vendors[2]).code == 0
    for name in ("records.csv", "values.csv", "sources.csv"):
        assert (tmp_path / "out" / name).read_text() == (tmp_path / "fresh" / name).read_text()


def test_a_later_value_revises_and_a_blank_does_not():
    first = veracity.fuse(table([("a", "o", "x"), ("a", "o", "y"), ("b", "o", "x")]))
    later = first.update(table([("a", "o", "z"), ("b", "o", None)]))
    assert set(later.claims.select("source", "value").rows()) == {("a", "z"), ("b", "x")}
    assert len(first.claims) == 3
    fewer = first.update(table([("a", "o", "y")]))
    assert set(fewer.claims.select("source", "value").rows()) == {("a", "y"), ("b", "x")}


def test_numbers_keep_their_type_when_more_come_as_text(tmp_path):
    claims = worlds.measures(n_objects=60).claims
    claims[200:].write_csv(tmp_path / "more.csv")
    assert_same(veracity.fuse(claims[:200]).update(tmp_path / "more.csv"), veracity.fuse(claims))


def test_the_same_file_twice_changes_nothing(tmp_path, cli):
    out, first, second = tmp_path / "out", tmp_path / "first.csv", tmp_path / "second.csv"
    odd = CLAIMS.rename({"source": "who", "object": "what"})
    odd[:500].write_csv(first)
    pl.concat([odd[500:], odd[:5].with_columns(value=pl.lit("class z"))]).write_csv(second)
    cli("fuse", first, "--source", "who", "--object", "what", "--format", "parquet", "-o", out)
    (out / "notes.txt").write_text("mine")
    assert "600 claims" in cli("update", out, second).out
    once = files(out)
    assert "already holds" in cli("update", out, second).out
    assert files(out) == once and {Path("notes.txt"), Path("values.parquet")} <= set(once)


def test_a_review_sheet_comes_back_as_gold(tmp_path, cli):
    out, sheet = tmp_path / "out", tmp_path / "sheet.csv"
    veracity.fuse(CLAIMS, gold=WORLD.truth.head(2), out=out).review(5, sheet)
    assert "already holds" in cli("update", out, "--gold", sheet).out
    pl.read_csv(sheet).with_columns(value=pl.lit("class a")).write_csv(sheet)
    cli("update", out, "--gold", sheet)
    assert len(veracity.load(out).values.filter(status="given")) == 7


def test_known_answers_given_without_the_only_attribute_outlast_any_update():
    claims = CLAIMS.with_columns(attribute=pl.lit("kind"))
    result = veracity.fuse(claims, "vote", gold=WORLD.truth.head(2))
    result = result.update(gold=WORLD.truth.tail(1).with_columns(attribute=pl.lit("Kind")))
    result = result.update(claims[:9].with_columns(attribute=pl.lit("shape")))
    assert len(result.values.filter(status="given")) == 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "nothing to add"),
        ({"data": CLAIMS.with_columns(attribute=pl.lit("a"))}, "column for the attribute"),
        ({"data": CLAIMS.drop("value")}, "which column"),
        ({"gold": {"stranger": "x"}}, "none of the known answers"),
        ({"data": CLAIMS, "method": "vote"}, "keeps the result's method"),
    ],
)
def test_bad_input_leaves_the_result_alone(tmp_path, given, message):
    veracity.fuse(CLAIMS, "vote", out=tmp_path / "out")
    before = files(tmp_path / "out")
    with pytest.raises(veracity.VeracityError, match=message):
        veracity.update(tmp_path / "out", **given)
    assert files(tmp_path / "out") == before


def test_objects_without_names_cannot_be_updated():
    votes = pl.DataFrame({"a": ["x", "y"], "b": ["x", "x"]})
    with pytest.raises(veracity.InputError, match="row numbers"):
        veracity.fuse(votes, wide=True).update(votes)


@pytest.fixture
def large(monkeypatch):
    """Claims that pass for many, in several parts."""
    monkeypatch.setattr(patching, "LEAST_CLAIMS", 0)
    monkeypatch.setattr(part, "MIN_SHARD", 4000)
    return worlds.labels(n_objects=4000).claims


def differing(one, other):
    both = one.values.join(other.values, on="object", how="full")
    return both["value"].ne_missing(both["value_right"]).mean()


def test_small_updates_patch_until_enough_has_gathered(tmp_path, large):
    out, claims = tmp_path / "out", large.sample(fraction=1, shuffle=True, seed=0)
    veracity.fuse(claims[:19_200], out=out)
    unlearned = []
    for end in range(19_400, 20_001, 200):
        result, fresh = veracity.update(out, claims[end - 200 : end]), veracity.fuse(claims[:end])
        unlearned.append(result.outcome.about.unlearned)
        assert differing(result, fresh) <= 0.005
        assert len(result.claims) == result.outcome.about.n_claims == end
        assert_frame_equal(
            result.sources.drop("error"),
            fresh.sources.drop("error"),
            abs_tol=0.02,
            check_row_order=False,
        )
    assert unlearned == [200, 400, 0, 200]
    assert pl.read_csv(out / "values.csv")["object"].sort().equals(fresh.values["object"])
    assert_same(veracity.update(out, refit=True), fresh)


def test_a_patched_result_explains_and_saves_over_its_own_folder(tmp_path, large):
    out = tmp_path / "out"
    veracity.fuse(large[:-5], out=out)
    revised = large[:5].with_columns(value=pl.lit("class c"))
    result = veracity.load(out).update(revised).update(large[-5:])
    assert result.outcome.about.unlearned
    values = result.values
    assert "class c" in str(result.explain("o00000"))
    result.save(out)
    assert_frame_equal(result.values, values)
    assert_frame_equal(veracity.load(out).values, values)
    assert len(values) == 4000 and values.filter(object="o00000")["support"].item() == 5


def test_a_new_label_or_a_new_copier_has_everything_fitted_again(large):
    result = veracity.fuse(large)
    assert not result.update(table([("s000", "new", "class z")])).outcome.about.unlearned
    copied = result.update(large.filter(source="s000")[:300].with_columns(source=pl.lit("copier")))
    assert len(copied.dependence) == 1 and not copied.outcome.about.unlearned


def test_a_patch_does_not_guess_what_the_stored_claims_settle(monkeypatch):
    monkeypatch.setattr(patching, "LEAST_CLAIMS", 0)
    claims = table((source, f"o{n}", f"{n},5") for source in "ab" for n in range(40))
    result = veracity.fuse(claims, type="measure").update(table([("a", "new", "1,250")]))
    assert result.facts.filter(object="new")["number"].item() == 1.25


def test_records_outlast_a_patch_that_empties_a_part(tmp_path, monkeypatch):
    monkeypatch.setattr(patching, "LEAST_CLAIMS", 0)
    claims, out = CLAIMS.with_columns(attribute=pl.lit("kind")), tmp_path / "out"
    veracity.fuse(claims, out=out)
    for source in ("s001", "s000"):
        new = table([(source, "new", "kind", "class a")], "source object attribute value")
        result = veracity.update(out, new)
    assert result.outcome.about.unlearned == 2 and len(result.records) == 121
    assert result.records.row(-1) == ("new", "class a", "s000; s001")


def test_an_abstention_that_one_file_shows_holds_for_small_ones(tmp_path):
    cells = np.random.default_rng(0).choice(["cat", "dog", "NA"], (205, 4))
    table = pl.DataFrame(cells).with_row_index("item")
    files = [tmp_path / "first.csv", tmp_path / "more.csv"]
    table.head(200).write_csv(files[0])
    table.tail(5).write_csv(files[1])
    updated = veracity.fuse(files[0], "vote", wide=True).update(files[1])
    for result in (updated, veracity.fuse(files, "vote", wide=True)):
        assert len(result.claims) == (cells != "NA").sum()
