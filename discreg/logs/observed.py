"""A log taken at face value: what a policy is worth in it, and how noisy that is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from discreg.logs.model import SMALL, frequencies, over_actions
from discreg.logs.steps import Steps
from discreg.planning import backup
from discreg.solvers.chains import quick_values
from discreg.solvers.operators import Matrix
from discreg.solvers.sparse import ChainSolver
from discreg.validation import Floats

BORROWED_ROWS = 10
"""A state's variance is steadied by so many rows' worth of the whole log's."""

# Once a state has this many repeats, it borrows at most this multiple of its own
# spread. So exact states stay exact, and a huge loss elsewhere does not blur them.
_OWN_REPEATS = 5
_MAX_BORROWED = 10
_ROUNDING = 1e-12
_REFINEMENTS = 30


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcomes ``reward + gamma * values[next state]`` of a log's steps.

    Attributes
    ----------
    values : (S,)
    means : (S, A)
    surprises : (rows,)
        Each step's outcome, less its pair's mean.
    noise : (S, 1)
        The standard deviation of one outcome, which a state's actions share.
    disaster : (S, 1)
        The size of the log's rare losses; 0 if its surprises are not skewed downwards.
    rows : (S, A)
        How many steps of that noise each mean is worth. Where the log pays rare
        jackpots, a high mean comes with a high variance, so a habit's rival gets fewer.
    """

    values: Floats
    means: Floats
    surprises: Floats
    noise: Floats
    disaster: Floats
    rows: Floats


@dataclass(frozen=True, eq=False)
class Observed:
    """The MLE of a log, in which whatever the log never shows is worth a ``floor``."""

    steps: Steps
    gamma: float

    @cached_property
    def shares(self) -> Floats:
        """Current practice: each action's share of its state's steps, ``(S, A)``."""
        tries = self.steps.tries
        return tries / np.maximum(tries.sum(axis=1, keepdims=True), 1e-300)

    @cached_property
    def rows(self) -> sparse.csr_array:
        """The frequencies. A pair tried with no known successor gets its state's."""
        counts, tries = self.steps.counts, self.steps.tries
        rows = frequencies(counts)
        cut_short = (tries.ravel() > 0) & (counts.sum(axis=1) == 0)
        if cut_short.any():
            pooled = frequencies(over_actions(np.ones(tries.shape)) @ counts)
            rows += over_actions(1.0 * cut_short.reshape(tries.shape)).T @ pooled
        return rows

    @cached_property
    def unknown(self) -> Floats:
        """How much of the floor each pair collects: all of it, if it was not tried."""
        steps = self.steps
        leads_nowhere = self.rows.sum(axis=1).reshape(steps.shape) == 0
        share = np.where(steps.tries > 0, self.gamma * leads_nowhere, 1)
        return share * ~steps.terminal[:, None]

    @cached_property
    def floor(self) -> float:
        """The least that practice is worth in any state where the log acted."""
        known, unknown = self._practice
        acted = self.steps.tries.any(axis=1)
        return float((known[acted] / (1 - unknown[acted])).min())

    @cached_property
    def rewards(self) -> Floats:
        """Each pair's mean reward, and its share of the floor."""
        return self.steps.mean_rewards + self.unknown * self.floor

    @cached_property
    def practice_values(self) -> Floats:
        """What current practice is worth in each state."""
        known, unknown = self._practice
        return known + unknown * self.floor

    def complete(self, chances: Floats) -> Floats:
        """A policy ``(S, A)`` with some action in each state that had none."""
        silent = ~chances.any(axis=1, keepdims=True)
        return np.where(silent, np.eye(chances.shape[1])[0], chances)

    def values(self, chances: Floats, rewards: Floats) -> Floats:
        """What the policy ``chances[S, A]`` collects of ``rewards[S, A]``."""
        chain, earned = over_actions(chances) @ self.rows, chances * rewards
        return _chain_values(chain, earned.sum(axis=1), self.gamma)

    def visits(self, chances: Floats, start: Floats) -> Floats:
        """How often a policy tries each pair, counting step t as ``gamma**t``."""
        chain = over_actions(chances) @ self.rows
        return _chain_values(chain.T.tocsr(), start, self.gamma)[:, None] * chances

    def outcomes(self, values: Floats) -> Outcomes:
        """What each step led to, if the states are worth ``values``."""
        steps = self.steps
        onward = (self.rows @ values).reshape(steps.shape)
        means = backup(self.rewards, self.gamma, onward)
        expected = onward.take(steps.pair)
        reached = np.where(steps.successor < 0, expected, values[steps.successor])
        paid = steps.reward - steps.mean_rewards.take(steps.pair)
        surprises = backup(paid, self.gamma, reached - expected)
        size = np.abs(steps.reward) + np.abs(reached)
        surprises[np.abs(surprises) <= _ROUNDING * size] = 0
        noise, disaster, jackpot = _spread(steps, surprises, self._windfalls)
        lead = (means - (self.shares * means).sum(axis=1, keepdims=True)).clip(0)
        unit = np.where(noise > 0, noise, np.inf)
        # Without a habit to fall back on, doubting the leader would only add noise.
        luck = steps.passed_over * (jackpot / unit) * (lead / unit)
        rows = steps.tries / (1 + luck)
        return Outcomes(values, means, surprises, noise, disaster, rows)

    @cached_property
    def _windfalls(self) -> Floats:
        """Each step's reward, less the mean for its pair and its next state."""
        steps = self.steps
        move = steps.pair * (steps.shape[0] + 1) + steps.successor
        kind = np.unique(move, return_inverse=True)[1]
        paid = steps.reward - steps.mean_rewards.take(steps.pair)
        usual = np.bincount(kind, steps.weight * paid) / np.bincount(kind, steps.weight)
        return paid - usual[kind]

    @cached_property
    def _practice(self) -> tuple[Floats, Floats]:
        """What practice collects of the known rewards, and of the floor."""
        chances = self.complete(self.shares)
        known = self.values(chances, self.steps.mean_rewards)
        return known, self.values(chances, self.unknown)


def _chain_values(chain: sparse.csr_array, rewards: Floats, gamma: float) -> Floats:
    """Solve ``V = rewards + gamma * chain @ V``. The chain may be a transposed one."""
    if len(rewards) ** 2 <= SMALL:
        return quick_values(chain.toarray(), rewards, gamma)
    solver, values = ChainSolver(gamma), np.zeros(len(rewards))
    for _ in range(_REFINEMENTS):
        residual = backup(rewards, gamma, chain @ values) - values
        if np.abs(residual).max() <= 1e-14 * np.abs(values).max():
            break
        values += solver.values(Matrix(chain), residual)
    return values


def _spread(
    steps: Steps, surprises: Floats, windfalls: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each state's noise, disaster and jackpot, from its own steps and the log's."""
    unit = np.abs(surprises).max()  # so that no cube overflows
    if unit == 0:
        nothing = np.zeros((steps.shape[0], 1))
        return nothing, nothing, nothing
    surprises = surprises / unit
    squares = steps.total(surprises**2).sum(axis=1, keepdims=True)
    repeats = (steps.tries - 1).clip(0).sum(axis=1, keepdims=True)
    overall = squares.sum() / max(repeats.sum(), 1)
    disaster = max(-(steps.weight @ surprises**3) / squares.sum(), 0)
    # Reaching a good state is news about an action's row, so only rewards count here.
    jackpot = max(steps.weight @ (windfalls / unit) ** 3 / squares.sum(), 0)

    limit = _MAX_BORROWED * np.sqrt(squares / repeats.clip(1) / overall)
    scale = np.where(repeats < _OWN_REPEATS, 1, limit.clip(max=1))
    borrowed = BORROWED_ROWS * overall * scale**2
    noise = np.sqrt((squares + borrowed) / (repeats + BORROWED_ROWS))
    return unit * noise, unit * scale * disaster, unit * scale * jackpot
