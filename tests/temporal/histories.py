"""Planted histories: truths that change, sources that lag, and copiers that come and go."""

from typing import NamedTuple

import numpy as np
import polars as pl


class History(NamedTuple):
    claims: pl.DataFrame
    truth: np.ndarray  # by step and object
    copying: set  # (copier, step)

    def errors(self, result):
        values = result.values.sort("object")["value"].to_numpy()
        return float(np.mean(values != spell(self.truth[-1])))

    def copying_f1(self, result):
        periods = result.table("copying_periods").fill_null(len(self.truth))
        rows = periods.select("source", "start", "end").iter_rows()
        found = {(source, step) for source, start, end in rows for step in range(start, end)}
        return 2 * len(found & self.copying) / (len(found) + len(self.copying))


def spell(codes):
    return np.char.add("v", codes.astype(str))


def history(
    *,
    n_values=5,
    lags=(0, 0, 1, 3, 4, 5, 5),
    error=0.05,
    n_copiers=3,
    copy_delay=1,
    changes_only=False,
    style="fixed",
    change=0.1,
    n_objects=300,
    n_steps=20,
    seed=0,
):
    """A `fixed` source shows the truth of `lag` steps ago, with fresh noise at every step.

    A `random` one looks at an item with a chance of 1 / (1 + lag), and a `batch` one at all items
    every 1 + lag steps; both keep their errors until then. Copiers take 80% of the items from the
    last source, which errs three times as often, in every other period of five steps.
    """
    rng = np.random.default_rng(seed)

    def swapped(values, rate):
        other = (values + rng.integers(1, n_values, n_objects)) % n_values
        return np.where(rng.random(n_objects) < rate, other, values)

    truth = [rng.integers(n_values, size=n_objects)]
    for _ in range(n_steps - 1):
        truth.append(swapped(truth[-1], change))

    def follow(lag, rate, t, before):
        if style == "fixed" or t == 0:
            return swapped(truth[max(t - lag, 0)], rate)
        looks = rng.random(n_objects) < 1 / (1 + lag) if style == "random" else t % (1 + lag) == 0
        return np.where(looks, swapped(truth[t], rate), before)

    held, copying = {}, set()
    for at, lag in enumerate(lags):
        rate, own = error * (3 if at == len(lags) - 1 else 1), [None]
        for t in range(n_steps):
            own.append(follow(lag, rate, t, own[-1]))
        held[f"s{at}"] = original = np.array(own[1:])
    for at in range(n_copiers):
        own = [None]
        for t in range(n_steps):
            own.append(follow(3, error, t, own[-1]))
            if t >= copy_delay and (t + 2 * at) // 5 % 2:
                own[-1] = np.where(rng.random(n_objects) < 0.8, original[t - copy_delay], own[-1])
                copying.add((f"copier{at}", t))
        held[f"copier{at}"] = np.array(own[1:])

    tables = []
    for source, values in held.items():
        shown = (np.diff(values, axis=0, prepend=-1) != 0) | (not changes_only)
        time, item = np.nonzero(shown)
        columns = {"object": item + 10**6, "value": spell(values[shown]), "time": time}
        tables.append(pl.DataFrame({"source": source, **columns}))
    return History(pl.concat(tables), np.array(truth), copying)


def drifting_sensors(n_objects=30, n_steps=60, seed=0):
    """Two groups of sensors trade quality two thirds of the way. Returns claims and last truths."""
    rng = np.random.default_rng(seed)
    truth = 20 + rng.normal(size=(n_steps, n_objects)).cumsum(axis=0)
    time, item, source = np.indices((n_steps, n_objects, 6)).reshape(3, -1)
    noise = np.where((source < 2) == (time < 2 * n_steps // 3), 0.3, 3.0)
    noise[source >= 4] = 3.0
    value = truth[time, item] + noise * rng.normal(size=len(time))
    columns = {"source": source, "object": item + 10**6, "value": value, "time": time}
    return pl.DataFrame(columns), truth[-1]


def seldom(share, **recipe):
    """A history of which only a `share` of the claims was ever made."""
    planted = history(lags=(0, 0, 0, 1, 2, 0), error=0.08, n_copiers=0, n_objects=500, **recipe)
    claims = planted.claims.sample(fraction=share, seed=0)
    heard = claims["object"].unique().sort().to_numpy() - 10**6
    return History(claims, planted.truth[:, heard], set())


def closures(n_objects=2000, n_steps=8, seed=0):
    """Shops close for good. Each of ten lists has a quarter of them, and misses many closures, some
    shops being harder to notice than others."""
    rng = np.random.default_rng(seed)
    closing, plain = rng.geometric(0.03, n_objects), rng.beta(2, 1, n_objects)
    source, item = np.nonzero(rng.random((10, n_objects)) < 0.25)
    noticed = rng.random(len(item)) < rng.uniform(0.1, 0.9, 10)[source] * plain[item]
    seen = np.where(noticed, closing[item] + rng.geometric(0.6, len(item)) - 1, n_steps)
    seen = np.minimum(seen, rng.geometric(0.004, len(item)))  # dropped by mistake
    time, row = np.indices((n_steps, len(item))).reshape(2, -1)
    value = spell((seen[row] <= time) * 1)
    columns = {"source": source[row], "object": item[row] + 10**6, "value": value, "time": time}
    truth = closing[np.unique(item)] <= np.arange(n_steps)[:, None]
    return History(pl.DataFrame(columns), truth * 1, set())


def wandering(share=1.0, pace=0.5, n_objects=40, n_steps=200, seed=0):
    """Six sensors on random walks; one reads high, and the best falls silent after 60% of the time.
    Returns a `share` of the claims, and the last truths."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(20, 5, n_objects) + rng.normal(0, pace, (n_steps, n_objects)).cumsum(axis=0)
    time, item, source = np.indices((n_steps, n_objects, 6)).reshape(3, -1)
    value = rng.normal(truth[time, item] + 2 * (source == 3), np.geomspace(0.2, 1.5, 6)[source])
    value += (rng.random(len(time)) < 0.02) * rng.normal(0, 30, len(time))
    made = (rng.random(len(time)) < share) & ((source > 0) | (time < 0.6 * n_steps))
    columns = {"source": source, "object": item, "value": value, "time": time}
    return pl.DataFrame(columns).filter(made), truth[-1]


def attacked_groups(attack, share, n_groups=50, n_lists=20, seed=0):
    """Honest members list 90% of their group. Attackers, who hold `share` of the lists, all add
    themselves or all delete the same five members. Returns the claims and the true members."""
    rng = np.random.default_rng(seed)
    members = [f"member{at}" for at in range(20)]
    attackers = [f"attacker{at}" for at in range(round(share * n_lists))]
    forged = members + attackers if attack == "addition" else members[5:]
    rows = []
    for group in range(n_groups):
        for source in members[: n_lists - len(attackers)]:
            rows += [(source, group, member) for member in members if rng.random() < 0.9]
        rows += [(source, group, member) for source in attackers for member in forged]
    return pl.DataFrame(rows, schema=["source", "object", "value"], orient="row"), members


def membership_errors(result, members):
    """The shares of the outsiders that were let in, and of the five targets that were left out."""
    facts = result.facts
    outsiders = facts.filter(~pl.col("value").is_in(members))["chosen"].mean() or 0.0
    return outsiders, 1 - facts.filter(pl.col("value").is_in(members[:5]))["chosen"].mean()
