"""`fuse` on crowd labels, and all that is done with a result."""

from benchmarks.jobs.job import Job


def crowd_labels(claims):
    """Seven labels of uneven frequency, from workers of very uneven diligence; and the truth."""
    import numpy as np
    import polars as pl

    def named(**codes):
        return pl.DataFrame(codes).select(pl.format(f"{k}-{{}}", k).alias(k) for k in codes)

    random = np.random.default_rng(20)
    tasks, workers = claims // 6, max(20, claims // 400)
    task = random.integers(tasks, size=claims)
    worker = (workers * random.random(claims) ** 2).astype(int)
    truth = random.choice(7, size=tasks, p=random.dirichlet(np.full(7, 2)))
    knows = random.random(claims) < random.beta(4, 2, workers)[worker]
    label = np.where(knows, truth[task], random.integers(7, size=claims))
    return named(worker=worker, task=task, label=label), named(task=np.arange(tasks), label=truth)


def write_labels(folder, claims):
    labels, truth = crowd_labels(claims)
    labels.write_csv(folder / "labels.csv")
    truth.gather_every(20).write_csv(folder / "gold.csv")


def write_result(folder, claims):
    """A saved result, and a hundredth more claims, scattered over its tasks."""
    import veracity

    labels, _ = crowd_labels(claims * 101 // 100)
    veracity.fuse(labels[:claims], out=folder / "out")
    labels[claims:].write_csv(folder / "more.csv")


def fuse_labels():
    import veracity

    veracity.fuse("labels.csv", out="out")


def compare():
    import veracity

    veracity.compare("labels.csv", "gold.csv").ranking.write_csv("ranking.csv")


def update():
    import veracity

    veracity.update("out", "more.csv")


def explain():
    import veracity

    print(veracity.load("out").explain("task-7"))


def explain_source():
    import veracity

    print(veracity.load("out").explain(source="worker-7"))


def review():
    import veracity

    result = veracity.load("out")
    result.review(100, "check.xlsx")
    print(result.sources_to_drop())


def report():
    import veracity

    veracity.load("out").report("out/report.html")


def _job(name, prepare, command, call, large=10**6):
    return Job(name, "claims", 1000, large, prepare, command, call)


JOBS = [
    _job("fuse-labels", write_labels, "fuse labels.csv -o out", fuse_labels),
    _job(
        "compare",
        write_labels,
        "compare labels.csv --gold gold.csv -o ranking.csv",
        compare,
        30_000,
    ),
    _job("update", write_result, "update out more.csv", update),
    _job("explain", write_result, "explain out task-7", explain),
    _job("explain-source", write_result, "explain out --source worker-7", explain_source),
    _job("review", write_result, "review out --budget 100 -o check.xlsx", review),
    _job("report", write_result, "report out", report),
]
