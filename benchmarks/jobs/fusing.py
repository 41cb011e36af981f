"""`fuse` on crowd labels."""

from benchmarks.jobs.job import Job


def write_labels(folder, claims):
    """Seven labels of uneven frequency, from workers of very uneven diligence."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(20)
    tasks, workers = claims // 6, max(20, claims // 400)
    task = random.integers(tasks, size=claims)
    worker = (workers * random.random(claims) ** 2).astype(int)
    truth = random.choice(7, size=tasks, p=random.dirichlet(np.full(7, 2)))
    knows = random.random(claims) < random.beta(4, 2, workers)[worker]
    label = np.where(knows, truth[task], random.integers(7, size=claims))
    pl.DataFrame({"worker": worker, "task": task, "label": label}).select(
        pl.format(f"{name}-{{}}", name).alias(name) for name in ("worker", "task", "label")
    ).write_csv(folder / "labels.csv")


def fuse_labels():
    import veracity

    veracity.fuse("labels.csv").save("out")


JOBS = [
    Job("fuse-labels", "claims", 1000, 10**6, write_labels, "fuse labels.csv -o out", fuse_labels),
]
