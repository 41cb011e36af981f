"""`fuse` where sources depend on each other: a dense panel of judges, and web facts with rings."""

from benchmarks.jobs.job import Job


def write_verdicts(folder, claims):
    """Twelve judges of four families grade each answer from 0 to 3; a few verdicts are missing."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(21)
    answers, family = claims // 12, np.repeat(np.arange(4), [5, 3, 2, 2])
    seen = random.normal(1.5, 1, answers) + random.normal(0, 0.4, answers)
    seen = seen + random.normal(0, [[0.3], [0.7], [0.5], [0.9]], (4, answers))[family]
    seen += random.normal(0, 0.3, seen.shape) + random.normal(0, 0.3, (12, 1))
    judge, answer = np.nonzero(random.random(seen.shape) < 0.98)
    grade = np.array(["wrong", "weak", "good", "perfect"])[seen.round().clip(0, 3).astype(int)]
    pl.DataFrame({"judge": judge, "item": answer, "verdict": grade[judge, answer]}).with_columns(
        pl.format(f"{name}-{{}}", name).alias(name) for name in ("judge", "item")
    ).write_csv(folder / "claims.csv")


def write_facts(folder, claims):
    """Sixty sites of uneven coverage. Eighteen copy most of what one of three poor sites says."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(22)
    shape = 60, claims // 15
    accuracy = np.append(np.full(21, 0.6), random.uniform(0.7, 0.97, 39))
    variant = random.geometric(0.2, shape) * (random.random(shape) > accuracy[:, None])
    speaks = random.random(shape) < random.uniform(0.05, 0.4, (60, 1))
    for copier in range(3, 21):
        copies = random.random(shape[1]) < 0.85
        for table in (variant, speaks):
            table[copier, copies] = table[copier % 3, copies]
    site, company = np.nonzero(speaks)
    code = (company * 64 + variant[site, company]) * 2654435761 % 2**32
    pl.DataFrame({"source": site, "object": company, "value": code}).select(
        source=pl.format("site{}.example", "source"),
        object=pl.format("company {}", "object"),
        value=pl.format("REG-{}", "value"),
    ).write_csv(folder / "claims.csv")


def fuse_claims():
    import veracity

    veracity.fuse("claims.csv").save("out")


COMMAND = "fuse claims.csv -o out"
JOBS = [
    Job("fuse-judges", "claims", 1200, 300_000, write_verdicts, COMMAND, fuse_claims),
    Job("fuse-copiers", "claims", 1500, 300_000, write_facts, COMMAND, fuse_claims),
]
