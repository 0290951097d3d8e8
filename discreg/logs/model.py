"""A regularized model held as sparse counts and a few shared rows."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from discreg.blending import blend
from discreg.solvers.batched import solve_batch
from discreg.solvers.iterative import optimal_q
from discreg.validation import Floats, Integers

SMALL = 60_000
"""Up to so many entries, dense arrays are quicker than sparse ones."""


@dataclass(frozen=True, eq=False)
class SparseModel:
    """Transitions ``blend(frequencies, mixing @ rows, epsilon)``, kept in factors.

    Attributes
    ----------
    frequencies : sparse (S * A, S)
        The MLE. A pair with no data has an empty row.
    mixing, rows : sparse (S * A, K) and (K, S)
        Each pair's prior mean is a mix of the K rows.
    epsilon : (S, A)
        The prior's weight.
    """

    frequencies: sparse.csr_array
    mixing: sparse.csr_array
    rows: sparse.csr_array
    epsilon: Floats

    def expect(self, values: Floats) -> Floats:
        """Average ``values[S]`` over each pair's successors."""
        seen, prior = self.frequencies @ values, self.mixing @ (self.rows @ values)
        return blend(seen, prior, self.epsilon.ravel()).reshape(self.epsilon.shape)

    def dense(self) -> Floats:
        """The transitions in full: ``(S, A, S)``."""
        prior = (self.mixing @ self.rows.toarray()).clip(0)
        rows = blend(self.frequencies.toarray(), prior, self.epsilon.reshape(-1, 1))
        return rows.reshape(*self.epsilon.shape, -1)

    def select(self, pairs: Integers) -> SparseModel:
        """The model of these pairs alone, without the rows that they do not use."""
        mixing = self.mixing[pairs]
        used = np.flatnonzero(np.bincount(mixing.indices, minlength=1))
        return SparseModel(
            self.frequencies[pairs],
            mixing[:, used],
            self.rows[used],
            self.epsilon.take(pairs),
        )

    def follow(self, chances: Floats) -> SparseModel:
        """The model whose one action is to follow the policy ``chances[S, A]``."""
        own, prior = chances * (1 - self.epsilon), chances * self.epsilon
        epsilon = prior.sum(axis=1, keepdims=True)
        return SparseModel(
            frequencies(over_actions(own)) @ self.frequencies,
            frequencies(over_actions(prior)) @ self.mixing,
            self.rows,
            epsilon,
        )

    def local_part(self) -> sparse.csr_array:
        """The transitions, less the rows too wide and too shared to keep it sparse."""
        uses = np.bincount(self.mixing.indices, minlength=self.rows.shape[0])
        local = np.flatnonzero(uses * np.diff(self.rows.indptr) <= self.rows.shape[1])
        weight = self.epsilon.ravel()
        prior = sparse.diags_array(weight) @ self.mixing[:, local] @ self.rows[local]
        return sparse.diags_array(1 - weight) @ self.frequencies + prior


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method makes of a log.

    Attributes
    ----------
    model : SparseModel
    rewards : (S, A)
        The rewards to plan with.
    estimates : (S, A)
        The rewards to report, which no caution has lowered.
    caution : (S, A) or 0
    prior : dict
        The numbers that were fitted to the whole log, by name.
    guess : (S,), optional
        Values near the optimal ones, which spare the solver some rounds.
    held_back : (S, A) or False
        The actions that the plan may not use, since an expert passed them over.
    """

    model: SparseModel
    rewards: Floats
    estimates: Floats
    caution: Floats | float = 0.0
    prior: dict[str, float] = field(default_factory=dict)
    guess: Floats | None = None
    held_back: np.ndarray | np.bool_ = np.False_

    def solve(self, gamma: float, allowed: np.ndarray) -> Floats:
        """The optimal ``Q[S, A]``, with ``-inf`` where not allowed."""
        rewards = np.where(allowed, self.rewards, -np.inf)
        if rewards.size * len(rewards) > SMALL:
            return optimal_q(self.model, rewards, gamma, self.guess)
        return solve_batch(self.model.dense(), rewards, gamma)[2]


def frequencies(counts: sparse.csr_array) -> sparse.csr_array:
    """Each row over its sum; an empty row stays empty."""
    totals = counts.sum(axis=1)
    return sparse.diags_array(1 / np.where(totals > 0, totals, 1)) @ counts


def over_actions(weights: Floats) -> sparse.csr_array:
    """The matrix ``(S, S * A)`` that sums each state's rows, with these weights."""
    states, actions = weights.shape
    layout = np.arange(weights.size), np.arange(states + 1) * actions
    matrix = sparse.csr_array((weights.flatten(), *layout), (states, weights.size))
    matrix.eliminate_zeros()
    return matrix
