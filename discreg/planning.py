"""Exact planning and evaluation, for one MDP or a batch of them (Chapter 1)."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from discreg.solvers.batched import flat_pairs, solve_batch
from discreg.solvers.bellman import TIE, backup, best_values, expect
from discreg.solvers.chains import chain_values
from discreg.solvers.iterative import solve_matrix
from discreg.solvers.operators import Matrix
from discreg.validation import (
    Floats,
    Integers,
    as_action_values,
    as_discount,
    as_mdp,
    as_policy,
    check_size,
    common_shape,
    is_sparse,
    require,
)

__all__ = [
    "Plan",
    "backup",
    "best_values",
    "chain_values",
    "evaluate",
    "expect",
    "follow",
    "greedy",
    "optimal_actions",
    "solve",
]

# From this many states, a linear solve costs more than the sweeps that replace it.
_LARGE = 400


@dataclass(frozen=True, eq=False)
class Plan:
    """The solution of an MDP, or of a batch of them.

    Attributes
    ----------
    policy : (..., S) integers
        An optimal action in each state: the lowest, where several tie.
    values : (..., S)
        The optimal values.
    q : (..., S, A)
        The optimal action values: ``-inf`` for an unavailable action.
    """

    policy: Integers
    values: Floats
    q: Floats


def solve(
    transitions: ArrayLike,
    rewards: ArrayLike,
    gamma: float,
    *,
    allow_termination: bool = False,
) -> Plan:
    """Find an optimal policy and its exact values by policy iteration (Chapter 1).

    Leading axes are a batch and broadcast, so thousands of MDPs are one call.

    Parameters
    ----------
    transitions : (..., S, A, S), or sparse
        The probability of each next state, for each state and action. A large MDP may
        be a SciPy sparse matrix ``(S * A, S)`` with row ``s * A + a``, or a list of one
        sparse ``(S, S)`` matrix for each action.
    rewards : (..., S, A)
        ``-inf`` marks an unavailable action, whose row of transitions may be all zeros.
    gamma : float
        The discount, at least 0 and below 1.
    allow_termination : bool
        Accept rows that sum to less than 1; the rest ends the episode (Chapter 2).

    Returns
    -------
    Plan
        ``policy[..., S]``, ``values[..., S]`` and ``q[..., S, A]``. Actions whose
        values agree to 14 digits tie, and the policy takes the lowest. Those are digits
        of the state's own value, so a huge reward elsewhere blurs no choice.

    Examples
    --------
    Action 0 stays and action 1 moves to state 1, which pays more and has no action 1.

    >>> import numpy as np
    >>> from discreg import solve
    >>> transitions = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 0]]])
    >>> rewards = [[1, 0], [2, -np.inf]]
    >>> plan = solve(transitions, rewards, gamma=0.9)
    >>> plan.policy, plan.values
    (array([1, 0]), array([18., 20.]))
    >>> from scipy import sparse
    >>> solve(sparse.csr_array(transitions.reshape(4, 2)), rewards, gamma=0.9).values
    array([18., 20.])
    """
    gamma = as_discount(gamma)
    if is_sparse(transitions):
        from discreg.sparse_input import as_sparse_mdp

        rows, payoff = as_sparse_mdp(transitions, rewards, allow_termination)
        return _one_by_one(lambda _: rows, payoff, gamma, allow_termination)

    model, payoff = as_mdp(transitions, rewards, allow_termination)
    states = model.shape[-1]
    if model.shape[:-1] != payoff.shape:
        pairs = common_shape(transitions=model.shape[:-1], rewards=payoff.shape)
        check_size((*pairs, states), "The batch of transitions")
        model = np.broadcast_to(model, (*pairs, states))
        payoff = np.broadcast_to(payoff, pairs)
    if states < _LARGE:
        return Plan(*solve_batch(model, payoff, gamma))
    return _one_by_one(
        lambda i: _compact(model[i].reshape(-1, states)),
        payoff,
        gamma,
        allow_termination,
    )


def _one_by_one(
    rows: Callable[[Any], Any], rewards: Floats, gamma: float, may_end: bool
) -> Plan:
    """Solve large MDPs in turn; ``rows(index)`` gives each one's matrix."""
    shape = rewards.shape
    plan = Plan(np.empty(shape[:-1], np.intp), np.empty(shape[:-1]), np.empty(shape))
    for i in np.ndindex(shape[:-2]):
        solution = solve_matrix(Matrix(rows(i)), rewards[i], gamma, may_end)
        plan.policy[i], plan.values[i], plan.q[i] = solution
    return plan


def _compact(rows: Floats) -> Any:
    """The rows as a sparse matrix, if they are mostly zeros and SciPy is at hand."""
    sample = rows[:: 1 + len(rows) // 50]
    if np.count_nonzero(sample) > sample.size / 10 or not find_spec("scipy"):
        return rows
    from scipy import sparse

    places = np.divmod(np.flatnonzero(rows != 0), rows.shape[1])
    return sparse.csr_array((rows[places], places), rows.shape)


def evaluate(
    transitions: ArrayLike,
    rewards: ArrayLike,
    gamma: float,
    policy: ArrayLike,
    *,
    allow_termination: bool = False,
) -> Floats:
    """The exact value of a policy in each state (Chapter 1).

    Parameters
    ----------
    transitions, rewards, gamma, allow_termination
        As for :func:`solve`.
    policy : (..., S) integers, or (..., S, A) floats
        The action in each state, or the probability of each action. It may not take an
        unavailable one.

    Returns
    -------
    values : (..., S)

    Examples
    --------
    >>> from discreg import evaluate
    >>> evaluate([[[1.0], [1.0]]], [[1, 2]], 0.5, policy=[0])
    array([2.])
    """
    gamma = as_discount(gamma)
    if not is_sparse(transitions):
        model, payoff = as_mdp(transitions, rewards, allow_termination)
        return chain_values(*follow(model, payoff, policy), gamma)

    from discreg.sparse_input import as_sparse_mdp, sparse_chain

    rows, payoff = as_sparse_mdp(transitions, rewards, allow_termination)
    states, actions = payoff.shape[-2:]
    choices, earned = _earnings(payoff, policy, ())
    each = (states, actions) if choices.dtype.kind == "f" else (states,)
    choices = np.broadcast_to(choices, earned.shape[:-1] + each)
    # A chain is an MDP with one action.
    plan = _one_by_one(
        lambda i: sparse_chain(rows, choices[i]),
        earned[..., None],
        gamma,
        allow_termination,
    )
    return plan.values


def follow(
    transitions: Floats, rewards: Floats, policy: ArrayLike
) -> tuple[Floats, Floats]:
    """The Markov chain ``(..., S, S)`` and rewards ``(..., S)`` that a policy makes."""
    choices, earned = _earnings(rewards, policy, transitions.shape[:-3])
    states = transitions.shape[-1]
    batch = np.broadcast_shapes(transitions.shape[:-3], earned.shape[:-1])
    check_size((*batch, states, states), "The policies' chains")
    if choices.dtype.kind == "f":
        return (choices[..., None, :] @ transitions)[..., 0, :], earned
    rows = flat_pairs(transitions.shape[:-1], choices)
    return transitions.reshape(-1, states).take(rows, axis=0), earned


def _earnings(
    rewards: Floats, policy: ArrayLike, batch: tuple[int, ...]
) -> tuple[NDArray[Any], Floats]:
    """The checked policy, and its reward in each state, for transitions of a batch."""
    states, actions = rewards.shape[-2:]
    axes = max(len(batch), rewards.ndim - 2)
    choices = as_policy(policy, states, actions, "policy", axes)
    is_random = choices.dtype.kind == "f"
    common_shape(
        transitions=batch,
        rewards=rewards.shape[:-2],
        policy=choices.shape[: -2 if is_random else -1],
    )
    if is_random:
        earned = (choices * np.where(choices > 0, rewards, 0)).sum(-1)
    else:
        earned = rewards.take(flat_pairs(rewards.shape, choices))
    remedy = "it takes an unavailable action there, so choose among the others"
    require(earned > -np.inf, earned, "policy", ("state",), remedy, "earns")
    return choices, earned


def optimal_actions(q: ArrayLike, gamma: float = 0.99) -> NDArray[np.bool_]:
    """Mark the actions that tie for the best in each state.

    Each state is judged alone, on the scale of its own best value.

    Parameters
    ----------
    q : (..., S, A)
        With ``-inf`` for an unavailable action.
    gamma : float
        The discount behind ``q``. Ties are judged to 14 digits at 0, and to 13 from 0.9
        up, since longer sums gather more rounding.

    Examples
    --------
    >>> from discreg import optimal_actions
    >>> optimal_actions([[0.3, 0.1 + 0.2, 0.2]])
    array([[ True,  True, False]])
    """
    table = as_action_values(q, "q")
    share = TIE / max(1 - as_discount(gamma), 0.1)
    best = best_values(table)[..., None]
    return table >= best - share * np.abs(best)


def greedy(q: ArrayLike, gamma: float = 0.99) -> Integers:
    """The lowest of each state's :func:`optimal_actions`, with shape ``(..., S)``."""
    return optimal_actions(q, gamma).argmax(-1)
