from pathlib import Path

import polars as pl
import pytest

from veracity.errors import InputError
from veracity.provenance import release, screen

EXAMPLES = Path(__file__).parents[2] / "examples" / "logic"
POLICIES = EXAMPLES / "company.policies"
ROWS = pl.DataFrame(
    {"object": list("abcde"), "value": "secret", "confidence": [0.95, 0.7, 0.5, 0.4, None]}
)


def test_screen_command(cli, tmp_path):
    out, passed = tmp_path / "out.csv", tmp_path / "passed.csv"
    run = cli("policy", "screen", EXAMPLES / "orders.csv", POLICIES, "-o", out, "--passed", passed)
    assert run.code == 0
    assert pl.read_csv(out)["decision"].to_list() == ["accept", "reject", "reject", "flag", "flag"]
    assert pl.read_csv(out)["reason"][2] == "delivered before ordered (line 3)"
    assert pl.read_csv(passed)["order"].to_list() == [1001, 1004, 1005]


@pytest.mark.parametrize(
    ("policies", "decisions"),
    [
        ("reject if n < 0", "reject accept accept flag"),
        ("reject unless n >= 0", "reject accept reject reject"),
        ("flag if n < 9\nreject if n < 0", "reject flag accept flag"),
        ("accept if n > 0", "reject accept reject reject"),
        ("accept unless n < 0", "reject accept reject reject"),
        ("reject if trust < 0.5", "reject accept accept accept"),
    ],
)
def test_strictest_wins_and_doubt_never_accepts(policies, decisions):
    records = pl.DataFrame({"vendor": list("pqqr"), "n": ["-1", "1", None, "many"]})
    trust = pl.DataFrame({"source": ["p", "q"], "trust": [0.2, 0.8]})
    assert screen(records, policies + "\n", trust=trust)["decision"].to_list() == decisions.split()


@pytest.mark.parametrize(
    ("user", "purpose", "released"),
    [
        (None, "Statistics", "ab"),
        ("ines", "publication", "a"),
        ("eve", "publication", ""),
        (None, "publication", ""),
        ("ines", None, ""),
    ],
)
def test_release_denies_by_default(user, purpose, released):
    found = release(ROWS, POLICIES, user=user, purpose=purpose)
    assert "".join(found.rows["object"]) == released
    assert found.withheld == 5 - len(released)


def test_quote_takes_the_cheapest_checks_and_shows_no_value():
    costs = pl.DataFrame({"object": ["c", "d", None], "cost": [9, 2, 3]})
    found = release(ROWS, POLICIES, purpose="statistics", share=0.8, costs=costs)
    assert found.checks.rows() == [("d", 2, None), ("e", 3, None)]
    assert (found.cost, found.share_after) == (5, 0.8)
    with pytest.raises(InputError, match="no cost for 'e'"):
        release(ROWS, POLICIES, purpose="statistics", share=0.8, costs=costs.head(2))


def test_quote_leaves_out_rows_that_no_check_would_release():
    found = release(ROWS, 'release if confidence > 0.9 and object != "c"\n', share=1)
    assert (found.checks["object"].to_list(), found.share_after) == (["b", "d", "e"], 0.8)
    assert release(ROWS, POLICIES, share=1).checks.is_empty()


def test_a_percentage_is_a_fraction():
    rows = pl.DataFrame({"object": list("abc"), "confidence": ["95%", "20%", "0.93"]})
    assert release(rows, "release if confidence >= 0.9\n").rows["object"].to_list() == ["a", "c"]


def test_the_order_of_day_and_month_is_never_guessed():
    def decisions(*days, **options):
        records = pl.DataFrame({"due": days})
        return screen(records, "reject if due > 2024-01-15\n", **options)["decision"].to_list()

    with pytest.raises(InputError, match="'01/02/2024' could have the day or the month first"):
        decisions("01/02/2024")
    assert decisions("01/02/2024", dates="dmy") == decisions("01.02.2024") == ["reject"]
    assert decisions("01/02/2024", dates="mdy") == ["accept"]
    assert decisions("01/02/2024", "13/01/2024") == ["reject", "accept"]


@pytest.mark.parametrize(
    ("delivered", "decisions"), [([], []), ([None], ["accept"]), (["soon"], ["flag"])]
)
def test_a_batch_without_one_date_is_still_screened(delivered, decisions):
    records = pl.Series("delivered", delivered, pl.String).to_frame()
    records = records.with_columns(ordered=pl.lit("2025-03-01"))
    found = screen(records, "reject if delivered - ordered > 30 days\n")
    assert found["decision"].to_list() == decisions


def rejected(condition, **columns):
    decided = screen(pl.DataFrame(columns), f"reject if {condition}\n")
    return (decided["decision"] == "reject").arg_true().to_list()


def test_bare_numbers_beside_percentages():
    assert rejected("fee > cap", fee=["5%", "20%"], cap=["3", "30"]) == [0]
    assert rejected("fee > cap", fee=["5%", "20%"], cap=["0.03", "0.3"]) == [0]
    assert rejected('fee = "20"', fee=["5", "20", "20%"]) == [1, 2]


def test_words_after_a_unit_still_tell_values_apart():
    assert rejected('item = "500 g flour"', item=["500 g flour", "500 g sugar"]) == [0]
    billing = ["12 Main St", "10 Mile Rd", "7 Elm Rd"]
    shipping = ["12 Oak Ave", "10 Mile Rd", "7 G St"]
    assert rejected("billing != shipping", billing=billing, shipping=shipping) == [0, 2]
    assert rejected('mass = "500 g"', mass=["0.5 kg", "500g", "5 kg"]) == [0, 1]


def test_yes_and_no_are_spelled_as_for_fuse():
    assert rejected("recalled", recalled=["Y", "N", "WAHR", "no"]) == [0, 2]


def test_zero_needs_a_unit_among_temperatures():
    assert rejected("mass <= 0", mass=["0 g", "1 kg", "2 kg"]) == [0]
    with pytest.raises(InputError, match="several units"):
        rejected("air < 0", air=["40 °F", "50 °F", "-5 °C"])
