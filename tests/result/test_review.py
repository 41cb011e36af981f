import csv

import numpy as np
import openpyxl
import polars as pl
import pytest

import veracity
from tests import worlds

AWKWARD = ["=1+1", "'=2", "@home", "-x", "007", "7", "1E5", "MAR1", "3/4", "12345678901234567890"]


def wrong(world, result):
    both = world.truth.join(result.values, on="object")
    return set(both.filter(pl.col("value") != pl.col("value_right"))["object"])


@pytest.mark.parametrize("method", ["auto", "vote", "truthfinder"])
def test_a_tenth_of_the_items_holds_several_times_its_share_of_errors(method):
    world = worlds.labels(n_objects=1500)
    result = veracity.fuse(world.claims, method)
    errors = wrong(world, result)
    assert len(errors & set(result.review(budget=150)["object"])) > 0.25 * len(errors)


def test_a_returned_sheet_improves_the_items_that_were_not_checked():
    # Five of the seven sources fall for the same traps, which the claims alone cannot show.
    rng = np.random.default_rng(0)
    truth, trap = rng.random((2, 300)) < [[0.5], [0.35]]
    votes = [truth ^ (trap & (source > 1)) ^ (rng.random(300) < 0.15) for source in range(7)]
    known, *rows = ("".join(np.where(row, "a", "b")) for row in (truth, *votes))
    world = worlds.World(worlds.from_rows(*rows), worlds.from_rows(known).drop("source"), {})
    first = veracity.fuse(world.claims)
    checked = world.truth.join(first.review(budget=30), on="object", how="semi")
    before = wrong(world, first) - set(checked["object"])
    assert len(wrong(world, veracity.fuse(world.claims, gold=checked))) < len(before)


def test_only_the_rows_that_were_filled_in_become_gold(cli, tmp_path):
    out, sheet = tmp_path / "out", tmp_path / "sheet.csv"
    cli("fuse", "examples/heights.csv", "-o", out)
    assert cli("review", out, "--budget", 3, "-o", sheet).code == 0
    rows = pl.read_csv(sheet, infer_schema=False)
    assert rows.columns[:3] == ["object", "suggested", "value"]
    assert rows["value"].to_list() == [None] * 3

    rows.with_columns(value=pl.Series(["1 m", None, None])).write_csv(sheet)
    assert cli("fuse", "examples/heights.csv", "-o", out, "--gold", sheet).code == 0
    result = veracity.load(out)
    assert result.values.filter(status="given")["object", "value"].rows() == [(rows[0, 0], "1 m")]
    assert rows[0, 0] not in result.review(budget=1000)["object"]

    again = cli("review", out, "--budget", 3, "-o", sheet)
    assert (again.code, "would be lost" in again.err) == (2, True)


def test_of_several_sheets_each_is_read_back_and_the_later_holds(cli, tmp_path):
    worlds.from_rows("aab", "abb").write_csv(tmp_path / "claims.csv")
    (tmp_path / "first.csv").write_text("object,suggested,value\no1,a,'=x\no2,a,a\n")
    (tmp_path / "second.csv").write_text("item;truth\no2;b\n")
    sheets = ["--gold", tmp_path / "first.csv", "--gold", tmp_path / "second.csv"]
    assert cli("fuse", tmp_path / "claims.csv", "-o", tmp_path / "out", *sheets).code == 0
    given = veracity.load(tmp_path / "out").values.filter(status="given")
    assert given["object", "value"].rows() == [("o1", "=x"), ("o2", "b")]
    assert "no source gave 1 known answer, such as '=x' for 'o1'" in str(
        veracity.load(tmp_path / "out")
    )


@pytest.mark.parametrize(
    "content",
    [
        "object,suggested,value,my notes\no1,a,,ask Ann\n",
        "object,suggested,answer\no1,a,b\n",
        "worker,task,label\nw,o1,a\n",
    ],
)
def test_a_sheet_replaces_only_one_in_which_no_one_has_written(tmp_path, content):
    result, sheet = veracity.fuse(worlds.from_rows("ab"), "vote"), tmp_path / "sheet.csv"
    result.review(1, sheet)
    result.review(2, sheet)
    sheet.write_text(content)
    with pytest.raises(veracity.OutputError, match="would be lost"):
        result.review(2, sheet)
    assert sheet.read_text() == content


def fill_in_csv(path):
    """As a spreadsheet would: whatever looks like a number or a date is rewritten."""
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    rewritten = {
        "007": "7",
        "1E5": "100000",
        "MAR1": "01-Mar",
        "3/4": "04-Mar",
        AWKWARD[-1]: "1E+19",
    }
    for row in rows:
        assert not any(cell.startswith(tuple("=+-@")) for cell in row.values())
        row |= {"value": row["suggested"], "object": rewritten.get(row["object"], row["object"])}
    pl.DataFrame(rows).write_csv(path)


def fill_in_xlsx(path):
    book = openpyxl.load_workbook(path)
    for name, suggested, value, *_ in book.active.iter_rows(min_row=2):
        assert name.data_type == suggested.data_type == "s"
        value.value, value.data_type = suggested.value, "s"
    book.save(path)


@pytest.mark.parametrize(("suffix", "fill_in"), [("csv", fill_in_csv), ("xlsx", fill_in_xlsx)])
def test_awkward_text_stays_text_and_comes_back_unharmed(tmp_path, suffix, fill_in):
    claims = pl.DataFrame({"source": "s", "object": AWKWARD, "value": [f"=A{a}" for a in AWKWARD]})
    sheet = tmp_path / f"sheet.{suffix}"
    veracity.fuse(claims, "vote").review(20, sheet)
    fill_in(sheet)
    given = veracity.fuse(claims, "vote", gold=sheet).values.filter(status="given")
    assert dict(given["object", "value"].rows()) == dict(claims["object", "value"].rows())


@pytest.mark.parametrize("budget", [0, -1, 2.5])
def test_a_budget_is_a_count(budget):
    with pytest.raises(veracity.OptionError, match="at least 1"):
        veracity.fuse(worlds.from_rows("ab"), "vote").review(budget)


def test_guessers_are_worth_dropping_and_the_effect_is_as_stated():
    world = worlds.labels(accuracy=[1 / 3, 1 / 3, *[0.85] * 6], n_objects=600)
    result = veracity.fuse(world.claims)
    drop = result.sources_to_drop()
    assert set(drop["source"]) == {"s000", "s001"}
    rest = world.claims.filter(pl.col("source") != drop["source"][0])
    changed = (veracity.fuse(rest, prior=result).values["value"] != result.values["value"]).sum()
    assert abs(changed - drop["answers_changed"][0]) <= 6


def test_good_sources_are_kept_and_so_is_one_of_several_clones():
    claims = worlds.labels(accuracy=np.full(6, 0.75)).claims
    assert veracity.fuse(claims).sources_to_drop().is_empty()
    clones = [claims.filter(source="s000").with_columns(source=pl.lit(f"c{n}")) for n in range(5)]
    dropped = set(veracity.fuse(pl.concat([claims, *clones])).sources_to_drop()["source"])
    assert len(dropped) == 5
    assert dropped < {"s000", "c0", "c1", "c2", "c3", "c4"}


def test_a_very_noisy_sensor_is_worth_dropping():
    world = worlds.measures(noise=[1, 1, 1, 1, 1, 30])
    assert veracity.fuse(world.claims).sources_to_drop()["source"].to_list() == ["s005"]
