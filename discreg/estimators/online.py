"""Q-learning with imagined steps: the paper's Algorithm 3, repaired (Chapter 13)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from discreg.blending import blend
from discreg.estimators.model_based import epsilon_star
from discreg.mdp import MDP
from discreg.planning import backup, best_values, optimal_actions
from discreg.sampling import row_sampler, visits_shape
from discreg.validation import (
    Floats,
    Integers,
    Seed,
    as_chance,
    as_count,
    as_discount,
    as_finite,
    as_fraction,
    as_non_negative,
    as_number,
    check_size,
    common_shape,
    row_sums,
)

MAX_EPSILON = 0.99
"""The cap on weights. At 1, a pair would never be tried for real again."""

MAX_STEPS = 1_000_000
"""The most real steps in one run."""

Rule = Callable[[Floats, Floats], ArrayLike]
"""From K pairs' counts and true rows, each ``(K, S)``, to their K weights."""


@dataclass(frozen=True, eq=False)
class Learning:
    """What a batch of learners earned, and where they ended.

    Attributes
    ----------
    returns : (..., episodes)
        The undiscounted sum of each episode's real rewards.
    q : (..., S, A)
    counts : (..., S, A, S)
        The real transitions.
    epsilon : (..., S, A)
        The chance that a pair's next update is imagined; 0 until it has been tried.
    updates : (...) integers
        How many updates were made, real and imagined.
    """

    returns: Floats
    q: Floats
    counts: Floats
    epsilon: Floats
    updates: Integers


def plug_in_rule(counts: Floats, truth: Floats, pseudocount: float = 0) -> Floats:
    """The paper's Eq. 7 at the observed frequencies, with ``pseudocount`` added.

    Examples
    --------
    >>> import numpy as np
    >>> from discreg.estimators.online import plug_in_rule
    >>> plug_in_rule(np.array([[1.0, 0.0]]), None, pseudocount=1)
    array([0.88888889])
    """
    smoothed = counts + as_non_negative(pseudocount, "pseudocount")
    smoothed[row_sums(smoothed) == 0] = 1  # with no data, every row gives ε = 1
    return epsilon_star(smoothed / row_sums(smoothed)[..., None], row_sums(counts))


def oracle_rule(counts: Floats, truth: Floats) -> Floats:
    """The paper's Eq. 7 at the true rows.

    Examples
    --------
    >>> import numpy as np
    >>> from discreg.estimators.online import oracle_rule
    >>> oracle_rule(np.array([[1.0, 2.0]]), np.array([[0.75, 0.25]]))
    array([0.5])
    """
    return epsilon_star(truth, row_sums(counts))


def q_learning(
    mdp: MDP,
    gamma: float,
    epsilon: float | Rule = 0,
    *,
    episodes: int = 100,
    steps: int = 20,
    step_size: float = 0.1,
    exploration: float = 0.1,
    initial_q: ArrayLike = 0,
    size: int | None = None,
    seed: Seed = None,
) -> Learning:
    """Learn by acting, with a chance ε of imagining a uniform next state instead.

    An imagined step updates Q, but earns nothing and does not move the learner. So
    that every run ends, a pair's first try is real and ε is capped at ``MAX_EPSILON``.
    Ties are broken at random. An episode begins as the MDP's ``start`` says, and spends
    what is left of its steps in any terminal state it meets.

    Parameters
    ----------
    mdp : MDP
    gamma : float
    epsilon : float or Rule
        0 is plain Q-learning. A rule, such as :func:`plug_in_rule`, sets a pair's
        weight after each of its real steps.
    episodes, steps : int
        Each episode has ``steps`` real steps.
    step_size : float
        Above 0 and at most 1.
    exploration : float
        The chance of choosing an action at random.
    initial_q : float or (..., S, A)
        Where every action value starts, except in terminal states. A high start makes
        untried actions look good, so that they are tried.
    size : int, optional
        How many independent runs; by default one for each MDP in the batch.
    seed : int or Generator, optional

    Examples
    --------
    >>> from discreg import MDP
    >>> from discreg.estimators.online import q_learning
    >>> one_state = MDP([[[1.0]]], [[1.0]])
    >>> q_learning(one_state, 0.5, episodes=1, steps=2, step_size=1).q
    array([[1.5]])
    """
    pairs = visits_shape(mdp, size)
    batch, (states, actions) = pairs[:-2], pairs[-2:]
    gamma, rule = as_discount(gamma), _as_rule(epsilon)
    exploration = as_chance(exploration, "exploration")
    if not 0 < (step_size := as_number(step_size, "step_size")) <= 1:
        raise ValueError(f"step_size is {step_size}; use 0 < step_size <= 1.")
    total = as_count(episodes, "episodes") * as_count(steps, "steps")
    if total > MAX_STEPS:
        raise ValueError(f"episodes * steps is {total:,}; use at most {MAX_STEPS:,}.")
    check_size((*batch, episodes), "The returns")

    # Every run's pairs lie along one axis, so that one index serves all the tables.
    rng, runs = np.random.default_rng(seed), math.prod(batch)
    truth = np.broadcast_to(mdp.transitions, (*pairs, states)).reshape(-1, states)
    rewards = np.broadcast_to(mdp.rewards, pairs).ravel()
    draw_successor = row_sampler(truth, rng)
    q = np.where(rewards > -np.inf, _first_q(initial_q, mdp, pairs).ravel(), rewards)
    weights, counts = np.zeros(len(truth)), np.zeros_like(truth)
    by_state = q.reshape(-1, actions)
    returns = np.zeros((runs, episodes))
    taken, updates = np.zeros(runs, np.intp), np.zeros(runs, np.intp)
    state = _first_states(mdp, runs, rng)

    # Runs keep their own clocks, so none waits while another imagines.
    while (run := np.flatnonzero(taken < total)).size:
        here = run * states + state[run]
        pair = here * actions + _choose(by_state.take(here, 0), exploration, gamma, rng)
        real = np.flatnonzero(rng.random(run.size) >= weights[pair])
        successor = rng.integers(states, size=run.size)
        successor[real] = draw_successor(pair[real])
        next_values = best_values(by_state.take(run * states + successor, 0))
        q[pair] = blend(q[pair], backup(rewards[pair], gamma, next_values), step_size)
        updates[run] += 1
        if not real.size:
            continue
        run, pair, successor = run[real], pair[real], successor[real]
        counts[pair, successor] += 1
        weight = as_fraction(rule(counts.take(pair, 0), truth.take(pair, 0)), "epsilon")
        weights[pair] = np.minimum(weight, MAX_EPSILON) * ~mdp.terminal[state[run]]
        returns[run, taken[run] // steps] += rewards[pair]
        taken[run] += 1
        state[run] = successor
        if (ended := run[taken[run] % steps == 0]).size:
            state[ended] = _first_states(mdp, ended.size, rng)

    return Learning(
        returns.reshape(*batch, episodes),
        q.reshape(pairs),
        counts.reshape(*pairs, states),
        weights.reshape(pairs),
        updates.reshape(batch),
    )


def _first_q(initial_q: ArrayLike, mdp: MDP, pairs: tuple[int, ...]) -> Floats:
    q = as_finite(initial_q, "initial_q")
    if common_shape(initial_q=q.shape, q=pairs) != pairs:
        raise ValueError(f"initial_q has shape {q.shape}; use a number, or {pairs}.")
    return np.where(mdp.terminal[:, None], 0, np.broadcast_to(q, pairs))


def _first_states(mdp: MDP, size: int, rng: np.random.Generator) -> Integers:
    is_uniform = mdp.start is None and not mdp.terminal.any()
    return rng.choice(mdp.states, size, p=None if is_uniform else mdp.start_chances)


def _choose(
    q: Floats, exploration: float, gamma: float, rng: np.random.Generator
) -> Integers:
    """For each row of ``q``, any of the best actions or, when exploring, any at all."""
    explores = rng.random((len(q), 1)) < exploration
    allowed = optimal_actions(q, gamma) | (explores & (q > -np.inf))
    return (allowed + rng.random(q.shape)).argmax(-1)


def _as_rule(epsilon: float | Rule) -> Rule:
    if callable(epsilon):
        return epsilon
    weight = as_chance(epsilon, "epsilon")
    return lambda counts, truth: weight
