"""`fuse` on sensor readings, on lists and on claims over time; and `stream`."""

from benchmarks.jobs.job import Job


def probes(claims, moments):
    """Twelve makes of probe, of which five are on each tank, read `moments` times."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(31)
    tanks = max(claims // (5 * moments), 1)
    truth = random.normal(60, 12, tanks) + random.normal(0, 0.4, (moments, tanks)).cumsum(axis=0)
    moment, tank, slot = np.indices((moments, tanks, 5)).reshape(3, -1)
    probe = (tank + 2 * slot) % 12
    value = random.normal(truth[moment, tank], random.uniform(0.1, 1.5, 12)[probe])
    value += (probe == 3) * 2.5 + (random.random(len(tank)) < 0.02) * random.normal(
        0, 40, len(tank)
    )
    table = pl.DataFrame({"source": probe, "object": tank, "value": value.round(2)})
    return table.with_columns(
        source=pl.format("probe-{}", "source"),
        object=pl.format("tank-{}", "object"),
        time=pl.from_epoch(pl.Series(1_750_000_000 + 600 * moment + 7 * slot)),
    )


def write_readings(folder, claims):
    probes(claims, 1).drop("time").write_csv(folder / "claims.csv")


def write_log(folder, claims):
    probes(claims, 100).write_csv(folder / "claims.csv")


def write_feed(folder, claims):
    probes(claims, 100).write_ndjson(folder / "feed.jsonl")


def write_lists(folder, claims):
    """Six of forty catalogues list each film's cast; they leave some out and add a stranger."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(32)
    film = np.arange(claims) // 6
    catalogue = (film * 7 + np.arange(claims) % 6 * 3) % 40
    cast = random.integers(claims, size=(film[-1] + 1, 5))[film]
    names = np.column_stack([cast, random.integers(claims, size=claims)])
    chance = np.column_stack([random.uniform(0.6, 1, 40)] * 5 + [random.uniform(0, 0.4, 40)])
    row, place = np.nonzero(random.random(names.shape) < chance[catalogue])
    table = pl.DataFrame({"source": catalogue[row], "object": film[row], "name": names[row, place]})
    lists = table.group_by("source", "object", maintain_order=True)
    lists.agg(value=pl.format("actor{}", "name").str.join("; ")).write_csv(folder / "claims.csv")


def write_listings(folder, claims):
    """Fifteen sites look now and then, over 26 weeks, at which of six states each shop is in."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(33)
    shops = max(claims // 30, 1)
    turns = (random.random((26, shops)) < 0.06) * random.integers(1, 6, (26, shops))
    truth = (random.integers(6, size=shops) + turns.cumsum(axis=0)) % 6
    week, shop = random.integers(26, size=claims), random.integers(shops, size=claims)
    site = (shop + random.integers(5, size=claims) * 3) % 15
    seen = truth[np.maximum(week - site % 3, 0), shop]
    wrong = random.random(claims) < random.uniform(0.01, 0.15, 15)[site]
    state = np.where(wrong, random.integers(6, size=claims), seen)
    table = pl.DataFrame({"source": site, "object": shop, "value": state})
    table.with_columns(
        value=pl.format("state-{}", "value"), time=pl.from_epoch(pl.Series(20_000 + 7 * week), "d")
    ).write_csv(folder / "claims.csv")


def fuse():
    import veracity

    veracity.fuse("claims.csv", out="out")


def fuse_over_time():
    import veracity

    veracity.fuse("claims.csv", time="time", out="out")


def stream():
    from pathlib import Path

    from veracity.stream import Stream, to_json_lines

    running = Stream()
    with Path("feed.jsonl").open("rb") as file:
        for revisions in running.read(file):
            print(to_json_lines(revisions), end="")
    running.save("state")


_PLAIN, _TIMED = "fuse claims.csv -o out", "fuse claims.csv --time time -o out"
_STREAM = "stream --checkpoint state < feed.jsonl"
JOBS = [
    Job("fuse-readings", "claims", 1000, 10**6, write_readings, _PLAIN, fuse),
    Job("fuse-lists", "claims", 1000, 200_000, write_lists, _PLAIN, fuse),
    Job("fuse-changes", "claims", 1000, 200_000, write_listings, _TIMED, fuse_over_time),
    Job("fuse-sensor-log", "claims", 1000, 10**6, write_log, _TIMED, fuse_over_time),
    Job("stream", "claims", 1000, 500_000, write_feed, _STREAM, stream),
]
