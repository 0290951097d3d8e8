"""What ``plan_from_log`` returns, and how it is displayed."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from discreg.logs.columns import check_frame, find_column, tidy
from discreg.logs.labels import locate, locate_labels
from discreg.logs.observed import Observed
from discreg.logs.planner import Planner
from discreg.logs.steps import Steps
from discreg.logs.verdict import Verdict, judge
from discreg.validation import Seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class LogPlan:
    """A policy planned from a log, and the evidence for it.

    Attributes
    ----------
    states : DataFrame, by state
        The recommended ``action``, the model's ``value``, that action's ``count``,
        ``epsilon`` and (after draws) ``wins``, how many ``alternatives`` it had, and a
        ``status``: visited, unvisited or terminal.
    pairs : DataFrame, by state and action
        ``count`` of transitions, estimated ``reward``, the prior's weight ``epsilon``
        and its ``prior_mass``, the ``caution`` taken from the reward, ``q``, whether
        the action is ``eligible`` to be recommended or ``held_back`` in favour of an
        expert's habit, and (after draws) how often it ``wins``, if it has a rival. No
        terminal states.
    changes : DataFrame, by state, the busiest first
        Where the plan's ``action`` is not the ``usual`` one: the rows behind each, and
        the ``lead`` in mean outcome that those rows show, with its ``stderr``. The
        action was chosen for that lead, which therefore flatters it.
    gamma : float
    prior : dict
        The ``mass``, ``habit`` and ``pattern`` that the default method fitted, and its
        chance that the logger is an ``expert``.
    """

    states: pd.DataFrame
    pairs: pd.DataFrame
    changes: pd.DataFrame
    gamma: float
    prior: dict[str, float]
    _steps: Steps
    _planner: Planner

    @property
    def policy(self) -> pd.Series:
        """The action for each state, missing where it is unvisited or terminal."""
        return self.states["action"]

    @property
    def values(self) -> pd.Series:
        """Each state's value in the model. For a forecast, use :meth:`verdict`."""
        return self.states["value"]

    @property
    def unvisited(self) -> pd.Index:
        """The states that the log reaches but never acts in."""
        return self.states.index[self.states["status"] == "unvisited"]

    @property
    def method(self) -> str:
        """The method's name, with its planning discount if it has one."""
        name, horizon = self._planner.method, self._planner.horizon
        return f"{name}, gamma_p = {horizon:g}" if name == "discount" else name

    @property
    def gaps(self) -> int:
        """How many transitions were dropped because rows are missing between them."""
        return self._steps.gaps

    def verdict(
        self, policy: Mapping[Any, Any] | pd.Series | None = None, *, seed: Seed = 0
    ) -> Verdict:
        """Whether the plan beats current practice, from the log alone (Chapter 17).

        It plans five more times, on parts of the log. It cannot allow for confounding,
        or for a reward unlike any in the log.

        Parameters
        ----------
        policy : dict or Series, optional
            Judge this instead: an action for each state that it would change. It may be
            an edited copy of :attr:`policy`, but do not choose the changes by looking
            at this log's outcomes.
        seed : int or Generator
            For dealing the log into parts.

        Returns
        -------
        Verdict
            ``.gain``, its 90% interval ``.low`` and ``.high``, ``.better``, and the
            ``.answer`` in words.

        Examples
        --------
        >>> import pandas as pd
        >>> from discreg import plan_from_log
        >>> log = pd.DataFrame({"action": ["old", "old", "new"] * 50})
        >>> log = log.assign(state="s", reward=log.action == "new", next_state="s")
        >>> plan = plan_from_log(log, gamma=0.5)
        >>> plan.verdict().answer, plan.verdict({"s": "old"}).answer
        ('better', 'worse')
        """
        planned = self._steps.number_policy(self.policy)
        judged = planned if policy is None else self._steps.number_policy(policy)
        whole, rng = Observed(self._steps, self.gamma), np.random.default_rng(seed)
        return judge(whole, judged, self._planner, planned, rng)

    def predict(self, rows: pd.DataFrame | pd.Series | Iterable[Hashable]) -> pd.Series:
        """The action for each row's state; missing where the plan has none.

        ``rows`` is a table with the log's state columns, or the states' labels. Where
        the states are intervals, a number finds the one that holds it.
        """
        labels, index = self.states.index, None
        if isinstance(rows, pd.Series) and labels.nlevels == 1:
            numbers, index = locate(labels, [tidy(rows)]), rows.index
        elif isinstance(rows, list | tuple | range | np.ndarray | pd.Index):
            numbers = locate_labels(labels, rows)
        else:
            table: Any = rows
            check_frame(table, "rows")
            parts = [find_column(table, "state", name) for name in self._steps.headers]
            numbers, index = locate(labels, parts), table.index
        actions = self.policy.to_numpy()
        if (numbers < 0).any():
            actions = np.append(actions.astype(object), np.array([None]))
        return pd.Series(actions[numbers], index, name="action")

    def to_frame(self) -> pd.DataFrame:
        """``states`` as a flat table, to save or to merge with the log.

        The state has the log's own headers, and all the others begin with ``plan_``,
        so ``log.merge(plan.to_frame(), how="left")`` joins on the state alone.
        """
        table = self.states.add_prefix("plan_")
        return table.reset_index(names=list(self._steps.headers))

    def plot(self) -> Figure:
        """Draw the values, and the recommended actions over the counts behind them."""
        from discreg.plots.log_plan import plot_log_plan

        return plot_log_plan(self.states, self.pairs)

    def _sections(self) -> Iterator[str | pd.DataFrame]:
        """The display: what would change, then what the log could and could not say."""
        visited = self.states[self.states["status"] == "visited"]
        changed = f"{len(self.changes):,}" if len(self.changes) else "none"
        yield (
            f"The plan changes the usual action in {changed} of {len(visited):,} "
            "visited states."
        )
        if len(self.changes):
            yield self.changes
        if self.pairs["held_back"].any():
            yield (
                "The log does not rule out that its habits are expert, so only a plain "
                "lead can overrule one."
            )
        status = self.states["status"].value_counts()
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in status.items())
        gaps = f" Dropped at gaps: {self.gaps:,}." if self.gaps else ""
        yield f"Transitions: {self.pairs['count'].sum():,}.{gaps} States: {kinds}."
        if alone := (visited["alternatives"] == 0).sum():
            yield f"In {alone:,} of them the log offers no alternative action."
        shown = self.states.drop(columns=["value", "epsilon"])
        yield shown.assign(action=self.policy.astype(object).fillna("-"))
        yield (
            f"Planned at gamma = {self.gamma:g} ({self.method}). "
            "Ask .verdict() whether it beats current practice."
        )

    def __repr__(self) -> str:
        return "\n".join(
            part if isinstance(part, str) else part.to_string(**_FORMAT)
            for part in self._sections()
        )

    def _repr_html_(self) -> str:
        body = "".join(
            f"<p>{escape(part)}</p>"
            if isinstance(part, str)
            else part.to_html(**_FORMAT)
            for part in self._sections()
        )
        # The classes stop MathJax from reading "$5-$10" as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _rounded(number: float) -> str:
    return f"{number:,.3f}" if 0.01 <= abs(number) < 1e9 else f"{number:.2g}"


_FORMAT: dict[str, Any] = {"max_rows": 8, "float_format": _rounded, "na_rep": "-"}
