from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import veracity
from benchmarks.planted_reports import apollo_errors, counting_errors, report_stream
from veracity.errors import MissingExtraError, OptionError
from veracity.text import corroborate
from veracity.text.encoder import embed

EXAMPLES = Path(__file__).parents[2] / "examples" / "text"


def answers(result):
    return result.values["value"].to_list()


def table(*texts, **columns):
    return pl.DataFrame({"source": [f"s{n}" for n in range(len(texts))], "text": texts, **columns})


def test_the_command_writes_what_fuse_writes(cli, tmp_path):
    out = tmp_path / "out"
    assert cli("corroborate", EXAMPLES / "reports.csv", "-o", out).code == 0
    values = pl.read_csv(out / "values.csv")
    assert values.columns[:4] == ["object", "value", "confidence", "status"]
    assert set(values["value"]) == {
        "The Alder bridge has collapsed",
        "No lions have escaped from the Corvale zoo",
        "The Harwick bridge is open",
        "Warehouse fire in Fenport leaves 12 injured",
    }
    assert pl.read_csv(out / "sources.csv")["source"][-1] == "loud_larry"
    passages = veracity.load(out).table("passages")
    assert len(passages) == 17
    assert passages.filter(weight=0)["source"].to_list() == ["fan1", "fan2", "fan3", "fan4"]


def test_apollo_halves_the_errors_of_counting():
    stream = report_stream(400, seed=9)
    assert (
        apollo_errors(stream, corroborate(stream["source", "text"])) <= counting_errors(stream) / 2
    )


def test_reposts_of_a_missing_original_count_once_for_its_author():
    result = corroborate(table(*["RT @ann: The dam has burst"] * 3))
    assert result.sources["source", "claims"].rows() == [("ann", 1)]


def test_unmarked_copies_lose_to_fewer_independent_reports():
    copies = ["Wolves are running loose in the central station, run"] * 8
    denials = [
        f"{who} there are no wolves loose in the station"
        for who in ("Police:", "I am here and", "Relax people,")
    ]
    assert "no wolves" in answers(corroborate(table(*copies, *denials), "vote"))[0]


@pytest.mark.parametrize(
    ("texts", "items", "facts"),
    [
        (["Fire: 3 dead, 12 hurt", "12 injured and three killed in the fire"], 1, 1),
        (["Fire: 3 dead, 12 hurt", "Fire: 3 dead, 40 hurt"], 1, 2),
        (["The concert is on 5 May", "The concert is on May 5", "The concert is on 5 June"], 1, 2),
        (["Inflation was 3% in 2021", "Inflation was 8% in 2022"], 2, 2),
        (["Did the dam burst?", "Has the dam burst?", "The dam has not burst"], 1, 1),
        (["The dam burst", "Do not go near the dam, it burst"], 1, 1),
        (["The Corvale zoo is shut. The Alder bridge has not collapsed."], 2, 2),
        (["They say the Alder dam has burst. That is false.", "The Alder dam never burst"], 1, 1),
    ],
)
def test_which_reports_compete(texts, items, facts):
    result = corroborate(table(*texts), "vote")
    assert (len(result.values), len(result.facts)) == (items, facts)


def test_a_warning_covers_its_whole_list():
    texts = table("Avoid cheese, chocolate or wine", "Avoid noise and use ice")
    points = corroborate(texts, kind="community", question="Migraine?").facts["value"]
    assert set(points) == {
        *("Avoid cheese", "Avoid chocolate", "Avoid wine", "Avoid noise", "use ice")
    }


@pytest.mark.parametrize(
    ("name", "kind"),
    [("reports", None), ("everest", None), ("forum", "community"), ("news", "news")],
)
def test_row_order_changes_nothing(name, kind):
    texts = pl.read_csv(EXAMPLES / f"{name}.csv")
    first, second = (corroborate(each, "vote", kind=kind) for each in (texts, texts.reverse()))
    assert_frame_equal(first.facts, second.facts)
    passages = second.table("passages")
    cited = texts["source"].reverse().gather(passages["row"] - 1)
    assert cited.str.contains(passages["source"], literal=True).all()


def test_a_source_can_retract():
    texts = table("The dam has burst", "The dam has not burst", time=["2031-01-01", "2031-01-02"])
    assert answers(corroborate(texts.with_columns(source=pl.lit("a")))) == ["The dam has not burst"]


def test_everest_in_feet_and_metres():
    result = corroborate(EXAMPLES / "everest.csv")
    assert result.values["value", "support"].rows() == [("8,849 m", 5)]
    copied = result.table("passages").filter(value="29,002 ft")["weight"]
    assert copied.to_list() == pytest.approx([0.95**3, 0.95**4 / 2, 0.95**5 / 4])


@pytest.mark.parametrize("seed", range(3))
def test_stopping_early_reads_less_and_keeps_the_answer(seed):
    heights = np.random.default_rng(seed).choice([310, 312, 330], 80, p=[0.6, 0.2, 0.2])
    pages = table(*(f"{height} m" for height in heights), rank=range(80))
    whole, early = (
        corroborate(pages, question="How tall?", stop_early=stop) for stop in (False, True)
    )
    assert answers(early) == answers(whole)
    assert len(early.table("passages")) < 50


@pytest.mark.parametrize(
    ("question", "texts", "answer"),
    [
        (
            "Who built the Alder bridge?",
            ["Ines Varga built it", "It was Ines Varga", "By Varga", "Tom Okafor did"],
            "Ines Varga",
        ),
        (
            "When did the bridge open?",
            ["In 1931, with 4 lanes", "It opened in 1931", "1935"],
            "1931",
        ),
        ("When is the vote?", ["On May 5, 2031", "5 May", "In 2031", "12 May 2031"], "May 5, 2031"),
        ("What year did it sink?", ["On 15 April 1912", "May 1912", "1997"], "1912"),
        ("How many died?", ["200 hurt and 14 dead", "It injured 200, killing fourteen"], "14"),
        ("What is the rate?", ["Up from 4.5% to 5%", "5%, from 4.5%", "4.5%"], "5%"),
        ("Which is the largest planet?", ["Jupiter, by far", "jupiter", "Saturn"], "Jupiter"),
        ("What should I pack?", ["A coat. Oslo is wet", "A coat", "A coat for Oslo"], "A coat"),
        ("Is the ferry running?", ["No", "It isn't", "Yes, on time"], "No"),
        ("Is the pass closed?", ["Yes", "It is closed", "The pass is open"], "Yes"),
        (
            "Why did the dam fail?",
            ["Heavy rain", "It failed after heavy rain", "Sabotage"],
            "Heavy rain",
        ),
        ("tower", ["The tower is 300 m tall", "It stands 984 ft high", "Some 330 m"], "300 m"),
        (
            "c7",
            ["The 5 km dam has burst", "The 5 km dam has not burst", "The 5 km dam never burst"],
            "The 5 km dam never burst",
        ),
    ],
)
def test_kinds_of_answer(question, texts, answer):
    assert answers(corroborate(table(*texts), "vote", question=question)) == [answer]


def test_community_questions_have_several_truths():
    result = corroborate(pd.read_csv(EXAMPLES / "forum.csv"), kind="community")
    ankle = result.values.set_index("object").loc["What helps a sprained ankle?", "value"]
    assert set(ankle.split("; ")) == {"Rest", "ice", "a compression bandage", "Avoid heat"}
    trust = result.sources.set_index("source")["trust"]
    assert trust["nurse_kim"] > trust["guest9"] > trust["crystal_cal"]


def test_linked_answers_support_each_other():
    texts = table("Cold towel", "Cold packs", "Copper bracelet")
    facts = corroborate(texts, kind="community", question="Sprain?", similarity=0.9).facts
    belief = dict(facts["value", "confidence"].rows())
    assert belief["Cold packs"] > belief["Copper bracelet"]


@pytest.mark.parametrize("method", [None, "twem", "merge-twem", "pic"])
def test_news_is_grouped_into_stories_and_ranked(method):
    texts = corroborate(EXAMPLES / "news.csv", method, kind="news").table("texts")
    assert texts.sort("row")["story"].rle_id().to_list() == [0, 0, 0, 0, 1, 1]
    assert texts["source"][0] == "Harbour Post"


def test_merging_takes_the_gain_out_of_copying():
    news = pl.read_csv(EXAMPLES / "news.csv").drop("popularity")

    def copier(method):
        return corroborate(news, method, kind="news").sources.filter(source="Buzz Mirror")["trust"][
            0
        ]

    assert copier("merge-twem") < 0.8 * copier("twem")


def test_a_long_pause_starts_a_new_story():
    texts = table(
        *["The ferry Marigold ran aground"] * 3, date=["2031-01-01", "2031-01-02", "2031-06-01"]
    )
    stories = corroborate(texts, "twem", kind="news").table("texts").sort("row")["story"]
    assert stories.rle_id().to_list() == [0, 0, 1]


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("source,words\na,b\n", [], "no text column"),
        ("source,text\na,\n", [], "no row with both"),
        ("source,text\na,b\n", ["--kind", "community"], "no question column"),
        ("source,text\na,b\n", ["--kind", "poems"], "one of reports"),
        ("source,text\na,b\n", ["--stop-early"], "rank column"),
        ("source,text\na,b\n", ["--similarity", "7"], "at most 1"),
        ("source,text\na,b\n", ["--method", "twem"], "--kind news"),
        ("source,text,question,rank\na,b,c,top\n", [], "'top' is not a number"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, content, flags, message):
    (tmp_path / "texts.csv").write_text(content)
    run = cli("corroborate", tmp_path / "texts.csv", "-o", tmp_path / "out", *flags)
    assert run.code == 2
    assert message in run.err
    assert not (tmp_path / "out").exists()


def test_the_encoder_joins_paraphrases_that_words_do_not():
    encoder = "Xenova/all-MiniLM-L6-v2"
    try:
        embed(["hello"], encoder)
    except (MissingExtraError, OptionError) as error:
        pytest.skip(str(error))
    texts = table(
        "A huge blaze has destroyed the old factory", "Big fire burns down the old factory"
    )
    assert len(corroborate(texts).values) == 2
    assert len(corroborate(texts, encoder=encoder).values) == 1


def test_a_damaged_encoder_is_refused(tmp_path):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("cut short")
    with pytest.raises((OptionError, MissingExtraError), match="encoder"):
        corroborate(table("The dam burst"), encoder=str(tmp_path))


def test_a_long_page_is_read_once():
    page = " ".join(f"Tower {n} is {n + 100} m high." for n in range(5000))
    result = corroborate(table(page, "It is 200 m high"), "vote", question="How high?")
    assert answers(result) == ["200 m"]


def test_scraped_text_reads_as_it_shows():
    texts = table("It is <b>300</b>&nbsp;m high", "It\xa0is\xa0**300\xa0m**\xa0high")
    assert set(corroborate(texts, question="How high?").table("passages")["passage"]) == {
        "It is 300 m high"
    }


def test_a_text_with_no_word_makes_no_claim():
    assert answers(corroborate(table("The bridge is closed", "!!!"))) == ["The bridge is closed"]


@pytest.mark.parametrize("method", ["truthfinder", "accu-sim"])
def test_amounts_can_be_fused_as_numbers(method):
    result = corroborate(EXAMPLES / "everest.csv", method, type="number")
    assert answers(result) == ["8,849 m"]
    assert result.table("passages")["confidence"].null_count() == 0
