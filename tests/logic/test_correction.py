from itertools import combinations

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.errors import InputError, LimitError
from veracity.logic import correct


def facts(*rows):
    return pl.DataFrame(rows, schema=["object", "attribute", "value", "votes"], orient="row")


def answers(done):
    chosen = done.facts.filter("chosen").select("object", "attribute", "value")
    return {(owner, attribute): value for owner, attribute, value in chosen.iter_rows()}


@pytest.mark.parametrize(("votes", "left"), [("conserve", [8, 2, 1, 4]), ("lose", [8, 2, 1, 2])])
def test_worked_example(votes, left):
    table = facts(("o", "a", "1", 8), ("o", "a", "2", 2), ("o", "b", "1", 3), ("o", "b", "2", 2))
    done = correct(table, "a != 1 or b != 1\n", votes=votes)
    assert done.facts["belief"].to_list() == pytest.approx([0.8, 0.2, 0.2, 0.8])
    assert done.facts["votes"].to_list() == pytest.approx(left)
    assert done.rules.rows() == [("o", "b", "1", "2", "a != 1 or b != 1", 1)]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from("pqr"), st.sampled_from("xy"), st.sampled_from("123")),
        st.integers(1, 9),
        min_size=8,
    ).filter(lambda votes: len({fact[1] for fact in votes}) == 2)
)
def test_answers_never_break_a_rule_and_every_change_has_one(votes):
    table = facts(*((*fact, count) for fact, count in votes.items()))
    done = correct(table, "x <= y\nfor a, b: a.x != b.x")
    after = answers(done)
    xs = [value for (_, attribute), value in after.items() if attribute == "x"]
    assert all(first != second for first, second in combinations(xs, 2))
    assert all(after.get((owner, "x"), "0") <= after.get((owner, "y"), "9") for owner in "pqr")
    assert (done.facts.filter("chosen")["belief"] >= 1 / 3 - 1e-6).all()
    before = answers(correct(table, "x > 0\n"))
    changed = {item for item in before if before[item] != after.get(item)}
    assert set(done.rules.drop_nulls("line").select("object", "attribute").rows()) == changed


def test_rules_across_objects_and_known_facts():
    table = facts(
        ("Wichita (1990)", "people", "304,011", 3),
        ("Wichita (2000)", "people", "34428", 2),
        ("Wichita (2000)", "people", "344284", 1),
        ("Topeka (2000)", "people", "1223770", 2),
        ("Topeka (2000)", "people", "122377", 1),
        ("Salina (2000)", "people", "4", 5),
    )
    rules = r"""
        let city = extract(object, "(.*) \(")
        let year = extract(object, "\d{4}")
        for a, b: if a.city = b.city and a.year < b.year then a.people <= b.people
        "wichita (1990)".people > "Topeka (2000)".people
        "Salina (2000)".people = 45679
    """
    assert correct(table, rules).rules.select("object", "after", "line").rows() == [
        ("Salina (2000)", "45679", 6),
        ("Topeka (2000)", "122377", 5),
        ("Wichita (2000)", "344284", 4),
    ]


def test_an_absent_attribute_excuses_only_its_own_test():
    table = facts(
        ("p", "birth", "1700", 2),
        ("p", "birth", "1970", 1),
        ("q", "birth", "1700", 2),
        ("q", "death", "1760", 1),
    )
    for rule in ("if death is missing then birth > 1900\n", "death > 0 and birth != 1700\n"):
        assert answers(correct(table, rule))["p", "birth"] == "1970"
    assert answers(correct(table, "if death is missing then birth > 1900\n"))["q", "birth"]


def test_a_usual_rule_decides_close_calls_and_gives_way_to_clear_ones():
    table = facts(
        *((owner, "then", "50", 10) for owner in "pqr"),
        *[("p", "now", "40", 6), ("p", "now", "60", 4)],
        *[("q", "now", "40", 9), ("q", "now", "60", 1)],
        ("r", "now", "40", 10),
    )
    done = correct(table, 'usually now > `then`\nusually "q".now < 0\n')
    assert done.rules.rows() == [("p", "now", "40", "60", "usually now > `then`", 1)]
    assert len(answers(done)) == 6
    assert answers(correct(table, "now > `then`\n"))["q", "now"] == "60"


LIFE = facts(("p", "birth", "1900", 5), ("p", "death", "1850", 1), ("q", "birth", "1800", 1))


def test_the_weaker_item_is_unknown_when_no_claimed_values_fit():
    done = correct(LIFE, "death > birth\n")
    assert done.rules.rows() == [("p", "death", "1850", None, "death > birth", 1)]
    assert "line 1 (death > birth)" in done.notes[0]


@pytest.mark.parametrize(
    ("rules", "lines"),
    [
        ("death > birth\nbirth > 0\nbirth >= death", [1, 3]),
        ("birth > 1900\ndeath < 1950\ndeath - birth > 60 years\ndeath > 0", [1, 2, 3]),
        ('"p".birth < "q".birth\ndeath > 0\n"q".birth < "p".birth', [1, 3]),
        ('"p".birth = "1900"\ndeath > 0\n"p".birth = "1901"', [1, 3]),
        ('if death > 0 then death > birth\n"p".birth = 1900\n"p".death = 1800', [1, 2, 3]),
    ],
)
def test_rules_that_cannot_all_hold_are_named(rules, lines):
    with pytest.raises(InputError, match="cannot all hold") as error:
        correct(LIFE, rules)
    assert [line for line in range(1, 5) if f"line {line} (" in str(error.value)] == lines


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("deth > birth", "column 1: there is no attribute 'deth'. The claims have death"),
        ('birth > "z".birth', "column 9: no claim is about 'z'"),
        ("a.birth > 0", "a is not a variable"),
        ("for a, b: birth > 0", "say whose"),
        ("1 < 2", "names no attribute"),
        ("# nothing", "holds no rule"),
    ],
)
def test_mistakes_in_rules(rule, message):
    with pytest.raises(InputError, match=message):
        correct(LIFE, rule + "\n")


def test_a_large_tangled_group_still_gets_consistent_answers():
    rows = [
        (f"{at}", "size", f"{size}", 1) for at in range(120) for size in (at, at * 37 % 120 + 0.5)
    ]
    sizes = answers(correct(facts(*rows), "for a, b: if a < b then a.size < b.size\n"))
    ordered = [float(sizes[item]) for item in sorted(sizes, key=lambda item: int(item[0]))]
    assert len(ordered) > 100
    assert ordered == sorted(ordered)


def test_grounding_past_the_limit_is_refused():
    table = facts(*((f"o{at}", "size", str(at), 1) for at in range(10_000)))
    with pytest.raises(LimitError, match=r"line 1.*100,000,000 combinations"):
        correct(table, "for a, b: a.size < b.size + 20000\n")
