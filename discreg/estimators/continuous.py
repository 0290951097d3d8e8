"""Kernel regression and fitted value iteration on [0, 1] (the paper's Section 7).

Values are kept at a few states, the nodes. The target of every blend is the uniform
distribution, and an action with no data gets that target. See Chapter 12.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from discreg.blending import blend, optimal_weight
from discreg.environments.continuous_river import Samples, as_positions
from discreg.planning import Plan, backup, best_values, greedy
from discreg.validation import (
    PAIR_AXES,
    Floats,
    as_count,
    as_discount,
    as_finite,
    as_fraction,
    as_number,
    check_size,
    common_shape,
)

CENTRE = 0.5
"""The mean of the uniform target, which is the paper's ``T_reg``."""


@dataclass(frozen=True, eq=False)
class KernelFit:
    """The Nadaraya-Watson estimate of the next state, at N nodes for each action.

    Attributes
    ----------
    samples : Samples
    nodes : (N,)
    weights : (..., N, 2, D)
        How much each sample counts. They sum to 1, or to 0 if the action has no data.
    mean : (..., N, 2)
        The expected next state; 0.5 if the action has no data.
    stderr : (..., N, 2)
        Its standard error; infinite if the action has fewer than two samples.
    """

    samples: Samples
    nodes: Floats
    weights: Floats
    mean: Floats
    stderr: Floats

    @property
    def epsilon(self) -> Floats:
        """The weight ε* of the paper's Eq. 11, with shape ``(..., N, 2)``."""
        known = np.isfinite(self.stderr)
        variance = np.where(known, self.stderr, 0) ** 2
        return optimal_weight(variance, known * (CENTRE - self.mean) ** 2)

    @property
    def shrunk_mean(self) -> Floats:
        """The next state blended with the centre by ε* (the paper's Eq. 10)."""
        return blend(self.mean, CENTRE, self.epsilon)


def kernel_regression(
    samples: Samples, nodes: ArrayLike, bandwidth: float
) -> KernelFit:
    """Average each action's successors, with Gaussian weights around each node.

    Far from all data, the nearest sample takes all the weight.

    Parameters
    ----------
    samples : Samples
    nodes : (N,)
        The states at which to estimate.
    bandwidth : float
        The kernel's standard deviation.

    Examples
    --------
    >>> from discreg.environments.continuous_river import Samples
    >>> from discreg.estimators.continuous import kernel_regression
    >>> samples = Samples([0.2, 0.4], actions=[0, 0], successors=[0.6, 0.8])
    >>> fit = kernel_regression(samples, nodes=[0.3], bandwidth=0.1)
    >>> fit.mean, fit.stderr, fit.epsilon
    (array([[0.7, 0.5]]), array([[0.1, inf]]), array([[0.2, 1. ]]))
    """
    queries = _as_nodes(nodes)
    width = as_number(bandwidth, "bandwidth")
    if not width > 0:
        raise ValueError(f"bandwidth is {width}; use a number above 0.")
    *batch, length = samples.states.shape
    check_size((*batch, len(queries), 2, length), "The kernel weights")
    taken = samples.actions[..., None, None, :] == np.arange(2)[:, None]
    squares = (queries[:, None, None] - samples.states[..., None, None, :]) ** 2
    # Measured from the nearest sample, the largest weight is 1 and cannot underflow.
    weights = np.where(taken, squares, 1)
    weights -= weights.min(-1, keepdims=True, initial=1)
    with np.errstate(over="ignore"):
        weights = np.exp(weights / width / (-2 * width)) * taken
    weights /= np.maximum(weights.sum(-1, keepdims=True), 1)

    visits = samples.visits[..., None, :]
    mean = np.vecdot(weights, samples.successors[..., None, None, :]).clip(0, 1)
    variance = _noise_variance(samples)[..., None, :] * np.vecdot(weights, weights)
    return KernelFit(
        samples,
        queries,
        weights,
        np.where(visits > 0, mean, CENTRE),
        np.where(visits > 1, np.sqrt(variance), np.inf),
    )


def _noise_variance(samples: Samples) -> Floats:
    """Half the mean squared gap between neighbours' successors: ``(..., 2)``."""
    order = np.lexsort((samples.states, samples.actions))
    actions = np.take_along_axis(samples.actions, order, -1)[..., None, :]
    gaps = np.diff(np.take_along_axis(samples.successors, order, -1))[..., None, :]
    within = (np.diff(actions) == 0) & (actions[..., 1:] == np.arange(2)[:, None])
    return (within * gaps**2).sum(-1) / (2 * np.maximum(samples.visits - 1, 1))


def interpolation_rows(points: ArrayLike, nodes: ArrayLike) -> Floats:
    """Share each point between its two nearest nodes: shape ``(..., N)``.

    ``rows @ values`` interpolates linearly, so the rows serve as transitions.

    Examples
    --------
    >>> from discreg.estimators.continuous import interpolation_rows
    >>> interpolation_rows(0.125, nodes=[0, 0.5, 1])
    array([0.75, 0.25, 0.  ])
    """
    where, grid = as_positions(points, "points"), _as_nodes(nodes)
    if len(grid) < 2 or (np.diff(grid) <= 0).any():
        raise ValueError(f"nodes is {grid}; give two or more, in increasing order.")
    check_size((*where.shape, len(grid)), "The interpolation rows")
    rank = np.interp(where, grid, np.arange(len(grid)))[..., None]
    left = np.minimum(rank.astype(np.intp), len(grid) - 2)
    rows = np.zeros((*where.shape, len(grid)))
    np.put_along_axis(rows, left, left + 1 - rank, -1)
    np.put_along_axis(rows, left + 1, rank - left, -1)
    return rows


def mean_model(fit: KernelFit) -> Floats:
    """Transitions ``(..., N, 2, N)`` that go straight to the expected next state.

    Solving them, blended by ``fit.epsilon``, gives the limit of the paper's
    Algorithm 2 with linear interpolation as its regressor.
    """
    return _fill_untried(interpolation_rows(fit.mean, fit.nodes), fit)


def distribution_model(fit: KernelFit) -> Floats:
    """Transitions ``(..., N, 2, N)`` that go to each successor with its kernel weight.

    This keeps the spread that :func:`mean_model` discards. It is not in the paper.
    """
    rows = interpolation_rows(fit.samples.successors, fit.nodes)
    by_action = np.swapaxes(fit.weights, -3, -2) @ rows[..., None, :, :]
    return _fill_untried(np.ascontiguousarray(np.swapaxes(by_action, -3, -2)), fit)


def _fill_untried(model: Floats, fit: KernelFit) -> Floats:
    untried = fit.samples.visits[..., None, :, None] == 0
    np.copyto(model, 1 / len(fit.nodes), where=untried)
    return model


class Regressor(Protocol):
    """Any model with scikit-learn's two methods."""

    def fit(self, features: Floats, targets: Floats, /) -> Any: ...

    def predict(self, features: Floats, /) -> ArrayLike: ...


def fitted_value_iteration(
    fit: KernelFit,
    rewards: ArrayLike,
    gamma: float,
    regressor: Regressor,
    epsilon: ArrayLike | None = None,
    sweeps: int = 300,
) -> Plan:
    """The paper's Algorithm 2, on one data set, starting from values of 0.

    Parameters
    ----------
    fit : KernelFit
    rewards : (N, 2)
        The rewards at the nodes.
    gamma : float
    regressor : scikit-learn regressor
        A copy of it is fitted to the nodes' values in every sweep.
    epsilon : float or (N, 2), optional
        The weight of the mean value in each backup; ``fit.epsilon`` by default.
    sweeps : int
        Exactly this many are run: with most regressors the values need not converge.

    Examples
    --------
    >>> from discreg.environments.continuous_river import Samples
    >>> from discreg.estimators.continuous import fitted_value_iteration
    >>> from discreg.estimators.continuous import kernel_regression
    >>> from sklearn.linear_model import LinearRegression
    >>> fit = kernel_regression(Samples([0, 0], [0, 1], [1, 0]), [0, 1], bandwidth=1)
    >>> rewards = [[0, 0], [1, 1]]
    >>> fitted_value_iteration(fit, rewards, 0.5, LinearRegression(), 0, 50).values
    array([1., 2.])
    """
    pairs, gamma = (len(fit.nodes), 2), as_discount(gamma)
    payoff = as_finite(rewards, "rewards", PAIR_AXES)
    weight = fit.epsilon if epsilon is None else as_fraction(epsilon, "epsilon")
    shapes = {"fit": fit.mean.shape, "rewards": payoff.shape, "epsilon": weight.shape}
    if payoff.shape != pairs or common_shape(**shapes) != pairs:
        raise ValueError(f"The shapes are {shapes}; use one data set, and {pairs}.")
    weight = np.where(fit.samples.visits > 0, weight, 1)
    model, q = deepcopy(regressor), payoff.copy()
    for _ in range(as_count(sweeps, "sweeps") - 1):
        values = best_values(q)
        model.fit(fit.nodes[:, None], values)
        ahead = as_finite(model.predict(fit.mean.reshape(-1, 1)), "The prediction")
        q = backup(payoff, gamma, blend(ahead.reshape(pairs), values.mean(), weight))
    return Plan(greedy(q, gamma), best_values(q), q)


def _as_nodes(value: ArrayLike) -> Floats:
    nodes = as_positions(value, "nodes")
    if nodes.ndim != 1 or not nodes.size:
        raise ValueError(f"nodes has shape {nodes.shape}; give a list of states.")
    return nodes
