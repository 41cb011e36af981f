import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from veracity.text import entities, sides, tokens
from veracity.text.agreement import agreeing_amounts, agreeing_names
from veracity.text.clustering import cluster_claims
from veracity.text.merging import merge
from veracity.text.neighbours import candidate_pairs
from veracity.text.quantities import quantities, without_amounts
from veracity.text.vectors import tfidf, unit_rows
from veracity.values.units import UNITS

DOLLARS = UNITS["$"].dimension


def found(function, text):
    return function(pl.Series([text]))["term"].to_list()


def test_forms_of_a_word_share_a_term():
    assert found(tokens.terms, "The Bridges collapsed, stopping ferries") == found(
        tokens.terms, "@ann bridge collapse stops ferry https://example.org/a"
    )
    assert found(tokens.terms, "北京地震") == ["北京", "京地", "地震"]


def test_sentences():
    text = "Dr. Lee climbed Mt. Everest. It is 8.8 km high! 好。对"
    assert found(tokens.sentences, text)[:2] == [
        "Dr. Lee climbed Mt. Everest.",
        "It is 8.8 km high! 好。",
    ]


def test_tfidf_agrees_with_scikit_learn():
    texts = ["red fox red hen", "blue fox", "green hen hen hen fox"]
    peer = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
    assert tfidf(tokens.words(pl.Series(texts)), 3).toarray() == pytest.approx(peer)


@pytest.mark.parametrize(
    ("text", "denies"),
    [
        ("The dam has burst", False),
        ("The dam hasn’t burst", True),
        ("Police deny that the dam burst", True),
        ("FAKE: the dam did not burst", True),
        ("It is not true that the dam burst", True),
        ("It is false that the dam did not burst", False),
        ("The dam burst, this is not a hoax", False),
        ("Oh no, the dam burst", False),
        ("I can't believe the dam burst", False),
        ("The dam burst, no injuries reported", False),
        ("The dam burst, avoid the area", False),
        ("The dam burst and nobody was warned", False),
        ("The dam has burst, police have not said why", False),
        ("Man with a fake permit sees the dam burst", False),
        ("The dam burst? No, it didn't.", True),
        ("They say the dam burst, but that is a fake story", True),
        ("I am at the dam, and it has not burst", True),
        ("The dam failed to burst", True),
        ("大坝决堤了", False),
        ("大坝没有决堤", True),
        ("大坝决堤是谣言", True),
    ],
)
def test_denials(text, denies):
    texts = pl.Series([text, "The dam has burst", "Police: dam burst today"])
    assert sides.in_topics(texts, pl.Series([0, 0, 0]))["denies"].to_list() == [denies, 0, 0]


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("The road is open", "The road is closed", True),
        ("The road is open", "The road is not closed", False),
        ("Shares rose 5%", "Shares fell 5%", True),
        ("A tree fell on the road", "A tree came down on the road", False),
        ("The bridge collapsed", "The bridge collapsed, so the road is closed", False),
        ("Acme buys Globex", "Globex buys Acme", True),
        ("Acme buys Globex", "Globex was bought by Acme", False),
        ("Rovers beat United", "United lost to Rovers", False),
        ("Ann married Bob", "Bob married Ann", False),
    ],
)
def test_opposites(one, other, opposed):
    first, second = sides.in_topics(pl.Series([one, other]), pl.Series([0, 0]))["denies"]
    assert (first != second) is opposed


@pytest.mark.parametrize(
    ("question", "answer", "no"),
    [
        ("Is the water safe?", "It is safe, there's no need to boil it", False),
        ("Is the water safe?", "The water is dangerous", True),
        ("Is the water safe?", "Well, it isn't", True),
        ("Is the water safe?", "Absolutely not", True),
        ("Is the water safe?", "I don't know if it is safe", None),
        ("Is the water safe?", "Following this thread", None),
        ("Can dogs eat grapes?", "Grapes are toxic to dogs", True),
    ],
)
def test_yes_or_no(question, answer, no):
    assert sides.says_no(pl.Series([answer]), pl.Series([question])).item() is no


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is 8,848.86 metres high", [("length", 8848.86)]),
        ("8 849 m, or 29,032ft", [("length", 8849), ("length", 29032 * 0.3048)]),
        ("about 3.5 million people in 2020", [("count", 3.5e6), ("date", 2020.5)]),
        ("it fell to -40 °F", [("temperature", 233.15)]),
        ("the fire kills 3 in town", [("count", 3)]),
        ("高8848米", [("length", 8848)]),
        ("K2, platform 9, version 3.11.4 on the 4th, says no one", []),
        ("at 10:30 or 5 p.m.", [("clock", 630), ("clock", 1020)]),
        ("it lays off 2000 workers and twenty-one cooks", [("count", 2000), ("count", 21)]),
        ("$5m, or USD 40k, for 5m", [(DOLLARS, 5e6), (DOLLARS, 4e4), ("length", 5)]),
        ("6 ft 9 in, or 6'9\"", [("length", 81 * 0.0254)] * 2),
        ("212 degrees Fahrenheit at 1 km/s", [("temperature", 373.15), ("speed", 3600)]),
    ],
)
def test_quantities(text, expected):
    rows = quantities(pl.Series([text]))["dimension", "amount"].rows()
    assert rows == [(dimension, pytest.approx(amount)) for dimension, amount in expected]


def test_amounts_agree_up_to_rounding():
    texts = pl.Series(["8.8 km", "8,849 m", "29,032 ft", "8,848 m", "29,029 ft"])
    amounts = quantities(texts).with_columns(item=0, weight=pl.Series([9, 5, 1, 3, 1]))
    first, second, third, fourth, fifth = agreeing_amounts(amounts)
    assert first == second == third != fourth == fifth


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("5%", "4.5%", False),
        ("about 380,000", "383,726", True),
        ("380,000", "383,726", False),
        ("9 November 1989", "Nov. 9, 1989", True),
        ("1989-11-09", "in 1989", True),
        ("09.11.1989", "November 9th", True),
        ("11/25/1989", "25/11/1989", True),
        ("9 November 1989", "10 November 1989", False),
        ("31 December 1989", "1990", False),
        ("753 BC", "509 BC", False),
    ],
)
def test_what_agrees(one, other, agree):
    first, second = agreeing_amounts(
        quantities(pl.Series([one, other])).with_columns(item=0, weight=1)
    )
    assert (first == second) is agree


def test_an_amount_is_cut_out_only_where_it_stands():
    assert without_amounts(pl.Series(["3 cars and 13 vans at gate 3"]))[0].split() == [
        *("cars", "and", "vans", "at", "gate", "3")
    ]


def test_names_agree_if_one_holds_the_other():
    spellings = ["Mary Shelley", "Mary Shelley", "Shelley", "Mary W. Shelley", "Percy Shelley"]
    names = agreeing_names(pl.DataFrame({"item": 0, "spelling": spellings}))
    assert names.to_list() == ["mary shelley"] * 4 + ["percy shelley"]


def test_names():
    texts = pl.Series(["The Mayor of Fenport met Ines Varga.", "People like people."])
    assert entities.names(texts)["spelling"].to_list() == ["Fenport", "Ines Varga"]


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        ("The Alder bridge has collapsed", "No, the bridge at Alder did not collapse", True),
        ("Fire at the Oak Street station", "Fire at the Elm Street station", False),
        ("The Alder bridge has collapsed", "The Alder school is on fire", False),
        ("The Alder bridge has collapsed", "The Alder bridge is being repainted", False),
        ("Fire destroyed the old Fenport mill", "Old Fenport mill burned in a fire", True),
        ("The school is closed today", "The library is closed today", False),
        ("Sydney is the capital of Australia", "Canberra is the capital of Australia", False),
        ("Mount Everest is 8,849 m tall", "Mount Everest rises 29,032 feet", True),
        ("Train derails at platform 4", "Train derails at platform 9", False),
        ("12 hurt in warehouse fire", "Warehouse fire leaves 300 hurt", True),
        ("青山大桥今天倒塌", "青山大桥没有倒塌", True),
    ],
)
def test_what_counts_as_one_claim(one, other, together):
    first, second = cluster_claims(pl.Series([one, other]))
    assert (first == second) == together


@given(st.lists(st.text(max_size=30), min_size=1, max_size=6))
def test_any_texts_cluster_alike_in_any_order(texts):
    texts = pl.Series(texts)
    assert cluster_claims(texts).tolist() == cluster_claims(texts.reverse())[::-1].tolist()


def planted_rows(n_groups, size=5):
    """Each row has six of its group's eight terms, and two from a pool that all share."""
    random = np.random.default_rng(0)
    group = np.repeat(np.arange(n_groups), size)
    own = 50 + 8 * group[:, None] + random.random((len(group), 8)).argsort()[:, :6]
    columns = np.hstack([own, random.integers(0, 50, (len(group), 2))])
    places = np.repeat(np.arange(len(group)), 8), columns.ravel()
    return unit_rows(sparse.csr_array((np.ones(columns.size), places))), group


def test_planted_groups_are_recovered_from_a_linear_number_of_pairs():
    vectors, group = planted_rows(6000)
    assert len(candidate_pairs(vectors)[0]) < 16 * len(group)
    merged = merge(vectors, 0.4)
    assert len(set(zip(merged, group, strict=True))) == len(set(merged)) < 6000 * 1.01
