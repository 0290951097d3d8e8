"""The cautious blend's mass, habit and pattern, fitted to a whole log (Chapter 16)."""

from typing import NamedTuple

import numpy as np
from scipy.special import huber

from discreg.logs.observed import Outcomes
from discreg.validation import Floats

OUTLIER = 2
"""A mean that is more standard errors from its target is treated as an exception."""

_REWEIGHTINGS = 3
_MASSES = np.geomspace(0.03, 300, 9)
# Weak beliefs, as a mean and a standard deviation, settle what a small log cannot.
_LOG_MASS = np.log(2), 1.6
_HABIT_AND_PATTERN = np.array([0.1, 0.5]), 0.5


class Prior(NamedTuple):
    """What a log says about how its actions differ.

    Attributes
    ----------
    mass : float
        How many rows the target is worth.
    habit : float
        The bonus, in units of σ, for an action that is tried e times as often.
    pattern : float
        The learned prior's share of the target row, from 0 to 1.
    """

    mass: float
    habit: float
    pattern: float


def fit_hyperprior(
    tries: Floats, seen: Outcomes, pattern: Floats, excess: Floats
) -> Prior:
    """Choose the mass by marginal likelihood, and the two slopes by regression.

    ``pattern`` is what the learned prior expects of each pair's future, and ``excess``
    how much more that is than the pair's own rows show.
    """
    # A state with one action, or with no noise, says nothing about the prior.
    telling = (np.count_nonzero(tries, axis=1) > 1) & (seen.noise[:, 0] > 0)
    tries, rows, noise = tries[telling], seen.rows[telling], seen.noise[telling]
    features = np.stack([np.log(tries.clip(1)), pattern[telling] / noise])
    excess = excess[telling] / noise
    expected, spread = _HABIT_AND_PATTERN
    unexplained = seen.means[telling] / noise - np.tensordot(expected, features, 1)

    scored = []
    for mass in _MASSES:
        precision = level_precision(rows, mass)
        shares, root = normalized(precision), np.sqrt(precision)
        # Each state's own level is unknown, so only differences within it count.
        x = (root * centred(features, shares)).reshape(2, -1)
        y = (root * centred(unexplained, shares)).ravel()
        # One more equation: the pattern should not flatter the log as a whole.
        bias = np.array([0, (precision * excess).sum() / np.sqrt(precision.sum() or 1)])
        x, y = np.column_stack([x, bias]), np.append(y, -expected @ bias)
        slopes, gram = _robust_slopes(x, y, spread)
        misfit = 2 * huber(OUTLIER, y - slopes @ x).sum()
        misfit += np.sum((slopes / spread) ** 2)
        volume = np.log(precision.sum(axis=1)).sum() + np.linalg.slogdet(gram)[1]
        volume -= np.log(precision[tries > 0]).sum()
        oddness = ((np.log(mass) - _LOG_MASS[0]) / _LOG_MASS[1]) ** 2
        scored.append((misfit + volume + oddness, mass, *(expected + slopes)))
    _, mass, habit, lean = map(float, min(scored))
    return Prior(mass, max(habit, 0.0), min(max(lean, 0.0), 1.0))


def level_precision(rows: Floats, mass: float) -> Floats:
    """How much a pair's mean says about its state's level, in units of 1 / σ²."""
    return rows * mass / (rows + mass)


def normalized(weights: Floats) -> Floats:
    """Each state's weights as shares; all 0 if it has none."""
    return weights / weights.sum(axis=-1, keepdims=True).clip(1e-300)


def centred(table: Floats, shares: Floats) -> Floats:
    """Each entry, less its state's average."""
    return table - (shares * table).sum(axis=-1, keepdims=True)


def _robust_slopes(x: Floats, y: Floats, spread: float) -> tuple[Floats, Floats]:
    """Regress with Huber's loss, so that one exception cannot sway the whole log.

    The slopes have a normal prior about 0. Their posterior precision comes second.
    """
    slopes = np.zeros(len(x))
    for _ in range(_REWEIGHTINGS):
        weighted = x * OUTLIER / np.abs(y - slopes @ x).clip(OUTLIER)
        gram = weighted @ x.T + np.eye(len(x)) / spread**2
        slopes = np.linalg.lstsq(gram, weighted @ y)[0]
    return slopes, gram
