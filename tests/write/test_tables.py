import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.errors import OutputError
from veracity.read import read_table
from veracity.write import unguarded, write_table
from veracity.write.formulas import guarded

TEXTS = ["007", "=1+1", "{=A1}", "-5", "https://example.invalid", "<r>&</r>", 'a,"b"\nc', "NA"]
TEXTS += ["_x000D_", "a\x01b"]
TABLE = pl.DataFrame({"object": TEXTS, "value": TEXTS})


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "xlsx", "json", "jsonl"])
def test_text_round_trips(tmp_path, suffix):
    write_table(TABLE.lazy(), path := tmp_path / f"t[1]*.{suffix}")
    assert read_table(path).frame.equals(TABLE)


def test_xlsx_cells_stay_text(tmp_path):
    write_table(TABLE, tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"][1:-2]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [
        (t, "s", None) for t in TEXTS[:-2]
    ]


@pytest.mark.parametrize("column", [["x" * 32_768], ["😀" * 16_384], range(1_048_576)])
def test_what_excel_would_cut_is_refused(tmp_path, column):
    with pytest.raises(OutputError, match="Excel holds"):
        write_table(pl.DataFrame({"a": column}), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_guard_stops_formulas_and_spares_numbers(tmp_path):
    write_table(pl.DataFrame({"a": ["=1+1", "-5", "-5+A1"]}), tmp_path / "t.csv", guard=True)
    assert (tmp_path / "t.csv").read_text().split() == ["a", "'=1+1", "-5", "'-5+A1"]


@given(st.text("'=+-@1.a\t"))
def test_the_guard_can_be_undone(text):
    assert unguarded(pl.select(guarded(pl.lit(text))).to_series())[0] == text
