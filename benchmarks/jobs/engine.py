"""A named method, and the default on a cluster of this machine's cores."""

from benchmarks.jobs.job import Job


def write_claims(folder, claims):
    from benchmarks.shapes import draw_claims

    draw_claims("usual", claims).drop("attribute", "time").write_parquet(folder / "claims.parquet")


def dawid_skene():
    import veracity

    veracity.fuse("claims.parquet", "dawid-skene", max_iter=50, tol=0, out="out")


def on_workers():
    import veracity

    veracity.fuse("claims.parquet", scheduler="local", out="out")


JOBS = [
    Job(name, "claims", 1000, 10**6, write_claims, f"fuse claims.parquet -o out {flags}", call)
    for name, flags, call in (
        ("fuse-dawid-skene", "--method dawid-skene --set max_iter=50 --set tol=0", dawid_skene),
        ("fuse-on-workers", "--scheduler local", on_workers),
    )
]
