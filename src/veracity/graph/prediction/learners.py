"""A few examples get logistic regression, more get boosted trees, and many get small nets too."""

from collections.abc import Callable

import numpy as np
from scipy import special

from veracity.algorithms.logistic import fit_logistic
from veracity.claims.arrays import Array, Flags

LogOdds = Callable[[Array], Array]
_TREES_FROM, _NETS_FROM = 2_000, 50_000  # examples that each learner needs
_PENALTY = 40.0
_NETS, _EPOCHS, _SHARE_OF_NETS = 3, 12, 0.6


def fit(examples: Array, labels: Flags) -> LogOdds:
    if len(labels) < _TREES_FROM:
        return _regression(examples, labels)
    if len(labels) < _NETS_FROM:
        return _trees(examples, labels, rate=0.04)
    trees, nets = _trees(examples, labels, rate=0.07), _nets(examples, labels)
    return lambda rows: (1 - _SHARE_OF_NETS) * trees(rows) + _SHARE_OF_NETS * nets(rows)


def _regression(examples: Array, labels: Flags) -> LogOdds:
    tame, targets = _taming(examples), np.column_stack([~labels, labels]).astype(float)
    slopes, intercepts = fit_logistic(tame(examples), targets, np.ones(len(labels)), _PENALTY)
    return lambda rows: (tame(rows) @ slopes + intercepts) @ [-1, 1]


def _trees(examples: Array, labels: Flags, rate: float) -> LogOdds:
    from sklearn.ensemble import HistGradientBoostingClassifier

    trees = HistGradientBoostingClassifier(
        max_iter=250,
        learning_rate=rate,
        max_features=0.2,
        min_samples_leaf=40,
        l2_regularization=10,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
    return trees.fit(examples, labels).decision_function


def _nets(examples: Array, labels: Flags) -> LogOdds:
    from sklearn.neural_network import MLPClassifier

    tame = _taming(examples)
    inputs, nets = tame(examples), []
    # No epoch after the first gains `tol`, so a net stops on time; at `max_iter` it would warn.
    stop = {"tol": 1e9, "n_iter_no_change": _EPOCHS - 2}
    for seed in range(_NETS):
        net = MLPClassifier((96,), alpha=0.02, batch_size=256, random_state=seed, **stop)
        if net.fit(inputs, labels).n_iter_ < _EPOCHS:
            raise KeyboardInterrupt  # scikit-learn swallows it, and hands back a half-trained net
        nets.append(net)

    def log_odds(rows: Array) -> Array:
        inputs = tame(rows)
        chances = np.array([net.predict_proba(inputs)[:, 1] for net in nets])
        return special.logit(chances.clip(1e-6, 1 - 1e-6)).mean(axis=0)

    return log_odds


def _taming(examples: Array) -> Callable[[Array], Array]:
    """Long-tailed features as a few standard deviations around 0."""

    def squashed(rows: Array) -> Array:
        return np.arcsinh(3 * np.nan_to_num(rows, posinf=0, neginf=0))

    seen = squashed(examples)
    mean, deviation = seen.mean(axis=0), seen.std(axis=0)
    deviation[deviation < 1e-6] = 1
    return lambda rows: ((squashed(rows) - mean) / deviation).clip(-5, 5)
