"""Invented claims in shapes that strain a method, as labels or as measures."""

import numpy as np
import polars as pl

# For a number of claims: the sources, objects, attributes and labels that they are drawn from.
SHAPES = {
    "usual": lambda claims: (max(claims // 300, 20), claims // 7, 1, 6),
    "many-sources": lambda claims: (claims // 3, claims // 7, 1, 6),
    "one-item": lambda claims: (claims, 1, 1, claims // 20),
    "many-labels": lambda claims: (100, claims // 4, 1, 900),
    "many-attributes": lambda claims: (max(claims // 300, 20), max(claims // 1500, 1), 300, 6),
}


def draw_claims(shape, n_claims, *, measures=False):
    """Source, object, attribute, value and time. A few sources give most of the claims."""
    n_sources, n_objects, n_attributes, n_labels = SHAPES[shape](n_claims)
    random = np.random.default_rng(31)
    source = (n_sources * random.random(n_claims) ** 1.5).astype(int)
    item = random.integers(n_objects * n_attributes, size=n_claims)
    truth = random.integers(n_labels, size=n_objects * n_attributes)[item]
    skill = random.beta(4, 2, n_sources)[source]
    if measures:
        value = pl.Series(truth + random.normal(size=n_claims) / skill).round(2)
    else:
        guess = random.integers(n_labels, size=n_claims)
        value = "v" + pl.Series(np.where(random.random(n_claims) < skill, truth, guess)).cast(str)
    codes = {"source": source, "object": item // n_attributes, "attribute": item % n_attributes}
    names = {role: role[0] + pl.Series(code).cast(str) for role, code in codes.items()}
    return pl.DataFrame({**names, "value": value, "time": random.integers(30, size=n_claims)})
