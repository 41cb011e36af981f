import numpy as np
import polars as pl
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from tests.credibility.threads import by_label, threads
from veracity import credibility
from veracity.algorithms.logistic import fit_logistic
from veracity.credibility.events import assign_folds


def accuracy(model, posts, known):
    return (model.score(posts)["label"] == known["label"]).mean()


@pytest.mark.parametrize(
    ("column", "x", "y", "reason"),
    [
        ("user_followers", 10, 90_000, "author: followers"),
        ("client", "web", "bot", "client"),
        ("location", "home", "abroad", "location"),
        ("user", "ann", "bob", "history of the author"),
    ],
)
def test_a_planted_column_is_learned_and_given_as_the_reason(column, x, y, reason):
    def planted(seed):
        posts, known = threads(seed=seed)
        return posts.with_columns(by_label(known, x=x, y=y).alias(column)), known

    model = credibility.train(*planted(0))
    posts, known = planted(1)
    assert accuracy(model, posts, known) == 1
    assert model.score(posts)["reasons"].str.starts_with(reason).all()
    blind, seeing = (model.score(each)["confidence"] for each in (posts.drop(column), posts))
    assert blind.mean() < 0.75 < 0.9 < seeing.min()


def test_chinese_wording_is_learned():
    posts, known = threads()
    posts = posts.with_columns(
        text=by_label(known, x="今天吃盐能治病", y="今天地铁已开通") + posts["text"]
    )
    new = pl.DataFrame({"text": ["听人讲盐能治病", "新的地铁开通了"]})
    assert credibility.train(posts, known).score(new)["label"].to_list() == ["x", "y"]


@pytest.mark.parametrize("columns", [["thread", "label", "event"], ["thread", "label"]])
def test_words_that_name_the_event_are_not_learned(columns):
    posts, known = threads(240, events=24)
    known = known.with_columns(label=(pl.col("event") % 2).cast(pl.String))
    names = pl.Series([f" town{chr(97 + event)}x" for event in known["event"]])
    posts = posts.with_columns(text=posts["text"].str.head(4) + names)
    assert credibility.train(posts, known[columns]).credible.learned == []
    found = credibility.evaluate(posts, known[columns])
    assert found.protocol.startswith("24 ")
    assert found.macro_f1 < 0.65


def test_three_events_do_not_admit_noise():
    for seed in range(12):
        assert credibility.train(*threads(60, events=3, seed=seed)).credible.learned == []


def test_words_that_recur_across_stories_are_learned_without_events():
    posts, known = threads()
    posts = posts.with_columns(text=by_label(known, x="miracle ", y="minutes ") + posts["text"])
    assert accuracy(credibility.train(posts, known.drop("event")), posts, known) == 1


def test_what_is_missing_says_nothing():
    posts, known = threads(400, events=40)
    random = np.random.default_rng(1)
    only_x = pl.when(known["label"] == "x")
    posts = posts.with_columns(
        user_followers=only_x.then(pl.Series(random.integers(1, 999, 400))),
        user=only_x.then(pl.Series(random.integers(0, 30, 400))),
    )
    classifier = credibility.train(posts, known).credible
    assert classifier.learned == []
    # These are the scores of a thread that lacks both columns.
    assert classifier.intercepts == pytest.approx([0, 0], abs=0.01)


def test_confidence_matches_the_planted_noise():
    posts, known = threads(1500, events=150)
    flipped = np.random.default_rng(1).random(1500) < 0.2
    posts = posts.with_columns(user_verified=(known["label"] == "x") ^ pl.Series(flipped))
    found = credibility.evaluate(posts, known, folds=2)
    assert found.predictions["confidence"].mean() == pytest.approx(0.8, abs=0.03)
    assert found.calibration_error < 0.05
    said, truth = found.predictions["label"], found.predictions["truth"]
    assert found.macro_f1 == pytest.approx(f1_score(truth, said, average="macro"))


def test_chat_is_set_aside_before_credibility_is_judged(tmp_path):
    posts, known = threads(150, labels=("chat", "x", "y"))
    posts = posts.with_columns(client=by_label(known, chat="a", x="b", y="c"))
    credibility.train(posts, known).save(tmp_path / "model")
    model = credibility.load(tmp_path / "model")
    assert (model.newsworthy.labels, model.credible.labels) == (["chat", "news"], ["x", "y"])
    assert accuracy(model, posts, known) == 1


def test_memes_are_told_apart_by_how_they_spread():
    rows = []
    for meme in range(30):
        for step in range(6):
            parent = None if step == 0 else meme * 10 + (step - 1 if meme % 2 else 0)
            rows.append((meme * 10 + step, parent, f"u{meme}-{step}", f"look #Tag{meme}"))
    posts = pl.DataFrame(rows, ["post", "parent", "user", "text"], orient="row")
    known = pl.DataFrame({"meme": [f"#tag{n}" for n in range(30)], "label": ["star", "chain"] * 15})
    assert credibility.evaluate(posts, known, memes=True).macro_f1 == 1


def test_row_order_does_not_change_a_model():
    posts, known = threads()
    posts = posts.with_columns(likes=by_label(known, x=1, y=3) * posts["thread"])
    first = credibility.train(posts, known).score(posts)
    second = credibility.train(posts.reverse(), known.reverse()).score(posts)
    assert first["confidence"].to_list() == pytest.approx(second["confidence"].to_list())


def test_folds_keep_events_whole_and_stratify_single_threads():
    events = np.random.default_rng(0).integers(0, 20, 300)
    folds = assign_folds(events, events % 3, 5)
    assert len(set(zip(events, folds, strict=True))) == 20
    labels = np.repeat([0, 1], [10, 40])
    assert np.bincount(assign_folds(np.arange(50), labels, 5), labels).tolist() == [8] * 5


def test_logistic_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    inputs, weights = random.normal(size=(300, 4)), random.random(300) + 0.5
    labels = (inputs[:, :3] + random.normal(size=(300, 3))).argmax(axis=1)
    slopes, intercepts = fit_logistic(inputs, np.eye(3)[labels], weights, 2.0)
    peer = LogisticRegression(C=0.5).fit(inputs, labels, weights).predict_proba(inputs)
    assert special.softmax(inputs @ slopes + intercepts, axis=1) == pytest.approx(peer, abs=0.005)
