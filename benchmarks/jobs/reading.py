"""`fuse` on the files that need more reading than a long table does."""

from benchmarks.jobs.job import Job

TONES = ["Calm", "Angry", "Sad", "Glad"]
TOPICS = ["billing", "delivery", "returns", "quality", "service"]
PER_TASK = 5


def _vendor_tables(records):
    """Four vendors who each list most products, in spellings of their own and with slips."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(31)
    count = records * 10 // 32
    words = pl.Series(["Iron", "Oak", "Linen", "Slate", "Copper", "Glass", "Birch", "Clay"])
    fields = {"cents": 200_000, "day": 3_000, "grams": 9_000, "word": 8, "stock": 2}
    truth = {name: random.integers(size, size=count) for name, size in fields.items()}
    day, price = (pl.col("day") + 17_000).cast(pl.Date), pl.col("cents") / 100
    habits = {
        "harbour": ("%Y-%m-%d", pl.format("${}", price), pl.format("{} g", "grams")),
        "meadow": ("%d/%m/%Y", price, pl.format("{} kg", pl.col("grams") / 1000)),
        "summit": ("%b %d, %Y", pl.format("{} USD", price), pl.format("{}g", "grams")),
        "valley": ("%d.%m.%Y", price.cast(pl.String).str.replace(r"\.", ","), pl.col("grams")),
    }
    for at, (vendor, (dates, cost, weight)) in enumerate(habits.items()):
        slips = {name: random.random(count) < 0.04 * (at + 1) for name in fields}
        wrong = {name: random.integers(size, size=count) for name, size in fields.items()}
        own = pl.DataFrame({f: np.where(slips[f], wrong[f], truth[f]) for f in fields})
        table = own.with_row_index().select(
            sku=pl.col("index").cast(pl.String).str.zfill(8),
            name=pl.format("{} pan no. {}", pl.lit(words).gather("word"), "index"),
            price=cost,
            released=day.dt.to_string(dates),
            weight=weight,
            stocked=pl.col("stock") == 1,
        )
        yield vendor, table.sample(fraction=0.8, shuffle=True, seed=at)


def write_vendors(folder, records):
    for vendor, table in _vendor_tables(records):
        table.write_csv(folder / f"{vendor}.csv")


def write_workbooks(folder, records):
    for vendor, table in _vendor_tables(records):
        table.write_excel(folder / f"{vendor}.xlsx")


def _answers(tasks, sources, choices):
    import numpy as np

    random = np.random.default_rng(32)
    knows = random.random((tasks, sources)) < random.beta(5, 2, sources)
    guesses = random.integers(choices, size=(tasks, sources))
    return np.where(knows, random.integers(choices, size=(tasks, 1)), guesses)


def write_wide(folder, cells):
    """Two hundred raters, who each skip two items in three."""
    import numpy as np
    import polars as pl

    labels = np.array([*TONES, None])
    answers = _answers(cells // 200, 200, len(TONES))
    answers[np.random.default_rng(33).random(answers.shape) < 2 / 3] = -1
    columns = {f"rater {at}": labels[own].tolist() for at, own in enumerate(answers.T)}
    pl.DataFrame(columns).with_row_index("item").write_csv(folder / "wide.csv")


def _responses(count):
    """Task, worker, tone, topics and stars of each response."""
    tasks = count // PER_TASK
    for task, answers in enumerate(_answers(tasks, PER_TASK, 600).tolist()):
        for seat, answer in enumerate(answers):
            topics = sorted({TOPICS[answer % 5], TOPICS[answer // 5 % 5]})
            yield task, task % 60 * PER_TASK + seat, TONES[answer % 4], topics, answer // 120 + 1


def write_label_studio(folder, annotations):
    import json

    tasks = {}
    for number, (task, worker, tone, topics, stars) in enumerate(_responses(annotations)):
        answers = {"tone": {"choices": [tone]}, "topics": {"choices": topics}}
        answers["stars"] = {"rating": stars}
        result = [
            {"id": f"r{number}", "from_name": name, "to_name": "text", "type": kind, "value": value}
            for name, value in answers.items()
            for kind in value
        ]
        when = f"2025-03-14T09:30:00.{number % 10**6:06}Z"
        data = {"text": f"Message {task} from a customer, about an order that came late. " * 3}
        own = tasks.setdefault(task, {"id": task, "data": data, "annotations": [], "drafts": []})
        own["annotations"].append(
            {"id": number, "completed_by": worker, "result": result, "lead_time": 4.5}
            | {"was_cancelled": number % 50 == 0, "created_at": when, "updated_at": when}
        )
    (folder / "export.json").write_text(json.dumps(list(tasks.values())))


def write_mturk(folder, assignments):
    import json

    import polars as pl

    pl.DataFrame(
        {
            "HITId": f"3{task:029X}",
            "Title": "Judge the tone of a message",
            "AssignmentId": f"3{number:029X}",
            "WorkerId": f"A{worker:013X}",
            "AssignmentStatus": "Approved" if number % 40 else "Rejected",
            "Input.text": f'Message {task} says "late again".\nIt goes on for a second line.',
            "Answer.taskAnswers": json.dumps(
                [
                    {
                        "tone": {option: option == tone for option in TONES},
                        "topics": {"labels": topics},
                        "stars": stars,
                        "comment": f"Took me {number % 997} seconds",
                    }
                ]
            ),
        }
        for number, (task, worker, tone, topics, stars) in enumerate(_responses(assignments))
    ).write_csv(folder / "batch.csv", quote_style="always")


def _fuse(data, kind="csv", **flags):
    import veracity

    veracity.fuse(data, **flags).save("out", format=kind)


def fuse_vendors():
    _fuse("*.csv", key="sku")


def fuse_workbooks():
    _fuse("*.xlsx", "xlsx", key="sku")


def fuse_wide():
    _fuse("wide.csv", wide=True)


def fuse_label_studio():
    _fuse("export.json")


def fuse_mturk():
    _fuse("batch.csv")


JOBS = [
    Job(f"fuse-{name}", unit, 1000, large, prepare, f"fuse {arguments} -o out", call)
    for name, unit, large, prepare, arguments, call in (
        ("vendors", "records", 100_000, write_vendors, "*.csv --key sku", fuse_vendors),
        (
            "xlsx",
            "records",
            10_000,
            write_workbooks,
            "*.xlsx --key sku --format xlsx",
            fuse_workbooks,
        ),
        ("wide", "cells", 2_000_000, write_wide, "wide.csv --wide", fuse_wide),
        (
            "label-studio",
            "annotations",
            25_000,
            write_label_studio,
            "export.json",
            fuse_label_studio,
        ),
        ("mturk", "assignments", 60_000, write_mturk, "batch.csv", fuse_mturk),
    )
]
