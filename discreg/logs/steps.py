"""A log as numbered steps: who did what, what it paid, and where it led."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from discreg.episodes import Episodes
from discreg.logs.columns import Flags
from discreg.logs.labels import known_labels, locate_labels
from discreg.validation import Floats, Integers


@dataclass(frozen=True, eq=False)
class Steps:
    """A log in numbers, with its rows in order of episode and time.

    Attributes
    ----------
    states, actions : Index
        The user's labels. States of several columns have a MultiIndex.
    pair, successor, reward : (rows,)
        ``state * A + action``; the next state, or -1 if it is not known; the pay.
    weight : (rows,)
        How many steps each row stands for.
    episode : (rows,) or None
        Numbers from 0; None if the log gives no way to tell its episodes apart.
    first : (rows,)
        Marks the rows known to begin an episode. A gap does not begin one.
    gaps : int
        How many transitions were dropped because rows are missing between them.
    terminal : (S,)
        One entry longer than ``states`` if some episode ends in no named state.
    headers : tuple
        The log's name for each column of the state.
    ordered : tuple of bool
        For each, whether it holds numbers or categories with a declared order.
    """

    states: pd.Index
    actions: pd.Index
    pair: Integers
    successor: Integers
    reward: Floats
    weight: Floats
    episode: Integers | None
    first: Flags
    gaps: int
    terminal: Flags
    headers: tuple[Hashable, ...]
    ordered: tuple[bool, ...]

    @property
    def shape(self) -> tuple[int, int]:
        """``(S, A)``."""
        return len(self.terminal), len(self.actions)

    @cached_property
    def ended(self) -> Flags:
        """Marks the rows that enter a terminal state."""
        return np.append(self.terminal, False)[self.successor]

    def total(self, values: Floats | Flags | None = None) -> Floats:
        """Sum one number a step over each pair, or count its steps: ``(S, A)``."""
        size = len(self.terminal) * len(self.actions)
        weighted = self.weight if values is None else self.weight * values
        return np.bincount(self.pair, weighted, size).astype(float).reshape(self.shape)

    @cached_property
    def tries(self) -> Floats:
        """Each pair's steps, with or without a successor: ``(S, A)``."""
        return self.total()

    @cached_property
    def passed_over(self) -> Flags:
        """Marks the actions that trail a clear habit in their state: ``(S, A)``.

        It is clear if its count leads by two standard errors of a coin toss.
        """
        most = self.tries.max(axis=1, keepdims=True)
        return most - self.tries > 2 * np.sqrt(most + self.tries)

    def mean(self, values: Floats) -> Floats:
        """Average one number a step over each pair: ``(S, A)``, 0 if it is untried."""
        # Measured from one of the pair's own, equal numbers keep their value exactly.
        origin = np.zeros(self.shape)
        origin.put(self.pair, values)
        rest = self.total(values - origin.take(self.pair))
        return origin + rest / self.tries.clip(1e-300)

    @cached_property
    def mean_rewards(self) -> Floats:
        """Each pair's :meth:`mean` reward."""
        return self.mean(self.reward)

    def reweighted(self, weight: Floats) -> "Steps":
        """The same log with other weights, less the rows whose weight is 0."""
        kept = weight > 0
        names = ("pair", "successor", "reward", "first")
        columns = {name: getattr(self, name)[kept] for name in names}
        episode = None if self.episode is None else self.episode[kept]
        return replace(self, weight=weight[kept], episode=episode, **columns)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """The transitions seen, with shape ``(S * A, S)``."""
        seen = self.successor >= 0
        cells = self.pair[seen], self.successor[seen]
        shape = self.tries.size, len(self.terminal)
        return sparse.csr_array((self.weight[seen], cells), shape)

    def number_policy(self, policy: Mapping[Any, Any] | pd.Series) -> Integers:
        """Number a policy given by label: ``(S,)``, with -1 where it names no action.

        States that the log does not have are passed over.
        """
        if not isinstance(policy, Mapping | pd.Series):
            raise ValueError(
                f"policy is a {type(policy).__name__}; give a dict or a Series, from "
                "each state's label to its action."
            )
        advice = {state: x for state, x in policy.items() if pd.isna(x) is not True}
        states = locate_labels(self.states, advice)
        known = states >= 0
        if not known.any():
            raise ValueError(
                "policy gives an action in none of the log's states; use their labels, "
                f"such as {self.states[:3].tolist()}."
            )
        actions = [x for x, used in zip(advice.values(), known, strict=True) if used]
        numbers = np.full(len(self.terminal), -1)
        numbers[states[known]] = known_labels(self.actions, actions, "policy")
        return numbers

    def coordinates(self) -> Integers | None:
        """Positions ``(S, d)``, if the labels are ordered, numbers or number tuples.

        Beside an ordered column, one of text gives an axis too, in alphabetical order.
        """
        labels: Any = self.states.tolist()
        if isinstance(self.states, pd.MultiIndex):
            if not any(self.ordered):
                return None
            labels = list(zip(*self.states.codes, strict=True))
        elif self.ordered[0]:
            labels = range(len(self.states))
        points = [x if isinstance(x, tuple) else (x,) for x in labels]
        width = len(points[np.argmin(self.terminal)])
        placed = [
            state
            for state, point in enumerate(points)
            if len(point) == width > 0 and all(isinstance(x, Real) for x in point)
        ]
        if not np.delete(self.terminal, placed).all():
            return None
        # A terminal state with no place shares one, which keeps it out of moves' way.
        table = np.full((len(self.terminal), width), points[placed[0]], dtype=float)
        table[placed] = [points[state] for state in placed]
        ranks = np.column_stack([np.unique(x, return_inverse=True)[1] for x in table.T])
        # In a box this large, the states are too scattered to have neighbours.
        return ranks if np.log2(2 * ranks.max(axis=0) + 1).sum() < 40 else None


def numbered_steps(episodes: Episodes, terminal: Flags, actions: int) -> Steps:
    """One data set's steps, whose states and actions are their own numbers."""
    rows = len(episodes)
    return Steps(
        states=pd.RangeIndex(len(terminal)),
        actions=pd.RangeIndex(actions),
        pair=episodes.state * actions + episodes.action,
        successor=episodes.next_state,
        reward=episodes.reward,
        weight=np.ones(rows),
        episode=None,
        first=np.zeros(rows, dtype=bool),
        gaps=0,
        terminal=terminal,
        headers=("state",),
        ordered=(False,),
    )
