import polars as pl
import pytest

from veracity.errors import InputError
from veracity.values import parse_numbers


def read(cells, **options):
    return parse_numbers(pl.Series("w", cells), "w.csv", **options).to_list()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", " -2.5 ", "1e3", "−4"], [1, -2.5, 1000, -4]),
        (["0,5", "1,250", "1.000"], [0.5, 1.25, 1000]),
        (["0.5", "1,250", "1.000"], [0.5, 1250, 1]),
        (["0,5", "0.25"], [0.5, 0.25]),
        (["1.250", "n/a"], [1.25, None]),
        (["50%", "12,5 %", "1.2k"], [0.5, 0.125, 1200]),
        (["", " ", "NaN", "#N/A", None], [None] * 5),
        ([0.5, float("nan"), None], [0.5, None, None]),
        ([True, False], [1, 0]),
        ([None], [None]),
        ([], []),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, expected):
    assert read(cells) == expected


def test_blanks_take_the_default():
    assert read(["2", "-", None], default=1) == [2, 1, 1]


@pytest.mark.parametrize("cell", ["high", "inf", "1e999", "#DIV/0!", "3-5", "-1", "101%"])
def test_the_error_names_file_column_and_cell(cell):
    with pytest.raises(InputError, match=f"w.csv, column w: '{cell}' is not a number from 0 to 1"):
        read(["1", cell], low=0, high=1)


def test_a_comma_that_nothing_settles_is_refused_except_in_counts():
    with pytest.raises(InputError, match="'1,250' could have a decimal mark"):
        read(["3", "1,250"])
    assert read(["3", "1,250"], counts=True) == [3, 1250]
