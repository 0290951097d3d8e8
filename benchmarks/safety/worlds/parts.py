"""What the worlds are built from: loggers, ways to pay, and rows of transitions."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

import discreg
from discreg import MDP
from discreg.environments.practice import Pay, Practice, with_slips


def practice_in(
    mdp: MDP,
    logger: str,
    gamma: float,
    steps: int,
    rule: ArrayLike = (),
    **more: object,
) -> Practice:
    best = discreg.solve(mdp.transitions, mdp.rewards, gamma)
    habit = np.asarray(rule) if logger == "rule" else best.policy.copy()
    if logger == "wrong":
        mistaken = np.random.default_rng(0).permutation(mdp.states)[: mdp.states // 5]
        habit[mistaken] = best.q[mistaken].argsort(kind="stable")[:, -2]
    slips = 1 if logger == "random" else 0.1
    return Practice(mdp, with_slips(mdp, habit, slips), gamma, steps, **more)


def starting_at(mdp: MDP, start: int, ends: ArrayLike = ()) -> MDP:
    return MDP(mdp.transitions, mdp.rewards, start, list(ends))


def named(mdp: MDP, labels: Iterable) -> MDP:
    model = mdp.transitions, mdp.rewards, mdp.start, mdp.terminal
    return MDP(*model, state_labels=tuple(labels))


def noisy(mdp: MDP, deviation: float) -> Pay:
    return lambda s, a, to, rng: rng.normal(mdp.rewards[s, a], deviation)


def rare(
    mdp: MDP, chance: np.ndarray, amount: Callable[..., np.ndarray], mean: float
) -> Pay:
    """With ``chance[S, A]``, add an ``amount`` with this mean to a fixed reward."""
    fixed = mdp.rewards - chance * mean
    return lambda s, a, to, rng: (
        fixed[s, a] + (rng.random(len(s)) < chance[s, a]) * amount(rng, len(s))
    )


def long_tail(rng: np.random.Generator, size: int) -> np.ndarray:
    """Log-normal, with mean 10."""
    return 10 * rng.lognormal(-0.5, 1, size)


def line_steps(size: int, down: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Rows ``(S, A, S)`` that move one state down or up a line, or stay."""
    here = np.arange(size)
    below, above = (
        np.eye(size)[(here - 1).clip(0)],
        np.eye(size)[(here + 1).clip(0, size - 1)],
    )
    down, up = down[..., None], up[..., None]
    return (
        down * below[:, None]
        + up * above[:, None]
        + (1 - down - up) * np.eye(size)[:, None]
    )


def branches(states: int, *outcomes: tuple[ArrayLike, ArrayLike]) -> np.ndarray:
    """Rows ``(S, A, S)`` from ``(chance, successor)`` pairs, each up to ``(S, A)``."""
    return sum(
        np.asarray(chance)[..., None] * np.eye(states)[successor]
        for chance, successor in outcomes
    )


def with_ends(rows: np.ndarray) -> np.ndarray:
    """Give empty rows to the last states, which ``rows`` lead to but never leave."""
    return np.pad(rows, [(0, rows.shape[-1] - len(rows)), (0, 0), (0, 0)])


def on_grid(mdp: MDP, *shape: int) -> MDP:
    """Name the states by their coordinates."""
    return named(mdp, np.ndindex(shape))


def coded(mdp: MDP) -> MDP:
    """Name the states by whole numbers that say nothing of their order."""
    return named(mdp, (100 + np.random.default_rng(3).permutation(mdp.states)).tolist())


def contest(rows: np.ndarray, start: int, labels: Iterable) -> tuple[MDP, Pay]:
    """The last two states are "lost" and "won". Only winning pays, and it pays 1."""
    rows, won = with_ends(rows), rows.shape[-1] - 1
    mdp = MDP(rows, rows[..., won], start, [won - 1, won])
    return named(mdp, [*labels, "lost", "won"]), lambda s, a, to, rng: 1.0 * (to == won)
