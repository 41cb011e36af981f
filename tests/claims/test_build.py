import polars as pl
import pytest
from polars.testing import assert_frame_equal

import veracity
from veracity.claims import parsing


def test_attributes_parsed_together_keep_the_values_that_they_have_alone(monkeypatch):
    cells = ["1,500", "1500", "1.500", "2.25", "n/a", "a few", "7"]
    rows = [
        (f"s{source}", f"o{at}", f"a{attribute}", cells[(source * attribute + at) % 7])
        for source in range(4)
        for at in range(5)
        for attribute in range(3)
    ]
    together = veracity.fuse(rows, "vote", type="number").facts
    monkeypatch.setattr(parsing, "_FEW_SPELLINGS", 0)
    assert_frame_equal(together, veracity.fuse(rows, "vote", type="number").facts)


def test_an_older_claim_is_history_and_only_a_repeat_is_left_out():
    claims = pl.DataFrame({"source": "s", "object": "o", "value": list("abb"), "time": [1, 2, 2]})
    result = veracity.fuse(claims, "vote", time="time")
    assert result.outcome.about.left_out == {"repeated": 1}
    assert "kept as history: 1 claim" in result.summary()


def test_claims_whose_values_are_all_unusable_are_told_so():
    with pytest.raises(veracity.InputError, match="each value is blank, a placeholder"):
        veracity.fuse([("s", "o", "n/a"), ("t", "o", "-")], type="number")
