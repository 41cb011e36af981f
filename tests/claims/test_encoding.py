from unittest.mock import patch

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from veracity.claims import encoding, sorting
from veracity.claims.arrays import compact, order_by
from veracity.claims.encoding import distinct, encode, places

ids = st.lists(st.none() | st.text("ab7 é", max_size=3), max_size=60)


def slow_encode(cells):
    trimmed = [(cell or "").strip() or None for cell in cells]
    names = sorted(set(filter(None, trimmed)), key=str.encode)
    return [names.index(cell) if cell else -1 for cell in trimmed], names


@given(ids)
def test_ids_are_numbered_in_order_of_their_trimmed_text(cells):
    codes, names = encode(pl.Series(cells, dtype=pl.String))
    assert (codes.tolist(), names.to_list()) == slow_encode(cells)


def test_codes_stay_exact_when_hashes_collide(monkeypatch):
    monkeypatch.setattr(encoding, "_hash", lambda cells: cells.hash().to_numpy() % np.uint64(3))
    cells = [None, *(f"id{n % 40}" for n in range(200))]
    codes, names = encode(pl.Series(cells))
    assert (codes.tolist(), names.to_list()) == slow_encode(cells)


def test_the_table_grows_past_its_first_size():
    cells = pl.Series(np.random.default_rng(0).integers(50_000, size=120_000))
    codes, names = distinct(cells)
    assert names.equals(cells.unique().sort())
    assert names.gather(codes).equals(cells)


@given(st.lists(st.none() | st.text("\0ab7é", max_size=40), min_size=1), st.integers(0, 70))
def test_strings_sorted_by_their_packed_bytes_are_in_order(cells, shared):
    cells = [cell and "x" * shared + cell for cell in cells]
    with patch.multiple(sorting, _FEW=0, _CHUNK=3):
        order = sorting.arg_sort(pl.Series(cells, dtype=pl.String))
    assert [cells[row] for row in order] == sorted(cell for cell in cells if cell is not None)


def test_integer_ids_are_text():
    assert encode(pl.Series([10, 9, 10])).names.to_list() == ["10", "9"]


def test_places():
    assert places(pl.Series(["c", "x", "a"]), pl.Series(["a", "b", "c"])).tolist() == [2, -1, 0]


@given(st.lists(st.sampled_from([1, 9, 2**31, 2**62]), min_size=1, max_size=4), st.integers(0, 99))
def test_order_by_is_a_stable_sort_for_keys_of_any_width(limits, size):
    rng = np.random.default_rng(size)
    keys = [rng.choice(rng.integers(limit, size=3), size) for limit in limits]
    assert order_by(*keys).tolist() == sorted(range(size), key=lambda r: [key[r] for key in keys])
    values, place = compact(keys[0])
    assert values.tolist() == sorted(set(keys[0]))
    assert (values[place] == keys[0]).all()
