import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from veracity import credibility

EXAMPLES = Path(__file__).parents[2] / "examples" / "text"
POSTS, LABELS, NEW = (EXAMPLES / f"{name}.csv" for name in ("posts", "labels", "new_posts"))


@pytest.fixture(scope="module")
def model():
    return credibility.train(POSTS, LABELS)


def test_train_then_score(cli, tmp_path, model):
    saved, out = tmp_path / "model", tmp_path / "scores.csv"
    assert cli("credibility", "train", POSTS, LABELS, "-o", saved).code == 0
    assert cli("credibility", "score", saved, NEW, "-o", out).code == 0
    scores = pl.read_csv(out, schema_overrides={"label": pl.String})
    assert scores.columns == ["thread", "label", "confidence", "reasons"]
    assert scores["thread", "label"].rows() == [("snow", "true"), ("wolves", "false")]
    assert scores["confidence"].to_list() == pytest.approx(model.score(NEW)["confidence"].to_list())
    assert json.loads(saved.read_text())["version"] == 1


def test_a_model_of_format_1_scores_as_it_did():
    """Never train this file again: it stands for what users have stored."""
    scores = credibility.score(Path(__file__).parent / "saved" / "format-1.json", NEW)
    assert scores["label"].to_list() == ["true", "false"]
    assert scores["confidence"].to_list() == pytest.approx([0.99936639649, 0.99953612801], abs=1e-9)


def test_row_order_changes_no_score_and_no_alert(model):
    posts = pl.read_csv(NEW).drop("is_source", "parent", strict=False).with_columns(time=0)
    assert_frame_equal(model.score(posts), model.score(posts.reverse()), check_row_order=False)
    assert_frame_equal(credibility.alerts(posts), credibility.alerts(posts.reverse()))


def test_evaluate_holds_out_events(cli):
    figures = json.loads(cli("credibility", "evaluate", POSTS, LABELS, "--json").out)
    assert figures["protocol"] == "6 events held out in 6 folds"
    assert figures["macro_f1"] > 0.9


def test_alerts(cli):
    assert "Raised 1 alert on 2 topics" in cli("credibility", "alerts", NEW).out


def test_pandas_in_pandas_out(model):
    assert model.score(pd.read_csv(NEW))["label"].tolist() == ["true", "false"]


@pytest.mark.parametrize(
    ("posts", "labels", "message"),
    [
        ("a,b\n1,2\n", "thread,label\n1,x\n", "holds no posts"),
        ("thread,text\n1,a\n2,b\n", "thread,label\n1,x\n2,X\n", "two labels or more"),
        ("thread,text\n1,a\n2,b\n", "thread,label\n1,x\n1,y\n", "two labels. Keep one"),
        ("thread,text\n1,a\n2,b\n", "thread,label\n7,x\n8,y\n", "labels none"),
        ("thread,text,likes\n1,a,lots\n", "thread,label\n1,x\n", "'lots' is not a number"),
        ("post,parent,text\n1,,a\n2,1,b\n", "thread,label\n1,x\n", "gives no thread"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, posts, labels, message):
    paths = tmp_path / "posts.csv", tmp_path / "labels.csv"
    for path, text in zip(paths, (posts, labels), strict=True):
        path.write_text(text)
    run = cli("credibility", "train", *paths, "-o", tmp_path / "model")
    assert run.code == 2
    assert message in run.err
    assert not (tmp_path / "model").exists()


def test_two_threads_are_enough_to_train():
    posts = pl.DataFrame({"thread": [1, 2], "text": ["a", "a"]})
    model = credibility.train(posts, pl.DataFrame({"thread": [1, 2], "label": ["x", "y"]}))
    assert model.score(posts)["confidence"].max() <= 0.5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "newer veracity"),
        ('"intercepts": [', '"intercepts": [0, ', "damaged"),
        ("message: length", "no such measure", "damaged"),
        ("{", "\x80", "not a credibility model"),
    ],
)
def test_a_damaged_model_is_refused(cli, tmp_path, model, old, new, message):
    saved = tmp_path / "model"
    model.save(saved)
    saved.write_text(saved.read_text().replace(old, new))
    run = cli("credibility", "score", saved, NEW)
    assert run.code == 2
    assert message in run.err
