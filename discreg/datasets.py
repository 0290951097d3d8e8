"""What a tabular method is given: a batch of data sets."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from discreg.episodes import Episodes
from discreg.estimators.model_based import mle
from discreg.mdp import MDP
from discreg.planning import Plan, solve
from discreg.truth import Truth
from discreg.validation import (
    Floats,
    Integers,
    as_count,
    as_discount,
    as_transitions,
    require,
    row_sums,
)


@dataclass(frozen=True, eq=False)
class DataSets:
    """A batch of data sets: the argument that every tabular method takes.

    Attributes
    ----------
    counts : (size, S, A, S)
    mdp : MDP or None
        The MDP of :attr:`truth`. Only an oracle may read its transitions.
    gamma : float
    state_weights : (S,), optional
        As for :class:`Truth`.
    seed : int
        For a method that draws random numbers. Each batch has its own.
    recorded : Episodes, optional
        The steps that were counted, if they were kept. Read :attr:`episodes`.
    observed : MDP, optional
        The MLE with the observed rewards, if methods are not told the true ones.
    """

    counts: Floats
    mdp: MDP | None
    gamma: float
    state_weights: Floats | None = None
    _: KW_ONLY
    seed: int = 0
    recorded: Episodes | None = None
    observed: MDP | None = None

    @classmethod
    def from_episodes(
        cls,
        episodes: Episodes,
        states: int,
        actions: int,
        gamma: float,
        *,
        terminal: ArrayLike | None = None,
        available: ArrayLike = True,
        size: int | None = None,
        seed: int = 0,
    ) -> DataSets:
        """Data sets with no truth behind them, whose rewards are estimated.

        Parameters
        ----------
        episodes : Episodes
        states, actions : int
        gamma : float
        terminal : (S,) booleans or a list of states, optional
        available : (..., S, A) booleans, optional
            The actions that a plan may take; by default all, tried or not.
        size : int, optional
            How many data sets; by default, up to the last that has a step.
        seed : int

        Examples
        --------
        State 1 ends the episode. Selling (action 1) pays 5, and holding pays 1.

        >>> from discreg import DataSets, Episodes, methods
        >>> steps = Episodes([0, 0], [0, 0], [0, 1], reward=[1, 5], next_state=[0, 1])
        >>> data = DataSets.from_episodes(steps, 2, 2, gamma=0.5, terminal=[1])
        >>> methods.unregularized(data)
        array([[1, 0]])
        """
        size = int(episodes.dataset.max(initial=0)) + 1 if size is None else size
        pairs = as_count(states, "states"), as_count(actions, "actions")
        counts = episodes.counts(as_count(size, "size"), *pairs)
        allowed = np.where(available, np.zeros(pairs), -np.inf)
        outline = MDP(mle(counts[0]), allowed, terminal=terminal)
        observed, gamma = _observe(episodes, counts, outline), as_discount(gamma)
        return cls(counts, None, gamma, seed=seed, recorded=episodes, observed=observed)

    @property
    def rewards(self) -> Floats:
        """The rewards to plan with, which are the true ones unless estimated.

        An estimate is the pair's mean observed reward or, if it was never tried, its
        data set's. An unavailable action has ``-inf``.
        """
        return self._told.rewards

    @property
    def terminal(self) -> NDArray[np.bool_]:
        """Marks the states that end an episode, with shape ``(S,)``."""
        return self._told.terminal

    @property
    def available(self) -> NDArray[np.bool_]:
        """Marks the actions that a policy may take, with shape ``(..., S, A)``."""
        return self._told.available

    @cached_property
    def visits(self) -> Floats:
        """How often each pair was tried, with shape ``(size, S, A)``."""
        return row_sums(self.counts)

    @cached_property
    def episodes(self) -> Episodes:
        """The data step by step, with the rewards as they were observed.

        If the sampler gave only counts, each transition is an episode of its own:
        :func:`sample_episodes` keeps trajectories whole.
        """
        if self.recorded is not None:
            return self.recorded
        return Episodes.from_counts(self.counts, self.rewards)

    @property
    def entries(self) -> int:
        """How many numbers one data set holds."""
        counted = self._told.states**2 * self._told.actions
        if self.recorded is None:
            return counted
        # Short records leave the chunks, and so the data, as they are for counts.
        return max(counted, len(self.recorded) // len(self.counts))

    def model(self, transitions: ArrayLike) -> Floats:
        """An estimate, with the rows of terminal states put right: they are known."""
        stay = np.eye(len(self.terminal))[:, None]
        return np.where(self.terminal[:, None, None], stay, as_transitions(transitions))

    def plan(self, transitions: ArrayLike, gamma: float | None = None) -> Integers:
        """The policy that is optimal if the estimate ``transitions`` is right.

        Terminal states stay terminal. ``gamma`` is the true discount by default.
        """
        model = self.model(transitions) if self.terminal.any() else transitions
        return solve(model, self.rewards, self.gamma if gamma is None else gamma).policy

    def folds(self, folds: int) -> Iterator[tuple[DataSets, DataSets]]:
        """Deal each data set's episodes into folds, at random, and hold each out.

        Yields
        ------
        training, held_out : DataSets

        Examples
        --------
        >>> from functools import partial
        >>> from discreg import Experiment, river_swim, sample_episodes
        >>> swims = partial(sample_episodes, trajectories=6, steps=10)
        >>> data = Experiment(river_swim(), swims)(size=1, seed=0)
        >>> [(len(a.episodes), len(b.episodes)) for a, b in data.folds(3)]
        [(40, 20), (40, 20), (40, 20)]
        """
        steps = self.episodes
        first, number = steps.index()
        shuffle = np.random.default_rng(self.seed).random(len(first))
        place = np.lexsort((shuffle, steps.dataset[first])).argsort()
        dealt = place[number] % as_count(folds, "folds", 2)
        for fold in range(folds):
            training, held_out = steps[dealt != fold], steps[dealt == fold]
            yield self.with_episodes(training), self.with_episodes(held_out)

    def with_episodes(self, episodes: Episodes) -> DataSets:
        """The same problem with other steps, such as a part or a resample of these.

        Rewards that are estimated are estimated again, from those steps alone.
        """
        states, actions = self._told.states, self._told.actions
        size = math.prod(self.counts.shape[:-3])
        counts = episodes.counts(size, states, actions).reshape(self.counts.shape)
        observed = self.observed and _observe(episodes, counts, self.observed)
        return replace(self, counts=counts, recorded=episodes, observed=observed)

    @cached_property
    def truth(self) -> Truth:
        """What scores the policies. Only an oracle may read it."""
        if self.mdp is None:
            raise ValueError(
                "These data sets have no true MDP, which an oracle and a loss need; "
                "score a policy with Truth(mdp, gamma).loss(policy)."
            )
        return Truth(self.mdp, self.gamma, self.state_weights)

    @property
    def optimum(self) -> Plan:
        """The solution of the true MDP."""
        return self.truth.optimum

    def loss(self, policy: ArrayLike) -> Floats:
        """What a policy loses in :attr:`truth`, for each data set."""
        truth, shape = self.truth, np.shape(policy)
        is_square = shape == self.counts.shape[:-2] == self.counts.shape[-3:-1]
        if is_square and np.asarray(policy).dtype.kind == "i" and not truth.mdp.batch:
            # A policy for each data set, though it could pass for one-hot rows.
            return truth.loss(np.expand_dims(policy, 1))[:, 0]
        return truth.loss(policy)

    @property
    def _told(self) -> MDP:
        return self.observed or self.truth.mdp


def _observe(episodes: Episodes, counts: Floats, outline: MDP) -> MDP:
    """The MLE and the mean rewards, with the outline's ends and available actions."""
    ends = outline.terminal
    remedy = "that state is terminal, so end the episode on the step into it"
    require(~ends[episodes.state], episodes.state, "state", ("step",), remedy)
    rewards = episodes.mean_rewards(*counts.shape[:-1])
    rewards[:, ends] = 0
    return MDP(mle(counts), np.where(outline.available, rewards, -np.inf), None, ends)
