"""`trust`, `trust --predict` and `origin`."""

from benchmarks.jobs.job import Job


def _members(edges):
    """Pairs from communities of about 200, where a few members have most of the edges."""
    import numpy as np

    random = np.random.default_rng(31)
    nodes = max(edges // 8, 40)
    sources, far = (nodes * random.random((2, edges)) ** 2).astype(int)
    communities = max(nodes // 200, 1)
    near = np.minimum(far - far % communities + sources % communities, nodes - 1)
    return random, nodes, sources, np.where(random.random(edges) < 0.8, near, far)


def _write(path, **columns):
    import polars as pl

    names = pl.col("^(source|target|node)$")
    pl.DataFrame(columns).with_columns(("user" + names.cast(pl.String)).name.keep()).write_csv(path)


def write_ratings(folder, edges):
    import numpy as np

    random, nodes, sources, targets = _members(edges)
    liked = random.random(edges) < random.beta(5, 1, nodes)[targets]
    weights = random.integers(1, 6, edges) * np.where(liked, 1, -1)
    _write(folder / "edges.csv", source=sources, target=targets, weight=weights)
    _write(folder / "seeds.csv", node=sources[:5])
    asked = edges // 10
    _write(folder / "pairs.csv", source=sources[:asked], target=targets[-asked:])


def write_spread(folder, edges):
    """A rumour that reaches one member in a hundred, with an exponential wait on each contact."""
    import numpy as np
    from scipy import sparse

    random, nodes, sources, targets = _members(edges)
    waits = sparse.csr_array((random.exponential(size=edges), (sources, targets)), (nodes, nodes))
    reached = sparse.csgraph.dijkstra(waits, directed=False, indices=sources[0])
    _write(folder / "edges.csv", source=sources, target=targets)
    _write(folder / "heard.csv", node=np.argsort(reached)[: max(nodes // 100, 20)])


def rank():
    from veracity import graph

    graph.trust("edges.csv", seeds="seeds.csv").write_csv("out.csv")


def predict():
    from veracity import graph

    graph.predict_trust("edges.csv", "pairs.csv").write_csv("out.csv")


def trace():
    from veracity import graph

    graph.origin("edges.csv", "heard.csv").write_csv("out.csv")


_RANK = "trust edges.csv --seeds seeds.csv -o out.csv"
_PREDICT = "trust edges.csv --predict pairs.csv -o out.csv"
_TRACE = "origin edges.csv heard.csv -o out.csv"
JOBS = [
    Job("trust", "edges", 1000, 2 * 10**6, write_ratings, _RANK, rank),
    Job("trust-predict", "edges", 1000, 10**4, write_ratings, _PREDICT, predict),
    Job("origin", "edges", 1000, 5 * 10**5, write_spread, _TRACE, trace),
]
