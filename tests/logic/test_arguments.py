from itertools import pairwise, permutations, product
from math import prod
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.errors import InputError, LimitError
from veracity.logic import argue

EXAMPLES = Path(__file__).parents[2] / "examples" / "logic"
NOBODY = pl.DataFrame({"source": ["me"], "target": ["nobody"]})

agents = st.sampled_from("wxyz")
literals = st.sampled_from(["a", "b", "c", "not a", "not b", "not c"])
premises = st.tuples(agents, st.just(()), literals, st.none())
rules = st.tuples(
    agents,
    st.lists(literals, min_size=1, max_size=2, unique=True).map(tuple),
    literals | st.just("not r"),
    st.sampled_from([None, "r"]),
)
networks = st.dictionaries(st.tuples(agents, agents), st.sampled_from([0.25, 0.5, 0.75, 1.0]))


def opposite(literal):
    return literal.removeprefix("not ") if literal.startswith("not ") else f"not {literal}"


def brute_force(said, network, along):
    """Every path, every proof tree, and the least fixed point of defence."""

    def trust(agent):
        paths = [("w", *rest) for size in range(4) for rest in permutations("xyz", size)]
        links = ([network.get(link, 0) for link in pairwise(p)] for p in paths if p[-1] == agent)
        return max(along([1, *weights]) for weights in links)

    def proofs(goal, above):
        return [
            (statement, parts)
            for statement in said
            if statement[2] == goal and goal not in above and trust(statement[0])
            for parts in product(*(proofs(needed, {*above, goal}) for needed in statement[1]))
        ]

    def within(proof):
        return [proof, *(inner for part in proof[1] for inner in within(part))]

    every = [proof for goal in {s[2] for s in said} for proof in proofs(goal, set())]
    strength = {proof: min(trust(part[0][0]) for part in within(proof)) for proof in every}
    defeaters = {
        target: {
            attacker
            for attacker in every
            for part in within(target)
            if attacker[0][2] in (opposite(part[0][2]), f"not {part[0][3]}")
            and strength[attacker] >= strength[part]
        }
        for target in every
    }
    standing = set()
    for _ in every:
        standing = {p for p in every if all(defeaters[d] & standing for d in defeaters[p])}
    rank = {p: 2 if p in standing else 0 if defeaters[p] & standing else 1 for p in every}
    return {
        p[0][2]: (["defeated", "undecided", "stands"][rank[p]], strength[p])
        for p in sorted(every, key=lambda p: (rank[p], strength[p]))
    }


@settings(max_examples=80)
@given(
    st.lists(premises, min_size=3, max_size=5, unique=True),
    st.lists(rules, min_size=2, max_size=5, unique=True),
    networks,
    st.sampled_from([("min", min), ("product", prod)]),
)
def test_outcomes_agree_with_brute_force(premises, rules, network, combine):
    network = {("w", "x"): 0.75, ("x", "y"): 0.5, ("w", "z"): 0.5} | network
    rows = [
        (agent, f"if {' and '.join(needs)} then {gives}" if needs else gives, name)
        for agent, needs, gives, name in premises + rules
    ]
    debate = argue(
        pl.DataFrame(rows, schema=["agent", "statement", "name"], orient="row"),
        pl.DataFrame(
            [(*link, weight) for link, weight in network.items()],
            schema=["source", "target", "weight"],
            orient="row",
        ),
        agent="w",
        combine=combine[0],
    )
    found = {row[0]: row[1:3] for row in debate.conclusions.iter_rows()}
    assert found == brute_force(premises + rules, network, combine[1])


def mine(*statements, **columns):
    table = pl.DataFrame({"agent": "me", "statement": statements, **columns})
    return argue(table, NOBODY, agent="me")


def test_the_four_kinds_of_attack():
    debate = mine(
        *["a", "if a then b", "if b then c", "not a", "not b", "not c", "not r"],
        name=[None, None, "r", None, None, None, None],
    )
    concludes = dict(debate.arguments.select("argument", "conclusion").iter_rows())
    assert {
        concludes[attacker]: kind
        for attacker, target, kind, *_ in debate.attacks.iter_rows()
        if concludes[target] == "c"
    } == {
        "not c": "rebut",
        "not a": "premise-undercut",
        "not b": "intermediate-undercut",
        "not r": "inference-undercut",
    }


def test_text_in_the_drawing_stays_text():
    drawing = ElementTree.fromstring(mine('"<script>a&b\x01</script>"').svg())
    assert not [element for element in drawing.iter() if "script" in element.tag]
    assert "<script>a&b </script>" in "".join(drawing.itertext())


def test_errors():
    with pytest.raises(InputError, match=r"'if a or b then c', line 1, column 4"):
        mine("if a or b then c")
    with pytest.raises(InputError, match="'Jon' trusts nobody"):
        argue(EXAMPLES / "film.csv", EXAMPLES / "friends.csv", agent="Jon")
    steps = [f"if n{at}{a} then n{at + 1}{b}" for at in range(30) for a in "ab" for b in "ab"]
    with pytest.raises(LimitError, match="2,000,000 steps"):
        mine("n0a", *steps)


def test_command(cli, tmp_path):
    files = EXAMPLES / "film.csv", EXAMPLES / "friends.csv"
    assert cli("argue", *files, "--agent", "John", "-o", tmp_path).code == 0
    conclusions = {row[0]: row[1:3] for row in pl.read_csv(tmp_path / "conclusions.csv").rows()}
    assert conclusions["watch"] == ("stands", 0.7)
    assert conclusions["not watch"] == ("defeated", 0.8)
    assert "inference-undercut" in (tmp_path / "arguments.svg").read_text(encoding="utf-8")
