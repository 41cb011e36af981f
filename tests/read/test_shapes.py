import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import veracity
from veracity.errors import InputError
from veracity.read import Layout, like, read_claims, read_columns

LONG = {"worker": ["a", "b"], "task": [1, 1], "label": [0.5, 1.0]}


def read(data, **flags):
    return read_claims(io.StringIO(data) if isinstance(data, str) else data, Layout(**flags))


@pytest.mark.parametrize(
    "data",
    [
        pl.DataFrame(LONG),
        pl.LazyFrame(LONG),
        pl.DataFrame(LONG).to_arrow(),
        pd.DataFrame(LONG).assign(unused=[object(), 1]),
        pd.DataFrame(LONG).set_index("task").astype({"worker": "category"}),
        LONG,
        pl.DataFrame(LONG).to_dicts(),
        pl.DataFrame(LONG).rows(),
    ],
)
def test_tables_in_memory_keep_their_types(data):
    table = read(data).table
    assert table.rows() == [("a", 1, 0.5), ("b", 1, 1.0)]
    assert table["value"].dtype == pl.Float64


def test_mixed_python_values_become_text():
    frame = pd.DataFrame({"worker": list("abcd"), "task": 1, "label": [1, 1.0, "1", None]})
    assert read(frame).table["value"].to_list() == ["1", "1", "1", None]
    assert isinstance(like({"vendor": frame})(pl.DataFrame(LONG)), pd.DataFrame)


@pytest.mark.parametrize("gap", [pd.NA, pd.NaT, float("nan")])
def test_the_gaps_of_pandas_are_no_claims_in_a_list(gap):
    assert read([("a", "t", gap), ("b", "t", "x")]).table["value"].to_list() == [None, "x"]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("first", ["x", None])
def test_pandas_text_in_any_storage(dtype, first):
    frame = pd.DataFrame({"worker": ["a", "b"], "task": "t", "label": [first, "y"]}, dtype=dtype)
    assert read(frame).table.rows() == [("a", "t", first), ("b", "t", "y")]


def test_half_an_emoji_gets_an_input_error():
    with pytest.raises(InputError, match="not valid Unicode"):
        read([("a", "t", "x\ud83d")])


def test_weights_are_checked():
    text = 'source,object,value,w\na,o,x,"0,5"\nb,o,x,{}\n'
    assert read(text.format(""), weight="w").table["weight"].to_list() == [0.5, 1.0]
    for bad in ("-1", "inf", "1e300", "much"):
        with pytest.raises(InputError, match=bad):
            read(text.format(bad), weight="w")


def test_a_pandas_index_is_the_key_of_a_wide_table():
    reading = read(",ann,bob\nx,1.0,\ny,0.0,0.0\n", wide=True)
    assert reading.table.rows() == [("ann", "x", "1.0"), ("ann", "y", "0.0"), ("bob", "y", "0.0")]


def test_remarks_and_the_labelled_text_are_not_sources():
    rows = "".join(f"{n},text {n},{n % 2},{n % 2},checked\n" for n in range(8))
    assert set(read("id,text,a,b,Remarks\n" + rows, wide=True).table["source"]) == {"a", "b"}


@pytest.mark.parametrize(
    ("data", "flags", "claims"),
    [
        ("lf_a,lf_b\n-1,0\n1,-1\n", {}, 2),
        ("lf_a,lf_b\n-1,0\n1,-1\n", {"abstain": ""}, 4),
        ("lf_a,lf_b\n-1,1\n1,-1\n", {}, 4),
        ("ann,bob\n-1,0\n1,-1\n", {"wide": True}, 4),
        ("ann,bob\n-1.0,0\n1,-1\n", {"wide": True, "abstain": -1}, 2),
        (np.array([[-1, 0], [1, -1]]), {}, 2),
    ],
)
def test_minus_one_abstains_only_on_evidence(data, flags, claims):
    assert len(read(data, **flags).table) == claims


def test_na_abstains_only_where_sources_do_not_agree_on_it():
    random = np.random.default_rng(0)
    truth = random.choice(["EU", "NA"], size=(200, 1))
    regions = np.where(random.random((200, 4)) < 0.6, truth, random.choice(["EU", "NA"], (200, 4)))
    pets = np.where(random.random((200, 4)) < 0.6, "NA", np.where(truth == "EU", "cat", "dog"))
    assert len(read(regions).table) == regions.size
    assert len(read(pets).table) == (pets != "NA").sum()
    assert len(read(pets, abstain="").table) == pets.size
    few_gaps = np.where(random.random((200, 4)) < 0.1, "NA", np.where(truth == "EU", "cat", "dog"))
    assert len(read(few_gaps).table) == (few_gaps != "NA").sum()


def test_bare_matrices():
    mace = read("x,\n\n,y\n", header=False)
    assert mace.table.rows() == [("0", 0, "x"), ("1", 1, "y")]
    supervised = read("x,y\nx,z\n", header=False, transposed=True, gold_source="0")
    assert supervised.table.rows() == [(1, "0", "x"), (1, "1", "z")]
    assert supervised.gold.rows() == [("0", "x"), ("1", "y")]


def test_side_tables_are_read_by_role():
    table = read_columns(io.StringIO("Task_ID,x\n 007 ,1\n"), {"object": ["task"]})
    assert table.frame.to_dicts() == [{"object": "007"}]
    with pytest.raises(InputError, match="no value column"):
        read_columns(pl.DataFrame({"a": [1]}), {"value": ["label"]})


def test_known_answers_line_up_with_a_bare_matrix(tmp_path):
    (tmp_path / "labels.csv").write_text("x,x\n\ny,y\n")
    (tmp_path / "gold.txt").write_text("x\n\nx\n")
    result = veracity.fuse(
        tmp_path / "labels.csv", "vote", header=False, gold=tmp_path / "gold.txt"
    )
    assert result.values.select("object", "value").rows() == [("0", "x"), ("1", "x")]


@pytest.mark.parametrize(("last", "kept"), [('Total,"$1,200.50",3', False), ("Total,7,9", True)])
def test_a_last_row_of_totals_is_no_object(last, kept):
    text = f"id,a,b\nx,1000,1\ny,200.5,2\n{last}\n"
    assert ("Total" in read(text, wide=True, key="id").table["object"]) == kept


def test_an_index_saved_twice_is_no_source():
    table = read(",Unnamed: 0,id,a,b\n0,0,x,1,1\n1,1,y,0,1\n", wide=True, key="id").table
    assert set(table["source"]) == {"a", "b"}


def test_each_role_needs_a_column_of_its_own():
    with pytest.raises(InputError, match="twice"):
        read("source,object,value,value\na,o,x,y\n")
    with pytest.raises(InputError, match="both the source and the object"):
        read("source,object,value\na,o,x\n", source="source", object="source")
