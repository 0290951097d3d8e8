"""The container that every tabular environment returns."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from discreg.outcomes import gymnasium_arrays
from discreg.validation import (
    PAIR_AXES,
    Floats,
    as_mdp,
    as_rows,
    as_transitions,
    common_shape,
    require,
)

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, init=False)
class MDP:
    """Checked transitions and rewards, for one MDP or a batch.

    Attributes
    ----------
    transitions : (..., S, A, S)
    rewards : (..., S, A)
        ``-inf`` marks an action that is unavailable in a state.
    start : (S,) or None
        The distribution of the first state; you may give one state instead. None
        stands for a uniform one over the states that are not terminal.
    terminal : (S,) booleans
        The states that end an episode; you may list their numbers instead. They pay
        nothing, and their rows of ``transitions`` are made to stay put.
    state_labels, action_labels : tuple or None
        What :meth:`from_table` found each state and action to be called.

    Examples
    --------
    >>> from discreg import MDP
    >>> MDP(transitions=[[[0.5, 0.5]], [[0, 1]]], rewards=[[0], [1]])
    MDP(states=2, actions=1, batch=())
    """

    transitions: Floats
    rewards: Floats
    start: Floats | None
    terminal: NDArray[np.bool_]
    state_labels: tuple[Hashable, ...] | None
    action_labels: tuple[Hashable, ...] | None

    def __init__(
        self,
        transitions: ArrayLike,
        rewards: ArrayLike,
        start: ArrayLike | None = None,
        terminal: ArrayLike | None = None,
        *,
        state_labels: tuple[Hashable, ...] | None = None,
        action_labels: tuple[Hashable, ...] | None = None,
    ) -> None:
        # A terminal state's rows may be left empty.
        model, payoff = as_mdp(transitions, rewards, terminal is not None)
        common_shape(transitions=model.shape[:-3], rewards=payoff.shape[:-2])
        states = model.shape[-1]
        ends = np.zeros(states, dtype=bool)
        if terminal is not None:
            ends = _as_terminal(terminal, states)
            model, payoff = _absorbing(model, payoff, ends)
        fields = {
            "transitions": model,
            "rewards": payoff,
            "start": None if start is None else as_start(start, states),
            "terminal": ends,
            "state_labels": state_labels,
            "action_labels": action_labels,
        }
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    @classmethod
    def from_gymnasium(cls, env: Any) -> MDP:
        """A toy-text environment, such as ``gymnasium.make("Taxi-v4")``.

        States keep their numbers, and a time limit is ignored. If an episode can both
        end in a state and go on from it, the endings lead to one more state, the last.
        """
        return cls(*gymnasium_arrays(env))

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        *,
        start: Hashable | Mapping[Any, float] | pd.Series = None,
        terminal: Iterable[Hashable] = (),
        **columns: Hashable,
    ) -> MDP:
        """An MDP from a table with one row for each outcome of an action.

        States and actions are numbered in the sorted order of their labels, which are
        kept as ``state_labels`` and ``action_labels``. An action with no row in a state
        is unavailable there, and a state with no row of its own is terminal.

        Parameters
        ----------
        table : DataFrame
            ``state``, ``action``, ``next_state``, ``probability`` and ``reward``, and
            optionally ``terminated``. Rows with the same next state add up.
        start : label, or a dict from labels to probabilities, optional
        terminal : list of labels
            More states that end an episode.
        **columns
            Other names for the columns, as in ``state="idstatefrom"``.

        Examples
        --------
        >>> import pandas as pd
        >>> from discreg import MDP
        >>> table = pd.DataFrame(
        ...     [("in", "stay", "in", 0.75, 4), ("in", "stay", "out", 0.25, 0)]
        ...     + [("in", "quit", "out", 1, 10)],
        ...     columns=["state", "action", "next_state", "probability", "reward"],
        ... )
        >>> mdp = MDP.from_table(table, start="in")
        >>> mdp.action_labels, mdp.rewards[0], mdp.terminal
        (('quit', 'stay'), array([10.,  3.]), array([False,  True]))
        """
        # Only a table needs pandas, which is slow to load.
        from discreg.mdp_table import table_arrays

        arrays, states, actions = table_arrays(table, columns, start, terminal)
        return cls(*arrays, state_labels=states, action_labels=actions)

    @property
    def states(self) -> int:
        """How many states there are."""
        return self.rewards.shape[-2]

    @property
    def actions(self) -> int:
        """How many actions there are."""
        return self.rewards.shape[-1]

    @property
    def batch(self) -> tuple[int, ...]:
        """The leading axes, which are ``()`` for a single MDP."""
        return np.broadcast_shapes(self.transitions.shape[:-3], self.rewards.shape[:-2])

    @property
    def available(self) -> NDArray[np.bool_]:
        """Marks the actions that can be taken in each state, as ``(..., S, A)``."""
        return self.rewards > -np.inf

    @property
    def start_chances(self) -> Floats:
        """``start`` or, if that is None, the uniform distribution it stands for."""
        if self.start is not None:
            return self.start
        return ~self.terminal / np.count_nonzero(~self.terminal)

    def __repr__(self) -> str:
        return f"MDP(states={self.states}, actions={self.actions}, batch={self.batch})"


def as_start(start: ArrayLike, states: int) -> Floats:
    """Check for a first state, or a distribution over them, and give the latter."""
    if np.shape(start) == (states,):
        return as_rows(start, "start", ("state",))
    if np.ndim(start) or not (is_start := np.arange(states) == start).any():
        raise ValueError(
            f"start is {start!r}; give a state from 0 to {states - 1}, or "
            f"{states} probabilities."
        )
    return is_start.astype(float)


def _as_terminal(terminal: ArrayLike, states: int) -> NDArray[np.bool_]:
    given, numbers = np.array(terminal), np.arange(states)
    if given.dtype == bool and given.shape == (states,):
        ends = given
    elif given.dtype != bool and given.size < states and np.isin(given, numbers).all():
        ends = np.isin(numbers, given)
    else:
        raise ValueError(
            f"terminal is {terminal!r}; give True or False for each of the {states} "
            f"states, or list some of the states from 0 to {states - 1}."
        )
    if ends.all():
        raise ValueError("terminal marks every state; leave at least one to act in.")
    return ends


def _absorbing(
    transitions: Floats, rewards: Floats, terminal: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """Make every action of a terminal state stay put, for nothing."""
    ends = terminal[:, None]
    remedy = "a terminal state pays nothing, so pay that on the way into it"
    unpaid = (rewards == 0) | (rewards == -np.inf)
    require(unpaid | ~ends, rewards, "rewards", PAIR_AXES, remedy)
    stay = np.eye(len(terminal))[:, None]
    transitions = as_transitions(np.where(ends[..., None], stay, transitions))
    return transitions, np.where(ends, 0.0, rewards)


def draw_mdp(
    environment: MDP | Callable[..., MDP], size: int, rng: np.random.Generator
) -> MDP:
    """A fixed environment as it is, or ``size`` draws of a random one."""
    if not callable(environment):
        return environment
    try:
        inspect.signature(environment).bind(size=size, seed=rng)
    except TypeError as error:
        raise ValueError(
            f"environment cannot be called with size and seed alone ({error}); give it "
            "those parameters or, if it is fixed, pass its MDP, as in river_swim()."
        ) from None
    return environment(size=size, seed=rng)
