from pathlib import Path

import polars as pl
import pytest

import veracity
from veracity.errors import OptionError
from veracity.provenance import assess

EXAMPLES = Path(__file__).parents[2] / "examples" / "logic"
FACTS = pl.DataFrame({"object": list("abc"), "value": "1", "confidence": [1.0, 1.0, 0.5]})
SIDES = pl.DataFrame({"object": ["a", "b"], "position": ["pro", "anti"]})


def scores(objects, value="1.0", **options):
    document = pl.DataFrame({"document": "d", "object": list(objects), "value": value})
    return assess(FACTS, document, **options).documents.row(0, named=True)


def test_worked_example():
    assert scores("ac")["truthfulness"] == 0.75
    balanced = scores("ab", positions=SIDES)
    assert (balanced["claim_bias"], balanced["bias"]) == (1, 0)


def test_scores_are_relative_to_the_reader():
    assert scores("a", positions=SIDES)["bias"] == 1
    assert scores("a", positions=SIDES, stance={"pro": 1})["bias"] == 0
    assert scores("a", positions=SIDES, stance={"pro": 0.75})["bias"] == 0.5
    assert scores("a", positions=SIDES, stance={"anti": 1})["bias"] == 2
    assert scores("ac")["completeness"] == 1.5 / 2.5
    interests = pl.DataFrame({"object": ["b", "c"], "importance": [1, 4], "relevance": [1.0, 0.5]})
    found = scores("ac", interests=interests)
    assert (found["truthfulness"], found["completeness"]) == (3 / 5, 1 / 2)
    with pytest.raises(OptionError, match="anti"):
        scores("a", positions=SIDES, stance={"con": 1})


def test_an_unclaimed_value_is_false_and_an_unknown_item_is_unchecked():
    found = scores("abz", ["1", "2", "1"])
    assert (found["truthfulness"], found["unchecked"]) == (0.5, 1)


def test_a_source_is_the_weighted_mean_of_its_documents():
    said = pl.DataFrame({"source": "s", "document": list("dde"), "object": list("abc"), "value": 1})
    assert assess(FACTS, said).sources["truthfulness"].item() == pytest.approx((2 * 1 + 0.5) / 3)


def test_a_true_claim_counts_however_it_is_spelled():
    spellings = {
        "length": ["5 km", "5000 m", "5.0 km"],
        "open": ["yes", "true", "Yes."],
        "authors": ["A Smith; B Jones", "B Jones; A Smith", "A Smith; B Jones"],
        "day": ["2025-03-01", "1 March 2025", "01/03/2025"],
    }
    said = pl.DataFrame(
        [(at, "o", name, value) for name, own in spellings.items() for at, value in enumerate(own)],
        schema=["source", "object", "attribute", "value"],
        orient="row",
    )
    result = veracity.fuse(said, "vote", type={"authors": "set"})
    assert assess(result, said).documents["truthfulness"].to_list() == [1, 1, 1]
    new = pl.DataFrame({"document": "d", "object": "o", "attribute": "length", "value": ["5000m"]})
    assert assess(result, new).claims.select("value", "confidence").row(0) == ("5000m", 1)


def test_a_measure_that_no_source_gave_is_as_true_as_it_is_near():
    readings = pl.DataFrame({"source": list("abc"), "object": "o", "value": [20.0, 20.5, 21.0]})
    said = pl.DataFrame({"document": list("def"), "object": "o", "value": [20.5, 20.501, 90]})
    exact, near, far = assess(veracity.fuse(readings, "median"), said).claims["confidence"]
    assert exact > near > 0.9 * exact
    assert far < 0.01


def test_an_interest_in_no_claim_is_noted():
    said = pl.DataFrame({"document": "d", "object": ["a"], "value": "1"})
    found = assess(FACTS, said, interests=pl.DataFrame({"object": ["A", "b"], "importance": 2}))
    assert found.notes == ["the interests name 'A', which no claim is about"]


def test_commands_read_a_fused_folder(cli, tmp_path):
    articles, out = EXAMPLES / "articles.csv", tmp_path / "out"
    cli("fuse", articles, "--method", "vote", "-o", out)
    run = cli("documents", out, articles, "--positions", EXAMPLES / "sides.csv", "-o", tmp_path)
    assert run.code == 0
    scored = {row[0]: row[2:5] for row in pl.read_csv(tmp_path / "documents.csv").rows()}
    assert scored["The dam's cost"] == pytest.approx((5 / 6, 5 / 12, 1))

    policies, released = EXAMPLES / "company.policies", tmp_path / "released.csv"
    asking = "--user", "ines", "--purpose", "publication"
    cli("policy", "release", out, policies, *asking, "-o", released)
    assert "homes lost" not in pl.read_csv(released)["object"]
    assert len(pl.read_csv(released)) == 3
