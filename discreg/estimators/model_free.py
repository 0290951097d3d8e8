"""Fitted Q-iteration with the weighted update, and its weights (Chapters 8 and 11).

As everywhere in the package, a pair with no data is taken to lead anywhere with equal
chance, so its next value is the mean of the values over states.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from discreg.blending import blend, optimal_weight
from discreg.estimators.model_based import dirichlet_estimate, mle
from discreg.planning import Plan, backup, best_values, expect, greedy
from discreg.validation import (
    PAIR_AXES,
    Floats,
    as_count,
    as_counts,
    as_discount,
    as_finite,
    as_floats,
    as_fraction,
    as_non_negative,
    as_number,
    as_rewards,
    as_transitions,
    check_size,
    common_shape,
    require,
    row_sums,
)

MAX_SWEEPS = 1_000_000
"""The most sweeps that one call makes."""


def fitted_q_iteration(
    counts: ArrayLike,
    rewards: ArrayLike,
    gamma: float,
    epsilon: ArrayLike | Callable[[Floats], ArrayLike] = 0,
    *,
    sweeps: int,
    q_reg: float | None = None,
) -> Plan:
    """Make a set number of weighted updates from Q = 0 (the paper's Eq. 4; Chapter 8).

    Each sweep gives a pair the mean of its observed backups, which is what regression
    on one-hot features does. If ``epsilon`` is fixed and ``q_reg`` is not given, the
    limit is exactly ``solve(regularize(mle(counts), epsilon), rewards, gamma)``.

    Parameters
    ----------
    counts : (..., S, A, S)
    rewards : (..., S, A)
    gamma : float
    epsilon : float, (..., S, A), or a function
        A function is given the current Q before each sweep, and returns the weights.
    sweeps : int
        There is no test of convergence, since weights that move need not settle.
    q_reg : float, optional
        The value to blend towards; by default the current mean value over states.

    Returns
    -------
    Plan
        The last Q, with its greedy policy and values.

    Examples
    --------
    >>> from discreg.estimators.model_free import fitted_q_iteration
    >>> counts, rewards = [[[3, 0]], [[0, 1]]], [[0], [1]]
    >>> fitted_q_iteration(counts, rewards, 0.8, epsilon=0.5, sweeps=2).values
    array([0.2, 1.6])
    """
    rows = mle(counts)
    payoff, gamma = as_rewards(rewards, rows), as_discount(gamma)
    if as_count(sweeps, "sweeps") > MAX_SWEEPS:
        raise ValueError(
            f"sweeps is {sweeps:,}; use at most {MAX_SWEEPS:,}, or call solve."
        )
    if q_reg is not None:
        q_reg = float(as_finite(as_number(q_reg, "q_reg"), "q_reg"))
    q = np.zeros(_pairs(rows, rewards=payoff.shape))

    def checked(weights: ArrayLike) -> Floats:
        fractions = as_fraction(weights, "epsilon")
        _pairs(rows, rewards=payoff.shape, epsilon=fractions.shape)
        return fractions

    weights = checked(0 if callable(epsilon) else epsilon)
    for _ in range(sweeps):
        if callable(epsilon):
            weights = checked(epsilon(q))
        values = best_values(q)
        target = _mean_value(values) if q_reg is None else q_reg
        q = backup(payoff, gamma, blend(expect(rows, values), target, weights))
    return Plan(greedy(q, gamma), best_values(q), q)


def method_1_epsilon(
    counts: ArrayLike, rewards: ArrayLike, gamma: float, q: ArrayLike
) -> Floats:
    """The ε that brings each observed backup nearest to ``q`` (the paper's Eq. 9).

    It is clipped to [0, 1], and is 1 for a pair with no data or where every weight
    fits equally well (Chapter 8).

    Parameters
    ----------
    counts : (..., S, A, S)
    rewards : (..., S, A)
    gamma : float
    q : (..., S, A)
        The true optimal Q gives the oracle's weights.

    Examples
    --------
    >>> from discreg.estimators.model_free import method_1_epsilon
    >>> counts, rewards = [[[1, 3]], [[0, 0]]], [[0], [2]]
    >>> method_1_epsilon(counts, rewards, 0.5, q=[[1.5], [3.5]])[:, 0]
    array([0.75, 1.  ])
    """
    rows = mle(counts)
    payoff, guess = as_rewards(rewards, rows), as_floats(q, "q")
    require(guess < np.inf, guess, "q", PAIR_AXES, "use a finite number, or -inf")
    if guess.shape[-2:] != payoff.shape[-2:]:
        raise ValueError(
            f"q has shape {guess.shape}; give a value for each pair, with the last two "
            f"axes {payoff.shape[-2:]}."
        )
    _pairs(rows, rewards=payoff.shape, q=guess.shape)
    seen = row_sums(as_counts(counts)) > 0
    return np.where(seen, _method_1(rows, payoff, as_discount(gamma), guess), 1)


def method_2_epsilon(
    transitions: ArrayLike, visits: ArrayLike, values: ArrayLike
) -> Floats:
    """The ε that minimizes the MSE of each pair's update (the paper's Method 2).

    With ``m`` and ``var`` the mean and variance of the next value, it is
    ``var / (var + visits * (m - mean(values))**2)`` (Chapter 8).

    Parameters
    ----------
    transitions : (..., S, A, S)
    visits : float or (..., S, A)
    values : (..., S)
        The true transitions and optimal values give the oracle's weights.

    Examples
    --------
    >>> from discreg.estimators.model_free import method_2_epsilon
    >>> transitions = [[[0.25, 0.75]], [[0, 1]]]
    >>> method_2_epsilon(transitions, visits=9, values=[1, 5])[:, 0]
    array([0.25, 0.  ])
    """
    rows = as_transitions(transitions)
    tries = as_non_negative(visits, "visits", PAIR_AXES)
    worth = as_finite(values, "values", ("state",))
    if worth.shape[-1:] != rows.shape[-1:]:
        raise ValueError(
            f"values has shape {worth.shape}; give one value for each of the "
            f"{rows.shape[-1]} states."
        )
    _pairs(rows, visits=tries.shape, values=(*worth.shape, 1))
    return _method_2(rows, tries, worth)


def method_1_rule(
    counts: ArrayLike, rewards: ArrayLike, gamma: float
) -> Callable[[Floats], Floats]:
    """Method 1 as an ``epsilon`` for :func:`fitted_q_iteration`: Algorithm 1.

    Its weights drift to 1 wherever a pair has been seen to reach states of different
    value (Chapter 8).

    Examples
    --------
    >>> from discreg.estimators.model_free import fitted_q_iteration, method_1_rule
    >>> counts, rewards = [[[1, 3]], [[3, 1]]], [[0], [1]]
    >>> rule = method_1_rule(counts, rewards, 0.5)
    >>> plan = fitted_q_iteration(counts, rewards, 0.5, rule, sweeps=100)
    >>> rule(plan.q).round(6)[:, 0]
    array([1., 1.])
    """
    rows = mle(counts)
    return partial(_method_1, rows, as_rewards(rewards, rows), as_discount(gamma))


def method_2_rule(counts: ArrayLike, mass: float = 1) -> Callable[[Floats], Floats]:
    """Method 2 as an ``epsilon`` for :func:`fitted_q_iteration`, from the data alone.

    The mean and variance of the next value are taken under the counts plus a uniform
    prior of this ``mass``, which is our addition; 0 gives the MLE's (Chapter 8).

    Examples
    --------
    >>> import numpy as np
    >>> from discreg.estimators.model_free import method_2_rule
    >>> rule = method_2_rule([[[0, 1]], [[0, 0]]])
    >>> rule(np.array([[1.0], [5.0]]))[:, 0]
    array([0.75, 1.  ])
    """
    rows, visits = dirichlet_estimate(counts, mass), row_sums(as_counts(counts))
    return lambda q: _method_2(rows, visits, best_values(q))


def _method_1(rows: Floats, rewards: Floats, gamma: float, q: Floats) -> Floats:
    values = best_values(q)
    bias, mean_square = _moments(rows, values)
    # 1 - ε is a least-squares slope, kept / total, held between 0 and 1.
    total = gamma * mean_square
    blind = backup(rewards, gamma, _mean_value(values))
    available = np.minimum(q, blind) > -np.inf
    kept = bias * np.subtract(q, blind, out=np.zeros(available.shape), where=available)
    kept = np.minimum(np.maximum(kept, 0), total)
    return optimal_weight(total - kept, kept)


def _method_2(rows: Floats, visits: Floats, values: Floats) -> Floats:
    bias, mean_square = _moments(rows, values)
    return optimal_weight(np.maximum(mean_square - bias**2, 0), visits * bias**2)


def _moments(rows: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The mean and mean square of the next value's gap to the mean over states."""
    gaps = values - _mean_value(values)[..., 0]
    return expect(rows, gaps), expect(rows, gaps**2)


def _mean_value(values: Floats) -> Floats:
    """The mean over states, with shape ``(..., 1, 1)``."""
    return (row_sums(values) / values.shape[-1])[..., None, None]


def _pairs(rows: Floats, **shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape ``(..., S, A)`` that the arguments broadcast to."""
    pairs = common_shape(**{"the pairs": rows.shape[:-1]}, **shapes)
    check_size(pairs, "The batch of action values")
    return pairs
