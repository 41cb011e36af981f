"""`veracity credibility`: train, score, evaluate and alerts."""

import json
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli import jobs
from veracity.cli.jobs import OutFile, argument, option
from veracity.cli.options import AsJson
from veracity.cli.terminal import say, show_table, working
from veracity.display import counted

Posts = Annotated[str, argument("POSTS", "thread, text, and any of post, parent, user, time, ...")]
Labels = Annotated[str, argument("LABELS", "thread, label, and event if known.")]
Memes = Annotated[
    bool, typer.Option("--memes", help="Label hashtags, links and mentions instead of threads.")
]


def train(
    posts: Posts,
    labels: Labels,
    out: Annotated[Path, typer.Option("-o", "--out", metavar="MODEL", help="The file to write.")],
    memes: Memes = False,
) -> None:
    """Learn from labelled threads."""
    from veracity import credibility

    with working():
        model = credibility.train(posts, labels, memes=memes)
        model.save(out)
    say(f"Learned from {model.threads:,} threads, labelled {', '.join(model.credible.labels)}")
    say(f"  evidence that held up on unseen events: {', '.join(model.credible.learned) or 'none'}")
    if not model.credible.learned:
        say("  so the model rests on its starting beliefs; labels from more events would teach it")
    jobs.say_written(out)


def score(
    model: Annotated[Path, argument("MODEL", "A file that train wrote.")],
    posts: Posts,
    out: OutFile = None,
) -> None:
    """Give each thread a label, a confidence and reasons."""
    from veracity import credibility

    jobs.check_files(out)
    with working():
        scores = credibility.score(model, posts)
        jobs.write({out: scores})
    jobs.show_first(f"Scored {counted(len(scores), 'thread')}:", scores)
    jobs.say_written(out)


def evaluate(
    posts: Posts,
    labels: Labels,
    out: OutFile = None,
    split: Annotated[
        str, option("event|random|given", "Hold out events, random threads, or the test split.")
    ] = "event",
    folds: Annotated[int | None, option("N", "Default: 5, or one an event up to 10.")] = None,
    memes: Memes = False,
    as_json: AsJson = False,
) -> None:
    """Measure how well training on these labels does on unseen events."""
    from veracity import credibility

    jobs.check_files(out)
    with working():
        found = credibility.evaluate(posts, labels, split=split, folds=folds, memes=memes)
        jobs.write({out: found.predictions})
    if as_json:
        figures = vars(found) | {"by_label": found.by_label.to_dicts()}
        say(json.dumps({name: value for name, value in figures.items() if name != "predictions"}))
        return
    say(f"Scored {counted(len(found.predictions), 'thread')}; {found.protocol}")
    show_table(found.by_label.columns, found.by_label.rows())
    say(
        f"Macro-F1 {found.macro_f1:.3f}, accuracy {found.accuracy:.3f}, "
        f"calibration error {found.calibration_error:.3f}"
    )
    if out:
        jobs.say_written(out)


def alerts(
    posts: Posts,
    out: OutFile = None,
    minutes: Annotated[float, option("N", "The window in which a burst is counted.")] = 60,
    burst: Annotated[int, option("N", "Fewest posts in one window.")] = 10,
    reposts: Annotated[float, option("SHARE", "Smallest share of reposts.")] = 0.3,
    clues: Annotated[int, option("N", "Fewest users who write a clue word.")] = 2,
) -> None:
    """Flag likely rumours by burst, repost ratio and clue words, with no training."""
    from veracity import credibility

    jobs.check_files(out)
    with working():
        topics = credibility.alerts(
            posts, minutes=minutes, burst=burst, reposts=reposts, clues=clues
        )
        jobs.write({out: topics})
    raised = counted(topics["alert"].sum(), "alert")
    jobs.show_first(f"Raised {raised} on {counted(len(topics), 'topic')}:", topics)
    jobs.say_written(out)
