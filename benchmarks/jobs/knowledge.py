"""Rules, conflicts in time, arguments, provenance, documents and policies."""

from benchmarks.jobs.job import Job

SHIPPING_RULES = """
delivered is after shipped
delivered - shipped <= 60 days
0 < net <= gross
"""
POLICIES = """
reject if amount <= 0 or settled < booked
"large": flag if amount > 9000 and country not in ("DE", "FR", "NL")
flag unless matches(account, "^AC\\d+$")
release for audit if confidence >= 0.9 and status != "tied"
"""


def _tools(seed):
    import numpy as np
    import polars as pl

    return np.random.default_rng(seed), np, pl


def _named(prefix, numbers):
    import polars as pl

    return prefix + pl.Series(numbers).cast(pl.String)


def _days(numbers):
    import polars as pl

    return pl.Series(19_000 + numbers).cast(pl.Date).cast(pl.String)


def write_parcels(folder, claims):
    """Two dates and two weights of each parcel, from three of twelve carriers' feeds."""
    random, np, pl = _tools(31)
    parcels = claims // 12
    shipped, net = random.integers(900, size=parcels), random.integers(50, 9000, parcels)
    truth = {"shipped": shipped, "delivered": shipped + random.integers(1, 20, parcels)}
    truth |= {"net": net, "gross": net + random.integers(400, size=parcels)}
    parcel = np.repeat(np.arange(parcels), 3)
    feed = (random.integers(12, size=parcels)[parcel] + np.tile([0, 1, 5], parcels)) % 12
    tables = []
    for name, values in truth.items():
        slips = random.random(len(feed)) < np.linspace(0.01, 0.2, 12)[feed]
        said = values[parcel] + slips * random.choice([-365, -30, -9, -1, 1, 9, 30, 365], len(feed))
        value = _named("", said) if name in ("net", "gross") else _days(said)
        columns = {"source": _named("feed ", feed), "object": _named("P", parcel)}
        tables.append(pl.DataFrame({**columns, "attribute": name, "value": value}))
    pl.concat(tables).write_csv(folder / "parcels.csv")
    (folder / "shipping.rules").write_text(SHIPPING_RULES)


def write_tenures(folder, rows):
    """Ten spells a person in a team and at a desk, a few of which run on into the next."""
    random, np, pl = _tools(32)
    spell = np.arange(rows)
    start = spell % 5 * 400 + random.integers(30, size=rows)
    end = start + np.where(random.random(rows) < 0.03, 500, 360)
    at_desk = spell // 5 % 2 == 1
    place = np.where(at_desk, random.integers(rows, size=rows), random.integers(300, size=rows))
    pl.DataFrame(
        {
            "employee": _named("E", spell // 10),
            "attribute": np.where(at_desk, "desk", "team"),
            "value": _named("room ", place),
            "valid_from": _days(start),
            "valid_to": _days(end),
        }
    ).write_csv(folder / "tenures.csv")
    (folder / "desks.rules").write_text("for a, b: a.desk != b.desk\n")


def write_debate(folder, statements):
    """Small cases for and against many proposals, among agents who each trust five others."""
    random, np, pl = _tools(33)
    agents = max(statements // 10, 5)
    forms = ["cheap{0}", "if cheap{0} then buy{0}", "risky{0}", "if risky{0} then not buy{0}"]
    forms += ["not risky{0}"]
    said = [forms[at % 5].format(at // 5) for at in range(statements)]
    speaker = _named("agent", random.integers(agents, size=statements))
    pl.DataFrame({"agent": speaker, "statement": said}).write_csv(folder / "statements.csv")
    source = np.repeat(np.arange(agents), 5)
    target = random.integers(agents, size=len(source))
    weight = random.uniform(0.3, 1, len(source)).round(2)
    links = {"source": _named("agent", source), "target": _named("agent", target)}
    pl.DataFrame({**links, "weight": weight}).write_csv(folder / "friends.csv")


def write_relayed(folder, rows):
    """Six meters read each site and hour, through gateways and hubs of which some corrupt."""
    random, np, pl = _tools(34)
    item, meter = np.arange(rows) // 6, random.integers(max(rows // 200, 20), size=rows)
    gateway = (meter // 8 + random.integers(2, size=rows)) % 150
    level = random.uniform(10, 90, item.max() + 1)[item] + random.normal(0, 0.2, rows)
    level += (gateway % 15 == 0) * random.normal(0, 20, rows)
    path = _named("meter ", meter) + _named(" > gateway ", gateway) + _named(" > hub ", gateway % 6)
    table = pl.DataFrame(
        {"object": _named("site-hour ", item), "value": level.round(2), "path": path}
    )
    table.write_csv(folder / "relayed.csv")


def write_articles(folder, claims):
    """Articles of twenty claims each, fused, with a side for every third subject."""
    import veracity

    random, np, pl = _tools(35)
    article, subjects = np.arange(claims) // 20, claims // 8
    subject, outlet = random.integers(subjects, size=claims), article % 40
    wrong = random.random(claims) < np.linspace(0.02, 0.4, 40)[outlet]
    figure = random.integers(100, 10**6, subjects)[subject] + wrong * random.integers(1, 4, claims)
    names = {"document": _named("article ", article), "source": _named("outlet ", outlet)}
    table = pl.DataFrame({**names, "object": _named("subject ", subject), "value": figure})
    table.write_csv(folder / "articles.csv")
    veracity.fuse(table.drop("document"), out=folder / "fused")
    sided = np.arange(0, subjects, 3)
    sides = {
        "object": _named("subject ", sided),
        "position": random.choice(["pro", "anti"], len(sided)),
    }
    pl.DataFrame(sides).write_csv(folder / "sides.csv")


def write_payments(folder, rows):
    random, np, pl = _tools(36)
    booked = random.integers(900, size=rows)
    pl.DataFrame(
        {
            "object": _named("T", np.arange(rows)),
            "account": _named("AC", random.integers(rows // 20, size=rows)),
            "country": random.choice(["DE", "FR", "NL", "PL", "US", "BR"], rows),
            "amount": (random.lognormal(6, 1.5, rows) - 10).round(2),
            "booked": _days(booked),
            "settled": _days(booked + random.integers(-1, 30, rows)),
            "confidence": random.beta(6, 1, rows).round(6),
            "status": random.choice(["agreed", "resolved", "tied"], rows, p=[0.7, 0.28, 0.02]),
        }
    ).write_csv(folder / "payments.csv")
    (folder / "bank.policies").write_text(POLICIES)


def fuse_by_rules():
    import veracity

    veracity.fuse("parcels.csv", rules="shipping.rules").save("out")


def find_conflicts():
    from veracity.logic import conflicts

    conflicts("tenures.csv", rules="desks.rules").write_csv("out.csv")


def weigh_arguments():
    from veracity.logic import argue

    argue("statements.csv", "friends.csv", agent="agent0").conclusions.write_csv("out.csv")


def trace_records():
    from veracity.provenance import trace

    trace("relayed.csv").records.write_csv("out.csv")


def assess_articles():
    from veracity.provenance import assess

    assess("fused", "articles.csv", positions="sides.csv").documents.write_csv("out.csv")


def screen_payments():
    from veracity.provenance import screen

    screen("payments.csv", "bank.policies").write_csv("out.csv")


def release_payments():
    from veracity.provenance import release

    release("payments.csv", "bank.policies", purpose="audit", share=0.8).rows.write_csv("out.csv")


JOBS = [
    Job("fuse-rules", "claims", 1000, 300_000, write_parcels,
        "fuse parcels.csv --rules shipping.rules -o out", fuse_by_rules),
    Job("conflicts", "intervals", 1000, 400_000, write_tenures,
        "conflicts tenures.csv --rules desks.rules -o out.csv", find_conflicts),
    Job("argue", "statements", 100, 10_000, write_debate,
        "argue statements.csv friends.csv --agent agent0 -o out", weigh_arguments),
    Job("provenance", "records", 1000, 200_000, write_relayed,
        "provenance relayed.csv -o out", trace_records),
    Job("documents", "claims", 1000, 500_000, write_articles,
        "documents fused articles.csv --positions sides.csv -o out", assess_articles),
    Job("policy-screen", "records", 1000, 500_000, write_payments,
        "policy screen payments.csv bank.policies -o out.csv", screen_payments),
    Job("policy-release", "rows", 1000, 500_000, write_payments,
        "policy release payments.csv bank.policies --purpose audit --share 0.8 -o out.csv",
        release_payments),
]  # fmt: skip
