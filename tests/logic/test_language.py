import polars as pl
import pytest

from veracity.errors import InputError, LimitError
from veracity.logic.language.parser import read_program
from veracity.provenance import screen

ROW = pl.DataFrame(
    {
        "age": ["1,200"],
        "born": ["10 December 1815"],
        "died": ["1852-11-27"],
        "year": ["1815"],
        "Home Town": [" New  York "],
        "code": ["007"],
        "alive": ["No"],
        "share": ["20%"],
        "net": ["500 g"],
        "gross": ["2 kg"],
        "imei": ["490154203237518"],
        "card": ["12345678901234567"],
        "filler": ["N/A"],
        "blank": pl.Series([None], dtype=pl.String),
    }
)


def holds(condition):
    return screen(ROW, f"reject if {condition}\n")["decision"].item() == "reject"


@pytest.mark.parametrize(
    "condition",
    [
        "age = 1200",
        "1 + 2 * 3 = 7 and (1 + 2) * 3 = 9 and 8 - 2 - 1 = 5 and -2 < 0",
        "0.1 + 0.2 = 0.3",
        "1000 < age <= 1200",
        "died is after born",
        "36 years < died - born < 37 years",
        "born + 30 days > 1816-01-01",
        'born = "1815-12-10"',
        "born = year and year(died) = 1852 and born < 1816",
        "year + 37 years = died",
        "born < today()",
        '`home town` = "new york" AND HOME_TOWN != “Boston”',
        'home_town in ("Boston", "New York") and age not in (1, 2)',
        'code = "007" and code != "7"',
        "not alive and alive = false",
        "blank is missing and age is not missing",
        'contains(home_town, "York") and matches(code, "^0+7$") and length(code) = 3',
        'extract(home_town, "^(\\w+)") = "NEW" and abs(1 - age) = 1199',
        "(if age < 0 then false)",
        "blank > 1 or age > 1",
        "blank - born > 30 days or age > 1",
        "share = 20% and share > 5% and share > 0 and age * (1 - share) = 960",
        'share = "20" and share in ("5", "20") and share < age',
        'net < gross and gross = "2000 g" and gross - net > "1 kg"',
        "imei != 490154203237519 and card != 12345678901234568 and card = 12345678901234567",
        "died = 27/11/1852 and died = 27.11.1852 and died > 1852-9-1",
        'age in ("1200", "x") and age in (-1, 1200) and born in ("1815-12-10")',
        "filler is missing",
        "(age > 1\n# why\n\n and age > 2)",
    ],
)
def test_condition_holds_and_its_negation_does_not(condition):
    assert holds(condition)
    assert not holds(f"not ({condition})")


def test_a_blank_value_decides_nothing():
    assert not holds("blank > 1")
    assert not holds("not blank > 1")


def test_definitions_are_put_in_place():
    assert screen(ROW, "let span = died - born\nreject if span > 1 day")["decision"][0] == "reject"


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("age >", "column 16: the line ends too soon"),
        ("age ? 1", "column 15: '\\?' is out of place"),
        ("agee > 1", "column 11: there is no column 'agee'"),
        ("age + 1", "column 11: this is a number, not a test"),
        ("died - born > 125", "give the number a unit"),
        ('age > "old"', "column 17: 'old' is neither"),
        ("born > 2021-02-30", "not a date"),
        ("born > 03/04/1800", "the day or the month first"),
        ("share > 15", "Write 15%"),
        ("share > 0.5", "Write 0.5% or 50%"),
        ("age * share / 100 > 5", "leave out the 100"),
        ("net > share", "mixes g and %"),
        ('matches(code, "(")', "not a regular expression"),
        ('__import__("os") = 1', "no function"),
    ],
)
def test_errors_name_the_line_and_column(condition, message):
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        screen(ROW, f"# a comment\nreject if {condition}\n")


def test_words_of_policies_are_free_in_rules():
    program = read_program("release > 1900\r\n\r\nif flag = 1\r\n  then accept = 2", "rules")
    assert [rule.place.line for rule in program.rules] == [1, 3]


def test_shorthands_cannot_blow_up():
    doubling = "".join(f"let a{at + 1} = a{at} + a{at}\n" for at in range(60))
    with pytest.raises(LimitError, match="100,000 parts"):
        read_program(doubling, "rules")


def test_deep_nesting_is_refused():
    with pytest.raises(LimitError, match="nested"):
        read_program("a" + " + 1" * 2000 + " > 0\n", "rules")
