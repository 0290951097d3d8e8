"""A plan's numbers as tables, under the user's labels."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from discreg.blending import discount_weight
from discreg.logs.observed import Observed
from discreg.logs.planner import Planned, Planner
from discreg.logs.steps import Steps
from discreg.planning import backup
from discreg.validation import Floats

Columns = dict[str, NDArray[Any]]


def plan_tables(
    steps: Steps, planner: Planner, planned: Planned, gamma: float, wins: Floats | None
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The ``states``, ``pairs`` and ``changes`` of a ``LogPlan``."""
    columns = _pair_columns(steps, planner, planned, gamma)
    if wins is not None:
        tried = columns["eligible"] | columns["held_back"]
        contested = tried.sum(axis=1, keepdims=True) > 1
        columns["wins"] = np.where(contested, wins * tried, np.nan)
    labels = steps.states if steps.states.nlevels > 1 else steps.states.rename("state")
    live = np.flatnonzero(~steps.terminal[: len(labels)])
    pairs = {name: column[live].ravel() for name, column in columns.items()}
    return (
        pd.DataFrame(_state_columns(steps, planned, columns), labels),
        pd.DataFrame(pairs, _pair_index(labels[live], steps.actions)),
        _changes(steps, planned, planner.horizon, labels),
    )


def _pair_columns(
    steps: Steps, planner: Planner, planned: Planned, gamma: float
) -> Columns:
    fit, visits = planned.fit, steps.counts.sum(axis=1).reshape(steps.shape)
    epsilon = fit.model.epsilon
    if planner.method == "discount":
        epsilon = np.where(visits > 0, discount_weight(gamma, planner.horizon), 1)
    rows = steps.tries if planner.method == "cautious" else visits
    mass = np.where(visits > 0, np.inf, 0)
    np.divide(rows * epsilon, 1 - epsilon, out=mass, where=epsilon < 1)
    admitted = planned.allowed & steps.tries.any(axis=1, keepdims=True)
    return {
        "count": visits.astype(int),
        "reward": np.where(steps.tries > 0, fit.estimates, np.nan),
        "epsilon": epsilon,
        "prior_mass": mass,
        "caution": np.broadcast_to(fit.caution, steps.shape),
        "q": backup(fit.rewards, planner.horizon, fit.model.expect(planned.values)),
        "eligible": admitted & ~fit.held_back,
        "held_back": admitted & fit.held_back,
    }


def _state_columns(steps: Steps, planned: Planned, pairs: Columns) -> Columns:
    named = np.arange(len(steps.states))
    visited, terminal = steps.tries[named].any(axis=1), steps.terminal[named]
    chosen = named, planned.policy[named]
    action = steps.actions[chosen[1]].to_numpy()
    if not visited.all():
        # As objects, integer labels stay integers beside the missing ones.
        action = action.astype(object)
        action[~visited] = None
    table = {
        "action": action,
        "value": np.where(terminal, 0, planned.values[named]),
        "count": pairs["count"][chosen],
        "epsilon": np.where(terminal, 0, pairs["epsilon"][chosen]),
        "alternatives": planned.allowed[named].sum(axis=1) * visited - visited,
    }
    if "wins" in pairs:
        table["wins"] = pairs["wins"][chosen]
    status = np.select([visited, terminal], ["visited", "terminal"], "unvisited")
    return table | {"status": status}


def _changes(
    steps: Steps, planned: Planned, horizon: float, labels: pd.Index
) -> pd.DataFrame:
    """The states where the plan takes a rarer action than the commonest."""
    tries, everywhere = steps.tries, np.arange(steps.shape[0])
    state = np.flatnonzero(tries[everywhere, planned.policy] < tries.max(axis=1))
    state = state[np.argsort(-tries[state].sum(axis=1), kind="stable")]
    usual, advised = (
        (state, tries[state].argmax(axis=1)),
        (state, planned.policy[state]),
    )
    seen = Observed(steps, horizon).outcomes(planned.values)
    was_tried = np.where(tries[advised] > 0, 1, np.nan)
    spread = np.sqrt(1 / tries[usual] + was_tried / tries[advised].clip(1))
    table = {
        "usual": steps.actions[usual[1]],
        "usual_count": tries[usual].astype(int),
        "action": steps.actions[advised[1]],
        "count": tries[advised].astype(int),
        "lead": was_tried * (seen.means[advised] - seen.means[usual]),
        "stderr": seen.noise[state, 0] * spread,
    }
    return pd.DataFrame(table, labels[state])


def _pair_index(states: pd.Index, actions: pd.Index) -> pd.MultiIndex:
    """Every state with every action, with a level for each column of the state."""
    state, action = np.indices((len(states), len(actions))).reshape(2, -1)
    levels: Any = [states]
    codes: Any = [state]
    if isinstance(states, pd.MultiIndex):
        levels, codes = states.levels, [part[state] for part in states.codes]
    levels, codes = [*levels, actions], [*codes, action]
    return pd.MultiIndex(levels, codes, names=[*states.names, "action"])
